"""The forms of a Russian noun that Snowball stems apart. `search/terms.js` has the twin."""

import re

from kbpublic.search.terms import RUSSIAN, stem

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


def noun_terms(typed: str) -> list[str]:
    """Guesses a noun's forms without a dictionary: most wrong ones are no word and find nothing."""
    base = _ENDING.sub("", typed)
    if not RUSSIAN.fullmatch(typed) or len(base) < _SHORTEST_BASE:
        return []
    # `систем` only looks as if it had an ending.
    bases = [base, typed] if typed.endswith("ем") else [base]
    bases += [rule.sub(form, base) for rule, forms in _FLEETING for form in forms]
    return sorted({stem(base + ending) for base in bases for ending in _ENDINGS_TRIED})
