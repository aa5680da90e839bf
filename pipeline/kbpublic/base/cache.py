"""Keeps results in the user's cache. It holds private text, and losing any costs only time."""

import contextlib
import hashlib
import os
import pickle
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs

from kbpublic.base.workers import Job, pickled_results

Result = TypeVar("Result")

_KEPT_AT_LEAST = 3000
# `uses` is a table of its own, since SQLite would rewrite a whole value to change its time.
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, crc INTEGER, value BLOB);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, time REAL) WITHOUT ROWID;
"""


def cache_folder(part: str) -> Path | None:
    """None where there is no writable place."""
    named = os.environ.get("KBPUBLIC_CACHE_DIR")
    top = Path(named) if named else platformdirs.user_cache_path("kbpublic", appauthor=False)
    folder = top / part
    try:
        top.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        # Some people keep their home folder in git.
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_bytes(b"*\n")
    except OSError:
        return None
    return folder


def name_for(*key: object) -> str:
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:32]


def key_of(texts: Iterable[str]) -> bytes:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(b"%d:%b" % (len(text), text.encode("utf-8", "surrogatepass")))
    return digest.digest()


@cache
def code_version() -> str:
    """Changes with our code and with any library, so that no result outlives what made it."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    code = [(file.name, zlib.crc32(file.read_bytes())) for file in files]
    names: set[str] = set()
    for folder in sys.path:
        with contextlib.suppress(OSError):
            names.update(os.listdir(folder))  # noqa: PTH208
    libraries = sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))
    return name_for(sys.version, code, libraries)


def cached_map(function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    """Returns `function(*job)` for each job. The function must depend on its arguments alone."""
    part, keys = f"{function.__module__}.{function.__qualname__}", list(map(key_of, jobs))
    found = load(part, keys)
    missing = {key: job for key, job in zip(keys, jobs, strict=True) if key not in found}
    fresh = dict(zip(missing, pickled_results(function, list(missing.values())), strict=True))
    store(part, fresh, keys)
    results = {key: pickle.loads(value) for key, value in (found | fresh).items()}
    return [results[key] for key in keys]


def load(part: str, keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """Returns the values that are there, undamaged, and made by this code."""
    found = {}
    with _ignoring_failure(part) as file, _connect(file) as database:
        database.executescript(_SCHEMA + "BEGIN;")
        for key in keys:
            for crc, value in database.execute("SELECT crc, value FROM results WHERE key=?", [key]):
                if isinstance(value, bytes) and crc == _checksum(key, value):
                    found[key] = value
    return found


def store(part: str, fresh: Mapping[bytes, bytes], used: Collection[bytes]) -> None:
    """Adds values, and evicts the least recently used, so that the file stays bounded."""
    now = time.time()
    with _ignoring_failure(part) as file, _connect(file) as database:
        database.executescript(_SCHEMA)
        rows = ((key, _checksum(key, value), value) for key, value in fresh.items())
        database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
        database.executemany("REPLACE INTO uses VALUES (?, ?)", ((key, now) for key in used))
        (count,) = database.execute("SELECT count(*) FROM uses").fetchone()
        # No more go than came, so that a small run does not clear out a large canon.
        excess = min(len(fresh), max(0, count - max(_KEPT_AT_LEAST, 2 * len(used))))
        oldest = database.execute("SELECT key FROM uses ORDER BY time LIMIT ?", [excess]).fetchall()
        for table in ("results", "uses"):
            database.executemany(f"DELETE FROM {table} WHERE key = ?", oldest)
        database.commit()


@contextlib.contextmanager
def _ignoring_failure(part: str) -> Iterator[Path | None]:
    """Yields the part's file. A failure ends the block, and removes the file unless it is busy."""
    folder = cache_folder("results")
    file = folder / f"{part}.sqlite" if folder else None
    try:
        yield file
    except (sqlite3.Error, OSError, UnicodeDecodeError) as problem:
        if file and getattr(problem, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            with contextlib.suppress(OSError):
                file.unlink()


def _connect(file: Path | None) -> contextlib.closing[sqlite3.Connection]:
    if file and not file.exists():
        file.touch(mode=0o600)
    return contextlib.closing(sqlite3.connect(file or ":memory:", timeout=1))


def _checksum(key: bytes, value: bytes) -> int:
    """Covers the code's version too, so that new code's values replace the old in place."""
    return zlib.crc32(value, zlib.crc32(code_version().encode() + key))
