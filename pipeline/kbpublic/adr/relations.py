"""Which relation a line gives each record that it names.

Every record that the header or a list of links names is at least related. A label or a verb types
those that follow it, up to a denial or an aside. Words that lead up to a superseded record, or run
on after it, name a part of it. Where the words leave doubt, the records stay related.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from kbpublic.adr import labels
from kbpublic.adr.citations import Citation, by_name, find_citations
from kbpublic.adr.fields import LISTS, REMARK, Field
from kbpublic.adr.lines import cells, heading, plain, unstruck
from kbpublic.adr.model import INVERSE, KINDS, TYPED, Kind, Reference
from kbpublic.base.regex import regex
from kbpublic.markdown.targets import NOT_PUBLISHED

NO_RELATION = "This relation was not understood; write it as in `Supersedes: ADR 12`."
_NEAR = 300
_SUPERSESSION = ("supersedes", "superseded_by")
_CLAUSE = regex(r"[;,(|·→]|(?<![\s.][^\W\d])\.\s|\s[—–-]\s")
_AND = regex(r"\b(?:and|и)(?: also| также)? $")
_STRONG_BREAK = regex(r"[;|·]|(?:\w\w|[\d\s)\]*\"”»]|^)\.\s")
_ASIDE = regex(r"\([^()]*\)")
_DATE = regex(r"(?:\b(?:on|as of|since|от|с) )?\d{1,4}[-./]\d\d?[-./]\d{1,4}")
_JOINS = regex(r"[,;·|/&+]|\band\b|\bи\b")
_IN_LIST = regex(r",? (?:and |и )?$")
_LIMITS_LIST = regex(r"[\s*]+(?:for|in|on|only|where|в|для|только) ")
_IN_BRACKETS = regex(r"[ *`]*\(([^()—;]*)")
# "Amended (2024-03-05) by" and "Amendment:" say "Amended by".
_BEFORE_BY = regex(r"(?<=ed)(?: \([^()]*\))?[ :(),]+(?=by )")
_AMENDMENT = regex(r"(?i)(?:^(?!no)\w+ |\b)amend(?:ments?|ed) ?[:(—–-]\W*(?:see )?$")
_AND_BY = regex(r"(?:,|\band) ([^,;.]*)\bby $")
_SCOPED = regex(r"\b(?:of|in|from|из|в)\W*$")
_QUOTATION = regex(r'(?:["“]\w|«)[^"“”«»]*["”»]')
# The brackets in "Supersedes the rye (dark) rule of" end no clause.
_NAMED_PART = regex(r"(?<=\w) the [^;.,]*\b(?:of|in|from)\W*$")
_SCOPE_AFTER = regex(r"['’]s\b| \**[A-Z][\w.]*[ -]?\d\d?\b")
_HISTORY = regex("(?i)histor|record|reference|context|истор")
# "As part of the migration" and "the only option" name no part of a record.
_NO_PART = regex(r"\b(?:\w+ of(?! it)|как часть|the only)\b|-only\b")
_TWO_WAY = regex(
    r"(?i)(?<!\bis )(?<!partly )(?<!partially )\bsuper[sc]eded\b"
    r"(?![\s*_-]{0,4}(?:by|with|in|on|here)\b|[./]|-\w)"
)
# "Extends (does not replace) ADR 3 once accepted" says what "Extends ADR 3" does.
_NO_CHANGE = regex(
    r"[(,] ?(?:but |но |а )?(?:does not|not|не) (?:replace|supersede|заменяет|отменяет)s?[),]"
    r"|\b(?i:if|once|when) (?:accepted|approved)\b"
)
# A verb that is not in the tables: "Overrules ADR 3", "…; closes the gap in ADR 3".
_ANY_VERB = regex(r"(?:^|[;,.(] ?|\band )\w+(?:[^\Wsu]s|[еи]т|[аяу]ет [^;,.]*\w)[ *:]+$|\w* by\W*$")
_NEW_VERB = regex(r"; [a-z]+[^\Wsu]s (?:the|an?|its) ")
_NEXT_CLAUSE = regex(r", (?:which|that|котор)|,[^,]* (?:of|in|from|из)\W*$")
_SURELY_PART = regex(rf"{labels.ADVERB.pattern}|§|(?i:\bpartial\b|\b(?:only|section|только)\W*$)")
_THIS = (
    r"\b(?i:this(?: (?:adr|decision|record|document|one))?|здесь"
    r"|(?:этот|это|этим|данн\w+|настоящ\w+) (?:adr|решени\w+))\b"
)
# What follows the verb in "superseded by this ADR", and in "this ADR amends it".
_ON_THIS = regex(rf" ?{_THIS}(?! (?!in |for |в |для )\w)")
_ON_IT = regex(r"(?: (?:it|его)\b)?(?!:| +(?!its |in |for |§|в |для )\S)")
# In "ADR 3, the wiki (superseded by this ADR)" the brackets are another item's.
_NEXT_ITEM = regex(r"(?:^|(?<=\))) ?(?:[,;·]|and |и )[^()]*\w \(.*")
_SENTENCE_END = regex(r"\.(?: .*|$)")
# "This ADR" and "It adds a queue and" leave the next verb to this record.
_SUBJECT = regex(rf"(?:(?:which )?{_THIS}|^\W*It\b)(?:.* (?:and|и))?(?: also| также)? $")
_SELF = regex(
    rf"(?:(?<=[.!] )|^)[\s>*_-]{{0,8}}(?=[A-ZА-Я])(?!This (?!ADR|[dr]|super|amends)){_THIS}"
)
_WRAPPED = regex(r"(?![\s>]*(?:[-*+] |[#|]|$))")


@dataclass(frozen=True)
class _Role:
    kind: Kind | None
    partial: bool = False


def field_references(field: Field, links: dict[str, str], superseded: bool) -> Iterator[Reference]:
    """`links` are the page's link definitions. `superseded` is whether its status says so."""
    if field.name == REMARK:
        yield from (replace(each, unread="") for each in _named(field, links))
        return
    if field.name not in ("status", "links", "note", *KINDS):  # "Date: 2024-03-05. Amends ADR 3".
        field = replace(field, name="note", label="")
    yield from _named(field, links)
    kind = "related" if field.name in LISTS else next((k for k in KINDS if k == field.name), None)
    value = _NO_CHANGE.sub("", unstruck(field.value))
    if not superseded:
        # "Superseded ADR 3" may be either direction.
        is_two_way = _TWO_WAY.search(field.label) and not value.startswith("by ")
        kind, value = kind and ("related" if is_two_way else kind), _TWO_WAY.sub("related", value)
    role = _Role(kind, bool(labels.PART.search(field.label)))
    if row := cells(value):
        yield from _row(row, role, field, links)
        return
    citations = find_citations(value, links, True, field.name not in ("links", "note"))
    if not citations and field.name in KINDS and re.fullmatch(r"\w+(?:[-_]\w+)+", value):
        citations = [by_name(0, len(value), value)]
    # A record that calls itself superseded is so in full, unless it names a part.
    is_gone = superseded and not (labels.PART.search(f"{field.label} {value}") or _survives(value))
    for found in _sentence(value, citations, role, field):
        yield replace(found, partial=False) if is_gone and found.kind == "superseded_by" else found


