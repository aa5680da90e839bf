"""Finds what may name a record in a line: links, file names, "ADR 012" and bare numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from kbpublic.adr.labels import RELATION
from kbpublic.adr.mentions import OTHER_NOUN, is_foreign, runs
from kbpublic.adr.model import Kind, Reference
from kbpublic.adr.names import Prefix, read_name
from kbpublic.base.regex import regex
from kbpublic.markdown.scan import scan_line
from kbpublic.markdown.targets import NOT_PUBLISHED

# A value that is one name: `use-the-cache`, or in code anything with a digit.
ONE_NAME = regex(r"([^\W_]++(?:[-_]++[^\W_]++)++)|(?:ADR )?`(?=[^`]*\d)([\w -]++)`(?: \([^()]*\))?")
_WIKI_LINK = regex(r"\[\[([^\[\]|#]++)[^\[\]]*+\]\]")
_URL = regex(r"https?://[^\s<>)\]]++")
_FILE = regex(r"(?<![\w./\\-])[\w./\\-]++(?:(?<=\.md)|(?<=\.md\.))")
# "256-bit" is a word, and names no file.
_SLUG = regex(
    r"(?<![\w./-])(?![1-9]\d{1,3}-[^\W\d_]++(?![\w-]))(?i:adr[-_])?\d[\d-]{1,11}[-_][^\W\d][\w-]*+"
)
_IN_FOLDER = regex(
    r"(?<![\w./\\-])(?:\./)?(?:docs?/)?(?:architecture/)?(?:adrs?|decisions)/(0[0-9]{2,4})"
    r"(?![\w/-]|\.\w)"
)
_BARE = regex(r"(?<![\w./#§:-])(?!000\b)[0-9]{1,5}(?![\w%]|[.:/-]\d)")
_OPENS_ITEM = regex(r"(?:^|[,;|·\[]|\band|\bи)\s*$")
_EARLIER_NUMBERS = regex(r"(?:\b\w*\d(?:,? (?:and|и) |, ?))+$")
_CLOSES_ITEM = regex(r"\s{0,3}(?:$|[,;|·.:(\]—–-]|and\b|и\b)")
_REMOVED = regex(
    r"(?<![\w./\\-])(?:(?i:adrs?|адр)\W{0,2})?(?:(?=[\w./\\-]*\d)[\w./\\-]++ )?"
    + re.escape(NOT_PUBLISHED)
)
_RANGE = regex(r" ?– ?|-|\.\.| through ")
_LONGEST_RANGE = 50
_BESIDE = regex(r"[\s*`:(<—–-]*")
_NAMED_IN_CODE = regex(r"^`[\w./-]+` $")


@dataclass(frozen=True)
class Citation:
    """With neither `href` nor `number`, it names what is withheld, or is another repository's.

    `between` are the numbers inside the range that it ends. A `bare` number has no "ADR" before it.
    """

    start: int
    end: int
    href: str = ""
    number: int | None = None
    quoted: bool = False
    series: str = ""
    between: range = range(0)
    bare: bool = False

    @property
    def is_ours(self) -> bool:
        return bool(self.href) or self.number is not None

    @property
    def serial(self) -> int:
        """Its number, or that of the file that it names, or 0."""
        return self.number or int(read_name(self.href).label or 0)

    def reference(self, kind: Kind | None, line: int) -> Reference:
        return Reference(kind, line, self.href, self.number, quoted=self.quoted, series=self.series)

    def spread(self, last: Reference) -> list[Reference]:
        """A reference to it, after the like for each number of its range."""
        inner = (replace(last, href="", number=n, quoted=True, note="") for n in self.between)
        return [*inner, last]


def find_citations(
    text: str,
    definitions: dict[str, str],
    declared: bool = False,
    any_number: bool = False,
    prefix: Prefix = None,
) -> list[Citation]:
    """In a `declared` relation other forms count too: `0012`, `0012-name`, `adr/0012`, a number
    with the record's own `prefix`, and `12` with `any_number`.
    """
    found: list[Citation] = []
    written = text

    def take(citations: Iterable[Citation]) -> None:
        """Blanks what it takes, so that a link's label is not read again as a mention."""
        nonlocal text
        pieces, position = [], 0
        for cited in citations:
            if cited.start >= position:
                pieces += [text[position : cited.start], "\0" * (cited.end - cited.start)]
                position = cited.end
                found.append(cited)
        text = "".join(pieces) + text[position:]

    def is_ours(start: int, end: int) -> bool:
        before, after = _around(text, start, end)
        is_named = declared and _NAMED_IN_CODE.search(text[max(0, start - 80) : start])
        if is_named or (text[start:end].isdigit() and OTHER_NOUN.search(before)):
            return False
        return not is_foreign(before + after, len(before), len(before), declared)

    if NOT_PUBLISHED in text:
        take(Citation(*removed.span()) for removed in _REMOVED.finditer(text))
    if "[" in text or "<a" in text:
        take(sorted(_links(text, definitions), key=lambda cited: cited.start))
        take(by_name(*link.span(), link[1].strip()) for link in _WIKI_LINK.finditer(text))
    take(Citation(*url.span()) for url in _URL.finditer(text))
    for pattern in [_FILE] * (".md" in text) + [_SLUG] * declared:
        names = (name.span() for name in pattern.finditer(text))
        take(Citation(a, b, text[a:b].rstrip(".") * is_ours(a, b), quoted=True) for a, b in names)
    take(
        Citation(each.start, each.end, number=each.number if ours else None, series=each.series)
        for run in runs(re.sub(r"\b_|_\b", " ", text))
        for ours in [is_ours(run[0].start, run[-1].end)]
        for each in run
    )
    for numbered in filter(None, (_IN_FOLDER, prefix) if declared else ()):
        ids = [(*each.span(), int(each[1])) for each in numbered.finditer(text)]
        take(Citation(a, b, number=number if is_ours(a, b) else None) for a, b, number in ids)
    take(
        Citation(*bare.span(), number=int(bare[0]) if is_ours(*bare.span()) else None, bare=True)
        for bare in (_BARE.finditer(text) if declared else ())
        if (len(bare[0]) > 2 and bare[0].startswith("0")) or (any_number and _stands_alone(bare))
    )
    found.sort(key=lambda cited: cited.start)
    for index, (first, last) in enumerate(pairwise(found), 1):
        is_theirs = not (found[index - 1].is_ours or written.endswith(NOT_PUBLISHED, 0, first.end))
        if last.bare and is_theirs:  # "MCP ADR 014 (search), 015".
            found[index] = replace(last, number=None)
        elif first.number is not None and _is_spelled_out(written, first, last):
            found[index - 1] = replace(last, start=first.start, end=first.end)
        elif _RANGE.fullmatch(text, first.end, last.start):
            low, high = first.serial, last.serial
            if low and high - low <= _LONGEST_RANGE and "/" not in last.href.removeprefix("./"):
                found[index] = replace(last, between=range(low + 1, high))
    return found


