"""Which kind of relation a field's phrases give to each record in them.

A label, or a verb that is said of this record, types the records after it. It reaches to the end of
its sentence, a denial, an aside or the next verb. "It" is the record named last, and a verb that is
said of that record may have "this ADR" for its object.
"""

from collections import defaultdict
from typing import NamedTuple

from kbpublic.adr import labels, scope
from kbpublic.adr.doubts import doubtful
from kbpublic.adr.fields import LISTS, REMARK, Field
from kbpublic.adr.mentions import CJK
from kbpublic.adr.model import ACTIVE, INVERSE, PASSIVE, SUPERSESSION, TYPED, Kind
from kbpublic.adr.phrases import RECORD, VERB, Phrase, last_record, sign
from kbpublic.adr.subjects import ENDS_IN_THIS, RELATIVE, Subject, runs, subject_of
from kbpublic.base.regex import regex

_ON_THIS = regex(rf"(?:by )?{labels.THIS.pattern}(?! (?!in |for |в |для |по )\S)|here\b")
_ON_ITS_PART = regex(rf".* of {labels.THIS.pattern}$|.*{labels.PART.pattern} below$")
_ON_A_THING = regex(r"(?:only )?(?:the |its |§)")
_ON_IT = regex(r"(?:(?:it|его)\b ?)?(?=$|[—–§]|(?:its|in|for|в|для) )")
_SUBJECT = regex(rf"{RECORD.pattern} (?:(?:{labels.FILLER.pattern}|{labels.ADVERB.pattern}) )*")
_ACTS = regex(rf" (?:is|was|has|(?=[a-zа-я]){VERB}) \w|[{CJK}]")
_OPENS_THING, _ENTRY = regex("the |Words|[а-я]"), regex(rf"{RECORD.pattern}(?:$| ?[—–:§])")
_UNCLEAR_LABEL = regex(r"(?i)\W*superseded(?: adrs)?\W*")


class Claim(NamedTuple):
    """No `kind`: not understood. No `verb`: a label. `record` is its latest target, if any.

    `if_newer`: it holds only if that record is newer than this one.
    """

    kind: Kind | None
    partial: bool = False
    verb: str = ""
    record: str = ""
    if_newer: bool = False


def read_claims(phrases: list[Phrase], field: Field) -> dict[str, list[Claim]]:
    """The claims on each record, by its sign."""
    kind = next((each for each in TYPED if each == field.name), None)
    verb = "superseded" if _UNCLEAR_LABEL.fullmatch(field.label) else ""
    label = kind and Claim(kind, bool(labels.PART.search(field.label)), verb)
    found = defaultdict(list)
    if field.is_item and "updates" in field.label.lower() and not _ENTRY.match(phrases[0].before):
        # A list of updates may be the record's history.
        label, found[sign(0)] = None, [Claim(None)]
    for depth, run in enumerate(runs(phrases, field)):
        claims = [] if field.name == REMARK else _claims(run, None if depth else label, field)
        for claim in (*claims, *(Claim(None, record=each) for each in doubtful(run, field))):
            found[claim.record].append(claim)
    return found


def _claims(run: list[Phrase], label: Claim | None, field: Field) -> list[Claim]:
    found: list[Claim] = []
    claim = listing = label
    is_limited = False
    stops, last = (".", ";") if field.name in LISTS else (".",), ""
    for index, phrase in enumerate(run):
        is_limited = scope.opens(phrase.before) if phrase.opener in (".", ";") else is_limited
        is_entry = label and label.kind not in SUPERSESSION and _ENTRY.match(phrase.before)
        if index and phrase.opener in stops and not is_entry:
            claim = listing = None
        elif phrase.opener in (".", ";", ", and"):  # A list goes on after a remark.
            is_broken = phrase.opener == ", and" and listing and listing.record != last
            claim = claim if is_broken else listing
        count, last = len(found), last_record(phrase.last + phrase.after)
        subject = subject_of(phrase, field) if phrase.verb else None
        is_ours = subject in ("this", "part")
        is_remark = not is_ours or RECORD.search(phrase.before)
        if phrase.opener == ";" and _record_acts(phrase):  # "…; ADR 2 adds a queue".
            claim = None
        elif is_remark:
            claim = _reach(claim, phrase.before, phrase.opener, field, found)
        if of_last := _of_last(phrase, subject, field):
            found.append(of_last._replace(partial=of_last.partial or is_limited))
        elif RECORD.search(phrase.after) or not is_remark:
            in_part = subject == "part" or phrase.in_part or is_limited
            claim = Claim(phrase.kind, in_part, phrase.verb)
            claim = _reach(claim, phrase.after, "", field, found) if is_ours else None
        if len(found) > count and not of_last:
            listing = found[-1]
        elif not (claim or (is_remark and listing and listing.record)):
            listing = None
    return found


