"""The browser's files that say which pages hold a term. It imports little, to suit a worker."""

import json
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import add
from typing import NamedTuple

from kbpublic.base.regex import regex

DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"
# No shorter term is offered for a mistyped word.
SHORTEST_MEANT = 4

_PAIR = regex(b"..")
_SHARD_CHARACTERS = 9000
_WORDS_PER_FILE = 1000

compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class TermFiles(NamedTuple):
    """Files by name, in groups that share a hash. `starts` tell the shards apart."""

    shards: list[dict[str, bytes]]
    words: list[dict[str, bytes]]
    starts: list[str]
    width: int


def term_files(*pages: str) -> TermFiles:
    """Takes the `terms`, `codes` and `positions` of each page's index in turn."""
    width = 1
    while len(DIGITS) ** width < len(pages) // 3:
        width += 1
    found = _entries(pages, width)
    vocabulary = sorted(found)
    entries = [found[term] for term in vocabulary]
    postings = [each.decode() for each, _ in entries]
    shards = list(_shards(vocabulary, postings))
    return TermFiles(
        [
            {
                f"terms/{n}": _json([vocabulary[shard], postings[shard]]),
                f"positions/{n}": _json([each[1:].decode() for _, each in entries[shard]]),
            }
            for n, shard in enumerate(shards)
        ],
        [{f"words/{n}": _json(" ".join(words))} for n, words in enumerate(_word_files(vocabulary))],
        [_start(*vocabulary[shard.start - 1 : shard.start + 1]) for shard in shards[1:]],
        width,
    )


def _json(value: object) -> bytes:
    return compact_json(value).encode()


def _entries(pages: Sequence[str], width: int) -> dict[str, tuple[bytearray, bytearray]]:
    """Each term's postings, and its positions in their order, each after a comma.

    A posting is `width` digits of the page's number, then the term's two codes.
    """
    found: dict[str, tuple[bytearray, bytearray]] = defaultdict(lambda: (bytearray(), bytearray()))
    for number, at in enumerate(range(0, len(pages), 3)):
        terms, codes, places = pages[at : at + 3]
        digits = "".join(DIGITS[number >> 6 * place & 63] for place in reversed(range(width)))
        start, pairs = digits.encode(), _PAIR.findall(codes.encode())
        rows = zip(terms.split(), pairs, places.encode().split(b","), strict=False)
        for term, pair, steps in rows:
            postings, positions = found[term]
            postings += start + pair
            positions += b"," + steps
    return found


def _shards(vocabulary: list[str], postings: Sequence[str]) -> Iterator[slice]:
    """Halves the terms until each part is small.

    The least hash near the middle says where, so that an edit leaves most shards as they were.
    """
    ends = [0, *accumulate(map(add, map(len, vocabulary), map(len, postings)))]
    hashes = list(map(zlib.crc32, map(str.encode, vocabulary)))
    parts = [(0, len(vocabulary))]
    while parts:
        start, end = parts.pop()
        size = ends[end] - ends[start]
        if size <= _SHARD_CHARACTERS or end - start < 2:
            yield slice(start, end)
            continue
        low, high = (bisect(ends, ends[start] + size * n // 3, start + 1, end - 1) for n in (1, 2))
        middle = hashes.index(min(hashes[low : high + 1]), low)
        parts += (middle, end), (start, middle)


def _start(before: str, first: str) -> str:
    """The shortest prefix of a shard's first term that sorts after the shard before."""
    return next(first[:end] for end in range(1, len(first) + 1) if first[:end] > before)


def _word_files(vocabulary: list[str]) -> list[list[str]]:
    words = [term for term in vocabulary if len(term) >= SHORTEST_MEANT and term.isalpha()]
    files: list[list[str]] = [[] for _ in range(2 * len(words) // _WORDS_PER_FILE + 1)]
    for word in words:
        head = (ord(word[0]) * 1009 + ord(word[1])) % len(files)
        tail = (ord(word[-2]) * 1009 + ord(word[-1])) % len(files)
        files[head].append(word)
        if tail != head:
            files[tail].append(word)
    return files
