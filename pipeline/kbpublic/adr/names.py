"""What a path says: a record's number or date, and whether it can be a record at all."""

import posixpath
import re
from dataclasses import dataclass

from kbpublic.adr.dates import ParsedDate, find_date
from kbpublic.base.regex import regex

_FOLDER = regex(
    r"(?:.*[ _.-])?(?:adrs?|madr|decisions?|decision[ _-]?(?:records?|log)|решения|решений)", re.I
)
NO_RECORDS_INSIDE = regex(r"(?:^|/)[_.]?(?:templates?|snippets?|partials|шаблоны)/", re.I)
_PREFIX = r"(?:(?:[a-z]{0,3}dr|адр|decision)[ _-]?)?"
_DATED = regex(_PREFIX + r"((?:19|20)\d\d([-_.]?)\d\d\2\d\d)(?:\d{4,6})?(?!\d)", re.I)
_NUMBERED = regex(_PREFIX + r"([0-9]{1,5})(?=[a-z]?(?:[\s_.—–-]|$))", re.I)
# Words around "ADR", or capitals alone, name a series: `BK-ADR-0001`, `ADR-OVEN-0002`, `DEC-001`.
_WORDS = r"(?:[^\W\d_][^\W_]{0,19}[-_]){0,2}"
SERIES = rf"(?:(?!(?i:pre|post|per)-){_WORDS}(?i:adr|адр)[-_]{_WORDS})"
_CAPITALS = r"(?:(?:[A-Z]{2,8}|D)[-_]){1,2}"
_IN_SERIES = regex(rf"({SERIES}|{_CAPITALS}(?=\d{{3}}))(?!(?:19|20)\d\d)([0-9]{{1,5}})(?![^\W_])")
_OWN_PREFIX = regex(rf"({_CAPITALS})([0-9]{{3,5}})(?!\d)")
_SAYS_ADR = regex(r"(?<![^\W_])(?:adr|адр)(?![^\W\d_])", re.I)
_WORD = regex(r"[^\W\d_]+")
_NOT_RECORDS = {"readme", "index", "template", "шаблон", "snippet", "toc", "changelog"}
_NEUTRAL = {"adr", "madr", "decision", "record", "short", "long", "full", "minimal", "bare", "v"}
_NEUTRAL |= {"en", "ru", "x", "xxx", "xxxx", "nnn", "nnnn", "architecture", "code", "example"}

Prefix = re.Pattern[str] | None


@dataclass(frozen=True)
class Name:
    """`label` is the number as spelled, and `rest` what follows the number or the date."""

    label: str
    date: ParsedDate | None
    rest: str
    says_adr: bool
    series: str = ""

    @property
    def is_serial(self) -> bool:
        return bool(self.label or self.date)

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.rest))

    @property
    def title(self) -> str:
        words = " ".join(re.sub("[-_]", " ", self.rest).split())
        return words[:1].upper() + words[1:]

    @property
    def is_housekeeping(self) -> bool:
        """`0000-adr-template` is, and `0012-use-a-template-engine` is not."""
        words = set(_WORD.findall(f"{self.series} {self.rest}".lower()))
        own = words - _NOT_RECORDS - _NEUTRAL - set(self.series.lower().split("-"))
        return bool(words & _NOT_RECORDS) and not (self.is_serial and own)


def stem(path: str) -> str:
    return re.sub(r"(?i)\.(?:md|markdown|mdown|mkd|mdx|html?|txt)$", "", posixpath.basename(path))


def read_name(path: str) -> Name:
    name = stem(path)
    says_adr = bool(_SAYS_ADR.search(name))
    if (dated := _DATED.match(name)) and (date := find_date(dated[1].replace("_", "-"))):
        return Name("", date, name[dated.end() :], says_adr)
    if numbered := _NUMBERED.match(name):
        return Name(numbered[1], None, name[numbered.end() :], says_adr)
    if found := _IN_SERIES.match(name):
        says_adr &= name[:2].isupper()  # `review-adr-12` is only about a record.
        return Name(found[2], None, name[found.end() :], says_adr, series_of(found[1]))
    return Name("", None, name, says_adr)


def own_prefix(path: str) -> Prefix:
    """Finds `DEC-003` for `DEC-012.md`. With other digits, `DEC-3` may be one of its own points."""
    found = _OWN_PREFIX.match(stem(path))
    if not found or _SAYS_ADR.search(found[1]):
        return None
    letters, width = found[1][:-1], len(found[2])
    return re.compile(rf"(?<![\w/\\#=-]){letters}[ _-]([0-9]{{{width}}})(?![\w-]|\.\w)")


def series_of(prefix: str) -> str:
    """`ODH-ADR-Operator-` gives `ODH-OPERATOR`."""
    words = re.findall(r"[^\W_]+", prefix.upper())
    return "-".join(word for word in words if word not in ("ADR", "ADRS", "АДР"))


def is_log_folder(name: str) -> bool:
    return bool(_FOLDER.fullmatch(name))
