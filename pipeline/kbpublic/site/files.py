"""The site as a function from a path to bytes. The preview asks for one, and a build for all."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from kbpublic.search.static_index import FOLDER as SEARCH_FOLDER
from kbpublic.site.addresses import INDEX_FILE
from kbpublic.site.assemble import assemble_site
from kbpublic.site.page_cache import cached_pages
from kbpublic.site.theme import MADE_FILES, Theme, assets
from kbpublic.slice.model import Slice


class SiteFiles(Mapping[str, bytes]):
    """Renders on request. It is not for two threads at once."""

    def __init__(self, public: Slice, progress: Callable[[str], None] = lambda step: None) -> None:
        self._site = site = assemble_site(public, progress)
        self._pages = {node.place + INDEX_FILE: node for node in site.nodes()}
        self.findings = site.findings

    def __getitem__(self, path: str) -> bytes:
        if node := self._pages.get(path):
            return self._theme.page(node)
        if path in self._finished:
            return self._finished[path]
        return self._theme.made_file(path) if path in MADE_FILES else self._search(path)[path]

    def __contains__(self, path: object) -> bool:
        listed = path in self._pages or path in MADE_FILES or path in self._finished
        return listed or path in self._search(str(path))

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._pages, *self._others()]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def everything(self) -> Iterator[tuple[str, bytes]]:
        """As `items`, with the pages that an earlier build left in the cache."""
        self._site.begin_search()
        pages = cached_pages(self._site, self._theme.page)
        yield from ((node.place + INDEX_FILE, html) for node, html in pages)
        yield from ((path, self[path]) for path in self._others() if path not in self._pages)

    def _others(self) -> Iterator[str]:
        """The index comes last, so that another core has the most time for it."""
        yield from (first := dict.fromkeys([*MADE_FILES, *self._finished]))
        yield from (path for path in self._site.search_files if path not in first)

    def _search(self, path: str) -> Mapping[str, bytes]:
        """The index takes long to make, so only a request in its folder does."""
        return self._site.search_files if path.startswith(SEARCH_FOLDER) else {}

    @cached_property
    def _finished(self) -> dict[str, bytes]:
        return assets() | self._site.other_files

    @cached_property
    def _theme(self) -> Theme:
        return Theme(self._site)
