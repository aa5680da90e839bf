"""`<!-- public-cut -->` and its near misses."""

import re
from bisect import bisect_right

from kbpublic.markdown.scan import BacktickRuns, Span

_DASHES = r"\-\u2010-\u2015\u2212\u00ad"
_BLANK = r"\s\u200b-\u200d\u2060\ufeff"
# Cyrillic р, с and і look like their Latin twins, and come from a half-switched keyboard.
# Backslashes come from editors that escape what they export. Ornaments can stand before the name.
MARKER_NAME = rf"[pр]ubl[iі][cс][_\\{_DASHES}{_BLANK}]*+[cс]ut"
MARKER = re.compile(
    rf"<[\\{_BLANK}]*+[!{_DASHES}](?:[^\w<>`]|_)*+{MARKER_NAME}(?![^\W\d_])",
    re.IGNORECASE,
)
_OPENING = re.compile(r"\\[\\`]|`+")


def find_marker(text: str) -> int | None:
    """Where the first marker starts that is not quoted in a code span on its own line."""
    line_end = -1
    quotations: list[Span] = []
    for marker in MARKER.finditer(text):
        if marker.start() > line_end:
            line_start, line_end = line_around(text, marker.start())
            quotations = code_spans_of_line(text, line_start, line_end)
        index = bisect_right(quotations, (marker.start(), 0)) - 1
        if index < 0 or quotations[index][1] < marker.end():
            return marker.start()
    return None


def line_around(text: str, offset: int) -> Span:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end == -1 else end


def code_spans_of_line(text: str, start: int, end: int) -> list[Span]:
    runs = BacktickRuns(text, start, end)
    spans = []
    while opening := _OPENING.search(text, start, end):
        start = opening.end()
        if opening[0][0] == "`" and (closing := runs.closing_end(opening.span())):
            spans.append((opening.start(), closing))
            start = closing
    return spans
