"""The browser's index, as static files. A query fetches a few small ones, whatever the site's size.

`index.json` says which of `terms/` holds a term. `words/` lists the terms by their first two and by
their last two letters, since one typo leaves either pair whole. `text/` holds what results show.
`positions/` has a file for each of `terms/`, which only a quoted phrase needs.

Every name ends in a hash that `index.json` gives, so a browser cannot mix the files of two builds.
"""

import hashlib
import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from kbpublic.base.workers import Task, dismiss_workers
from kbpublic.search.page_index import PageIndex
from kbpublic.search.snippets import LABEL_CHARACTERS, clipped
from kbpublic.search.term_files import TermFiles, compact_json, term_files

FOLDER = "search/"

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


def begin_terms(pages: Sequence[IndexedPage]) -> Task:
    """Lets another core start on the costly half of the index."""
    indexes = (page.index for page in pages)
    job = tuple(text for each in indexes for text in (each.terms, each.codes, each.positions))
    return Task(term_files, [job])


def index_files(
    pages: Sequence[IndexedPage],
    strings: Mapping[str, str],
    languages: Mapping[str, Mapping[str, str]] | None = None,
    begun: Task | None = None,
) -> dict[str, bytes]:
    """Makes the index's files, by their path in the site.

    `strings` are the search box's words, and `languages` has them for each page's language.
    `begun` is from `begin_terms`, for the same pages.
    """
    texts = [dict(_texts(pages, n)) for n in range(0, len(pages), _PAGES_PER_HASH)]
    terms: TermFiles = pickle.loads(next((begun or begin_terms(pages)).results()))
    dismiss_workers()  # That was their last task, and they hold much memory.
    groups = {"terms": terms.shards, "words": terms.words, "text": texts}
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
        "width": terms.width,
        "starts": terms.starts,
        "labels": list(labels),
        "page_labels": [labels[page.roots] for page in pages],
        "strings": strings,
    }
    if languages and len(languages) > 1:
        numbers = {language: number for number, language in enumerate(languages)}
        index["languages"] = list(languages.items())
        index["page_languages"] = [numbers[page.language] for page in pages]
    return files | {f"{FOLDER}index.json": compact_json(index).encode()}


def _hash(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"\n".join([*map(str.encode, files), *files.values()])).hexdigest()[:8]


def _texts(pages: Sequence[IndexedPage], first: int) -> Iterator[tuple[str, bytes]]:
    for number, page in enumerate(pages[first : first + _PAGES_PER_HASH], first):
        about = compact_json([page.url, clipped(page.title, LABEL_CHARACTERS), page.status])
        for part, sections in enumerate(page.index.parts):
            yield f"text/{number}-{part}", f"[{about},{sections}]".encode()
