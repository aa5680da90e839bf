"""What a page will cost in time and memory, told from counts alone, before it is parsed.

A page that weighs too much is refused. A lighter one spends what it has to spare on formatting.
`benchmarks/large_pages.py` checks the prices against real builds.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from kbpublic.base import limits
from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex
from kbpublic.markdown.mkdocs.snippets import SCISSORS

# No page this short comes near the limit, so most are never weighed.
SHORT_PAGE = 50_000
_FOR_FORMATTING = 3_000_000
_PIECE = 200_000
TOO_HEAVY = (
    f"its lines, words and markup are over the limit of {limits.PAGE_POINTS:,} points a "
    "page; split it, link to its data as an attachment, or list it in "
    "knowledge/public-kb.ignore"
)

_CHARACTER = 1
_WORD = 8
_NEW_WORD = 45
_LINE = 15
# The rest are counted outside fenced code.
_LINE_OF_TEXT = 35
_BLOCK = 130
_QUOTE = 60
_LINK = 200
_WIKILINK = 500
_RECORD = 500
_TAG = 50
_SIGN = 4
_CELL = 8
_SHOWN_CELL = 40
# The site shows no more cells than this; see `bounds.py`.
_SHOWN_CELLS = 330_000
_DEAREST_CHARACTER = 260

_WORDS = regex(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]++")
_FENCE = regex(
    r"^(?P<indent> *+)(?P<fence>`{3,}+(?!.*`)|~{3,}+).*+"
    r"(?:\n(?! *+(?P=fence))(?:(?P=indent).*+|$))*+(?:\n *+(?P=fence).*+)?",
    re.MULTILINE,
)
_TEXT_LINE = regex(r"^.", re.MULTILINE)
_MARKER = r"(?:>|(?:[-+*:]|\d{1,9}[.)]|#{1,6}|!!!|\?\?\?\+?|=++)(?!\S))"
_MARKERS = regex(_MARKER)
# `- - -` is one rule, however long, and the parser nests no deeper than 60.
_OPENINGS = regex(
    rf"^(?!(?: *+-){{3,}}+ *+$|(?: *+\*){{3,}}+ *+$)((?:[ \t]*+{_MARKER}){{1,60}}+)", re.MULTILINE
)
_TABLE = regex(r"\n[ \t>|:]*+-[-| \t:]*+$", re.MULTILINE)
_LINKS = regex(r"\]\(|\]:|\]\[|(?:href|src)=")
_RECORDS = regex(r"(?i:adrs?|адр)[\W_]{0,3}\d")
_TAGS = regex(r"<[!/a-zA-Z]|%%")


@lru_cache(maxsize=2)
def weight(text: str) -> int:
    """In points. The count stops once it is past the limit."""
    total = 0
    for points in _points(text) if len(text) > SHORT_PAGE else ():
        total += points
        if total > limits.PAGE_POINTS:
            break
    return total


def is_heavy(text: str) -> bool:
    return len(text) * _DEAREST_CHARACTER > limits.PAGE_POINTS and weight(text) > limits.PAGE_POINTS


def refuse_if_heavy(text: str) -> None:
    if is_heavy(text):
        raise UnreadableError(TOO_HEAVY)


@dataclass
class Allowance:
    """The points that formatting may still take. What they do not cover is shown as typed."""

    left: int = _FOR_FORMATTING

    @classmethod
    def of(cls, text: str) -> "Allowance":
        """Empty for a page that is too heavy."""
        spare = limits.PAGE_POINTS - weight(text)
        return cls(spare + _FOR_FORMATTING if spare >= 0 else 0)

    def spend(self, points: int) -> bool:
        if points > self.left:
            return False
        self.left -= points
        return True


def _points(text: str) -> Iterator[int]:
    """The quickest counts come first."""
    yield _CHARACTER * len(text) + _LINE * text.count("\n")
    yield _LINK * text.count(SCISSORS)  # A snippet works in code too.
    prose = _FENCE.sub("#", text) if "```" in text or "~~~" in text else text
    yield _SIGN * sum(map(prose.count, "[]`$\\{<"))
    yield _WIKILINK * (prose.count("]]") + prose.count("![["))
    if "|" in prose and _TABLE.search(prose):
        cells = prose.count("|")
        yield _CELL * cells + _SHOWN_CELL * min(cells, _SHOWN_CELLS)
    for piece in _pieces(prose):
        yield _LINE_OF_TEXT * len(_TEXT_LINE.findall(piece))
        markers = _MARKERS.findall(" ".join(_OPENINGS.findall(piece)))
        yield sum(_QUOTE if marker == ">" else _BLOCK for marker in markers)
        yield _LINK * len(_LINKS.findall(piece)) + _TAG * len(_TAGS.findall(piece))
        yield _RECORD * len(_RECORDS.findall(piece))
    known: set[str] = set()
    for start in range(0, len(text), _PIECE):
        words, before = _WORDS.findall(text, start, start + _PIECE), len(known)
        known.update(words)
        yield _WORD * len(words) + _NEW_WORD * (len(known) - before)


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        yield text[start:end]
        start = end
