"""Where a link points, and whether a set of files holds that place."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from kbpublic.base.paths import fold, is_markdown, nfc, parents
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex

# What the cut writes where a link has lost its target.
NOT_PUBLISHED = "[not published]"

_SCHEME = regex(r"[a-zA-Z][a-zA-Z0-9+.-]+:|//")
_FILE_AND_LINE = regex(r"[\w-]++(?:\.[\w-]++)++:\d+(?::\d+)?$")
_ON_A_MACHINE = regex(r"file:|[a-z]:(?:[/\\]|%5c)|\\\\|%5c%5c|~[/\\]", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    """A local target. `path` starts with `../` outside the canon; its top folder is ``."""

    path: str
    fragment: str = ""
    on_a_machine: bool = False


@in_memory
def local_target(page: str, href: str) -> Target | None:
    """Resolve a link of `page` as GitHub does. None for a link to another site."""
    href = href.strip()
    if _ON_A_MACHINE.match(href):
        return Target("../" + unquote(href).replace("\\", "/"), on_a_machine=True)
    if _SCHEME.match(href) and not _FILE_AND_LINE.match(href):
        return None
    address, _, fragment = href.partition("#")
    path = nfc(unquote(address.partition("?")[0])).replace("\\", "/")
    if not path:
        path = page
    elif path.startswith("/"):
        path = posixpath.normpath(path.lstrip("/"))
    else:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
    return Target("" if path == "." else path, nfc(unquote(fragment)))


class PathSet:
    """Files, and the folders that hold pages, found by any spelling of their path."""

    def __init__(self, files: Iterable[str]) -> None:
        self._exact = frozenset(files)
        self._files, self._folders = _by_folded_path(self._exact)

    def file(self, path: str) -> str | None:
        return path if path in self._exact else self._files.get(fold(path))

    def folder(self, path: str) -> str | None:
        return self._folders.get(fold(path))

    def holds(self, path: str) -> bool:
        return self.file(path) is not None or self.folder(path) is not None


@in_memory
def _by_folded_path(paths: frozenset[str]) -> tuple[dict[str, str], dict[str, str]]:
    files: dict[str, str] = {}
    folders = {"": ""}
    for path in sorted(paths):
        files.setdefault(fold(path), path)
        if is_markdown(path):
            for folder in parents(path):
                folders.setdefault(fold(folder), folder)
    return files, folders
