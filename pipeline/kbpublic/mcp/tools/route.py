"""`route_context`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from pydantic import BaseModel, Field

from kbpublic.base.paging import window
from kbpublic.base.paths import is_markdown
from kbpublic.mcp.contract import Answer, Arguments, Cursor, Json, QueryText, Tool
from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.library import Library
from kbpublic.mcp.parts import find_section
from kbpublic.mcp.routing import each_root_first, matching_hints, relevant_pages
from kbpublic.mcp.scope import Scope
from kbpublic.search.answer import Source, file_source
from kbpublic.search.database import Database, StoredPage, Unread, with_database
from kbpublic.search.query import find
from kbpublic.search.ranking import Meaning
from kbpublic.search.snippets import LABEL_CHARACTERS, best_passage, clipped

_LARGEST_BUDGET = 40_000
_MOST_BLOCKS = 10
_MOST_HINTS = 3
_PREVIEW_LINES = 24
_UNREAD_LISTED = 5
# A block takes at most a quarter of the budget if others wait, and the previews a third together.
_BLOCK_SHARES = 4
_HINT_SHARES = 3
_SHORTEST_BLOCK = 160


class RouteArguments(Arguments):
    query: QueryText
    max_chars: int = Field(
        8000,
        ge=1,
        description=f"For the blocks' texts and the previews together; {_LARGEST_BUDGET} at most.",
    )
    cursor: Cursor = ""


class Block(BaseModel):
    root: str
    path: str
    title: str
    heading: str
    text: str
    excerpt: bool
    source: Source


class RegistryHint(BaseModel):
    root: str
    registry_path: str
    path: str
    preview: str
    preview_truncated: bool
    source: Source


class RouteAnswer(Answer):
    blocks: list[Block]
    hints: list[RegistryHint] = Field(max_length=_MOST_HINTS)
    max_chars: int
    used_chars: int
    unread_count: int
    unread: list[Unread]


def _route(library: Library, asked: RouteArguments) -> Json:
    collection = library.collection
    return with_database(collection.name, collection.files, partial(_answer, library, asked))


def _answer(library: Library, asked: RouteArguments, index: Database) -> Json:
    matched = find(index, asked.query)
    hits, meanings = matched.hits, matched.meanings
    relevant = relevant_pages(index, hits)
    roots = library.collection.roots
    pages = each_root_first(relevant, roots)
    identity = (asked.query, [(found.roots[0], found.path) for found in pages])
    shown = window(len(pages), _MOST_BLOCKS, asked.cursor, identity)

    budget = min(asked.max_chars, _LARGEST_BUDGET)
    hints = [] if shown.start else list(_hints(library, asked.query, relevant, budget))
    left = budget - sum(len(hint.preview) for hint in hints)
    waiting = pages[shown.start : shown.end]
    share = max(_SHORTEST_BLOCK, left // max(1, min(len(waiting), _BLOCK_SHARES)))
    blocks: list[Block] = []
    for found in waiting:
        if blocks and left < _SHORTEST_BLOCK:
            break
        blocks.append(_block(library, index, found, meanings, min(left, share)))
        left -= len(blocks[-1].text)
    blocks.sort(key=lambda block: roots.index(block.root))
    return {
        "blocks": blocks,
        "hints": hints,
        "max_chars": budget,
        "used_chars": budget - left,
        "unread_count": len(index.unread),
        "unread": index.unread[:_UNREAD_LISTED],
        "source": library.source_of_many(block.source for block in blocks),
        **replace(shown, end=shown.start + len(blocks)).to_json(),
    }


def _block(
    library: Library, index: Database, page: StoredPage, meanings: Sequence[Meaning], size: int
) -> Block:
    """The best section as it is written. If that is too long, the stretch around the match."""
    root = page.roots[0]
    section, stretch = best_passage(index.sections(page.id), meanings, size)
    whole = ""
    if section.text and len(section.text) <= size:
        file = library.roots[root][page.path]
        text = library.text(file)
        span = (
            find_section(text, section.anchor, file.dialect)
            if is_markdown(page.path)
            else slice(None)
        )
        whole = text[span].strip() if span else ""
    fits = 0 < len(whole) <= size
    return Block(
        root=root,
        path=page.path,
        title=clipped(page.title, LABEL_CHARACTERS),
        heading=clipped(section.heading, LABEL_CHARACTERS),
        text=whole if fits else stretch,
        excerpt=not fits,
        source=file_source(library.collection.system, root, page.path, page.digest, section.anchor),
    )


def _hints(
    library: Library, query: str, pages: Sequence[StoredPage], budget: int
) -> Iterator[RegistryHint]:
    matching = list(islice(matching_hints(library, query, pages), _MOST_HINTS))
    for hint, file in matching:
        # A file that cannot be read makes no hint.
        with suppress(ToolError):
            text = library.text(file)
            opening = "\n".join(text.split("\n", _PREVIEW_LINES)[:_PREVIEW_LINES])
            preview = opening[: budget // _HINT_SHARES // len(matching)].rstrip()
            yield RegistryHint(
                root=hint.root,
                registry_path=hint.path,
                path=file.path,
                preview=preview,
                preview_truncated=preview != text.rstrip(),
                source=library.source(file, text),
            )


TOOL = Tool(
    "route_context",
    "Gather context for a task within a budget: the sections that fit the query best, from the "
    "primary root and then from the read-only roots, each labelled with its root. `excerpt` marks "
    "a block that is only a part of its section. `hints` are up to three lines of the owner's "
    "roots registry that say where such knowledge lives, each with a file's first lines.",
    RouteArguments,
    RouteAnswer,
    Scope.library,
    _route,
)
