"""Draws the menu that `nav` asks for: its tabs, and as much of it as a sidebar can hold."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote

from kbpublic.base.paths import fold
from kbpublic.site.raw_html import escape
from kbpublic.site.tree import Node, Tree
from kbpublic.slice.design import MenuItem, is_link

T = TypeVar("T")

_MAX_UNFOLDED = 50
_MAX_NEIGHBOURS = 30
_MAX_TABS = 12


@dataclass(frozen=True, eq=False)
class _Entry:
    """`href` starts at the site's top, unless it is a link. A section's is its first entry's."""

    title: str
    href: str
    page: Node | None = None
    children: "tuple[_Entry, ...]" = ()
    size: int = 1


class Menu:
    def __init__(
        self,
        items: Iterable[MenuItem],
        tree: Tree,
        places: Mapping[str, str],
        tabs: bool,
        version: Callable[[Node], Node],
    ) -> None:
        """`version` gives a page in the menu's language."""
        self._version = version
        self._tree, self._places = tree, places
        self._top = tuple(self._entries(items))
        self.has_tabs = tabs and 0 < len(self._top) <= _MAX_TABS
        self._trails: dict[Node, tuple[_Entry, ...]] = {}
        self._note_trails(self._top, ())
        self._order = list(self._trails)
        self._positions = {page: position for position, page in enumerate(self._order)}

    def __bool__(self) -> bool:
        return bool(self._top)

    def __contains__(self, page: Node) -> bool:
        return page in self._trails

    def neighbour(self, page: Node, step: int) -> tuple[Node, str] | None:
        position = self._positions[page] + step
        if not 0 <= position < len(self._order):
            return None
        return self._order[position], self._trails[self._order[position]][-1].title

    def tabs(self, page: Node) -> str:
        trail = self._trails.get(page, ())
        return "".join(
            _link(page, entry, ' aria-current="true"' if entry in trail else "")
            for entry in (self._top if self.has_tabs else ())
        )

    def sidebar(self, page: Node) -> str:
        """Beside tabs, it has the page's own tab. A page outside the menu gets the top level."""
        trail = self._trails.get(page, ())
        if self.has_tabs and len(trail) != 1:
            return self._list(page, trail[:1], trail) if trail else ""
        return self._list(page, self._top, trail)

    def _list(
        self, page: Node, entries: Sequence[_Entry], trail: Sequence[_Entry], unfold: bool = False
    ) -> str:
        unfold = unfold or (bool(trail) and sum(e.size for e in entries) <= _MAX_UNFOLDED)
        position = next((n for n, entry in enumerate(entries) if entry in trail), 0)
        items = []
        for entry in entries if unfold else window(entries, position, _MAX_NEIGHBOURS):
            if entry.children and (unfold or entry in trail):
                inner = self._list(page, entry.children, trail, unfold)
                items.append(f'<li class="kb-open">{_link(page, entry)}{inner}</li>')
            else:
                kind = ' class="kb-folder"' if entry.children else ""
                current = ' aria-current="page"' if entry.page is page else ""
                items.append(f"<li{kind}>{_link(page, entry, current)}</li>")
        return f"<ul>{''.join(items)}</ul>"

    def _entries(self, items: Iterable[MenuItem]) -> Iterator[_Entry]:
        for item in items:
            fragment = f"#{quote(item.fragment)}" if item.fragment else ""
            page = self._tree.pages.get(item.path) or self._tree.folders.get(fold(item.path))
            if item.path and page:
                page = self._version(page)
                yield _Entry(item.title or page.title or item.path, page.url + fragment, page)
            elif item.path in self._places:
                yield _Entry(item.title or item.path, quote(self._places[item.path]))
            elif is_link(item.url):
                yield _Entry(item.title or item.url, item.url)
            elif children := tuple(self._entries(item.children)):
                first = next((each for each in children if not is_link(each.href)), children[0])
                size = 1 + sum(each.size for each in children)
                yield _Entry(item.title or first.title, first.href, None, children, size)

    def _note_trails(self, entries: Iterable[_Entry], above: tuple[_Entry, ...]) -> None:
        for entry in entries:
            if entry.page:
                self._trails.setdefault(entry.page, (*above, entry))
            self._note_trails(entry.children, (*above, entry))


def window(items: Sequence[T], position: int, size: int) -> Sequence[T]:
    start = max(0, min(position - size // 2, len(items) - size))
    return items[start : start + size]


def _link(page: Node, entry: _Entry, attributes: str = "") -> str:
    href = entry.href if is_link(entry.href) else page.to_top + entry.href
    return f'<a{attributes} href="{escape(href)}">{escape(entry.title)}</a>'
