"""Dates as people spell them."""

import datetime
import re
from dataclasses import dataclass

from kbpublic.base.regex import regex

_MONTHS = (
    "january januar январь января, february februar февраль февраля, march märz март марта, april "
    "апрель апреля, may mai май мая, june juni июнь июня, july juli июль июля, august август "
    "августа, september сентябрь сентября, october oktober октябрь октября, november ноябрь "
    "ноября, december dezember декабрь декабря"
)
_MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(_MONTHS.split(","), 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
MONTH = f"(?:{'|'.join(_MONTH_OF)})"
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(\d\d?)(?:st|nd|rd|th|-?го|-?е|[»\"”])?"
_NAME = r"([^\W\d_]{3,9})"
_GAP = r"[\s.,/-]{1,3}"
# Each form, and the order of its groups. `?` is a day or a month.
_FORMS = [
    (regex(rf"(?<![^\W_]){pattern}(?!\d)", re.I), order)
    for pattern, order in (
        (rf"({_YEAR}) ?[-./年] ?(\d\d?) ?[-./月] ?(\d\d?)", "ymd"),
        (rf"({_YEAR})(\d\d)(\d\d)", "ymd"),
        (rf"({_YEAR}){_GAP}{_NAME}{_GAP}{_DAY}", "ymd"),
        (rf"{_DAY}(?: of)?[\s./-]{{0,2}}{_NAME}[\s.,/-]{{0,3}}({_YEAR})", "dmy"),
        (rf"{_DAY}[ /-]{_NAME}[ /-](\d\d)", "dmy"),
        (rf"{_NAME}{_GAP}{_DAY}{_GAP}({_YEAR})", "mdy"),
        (rf"(\d\d?)\. ?(\d\d?)\. ?({_YEAR})", "dmy"),
        (r"(\d\d)\.(\d\d)\.(\d\d)", "dmy"),
        (rf"(\d\d?)[/-](\d\d?)[/-]({_YEAR})", "??y"),
        (r"(\d\d?)/(\d\d?)/(\d\d)", "??y"),
    )
]
_DASHES = str.maketrans("‐‑‒–—−", "------")


@dataclass(frozen=True)
class ParsedDate:
    """The ISO date if the day comes first, and if the month does. Most spellings give one date."""

    day_first: str | None
    month_first: str | None

    @property
    def certain(self) -> str | None:
        readings = {self.day_first, self.month_first} - {None}
        return readings.pop() if len(readings) == 1 else None


def find_date(text: str) -> ParsedDate | None:
    """The first whole date near the start of a text."""
    text = text[:300].translate(_DASHES)
    matches = [(match, order) for pattern, order in _FORMS for match in pattern.finditer(text)]
    matches.sort(key=lambda pair: pair[0].start())
    return next(filter(None, (_parsed(order, match.groups()) for match, order in matches)), None)


def _parsed(order: str, parts: tuple[str, ...]) -> ParsedDate | None:
    orders = ("dmy", "mdy") if "?" in order else (order, order)
    readings = [_iso(*(parts[each.index(unit)] for unit in "ymd")) for each in orders]
    return ParsedDate(*readings) if any(readings) else None


def _iso(year: str, month: str, day: str) -> str | None:
    try:
        number = _MONTH_OF.get(month.lower()) or int(month)
        return str(datetime.date(int(year if len(year) == 4 else f"20{year}"), number, int(day)))
    except ValueError:
        return None
