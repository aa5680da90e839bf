"""Finds the file that a link means when it leaves out `.md`, or starts at its page's address."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbpublic.markdown.targets import PathSet, Target, local_target

_FOLDER_PAGES = ("README.md", "index.md")


class ShortLinks:
    def __init__(self, public: Iterable[str], every_path: Iterable[str]) -> None:
        self._public, self.every = PathSet(public), PathSet(every_path)

    def from_file(self, page: str, href: str) -> Target | None:
        return self._of(False, page, href)

    def by_address(self, page: str, href: str) -> Target | None:
        return self._of(True, page, href)

    def _of(self, by_address: bool, page: str, href: str) -> Target | None:
        """None for a link that is right as it is, or that means nothing published.

        The first reading that the canon holds decides, so none lands on a withheld file's namesake.
        """
        target = local_target(page, href)
        if target is None or self.every.file(target.path):
            return None
        for path in self._readings(target, _from_address(page, href) if by_address else None):
            if self.every.file(path):
                found = self._public.file(path)
                return replace(target, path=found) if found else None
        return None

    def _readings(self, from_file: Target, from_address: Target | None) -> Iterator[str]:
        if from_address:
            yield from _files_at(from_address.path)
        if self._public.folder(from_file.path) is None:
            yield from _files_at(from_file.path)


def _from_address(page: str, href: str) -> Target | None:
    """MkDocs leaves such a link to the browser. One with `.md` it reads from the file."""
    stem, _ = posixpath.splitext(page)
    is_folder_page = posixpath.basename(page) in _FOLDER_PAGES
    target = local_target(page if is_folder_page else f"{stem}/index.md", href)
    return None if target is None or target.path.endswith(".md") else target


def _files_at(path: str) -> tuple[str, ...]:
    return path, *(posixpath.join(path, name) for name in _FOLDER_PAGES), f"{path}.md"
