"""The terms that a mistyped or unfinished word may have meant."""

from string import ascii_lowercase

from kbpublic.search.terms import ENGLISH, RUSSIAN, stem

SHORTEST_MEANT = 4

_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
_LENGTHS = range(5, 31)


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
