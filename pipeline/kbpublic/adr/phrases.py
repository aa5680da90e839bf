"""Cuts a field into phrases, at punctuation and at "and". A record is one sign in them."""

from typing import NamedTuple

from kbpublic.adr import labels
from kbpublic.adr.citations import Citation
from kbpublic.adr.model import Kind
from kbpublic.base.regex import regex

# Private-use characters are the signs of records, and of brackets that were taken out.
_FIRST_RECORD, _RECORDS, _FIRST_ASIDE = 0xE000, "\ue000-\uf8ff", 0xF0000
RECORD, _ASIDE = regex(f"[{_RECORDS}]"), regex("[\U000f0000-\U000fffff]")
_MOST_SIGNS, _LONGEST, _DEEPEST = 6000, 600, 3
QUOTATION = regex(rf'(?:["“](?=[\w`*])|«)[^"“”«»{_RECORDS}]*?(\.?)["”»]')
# Emphasis, dates, and what leaves a relation as it is: "Extends, not replaces, ADR 3 if accepted".
NOISE = regex(
    r"[*`]|\b_+|_+\b|(?:\b(?:on|as of|since|от|с) )?\b\d{1,4}[-./]\d\d?[-./]\d{1,4}"
    r"|, ?(?:but |но |а )?(?:does not|not|не) (?:replace|supersede|заменяет|отменяет)s?,"
    r"|\b(?i:if|once|when|upon) (?:accepted|approved|acceptance)\b|\d May\b|\bMay \d"
)
_BRACKETS = regex(r"\(([^()]*)(?:\)|$)")
# These brackets hold a verb's target: "Superseded (see ADR 5)", "Amends the salt rule (ADR 3)".
_TARGET = regex(
    rf"((?:^|[.;] )[^().;{_RECORDS}]*)"
    rf"\(((?:by|see|см\.) [{_RECORDS}][^()]*|[{_RECORDS}][^a-zа-я()]*)\)"
)
_STOP = r"(?<!\b[a-zа-я])(?<!\b(?i:cf|vs|см|пп))\.(?!\S)"
_JOIN = r"\b(?:and|и)\b| [/&+] | (?=but |но )"
_SEPARATOR = regex(rf"({_STOP}|, (?:and|и)\b|[;|·,)]|{_JOIN})")
_OPENERS = {"|": ";", "·": ";", ")": ",", " ": ",", ", и": ", and"}
_VERBS = labels.PARTICIPLES | labels.KIND_OF
_NO_NOUN = r"(?<!\b[Tt]he )(?<!\bits )(?<!\ba )"
_KNOWN_VERB = regex(rf"{_NO_NOUN}({labels.one_of(','.join(_VERBS)).pattern})(?! of\b)")
# A verb that is in no table, by its ending: "Overrules ADR 3", "closes the gap".
VERB = rf"(?!{labels.PART.pattern}|{labels.FILLER.pattern}|\w*ions)\w+(?:[^\Wsui]s|[аяу]ет)\b"
ANY_VERB = regex(
    rf"(?:\W*|.*: )(?:(?:{labels.THIS.pattern}|It|also) )*"
    rf"({VERB}(?= (?:the|an?|its|[а-я]+)\b|[ :]*[{_RECORDS}])|\w+ed by\b"
    rf"|(?=[a-z]){labels.PLAIN_VERB.pattern}(?= ))"
)
_ENDS_LIST = regex(r"\d\d? ")  # "Decisions 2 and 7 are superseded".
_BEFORE_SUBJECT = regex(rf"[:→—{_RECORDS}]|\s[–-]+\s|^(?:but|но|а) ")


class Phrase(NamedTuple):
    """`opener` is ".", ";", ",", ", and" or a lesser join. With no verb, `before` has all words.

    `last` is the record named last. `asides` are its brackets, each with the words before it.
    """

    opener: str
    before: str
    verb: str
    after: str
    last: str
    asides: list[tuple[str, list["Phrase"]]]
    topic: str = ""

    @property
    def kind(self) -> Kind | None:
        return _VERBS.get(verb := labels.normal(self.verb)) or labels.OPENING_VERBS.get(verb)

    @property
    def in_part(self) -> bool:
        """As in "Section 2 is superseded by" and "Supersedes (in part)"."""
        early = (each for words, aside in self.asides if not RECORD.search(words) for each in aside)
        said = [self.subject, *(each.before for each in early)]
        return bool(any(map(labels.PART.search, said)) or _ENDS_LIST.match(self.subject))

    @property
    def subject(self) -> str:
        return _BEFORE_SUBJECT.split(self.before)[-1].lstrip()


def sign(index: int) -> str:
    return chr(_FIRST_RECORD + min(index, _MOST_SIGNS))


def split(text: str, citations: list[Citation]) -> list[Phrase]:
    letters = list(_ASIDE.sub(" ", RECORD.sub(" ", text)))
    for index, cited in enumerate(citations[:_MOST_SIGNS]):
        letters[cited.start : cited.end] = [sign(index), *[""] * (cited.end - cited.start - 1)]
    # A quotation says nothing itself, but its full stop may end the sentence.
    text = NOISE.sub("", QUOTATION.sub(r"Words\1", "".join(letters)))
    text = _TARGET.sub(r"\1: \2", " ".join(text.split()))
    asides: dict[str, str] = {}  # Each text in brackets, and its sign.
    for _ in range(_DEEPEST):
        text = _BRACKETS.sub(
            lambda m: asides.setdefault(m[1], chr(_FIRST_ASIDE + len(asides))), text, _MOST_SIGNS
        )
    return _phrases(text, {mark: inside for inside, mark in asides.items()}, "")


def _phrases(text: str, asides: dict[str, str], last: str) -> list[Phrase]:
    found, pieces = [], [".", *_SEPARATOR.split(text)]
    for mark, piece in zip(pieces[::2], (each[:_LONGEST] for each in pieces[1::2]), strict=True):
        words, own = " ".join(_ASIDE.sub("", piece).split()), []
        for aside in _ASIDE.finditer(piece):
            before = piece[: aside.start()]
            own.append((before, _phrases(asides[aside[0]], asides, last_record(last + before))))
        verb = _KNOWN_VERB.search(words) or ANY_VERB.match(words)
        start, end = verb.span(1) if verb else (len(words), len(words))
        parts = words[:start], words[start:end], words[end:].strip()
        found.append(Phrase(_OPENERS.get(mark, mark), *parts, last_record(last + parts[0]), own))
        last = last_record(last + words)
    return found


def last_record(text: str) -> str:
    return "".join(RECORD.findall(text)[-1:])
