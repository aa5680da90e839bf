"""Keeps results in the user's cache. It holds private text, and losing any costs only time."""

import contextlib
import hashlib
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

import platformdirs

_KEPT_AT_LEAST = 3000
_SELECT = "SELECT crc, value FROM results WHERE key = ?"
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


def load(part: str, keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """Returns the values that are there, undamaged, and made by this code."""
    with contextlib.closing(Reader(part)) as reader:
        return reader.load(keys)


class Reader:
    """Stays open for many look-ups. After a failure it finds nothing."""

    def __init__(self, part: str) -> None:
        self._file = _file_of(part)
        self._database: sqlite3.Connection | None = None
        with _ignoring_failure(self._file):
            self._database = _connect(self._file)

    def load(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found = {}
        database, self._database = self._database, None
        with _ignoring_failure(self._file), contextlib.ExitStack() as on_failure:
            if database:
                on_failure.callback(database.close)
                database.execute("BEGIN")
                for key in keys:
                    for crc, value in database.execute(_SELECT, [key]):
                        if isinstance(value, bytes) and crc == _checksum(key, value):
                            found[key] = value
                database.rollback()
                on_failure.pop_all()
                self._database = database
        return found

    def close(self) -> None:
        if self._database:
            self._database.close()


def store(
    part: str, fresh: Mapping[bytes, bytes], used: Collection[bytes], needed: int = 0
) -> None:
    """Adds values, and evicts the least recently used, so that the file stays bounded.

    `needed` counts the values that the run has use for, where those are more than the `used`.
    """
    now, file = time.time(), _file_of(part)
    with _ignoring_failure(file), contextlib.closing(_connect(file)) as database:
        rows = ((key, _checksum(key, value), value) for key, value in fresh.items())
        database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
        database.executemany("REPLACE INTO uses VALUES (?, ?)", ((key, now) for key in used))
        (count,) = database.execute("SELECT count(*) FROM uses").fetchone()
        # No more go than came, so that a small run does not clear out a large canon.
        excess = min(len(fresh), max(0, count - max(_KEPT_AT_LEAST, 2 * len(used), 2 * needed)))
        oldest = database.execute("SELECT key FROM uses ORDER BY time LIMIT ?", [excess]).fetchall()
        for table in ("results", "uses"):
            database.executemany(f"DELETE FROM {table} WHERE key = ?", oldest)
        database.commit()


def _file_of(part: str) -> Path | None:
    folder = cache_folder("results")
    return folder / f"{part}.sqlite" if folder else None


@contextlib.contextmanager
def _ignoring_failure(file: Path | None) -> Iterator[None]:
    """A failure ends the block, and removes the file unless it is busy."""
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as problem:
        if file and getattr(problem, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            with contextlib.suppress(OSError):
                file.unlink()


def _connect(file: Path | None) -> sqlite3.Connection:
    if file and not file.exists():
        file.touch(mode=0o600)
    database = sqlite3.connect(file or ":memory:", timeout=1, check_same_thread=False)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(database.close)  # Windows removes no open file.
        database.executescript(_SCHEMA)
        on_failure.pop_all()
    return database


def _checksum(key: bytes, value: bytes) -> int:
    """Covers the code's version too, so that new code's values replace the old in place."""
    return zlib.crc32(value, zlib.crc32(code_version().encode() + key))
