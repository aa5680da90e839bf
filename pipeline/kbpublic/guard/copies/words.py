"""Text as the copy rules compare it: words without case, markup, URLs or file paths."""

import html
import re
import sys
import unicodedata
import zlib
from array import array
from functools import lru_cache
from itertools import islice, pairwise

from kbpublic.base.paths import nfc
from kbpublic.base.regex import regex

SHINGLE = 5

_LOW_BITS = 2**32 - 1
_PIECE = 500_000
_INVISIBLE = regex(
    "[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
_STRESS_MARK = "\u0301"
# As exporters write: HTML's entities, JSON's `\u0430` and line ends, Markdown's `\.`, PDF's `ﬁ`.
_ESCAPE = regex(
    r"&(?:[a-z]{2,8}|#\d{2,5}|#[xX][\da-fA-F]{2,4});|\\u[\da-fA-F]{4}"
    r"|(?:\\[rn])++(?![a-z])|\\(?=[-.,!_*()\[\]\"])|[\ufb00-\ufb06]"
)
# No alternative crosses a line end, so a line alone gives the words it gives in its page.
_WORD_OR_NOISE = regex(
    r"([^\W_]++)(?![_./\\:-])"
    r"|\]\([^()\s]*+\)|</?[a-z]++(?: ++[\w-]++=\"[^\"\s]*+\")*+ ?/?>"
    r"|(?<![\w./\\:-])(?:[a-z]++://[^\s)>]*+|[\w.:-]*+[/\\][\w./\\#-]++"
    r"|[\w.-]+\.(?:md|json|toml|ya?ml|txt|png|pdf)\b)"
    r"|([^\W_]++)"
)
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = regex(f"[\u3041-\u30ff{_HAN}]")
_UNSPACED_WORD = regex(f"[{_HAN}]|[\u3041-\u309f]+|[\u30a0-\u30ff]+|[^\u3041-\u30ff{_HAN}]+")


def words_of(text: str) -> list[str]:
    words = spaced_words(text)
    if _UNSPACED.search(text) or "\\u" in text:
        return [part for word in words for part in parts_of(word)]
    return words


def parts_of(word: str) -> list[str]:
    """A Chinese character or a run of kana is a word. Thai and its kin part at their marks."""
    return _UNSPACED_WORD.findall(word)


def spaced_words(text: str) -> list[str]:
    if len(text) <= _PIECE:
        return _words(text)
    # A large table is millions of words, and most of them are repeats that can share one string.
    words: list[str] = []
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        words += map(sys.intern, _words(text[start:end]))
        start = end
    return words


def _words(text: str) -> list[str]:
    text = _INVISIBLE.sub("", _ESCAPE.sub(_unescaped, text))
    text = nfc(text).replace(_STRESS_MARK, "").lower().replace("ё", "е")
    return [word for plain, other in _WORD_OR_NOISE.findall(text) if (word := plain or other)]


def _unescaped(escape: re.Match[str]) -> str:
    typed = escape[0]
    if typed.startswith("\\u"):
        return chr(int(typed[2:], 16))
    if typed.startswith("&"):
        return html.unescape(typed)
    if not typed.isascii():
        return unicodedata.normalize("NFKC", typed)
    return "" if typed == "\\" else " "


def shingles_of(words: list[str]) -> "array[int]":
    """A number for each run of five words. Numbers hash alike in every process, unlike text."""
    numbers = list(map(_number, words))
    shifted = (islice(numbers, n, None) for n in range(SHINGLE))
    return array("q", map(hash, zip(*shifted, strict=False)))


def pairs_of(words: list[str]) -> "array[int]":
    """A number for each two neighbours. It is short, to keep a fingerprint file small."""
    numbers = list(map(_number, words))
    return array("I", map(_LOW_BITS.__and__, map(hash, pairwise(numbers))))


@lru_cache(maxsize=1 << 17)
def _number(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "replace"))
