"""Names a page and its headings: the title, and anchors as GitHub makes them."""

import posixpath
import unicodedata
from collections.abc import Iterable, Sequence

from markdown_it.token import Token

from kbpublic.base.paths import nfc
from kbpublic.markdown.front_matter import FrontMatter

_WORDS = frozenset({"text", "text_special", "code_inline", "math_inline", "emoji"})
_IN_SLUGS = frozenset({"Nd", "Nl", "Mn", "Mc", "Me"})


def plain_text(inline: Iterable[Token]) -> str:
    """The words that a reader sees in inline tokens, without markup."""
    return "".join(
        " " if token.type.endswith("break") else token.content
        for token in inline
        if token.type in _WORDS or token.type.endswith("break")
    )


def slugify(heading: str) -> str:
    kept = (
        char
        for char in nfc(heading).lower()
        if char in " -_" or char.isalpha() or unicodedata.category(char) in _IN_SLUGS
    )
    return "".join(kept).replace(" ", "-")


class Slugger:
    """Numbers the repeated headings of one page: `notes`, `notes-1`."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def slug(self, heading: str) -> str:
        first = slug = slugify(heading)
        while slug in self._repeats:
            self._repeats[first] += 1
            slug = f"{first}-{self._repeats[first]}"
        self._repeats[slug] = 0
        return slug


def top_heading_number(tokens: Sequence[Token]) -> int | None:
    """Which heading is the title: the first, or Markdown's first if lesser HTML ones precede it."""
    headings = [token for token in tokens if token.type == "heading_open"]
    if not headings or headings[0].meta.get("is_section"):
        return None
    for number, heading in enumerate(headings):
        if heading.tag == "h1":
            return number
        if heading.markup != "html":
            break
    first, *rest = headings
    opens_page = next(token for token in tokens if token.type != "html_block") is first
    return 0 if opens_page and all(other.tag > first.tag for other in rest) else None


def page_title(path: str, front: FrontMatter, top_heading: str) -> str:
    given = front.get("title")
    return (
        (" ".join(given.split()) if isinstance(given, str) else "") or top_heading or _named(path)
    )


def _named(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    return posixpath.basename(folder) if stem.lower() in ("readme", "index") else stem
