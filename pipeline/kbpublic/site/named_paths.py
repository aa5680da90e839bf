"""Finds the page that a path in backticks names, if it names exactly one."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown, nfc
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex
from kbpublic.markdown.targets import PathSet
from kbpublic.site.tree import Node, Tree

_LINE_NUMBERS = regex(r":\d{1,7}(?:[-:]\d{1,7})?$")
_LONGEST_PATH = 1000
# In prose these mostly mean "a README", of any project.
_COMMON_NAMES = ("readme.md", "index.md")


class NamedPaths:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._paths = PathSet(tree.pages)
        self._by_name = _by_name(tuple(tree.pages))

    def find(self, page_path: str, code: str) -> tuple[Node, str] | None:
        """The page, and the fragment that follows its path."""
        if len(code) > _LONGEST_PATH or ("." not in code and "/" not in code and "\\" not in code):
            return None
        text = _LINE_NUMBERS.sub("", nfc(code).strip().replace("\\", "/"))
        path, _, fragment = (text, "", "") if is_markdown(text) else text.partition("#")
        if is_markdown(path):
            found = self._pages(posixpath.dirname(page_path), path)
        # One name alone, such as `templates/`, is as likely a folder of some code project.
        elif path.endswith("/") and "/" in path.strip("/"):
            readings = _readings(posixpath.dirname(page_path), path)
            found = {node for path in readings if (node := self._tree.folders.get(fold(path)))}
        else:
            return None
        return (found.pop(), fragment) if len(found) == 1 else None

    def _pages(self, folder: str, path: str) -> set[Node]:
        files = [self._paths.file(reading) for reading in _readings(folder, path)]
        # Only beside a page in a folder of its own topic is such a name more than a guess.
        if fold(path) in _COMMON_NAMES and (not files[0] or f"{folder}/" in ("/", KNOWLEDGE)):
            return set()
        # Two namesakes are enough to show that a bare name is not unique.
        found = [file for file in files if file] or self._by_name.get(fold(path), [])[:2]
        return {self._tree.pages[file] for file in found}


@in_memory
def _by_name(paths: tuple[str, ...]) -> Mapping[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        found[fold(posixpath.basename(path))].append(path)
    return dict(found)


def _readings(folder: str, path: str) -> list[str]:
    if path.startswith(("./", "../")):
        starts = [folder]
    else:
        starts = ["", KNOWLEDGE] if path.startswith("/") else [folder, KNOWLEDGE, ""]
    return [posixpath.normpath(posixpath.join(start, path.lstrip("/"))) for start in starts]
