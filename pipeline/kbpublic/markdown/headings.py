"""Finds the headings typed as HTML, and gives every heading its anchors."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from kbpublic.base.paths import nfc
from kbpublic.base.regex import regex
from kbpublic.markdown.html_tags import Tag, split_html
from kbpublic.markdown.slugs import Slugger, plain_text

HTML_HEADING = regex(
    r"(?P<tag><(?P<name>h[1-6])(?:\s[^<>]*+)?>)(?P<inside>(?:[^<]|<(?!/?h[1-6]\b))*+)</(?P=name)>",
    re.IGNORECASE,
)
_HEADING_OR_SKIPPED = regex(
    rf"<!--.*?(?:-->|\Z)|<a\s[^<>]*+>\s*+<h|{HTML_HEADING.pattern}", re.IGNORECASE | re.DOTALL
)
# 0.1.0 left the keycap sign out of anchors, and links to those must go on working.
_KEYCAP = "\u20e3"


def anchors_of(heading: Token) -> list[str]:
    """The anchors of a `heading_open`: its own first, then others that lead to it."""
    anchors: list[str] = heading.meta.setdefault("anchors", [])
    return anchors


def headings_in(tokens: Sequence[Token]) -> list[tuple[Token, list[Token]]]:
    """Each heading and its words. Markdown's come first, so HTML never renumbers them."""
    headings = [
        (token, tokens[index + 1].children or [])
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    return sorted(headings, key=lambda heading: heading[0].markup == "html")


def name_headings(state: StateCore) -> None:
    """Adds GitHub's anchors, after any that the author or the dialect gave."""
    headings = headings_in(state.tokens)
    taken = {anchor for heading, _ in headings for anchor in anchors_of(heading)}
    github, released = Slugger(), Slugger()
    for heading, words in headings:
        typed = "".join(w.markup if w.type == "emoji" else plain_text([w]) for w in words)
        for anchor in (github.slug(typed), released.slug(typed.replace(_KEYCAP, ""))):
            if anchor and anchor not in taken:
                taken.add(anchor)
                anchors_of(heading).append(anchor)


def split_html_headings(state: StateCore) -> None:
    state.tokens[:] = [
        part
        for token in state.tokens
        for part in (_parts(token) if token.type == "html_block" else (token,))
    ]


def _parts(block: Token) -> Iterator[Token]:
    source, position = block.content, 0
    line = block.map[0] if block.map else 0
    for found in _HEADING_OR_SKIPPED.finditer(source):
        if not found["name"]:
            continue
        if before := source[position : found.start()]:
            yield block.copy(content=before)
        line += before.count("\n")
        name = found["name"].lower()
        heading = Token("heading_open", name, 1, map=[line, line + 1], markup="html", block=True)
        given = Tag(name, False, found["tag"]).attributes()
        anchors_of(heading).extend([nfc(given["id"])] if given.get("id") else [])
        heading.meta["attributes"] = {k: v for k, v in given.items() if k not in ("id", "class")}
        words = [
            Token("html_inline", "", 0, content=part.source)
            if isinstance(part, Tag)
            else Token("text", "", 0, content=re.sub(r"\s+", " ", part))
            for part in split_html(found["inside"].strip())
        ]
        yield heading
        yield Token("inline", "", 0, content=found["inside"], children=words)
        yield Token("heading_close", name, -1, block=True)
        line += found[0].count("\n")
        position = found.end()
    yield block.copy(content=source[position:]) if position else block
