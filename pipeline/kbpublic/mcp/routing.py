"""Which pages and registry lines answer a query."""

import posixpath
from collections.abc import Iterator, Sequence

from kbpublic.base.paths import KNOWLEDGE, fold
from kbpublic.canon.maps import Hint
from kbpublic.mcp.library import File, Library
from kbpublic.search.database import Database, StoredPage
from kbpublic.search.ranking import Hit
from kbpublic.search.terms import terms

# Of the best page's relevance. Below it, a page that lacks some of the words is noise.
_LEAST_SHARE = 0.2


def relevant_pages(index: Database, hits: Sequence[Hit]) -> list[StoredPage]:
    """Drops the weak hits, and returns the pages of the rest, best first."""
    least = hits[0].relevance * _LEAST_SHARE if hits else 0
    kept = [hit for hit in hits if hit.relevance >= least or hit.coverage >= 1]
    kept.sort(key=lambda hit: (-hit.relevance, index.pages[hit.page].path))
    return [index.pages[hit.page] for hit in kept]


def each_root_first(pages: Sequence[StoredPage], roots: Sequence[str]) -> list[StoredPage]:
    """Puts each root's best page first, so that a large primary cannot crowd out the others."""
    best = (next((found for found in pages if found.roots[0] == root), None) for root in roots)
    leaders = [found for found in best if found]
    return leaders + [found for found in pages if found not in leaders]


def matching_hints(
    library: Library, query: str, pages: Sequence[StoredPage]
) -> Iterator[tuple[Hint, File]]:
    """Yields the lines that cover a found page, then those whose root or path the query names."""
    hints = {(h.root, h.path): h for h in library.hints if h.root in library.roots}
    for found in pages:
        for key, hint in list(hints.items()):
            if hint.root in found.roots and hint.covers(found.path):
                yield hints.pop(key), library.roots[hint.root][found.path]
    asked = set(terms(query))
    for hint in hints.values():
        name = posixpath.basename(hint.path.removeprefix(KNOWLEDGE).rstrip("/"))
        if any(wanted and asked.issuperset(wanted) for wanted in map(terms, (hint.root, name))):
            covered = [f for f in library.roots[hint.root].values() if hint.covers(f.path)]
            if covered:
                yield hint, min(covered, key=_as_an_introduction)


def _as_an_introduction(file: File) -> tuple[bool, int, bool]:
    path = fold(file.path)
    return not path.endswith(".md"), path.count("/"), not path.endswith("/readme.md")
