"""Draws the sidebar: the way down to a page and its neighbours, whatever the site's size."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from kbpublic.base.paths import KNOWLEDGE
from kbpublic.site.menu import Menu, window
from kbpublic.site.raw_html import escape
from kbpublic.site.tree import Node, Tree

_MAX_NEIGHBOURS = 30
_MAX_SECTIONS = 10
_MAX_LABEL = 72


def short(title: str, limit: int = _MAX_LABEL) -> str:
    return title if len(title) <= limit else title[: limit - 1].rstrip() + "…"


class Navigation:
    def __init__(
        self,
        tree: Tree,
        views: Sequence[Node],
        strings: Mapping[str, str],
        hidden: Collection[Node] = (),
        start: Node | None = None,
        menu: Menu | None = None,
    ) -> None:
        """`views`: made pages that stand beside the home page.

        `hidden` are other languages' versions of pages, and `start` is this one's home page.
        """
        self._hidden, self.start = hidden, start or tree.home
        self._views = views
        self._menu = menu
        self._home = tree.home
        self._knowledge = tree.folders.get(KNOWLEDGE.rstrip("/"))
        self._strings = strings
        self._links: dict[Node, str] = {}

    def tabs(self, page: Node) -> str:
        return self._menu.tabs(page) if self._menu else ""

    def neighbour(self, page: Node, step: int) -> tuple[Node, str] | None:
        """The next or previous page and its title: in the menu, or else in its folder."""
        if self._menu and page in self._menu:
            return self._menu.neighbour(page, step)
        other = page.sibling(step)
        while other and other in self._hidden:
            other = other.sibling(step)
        return (other, other.title) if other else None

    def sidebar(self, page: Node) -> str:
        """What the menu omits is reached by its folders, which the home page lists."""
        if not self._menu:
            return self._by_folder(page)
        if page not in self._menu:
            return self._menu.sidebar(page) + self._by_folder(page)
        views = "".join(self._item(page, node) for node in self._views)
        href, label = f"{page.to_top}{self._home.url}#__listing", self._strings["all_pages"]
        more = f'<li class="kb-more"><a href="{href}">{label}</a></li>' * bool(self._home.children)
        return f"{self._menu.sidebar(page)}<ul>{views}{more}</ul>"

    def _by_folder(self, page: Node) -> str:
        top = "".join(self._item(page, node) for node in (self.start, *self._views))
        trail = [self._home] if page.view else [*page.ancestors(), page]
        if self._knowledge and self._knowledge not in trail and not _is_in_folder(page):
            trail = [self._home, self._knowledge]
        # From the innermost list outwards: each goes inside its folder's item in the next.
        html = ""
        for folder, branch in reversed(list(pairwise([*trail, None]))):
            if folder and folder.children:
                html = self._list(page, folder, branch, html)
        return f'<ul class="kb-views">{top}</ul>{html}'

    def _list(self, page: Node, folder: Node, branch: Node | None, inner: str) -> str:
        children = self._listed(folder.children)
        position = branch.position if branch else 0
        if self._hidden:
            position = children.index(branch) if branch in children else 0
        holds_page = folder is page or (branch is page and not inner)
        if holds_page or folder is self._home:
            shown = window(children, position, _MAX_NEIGHBOURS)
        elif folder is self._knowledge:
            shown = window(self._listed(folder.subfolders) or children, position, _MAX_SECTIONS)
        else:
            shown = [branch] if branch else []
        items = [self._item(page, node, inner if node is branch else "") for node in shown]
        if len(shown) < len(children):
            name = escape(short(folder.title)) if folder.parent else self._strings["home"]
            label = self._strings["show_all"].format(count=len(folder.children), folder=name)
            href = f"{page.to_top}{folder.url}#__listing"
            items.append(f'<li class="kb-more"><a href="{href}">{label}</a></li>')
        return f"<ul>{''.join(items)}</ul>"

    def _listed(self, nodes: list[Node]) -> list[Node]:
        return [node for node in nodes if node not in self._hidden] if self._hidden else nodes

    def _item(self, page: Node, node: Node, inner: str = "") -> str:
        if node not in self._links:
            label = self._strings["home"] if node is self.start else short(node.title)
            label = self._strings.get(node.view, label)
            self._links[node] = f'{node.url}">{escape(label)}</a>'
        kind = ' class="kb-open"' if inner else ' class="kb-folder"' if node.children else ""
        current = ' aria-current="page"' if node is page else ""
        return (
            f'<li{kind if node.parent else ""}><a{current} href="{page.to_top}{self._links[node]}'
            f"{inner}</li>"
        )


def _is_in_folder(page: Node) -> bool:
    return not page.view and bool(page.parent and (page.parent.parent or page.children))
