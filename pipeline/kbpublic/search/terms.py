"""What a term is. The theme's `search/terms.js` is its twin; a test holds the two together."""

import threading
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

from kbpublic.base.regex import regex

LONGEST_TERM = 64

# Accents, the vowel marks of Hebrew and Arabic, and the
# invisible characters that editors leave inside words.
_MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670"
    "\u00ad\u200b-\u200d\u2060\ufeff"
)
# Letters that Unicode does not take apart, and what people type for them.
_PLAIN = str.maketrans(dict(zip("đðłøħıßæœ", [*"ddlohi", "ss", "ae", "oe"], strict=True)))
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
WORD = regex(rf"[CcFf](?:\+\+|#)|[\w{_MARKS}]++(?:[-.][\w{_MARKS}]++)*+")
_PART = regex(rf"[cf](?:\+\+|#)|[{_IDEOGRAPHS}]|[^\W_{_IDEOGRAPHS}]+")
_MARK = regex(f"[{_MARKS}]")
_CAMEL_CASE = regex(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_DIGIT = regex("[0-9]")
_LOOKALIKES = str.maketrans("асеорх", "aceopx")
RUSSIAN = regex("[а-я]+")
ENGLISH = regex("[a-z]+")


class _Stemmers(threading.local):
    """Porter's English stemmer is frozen, so no upgrade can part it from the browser's."""

    def __init__(self) -> None:
        self.russian = Stemmer("russian", 0).stemWord
        self.english = Stemmer("porter", 0).stemWord


_stemmers = _Stemmers()


@dataclass(frozen=True)
class Word:
    """A word of a query. An identifier such as `route_context` also has `parts`."""

    typed: str
    term: str
    parts: tuple[str, ...]
    is_quoted: bool = False


def stem(part: str) -> str:
    if len(part) > LONGEST_TERM:
        return part[:LONGEST_TERM]
    if RUSSIAN.fullmatch(part):
        return str(_stemmers.russian(part))
    if ENGLISH.fullmatch(part):
        return str(_stemmers.english(part)) if len(part) > 2 else part
    if _DIGIT.search(part):
        # `1С` is typed in either script, and `012` as `12`.
        return part.translate(_LOOKALIKES).lstrip("0") or "0"
    return part


def _plain_parts(word: str) -> list[str]:
    word = word.lower() if word.isascii() else _without_marks(word)
    return _PART.findall(word.removesuffix(".md"))


def _without_marks(word: str) -> str:
    """`ё` becomes `е` and `é` becomes `e`, but `й` is a letter of its own."""
    decomposed = unicodedata.normalize("NFKD", word).lower()
    return _MARK.sub("", decomposed.replace("и\u0306", "й")).translate(_PLAIN)


def _whole(split: Iterable[str]) -> str:
    return "-".join(split)[:LONGEST_TERM]


@lru_cache(maxsize=1 << 17)
def word_terms(word: str) -> tuple[str, ...]:
    """Lists the terms of one word of a page: whole, split, and split as camelCase."""
    split = _word_stems(word)
    found = [_whole(split), *split] if len(split) > 1 else list(split)
    if not word.islower() and (spaced := _CAMEL_CASE.sub(" ", word)) != word:
        found += map(stem, _plain_parts(spaced))
    return tuple(dict.fromkeys(found))


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(word_terms, WORD.findall(text))))


@lru_cache(maxsize=1 << 17)
def _word_stems(word: str) -> tuple[str, ...]:
    return tuple(map(stem, _plain_parts(word)))


def stems(text: str) -> list[str]:
    """Lists what a phrase is made of: one stem for each word, or for each part of one."""
    return list(chain.from_iterable(map(_word_stems, WORD.findall(text))))


def phrase_starts(text: str, phrase: tuple[str, ...]) -> list[int]:
    placed = [(word.start(), one) for word in WORD.finditer(text) for one in _word_stems(word[0])]
    found = tuple(one for _, one in placed)
    return [start for at, (start, _) in enumerate(placed) if found[at : at + len(phrase)] == phrase]


def query_words(query: str) -> list[Word]:
    words: dict[str, Word] = {}
    for parts in filter(None, map(_plain_parts, WORD.findall(query))):
        each = [stem(part) for part in parts]
        split = tuple(dict.fromkeys(each)) if len(each) > 1 else ()
        words.setdefault(_whole(each), Word(parts[-1], _whole(each), split))
    return list(words.values())
