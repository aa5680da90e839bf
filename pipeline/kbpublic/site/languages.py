"""Each page's language, and its versions in the others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kbpublic.base.languages import Version, version_of
from kbpublic.base.paths import fold, parents
from kbpublic.base.pure import in_memory
from kbpublic.site.settings import dominant_language
from kbpublic.site.tree import Node, Tree
from kbpublic.slice.model import PublicFile


@dataclass(frozen=True)
class Choice:
    """One language of a page's switch. Without a translation, it leads to that language's start."""

    language: str
    name: str
    node: Node
    is_version: bool


class Languages:
    """A language counts once the site declares it, or has one page in it and in another."""

    def __init__(
        self, tree: Tree, files: Mapping[str, PublicFile], own: str, declared: Mapping[str, str]
    ) -> None:
        """`own` is the language of a page that names none. `declared` has names by language."""
        self.own, self._tree = own, tree
        named = _versions(tuple(tree.pages), tuple(declared))
        groups: dict[str, dict[str, Node]] = defaultdict(dict)
        for path, (language, original) in named.items():
            groups[original].setdefault(language, tree.pages[path])
        for path, node in tree.pages.items() if groups else ():
            if path not in named and (group := groups.get(fold(path))):
                # Beside `a.en.md` on an English site, `a.md` is in some other language.
                group.setdefault(dominant_language([files[path]]) if own in group else own, node)
        pairs = [group for group in groups.values() if len(group) > 1]
        found_in_pairs = sorted({language for group in pairs for language in group})
        self.names = {
            language: declared.get(language) or _own_name(language)
            for language in (*declared, *found_in_pairs)
        }
        self._versions = {node: group for group in pairs for node in group.values()}
        self._of = {
            node: language
            for group in groups.values()
            for language, node in group.items()
            if language in self.names
        }
        for path, folder in tree.folders.items() if self.names else ():
            version = version_of(f"{path}/index.md", declared)
            if folder.document is None and version and version.language in self.names:
                self._of[folder] = version.language
        self._homes = {language: self._start(language) for language in self.names}

    def of(self, node: Node) -> str:
        return self._of.get(node, self.own)

    def version(self, node: Node, language: str) -> Node:
        """The page itself, where it has no translation."""
        return self._versions.get(node, {}).get(language, node)

    def home(self, language: str) -> Node:
        return self.version(self._tree.home, language)

    def choices(self, node: Node) -> list[Choice]:
        """Empty on a site of one language."""
        versions = {self.of(node): node, **self._versions.get(node, {})}
        return [
            Choice(language, name, versions.get(language, start), language in versions)
            for language, name in self.names.items()
            if len(self.names) > 1 and (start := self._homes[language] or versions.get(language))
        ]

    def replaced_in(self, language: str) -> set[Node]:
        """What a reader of this language has in his own: such pages, and folders of them alone."""
        hidden = {node for node in self._versions if self.version(node, language) is not node}
        for folder in reversed(self._tree.folders.values()):
            if not hidden.issuperset(folder.children):
                hidden.discard(folder)
            elif folder.children and folder.document is None:
                hidden.add(folder)
        return hidden

    def plugin_paths(self, declared: Mapping[str, str]) -> Iterator[tuple[str, Node]]:
        """Where the i18n plugin serves pages: every one under each language, translated or not."""
        for path, node in self._tree.pages.items() if len(declared) > 1 else ():
            version = version_of(path, declared)
            original = path if version is None else _without_language(path, version.original)
            for language in declared if self.of(node) == self.own else (self.of(node),):
                folder = "" if language == self.own else f"{language}/"
                yield folder + original, self.version(node, language)

    def _start(self, language: str) -> Node | None:
        if self.of(home := self.home(language)) == language:
            return home
        nodes = (node for node, its in self._of.items() if its == language)
        return min(nodes, key=lambda node: (len([*parents(node.place)]), node.place), default=None)


@in_memory
def _versions(paths: tuple[str, ...], declared: tuple[str, ...]) -> dict[str, Version]:
    return {path: found for path in paths if (found := version_of(path, declared))}


def _without_language(path: str, folded: str) -> str:
    """The folded original, in the path's own case."""
    at = next(n for n in range(len(path) + 1) if not folded.startswith(fold(path[: n + 1])))
    return path[:at] + path[at + len(path) - len(folded) :]


def _own_name(language: str) -> str:
    from babel import Locale, UnknownLocaleError  # A site of one language has no use for it.

    try:
        name = Locale.parse(language, sep="-").get_display_name() or language
    except (ValueError, UnknownLocaleError):
        return language
    return name[0].upper() + name[1:]
