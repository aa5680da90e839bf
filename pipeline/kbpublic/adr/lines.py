"""Turns the shared Markdown parse into the lines of text that a record's fields are read from."""

import re
from urllib.parse import unquote

from markdown_it.token import Token

from kbpublic.base.paths import nfc
from kbpublic.base.regex import regex
from kbpublic.markdown.dialect import parse_inline
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.front_matter import body_start
from kbpublic.markdown.html_tags import ALLOWED_TAGS
from kbpublic.markdown.parser import parse_blocks
from kbpublic.markdown.scan import without_comments

_HEADING = regex(r" {0,3}(#{1,6})(?:\s+|(?=[^\W\d]))(.*)")
_ODD_FORMS = regex("</?(?:b|strong)>|[\xa0\u202f\u200b\ufeff：]")
_USUAL_FORM = {"\xa0": " ", "\u202f": " ", "\u200b": "", "\ufeff": "", "：": ":"}
# A value is often cut out of an emphasis, as in `**Status: Accepted**`.
_STRAY_MARKUP = regex(r"\*\*|(?<!\w)[*_]++(?=\S)|(?<=[^\s*_])[*_]++(?!\w)|\{#[\w-]++\}")


def read_body(text: str, dialect: str = DEFAULT_DIALECT) -> tuple[list[str], dict[str, str]]:
    """Returns a page's lines and its link definitions.

    Front matter, code blocks and comments are blank. Headings open with `#`, rows with `|`.
    """
    body = body_start(text)
    text = "\n" * text.count("\n", 0, body) + text[body:]
    text = nfc(_ODD_FORMS.sub(lambda found: _USUAL_FORM.get(found[0], "**"), text))
    text = without_comments(text, keep_lines=True, dialect=dialect)
    lines = [line if line.strip() else "" for line in text.split("\n")]
    definitions: dict[str, str] = {}
    for token in parse_blocks(text, dialect):
        start, end = token.map or (0, 0)
        first, alone = lines[start], not (start and lines[start - 1])
        # Text that is indented directly under a heading is seldom meant as code.
        if token.type == "fence" or (token.type == "code_block" and alone):
            lines[start:end] = [""] * (end - start)
        elif token.type == "definition":
            definitions.setdefault(token.meta["id"], unquote(token.meta["url"]))
        elif token.type == "tr_open" and "|" in first and not cells(first):
            lines[start] = f"|{first}"
        elif token.type == "heading_open" and end - start == 2 and alone and first[:1].isalnum():
            # Nor is `Status: Accepted` above a rule meant as a heading.
            marks = "# " if token.tag == "h1" else "" if ":" in first else "## "
            lines[start:end] = [marks + first, ""]
    return lines, definitions


def heading(line: str) -> tuple[int, str] | None:
    """Returns the level and the words. `#Title` counts too, as its author meant."""
    found = _HEADING.match(line)
    return (len(found[1]), found[2].rstrip().removesuffix(f" {found[1]}")) if found else None


def cells(line: str) -> list[str]:
    """Splits a table row. Empty for any other line."""
    line = line.strip(" \t>")
    row = re.split(r"(?<!\\)\|", line[1:].removesuffix("|")) if line.startswith("|") else []
    return [cell.strip() for cell in row]


def unstruck(markdown: str) -> str:
    return re.sub(r"~~[^~]*+~~", "", markdown)


def plain(markdown: str) -> str:
    """Returns a short run of Markdown as a reader sees it."""
    return " ".join("".join(map(_shown, parse_inline(markdown[:2000]))).split())


def _shown(token: Token) -> str:
    if token.type == "html_inline":
        return "" if re.split(r"\W+", token.content)[1].lower() in ALLOWED_TAGS else token.content
    if token.type.endswith("break"):
        return " "
    return token.content if token.type == "code_inline" else _STRAY_MARKUP.sub("", token.content)
