"""One query, answered within bounds: the JSON of `kbpublic search`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote

from kbpublic.base import limits
from kbpublic.base.errors import InputError
from kbpublic.base.paging import Detail, Window, window
from kbpublic.search.database import Database, SearchFile, Unread, with_database
from kbpublic.search.query import Note, find
from kbpublic.search.ranking import Hit, Meaning
from kbpublic.search.snippets import LABEL_CHARACTERS, best_passage, clipped

# Results, and characters in each snippet.
BOUNDS: dict[Detail, tuple[int, int]] = {
    "summary": (3, 200),
    "standard": (5, 600),
    "full": (10, 1200),
}


_UNREAD_LISTED = 20
_LIFT = 1.3


@dataclass(frozen=True)
class Collection:
    """What is searched. `name` tells its index from others; `lifts` asks the roots registry."""

    system: str
    name: str
    roots: tuple[str, ...]
    files: Sequence[SearchFile]
    lifts: Callable[[str, Sequence[str]], bool] = lambda path, roots: False


@dataclass(frozen=True)
class Query:
    text: str
    detail: Detail = "standard"
    top_k: int | None = None
    cursor: str | None = None
    root: str | None = None


@dataclass(frozen=True)
class Source:
    system: str
    url: str
    revision: str
    retrieved_at: str


@dataclass(frozen=True)
class Result:
    path: str
    roots: list[str]
    title: str
    heading: str
    snippet: str
    score: float
    source: Source


@dataclass(frozen=True)
class Answer:
    results: list[Result]
    window: Window
    meanings: list[Meaning]
    searched: int
    unread: list[Unread]
    notes: list[Note] = field(default_factory=list)
    in_other_roots: int = 0

    def to_json(self) -> dict[str, object]:
        return {
            "results": [asdict(result) for result in self.results],
            **self.window.to_json(),
            "searched": self.searched,
            "unread_count": len(self.unread),
            "unread": [asdict(file) for file in self.unread[:_UNREAD_LISTED]],
            "notes": [asdict(note) for note in self.notes],
            "in_other_roots": self.in_other_roots,
        }


def file_source(system: str, root: str, path: str, digest: str, anchor: str = "") -> Source:
    """Cites a file. The revision is the text's hash, which an uncommitted file has too."""
    anchor = anchor if len(anchor) <= LABEL_CHARACTERS else ""
    url = f"kb://{quote(root)}/{quote(path)}" + (f"#{quote(anchor)}" if anchor else "")
    return Source(system, url, f"sha256:{digest}", now())


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def check_query(query: Query) -> None:
    if len(query.text) > limits.QUERY_CHARACTERS:
        raise InputError(
            f"The query is over the limit of {limits.QUERY_CHARACTERS:,} characters. Shorten it."
        )
    if not query.text.strip():
        raise InputError("The query is empty. Give a word to search for.")
    if query.top_k is not None and query.top_k < 1:
        raise InputError("Ask for at least one result.")


def search(collection: Collection, query: Query) -> Answer:
    check_query(query)
    if query.root is not None and query.root.casefold() not in collection.roots:
        known = ", ".join(collection.roots) or "none"
        raise InputError(f"There is no root `{query.root}` here. The roots are: {known}.")
    return with_database(collection.name, collection.files, partial(_answer, collection, query))


def _answer(collection: Collection, query: Query, index: Database) -> Answer:
    found = find(index, query.text)
    hits, meanings = found.hits, found.meanings
    root = query.root and query.root.casefold()

    def order(hit: Hit) -> tuple[float, str, int]:
        page = index.pages[hit.page]
        lift = _LIFT if collection.lifts(page.path, page.roots) else 1
        return -hit.relevance * lift, page.path, collection.roots.index(page.roots[0])

    hits = sorted((h for h in hits if not root or root in index.pages[h.page].roots), key=order)
    count, length = BOUNDS[query.detail]
    identity = (query.text, [order(hit)[1:] for hit in hits])
    shown = window(len(hits), min(count, query.top_k or count), query.cursor, identity)
    results = []
    for hit in hits[shown.start : shown.end]:
        page = index.pages[hit.page]
        section, snippet = best_passage(index.sections(hit.page), meanings, length)
        result = Result(
            page.path,
            page.roots,
            clipped(page.title, LABEL_CHARACTERS),
            clipped(section.heading, LABEL_CHARACTERS),
            snippet,
            round(hit.coverage, 4),
            file_source(
                collection.system, root or page.roots[0], page.path, page.digest, section.anchor
            ),
        )
        results.append(result)
    hidden = len(found.hits) - len(hits)
    return Answer(results, shown, meanings, len(index.pages), index.unread, found.notes, hidden)
