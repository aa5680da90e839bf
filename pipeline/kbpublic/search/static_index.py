"""The browser's index, as static files. A query fetches a few small ones, whatever the site's size.

`index.json` says which of `terms/` holds a term. `words/` lists the terms by their first two and by
their last two letters, since one typo leaves either pair whole. `text/` holds what results show.
`positions/` has a file for each of `terms/`, which only a quoted phrase needs.

Every name ends in a hash that `index.json` gives, so a browser cannot mix the files of two builds.
"""

import hashlib
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import add

from kbpublic.base.regex import regex
from kbpublic.search.forms import SHORTEST_MEANT
from kbpublic.search.page_index import DIGITS, PageIndex, compact_json
from kbpublic.search.snippets import LABEL_CHARACTERS, clipped

FOLDER = "search/"

_PAIR = regex(b"..")
_SHARD_CHARACTERS = 9000
_WORDS_PER_FILE = 1000
# Pages share a hash, to keep `index.json` small.
_PAGES_PER_HASH = 16


@dataclass(frozen=True)
class IndexedPage:
    """`url` is relative to the home page. `status` is a decision record's."""

    url: str
    title: str
    roots: tuple[str, ...]
    status: str | None
    index: PageIndex
    language: str = ""


def index_files(
    pages: Sequence[IndexedPage],
    strings: Mapping[str, str],
    languages: Mapping[str, Mapping[str, str]] | None = None,
) -> dict[str, bytes]:
    """Makes the index's files, by their path in the site.

    `strings` are the search box's words, and `languages` has them for each page's language.
    """
    width = 1
    while len(DIGITS) ** width < len(pages):
        width += 1
    found = _entries(pages, width)
    vocabulary = sorted(found)
    entries = [found[term] for term in vocabulary]
    postings = [each.decode() for each, _ in entries]
    shards = list(_shards(vocabulary, postings))
    word_files = _word_files(vocabulary)

    groups = {
        "terms": [
            {
                f"terms/{n}": _json([vocabulary[shard], postings[shard]]),
                f"positions/{n}": _json([each[1:].decode() for _, each in entries[shard]]),
            }
            for n, shard in enumerate(shards)
        ],
        "words": [{f"words/{n}": _json(" ".join(w))} for n, w in enumerate(word_files)],
        "text": [dict(_texts(pages, n)) for n in range(0, len(pages), _PAGES_PER_HASH)],
    }
    hashes = {kind: [_hash(group) for group in each] for kind, each in groups.items()}
    files = {
        f"{FOLDER}{name}.{digest}.json": content
        for kind in groups
        for group, digest in zip(groups[kind], hashes[kind], strict=True)
        for name, content in group.items()
    }

    labels = {roots: n for n, roots in enumerate(dict.fromkeys(page.roots for page in pages))}
    index = {
        "hashes": hashes,
        "width": width,
        "starts": [_start(*vocabulary[shard.start - 1 : shard.start + 1]) for shard in shards[1:]],
        "labels": list(labels),
        "page_labels": [labels[page.roots] for page in pages],
        "strings": strings,
    }
    if languages and len(languages) > 1:
        numbers = {language: number for number, language in enumerate(languages)}
        index["languages"] = list(languages.items())
        index["page_languages"] = [numbers[page.language] for page in pages]
    return files | {f"{FOLDER}index.json": _json(index)}


def _entries(pages: Sequence[IndexedPage], width: int) -> dict[str, tuple[bytearray, bytearray]]:
    """Each term's postings, and its positions in their order, each after a comma.

    A posting is `width` digits of the page's number, then the term's two codes.
    """
    found: dict[str, tuple[bytearray, bytearray]] = defaultdict(lambda: (bytearray(), bytearray()))
    for number, index in enumerate(page.index for page in pages):
        digits = "".join(DIGITS[number >> 6 * place & 63] for place in reversed(range(width)))
        start, codes = digits.encode(), _PAIR.findall(index.codes.encode())
        rows = zip(index.terms.split(), codes, index.positions.encode().split(b","), strict=False)
        for term, pair, steps in rows:
            postings, positions = found[term]
            postings += start + pair
            positions += b"," + steps
    return found


def _json(value: object) -> bytes:
    return compact_json(value).encode()


def _hash(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"\n".join([*map(str.encode, files), *files.values()])).hexdigest()[:8]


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


def _texts(pages: Sequence[IndexedPage], first: int) -> Iterator[tuple[str, bytes]]:
    for number, page in enumerate(pages[first : first + _PAGES_PER_HASH], first):
        about = compact_json([page.url, clipped(page.title, LABEL_CHARACTERS), page.status])
        for part, sections in enumerate(page.index.parts):
            yield f"text/{number}-{part}", f"[{about},{sections}]".encode()
