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
_IN_PART = re.compile(rf"^\(?{labels.ADVERB.pattern}|\({labels.ADVERB.pattern}\)")
_CHOICES = re.compile(rf"{_WORD} ?[|/] ?{_WORD} ?[|/] ?{_WORD}")
_CHOSEN = re.compile(rf"\*\*({_WORD})\*\*")
_BADGE = re.compile(r"!\[[^\[\]]*+\]\([^()]*?/badge/[^()-]*+-(\w++)[^()]*+\)")
_DATED_STEP = re.compile(rf"(?:(?<=\d)|(?<=\d\)))[;,.] (?={_WORD} \(?(?:on )?\d{{4}}-)")
_ARROW = re.compile(rf"(?:→|->|=>) ?(?={_WORD})")
_RETIRED = labels.any_of(
    w for w, s in labels.STATUS_OF.items() if s in ("superseded", "deprecated")
)
_LATER = r"(?:now|later|then|since|позже|позднее|затем|теперь) "
# "Accepted, now deprecated". In "Accepted (replaced ADR 1)" it is the other record that went.
_THEN = re.compile(
    rf"(?:[,;.(·]|\s[—–-]) ?(?:but |and |но )?(?:{_LATER}(?={_WORD})|(?={_RETIRED}))"
    r"(?=\w+\W*(?:$|\d|(?:by|on|in favou?r)\b)|[а-яё]+ (?:ADR|решением|на)\b)",
    re.I,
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
        step = _ARROW.split(text)[-1]
        found = _OPENING.match(step if labels.PART.search(step) else _THEN.split(step)[-1])
        is_entry = found and _ENTRY.match(found.string, found.end())
        # An amendment is an event in a record's life, and no new status.
        if found and (not history or (is_entry and found["word"].lower() != "amended")):
            history.append(_stated(found, line, find_date(text)))
    if not history:
        said = [StatusEntry("unknown", plain(each.value)[:200], each.line) for each in fields[:1]]
        return said[0] if said else StatusEntry()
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
    in_part = found["partly"] or (status == "superseded" and _IN_PART.search(rest))
    if in_part:
        # What is superseded only in part still holds.
        status = "accepted" if status in ("superseded", "deprecated") else status
    if in_part or found["hedge"] or found["word"].lower() == "amended":
        rest = found.string[found.start("hedge" if found["hedge"] else "word") :]
    return StatusEntry(status, rest, line, date)
