"""Text as the copy rules compare it: words without case, markup, URLs or file paths."""

import html
import re
import zlib
from array import array
from functools import cache

from kbpublic.paths import nfc

SHINGLE = 5

_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff\u0301]")
_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#\d{3,5});")
# No alternative crosses a line end, so a line alone gives the words it gives in its page.
_WORD_OR_NOISE = re.compile(
    r"([^\W_]++)(?![_./\\:-])"
    r"|\]\([^()\s]*+\)|</?[a-z]++(?: ++[\w-]++=\"[^\"\n]*+\")*+ ?/?>"
    r"|(?<![\w./\\:-])(?:[a-z]++://[^\s)>]*+|[\w.:-]*+[/\\][\w./\\#-]++"
    r"|[\w.-]+\.(?:md|json|toml|ya?ml|txt|png|pdf)\b)"
    r"|([^\W_]++)"
)


def words_of(text: str) -> list[str]:
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\n", " "), text)
    text = _INVISIBLE.sub("", nfc(text)).lower().replace("ё", "е")
    return [word for plain, other in _WORD_OR_NOISE.findall(text) if (word := plain or other)]


def shingles_of(words: list[str]) -> "array[int]":
    """A number for each run of five words. Numbers hash alike in every process, unlike text."""
    numbers = list(map(_number, words))
    return array("q", map(hash, zip(*(numbers[n:] for n in range(SHINGLE)), strict=False)))


@cache
def _number(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "replace"))
