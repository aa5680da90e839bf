"""Reads which scopes of `work/projects/` go to an audience, and under which names."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it.token import Token

from kbpublic.base.errors import ControlFileError
from kbpublic.base.paths import fold, nfc
from kbpublic.base.regex import regex
from kbpublic.canon.resolver import Root
from kbpublic.cut import flags
from kbpublic.cut.audiences import PROJECTS
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.slugs import plain_text

_YES, _NO = flags.YES - {"1"} | {"✅", "✔", "✓", "+"}, flags.NO - {"0"} | {"❌", "✗"}
_REMARK = regex(r"\s*[(,;:.—\ufe0f].*")
_STRUCK = regex(r"~~.+?~~|<(s|del|strike)>.*?</\1>", re.I)
_PATH_START = regex(r"(?i)^(?:\.*/)*(?:knowledge/)?(?:work/)?projects/")
_FOLDER_NAME = regex(r"\w[\w .+-]*(?<![ .])")


@dataclass(frozen=True)
class Row:
    """`folder` is the scope's name for the audience, or None if the scope is withheld."""

    line: int
    scope: str
    folder: str | None


def scope_of(path: str) -> str | None:
    """The folded name of the folder under `work/projects/` that holds a path."""
    scope, slash, _ = fold(path).removeprefix(PROJECTS).partition("/")
    return scope if slash and fold(path).startswith(PROJECTS) else None


def read_rows(root: Root, path: str | None) -> list[Row]:
    """The rows of each table in which a row names a scope, or says yes or no."""
    scopes = {scope_of(entry.path) for entry in root.source.entries} if path else set()
    rows = []
    for table in _tables((path and root.control_text(path)) or ""):
        answered = Counter(column for _, cells in table for column in _answers(cells))
        if answered or any(fold(_name(cells[0])) in scopes for _, cells in table):
            column = max(answered, key=lambda column: (answered[column], column), default=0)
            rows += [_row(f"{path}:{line}", line, cells, column) for line, cells in table]
    return rows


def _row(place: str, line: int, cells: list[str], column: int) -> Row:
    """A yes counts in the table's column of answers alone, and a no in any."""
    scope, folder = _name(cells[0]), _name(cells[1]) if len(cells) > 2 else ""
    answers = _answers(cells)
    if cells[0].startswith("~~") or not answers.get(column) or not all(answers.values()):
        return Row(line, fold(scope), None)
    folder = folder if re.search(r"\w", folder) else scope
    if "<" not in scope and not _FOLDER_NAME.fullmatch(folder):
        raise ControlFileError(f"{place}: the second column must be one folder's name. Correct it.")
    return Row(line, fold(scope), None if "<" in scope else folder)


def _answers(cells: list[str]) -> dict[int, bool]:
    words = enumerate(_REMARK.sub("", cell).lower() for cell in cells)
    return {column: word in _YES for column, word in words if column and word in _YES | _NO}


def _name(cell: str) -> str:
    return _PATH_START.sub("", nfc(cell).strip("~").replace("\\", "/")).strip("/ ")


def _tables(text: str) -> Iterator[list[tuple[int, list[str]]]]:
    """Each table's body, as the line and the cells of each row."""
    front, tokens = parse_page(text)
    first_line = text.count("\n", 0, front.end) + 1
    rows: list[tuple[int, list[str]]] | None = None
    for token in tokens:
        if token.type == "tbody_open":
            rows = []
        elif rows is not None and token.type == "tr_open" and token.map:
            rows.append((first_line + token.map[0], []))
        elif rows and token.type == "inline":
            rows[-1][1].append(_cell(token, is_first=not rows[-1][1]))
        elif rows and token.type == "tbody_close":
            yield rows
            rows = None


def _cell(token: Token, is_first: bool) -> str:
    """What is struck out says nothing. A scope that is struck out keeps its name, after `~~`."""
    words = plain_text(token.children or []).strip() or token.content
    if not _STRUCK.search(token.content):
        return words
    rest = _STRUCK.sub("", token.content).strip("`*_ ")
    return rest or (f"~~{words}" if is_first else "")