def _is_spelled_out(text: str, first: Citation, last: Citation) -> bool:
    """In "ADR 3 ([Rye](../old/003-rye.md))" the link says which is meant, even a removed one."""
    if last.number is not None or not _BESIDE.fullmatch(text, first.end, last.start):
        return False
    target = f"/{last.href or text[last.start : last.end]}"
    has_number = re.search(rf"/(?i:[a-z]+\W?)?0*{first.number}[-_.][^/]*$", target)
    return bool(has_number) or target == f"/{NOT_PUBLISHED}"


def _links(text: str, definitions: dict[str, str]) -> Iterator[Citation]:
    found = scan_line(text, definitions)
    yield from (Citation(start, end) for start, end in found.code_spans if "](" in text[start:end])
    for link in found.links:
        href = link.hrefs[0]
        yield Citation(*link.span, "" if "://" in href or href.startswith("#") else href)


def _stands_alone(match: re.Match[str]) -> bool:
    before, after = _around(match.string, *match.span())
    is_year = len(match[0]) == 4 and match[0].startswith(("19", "20"))
    # In "decisions 4 and 5" the 5 is whatever the 4 is.
    before = RELATION.sub(",", _EARLIER_NUMBERS.sub("", before)).replace(",:", ",")
    return bool(not is_year and _CLOSES_ITEM.match(after) and _OPENS_ITEM.search(before))


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    before, after = text[max(0, start - 80) : start], text[end : end + 120]
    return re.sub("[*`]", "", before), re.sub("[*`]", "", after)


def by_name(start: int, end: int, typed: str) -> Citation:
    """`0012` and `DEC-012` are numbers, and anything longer is a file's name."""
    name = read_name(typed)
    if name.label and not name.rest and "/" not in typed:
        return Citation(start, end, number=int(name.label), series=name.series)
    return Citation(start, end, typed)