def _of_last(phrase: Phrase, subject: Subject, field: Field) -> Claim | None:
    """As in "ADR 3 (superseded by this ADR)" and "Builds on ADR 3 and reverses its salt rule"."""
    if phrase.kind not in TYPED or RECORD.search(phrase.after):
        return None
    own, after = phrase.subject, labels.ADVERB.sub("", phrase.after).strip()
    in_part = bool(labels.PART.search(f"{own} {phrase.after}"))
    if not after and subject == "its part" and own.endswith((" is ", " are ")):
        after = "by this"  # "ADR 3 (its salt rule is superseded)".
    if subject in ("other", "its part") and (this := _ON_THIS.match(after)):
        in_part = in_part or subject == "its part" or scope.is_scope(after[this.end() :])
        return Claim(INVERSE[phrase.kind], in_part, record=phrase.last)
    if subject == "other" and phrase.kind in ACTIVE and _ON_ITS_PART.match(after):
        return Claim(INVERSE[phrase.kind], True, record=phrase.last)
    # A status speaks of its own record: "Accepted. ADR 9 replaces the salt rule".
    in_status = (field.name, field.status) == ("status", "accepted") and phrase.opener in (".", ";")
    if in_status and _record_acts(phrase) and phrase.kind in ACTIVE and _ON_A_THING.match(after):
        return Claim(INVERSE[phrase.kind], True, record=phrase.last, if_newer=True)
    is_said = subject == "this" and (after or ENDS_IN_THIS.search(own))
    if is_said and phrase.kind in ACTIVE and (it := _ON_IT.match(after)):
        in_part = in_part or labels.says_more(RELATIVE.sub("", own))
        return Claim(phrase.kind, in_part or scope.is_scope(after[it.end() :]), record=phrase.last)
    return None


def _record_acts(phrase: Phrase) -> bool:
    """Whether a record, and nothing else, is the subject of a verb that has an object."""
    return bool(phrase.after and phrase.verb.islower() and _SUBJECT.fullmatch(phrase.before))


def _reach(
    claim: Claim | None, text: str, opener: str, field: Field, found: list[Claim]
) -> Claim | None:
    """Adds the claim on each record in a text to `found`. Returns it, unless the text ends it."""
    if not (claim and claim.kind):
        return None
    *leads, rest = words = RECORD.split(text)
    for index, (lead, record) in enumerate(zip(leads, RECORD.findall(text), strict=True)):
        # In "Supersedes: ADR 1; ADR 2 explains why" the second opens a sentence.
        acts = (claim.record or opener == ";") and _ACTS.match(words[index + 1])
        if acts or not _leads_to(claim, lead, None if index else opener, field):
            return None
        in_part = claim.partial or scope.leads_to_part(lead, claim.kind)
        claim = claim._replace(partial=in_part, record=record)
        found.append(claim)
    if not claim.record and labels.PART.search(text):
        claim = claim._replace(partial=True)
    is_description = leads and claim.kind not in SUPERSESSION
    return None if labels.ENDS_REACH.search(rest) and not is_description else claim


def _leads_to(claim: Claim, lead: str, opener: str | None, field: Field) -> bool:
    """Whether the words before a record leave it to the verb. No `opener`: a record is before."""
    is_empty, is_part = labels.says_nothing(lead), bool(labels.PART.search(lead))
    if claim.verb.lower() in labels.PARTICIPLES and not claim.record:
        # "Superseded ADR 3" may run either way. "By", the status or "Amended:" tells which.
        is_sure = field.is_superseded or claim.partial or is_part
        if claim.kind not in SUPERSESSION:  # But "Amended ADRs:" lists the older ones.
            is_sure = bool(lead) and "mend" in claim.verb and not lead.startswith("ADR")
        is_plain = is_empty or (opener == "" and lead.endswith(": "))
        return bool(scope.BY.search(lead)) or (is_sure and is_plain)
    if labels.ENDS_REACH.search(lead):  # But "Superseded by: see ADR 5" has its target.
        is_none = opener == ";" or (lead[0] in "—–-" and not claim.verb)
        return is_empty and claim.kind in PASSIVE and not (claim.record or is_none)
    if is_empty or opener is None or claim.kind == "related":
        return is_empty
    if claim.record and claim.kind in PASSIVE:  # "…, and decision 3 by ADR 4".
        return labels.says_nothing(labels.PART.sub("", lead))
    # Other words must name a thing of the record's, as "the salt rule of" does.
    if is_part or ((claim.record or opener in (",", ";")) and not _OPENS_THING.match(lead)):
        return is_part
    # A label vouches for its first record whatever they are, and so does "amends".
    is_vouched = not claim.verb or lead[0] == ":" or claim.kind not in SUPERSESSION
    is_first = not claim.record or (claim.partial and claim.kind in SUPERSESSION)
    is_its = scope.LEADS_UP.search(lead) and not (claim.verb and opener == ";")
    return bool((is_vouched and is_first) or is_its)
