"""The references that a field makes. Every record that it names is at least related."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbpublic.adr import labels, phrases, scope
from kbpublic.adr.citations import ONE_NAME, Citation, by_name, find_citations
from kbpublic.adr.claims import read_claims
from kbpublic.adr.fields import LISTS, Field
from kbpublic.adr.labels import RELATION, STATUS
from kbpublic.adr.lines import cells, plain, unstruck
from kbpublic.adr.model import KINDS, NOT_IN_EFFECT, SUPERSESSION, TYPED, Reference
from kbpublic.base.regex import regex

_NO_RELATION = "This relation was not understood; write it as in `Supersedes: ADR 12`."
_NEAR = 300
# That is how a proposal says what it proposes, and a proposal retires nothing.
_WOULD = regex(
    r"(?<![\w)\]*] )\b(?:It |This ADR )?(?i:would|will) "
    r"(?=(?:supersede|amend|extend) (?!this|it\b))"
)
_JOINED = regex(r"(?: \([^()]*\))?,? (?:(?:and|n?or|и|или) )?")
# A cell "Extends" is said of this record, but "Superseded" and "Extends ADR 5" of the row's.
_OWN_CELL = regex(rf"^(?!.*(?:]|\d\d|ADR))(?=\W*(\w+[yо] )?(?!{STATUS.pattern}){RELATION.pattern})")


def field_references(field: Field, links: dict[str, str], role: str = "") -> list[Reference]:
    """`links` are the page's link definitions. `role` is the note on the first record."""
    value = unstruck(field.value)
    if field.status in NOT_IN_EFFECT:
        value = _WOULD.sub("", value)
    if row := cells(value):
        return _row(row, field, links)
    citations = find_citations(value, links, True, field.name in ("status", *KINDS), field.prefix)
    name = None if citations else ONE_NAME.fullmatch(value)
    if name and field.name in (KINDS if name[1] else LISTS):
        citations = [by_name(0, len(value), name[1] or name[2])]
    found = list(_references(value, citations, field, role)) if citations else []
    # "Supersedes: the first one" says something, and it is neither "none" nor another's record.
    said = scope.ASIDE.sub("", value).strip(" *_") if field.name in SUPERSESSION else ""
    is_read = any(r.kind in TYPED for r in found) or not all(each.is_ours for each in citations)
    is_unread = labels.says_more(said) and not (is_read or labels.DOUBT.match(said))
    return found + [Reference(None, field.line, unread=_NO_RELATION)] * is_unread


def _references(text: str, found: list[Citation], field: Field, role: str) -> Iterator[Reference]:
    claims = read_claims(phrases.split(text, found), field)
    edges = [0, *(edge for cited in found for edge in (cited.start, cited.end)), len(text)]
    tails = [text[start:end][:_NEAR] for start, end in zip(edges[2::2], edges[3::2], strict=True)]
    label, in_list = field.label[:_NEAR] or text[:40].partition(":")[0], field.name in LISTS
    # A record that calls itself superseded is so in full, unless it names a part.
    is_whole = field.is_superseded and not labels.PART.search(f"{label} {text}")
    whole = "superseded_by" if is_whole and not scope.survives(text) else None
    opens_with_number = found[0].bare and text[: edges[1]].rstrip(" *`'[").endswith(":")
    has_label, is_denied = bool(field.label) or ":" in text[:40], False
    for index, (cited, tail) in enumerate(zip(found, tails, strict=True)):
        if not cited.is_ours or (cited.bare and labels.OTHER_THINGS.match(label)):
            continue
        note = role * (not index) if role else _note(tail, index + 1 == len(tails))
        named = replace(cited.reference("related", field.line), note=note)
        own = claims[phrases.sign(index)]
        own = [each for each in own if not each.if_newer or cited.serial > field.number > 0]
        typed = [each for each in own if each.kind in TYPED and not scope.denies(tail, each.kind)]
        for claim in typed:
            made = replace(named, kind=claim.kind)
            if claim.kind in SUPERSESSION and claim.kind != whole:
                in_part = claim.partial or "§" in text[cited.start : cited.end]
                in_part = in_part or scope.is_partial(tails[index : index + 20])
                made = replace(made, partial=in_part, aside=scope.possible_scope(tail))
            yield from cited.spread(made)
        # A short number alone may be anything's, and so may one after a label: "Migration: 0012".
        is_stray = cited.bare and (cited.end - cited.start < 4 or opens_with_number)
        has_verb = any(each.kind for each in own)
        is_record = has_verb or in_list or field.name == "number" or not is_stray
        said = f"{label}: " * has_label + text[edges[2 * index] : cited.end][-_NEAR:]
        is_denied = is_denied and bool(_JOINED.fullmatch(tails[index - 1]))
        is_denied = is_denied or bool(labels.UNRELATED.search(said))
        if is_record and not typed and not is_denied:
            yield from cited.spread(named if in_list else replace(named, implied=True, note=""))
        if own and not has_verb:
            yield replace(named, kind=None, implied=True, unread=_NO_RELATION)


def _note(tail: str, last: bool) -> str:
    text = plain(tail).lstrip(" —–-:")
    if aside := scope.ASIDE.match(text):
        return aside[0][1:-1]
    note = re.split(r";| · ", text)[0].strip(" ,.") if last or " · " in text else ""
    return note if labels.says_more(note) and text[0] not in ",.()" else ""


def _row(row: list[str], field: Field, links: dict[str, str]) -> list[Reference]:
    """A row is read as an item, and its other cells as brackets after the first."""
    # In a wider table, the first column may count or date the rows.
    first, *others = row[1:] if len(row) > 2 and re.fullmatch(r"\d?\d?|[\d-]{10}", row[0]) else row
    roles = "".join(f" ({_OWN_CELL.sub('This ADR ', each)})" for each in others)
    note = " — ".join(filter(None, map(plain, others)))
    return field_references(replace(field, value=first.lstrip("|") + roles), links, note)
