"""Other terms that a typed word may mean. `search/terms.js` has the twins."""

from string import ascii_lowercase

from kbpublic.base.regex import regex
from kbpublic.search.term_files import SHORTEST_MEANT
from kbpublic.search.terms import ENGLISH, RUSSIAN, WORD, stem

_SHORTEST_BASE = 4
_SHORTEST_BEGUN = 3
_ENDING = regex("(?:[ая](?:ми|м|х)|[ое][вмй]|ью|[аеиоуыьюя])$")
_CONSONANT = "[бвгджзклмнпрстфхцчшщ]"
# A vowel that some forms drop: `ошибок` and `ошибка`, `корень` and `корня`, `линеек` and `линейка`.
_FLEETING = (
    (regex(f"({_CONSONANT})[ое]([кцнл])$"), (r"\1\2", r"\1ь\2")),
    (regex(f"({_CONSONANT})ь?([кцнл])$"), (r"\1о\2", r"\1е\2")),
    (regex("([аеоу])е([кц])$"), (r"\1й\2",)),
    (regex("й([кц])$"), (r"е\1",)),
)
# Snowball takes these for a verb's after some bases: `сигнал` gives `сигна`, `сигналы` `сигнал`.
_ENDINGS_TRIED = ("", "а", "у", "ь", "ами")

_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
_LENGTHS = range(5, 31)


def _listed(words: str) -> list[str]:
    return words.split()


# Nouns that drop a vowel and are too short to guess at, with the base of their other forms.
_SHORT_NOUNS = _listed(
    "день:дн сон:сн лед:льд лев:льв лоб:лб рот:рт пес:пс шов:шв пень:пн ров:рв мох:мх угол:угл "
    "узел:узл отец:отц окон:окн огонь:огн орел:орл "
)
_CASES = _listed("а я у ю е о ом ем ы и ов ей ам ям ами ями ах ях")
# What the stemmers take off.
_SUFFIXES = _listed(
    "ationally ations ating ated ators atively izations izing ized izers abilities ability ably "
    "ables ibility ibly ibles alities ality alism alization alized ally ances ancy ences ency "
    "ently ements ments ants ents iveness ivities ivity ively ives fulness fully ously ousness "
    "nesses ically ications icated icity ities ity isms ings ionally ions ers ering ered ies "
    "ied ed ого его ому ему ыми ими ами ями иями ах ях иях ией остью остями остей ться ется "
    "ются ится ятся ился илась ались вшись вшего ющего ующего нного енного ейшего ет ют ует уют "
    "ть ить ешь ишь ла al ely ая ую ие ые ем те щий izational "
)

# The same keys on the two layouts.
_LATIN_KEYS = "`qwertyuiop[]asdfghjkl;'zxcvbnm,.~{}:\"<>"
_RUSSIAN_KEYS = "ёйцукенгшщзхъфывапролджэячсмитьбюёхъжэбю"
_TO_RUSSIAN = str.maketrans(_LATIN_KEYS, _RUSSIAN_KEYS)
_TO_LATIN = str.maketrans(_RUSSIAN_KEYS[::-1], _LATIN_KEYS[::-1])
_SOUNDS = _listed("a b v g d e zh z i y k l m n o p r s t u f h c ch sh sch - y - e yu ya")
_BY_SOUND = str.maketrans(dict(zip(_CYRILLIC, (s.strip("-") for s in _SOUNDS), strict=True)))
_NUMBERED = regex(r"([a-zа-я]+)([0-9]+)")


def noun_terms(typed: str) -> list[str]:
    """Guesses a noun's forms without a dictionary: most wrong ones are no word and find nothing."""
    for whole, short in (noun.split(":") for noun in _SHORT_NOUNS):
        if typed == whole or (typed.startswith(short) and typed[len(short) :] in _CASES):
            return sorted({stem(whole), *(stem(short + case) for case in _CASES)})
    base = _ENDING.sub("", typed)
    if not RUSSIAN.fullmatch(typed) or len(base) < _SHORTEST_BASE:
        return []
    # `систем` only looks as if it had an ending.
    bases = [base, typed] if typed.endswith("ем") else [base]
    bases += [rule.sub(form, base) for rule, forms in _FLEETING for form in forms]
    return sorted({stem(base + ending) for base in bases for ending in _ENDINGS_TRIED})


def finished_terms(typed: str) -> list[str]:
    """Lists the terms of a word that stops inside its suffix: `optimiza` is longer than `optim`."""
    if len(typed) < _SHORTEST_BEGUN or not (RUSSIAN.fullmatch(typed) or ENGLISH.fullmatch(typed)):
        return []
    rests = [s[cut:] for s in _SUFFIXES for cut in range(1, len(s)) if typed.endswith(s[:cut])]
    # `runn` has begun no suffix.
    if typed.isascii():
        rests.append("ing")
    return sorted({stem(typed + rest) for rest in rests})


def respellings(typed: str) -> list[str]:
    """Lists what else may be meant: a word and a number, the other layout, or Latin letters."""
    typed = typed.lower()
    others = [typed.translate(_TO_RUSSIAN if typed.isascii() else _TO_LATIN)]
    others.append(typed.translate(_BY_SOUND))
    found = [other for other in others if other != typed and WORD.fullmatch(other)]
    spaced = (_NUMBERED.fullmatch(text) for text in (typed, *found))
    return found + [f"{match[1]} {match[2]}" for match in spaced if match]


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
    near = set(map(stem, edited))
    return sorted(term for term in near if len(term) >= SHORTEST_MEANT)
