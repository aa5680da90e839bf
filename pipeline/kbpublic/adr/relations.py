"""Which relation a line gives each record that it names.

A field's label types every record that it names, up to a denial or an aside. Words that lead up
to a superseded record, or run on after it, name a part of it. Where the words leave doubt, the
records are only related.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from kbpublic.adr import labels
from kbpublic.adr.citations import Citation, by_name, find_citations
from kbpublic.adr.fields import Field
from kbpublic.adr.lines import cells, plain, unstruck
from kbpublic.adr.model import INVERSE, KINDS, Kind, Reference
from kbpublic.adr.names import read_name
from kbpublic.base.regex import regex
from kbpublic.markdown.targets import NOT_PUBLISHED

_NEAR = 300
_SUPERSESSION = ("supersedes", "superseded_by")
_CLAUSE = regex(r"[;,(|·→]|(?<![\s.]\w)\.\s|\s[—–-]\s")
_AND = regex(r"\b(?:and|и)(?: also| также)? $")
_STRONG_BREAK = regex(r"[;|·]|(?:\w\w|[\s)\]*\"”»]|^)\.\s")
_ASIDE = regex(r"\([^()]*\)")
_DATE = regex(r"(?:\b(?:on|as of|since|от|с) )?\d{1,4}[-./]\d\d?[-./]\d{1,4}")
_JOINS = regex(r"[,;·|/&+]|\band\b|\bи\b")
_IN_LIST = regex(r",? (?:and |и )?$")
_LONGEST_LIST = 20
_LIMITS_LIST = regex(r"[\s*]+(?:for|in|on|only|where|в|для|только) ")
_IN_BRACKETS = regex(r"[ *`]*\(([^()—;]*)")
# "Amended (2024-03-05) by" and "Amended: by" say "Amended by".
_BEFORE_BY = regex(r"(?<=ed)[ :(),]+(?=by )")
_AND_BY = regex(r"(?:,|\band) ([^,;.]*)\bby $")
_SCOPED = regex(r"\b(?:of|in|from|из|в)\W*$")
_QUOTATION = regex(r'["“«]\w[^"“”«»]*["”»]')
# The brackets in "Supersedes the rye (dark) rule of" end no clause.
_NAMED_PART = regex(r"(?<=\w) the [^;.,]*\b(?:of|in|from)\W*$")
_SCOPE_AFTER = regex(r"['’]s\b| \**[A-Z][\w.]*[ -]?\d\d?\b")
_HISTORY = regex("(?i)histor|record|reference|context|истор")
# "As part of the migration" and "the only option" name no part of a record.
_NO_PART = regex(r"\b(?:\w+ of(?! it)|как часть|the only)\b|-only\b")
_UNKNOWN_LABEL = regex(r"[^\W\d]+(?: [^\W\d]+){0,2}[*_]*:[*_ ]*")
_TWO_WAY_WORD = regex(labels.any_of(labels.TWO_WAY))
_TWO_WAY = regex(
    r"(?<!\bis )(?<!partly )(?<!partially )"
    + _TWO_WAY_WORD.pattern
    + r"(?![\s*_-]{0,4}(?:by|with|in|on)\b|[./]|-\w)",
    re.I,
)
# "Extends (does not replace) ADR 3 once accepted" says what "Extends ADR 3" does.
_NO_CHANGE = regex(
    r"[(,] ?(?:but |но |а )?(?:does not|not|не) (?:replace|supersede|заменяет|отменяет)s?[),]"
    r"|\b(?:if|once|when) (?:accepted|approved)\b"
)
# A verb that is not in the tables: "Overrules ADR 3".
_ANY_VERB = regex(
    r"(?:^|[;,.(] ?|\band )\w+(?:[^\Wsu]s|ed by|[еи]т|[аяу]ет [^;,.]*\w)[ *]+$|\bby $"
)
_NEXT_CLAUSE = regex(r", (?:which|that|котор)|,[^,]* (?:of|in|from|из)\W*$")
_SURELY_PART = regex(rf"{labels.ADVERB.pattern}|§|(?i:\bpartial\b|\b(?:only|section|только)\W*$)")
_BY_THIS = regex(r"\W*(?:this|этим|данным|настоящим)\b", re.I)
# What `adr link` of adr-tools writes under the status, with any verb.
_VERB_AND_LINK = regex(r"[A-Z][a-z]+(?: [a-z]+){0,3} \[")
_SELF = regex(
    r"(?:(?<=[.!] )|^)[\s>*_-]{0,8}(?:This (?:ADR|decision|record|document)|This(?= super| amends)"
    r"|(?:Этот|Данный|Настоящий) ADR|(?:Это|Данное|Настоящее) решение)\b"
)
_WRAPPED = regex(r"(?![\s>]*(?:[-*+] |[#|]|$))")


@dataclass(frozen=True)
class _Role:
    kind: Kind | None
    partial: bool = False


def declared_references(
    field: Field, definitions: dict[str, str], superseded: bool
) -> Iterator[Reference]:
    """`superseded` is whether the record's status says so."""
    kind = next((kind for kind in KINDS if kind == field.name), None)
    if not superseded and _TWO_WAY.search(field.label) and not field.value.startswith("by "):
        kind = kind and "related"
    if field.name == "status" and _VERB_AND_LINK.match(field.value):
        kind = None if labels.STATUS.match(field.value) else "related"
    listed = field.name in ("related", "links")
    role = _Role("related" if listed else kind, bool(labels.PART.search(field.label)))
    value = _NO_CHANGE.sub("", unstruck(field.value))
    if not superseded:
        value = _TWO_WAY.sub("related", value)
    any_number = field.name not in ("links", "note")
    if row := cells(value):
        yield from _row(row, role, field, definitions)
        return
    citations = find_citations(value, definitions, True, any_number)
    if not citations and kind and re.fullmatch(r"\w+(?:[-_]\w+)+", value):
        citations = [by_name(0, len(value), value)]
    # A record that calls itself superseded is so in full, unless it names a part.
    is_gone = superseded and not (labels.PART.search(f"{field.label} {value}") or _survives(value))
    for found in _sentence(value, citations, role, field, listed):
        yield replace(found, partial=False) if is_gone and found.kind == "superseded_by" else found
        yield from _from_note(found, [found.note], in_table=False)


