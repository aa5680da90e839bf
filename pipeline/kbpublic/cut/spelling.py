"""Compares words as their writer meant them, whatever the case, spacing, keyboard or one slip."""

import os
import unicodedata

from kbpublic.base.regex import regex

WORD = regex(r"[^\W_]+")

# A half-switched keyboard gives a letter's twin from the other alphabet.
_TWINS = tuple(zip("авеёкмнорстухі", "abeekmhopctyxi", strict=True))
_NOT_A_LETTER = regex(r"[\W_]+")


def letters(text: str) -> str:
    """Keeps only letters and digits, in one case and with look-alikes made equal."""
    if text.isascii():
        return _NOT_A_LETTER.sub("", text).lower()
    text = _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text)).lower()
    for cyrillic, latin in _TWINS:
        text = text.replace(cyrillic, latin)
    return text


def spellings(listed: str) -> frozenset[str]:
    """The `letters` of each phrase in a list with commas."""
    return frozenset(map(letters, listed.split(",")))


def is_near(typed: str, meant: str) -> bool:
    """Whether they differ by at most one letter added, lost or changed, or by two swapped."""
    if abs(len(typed) - len(meant)) > 1:
        return False
    same = len(os.path.commonprefix((typed, meant)))  # noqa: RUF071 (these are no paths)
    a, b = typed[same:], meant[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
