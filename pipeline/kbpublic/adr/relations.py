"""Which relation a line gives each record that it names.

A supersession needs a label directly before its target. Where the words leave doubt, the records
are only related.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kbpublic.adr import labels
from kbpublic.adr.declared import Reference
from kbpublic.adr.fields import Field
from kbpublic.adr.lines import cells, plain
from kbpublic.adr.model import KINDS, Kind
from kbpublic.adr.spots import Spot, find_spots

_NEAR = 300
_SUPERSESSION = ("supersedes", "superseded_by")
_CLAUSE = re.compile(r"[;,(|·→]|(?<![\s.]\w)\.\s|\s[—–-]\s")
_STRONG_BREAK = re.compile(r"[;|·]|\w\w\.\s")
_ASIDE = re.compile(r"\([^()]*\)")
_STATUS = re.compile(labels.any_of(labels.STATUS_OF))
_DATE = re.compile(r"(?:\b(?:on|as of|since|от|с) )?\d{1,4}[-./]\d\d?[-./]\d{1,4}")
_JOINS = re.compile(r"(?:[,;·/&+]|\band|\bи)\W*$|^\W*$")
_SCOPED = re.compile(r"\b(?:of|in|from|из)\W*$")
_SCOPE_AFTER = re.compile(r"['’]s\b| (?:[A-Z]\d|for\b|on (?!\d)|regarding\b|decision \d|по\b)")
_TWO_WAY = re.compile(
    r"(?<!\bis )(?<!partly )(?<!partially )" + labels.any_of(labels.TWO_WAY) + r"(?![\s*_-]{0,4}(?:by|with|in|on)\b|[./]|-\w)",
    re.I,
)
_SELF = re.compile(
    r"(?:(?<=[.!] )|^)[\s>*_-]{0,8}(?:This (?:ADR|decision|record|document)|This(?= super)"
    r"|(?:Этот|Данный|Настоящий) ADR|(?:Это|Данное|Настоящее) решение)\b",
    re.M,
)


@dataclass(frozen=True)
class _Role:
    kind: Kind | None
    partial: bool = False


def declared_references(
    field: Field, definitions: Mapping[str, str], superseded: bool
) -> Iterator[Reference]:
    """`superseded` is whether the record's status says so."""
    kind = next((kind for kind in KINDS if kind == field.name), None)
    if not superseded and _TWO_WAY.search(field.label):
        kind = kind and "related"
    listed = field.name in ("related", "links")
    role = _Role("related" if listed else kind, bool(labels.PART.search(field.label)))
    value = re.sub(r"~~[^~]*+~~", "", field.value)
    if not superseded:
        value = _TWO_WAY.sub("related", value)
    any_number = field.name not in ("links", "note")
    if row := cells(value):
        yield from _row(row, role, field, definitions)
        return
    spots = find_spots(value, definitions, True, any_number)
    if not spots and kind and re.fullmatch(r"\w+(?:[-_]\w+)+", value):
        spots = [Spot(0, len(value), value)]
    yield from _sentence(value, spots, role, field.line, listed)


def stated_supersessions(lines: list[str], definitions: Mapping[str, str]) -> Iterator[Reference]:
    """The one kind of sentence that counts in the body: "This ADR supersedes ADR 3"."""
    for index, line in enumerate(lines):
        if ("This" in line or "ADR" in line or "решение" in line) and (line[0] != ">" or index < 12):
            for subject in _SELF.finditer(line):
                rest = " ".join([line[subject.end() :][:_NEAR], *lines[index + 1 : index + 2]])
                rest = re.split(r"(?<=[^\d\s])\.\s", _TWO_WAY.sub("related", rest[: 2 * _NEAR]))[0]
                spots = find_spots(rest, definitions, declared=True)
                opening = labels.RELATION.search(rest[: spots[0].start]) if spots else None
                if opening and not labels.says_more(labels.ADVERB.sub("", rest[: opening.start()])):
                    found = _sentence(rest, spots, _Role(None), index + 1, False)
                    yield from (each for each in found if each.kind in _SUPERSESSION)


def _row(
    row: list[str], role: _Role, field: Field, definitions: Mapping[str, str]
) -> Iterator[Reference]:
    """The first cell that names a record is the target, and the others are its role."""
    for index, cell in enumerate(row[:2]):
        # In a wider table, a short number in the first column counts the rows.
        any_number = field.name != "links" and (len(row) < 3 or index > 0 or len(cell) > 2)
        if spots := find_spots(cell, definitions, True, any_number):
            note = " — ".join(filter(None, map(plain, row[:index] + row[index + 1 :])))
            for found in _sentence(cell, spots, role, field.line, True):
                partial = found.partial or (found.kind in _SUPERSESSION and bool(labels.PART.search(note)))
                yield Reference(found.kind, found.line, found.href, found.number, partial, note)
            return


