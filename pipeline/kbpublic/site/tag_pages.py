"""Makes a page for each tag, and one that lists them all."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from kbpublic.base.paths import fold
from kbpublic.base.regex import regex
from kbpublic.site.addresses import free_name
from kbpublic.site.tree import Node, Tree

_NOT_PLAIN = regex(r"[^\w-]+")
_WINDOWS_DEVICE = regex(r"con|prn|aux|nul|(?:com|lpt)[\d¹²³]")
_LONGEST_SLUG = 48


class TagPages:
    """Tags that differ only in case are one, under the first spelling in the site's order."""

    def __init__(self, tree: Tree, title: str, taken: Iterable[str]) -> None:
        top = free_name(taken, "tags", "tag-index") + "/"
        self.index = Node(top, "tags", title, view="tags", parent=tree.home)
        self.tagged: dict[Node, list[Node]] = defaultdict(list)
        self._by_name: dict[str, Node] = {}
        for page in tree.nodes():
            for name in page.document.tags if page.document else ():
                if (tag := self._by_name.get(folded := fold(name))) is None:
                    place = f"{top}{_slug(folded)}/"
                    tag = Node(place, name, f"#{name}", view="tag", parent=self.index)
                    self._by_name[folded] = tag
                self.tagged[tag].append(page)
        self._in_order = sorted(self.tagged, key=lambda t: (-len(self.tagged[t]), fold(t.name)))

    def page(self, name: str) -> Node | None:
        return self._by_name.get(fold(name))

    def in_order(self) -> list[Node]:
        """The most used first."""
        return self._in_order

    def nodes(self) -> list[Node]:
        return [self.index, *self._in_order] if self.tagged else []


def _slug(name: str) -> str:
    """Depends on no other tag, so it lasts. `c++` and `c#` are told apart by a hash."""
    plain = _NOT_PLAIN.sub("-", name)[:_LONGEST_SLUG]
    if plain == name and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    return f"{plain.strip('-') or 'tag'}~{hashlib.sha256(name.encode()).hexdigest()[:10]}"
