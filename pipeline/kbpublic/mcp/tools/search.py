"""`search_project_knowledge`: the answer of `kbpublic search --json`."""

from pydantic import Field

from kbpublic.base.paging import Detail
from kbpublic.mcp.contract import Answer, Cursor, Json, ProjectArguments, QueryText, Tool
from kbpublic.mcp.library import Library
from kbpublic.mcp.scope import Scope
from kbpublic.search.answer import BOUNDS, Query, Result, search
from kbpublic.search.database import Unread
from kbpublic.search.query import Note

_LEVELS = "; ".join(
    f"{detail}: {count} results of {length} characters"
    for detail, (count, length) in BOUNDS.items()
)


class SearchArguments(ProjectArguments):
    query: QueryText
    detail: Detail = Field("standard", description=f"{_LEVELS}.")
    top_k: int | None = Field(None, ge=1, description="Fewer results than `detail` gives.")
    cursor: Cursor = ""


class SearchAnswer(Answer):
    results: list[Result]
    searched: int
    unread_count: int
    unread: list[Unread]
    notes: list[Note]
    in_other_roots: int


def _search(library: Library, asked: SearchArguments) -> Json:
    found = search(library.collection, Query(asked.query, asked.detail, asked.top_k, asked.cursor))
    source = library.source_of_many(result.source for result in found.results)
    return {**found.to_json(), "source": source}


TOOL = Tool(
    "search_project_knowledge",
    "Search every root for pages, best first. `score` is the share of the query's words that a "
    "page has. Pass a result's `source.url` to read_knowledge_file for the whole page. `unread` "
    "lists files that could not be searched. Put a phrase in double quotes. `notes` lists the "
    "words and phrases that no page has, and what was searched for instead.",
    SearchArguments,
    SearchAnswer,
    Scope.library,
    _search,
)
