"""The dialects of Markdown, by the name that the `dialect` setting gives.

The cut's scan and every reader build their parser from the same entry, so they read a page alike.
A dialect travels as its name, which is part of each cache key.
"""

from collections.abc import Callable
from dataclasses import dataclass

from markdown_it import MarkdownIt

from kbpublic.markdown.obsidian import obsidian_plugin

DEFAULT_DIALECT = "github"


@dataclass(frozen=True)
class Dialect:
    """`plugins` add to GitHub's Markdown. With `links_by_name`, the cut resolves wikilinks."""

    plugins: tuple[Callable[[MarkdownIt], None], ...] = ()
    links_by_name: bool = False


DIALECTS = {
    DEFAULT_DIALECT: Dialect(),
    "obsidian": Dialect((obsidian_plugin,), links_by_name=True),
}
