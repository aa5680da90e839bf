"""What a path says: a record's number or date, and whether it can be a record at all."""

import posixpath
import re
from dataclasses import dataclass

from kbpublic.adr.dates import ParsedDate, find_date

_FOLDER = re.compile(
    r"(?:.*[ _.-])?(?:adrs?|madr|decisions?|decision[ _-]?(?:records?|log)|решения|решений)", re.I
)
_NO_RECORDS_INSIDE = re.compile(r"(?:^|/)[_.]?(?:templates?|snippets?|partials|шаблоны)/", re.I)
_PREFIX = r"(?:(?:[a-z]{0,3}dr|адр|decision)[ _-]?)?"
_DATED = re.compile(_PREFIX + r"((?:19|20)\d\d([-_.]?)\d\d\2\d\d)(?:\d{4,6})?(?!\d)", re.I)
_NUMBERED = re.compile(_PREFIX + r"([0-9]{1,5})(?=[a-z]?(?:[\s_.—–-]|$))", re.I)
_SAYS_ADR = re.compile(r"(?<![^\W_])(?:adr|адр)(?![^\W\d_])", re.I)
_WORD = re.compile(r"[^\W\d_]+")
_NOT_RECORDS = {"readme", "index", "template", "шаблон", "snippet", "toc", "changelog"}
_NEUTRAL = {"adr", "madr", "decision", "record", "short", "long", "full", "minimal", "bare", "v"}
_NEUTRAL |= {"en", "ru", "x", "xxx", "xxxx", "nnn", "nnnn", "architecture", "code", "example"}


@dataclass(frozen=True)
class Name:
    """`label` is the number as spelled, and `rest` what follows the number or the date."""

    label: str
    date: ParsedDate | None
    rest: str
    says_adr: bool

    @property
    def is_serial(self) -> bool:
        return bool(self.label or self.date)

    @property
    def is_housekeeping(self) -> bool:
        """`0000-adr-template` is, and `0012-use-a-template-engine` is not."""
        words = set(_WORD.findall(self.rest.lower()))
        if not words & _NOT_RECORDS:
            return False
        return not self.is_serial or words <= _NOT_RECORDS | _NEUTRAL


def stem(path: str) -> str:
    return re.sub(r"(?i)\.(?:md|markdown|mdown|mkd|mdx|html?|txt)$", "", posixpath.basename(path))


def read_name(path: str) -> Name:
    name = stem(path)
    says_adr = bool(_SAYS_ADR.search(name))
    if dated := _DATED.match(name):
        date = find_date(dated[1].replace("_", "-"))
        if date:
            return Name("", date, name[dated.end() :], says_adr)
    if numbered := _NUMBERED.match(name):
        return Name(numbered[1], None, name[numbered.end() :], says_adr)
    return Name("", None, name, says_adr)


def is_log_folder(name: str) -> bool:
    return bool(_FOLDER.fullmatch(name))


def holds_no_records(path: str) -> bool:
    return bool(_NO_RECORDS_INSIDE.search(path))
