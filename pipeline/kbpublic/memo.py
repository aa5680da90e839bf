"""Results of pure functions, kept between runs under a hash of the input and of the code."""

import contextlib
import hashlib
import os
import pickle
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from kbpublic.cache import cache_folder, code_version, name_for
from kbpublic.workers import Job, pickled_results

Result = TypeVar("Result")

_KEPT_DAYS = 14
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, crc INTEGER, value BLOB);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, day INTEGER) WITHOUT ROWID;
"""


def remembered(function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    """`function(*job)` for each job. It must depend on its arguments alone."""
    keys = [_key(job) for job in jobs]
    name = f"{function.__module__}.{function.__qualname__}.sqlite"
    results: dict[bytes, Result] = {}
    _if_possible(name, lambda database: results.update(_load(database, keys)))
    missing = {key: job for key, job in zip(keys, jobs, strict=True) if key not in results}
    fresh = dict(zip(missing, pickled_results(function, list(missing.values())), strict=True))
    _if_possible(name, lambda database: _store(database, fresh, keys))
    while fresh:
        key, value = fresh.popitem()
        results[key] = pickle.loads(value)
    return [results[key] for key in keys]


def _key(job: Job) -> bytes:
    digest = hashlib.sha256(_software())
    for text in job:
        digest.update(b"%d:" % len(text))
        digest.update(text.encode("utf-8", "surrogatepass"))
    return digest.digest()


@cache
def _software() -> bytes:
    """Our code, and the version of every installed library."""
    installed = []
    for folder in sys.path:
        with contextlib.suppress(OSError):
            names = os.listdir(folder)  # noqa: PTH208
            installed += [name for name in names if name.endswith((".dist-info", ".egg-info"))]
    return name_for(code_version(), sorted(set(installed))).encode()


def _load(database: sqlite3.Connection, keys: list[bytes]) -> Iterator[tuple[bytes, Any]]:
    for key in keys:
        row = database.execute("SELECT crc, value FROM results WHERE key = ?", [key]).fetchone()
        if row and isinstance(row[1], bytes) and row[0] == _checksum(key, row[1]):
            yield key, pickle.loads(row[1])


def _store(database: sqlite3.Connection, fresh: dict[bytes, bytes], used: list[bytes]) -> None:
    today = int(time.time() // 86400)
    rows = ((key, _checksum(key, value), value) for key, value in fresh.items())
    database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
    database.executemany("REPLACE INTO uses VALUES (?, ?)", ((key, today) for key in used))
    old = [today - _KEPT_DAYS]
    database.execute("DELETE FROM results WHERE key IN (SELECT key FROM uses WHERE day < ?)", old)
    database.execute("DELETE FROM uses WHERE day < ?", old)
    database.commit()


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _if_possible(name: str, use: Callable[[sqlite3.Connection], None]) -> None:
    """A cache that is missing, busy or full costs only time. A damaged one is started afresh."""
    folder = cache_folder("results")
    if folder is None:
        return
    try:
        with contextlib.closing(sqlite3.connect(folder / name, timeout=1)) as database:
            database.executescript(_SCHEMA)
            use(database)
    except (sqlite3.Error, UnicodeDecodeError) as problem:
        if getattr(problem, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            with contextlib.suppress(OSError):
                (folder / name).unlink()
