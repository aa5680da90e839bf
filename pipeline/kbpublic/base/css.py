"""Rewrites a style sheet so that it has no comments, and fetches only what it is allowed to."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import tinycss2
from tinycss2.ast import StringToken, WhitespaceToken
from tinycss2.serializer import serialize_url

from kbpublic.base.regex import regex

# Takes an address, and whether it is that of a style sheet. None refuses it.
Destination = Callable[[str, bool], str | None]

# In these, a plain string is an address.
_FETCHING = regex(r"url|src|image|(?:-\w+-)?image-set")
_IN_PLACE = regex(r"#|data:(?:image/|font/|application/(?:x-)?font)", re.IGNORECASE)


def rewritten(css: str, destination: Destination) -> str:
    """A declaration or an `@import` goes whole with a refused address. Lines keep their numbers."""
    try:
        tokens = _statements(tinycss2.parse_component_value_list(css), destination)
        return str(tinycss2.serialize(tokens))
    except RecursionError:
        return ""


def addresses(css: str) -> list[tuple[str, bool]]:
    found = []

    def note(address: str, is_sheet: bool) -> str:
        found.append((address, is_sheet))
        return address

    rewritten(css, note)
    return found


def _statements(tokens: list[Any], destination: Destination) -> list[Any]:
    kept = []
    for statement in _split(tokens):
        lines = _line_ends(statement)
        keyword = next((t.lower_value for t in statement if t.type == "at-keyword"), "")
        is_import = keyword == "import"
        if keyword != "charset" and _repoint(statement, destination, is_import, is_import):
            kept += statement
        else:
            kept += lines
    return kept


def _split(tokens: list[Any]) -> Iterator[list[Any]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token == ";" or token.type == "{} block" or end == len(tokens):
            yield tokens[start:end]
            start = end


def _repoint(tokens: list[Any], destination: Destination, is_sheet: bool, fetches: bool) -> bool:
    """Edits the tokens in place. False if one is refused or broken."""
    tokens[:] = [n for t in tokens for n in (_line_ends([t]) if t.type == "comment" else [t])]
    for index, token in enumerate(tokens):
        if token.type == "url" or (token.type == "string" and fetches):
            address = token.value.strip()
            if is_sheet or not _IN_PLACE.match(address):
                if (address := destination(address, is_sheet)) is None:
                    return False
                if token.type == "url":
                    token.representation = f"url({serialize_url(address)})"
                else:
                    tokens[index] = StringToken(0, 0, address, f'"{serialize_url(address)}"')
        elif token.type == "function":
            # A variable could hand any string to a function that fetches.
            if fetches and not is_sheet and token.lower_name != "url":
                if token.lower_name != "type":
                    return False
            elif not _repoint(
                token.arguments, destination, is_sheet, bool(_FETCHING.fullmatch(token.lower_name))
            ):
                return False
        elif token.type == "{} block":
            token.content = _statements(token.content, destination)
        elif token.type == "error" or (
            token.type.endswith("block")
            and not _repoint(token.content, destination, is_sheet, fetches)
        ):
            return False
    return True


def _line_ends(tokens: list[Any]) -> list[Any]:
    count = tinycss2.serialize(tokens).count("\n")
    return [WhitespaceToken(0, 0, "\n" * count)] if count else []