def is_unread(field: Field, found: list[Reference], definitions: dict[str, str]) -> bool:
    """Whether a field looks like a relation, and `found` lacks it for no reason that it gives."""
    value = unstruck(field.value).strip(" *_")
    citations = find_citations(value, definitions, True, field.name != "note")
    labelled = field.name in INVERSE
    if field.name in ("related", "links") or (labelled and labels.DOUBT.match(value)):
        return False
    if not citations:
        return field.name in _SUPERSESSION and labels.says_more(_ASIDE.sub("", value))
    typed = {_number(each) for each in found if each.kind != "related"}
    for cited in citations:
        if not cited.is_ours or _number(cited) in typed:
            continue
        before = _ASIDE.sub("", value[max(0, cited.start - _NEAR) : cited.start])
        clause = _STRONG_BREAK.split(before)[-1]
        verb = labels.RELATION.search(clause)
        is_claimed = labels.KIND_OF[labels.normal(verb[0])] != "related" if verb else labelled
        if not verb and not labelled:
            unknown = _ANY_VERB.search if field.name == "status" else _UNKNOWN_LABEL.fullmatch
            is_record = cited.number or read_name(cited.href).is_serial
            # In a status, "ADR 5 supersedes the retry rule" has the other record for a subject.
            acts = field.name == "status" and _opens_with_verb(value[cited.end : cited.end + 40])
            is_claimed = bool(is_record and (unknown(before) or acts))
        # A record that is denied, kept, or given as a reason is no target.
        lead, tail = clause[verb.end() if verb else 0 :], value[cited.end : cited.end + 12]
        is_denied = labels.DOUBT.search(f"{clause} {tail}") or labels.SURVIVAL.search(tail)
        if is_claimed and not (is_denied or labels.ASIDE.search(lead)):
            return True
    return False


