"""The site's pages as a tree of folders."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from urllib.parse import quote

from kbpublic.base.paths import fold
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex
from kbpublic.site.addresses import Addresses
from kbpublic.site.document import Document
from kbpublic.slice.model import PublicFile

_DATE = regex(r"\d{4}-\d\d-\d\d")
_NUMBER = regex(r"[0-9]+")


@dataclass(eq=False, repr=False)
class Node:
    """One page of the site: a Markdown file, a folder, or a folder with its README.

    A page with a `view` has no source: the template of that name makes it, and its parent does not
    list it.
    """

    place: str
    name: str
    title: str
    is_folder: bool = False
    view: str = ""
    source: str | None = None
    document: Document | None = None
    roots: tuple[str, ...] = ()
    updated: str | None = None
    parent: "Node | None" = None
    position: int = 0
    children: "list[Node]" = field(default_factory=list)
    page_count: int = 0

    @cached_property
    def url(self) -> str:
        return quote(self.place)

    @cached_property
    def to_top(self) -> str:
        """The relative URL of the home page: every link starts with it, so any sub-path works."""
        return "../" * self.place.count("/") or "./"

    @cached_property
    def subfolders(self) -> "list[Node]":
        return [child for child in self.children if child.is_folder]

    @property
    def description(self) -> str:
        return self.document.description if self.document else ""

    def ancestors(self) -> "list[Node]":
        """From the home page down."""
        found, node = [], self.parent
        while node:
            found.append(node)
            node = node.parent
        return found[::-1]

    def sibling(self, step: int) -> "Node | None":
        siblings = self.parent.children if self.parent and not self.view else []
        return siblings[self.position + step] if 0 <= self.position + step < len(siblings) else None


@dataclass(frozen=True)
class Tree:
    """`folders` are keyed by their folded path, `pages` by the path of their Markdown."""

    folders: dict[str, Node]
    pages: dict[str, Node]

    @property
    def home(self) -> Node:
        return self.folders[""]

    @cached_property
    def has_several_roots(self) -> bool:
        return len({root for page in self.pages.values() for root in page.roots}) > 1

    def labels(self, node: Node) -> tuple[str, ...]:
        """The roots that readers are shown: none, where every page has the same one."""
        return node.roots if self.has_several_roots else ()

    def nodes(self) -> tuple[Node, ...]:
        return self._nodes

    @cached_property
    def _nodes(self) -> tuple[Node, ...]:
        files = (page for page in self.pages.values() if not page.is_folder)
        return tuple(sorted([*self.folders.values(), *files], key=attrgetter("place")))


def build_tree(
    files: Mapping[str, PublicFile], documents: Mapping[str, Document], addresses: Addresses
) -> Tree:
    tree = Tree({}, {})

    def add(path: str, place: str, is_folder: bool) -> Node:
        above, _, name = path.rpartition("/")
        node = Node(place, name, name, is_folder)
        if path:
            node.parent = tree.folders[fold(above)]
            node.parent.children.append(node)
        return node

    for folder, place in addresses.folders.items():
        tree.folders[fold(folder)] = add(folder, place, is_folder=True)
    for folder, path in addresses.folder_texts.items():
        tree.pages[path] = tree.folders[fold(folder)]
    for path, document in documents.items():
        if (node := tree.pages.get(path)) is None:
            node = tree.pages[path] = add(path, addresses.files[path], is_folder=False)
        file = files[path]
        date = _DATE.match(file.updated or "")
        node.source, node.document, node.title = path, document, document.title or node.name
        node.roots, node.updated, node.page_count = file.roots, date[0] if date else None, 1
    # Parents were added before their children, so this goes from the leaves up.
    for node in reversed(tree.folders.values()):
        _sum_up(node)
    return tree


def _sum_up(folder: Node) -> None:
    children = folder.children
    children.sort(key=lambda child: (not child.is_folder, _natural(child.name), child.place))
    for position, child in enumerate(children):
        child.position = position
    folder.page_count += sum(child.page_count for child in children)
    if folder.document is None:
        folder.roots = tuple(dict.fromkeys(root for child in children for root in child.roots))
        folder.updated = max((child.updated for child in children if child.updated), default=None)


@in_memory
def _natural(name: str) -> str:
    """`2-b` sorts before `10-a`."""
    return _NUMBER.sub(lambda number: number[0].zfill(12), fold(name))
