"""Tells a phrase that is said of its own page from one that is only talked about."""

import html
import re
from collections.abc import Iterator, Sequence

from kbpublic.base.regex import regex
from kbpublic.cut.mark import QUOTED
from kbpublic.cut.signs.words import (
    BANS,
    CONDITIONS,
    FILLERS,
    INSERTS,
    LABELS,
    STAMPS,
    SUPPOSITIONS,
    WHERE,
)
from kbpublic.cut.spelling import WORD, is_near, letters

_PHRASES = sorted(BANS | STAMPS)
# A shorter phrase is one slip away from too many ordinary words.
_FORGIVEN_FROM = 10
_LONGEST = max(map(len, _PHRASES)) + 1
# One slip leaves one end of a phrase whole.
_ENDS = {
    phrase: (phrase[: len(phrase) // 2], phrase[len(phrase) // 2 + 1 :])
    if len(phrase) >= _FORGIVEN_FROM
    else (phrase, phrase)
    for phrase in _PHRASES
}
_TAG = regex(r"</?[a-z]\w*+(?: [\w-]++=[^<>]*+)? ?/?>")
_LINK = regex(r"(?<!!)\[[^\[\]]*+\](?:\([^()]*+\)|(?=\]))|(?<=\]\()[^()]*+|\w{3,9}://\S++")
_QUOTATION = regex(rf"`++[^`]++`++|{QUOTED.pattern}")
_CLAUSE_BREAK = regex(r"[.,:;!?()\[\]{}|/#=<>—–·•\n\u2600-\u27bf\U0001f300-\U0001faff]|\s-+\s")
_LISTED = regex(r"\s*(?:[-*+|]|\d+[.)])\s")
_LABEL_WORDS = 2
_HUMP = regex(r"(?<=[a-zа-я])(?=[A-ZА-Я])")
_SENTENCE_END = regex(r"[.!?]\s")


def likely_phrases(text: str, among: Sequence[str] = _PHRASES) -> list[str]:
    """Picks the phrases that a text may hold, far more quickly than `says_private` could."""
    typed = letters(_plain(text))
    return [phrase for phrase in among if _may_hold(typed, phrase)]


def _may_hold(typed: str, phrase: str) -> bool:
    head, tail = _ENDS[phrase]
    return head in typed or tail in typed


def says_private(line: str, following: str, phrases: list[str]) -> bool:
    """Whether a line holds one of the phrases as a statement. It may wrap into the next line."""
    if not (phrases := likely_phrases(f"{line} {following}", phrases)):
        return False
    line = _unquoted(_plain(line))
    both = f"{line} {_plain(following)}"
    for phrase, start, end in _occurrences(both, phrases):
        rest = line[end:] if end <= len(line) else both[end:]
        if start < len(line) and _is_statement(phrase, line[:start], both[start:end], rest):
            return True
    return False


def is_label(line: str) -> bool:
    """Whether the line is one such word. In a list, a table or a quotation it is one of many."""
    if "<" not in line and not line.isupper():
        return False
    line = _plain(line)
    is_alone = not (_LISTED.match(line) or _QUOTATION.search(line) or "<!--" in line)
    return is_alone and line.isupper() and letters(line) in LABELS


def names_private(name: str) -> bool:
    name = _HUMP.sub(" ", name)
    return any(
        phrase in BANS
        or _ends_clause(name[end:])
        or (name[start:end].isupper() and not name.isupper())
        for phrase, start, end in _occurrences(name, likely_phrases(name))
    )


def _is_statement(phrase: str, before: str, typed: str, after: str) -> bool:
    # Fields before it, as in "Author: Bob. Confidential.", are not what it is said of.
    *fields, last = _SENTENCE_END.split(before)
    sentence = last if all(":" in field for field in fields) else before
    *earlier, lead = (_own_words(clause) for clause in _CLAUSE_BREAK.split(sentence))
    shouted = 2 * sum(map(str.isupper, typed)) > sum(map(str.isalpha, typed))
    if phrase in BANS:
        return shouted or (not lead and _ends_clause(after) and not _supposes(before))
    if not _ends_clause(after):
        return False
    # As in "Acme Confidential", and not in a sentence, a list of levels or a glossary.
    is_named = len(lead) == 1 and typed.istitle() and not any(earlier)
    labels = [clause for clause in earlier if clause]
    is_labelled = len(labels) == 1 and len(labels[0]) <= _LABEL_WORDS and "," not in sentence
    opens = not labels and not (_LISTED.match(before) and _own_words(after))
    return shouted or is_named or (not lead and (opens or is_labelled))


def _supposes(before: str) -> bool:
    opening = _own_words(_SENTENCE_END.split(before)[-1])[:1]
    return before.rstrip().endswith(",") and not SUPPOSITIONS.isdisjoint(opening)


def _ends_clause(after: str) -> bool:
    rest = _own_words(_CLAUSE_BREAK.split(after, maxsplit=1)[0], (FILLERS | WHERE) - CONDITIONS)
    return not rest or rest[0] in CONDITIONS


def _own_words(text: str, fillers: frozenset[str] = FILLERS) -> list[str]:
    words = map(letters, WORD.findall(text))
    return [word for word in words if word not in fillers and not word.lstrip("v").isdigit()]


def _occurrences(text: str, phrases: list[str]) -> Iterator[tuple[str, int, int]]:
    words = [(word, letters(word[0])) for word in WORD.finditer(text)] if phrases else []
    for first, (start, _) in enumerate(words):
        typed = bare = ""
        for word, more in words[first : first + _LONGEST]:
            typed += more
            is_insert = bool(bare) and more in INSERTS
            if len(bare := bare if is_insert else bare + more) > _LONGEST:
                break
            for phrase in phrases:
                is_slip = len(phrase) >= _FORGIVEN_FROM and is_near(typed, phrase)
                if is_slip or phrase == typed or (phrase == bare and not is_insert):
                    yield phrase, start.start(), word.end()


def _plain(text: str) -> str:
    """A link names another page, and says nothing of this one."""
    return _LINK.sub(" link ", _TAG.sub(" ", html.unescape(text) if ";" in text else text))


def _unquoted(line: str) -> str:
    """A quotation is talk, unless it is all that a line or a label has to say."""

    def reading(quotation: re.Match[str]) -> str:
        before, after = line[: quotation.start()], line[quotation.end() :]
        is_value = before.rstrip("* ").endswith((":", "=")) or not WORD.search(after)
        if is_value and len(WORD.findall(before)) <= _LABEL_WORDS:
            return f": {_unquoted(quotation[0][1:-1].strip('`'))} :"
        return " quotation "

    return _QUOTATION.sub(reading, line)