def _named(field: Field, links: dict[str, str]) -> Iterator[Reference]:
    """Every record that a field names. A number alone may be anything's, and relates nothing."""
    value, listed = unstruck(field.value), field.name in LISTS
    for index, cited in enumerate(find_citations(value, links, declared=True)):
        before = _ASIDE.sub("", value[max(0, cited.start - _NEAR) : cited.start])
        clause, written = _STRONG_BREAK.split(before)[-1], value[cited.start : cited.end]
        around = f"{field.label[:_NEAR]}: {value[:40].partition(':')[0]}: {clause}{written}"
        relates = not (cited.bare or labels.UNRELATED.search(around))
        after = value[cited.end : cited.end + 40]
        # Past a list's first record, the verbs are mostly about the listed ones.
        unread = not (listed and index) and _looks_typed(clause, after, field)
        if cited.is_ours and (relates or unread):
            found = cited.reference("related" if relates else None, field.line)
            yield from cited.spread(replace(found, implied=True, unread=NO_RELATION * unread))


def _looks_typed(clause: str, after: str, field: Field) -> bool:
    """Whether a word of change or an unknown verb stands by a record, and is not denied."""
    verb, unknown = labels.CHANGE.search(clause), _ANY_VERB.search(clause)
    # "ADR 5 supersedes the retry rule" has the other record for a subject.
    acts = field.name == "status" and labels.CHANGE.match(after.lstrip())
    is_unknown = unknown and field.name not in LISTS and not labels.PLAIN_VERB.search(unknown[0])
    # A record that is denied, kept, or given as a reason is no target.
    is_denied = labels.DOUBT.search(f"{clause} {after[:12]}") or labels.SURVIVAL.search(after[:12])
    is_aside = labels.ASIDE.search(clause[verb.end() if verb else 0 :])
    return bool(verb or acts or is_unknown or field.name in TYPED) and not (is_denied or is_aside)


