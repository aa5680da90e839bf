"""The browser's index, as static files. A query fetches a few small ones, whatever the site's size.

`index.json` says which of `terms/` holds a term. `words/` lists the terms by their first two and by
their last two letters, since one typo leaves either pair whole. `text/` holds what results show.
`positions/` has a file for each of `terms/`, which only a quoted phrase needs.

Every name ends in a hash that `index.json` gives, so a browser cannot mix the files of two builds.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kbpublic.search.forms import SHORTEST_MEANT
from kbpublic.search.page_index import DIGITS, PageIndex, compact_json
from kbpublic.search.snippets import LABEL_CHARACTERS, clipped

FOLDER = "search/"

_SHARD_CHARACTERS = 7000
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
    postings = _postings(pages, width)
    vocabulary = sorted(postings)
    shards = list(_shards(vocabulary, postings))
    word_files = _word_files(vocabulary)

    positions = _positions(pages)
    groups = {
        "terms": [
            {
                f"terms/{n}": compact_json([shard, [postings[term] for term in shard]]),
                f"positions/{n}": compact_json([",".join(positions[term]) for term in shard]),
            }
            for n, shard in enumerate(shards)
        ],
        "words": [{f"words/{n}": compact_json(" ".join(w))} for n, w in enumerate(word_files)],
        "text": [dict(_texts(pages, n)) for n in range(0, len(pages), _PAGES_PER_HASH)],
    }
    hashes = {kind: [_hash(group) for group in each] for kind, each in groups.items()}
    files = {
        f"{FOLDER}{name}.{digest}.json": text.encode()
        for kind in groups
        for group, digest in zip(groups[kind], hashes[kind], strict=True)
        for name, text in group.items()
    }

    labels = {roots: n for n, roots in enumerate(dict.fromkeys(page.roots for page in pages))}
    index = {
        "hashes": hashes,
        "width": width,
        "starts": [_start(before[-1], shard[0]) for before, shard in pairwise(shards)],
        "labels": list(labels),
        "page_labels": [labels[page.roots] for page in pages],
        "strings": strings,
    }
    if languages and len(languages) > 1:
        numbers = {language: number for number, language in enumerate(languages)}
        index["languages"] = list(languages.items())
        index["page_languages"] = [numbers[page.language] for page in pages]
    return files | {f"{FOLDER}index.json": compact_json(index).encode()}


def _postings(pages: Sequence[IndexedPage], width: int) -> dict[str, str]:
    """For each page with the term: `width` digits of its number, then its two codes."""
    found: dict[str, list[str]] = defaultdict(list)
    for number, page in enumerate(pages):
        digits = "".join(DIGITS[number >> 6 * place & 63] for place in reversed(range(width)))
        codes = iter(page.index.codes)
        for term, weight, parts in zip(page.index.terms.split(), codes, codes, strict=False):
            found[term].append(digits + weight + parts)
    return {term: "".join(entries) for term, entries in found.items()}


def _positions(pages: Sequence[IndexedPage]) -> dict[str, list[str]]:
    """For each page with the term, in the order of its postings."""
    found: dict[str, list[str]] = defaultdict(list)
    for index in (page.index for page in pages):
        for term, steps in zip(index.terms.split(), index.positions.split(","), strict=False):
            found[term].append(steps)
    return found


def _hash(files: Mapping[str, str]) -> str:
    return hashlib.sha256("\n".join([*files, *files.values()]).encode()).hexdigest()[:8]


def _shards(vocabulary: list[str], postings: Mapping[str, str]) -> Iterator[list[str]]:
    start = size = 0
    for place, term in enumerate(vocabulary):
        length = len(term) + len(postings[term])
        if size and size + length > _SHARD_CHARACTERS:
            yield vocabulary[start:place]
            start, size = place, 0
        size += length
    yield vocabulary[start:]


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


def _texts(pages: Sequence[IndexedPage], first: int) -> Iterator[tuple[str, str]]:
    for number, page in enumerate(pages[first : first + _PAGES_PER_HASH], first):
        about = compact_json([page.url, clipped(page.title, LABEL_CHARACTERS), page.status])
        for part, sections in enumerate(page.index.parts):
            yield f"text/{number}-{part}", f"[{about},{sections}]"
