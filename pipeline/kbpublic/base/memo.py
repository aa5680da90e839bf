"""Results of pure functions, kept between runs under a hash of the input and of the code."""

import contextlib
import hashlib
import os
import pickle
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from kbpublic.base.cache import cache_folder, code_version, name_for
from kbpublic.base.workers import Job, pickled_results

Result = TypeVar("Result")

_KEPT_AT_LEAST = 3000
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, crc INTEGER, value BLOB);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, time REAL) WITHOUT ROWID;
"""


def remembered(function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    """`function(*job)` for each job. It must depend on its arguments alone."""
    keys = [key_of(job) for job in jobs]
    shelf = Shelf(f"{function.__module__}.{function.__qualname__}")
    pickled = shelf.load(keys)
    missing = {key: job for key, job in zip(keys, jobs, strict=True) if key not in pickled}
    fresh = dict(zip(missing, pickled_results(function, list(missing.values())), strict=True))
    shelf.store(fresh, keys)
    pickled |= fresh
    results = {key: pickle.loads(value) for key, value in pickled.items()}
    return [results[key] for key in keys]


def key_of(texts: Iterable[str]) -> bytes:
    digest = hashlib.sha256(_software())
    for text in texts:
        digest.update(b"%d:" % len(text))
        digest.update(text.encode("utf-8", "surrogatepass"))
    return digest.digest()


class Shelf:
    """A cache that is missing, busy or full costs only time. A damaged one is started afresh."""

    def __init__(self, name: str) -> None:
        folder = cache_folder("results")
        self._file = folder / f"{name}.sqlite" if folder else None

    def load(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found = {}

        def read(database: sqlite3.Connection) -> None:
            database.execute("BEGIN")
            for key in keys:
                row = database.execute("SELECT crc, value FROM results WHERE key = ?", [key])
                crc, value = row.fetchone() or (None, None)
                if isinstance(value, bytes) and crc == _checksum(key, value):
                    found[key] = value

        self._if_possible(read)
        return found

    def store(self, fresh: Mapping[bytes, bytes], used: Collection[bytes]) -> None:
        """Also forgets what has gone longest unused, so that the file stays bounded."""
        now = time.time()

        def write(database: sqlite3.Connection) -> None:
            rows = ((key, _checksum(key, value), value) for key, value in fresh.items())
            database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
            database.executemany("REPLACE INTO uses VALUES (?, ?)", ((key, now) for key in used))
            (count,) = database.execute("SELECT count(*) FROM uses").fetchone()
            # No more go than came, so that a small run does not clear out a large canon.
            excess = min(len(fresh), max(0, count - max(_KEPT_AT_LEAST, 2 * len(used))))
            oldest = database.execute("SELECT key FROM uses ORDER BY time LIMIT ?", [excess])
            unused = oldest.fetchall()
            database.executemany("DELETE FROM results WHERE key = ?", unused)
            database.executemany("DELETE FROM uses WHERE key = ?", unused)
            database.commit()

        self._if_possible(write)

    def _if_possible(self, use: Callable[[sqlite3.Connection], None]) -> None:
        if self._file is None:
            return
        try:
            with contextlib.closing(sqlite3.connect(self._file, timeout=1)) as database:
                database.executescript(_SCHEMA)
                use(database)
        except (sqlite3.Error, UnicodeDecodeError) as problem:
            if getattr(problem, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with contextlib.suppress(OSError):
                    self._file.unlink()


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


@cache
def _software() -> bytes:
    """Our code, and the version of every installed library."""
    installed = []
    for folder in sys.path:
        with contextlib.suppress(OSError):
            names = os.listdir(folder)  # noqa: PTH208
            installed += [name for name in names if name.endswith((".dist-info", ".egg-info"))]
    return name_for(code_version(), sorted(set(installed))).encode()
