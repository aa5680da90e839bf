"""`read_knowledge_file` and `read_hot_context`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote

from pydantic import Field

from kbpublic.base.paging import window
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, fold, is_markdown
from kbpublic.canon.typed_paths import meanings, normal
from kbpublic.markdown.pointers import MOVED_TO, moved_to
from kbpublic.mcp.contract import Answer, Arguments, Cursor, Json, Tool
from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.library import File, Files, Library, find
from kbpublic.mcp.parts import find_section, part_end
from kbpublic.mcp.scope import Scope

_PAGE_CHARACTERS = 20_000
_MOST_SUGGESTIONS = 10
_URL = re.compile(r"kb://([^/]+)/([^#]*)(?:#(.*))?", re.IGNORECASE)
_OUTSIDE = re.compile(r"/|[A-Za-z]:/|file:|~/|\.\.(?:/|$)")


class HotArguments(Arguments):
    cursor: Cursor = ""


class FileArguments(Arguments):
    file_path: str = Field(
        min_length=1,
        max_length=8192,
        description="A path from knowledge/, such as adr/001-start.md, or a kb:// URL.",
    )
    knowledge_root_id: str = Field("", max_length=200, description="Default: the primary root.")
    cursor: Cursor = ""

    def check_policy(self, scope: Scope) -> None:
        url = _URL.fullmatch(self.file_path)
        if _OUTSIDE.match(normal(unquote(url[2]) if url else self.file_path)):
            raise ToolError("DENIED", "Give a path that starts at knowledge/ and stays under it.")


class FileAnswer(Answer):
    root: str
    path: str
    first_line: int
    section_cursor: str | None
    content: str = Field(max_length=_PAGE_CHARACTERS)


class FollowedAnswer(FileAnswer):
    moved_from: list[str]
    moved_note: str | None


def _read_file(library: Library, asked: FileArguments) -> Json:
    root = asked.knowledge_root_id
    if url := _URL.fullmatch(asked.file_path):
        if root and library.files_of(root) is not library.files_of(unquote(url[1])):
            raise ToolError("INVALID_INPUT", "The URL names another root than knowledge_root_id.")
        root, cited, anchor = unquote(url[1]), unquote(url[2]), url[3] or ""
        paths = [cited, *meanings(cited)]
    else:
        paths, anchor = list(_meanings(asked.file_path)), asked.file_path.partition("#")[2]
    own = library.files_of(root)
    folder = library.folders.get(
        root.casefold() if root.casefold() in library.roots else library.home
    )
    for path in (*paths, *(folder + path for path in paths if folder)):
        if file := find(own, path):
            return _followed(library, file, asked.cursor, unquote(anchor))
    raise ToolError("NOT_FOUND", f"This root has no such file.{_suggestions(library, own, paths)}")


def _followed(library: Library, asked: File, cursor: str, anchor: str) -> Json:
    """Reads the real page behind a stub, or else the last stub on the way."""
    chain, note = [asked], None
    while is_markdown(chain[-1].path) and (pointer := moved_to(library.text(chain[-1]))):
        own = library.roots.get(pointer.root, {})
        real = next(filter(None, (find(own, path) for path in pointer.paths)), None)
        if real is None or real in chain:
            problem = "round in a circle" if real else "to no file that this server can read"
            note = f"This is only a stub: its `{MOVED_TO}` leads {problem}."
            break
        chain.append(real)
        anchor = anchor or pointer.fragment
        note = "The page that you asked for has moved. This is the real page."
    stubs = [library.source(stub, "").url for stub in chain[:-1]]
    return {**_page(library, chain[-1], cursor, anchor), "moved_from": stubs, "moved_note": note}


def _read_hot(library: Library, asked: HotArguments) -> Json:
    file = library.roots[library.home].get(HOT_FILE)
    if file is None:
        raise ToolError("NOT_FOUND", f"There is no hot file ({HOT_FILE}).")
    return _page(library, file, asked.cursor)


def _meanings(typed: str) -> Iterator[str]:
    """From knowledge/, from the root's top as a search cites it, and without a link's anchor."""
    for path in dict.fromkeys((typed, typed.partition("#")[0])):
        yield from sorted(meanings(path), key=lambda path: not fold(path).startswith(KNOWLEDGE))


def _suggestions(library: Library, own: Files, paths: list[str]) -> str:
    """The agent chooses: another root's file is never served in place of the one asked for."""
    folders = tuple(f"{fold(path).rstrip('/')}/" for path in paths)
    stem = fold(posixpath.splitext(posixpath.basename(paths[0]))[0])
    files = [file for root in (own, *library.roots.values()) for file in root.values()]
    for is_near in (
        lambda path: f"{path}/" in folders,
        lambda path: path.startswith(folders),
        lambda path: bool(stem) and posixpath.basename(path).startswith(stem),
    ):
        if near := dict.fromkeys(library.source(f, "").url for f in files if is_near(fold(f.path))):
            more = len(near) - _MOST_SUGGESTIONS
            listed = ", ".join(islice(near, _MOST_SUGGESTIONS))
            return f" Near it: {listed}" + (f" and {more:,} more." if more > 0 else "")
    return " Look for it with search_project_knowledge."


def _page(library: Library, file: File, cursor: str, anchor: str = "") -> Json:
    text = library.text(file)
    source = library.source(file, text)
    shown = window(len(text), _PAGE_CHARACTERS, cursor, (source.url, source.revision))
    shown = replace(shown, end=part_end(text, shown.start, _PAGE_CHARACTERS))
    may_lie_further = anchor and is_markdown(file.path) and shown.end < len(text)
    section = find_section(text, anchor, file.dialect) if may_lie_further else None
    further = replace(shown, end=section.start) if section and section.start >= shown.end else None
    return {
        "root": file.root,
        "path": file.path,
        "first_line": text.count("\n", 0, shown.start) + 1,
        "section_cursor": further and further.to_json()["next_cursor"],
        "content": text[shown.start : shown.end],
        "source": source,
        **shown.to_json(),
    }


FILE_TOOL = Tool(
    "read_knowledge_file",
    "Read one file of a knowledge root as text, also docx, pptx, xlsx and pdf. A path is looked "
    "up in the primary root alone, unless knowledge_root_id names another; a kb:// URL names its "
    "own root. `returned` and `remaining` count characters. If the URL's #section lies beyond "
    "this page, pass `section_cursor` as the cursor to jump there. A stub with `moved_to` gives "
    "the real page, and `moved_note` says so.",
    FileArguments,
    FollowedAnswer,
    Scope.library,
    _read_file,
)
HOT_TOOL = Tool(
    "read_hot_context",
    f"Read the primary root's hot file, {HOT_FILE}: the notes to load at the start of a task. "
    "`returned` and `remaining` count characters.",
    HotArguments,
    FileAnswer,
    Scope.library,
    _read_hot,
)
