"""`<!-- public-cut -->` and its near misses."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from heapq import merge

from kbpublic.base.regex import regex
from kbpublic.cut.marker_words import comment_ends_page, is_a_refusal, line_ends_page
from kbpublic.cut.spelling import is_near
from kbpublic.markdown.comments import OTHER_CLOSING, OTHER_OPENING
from kbpublic.markdown.scan import BacktickRuns, Span

_DASHES = r"\-\u2010-\u2015\u2212\u00ad"
_BLANK = r"\s\u200b-\u200d\u2060\ufeff"
# Cyrillic р, с and і look like their Latin twins, and come from a half-switched keyboard.
# Backslashes come from editors that escape what they export. Ornaments can stand before the name.
MARKER_NAME = rf"[pр]ubl[iі][cс][_\\{_DASHES}{_BLANK}]*+[cс]ut"
MARKER = regex(
    rf"<[\\{_BLANK}]*+[!{_DASHES}](?:[^\w<>`]|_)*+{MARKER_NAME}(?![^\W\d_])",
    re.IGNORECASE,
)
EXACT_MARKER = regex(r"<!--\s*+public-cut(?:\s*+-->|:)")
_OPENING = regex(r"\\[\\`]|`+")
_LESS = r"(?:&(?:amp;)?(?:lt|#0*60|#x0*3c);|\\?<)"
_COMMENT_OPENING = regex(
    rf"(?=[<&\\%\[{{])(?:(?<!\?)(?<!<code>){_LESS}[\\ ]*+(?:![\\{_DASHES}]++|[{_DASHES}]{{2}})|%%"
    r"""|\[[^\[\]\n]{1,20}+\]:[ \t]*+(?:#|<>)(?=[\s("'])"""
    rf"|\{{%-?\s*+comment\s*+-?%\}}|{OTHER_OPENING})",
    re.IGNORECASE,
)
_COMMENT_CLOSING = regex(
    rf"--\\?(?:>|&(?:amp;)?(?:gt|#0*62|#x0*3e);)|%%|\n[ \t]*+\n|(?!-?>)(?:{OTHER_CLOSING})",
    re.IGNORECASE,
)
# A comment, or the tag, container or callout that other tools use for a private block.
_LABEL_LINE = regex(
    r"^ {0,3}(<!--|%%)\s*+([^\n]{1,60}?)\s*+(?:-->|%%)[ \t]*$"
    r"|^ {0,3}(<(?=[\w-]++>)|:::+ *+|> *+\[!|!!! ++)([\w-]{1,30}+)",
    re.MULTILINE,
)
_FENCE = regex(r"^[ \t>]*+(?:```|~~~)", re.MULTILINE)
_LONGEST_COMMENT = 200
_KEPT_COMMENT = regex(r"\s*+(?:/?section:|kb_card\b|markdownlint\b)")
_NAME_AND_CLOSING = regex(rf"{MARKER_NAME}\s*+-->", re.IGNORECASE)
_ORNAMENTS = r"(?:[-=~/<>(){}\[\]!✂ \t]|\*{2,}+|(?<=/)\*++|\*++(?=/))*+"
_NAME_ALONE = regex(rf"^(?!- |> |\[\[){_ORNAMENTS}{MARKER_NAME}{_ORNAMENTS}$", re.I | re.M)
# Words such as "start" and "cut" are too common in headings to count outside a comment.
_SHORT_LINE = regex(r"^(?![ \t]*+(?:[-*+] |\d|\|))[^\n`\"«“]{9,100}+$", re.MULTILINE)
_BELOW = regex("below|the rest|from here|(?:after|past|beyond) this|ниже|далее|дальше|остальное")


def find_marker(text: str) -> int | None:
    """Where the first marker starts that is not quoted in a code span on its own line."""
    line_end = -1
    quotations: list[Span] = []
    named = (marker.span() for marker in MARKER.finditer(text))
    alone = (marker.span() for marker in _NAME_ALONE.finditer(text))
    for start, end in merge(named, alone, _misopened(text), _comments(text), _lines(text)):
        if start > line_end:
            line_start, line_end = line_around(text, start)
            quotations = code_spans_of_line(text, line_start, line_end)
        index = bisect_right(quotations, (start, 0)) - 1
        if index < 0 or quotations[index][1] < end:
            return start
    return None


def find_bans(text: str) -> Iterator[int]:
    """Finds comments and blocks whose label says only "private" or "do not publish"."""
    fences = [fence.start() for fence in _FENCE.finditer(text)]
    for line in _LABEL_LINE.finditer(text):
        opening, label = (1, line[2]) if line[1] else (3, line[4])
        is_ban = not _KEPT_COMMENT.match(label) and is_a_refusal(label)
        # A tag in a code block is that code's own.
        if is_ban and (opening == 1 or bisect_right(fences, line.start()) % 2 == 0):
            yield line.start(opening)


def _misopened(text: str) -> Iterator[Span]:
    """Finds markers with a slip in their `<!--`."""
    for name in _NAME_AND_CLOSING.finditer(text):
        starts = [
            start
            for start in range(max(0, name.start() - 8), name.start())
            if is_near("".join(text[start : name.start()].split()), "<!--")
        ]
        if starts:
            yield next((start for start in starts if text[start] == "<"), starts[-1]), name.end()


def _comments(text: str) -> Iterator[Span]:
    """Finds the openings of comments, in any syntax, whose words end the page."""
    closed_at = 0
    for opening in _COMMENT_OPENING.finditer(text):
        if opening[0] == "%%" and opening.start() < closed_at:
            continue
        start, limit = opening.end(), opening.end() + _LONGEST_COMMENT
        closing = _COMMENT_CLOSING.search(text, start, limit)
        if opening[0] == "%%" and closing:
            closed_at = closing.end()
        words = text[start : closing.start() if closing else limit]
        # What follows a comment that is left open, or that ends with its line, has no say.
        first_line = words.strip().partition("\n")[0]
        readings = (first_line,) if opening[0][0] == "[" else (first_line, words)
        if not _KEPT_COMMENT.match(words) and any(
            comment_ends_page(html.unescape(reading)) for reading in readings
        ):
            yield opening.span()


def _lines(text: str) -> Iterator[Span]:
    for line in _SHORT_LINE.finditer(text):
        typed = line[0].lower()
        if _BELOW.search(typed) and not _COMMENT_OPENING.search(typed) and line_ends_page(typed):
            yield line.span()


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
