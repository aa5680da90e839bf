"""A record's labelled values, wherever its dialect keeps them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kbpublic.adr.labels import (
    DOUBT,
    KIND_OF,
    PART,
    RELATION,
    RELATIONS,
    STATUS_OF,
    field_of,
    normal,
    says_more,
)
from kbpublic.adr.lines import cells, heading
from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex
from kbpublic.markdown.front_matter import body_start, key_line, read_front_matter

_HEADER_LINES = 60
_BULLET = regex(r"[\s>]*+(?:[-*+•]\s+|\d{1,2}[.)]\s+)")
_LABELLED = regex(r"([^:\[\]|]{1,80}+):(?!//)(?:\*\*|__|[*_](?=\s))?(.*)")
_BOLD_LABEL = regex(r"(?:\*\*|__)([^*_]{1,80}+)(?:\*\*|__)[\s—–-]*+(.*)")
_DASHED_LABEL = regex(r"(\w{1,20}) [—–-] (.*)")
_NEXT_FIELD = regex(
    r"<br ?/?>|\s[·|•]\s(?=[*_]{0,2}\w[\w ]{1,24}[*_]{0,2}:)|\s(?=\*\*\w[\w ]{1,24}(?::\*\*|\*\*:))"
    r"|[,;.]\s(?=(?:Date|Status|Дата|Статус):)"
)
_RULE = regex(r"[\s|:*_=-]*$")
_ENDS_EMPTY = regex(r":[*_ ]{0,4}[—–-]\s*$")
_SCOPE = regex(r"\W*(?:in|for|on|regarding|по|в)\b")
_MANNER = regex(r"(?:\w+(?:ly|о) |(?i:also|также) )?")
_SECTIONS = ("status", "date", "created", "title", "links", *RELATIONS)


@dataclass(frozen=True)
class Field:
    """`name` is a key of FIELDS or RELATIONS, or `note` for a header line without a known label."""

    name: str
    label: str
    value: str
    line: int


@dataclass
class Outline:
    title: str = ""
    title_index: int = 0
    sections: set[str] = field(default_factory=set)
    fields: list[Field] = field(default_factory=list)

    def named(self, name: str) -> list[Field]:
        return [each for each in self.fields if each.name == name]


def read_outline(text: str, lines: list[str]) -> Outline:
    outline = Outline(fields=list(_front_matter(text)))
    headings = [
        (n, *found) for n, line in enumerate(lines) if "#" in line and (found := heading(line))
    ]
    ends = [*(n for n, _, _ in headings), len(lines)]
    outline.fields += _header(lines, 0, ends[0], outline)
    body_level = 7  # Under a section of the body, `### Status` is about something else.
    summary: list[Field] = []
    in_summary = 7
    for (start, level, words), end in zip(headings, ends[1:], strict=True):
        label, _, value = words.partition(":")
        name = field_of(label)
        if name in ("context", "decision") and (level > 1 or not value.strip()):
            outline.sections.add(name)
            body_level = min(body_level, level)
        elif name in _SECTIONS and (level > 1 or outline.title or not value.strip()):
            if level <= body_level or name in ("links", "related"):
                items = _items([value, *lines[start + 1 : end]], start)
                is_own = level <= in_summary or name in ("links", "related")
                (outline.fields if is_own else summary).extend(_section(name, label, items))
        elif name == "header" and outline.title:
            outline.fields += _header(lines, start + 1, end, outline)
        elif name == "summary" and outline.title and body_level == 7 and level > 1:
            summary += _header(lines, start + 1, end, Outline())
            in_summary = level
        elif not outline.title and (level == 1 or start == ends[0]) and body_level == 7:
            outline.title, outline.title_index = words, start
            outline.fields += _header(lines, start + 1, end, outline)
        else:
            body_level = min(body_level, max(level, 2))
    if not outline.named("status"):
        outline.fields += (each for each in summary if each.name in ("status", "date"))
    return outline


def _front_matter(text: str) -> Iterator[Field]:
    try:
        front = read_front_matter(text)
    except UnreadableError:
        # A value with a colon in it is no YAML, but its meaning is clear.
        lines = text[: body_start(text)].rstrip().split("\n")[:-1]
        yield from _header(lines, 1, len(lines), Outline())
        return
    meta, block = front.meta, text[: front.end]
    nested = [
        v
        for k, v in meta.items()
        if isinstance(v, dict) and field_of(k) in ("header", "links", "related")
    ]
    for mapping in (*nested, meta):
        for key, value in mapping.items():
            if name := field_of(key):
                yield from (
                    Field(name, key, each, key_line(block, key)) for each in _scalars(value)
                )


def _scalars(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _scalars(each)
    elif not isinstance(value, dict) and str(value).strip():
        yield str(value)


def _items(lines: list[str], start: int) -> list[tuple[int, str]]:
    """Lines with their numbers, where a wrapped line joins the one before."""
    items: list[tuple[int, list[str]]] = []
    previous = ""
    for number, line in enumerate(lines, start + 1):
        line = "" if _RULE.match(line) else line
        if previous and line and _wraps(previous, line):
            items[-1][1].append(line.strip(" \t>"))
        elif line:
            items.append((number, [line]))
        previous = line
    return [(number, " ".join(parts)) for number, parts in items]


def _wraps(previous: str, line: str) -> bool:
    bare = line.lstrip(" \t>")
    if not bare or _BULLET.match(line) or bare.startswith("|") or _ENDS_EMPTY.search(previous[-9:]):
        return False
    if len(cells(previous)) == 1 and bare.rstrip().endswith("|"):
        return True  # A table copied from a web page has a line for each cell.
    if (
        cells(previous)
        or _split(bare)
        or (RELATION.match(bare.lstrip("*_")) and bare[0] != bare[0].lower())
    ):
        return False
    return not bare[0].isupper() or line[0] == " " or bare.startswith("ADR") or previous[-1] == ","


def _split(line: str) -> tuple[str, str] | None:
    found = _LABELLED.match(line)
    if found and len(found[1].split()) <= 6 and not re.search(r"(?i)adr\W?\d|^\W*\d+$", found[1]):
        return found[1], found[2]
    found = _BOLD_LABEL.match(line) or _DASHED_LABEL.match(line)
    return (found[1], found[2]) if found and field_of(found[1]) else None


def _header(lines: list[str], start: int, end: int, outline: Outline) -> Iterator[Field]:
    while start < end and not lines[start]:
        start += 1
    items = _items(lines[start : min(end, start + _HEADER_LINES)], start)
    index = 0
    while index < len(items):
        number, text = items[index]
        index += 1
        row = cells(text)
        below = cells(items[index][1]) if index < len(items) else []
        if below and _names_columns(row):
            index += 1
            for label, value in zip(row, below, strict=False):
                yield from _field(label, value, number + 2)
        elif len(row) > 1:
            for label, value in zip(row[::2], row[1::2], strict=False):
                found = list(_field(label, value, number))
                yield from found or [Field("note", "", f"{label}: {value}", number)]
        elif (name := field_of(text)) in ("context", "decision"):
            outline.sections.add(name)
            return
        elif name in _SECTIONS:
            # A label on a line of its own: its values are the list, the table or the line below.
            first = index
            while index < len(items) and _belongs(text, items[index][1], index == first):
                index += 1
            yield from _section(name, text, items[first:index])
        else:
            yield from _line(text, number, "note")


def _names_columns(row: list[str]) -> bool:
    known = [field_of(cell) for cell in row if field_of(cell) and not re.search(r"\d", cell)]
    # `| Status | Superseded |` and `| Status | Accepted | Date | 2024-03-05 |` hold their values.
    beside = bool(known) and known[0] == "status" and normal(row[1 % len(row)]) in STATUS_OF
    return not beside and (len(known) > 1 or (len(row) > 2 and "status" in known))


def _belongs(label: str, item: str, first: bool) -> bool:
    if _BULLET.match(label):
        return len(item) - len(item.lstrip()) > len(label) - len(label.lstrip())
    return bool(cells(item) or _BULLET.match(item)) or (first and not _split(item))


def _section(name: str, label: str, items: list[tuple[int, str]]) -> Iterator[Field]:
    inner: tuple[str, str, str] | None = None
    for number, text in items:
        row = cells(text)
        if inner and not _belongs(inner[2], text, first=False):
            inner = None
        own = field_of(text)
        if own in RELATIONS and (name != "status" or ":" in text):
            inner = (own, text, text)
        elif inner:
            yield Field(inner[0], inner[1], _unbulleted(text), number)
        elif (
            len(row) > 1
            and field_of(row[0])
            and (name != "status" or field_of(row[0]) != "superseded_by")
        ):
            if not _names_columns(row):
                yield from _field(row[0], row[1], number)
        elif row:
            yield Field(name, label, text, number)
        else:
            yield from _line(text, number, name, label)


def _line(text: str, number: int, otherwise: str, label: str = "") -> Iterator[Field]:
    for part in _NEXT_FIELD.split(_unbulleted(text)):
        pair = _split(part.strip())
        # In a status section, "Superseded: 2024-05-01" is the status itself.
        is_status = otherwise == "status" and pair and field_of(pair[0]) == "superseded_by"
        found = list(_field(*pair, number)) if pair and not is_status else []
        yield from found or [Field(otherwise, label, part, number)]


def _unbulleted(text: str) -> str:
    bullet = _BULLET.match(text)
    return text[bullet.end() if bullet else 0 :].strip(" \t>")


def _field(label: str, value: str, number: int) -> Iterator[Field]:
    name = field_of(label)
    words = label.strip(" *_")
    verb = None if name else RELATION.search(words)
    if verb and _MANNER.fullmatch(how := words[: verb.start()]):
        name, rest = KIND_OF[normal(verb[0])], words[verb.end() :]
        if RELATION.search(rest) or DOUBT.search(words):
            name = "related"  # "Supersedes / superseded by:" gives no direction.
        elif name.startswith("supersede") and (
            says_more(how) or _SCOPE.match(rest) or PART.search(rest)
        ):
            label += " (in part)"  # «Заменяет по архитектуре:» has a scope.
        elif name in ("supersedes", "related") and says_more(rest):
            name = "links"  # "Related issues: 1, 2" counts something else.
    if name and value.strip():
        yield Field(name, label, value.strip(), number)