def _opens_with_verb(text: str) -> bool:
    verb = labels.RELATION.match(text.lstrip())
    return bool(verb and labels.KIND_OF[labels.normal(verb[0])] in ("supersedes", "extends"))


def _number(target: Reference | Citation) -> int | str:
    """What a link and a number for one record have in common."""
    label = read_name(target.href).label
    return target.number or (int(label) if label else target.href)


def stated_relations(lines: list[str], definitions: dict[str, str]) -> Iterator[Reference]:
    """The one kind of sentence that counts in the body: "This ADR supersedes ADR 3"."""
    for index, line in enumerate(lines):
        for subject in _SELF.finditer(line) if line[:1] != ">" or index < 12 else ():
            below = takewhile(_WRAPPED.match, lines[index + 1 : index + 4])
            rest = " ".join(each[:_NEAR] for each in (line[subject.end() :], *below))
            rest = re.split(r"(?<=[^\d\s])\.\s", _TWO_WAY.sub("related", rest))[0]
            citations = find_citations(rest, definitions, declared=True)
            opening = labels.RELATION.search(rest[: citations[0].start]) if citations else None
            if opening and not labels.says_more(labels.ADVERB.sub("", rest[: opening.start()])):
                found = _sentence(rest, citations, _Role(None), Field("note", "", rest, index + 1))
                yield from (each for each in found if each.kind != "related")


def _row(
    row: list[str], role: _Role, field: Field, definitions: dict[str, str]
) -> Iterator[Reference]:
    """The first cell that names a record is the target, and the others are its role."""
    for index, cell in enumerate(row[:2]):
        # In a wider table, a short number in the first column counts the rows.
        any_number = field.name != "links" and (len(row) < 3 or index > 0 or len(cell) > 2)
        if citations := find_citations(cell, definitions, True, any_number):
            others = list(filter(None, map(plain, row[:index] + row[index + 1 :])))
            note = " — ".join(others)
            for found in _sentence(cell, citations, role, field, listed=True):
                partial = found.partial or (
                    found.kind in _SUPERSESSION and bool(labels.PART.search(note))
                )
                found = replace(found, partial=partial, note=note)
                yield found
                yield from _from_note(found, others[:2], in_table=True)
            return


def _from_note(found: Reference, notes: list[str], in_table: bool) -> Iterator[Reference]:
    """A related record's role may be a relation: "superseded by this ADR", or a cell "Extends"."""
    for note in notes if found.kind == "related" else ():
        said = labels.ADVERB.sub("", note).strip()
        label = labels.RELATION.match(said)
        if not label:
            continue
        kind, rest = labels.KIND_OF[labels.normal(label[0])], said[label.end() :]
        if kind.endswith("_by") and _BY_THIS.match(rest):
            kind = INVERSE[kind]
        # A cell "Superseded" is the other record's status.
        elif not in_table or labels.says_more(_ASIDE.sub("", rest)) or labels.STATUS.match(said):
            continue
        scoped = labels.PART.search(note) or labels.says_more(_BY_THIS.sub("", rest))
        yield replace(found, kind=kind, partial=kind in _SUPERSESSION and bool(scoped))


