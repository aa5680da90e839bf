"""Words that must never ship, however they are typed or declined."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from kbpublic.base.cache import name_for
from kbpublic.base.regex import regex
from kbpublic.guard.detectors.hit import Hit

# Folding keeps every offset: what it removes is filled with NUL, or with `*` if it may end a word.
_ENCODED = regex(r"%[\da-fA-F]{2}(?:%[\da-fA-F]{2})*+")
_ENTITY = regex(r"&#?\w{1,32};")
_INLINE_TAG = regex(r"<(?:/?(?:[bius]|em|strong|span|code|mark|su[bp]|wbr|br|a) ?/?|!-- *--)>")
_ODD_CHAR = regex(
    "[\xad\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0300-\u036f\u061c\u180e\u1e00-\u1eff\u200b-\u200f"
    "\u2010\u2011\u2019\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\uff01-\uff5e]"
)
_MARKUP = "\0*`~\\"
_WITHIN_WORD = r"[\0*`~\\]*+"
_BETWEEN_WORDS = (
    r"""(?:\]\([^()\s]{0,300}\)|</?\w[^<>\n]{0,200}>|\n[ \t]*+(?:\#|//)|\.(?=\w)"""
    r"""|(?!\n[ \t]*\n)[\s\0*`~\\_+>\[\]"'«»“”„–—-]){0,200}?"""
)
_NOUN = "а я у ю е и ы о ь й ом ем ой ей ою ею ью ам ям ами ями ах ях ов ев"
_ADJECTIVE = "ый ий ой ая яя ое ее ые ие ого его ому ему ым им ом ем ую юю ей ых их ыми ими"
_PASSAGE_REACH = 1000


class DenyTerms:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = [(n, *_compile(term)) for n, term in enumerate(terms, 1) if term.strip()]
        self.key = name_for([pattern.pattern for *_, pattern in self._terms])

    def find(self, text: str) -> list[Hit]:
        if not self._terms:
            return []
        folded = _fold(text)
        bare = _bare(folded)
        hits = [
            Hit(start, end, _line(text, start, end), f"entry {position} of `deny_terms`")
            for position, stem, pattern in self._terms
            if stem in bare
            for start, end in _whole_words(pattern, folded)
        ]
        return sorted(hits, key=lambda hit: hit.start)


def _whole_words(pattern: re.Pattern[str], folded: str) -> Iterator[tuple[int, int]]:
    at = 0
    while match := pattern.search(folded, at):
        start = match.start()
        before = folded[max(start - 40, 0) : start].rstrip("\0")
        after_escape = before.endswith(("\\n", "\\t"))
        if folded[start].isalnum() and before[-1:].isalnum() and not after_escape:
            at = start + 1
        else:
            at = match.end()
            yield start, at


def _line(text: str, start: int, end: int) -> str:
    """Of a huge line only the part near the hit, or many hits in it would take quadratic time."""
    before = text[max(start - _PASSAGE_REACH, 0) : start].rpartition("\n")[2]
    after = text[end : end + _PASSAGE_REACH].partition("\n")[0]
    return " ".join((before + text[start:end] + after).split())


def _fold(text: str) -> str:
    text = _ENCODED.sub(lambda found: _filled(unquote(found[0]), found), text)
    text = _ENTITY.sub(lambda found: _filled(html.unescape(found[0]), found), text)
    text = text.replace("İ", "i").lower().replace("ё", "е").replace("и\u0306", "й\0")
    text = _INLINE_TAG.sub(lambda found: "*" * len(found[0]), text)
    return _ODD_CHAR.sub(lambda found: _plain_char(found[0]), text)


def _filled(decoded: str, found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", decoded).ljust(len(found[0]), "\0")[: len(found[0])]


def _plain_char(char: str) -> str:
    if unicodedata.category(char) in ("Cf", "Mn"):
        return "*" if char == "\u200b" else "\0"
    return {"\u2010": "-", "\u2011": "-", "’": "'"}.get(char) or (
        unicodedata.normalize("NFKD", char)[0]
    )


def _bare(folded: str) -> str:
    for char in _MARKUP:
        folded = folded.replace(char, "")
    return folded


def _compile(term: str) -> tuple[str, re.Pattern[str]]:
    """Returns a part that every match holds, and the pattern."""
    words = [word for word in re.split(r"[\s_–—«»\"-]+", _bare(_fold(term))) if word]
    if not words:
        return "", re.compile(re.escape(term.strip()))
    is_acronym = term.isupper() and len(term) <= 4
    forms = [(word, [""]) if is_acronym and not word.isascii() else _forms(word) for word in words]
    pattern = _BETWEEN_WORDS.join(
        f"{_spelled(stem)}(?:{'|'.join(_spelled(ending, True) for ending in endings)})"
        for stem, endings in forms
    )
    if words[-1][-1].isalnum():
        pattern += r"\0*+(?![^\W_])"
    return max((stem for stem, _ in forms), key=len), re.compile(pattern)


def _spelled(letters: str, is_ending: bool = False) -> str:
    joined = _WITHIN_WORD.join(map(re.escape, letters))
    return _WITHIN_WORD + joined if is_ending and letters else joined


def _forms(word: str) -> tuple[str, list[str]]:
    """The part that never changes, and what may follow it, longest first."""
    stem, endings = word, [""]
    if re.search(r"[а-я]{3}$", word):
        nouns = ["", *_NOUN.split()]
        if len(word) > 4 and re.search(r"(?:[ыио]й|ая|яя|[оеыи]е)$", word):
            # «Евгений» and «Решение» only look like adjectives.
            stem = word[:-2]
            endings = [*_ADJECTIVE.split(), *(word[-2] + ending for ending in nouns if ending)]
        elif word[-1] in "аяоеиыьй":
            stem = word[:-1]
            endings = nouns if len(word) > 4 else nouns[1:]
            endings = [*endings, *(["ую"] if word.endswith(("ова", "ева", "ина")) else [])]
            endings += [word[-1]]
        elif len(word) > 3 and re.search(r"[^аеиоуыэюя](?:е[цклнр]|о[кл])$", word):
            # The last vowel may drop: «Орёл», «Орла».
            stem = word[:-2]
            endings = [word[-2:] + ending for ending in nouns]
            endings += [soft + word[-1] + ending for ending in nouns[1:] for soft in ("", "ь")]
        else:
            endings = [*nouns, *(["ым", "ых", "ыми"] if word.endswith(("ов", "ев", "ин")) else [])]
    elif re.search(r"[a-z]{2}[^\Waeiou]y$", word):
        stem, endings = word[:-1], ["y", "ys", "ies"]
    elif re.search(r"[a-z]{3}$", word):
        endings = ["", "es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s"]
    if word.isascii() and word[-1].isalpha():
        endings += [word[len(stem) :] + "'s"]
    return stem, sorted(set(endings), key=lambda ending: (-len(ending), ending))
