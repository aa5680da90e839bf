"""The records that seem to be in a relation. Those that get no kind get `adr-unread`."""

from collections.abc import Iterator

from kbpublic.adr import labels, scope
from kbpublic.adr.fields import LISTS, Field
from kbpublic.adr.model import ACTIVE, TYPED
from kbpublic.adr.phrases import ANY_VERB, RECORD, Phrase


def doubtful(run: list[Phrase], field: Field) -> Iterator[str]:
    """The signs of such records. A verb of change is a label to what "and" joins to it."""
    has_verb = False
    for phrase in run:
        has_verb = has_verb and phrase.opener not in (".", ";")
        is_joined = has_verb and phrase.opener.endswith(("and", "и")) and _names_a_part(phrase)
        yield from _in_phrase(phrase, field, is_joined or field.name in TYPED)
        has_verb = phrase.kind in TYPED if phrase.verb else has_verb


def _names_a_part(phrase: Phrase) -> bool:
    return bool(scope.LEADS_UP.search(RECORD.split(phrase.before)[0]))


def _in_phrase(phrase: Phrase, field: Field, has_label: bool) -> Iterator[str]:
    """The records that a label, a word of change or an unknown verb stands by, undenied."""
    text, in_list = f"{phrase.before}{phrase.verb} {phrase.after}", field.name in LISTS
    words = RECORD.split(text)
    # In a list, "ADR 3 (amended by ADR 4)" is clearly about the other record.
    for index, record in enumerate(RECORD.findall(text)[: 1 if in_list else None]):
        lead, rest = words[index], words[index + 1].lstrip()
        is_verb = ANY_VERB.match(lead + record) or scope.BY.search(lead)
        is_unknown = is_verb and not (in_list or phrase.kind or labels.PLAIN_VERB.search(lead))
        is_labelled = has_label and phrase.opener != "." and not (index or is_verb)
        # "ADR 5 supersedes the rule" in the header, and "ADR 5 (supersedes)" anywhere.
        is_open = phrase.kind in (*ACTIVE, "extended_by") and not phrase.after
        changes = labels.CHANGE.match(rest) or labels.FOREIGN_CHANGE.search(rest)
        acts = is_open or (field.name in ("status", "note") and changes)
        is_denied = labels.ENDS_REACH.search(lead) or labels.DOUBT.search(rest[:12])
        if (is_unknown or is_labelled or acts or labels.CHANGE.search(lead)) and not is_denied:
            yield record