def _sentence(
    text: str, spots: list[Spot], role: _Role, line: int, listed: bool
) -> Iterator[Reference]:
    edges = [0, *(edge for spot in spots for edge in (spot.start, spot.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    depth, foreign = 0, False
    for index, spot in enumerate(spots):
        lead, tail = re.sub("[*`]", "", gaps[index][-_NEAR:]), gaps[index + 1][:_NEAR]
        if index:
            depth = max(0, depth + gaps[index].count("(") - gaps[index].count(")"))
        if depth:
            continue  # An aside about the record before it.
        role = _role(_ASIDE.sub("", lead) if index else lead, role, index == 0, listed)
        # After "MCP ADR 014," a bare "015" is theirs too.
        bare = text[spot.start : spot.end].isdigit()
        foreign = not (spot.href or spot.number is not None) or (foreign and bare)
        if foreign or role.kind is None:
            continue
        kind, partial = role.kind, False
        if kind in _SUPERSESSION:
            own = _STRONG_BREAK.split(tail)[0]
            if labels.DOUBT.match(own.strip(" *`(").removeprefix("is ")):
                kind = "related"
            else:
                scope = labels.PART.search(own) or _SCOPE_AFTER.match(own)
                partial = role.partial or bool(scope or "§" in text[spot.start : spot.end])
        yield Reference(kind, line, spot.href, spot.number, partial, _note(tail, index + 1 == len(spots)))


def _role(lead: str, current: _Role, first: bool, listed: bool) -> _Role:
    """What the words between the last reference and this one make of it."""
    lead = _DATE.sub("", lead)
    # "Superseded (2024) — see ADR 5" has its label a clause earlier.
    clauses = [each for each in _CLAUSE.split(lead) if labels.says_more(each)] or [""]
    clause = clauses[-1]
    label = labels.RELATION.search(clause)
    fallback = _Role("related" if current.kind else None)
    if label:
        kind = labels.KIND_OF[labels.normal(label[0])]
        before, after = clause[: label.start()], clause[label.end() :]
        # "ADR 3, superseded by ADR 9" and "ADR 3 was superseded by ADR 9" are about ADR 3.
        joined = not listed and re.search(r",|\band\b|\bи\b", lead[: lead.rfind(label[0])])
        own = first or _STRONG_BREAK.search(lead) or joined
        subject = labels.says_more(_STATUS.sub("", labels.ADVERB.sub("", before)))
        if not own or labels.DOUBT.search(clause) or (subject and (not first or listed)):
            return fallback
        if subject and not labels.PART.search(before):
            return fallback
        return _scoped(_Role(kind, bool(labels.PART.search(before))), after)
    if first:
        denied = labels.DOUBT.search(lead) or re.match(r"\s*[—–-]+\s*[(;]", lead)
        if denied and current.kind != "related":
            return _Role(None)
        return _scoped(current, lead)
    if current.kind == "related" or _JOINS.search(lead) and not _breaks_list(lead):
        return current
    if current.kind in _SUPERSESSION and labels.PART.search(clause) and not _breaks_list(lead):
        return _Role(current.kind, partial=True)
    return fallback


def _breaks_list(lead: str) -> bool:
    return bool(labels.DOUBT.search(lead) or re.search(r"\.\s|\b(?:see|but|см|но)\b", lead))


def _scoped(role: _Role, words: str) -> _Role:
    """The role, given the words between its label and its target."""
    if role.kind not in _SUPERSESSION or not labels.says_more(words):
        return role
    if not _STRONG_BREAK.search(words) and (labels.PART.search(words) or _SCOPED.search(words)):
        whole = role.kind == "superseded_by" and not labels.PART.search(words)
        return _Role(role.kind, role.partial or not whole)
    return _Role("related")


def _note(tail: str, last: bool) -> str:
    text = plain(tail).lstrip(" —–-:")
    if aside := _ASIDE.match(text):
        return aside[0][1:-1]
    note = re.split(r";| · ", text)[0].strip(" ,.") if last or " · " in text else ""
    return note if labels.says_more(note) and text[0] not in ",.()" else ""