def names_nothing(field: Field, links: dict[str, str]) -> bool:
    """As "Supersedes: the first one" does."""
    value = _ASIDE.sub("", unstruck(field.value)).strip(" *_")
    is_said = field.name in _SUPERSESSION and labels.says_more(value)
    return is_said and not (labels.DOUBT.match(value) or find_citations(value, links, True, True))


def stated_relations(lines: list[str], links: dict[str, str]) -> Iterator[Reference]:
    """The one kind of sentence that counts in the body: "This ADR supersedes ADR 3"."""
    options = 0  # The level of the heading of options above. There, "this" is an option.
    for index, line in enumerate(lines):
        level, words = heading(line) or (0, "")
        if level and (not options or level <= options):
            options = level if level > 1 and labels.OPTION.search(words) else 0
        is_own = not options and (line[:1] != ">" or index < 12)
        for subject in _SELF.finditer(line) if is_own else ():
            below = takewhile(_WRAPPED.match, lines[index + 1 : index + 4])
            rest = " ".join(each[:_NEAR] for each in (line[subject.end() :], *below))
            rest = re.split(r"(?<=[^\d\s])\.\s", _TWO_WAY.sub("related", rest))[0]
            citations = find_citations(rest, links, declared=True)
            opening = labels.RELATION.search(rest[: citations[0].start]) if citations else None
            if opening and not labels.says_more(labels.ADVERB.sub("", rest[: opening.start()])):
                found = _sentence(rest, citations, _Role(None), Field("note", "", rest, index + 1))
                yield from (each for each in found if each.kind != "related")


def _row(row: list[str], role: _Role, field: Field, links: dict[str, str]) -> Iterator[Reference]:
    """The first cell that names a record is the target, and the others are its role."""
    for index, cell in enumerate(row[:2]):
        # In a wider table, a short number in the first column counts the rows.
        any_number = field.name != "links" and (len(row) < 3 or index > 0 or len(cell) > 2)
        if citations := find_citations(cell, links, True, any_number):
            others = list(filter(None, map(plain, row[:index] + row[index + 1 :])))
            note = " — ".join(others)
            for found in _sentence(cell, citations, role, field):
                in_part = found.kind in _SUPERSESSION and bool(labels.PART.search(note))
                yield replace(found, partial=found.partial or in_part, note=note)
                yield from _from_notes(replace(found, note=note), others[:2], in_table=True)
            return


def _from_notes(found: Reference, notes: list[str], in_table: bool = False) -> Iterator[Reference]:
    """A record's role may be a relation: "superseded by this ADR", or a cell "Extends"."""
    for note in notes if found.kind == "related" else ():
        said = " ".join(labels.ADVERB.sub("", note).replace("ed here", "ed by this").split())
        verb = labels.RELATION.search(said)
        if not verb or labels.DOUBT.search(before := said[: verb.start()]) or "than " in before:
            continue
        kind, rest = labels.KIND_OF[labels.normal(verb[0])], said[verb.end() :]
        # A cell "Superseded" is the other record's status.
        is_cell = in_table and not (before or labels.STATUS.match(said))
        if this := _ON_THIS.match(rest):
            kind, rest = INVERSE[kind], rest[this.end() :]
        elif (is_cell or _SUBJECT.search(before)) and (it := _ON_IT.match(_ASIDE.sub("", rest))):
            before, rest = _SUBJECT.sub("", before), rest[it.end() :]
        else:
            continue
        scoped = labels.PART.search(note) or labels.says_more(f"{_CLAUSE.split(before)[-1]} {rest}")
        yield replace(found, kind=kind, partial=kind in _SUPERSESSION and bool(scoped))


