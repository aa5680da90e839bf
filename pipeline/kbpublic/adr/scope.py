"""Whether the words around a superseded record name a part of it."""

import re

from kbpublic.adr import labels
from kbpublic.adr.labels import RELATION
from kbpublic.adr.lines import plain
from kbpublic.adr.model import SUPERSESSION, Kind
from kbpublic.adr.phrases import NOISE, QUOTATION
from kbpublic.base.regex import regex

ASIDE, BY = regex(r"\([^()]*\)"), regex(r"\bby\W*$")
_PLACE = regex(rf"(?:[(,—–-] ?)?(?=[a-zа-я]){labels.PLACE.pattern} ")
_OPENING = regex(rf"(?!(?i:in|on|its|в|по) ){labels.PLACE.pattern} ")
_SCOPE_END = regex(f"{labels.GOES_ON.pattern}|{labels.ASIDE.pattern}|[,.:()—–]")
# "The salt rule of", a Russian noun, which needs no "of", a target's bracket, or "for mobile:".
LEADS_UP = regex(rf"\b(?:of|in|from|из|в|[а-я]{{4,}})\W*$| : $|^{_PLACE.pattern}.*: $")
# Where the words stop being about the record.
_END = regex(
    r"[;|·]|(?:\w\w|[\d\s)\]*\"”»]|^)\.\s|, (?:which|that|котор)"
    rf"|(?:,| and| и)(?= )[^,]* (?:of|in|from|из)\W*$| (?:and|и) {labels.PART.pattern}\W*$"
    rf"|(?:,| and| и) \**{RELATION.pattern}(?![^()]*\))"
)
_HISTORY = regex("(?i)histor|record|reference|context|истор")
# "As part of the migration" and "the only option" name no part of a record.
_NO_PART = regex(r"\b(?:\w+ of(?! it)|как часть|the only)\b|-only\b")
_SURELY_PART = regex(rf"{labels.ADVERB.pattern}|§|(?i:\bpartial\b|\b(?:only|section|только)\W*$)")


def leads_to_part(lead: str, kind: Kind | None) -> bool:
    """Words before a superseded record name a part of it, and words before "by" a part of this."""
    if kind == "supersedes":
        return labels.says_more(lead) or "§" in lead
    return bool(labels.PART.search(lead) or (BY.search(lead) and is_scope(lead)))


def denies(tail: str, kind: Kind | None) -> bool:
    """As "(not yet)" does. "(No checks in v1)" is a title."""
    words = re.sub(r"^[ (]*(?:is |no[ -](?=\w))?", "", NOISE.sub("", tail))
    return kind in SUPERSESSION and bool(labels.DOUBT.match(words))


def is_partial(tails: list[str]) -> bool:
    """`tails` are the words after the record, and after each record that follows it."""
    # In "ADR 1 and ADR 2 for mobile" the scope is the whole list's.
    shared = next((each for each in tails if not re.fullmatch(r",? (?:and |и )?", each)), "")
    if re.match(r"[\s*]+(?:for|in|on|only|where|в|для|только) ", shared) and is_scope(shared):
        return True
    own = _END.split(tails[0])[0]
    if is_scope(own) or is_scope(ASIDE.sub("", own)):
        return True
    own = _NO_PART.sub("", QUOTATION.sub("Words", own))
    # What opens with a capital is mostly a title, such as "(Single point of entry)".
    words = own.lstrip(" *`(:—–-")
    part = _SURELY_PART if words[:1].isupper() and not labels.PART.match(words) else labels.PART
    is_named = part.search(own) or re.match(r"['’]s\b| \**[A-Z][\w.]*[ -]?\d\d?\b", own)
    # Before another record, what survives may be that one.
    is_last = len(tails) == 1 or tails[0].endswith("rest of ")
    return bool(is_named) or (is_last and survives(tails[0]))


def is_scope(text: str) -> bool:
    """Whether a text opens with a scope, such as "on the client side" or "retry policy"."""
    text = text.lstrip(" *`")
    place = found[0] if (found := _PLACE.match(text)) else ""
    words = _SCOPE_END.split(text[len(place) :])[0]
    is_said = (place or _is_no_title(text)) and labels.says_more(re.sub(r"\w+ly\b", "", words))
    return bool(is_said) and not (labels.NO_LIMIT.search(place + words) or RELATION.match(text))


def _is_no_title(words: str) -> bool:
    """In a script without capitals nothing tells, and a part is the safer guess."""
    return words[:1].isalpha() and not words[0].isupper()


def opens(sentence: str) -> bool:
    """As in "Where they conflict, this ADR supersedes ADR 3", but not "In short, …"."""
    return bool(_OPENING.match(sentence)) and is_scope(sentence.lower())


def survives(tail: str) -> bool:
    """As in "ADR 3; its format stays", but not "which stays" or "kept for history"."""
    tail = re.sub(r"\([A-ZА-Я][^()]*\)", "", tail)  # A title.
    is_other = labels.ASIDE.match(tail.lstrip(", ")) or _HISTORY.search(tail)
    return bool(labels.SURVIVAL.search(tail)) and not is_other


def possible_scope(tail: str) -> str:
    """Words in brackets that are a scope, unless they turn out to be the record's title."""
    words = plain(found[1]) if (found := re.match(r"[ *`]*[(（]([^()—;）]*)", tail)) else ""
    is_remark = labels.ASIDE.match(words) or labels.STATUS.match(words) or _NO_PART.search(words)
    is_plain = _is_no_title(words) and labels.says_more(words)
    return words if is_plain and not (is_remark or labels.NO_LIMIT.search(words)) else ""


def echoes(aside: str, title: str) -> bool:
    """Whether a title has at least half of the words, whatever their endings."""
    said, known = (
        {word[:4] for word in re.findall(r"\w{3,}", labels.FILLER.sub("", labels.normal(text)))}
        for text in (aside, title)
    )
    return 2 * len(said & known) >= len(said)
