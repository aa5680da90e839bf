"""Keeps the terminal's index: SQLite FTS5 in the user's cache, refreshed for changed files."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from filelock import FileLock

from kbpublic.base import cache
from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.search.outline import Section, read_outline
from kbpublic.search.terms import terms
from kbpublic.search.weights import labels_of, weight

_Result = TypeVar("_Result")

# The columns of `words` hold finished terms, so the tokenizer only has to split at spaces.
_SCHEMA = """
CREATE TABLE files (root, path, stamp, page, PRIMARY KEY (root, path));
CREATE TABLE pages (id INTEGER PRIMARY KEY, path, digest, length, title, dialect,
    UNIQUE (path, digest, dialect));
CREATE TABLE texts (id INTEGER PRIMARY KEY, sections);
CREATE VIRTUAL TABLE words USING fts5(name, headings, body, tokenize = "ascii tokenchars '-+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
CREATE VIRTUAL TABLE occurrences USING fts5vocab(words, instance);
CREATE TABLE version (code);
"""
_POSTINGS = """
SELECT doc, max(col = 'name'), sum(col = 'headings'), sum(col = 'body')
FROM occurrences WHERE term = ? GROUP BY doc
"""
COMPLETIONS_SEEN = 200
_LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True)
class SearchFile:
    """`stamp` changes when the content does. `read` may raise `UnreadableError`."""

    root: str
    path: str
    stamp: str
    read: Callable[[], str]
    dialect: str = DEFAULT_DIALECT


@dataclass(frozen=True)
class Unread:
    root: str
    path: str
    reason: str


class StoredPage(NamedTuple):
    """Equal files at one path are one page, whichever roots hold them."""

    id: int
    path: str
    digest: str
    length: int
    title: str
    roots: list[str]


class Database:
    """The index of exactly these files."""

    def __init__(self, connection: sqlite3.Connection, files: Sequence[SearchFile]) -> None:
        self._sql = connection.execute
        self.unread: list[Unread] = []
        if not self._sql("SELECT 1 FROM sqlite_master").fetchone():
            connection.executescript(_SCHEMA)
            with connection:
                self._sql("INSERT INTO version VALUES (?)", (cache.code_version(),))
        if self._sql("SELECT code FROM version").fetchall() != [(cache.code_version(),)]:
            raise sqlite3.DatabaseError("made by other code")
        with connection:
            roots = self._refresh(files)
        rows = self._sql("SELECT id, path, digest, length, title FROM pages")
        self.pages = {row[0]: StoredPage._make([*row, roots[row[0]]]) for row in rows}

    def postings(self, term: str) -> dict[int, int]:
        """Returns the term's weight on each page that has it."""
        return {
            page: weight(bool(in_name), in_headings, in_body, self.pages[page].length)
            for page, in_name, in_headings, in_body in self._sql(_POSTINGS, (term,))
        }

    def completions(self, prefix: str) -> list[tuple[str, int]]:
        """Returns the first terms with this prefix, each with its number of pages."""
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ? LIMIT ?"
        return self._sql(query, (prefix, prefix + _LAST_CHARACTER, COMPLETIONS_SEEN)).fetchall()

    def known(self, candidates: Sequence[str]) -> list[str]:
        query = "SELECT 1 FROM vocabulary WHERE term = ?"
        return [term for term in candidates if self._sql(query, (term,)).fetchone()]

    def sections(self, page: int) -> list[Section]:
        (stored,) = self._sql("SELECT sections FROM texts WHERE id = ?", (page,)).fetchone()
        return [Section(*fields) for fields in json.loads(stored)]

    def _refresh(self, files: Sequence[SearchFile]) -> dict[int, list[str]]:
        """Returns the roots of each page."""
        stale = {(row[0], row[1]): row[2:] for row in self._sql("SELECT * FROM files")}
        roots: dict[int, list[str]] = defaultdict(list)
        for file in files:
            stamp, page = stale.get((file.root, file.path), (None, None))
            if stamp != f"{file.dialect} {file.stamp}":
                try:
                    page = self._page(file.path, file.read(), file.dialect)
                except UnreadableError as problem:
                    self.unread.append(Unread(file.root, file.path, str(problem)))
                    continue
                row = (file.root, file.path, f"{file.dialect} {file.stamp}", page)
                self._sql("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", row)
            stale.pop((file.root, file.path), None)
            if file.root not in roots[page]:
                roots[page].append(file.root)
        for key in stale:
            self._sql("DELETE FROM files WHERE root = ? AND path = ?", key)
        gone = [page for (page,) in self._sql("SELECT id FROM pages") if page not in roots]
        for page in gone:
            for table in ("pages", "texts", "words"):
                self._sql(f"DELETE FROM {table} WHERE rowid = ?", (page,))
        if gone:
            # FTS5 only marks a term as deleted, and keeps it until it merges its segments.
            self._sql("INSERT INTO words (words) VALUES ('optimize')")
        return roots

    def _page(self, path: str, text: str, dialect: str) -> int:
        digest = text_digest(text)
        query = "SELECT id FROM pages WHERE path = ? AND digest = ? AND dialect = ?"
        if found := self._sql(query, (path, digest, dialect)).fetchone():
            return int(found[0])
        outline = read_outline(path, text, dialect)
        name, headings = labels_of(path, outline)
        body = terms(" ".join(section.text for section in outline.sections))
        row = (path, digest, len(body), outline.title, dialect)
        page = self._sql("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        assert page is not None
        sections = json.dumps([astuple(s) for s in outline.sections], ensure_ascii=False)
        self._sql("INSERT INTO texts VALUES (?, ?)", (page, sections))
        self._sql(
            "INSERT INTO words (rowid, name, headings, body) VALUES (?, ?, ?, ?)",
            (page, *map(" ".join, (name, headings, body))),
        )
        return page


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


def with_database(
    name: str, files: Sequence[SearchFile], use: Callable[[Database], _Result]
) -> _Result:
    """Calls `use` under a lock. A damaged index is rebuilt; with no usable cache, in memory."""
    folder = cache.cache_folder("search")
    if folder:
        file = folder / f"{name}.sqlite"
        with suppress(OSError), FileLock(folder / f"{name}.lock"):
            for _ in range(2):
                try:
                    file.touch(mode=0o600)
                    return _use(file, files, use)
                # SQLite notices most damage, and the rest shows as rows that do not fit.
                except (sqlite3.Error, LookupError, TypeError, ValueError):
                    file.unlink()
                    Path(f"{file}-journal").unlink(missing_ok=True)
    try:
        return _use(":memory:", files, use)
    except sqlite3.Error as problem:
        raise KbError(
            f"SQLite cannot build the search index: {problem}. It needs a Python with FTS5."
        ) from None


def _use(
    file: Path | str, files: Sequence[SearchFile], use: Callable[[Database], _Result]
) -> _Result:
    with closing(sqlite3.connect(file)) as connection:
        # Text that the owner deleted should not live on in the cache.
        connection.execute("PRAGMA secure_delete = ON")
        return use(Database(connection, files))
