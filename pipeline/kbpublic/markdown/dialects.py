"""The dialects of Markdown, by the name that the `dialect` setting gives.

The cut's scan and every reader build their parser from the same entry, so they read a page alike.
A dialect travels as its name, which is part of each cache key.
"""

from collections.abc import Callable
from dataclasses import dataclass

from markdown_it import MarkdownIt

from kbpublic.markdown.mkdocs.plugin import mkdocs_plugin
from kbpublic.markdown.obsidian import obsidian_plugin

DEFAULT_DIALECT = "github"


@dataclass(frozen=True)
class Dialect:
    """`plugins` add to GitHub's Markdown. With `links_by_name`, the cut resolves wikilinks."""

    plugins: tuple[Callable[[MarkdownIt], None], ...] = ()
    links_by_name: bool = False
    # A link may start at the page's address, `a/b/` for `a/b.md`.
    links_by_address: bool = False
    has_attribute_lists: bool = False
    # The plugins read MkDocs' indented blocks, so the scan need not guess at them.
    has_boxes: bool = False
    has_snippets: bool = False


DIALECTS = {
    DEFAULT_DIALECT: Dialect(),
    "obsidian": Dialect((obsidian_plugin,), links_by_name=True),
    "mkdocs": Dialect(
        (mkdocs_plugin,),
        links_by_address=True,
        has_attribute_lists=True,
        has_boxes=True,
        has_snippets=True,
    ),
}
