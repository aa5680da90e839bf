"""Finds the anchor that Obsidian's `#Heading#Subheading` or `#^block` means on one page."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence

from kbpublic.base.paths import fold, fold_text
from kbpublic.cut.text import Text
from kbpublic.markdown.block_ids import BLOCK_ID
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.headings import anchors_of, headings_in


class VaultAnchors:
    def __init__(self, text: Text, as_shown: Callable[[str], str]) -> None:
        """`as_shown` gives a heading's source as it will be once its own wikilinks are resolved."""
        headings = text.scan.headings
        lines = (f"# {as_shown(each.source)} #".replace("\n", " ") for each in headings)
        parsed = headings_in(parse_page("\n\n".join(lines), text.dialect)[1])
        self._anchors = [next(iter(anchors_of(token)), "") for token, _ in parsed]
        self._blocks = set(BLOCK_ID.findall(fold_text(text.content)))
        self._numbers: dict[Sequence[str], list[int]] = defaultdict(list)
        self._section_ends: dict[int, int] = {}
        unended: list[int] = []
        for number, (heading, anchor) in enumerate(zip(headings, self._anchors, strict=False)):
            for key in {fold(heading.source), _words(heading.source), _words(anchor)}:
                self._numbers[key].append(number)
            while unended and headings[unended[-1]].level >= heading.level:
                self._section_ends[unended.pop()] = number
            unended.append(number)

    def find(self, parts: list[str]) -> str | None:
        """Each part names a heading below that of the part before. None where the page lacks it."""
        if parts[-1].startswith("^"):
            return parts[-1] if fold(parts[-1]) in self._blocks else None
        start, end = 0, len(self._anchors)
        for part in parts:
            listed = (self._numbers.get(key, []) for key in (fold(part), _words(part)))
            firsts = (each[at] for each in listed if (at := bisect_left(each, start)) < len(each))
            number = next((first for first in firsts if first < end), None)
            if number is None:
                return None
            start, end = number + 1, self._section_ends.get(number, end)
        return self._anchors[start - 1]


def _words(heading: str) -> tuple[str, ...]:
    """Obsidian drops punctuation from a heading when it writes a link to it."""
    return tuple(re.findall(r"[^\W_]+", fold(heading))) or (heading,)
