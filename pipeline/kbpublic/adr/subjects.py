"""What each verb is said of.

A verb with no subject of its own has its topic: the words that open its sentence, or the record
that its brackets follow. An item of a list that opens with a record is about that record.
"""

from typing import Literal

from kbpublic.adr import labels
from kbpublic.adr.fields import LISTS, Field
from kbpublic.adr.model import ACTIVE, PASSIVE, TYPED
from kbpublic.adr.phrases import RECORD, Phrase, last_record
from kbpublic.base.regex import regex

# This record or a part of it, the record named last or a part of that, or anything else.
Subject = Literal["this", "part", "other", "its part", None]
_THIS, _STATUS = labels.THIS.pattern, labels.STATUS.pattern
_ITSELF = regex(rf"\W*(?:{_THIS}|It\b|(?!RFC){_STATUS}|{labels.OWN_LABEL.pattern}:\W*$)")
ENDS_IN_THIS = regex(rf"{_THIS}(?: also| также| {labels.ADVERB.pattern})* $")
RELATIVE = regex(r"(?:which|that|itself|котор\w+)\b")
_DESCRIBED, _NONE = regex(rf"{RECORD.pattern}.*[:\w]"), regex(rf"\W*(?:$|{labels.DOUBT.pattern})")


def runs(phrases: list[Phrase], field: Field, host: str = "") -> list[list[Phrase]]:
    """The phrases with their topics, and then those of each pair of brackets, as runs apart."""
    run, inner, topic = [], [], host
    has_verb = field.name in TYPED and not host  # After a verb, a record is its target.
    for index, phrase in enumerate(phrases):
        words, opens = phrase.before, phrase.opener in (".", ";")
        if index and opens:
            has_verb = has_verb and field.name in TYPED and phrase.opener == ";"
            goes_on = RECORD.search(topic) and (field.name in LISTS or words == "It ")
            topic = topic if goes_on else host
        # The title and the status word are about the record itself.
        is_own = field.name == "title" or (field.name == "status" and labels.STATUS.search(words))
        is_new = (opens or _is_listed(topic)) if index else not host
        is_new = is_new and not (is_own or labels.says_nothing(words))
        if not has_verb and (is_new or RECORD.search(words)):
            topic = topic if words.lower().startswith("its ") else words
        if not index and (record := last_record(host or topic * field.is_item)):
            host = topic = f"{record}: "
            phrase = phrase if RECORD.search(words) else phrase._replace(before=host + words)
        has_verb = has_verb or bool(phrase.verb)
        run.append(phrase._replace(topic=topic))
        for before, aside in phrase.asides:
            # After a verb, brackets are about its object, unless that is "none".
            is_object = has_verb and phrase.kind not in PASSIVE and not _NONE.match(before)
            inner += runs(aside, field, last_record(before) or topic or "?" * is_object or " ")
    return [run, *inner]


def subject_of(phrase: Phrase, field: Field) -> Subject:
    own, kind, topic, opener = phrase.subject, phrase.kind, phrase.topic, phrase.opener
    is_unsaid = labels.says_nothing(labels.STATUS.sub("", own))
    # In "Supersedes: ADR 1 — polling, superseded by ADR 4" it may be either.
    if labels.DOUBT.search(own) or (field.name in ACTIVE and kind in PASSIVE and opener == ","):
        return None
    if ENDS_IN_THIS.search(own):
        return "this"
    if (is_near := RECORD.search(phrase.before)) or RECORD.search(topic):
        if not is_unsaid and not RELATIVE.match(own):
            return "its part" if is_near or own.lower().startswith("its ") else None
        # "Related: ADR 3; supersedes ADR 5" is of this record. A comma leaves more doubt.
        is_apart = kind == "extends" or (opener in (".", ";") and kind not in PASSIVE)
        return "this" if is_apart and _is_listed(topic) and not phrase.before else "other"
    is_unreal = labels.DOUBT.search(topic) and phrase.before not in ("but ", "но ", "а ")
    if is_unsaid and (is_unreal or labels.OPTION.search(topic)):
        return None
    if is_unsaid and (labels.says_nothing(topic) or _ITSELF.match(topic)):
        return "this"
    if field.name in LISTS or (RELATIVE.match(own) and phrase.last):
        return None
    # "Naming is superseded by ADR 9" is about a part, but "The wiki was replaced by" may not be.
    is_sure = field.name in ("status", kind) or (phrase.before and "replac" not in phrase.verb)
    is_sure = is_sure and (field.is_superseded or not (is_unsaid and opener == ","))
    if labels.PART.search(own) or (kind in PASSIVE and is_sure):
        return "part"
    # "Design: amends ADR 3" is taken on trust, as it retires nothing.
    return "part" if is_unsaid and kind in ("extends", "extended_by") else None


def _is_listed(topic: str) -> bool:
    """Whether it names a record and says nothing of it."""
    return bool(RECORD.search(topic)) and not _DESCRIBED.search(topic)
