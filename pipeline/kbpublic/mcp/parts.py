"""Long texts in parts, and pages of them, so that a bound never makes text unreachable."""

from collections.abc import Sequence
from dataclasses import replace

from kbpublic.base.paging import Window, window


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
