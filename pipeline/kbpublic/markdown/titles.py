"""A page's title: from its front matter, its top heading, or its file name."""

import posixpath
from collections.abc import Sequence

from markdown_it.token import Token

from kbpublic.markdown.front_matter import FrontMatter


def has_top_heading(tokens: Sequence[Token]) -> bool:
    """Whether the first heading is an `h1`, or opens the page and outranks all the others."""
    headings = [token for token in tokens if token.type == "heading_open"]
    if not headings:
        return False
    first, *rest = headings
    opens_page = next(token for token in tokens if token.type != "html_block") is first
    return first.tag == "h1" or (opens_page and all(other.tag > first.tag for other in rest))


def page_title(path: str, front: FrontMatter, top_heading: str) -> str:
    given = front.get("title")
    return (
        (" ".join(given.split()) if isinstance(given, str) else "") or top_heading or _named(path)
    )


def _named(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    return posixpath.basename(folder) if stem.lower() in ("readme", "index") else stem
