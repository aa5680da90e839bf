"""A record's status, from the lines that state it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kbpublic.adr import labels
from kbpublic.adr.dates import MONTH, ParsedDate, find_date
from kbpublic.adr.fields import Field
from kbpublic.adr.lines import plain, unstruck
from kbpublic.adr.model import Status
from kbpublic.base.regex import regex

_OPENING = regex(
    r"(?:[\W\d_]|(?<=:)[a-z_]+:|(?<=\[)x\]|\b(?:status|this (?:adr|decision) (?:is|was|has been)"
    r"|решение|fully|полностью|currently|closed|(?:user|owner)(?=-approved)"
    rf"|{MONTH}(?= \d\d?, \d{{4}})"
    # An earlier step that is no status: "Reviewed and accepted".
    rf"|(?!{labels.STATUS.pattern})[a-z]+ed (?:and|[+&](?= )))(?!\w))*+"
    rf"(?P<hedge>(?P<partly>{labels.ADVERB.pattern} )|{labels.HEDGE.pattern} )?",
    re.I,
)
_IN_PART = regex(r"^\(?\0|\(\0\)")
_CHOICES = regex(r"\0 ?[|/] ?\0 ?[|/] ?\0")
_BOLD = regex(r"\*\*([^*]++)\*\*")
_BADGE = regex(r"!\[[^\[\]]*+\]\([^()]*?/badge/[^()-]*+-(\w++)[^()]*+\)")
# Each of these opens a new step of a history, if a status word follows.
_DATED_STEP = regex(r"(?:(?<=\d)|(?<=\d\)))[;,.] (?=(?:[^\W\d]+[ -]){1,4}\(?(?:on )?\d{4}-)")
_ARROW = regex(r"(?:→|->|=>) ?")
_THEN = regex(
    r"(?:[,;.(·]|\s[—–-]) ?(?:but |and |но )?"
    r"(?P<later>(?:now|later|then|since|позже|позднее|затем|теперь) )?"
    r"(?=\w+\W*(?:$|\d|(?:by|on|in favou?r)\b)|[а-яё]+ (?:ADR|решением|на)\b)",
    re.I,
)
# In "Accepted. The old wiki, superseded by ADR 3, is gone" the second word is the wiki's.
_OF_A_THING = regex(r"[.;] (?:the|its|an?) (?!decision|record|adr)[^.;]*$", re.I)
# What may follow a later line's status word, so that "Rejected options are below" is none.
_ENTRY = regex(r"\W*(?:$|\d|(?:on|by|at|as of|in favou?r|adr|на|от)\b)", re.I)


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
        step = _steps(_ARROW, text)[-1]
        step = step if labels.PART.search(step) else _steps(_THEN, step)[-1]
        if (opening := _OPENING.match(step)) and (word := labels.STATUS.match(step, opening.end())):
            # An amendment is an event in a record's life, and no new status.
            is_entry = _ENTRY.match(step, word.end()) and word[0].lower() != "amended"
            if is_entry or not history:
                history.append(StatusEntry(*_stated(opening, word), line, find_date(text)))
    if not history and fields:
        return StatusEntry("unknown", plain(fields[0].value)[:200], fields[0].line)
    if all(each.date and each.date.certain for each in history):
        history.sort(key=lambda each: str(each.date and each.date.certain))
    first_date = next((each.date for each in history if each.date), None)
    return replace(history[-1], date=first_date) if history else StatusEntry()


def _entries(fields: list[Field]) -> Iterator[tuple[int, str]]:
    """Each plain text that may state a status, with its line. A template's choices state none."""
    for field in fields:
        value = _BADGE.sub(r"\1", unstruck(field.value[:2000]))
        text = plain(value)[:400]
        if _CHOICES.search(labels.STATUS.sub("\0", text)):
            chosen = list(filter(labels.STATUS.fullmatch, _BOLD.findall(value)))
            text = chosen[0] if len(chosen) == 1 else ""
        if not text.startswith("[ ]"):
            yield from ((field.line, step) for step in _steps(_DATED_STEP, text))


def _steps(separator: re.Pattern[str], text: str) -> list[str]:
    steps, start = [], 0
    for found in separator.finditer(text):
        before, word = text[: found.start()], labels.STATUS.match(text, found.end())
        status = word and labels.STATUS_OF[labels.normal(word[0])]
        # "Accepted, deprecated" needs no "now" or "later", but "Proposed, accepted by us" does.
        is_sure = separator is not _THEN or found["later"] or status in ("superseded", "deprecated")
        if status and is_sure and not (found[0][0] in ",(" and _OF_A_THING.search(before)):
            steps.append(text[start : found.start()])
            start = found.end()
    return [*steps, text[start:]]


def _stated(found: re.Match[str], word: re.Match[str]) -> tuple[Status, str]:
    status = labels.STATUS_OF[labels.normal(word[0])]
    rest = found.string[word.end() :].strip(" ·•|,;:.—–-")
    if rest.startswith("(") and rest.find(")") == len(rest) - 1:
        rest = rest[1:-1]
    is_limited = status == "superseded" and _IN_PART.search(labels.ADVERB.sub("\0", rest))
    if in_part := found["partly"] or is_limited:
        # What is superseded only in part still holds.
        status = "accepted" if status in ("superseded", "deprecated") else status
    if in_part or found["hedge"] or word[0].lower() == "amended":
        rest = found.string[found.start("hedge") if found["hedge"] else word.start() :]
    return status, rest