def _sentence(
    text: str, citations: list[Citation], role: _Role, field: Field, listed: bool = False
) -> Iterator[Reference]:
    edges = [0, *(edge for cited in citations for edge in (cited.start, cited.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    depth, foreign = 0, False
    for index, cited in enumerate(citations):
        lead, tail = re.sub("[*`]", "", gaps[index][-_NEAR:]), gaps[index + 1][:_NEAR]
        if index:
            depth = max(0, depth + gaps[index].count("(") - gaps[index].count(")"))
        if depth:
            continue  # An aside about the record before it.
        lead = _ASIDE.sub("", lead) if index else lead
        bare = text[cited.start : cited.end].isdigit()
        # The words before a bare number may be its name, as in "RFC 0001".
        name = "note" if bare and field.name != "status" else field.name
        role = _role(lead, role, index == 0, listed, name)
        # After "MCP ADR 014," a bare "015" is theirs too.
        foreign = not cited.is_ours or (foreign and bare)
        if foreign or role.kind is None:
            foreign &= not text.endswith(NOT_PUBLISHED, 0, cited.end)
            continue
        kind, partial, aside = role.kind, False, ""
        if kind in _SUPERSESSION:
            own = _NEXT_CLAUSE.split(_STRONG_BREAK.split(tail)[0])[0]
            scoped = _names_a_part(own) or "§" in text[cited.start : cited.end]
            scoped = scoped or _limits_list(gaps[index + 1 : index + _LONGEST_LIST])
            # "(no checks in v1)" is a title, and "(not yet)" a denial.
            denied = labels.DOUBT.match(re.sub(r"^[ *`(]*(?:is |no[ -](?=\w))?", "", own))
            # In "Supersedes: ADR 1; ADR 2 explains why" the second opens a clause of its own.
            is_subject = (
                lead.strip() == ";" and re.match(r" \w", own) and not labels.PART.search(own)
            )
            if is_subject or denied:
                kind = "related"
            else:
                # Before another record, the words may be about that one.
                is_about_it = index + 1 == len(citations) or tail.endswith("rest of ")
                partial = role.partial or scoped or (is_about_it and _survives(tail))
                aside = _possible_scope(tail)
        note = _note(tail, index + 1 == len(citations))
        last = replace(cited.reference(kind, field.line), partial=partial, aside=aside)
        yield from (replace(last, href="", number=each, quoted=True) for each in cited.between)
        yield replace(last, note=note)


def _names_a_part(tail: str) -> bool:
    """What opens with a capital is mostly a title, such as "(Single point of entry)"."""
    if labels.is_scope(tail) or labels.is_scope(_ASIDE.sub("", tail)):
        return True
    tail = _NO_PART.sub("", tail)
    words = tail.lstrip(" *`(:—–-")
    is_title = words[:1].isupper() and not labels.PART.match(words)
    found = (_SURELY_PART if is_title else labels.PART).search(tail)
    return bool(found or _SCOPE_AFTER.match(tail))


def _limits_list(gaps: list[str]) -> bool:
    """In "ADR 1 and ADR 2 for mobile" the scope is the whole list's."""
    after = next((gap[:_NEAR] for gap in gaps if not _IN_LIST.match(gap)), "")
    return bool(_LIMITS_LIST.match(after)) and labels.is_scope(after)


def _possible_scope(tail: str) -> str:
    found = _IN_BRACKETS.match(tail)
    words = plain(found[1]) if found else ""
    return words if labels.may_be_scope(words) and not _NO_PART.search(words) else ""


def _survives(tail: str) -> bool:
    """As in "ADR 3; its format stays", but not "which stays" or "kept for history"."""
    tail = re.sub(r"\([A-ZА-Я][^()]*\)", "", tail)  # A title.
    is_other = labels.ASIDE.match(tail.lstrip(", ")) or _HISTORY.search(tail)
    return bool(labels.SURVIVAL.search(tail)) and not is_other


def _role(lead: str, current: _Role, first: bool, listed: bool, field: str) -> _Role:
    """What the words between the last reference and this one make of it."""
    lead = re.sub(" +", " ", _DATE.sub("", _QUOTATION.sub("words", lead)))
    lead = _NAMED_PART.sub(lambda part: _ASIDE.sub("", part[0]), _BEFORE_BY.sub(" ", lead))
    # "Superseded (2024) — see ADR 5" has its label a clause earlier.
    clauses = [each for each in _CLAUSE.split(lead) if labels.says_more(each)] or [""]
    clause = clauses[-1]
    label = labels.RELATION.search(clause)
    fallback = _Role("related" if current.kind else None)
    labelled = field in INVERSE and not listed and current.kind not in (None, "related")
    # In "Extends: the updates policy of ADR 1" the verb is a word like any other.
    if label and not (labelled and re.search(r"\bthe $", clause[: label.start()])):
        kind = labels.KIND_OF[labels.normal(label[0])]
        before, after = clause[: label.start()], clause[label.end() :]
        if current.kind and not listed and not kind.endswith("_by"):
            # In "Supersedes ADR 1's limit and refines ADR 2" both verbs are this record's.
            before = "" if _AND.search(before) else before
        # "ADR 3, superseded by ADR 9" and "ADR 3 was superseded by ADR 9" are about ADR 3.
        joined = not listed and re.search(r",|\band\b|\bи\b", lead[: lead.rfind(label[0])])
        about_listed = listed and kind == "superseded_by"
        own = first or joined or (_STRONG_BREAK.search(lead) and not about_listed)
        if not own or labels.DOUBT.search(clause):
            return fallback
        partial = bool(labels.PART.search(before))
        if labels.says_more(labels.STATUS.sub("", labels.ADVERB.sub("", before))):
            # "Accepted; the retry policy is superseded by ADR 9" is about a part of this record.
            is_passive = kind.endswith("_by") and (
                field in ("status", kind) or (field == "note" and _TWO_WAY_WORD.match(label[0]))
            )
            opens_clause = first or not lead.startswith(before)
            of_part = is_passive and opens_clause and not labels.ASIDE.match(before.lstrip())
            partial = bool(of_part) or (partial and first and not listed)
            if not partial:
                return fallback
        return _scoped(_Role(kind, partial), after)
    if current.kind in (None, "related"):
        return current
    if first and (labels.DOUBT.match(lead.strip(" (")) or re.match(r"\s*[—–-]+\s*[(;]", lead)):
        return _Role(None)
    if first and not labels.says_more(lead):
        return current
    # "Superseded by ADR 3: the tokens, and decision 2 by ADR 4" goes on with its verb.
    more = _AND_BY.search(lead) if current.kind.endswith("_by") and not first else None
    if more and not (
        " by " in lead[: more.start()] or labels.says_more(labels.PART.sub("", more[1]))
    ):
        return _Role(current.kind, current.partial or bool(labels.PART.search(more[1])))
    # Under a label, what stands before a semicolon is about the item before.
    item = lead.rpartition(";")[2]
    said = item if labelled and not first else lead
    if labels.DOUBT.search(said) or labels.ASIDE.search(said) or re.search(r"(\w{3}|^)\.\s", lead):
        return fallback
    # A sentence's verb reaches neither into its next clause nor past another verb.
    next_clause = ";" in lead and (listed or labels.says_more(_JOINS.split(item)[0]))
    if not labelled and (next_clause or _ANY_VERB.search(lead)):
        return fallback
    # The words before the last "and" or comma are about the record before.
    *earlier, words = [lead] if first else _JOINS.split(lead)
    if not (first or earlier) and labels.says_more(words):
        return fallback
    return _scoped(current, words, labelled and (first or current.partial))


def _scoped(role: _Role, words: str, any_words: bool = False) -> _Role:
    """The role, given the words before its target. In a sentence they must lead up to it."""
    if role.kind not in _SUPERSESSION or not (labels.says_more(words) or labels.PART.search(words)):
        return role
    leads_up = any_words or labels.PART.search(words) or _SCOPED.search(words)
    # "Superseded in production by ADR 9".
    if words.endswith(" by ") and labels.is_scope(words):
        return _Role(role.kind, True)
    if leads_up and not _STRONG_BREAK.search(words):
        whole = role.kind == "superseded_by" and not labels.PART.search(words)
        return _Role(role.kind, role.partial or not whole)
    return _Role("related")


def _note(tail: str, last: bool) -> str:
    text = plain(tail).lstrip(" —–-:")
    if aside := _ASIDE.match(text):
        return aside[0][1:-1]
    note = re.split(r";| · ", text)[0].strip(" ,.") if last or " · " in text else ""
    return note if labels.says_more(note) and text[0] not in ",.()" else ""
