"""The places in Markdown that may name a record: links, file names, "ADR 012" and bare numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kbpublic.adr.labels import RELATION
from kbpublic.adr.lines import LINK
from kbpublic.adr.mentions import is_foreign, runs
from kbpublic.adr.names import read_name

_DEFINITION = re.compile(r" {0,3}\[([^\[\]^]{1,200}+)\]:\s*+(\S+)")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#]++)[^\[\]]*+\]\]")
_LABEL_LINK = re.compile(r"\[([^\[\]]++)\](?:\[([^\[\]]*+)\])?")
_HTML_LINK = re.compile(r"""<a\s[^<>]{0,200}?href=["']([^"'<>]*+)["'][^<>]*+>[^<]*+</a>""")
_CODE = re.compile(r"`[^`]*+`")
_URL = re.compile(r"https?://[^\s<>)\]]++")
_FILE = re.compile(r"(?<![\w./\\-])[\w./\\-]++(?:(?<=\.md)|(?<=\.md\.))")
_SLUG = re.compile(r"(?<![\w./-])(?i:adr[-_])?\d[\d-]{1,11}[-_][^\W\d][\w-]*+")
_BARE = re.compile(r"(?<![\w./#§:-])[0-9]{1,5}(?![\w%]|[.:/-]\d)")
_OPENS_ITEM = re.compile(rf"(?:^|[,;|·\[]|\band|\bи|{RELATION.pattern}:?)\s*$")
_CLOSES_ITEM = re.compile(r"\s{0,3}(?:$|[,;|·.:(\]—–-]|and\b|и\b)")
_NAMED_IN_CODE = re.compile(r"^`[\w./-]+` $")
_TAKEN = "\0"


@dataclass(frozen=True)
class Spot:
    """With neither `href` nor `number`, it names something in another repository or site."""

    start: int
    end: int
    href: str = ""
    number: int | None = None
    quoted: bool = False


def link_definitions(lines: list[str]) -> dict[str, str]:
    found = (_DEFINITION.match(line) for line in lines if "]:" in line)
    return {match[1].lower(): match[2] for match in found if match}


def find_spots(
    text: str, definitions: Mapping[str, str], declared: bool = False, any_number: bool = False
) -> list[Spot]:
    """In a `declared` relation `0012` and `0012-name` count too, and `12` with `any_number`."""
    finder = _Finder(text, declared)
    finder.links(definitions)
    if ".md" in finder.rest:
        finder.names(_FILE)
    if declared:
        finder.names(_SLUG)
    finder.mentions()
    if declared:
        finder.bare_numbers(any_number)
    return sorted(finder.spots, key=lambda spot: spot.start)


class _Finder:
    """Each step blanks what it takes, so that a link's label is not read again as a mention."""

    def __init__(self, text: str, in_list: bool) -> None:
        self.rest = text
        self._in_list = in_list
        self.spots: list[Spot] = []

    def links(self, definitions: Mapping[str, str]) -> None:
        if "[" in self.rest:
            self._take([Spot(*m.span()) for m in _CODE.finditer(self.rest) if "](" in m[0]])
            self._take([_link(m, m[2]) for m in LINK.finditer(self.rest)])
            self._take([_wiki_link(m) for m in _WIKI_LINK.finditer(self.rest)])
            if definitions and not _DEFINITION.match(self.rest):
                labelled = ((m, (m[2] or m[1]).lower()) for m in _LABEL_LINK.finditer(self.rest))
                self._take(
                    [_link(m, definitions[key]) for m, key in labelled if key in definitions]
                )
        if "<a" in self.rest:
            self._take([_link(m, m[1]) for m in _HTML_LINK.finditer(self.rest)])
        if "://" in self.rest:
            self._take([Spot(*m.span()) for m in _URL.finditer(self.rest)])

    def names(self, pattern: re.Pattern[str]) -> None:
        self._take(
            [
                Spot(
                    *m.span(), "" if self._is_foreign(*m.span()) else m[0].rstrip("."), quoted=True
                )
                for m in pattern.finditer(self.rest)
            ]
        )

    def mentions(self) -> None:
        spots = []
        for run in runs(self.rest.replace("_", " ")):
            foreign = self._is_foreign(run[0].start, run[-1].end)
            spots += [Spot(m.start, m.end, number=None if foreign else m.number) for m in run]
        self._take(spots)

    def bare_numbers(self, any_number: bool) -> None:
        for match in _BARE.finditer(self.rest):
            padded = len(match[0]) > 2 and match[0].startswith("0")
            if padded or (any_number and self._stands_alone(match)):
                number = None if self._is_foreign(*match.span()) else int(match[0])
                self.spots.append(Spot(*match.span(), number=number))

    def _stands_alone(self, match: re.Match[str]) -> bool:
        before, after = self._around(*match.span())
        is_year = len(match[0]) == 4 and match[0].startswith(("19", "20"))
        return not is_year and bool(_CLOSES_ITEM.match(after) and _OPENS_ITEM.search(before))

    def _is_foreign(self, start: int, end: int) -> bool:
        if self._in_list and _NAMED_IN_CODE.search(self.rest[max(0, start - 80) : start]):
            return True
        before, after = self._around(start, end)
        return is_foreign(before + after, len(before), len(before), self._in_list)

    def _around(self, start: int, end: int) -> tuple[str, str]:
        before, after = self.rest[max(0, start - 80) : start], self.rest[end : end + 120]
        return re.sub("[*`]", "", before), re.sub("[*`]", "", after)

    def _take(self, spots: list[Spot]) -> None:
        pieces, position = [], 0
        for spot in spots:
            pieces += [self.rest[position : spot.start], _TAKEN * (spot.end - spot.start)]
            position = spot.end
        self.rest = "".join(pieces) + self.rest[position:]
        self.spots += spots


def _link(match: re.Match[str], destination: str) -> Spot:
    href = re.split(r""" ["']""", destination.strip())[0].strip("<> ")
    return Spot(*match.span(), "" if "://" in href or href.startswith("#") else href)


def _wiki_link(match: re.Match[str]) -> Spot:
    name = read_name(match[1])
    if name.label and not name.rest:
        return Spot(*match.span(), number=int(name.label))
    return Spot(*match.span(), match[1].strip())
