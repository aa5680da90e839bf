"""A page as plain text, by section: what is indexed, and what snippets are cut from."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it.token import Token

from kbpublic.base.paths import is_markdown
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.front_matter import FrontMatter
from kbpublic.markdown.headings import anchors_of
from kbpublic.markdown.html_tags import Tag, split_html
from kbpublic.markdown.slugs import page_title, top_heading_number

_INLINE_TAGS = frozenset({"a", "b", "code", "em", "i", "kbd", "span", "strong", "sub", "sup"})


@dataclass(frozen=True, slots=True)
class Section:
    """The text before the first heading has an empty heading and anchor."""

    heading: str
    anchor: str
    text: str


@dataclass(frozen=True, slots=True)
class Outline:
    """`keywords`: the values of the front matter."""

    title: str
    keywords: str
    sections: tuple[Section, ...]


def read_outline(path: str, text: str, dialect: str = DEFAULT_DIALECT) -> Outline:
    """Parses a file into its outline."""
    if not is_markdown(path):
        return Outline(posixpath.basename(path), "", (Section("", "", _one_line([text])),))
    front, tokens = parse_page(text, dialect)
    headings = [tokens[n + 1] for n, token in enumerate(tokens) if token.type == "heading_open"]
    number = top_heading_number(tokens)
    top = "" if number is None else _one_line([_shown(headings[number])])
    return outline_of(page_title(path, front, top) or path, front, tokens)


def outline_of(title: str, front: FrontMatter, tokens: Sequence[Token]) -> Outline:
    return Outline(title, _values(front.meta), tuple(_sections(tokens)))


def _values(meta: object) -> str:
    if isinstance(meta, dict | list):
        return " ".join(map(_values, meta.values() if isinstance(meta, dict) else meta))
    return meta if isinstance(meta, str) else ""


def _sections(tokens: Sequence[Token]) -> Iterator[Section]:
    heading = anchor = ""
    blocks: list[str] = []
    in_heading = False
    for token in tokens:
        if token.type == "heading_open":
            if heading or blocks:
                yield Section(heading, anchor, _one_line(blocks))
            blocks, in_heading = [], True
            anchor = next(iter(anchors_of(token)), "")
        elif token.type == "inline" and in_heading:
            heading, in_heading = _one_line([_shown(token)]), False
        elif token.type in ("inline", "fence", "code_block", "html_block", "math_block"):
            blocks.append(_shown(token))
    if heading or blocks:
        yield Section(heading, anchor, _one_line(blocks))


def _shown(token: Token) -> str:
    if token.type == "text":
        return token.content
    if token.children is not None:
        return "".join(map(_shown, token.children))
    if token.type in ("html_block", "html_inline"):
        return "".join(map(_shown_html, split_html(token.content)))
    return " " if token.type.endswith("break") else token.content


def _shown_html(part: Tag | str) -> str:
    if isinstance(part, str):
        return part
    if part.is_placeholder:
        return part.source
    return "" if part.name in _INLINE_TAGS else " "


def _one_line(blocks: list[str]) -> str:
    return " ".join(" ".join(blocks).split())
