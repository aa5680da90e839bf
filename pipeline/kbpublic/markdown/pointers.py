"""Reads and writes `kb://ID/PATH`, the address of a file in a named root."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import KNOWLEDGE, fold, nfc
from kbpublic.base.regex import regex
from kbpublic.markdown.front_matter import front_source, read_front_matter

MOVED_TO = "moved_to"

# A mistyped one counts too, since it names its page just as well.
_POINTER = regex(r"kb:/*([^/#?]*)/*([^#?]*)[^#]*#?(.*)", re.IGNORECASE | re.DOTALL)
_MOVED_TO = regex(MOVED_TO, re.IGNORECASE)


@dataclass(frozen=True)
class Pointer:
    root: str
    path: str
    fragment: str = ""

    @property
    def paths(self) -> tuple[str, ...]:
        """From the root's top, as search prints it, then from its `knowledge/`."""
        if fold(f"{self.path}/").startswith(KNOWLEDGE):
            return self.path, KNOWLEDGE + self.path
        return self.path, posixpath.normpath(KNOWLEDGE + self.path)

    @property
    def url(self) -> str:
        return f"kb://{quote(self.root)}/{with_fragment(self.path, self.fragment)}"


def parse_pointer(href: str) -> Pointer | None:
    found = _POINTER.fullmatch(href.strip())
    if found is None:
        return None
    root, path, fragment = (nfc(unquote(part)) for part in found.groups())
    return Pointer(root.casefold(), posixpath.normpath(path.replace("\\", "/")), fragment)


def moved_to(page: str) -> Pointer | None:
    """Where a page's front matter says that it has gone."""
    try:
        may_say = _MOVED_TO.search(front_source(page))
        value = read_front_matter(page).get(MOVED_TO) if may_say else None
    except UnreadableError:
        return None
    if isinstance(value, list) and value:
        value = value[0]
    return parse_pointer(value.strip("<>` \n")) if isinstance(value, str) else None


def with_fragment(path: str, fragment: str) -> str:
    return quote(path) + (f"#{quote(fragment)}" if fragment else "")
