"""Other terms that a typed word may mean. `search/terms.js` has the twins."""

import re
from string import ascii_lowercase

from kbpublic.search.terms import ENGLISH, RUSSIAN, stem

_SHORTEST_BASE = 4
_ENDING = re.compile("(?:[ая](?:ми|м|х)|[ое][вмй]|ью|[аеиоуыьюя])$")
_CONSONANT = "[бвгджзклмнпрстфхцчшщ]"
# A vowel that some forms drop: `ошибок` and `ошибка`, `корень` and `корня`, `линеек` and `линейка`.
_FLEETING = (
    (re.compile(f"({_CONSONANT})[ое]([кцнл])$"), (r"\1\2", r"\1ь\2")),
    (re.compile(f"({_CONSONANT})ь?([кцнл])$"), (r"\1о\2", r"\1е\2")),
    (re.compile("([аеоу])е([кц])$"), (r"\1й\2",)),
    (re.compile("й([кц])$"), (r"е\1",)),
)
# Snowball takes these for a verb's after some bases: `сигнал` gives `сигна`, `сигналы` `сигнал`.
_ENDINGS_TRIED = ("", "а", "у", "ь", "ами")
SHORTEST_MEANT = 4

_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
_LENGTHS = range(5, 31)


def noun_terms(typed: str) -> list[str]:
    """Guesses a noun's forms without a dictionary: most wrong ones are no word and find nothing."""
    base = _ENDING.sub("", typed)
    if not RUSSIAN.fullmatch(typed) or len(base) < _SHORTEST_BASE:
        return []
    # `систем` only looks as if it had an ending.
    bases = [base, typed] if typed.endswith("ем") else [base]
    bases += [rule.sub(form, base) for rule, forms in _FLEETING for form in forms]
    return sorted({stem(base + ending) for base in bases for ending in _ENDINGS_TRIED})


def near_terms(typed: str) -> list[str]:
    """Lists terms one edit away. It edits before it stems: a wrong ending changes a stem more."""
    if len(typed) not in _LENGTHS or not (RUSSIAN.fullmatch(typed) or ENGLISH.fullmatch(typed)):
        return []
    letters = ascii_lowercase if typed.isascii() else _CYRILLIC
    edited: list[str] = []
    for place in range(len(typed) + 1):
        head, tail = typed[:place], typed[place:]
        edited += [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
        edited += [head + letter + rest for letter in letters for rest in (tail, tail[1:])]
    # Half an ending: `awarene` is on its way to `awareness`, whose term is `awar`.
    finished = (stem(typed + first + second) for first in letters for second in letters)
    near = {*map(stem, edited), *(term for term in finished if typed.startswith(term))}
    return sorted(term for term in near if len(term) >= SHORTEST_MEANT)