def _sentence(text: str, found: list[Citation], role: _Role, field: Field) -> Iterator[Reference]:
    edges = [0, *(edge for cited in found for edge in (cited.start, cited.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    depth, foreign, of_others = 0, False, labels.OTHER_THINGS.match(field.label)
    for index, cited in enumerate(found):
        lead, tail = re.sub("[*`]", "", gaps[index][-4 * _NEAR :]), gaps[index + 1][:_NEAR]
        depth = max(0, depth + gaps[index].count("(") - gaps[index].count(")")) if index else 0
        if depth:
            continue  # An aside about the record before it.
        lead = (_ASIDE.sub("", lead) if index else lead)[-_NEAR:]
        bare, is_last = cited.bare, index + 1 == len(found)
        # The words before a bare number may be its name, as in "RFC 0001".
        role = _role(lead, role, index == 0, "note" if bare and field.name in TYPED else field.name)
        # After "MCP ADR 014," a bare "015" is theirs too.
        if not cited.is_ours or (bare and (foreign or of_others)):
            foreign = not text.endswith(NOT_PUBLISHED, 0, cited.end)
            continue
        foreign = False
        named = replace(
            cited.reference(role.kind or "related", field.line), note=_note(tail, is_last)
        )
        if labels.CHANGE.search(tail) and (role.kind or not bare):
            said = _SENTENCE_END.sub(";", _NEXT_ITEM.sub(";", plain(tail)) + "." * is_last)
            yield from _from_notes(named, re.split(r"[();]", said)[:-1])
        if role.kind in _SUPERSESSION:
            own = _NEXT_CLAUSE.split(_STRONG_BREAK.split(tail)[0])[0]
            # "(no checks in v1)" is a title, and "(not yet)" a denial.
            denied = labels.DOUBT.match(re.sub(r"^[ *`(]*(?:is |no[ -](?=\w))?", "", own))
            # In "Supersedes: ADR 1; ADR 2 explains why" the second opens a clause of its own.
            opens = lead.strip() == ";" and re.match(r" \w", own) and not labels.PART.search(own)
            if opens or denied:
                continue
            scoped = role.partial or _names_a_part(own) or "§" in text[cited.start : cited.end]
            scoped = scoped or _limits_list(gaps[index + 1 : index + 20])
            # Before another record, the words may be about that one.
            scoped = scoped or ((is_last or tail.endswith("rest of ")) and _survives(tail))
            named = replace(named, partial=scoped, aside=_possible_scope(tail))
        yield from cited.spread(named) if role.kind else ()


def _names_a_part(tail: str) -> bool:
    """What opens with a capital is mostly a title, such as "(Single point of entry)"."""
    if labels.is_scope(tail) or labels.is_scope(_ASIDE.sub("", tail)):
        return True
    tail = _NO_PART.sub("", _QUOTATION.sub("Words", tail))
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


def _role(lead: str, current: _Role, first: bool, field: str) -> _Role:
    """What the words between the last reference and this one make of it."""
    lead = re.sub(" +", " ", _DATE.sub("", _QUOTATION.sub("words", lead)))
    lead = _NAMED_PART.sub(lambda part: _ASIDE.sub("", part[0]), _BEFORE_BY.sub(" ", lead))
    lead, listed = _AMENDMENT.sub("amended by ", lead), field in LISTS
    # "Superseded (2024) — see ADR 5" has its label a clause earlier.
    clauses = [each for each in _CLAUSE.split(lead) if labels.says_more(each)] or [""]
    clause = clauses[-1]
    label = labels.RELATION.search(clause)
    fallback = _Role("related" if listed else None)
    labelled = field in TYPED and current.kind in TYPED
    # In "Extends: the updates policy of ADR 1" the verb is a word like any other.
    if label and not (labelled and re.search(r"\bthe $", clause[: label.start()])):
        kind = labels.KIND_OF[labels.normal(label[0])]
        before, after = clause[: label.start()], clause[label.end() :]
        if not listed and not kind.endswith("_by"):
            # Each verb of "Source: supersedes ADR 1's limit and refines ADR 2" is this record's.
            is_labelled = first and label[0][-1] in "sт" and before.endswith(": ")
            is_labelled = is_labelled and not labels.OPTION.search(before)
            is_joined = current.kind and _AND.search(before)
            # In "the rule that this ADR amends), ADR 2" the verb has had its object.
            acts = _SUBJECT.search(before) and re.fullmatch(r" (?!and |и )[^)]*", after)
            before = "" if is_labelled or is_joined or (acts and lead.endswith(clause)) else before
        # "ADR 3, superseded by ADR 9" and "ADR 3 was superseded by ADR 9" are about ADR 3.
        joined = not listed and re.search(r",|\band\b|\bи\b", lead[: lead.rfind(label[0])])
        # "Related: ADR 3, amends ADR 5". The doubt is too great for a supersession.
        amends = kind == "extends" and lead == f", {label[0]} "
        about_listed = listed and kind == "superseded_by"
        own = first or joined or amends or (_STRONG_BREAK.search(lead) and not about_listed)
        # After "ADR 3 chose rye", "It" is that record.
        is_theirs = not first and (listed or not current.kind) and clause.lstrip().startswith("It ")
        if not own or is_theirs or labels.DOUBT.search(clause):
            return fallback
        partial = bool(labels.PART.search(before))
        if labels.says_more(labels.STATUS.sub("", labels.ADVERB.sub("", before))):
            # "Accepted; the retry policy is superseded by ADR 9" is about a part of this record.
            in_note = field == "note" and label[0].lower().startswith("super")
            is_passive = kind.endswith("_by") and (field in ("status", kind) or in_note)
            opens_clause = first or not lead.startswith(before)
            of_part = is_passive and opens_clause and not labels.ASIDE.match(before.lstrip())
            partial = bool(of_part) or (partial and first and not listed)
            if not partial:
                return fallback
        return _scoped(_Role(kind, partial), after)
    if current.kind in (None, "related"):
        return current
    if first and re.match(r"\s*[—–-]+\s*[(;]", lead):
        return fallback
    if first and not labels.says_more(lead):
        return current
    # "Superseded by ADR 3: the tokens, and decision 2 by ADR 4" goes on with its verb.
    more = _AND_BY.search(lead) if current.kind.endswith("_by") and not first else None
    if more and lead.count(" by ") == 1 and not labels.says_more(labels.PART.sub("", more[1])):
        return _Role(current.kind, current.partial or bool(labels.PART.search(more[1])))
    # Under a label, what stands before a semicolon is about the item before.
    item = lead.rpartition(";")[2]
    said = item if labelled and not first else lead
    if current.kind not in _SUPERSESSION and not first:
        said = re.split(", (?:and|и) ", said)[-1]
    if labels.DOUBT.search(said) or labels.ASIDE.search(said) or re.search(r"(\w{3}|^)\.\s", lead):
        return fallback
    # A sentence's verb reaches neither into its next clause nor past another verb.
    next_clause = ";" in lead and (listed or labels.says_more(_JOINS.split(item)[0]))
    if _NEW_VERB.search(lead) or (not labelled and (next_clause or _ANY_VERB.search(lead))):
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
    return _Role(None)


def _note(tail: str, last: bool) -> str:
    text = plain(tail).lstrip(" —–-:")
    if aside := _ASIDE.match(text):
        return aside[0][1:-1]
    note = re.split(r";| · ", text)[0].strip(" ,.") if last or " · " in text else ""
    return note if labels.says_more(note) and text[0] not in ",.()" else ""
