"""A record's status, from the lines that state it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbpublic.adr import labels
from kbpublic.adr.dates import ParsedDate, find_date
from kbpublic.adr.fields import Field
from kbpublic.adr.lines import plain, unstruck
from kbpublic.adr.model import Status

_WORD = labels.any_of(labels.STATUS_OF)
_HEDGE = labels.any_of(labels.phrases(labels.HEDGES))
_OPENING = re.compile(
    r"(?:[\W\d_]|(?<=:)[a-z_]+:|(?<=\[)x\]|\b(?:status|this (?:adr|decision) (?:is|was|has been)"
    r"|решение|fully|полностью|currently|closed)\b)*+"
    rf"(?P<hedge>(?P<partly>{labels.ADVERB.pattern} )|{_HEDGE} )?"
    rf"(?P<word>{_WORD})",
    re.I,
)
_CHOICES = re.compile(rf"{_WORD} ?[|/] ?{_WORD} ?[|/] ?{_WORD}")
_CHOSEN = re.compile(rf"\*\*({_WORD})\*\*")
_BADGE = re.compile(r"!\[[^\[\]]*+\]\([^()]*?/badge/[^()-]*+-(\w++)[^()]*+\)")
_DATED_STEP = re.compile(rf"(?:(?<=\d)|(?<=\d\)))[;,.] (?={_WORD} \(?(?:on )?\d{{4}}-)")
_ARROW = re.compile(rf"(?:→|->|=>) ?(?={_WORD})")
_NOW_SUPERSEDED = re.compile(
    r"(?:[,;.(·]|\s[—–-]) ?(?:now |later |then )?(?=super[sc]eded by)", re.I
)
# What may follow a later line's status word, so that "Rejected options are below" is none.
_ENTRY = re.compile(r"\W*(?:$|\d|(?:on|by|at|as of|in favou?r|adr|на|от)\b)", re.I)


@dataclass(frozen=True)
class StatusEntry:
    status: Status = "unknown"
    qualifier: str = ""
    line: int | None = None
    date: ParsedDate | None = None


def read_status(fields: list[Field]) -> StatusEntry:
    """Of several statuses, the latest by date, or else the last, is today's."""
    history: list[StatusEntry] = []
    for line, text in _entries(fields):
        steps = _ARROW.split(text)
        later = _NOW_SUPERSEDED.split(steps[-1], maxsplit=1)[-1]
        if not labels.PART.search(steps[-1]):
            steps[-1] = later
        found = _OPENING.match(steps[-1])
        if found and (not history or _ENTRY.match(steps[-1], found.end())):
            stated = _stated(found, line, find_date(text))
            if not history or not re.match(
                r"(?i)amended|implemented", stated.qualifier or found["word"]
            ):
                history.append(stated)
    if not history:
        return (
            StatusEntry(line=fields[0].line, qualifier=plain(fields[0].value)[:200])
            if fields
            else StatusEntry()
        )
    dates = [each.date.certain if each.date else None for each in history]
    if all(dates):
        history = [
            each for _, each in sorted(zip(dates, history, strict=True), key=lambda p: p[0] or "")
        ]
    now = history[-1]
    return StatusEntry(
        now.status, now.qualifier, now.line, next((s.date for s in history if s.date), None)
    )


def _entries(fields: list[Field]) -> Iterator[tuple[int, str]]:
    """Each plain text that may state a status, with its line. A template's choices state none."""
    for field in fields:
        value = _BADGE.sub(r"\1", unstruck(field.value[:2000]))
        text = plain(value)[:400]
        if _CHOICES.search(text):
            chosen = _CHOSEN.findall(value)
            text = chosen[0] if len(chosen) == 1 else ""
        if not text.startswith("[ ]"):
            yield from ((field.line, step) for step in _DATED_STEP.split(text))


def _stated(found: re.Match[str], line: int, date: ParsedDate | None) -> StatusEntry:
    status = labels.STATUS_OF[labels.normal(found["word"])]
    rest = found.string[found.end() :].strip(" ·•|,;:.—–-")
    if rest.startswith("(") and rest.find(")") == len(rest) - 1:
        rest = rest[1:-1]
    in_part = found["partly"] or (status == "superseded" and _says_in_part(rest))
    if in_part:
        # What is superseded only in part still holds.
        status = "accepted" if status in ("superseded", "deprecated") else status
    if in_part or found["hedge"]:
        rest = found.string[found.start("hedge" if found["hedge"] else "word") :]
    return StatusEntry(status, rest, line, date)


def _says_in_part(rest: str) -> bool:
    return bool(
        labels.ADVERB.match(rest.lstrip("(")) or re.search(rf"\({labels.ADVERB.pattern}\)", rest)
    )
