"""Splits long texts into parts, pages and sections, so that no bound makes text unreachable."""

from collections.abc import Sequence
from dataclasses import replace

from kbpublic.base.paging import Window, window
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.headings import anchors_of
from kbpublic.markdown.scan import line_starts


def part_end(text: str, start: int, size: int) -> int:
    """Finds where a part ends: after a whole line, if one ends in the part's second half."""
    end = start + size
    if end >= len(text):
        return len(text)
    return text.rfind("\n", start + size // 2, end) + 1 or end


def split_text(text: str, size: int) -> list[str]:
    """Splits a text into one part or more. Joined, they are the text."""
    parts: list[str] = []
    start = 0
    while not parts or start < len(text):
        end = part_end(text, start, size)
        parts.append(text[start:end])
        start = end
    return parts


def page_of(
    texts: Sequence[str], count: int, characters: int, cursor: str, identity: object
) -> Window:
    """Picks up to `count` texts that fit into `characters` together. Each one fits alone."""
    shown = window(len(texts), count, cursor, (identity, characters))
    for index in range(shown.start, shown.end):
        characters -= len(texts[index])
        if characters < 0:
            return replace(shown, end=index)
    return shown


def find_section(text: str, anchor: str, dialect: str = DEFAULT_DIALECT) -> slice | None:
    """Finds the text from a heading to the next. An empty anchor means that above the first."""
    front, tokens = parse_page(text, dialect)
    lines = line_starts(text[front.end :])
    starts = [([""], 0)] + [
        (anchors_of(token), lines[token.map[0]])
        for token in tokens
        if token.type == "heading_open" and token.map
    ]
    for (anchors, start), (_, end) in zip(starts, [*starts[1:], ([], len(text))], strict=True):
        if anchor in anchors:
            return slice(front.end + start, front.end + end)
    return None
