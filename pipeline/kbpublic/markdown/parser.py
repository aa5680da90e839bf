"""The one markdown-it set-up: GitHub's dialect."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin


class _KeepEveryLink(MarkdownIt):
    """Sees `file:` and `javascript:` links too, so that the cut and the site can remove them."""

    def validateLink(self, url: str) -> bool:
        return True


def new_parser() -> MarkdownIt:
    parser = _KeepEveryLink("gfm-like2", {"inline_definitions": True})
    parser.use(footnote_plugin, inline=False)
    return parser


@cache
def shared_parser() -> MarkdownIt:
    """For callers that add no rules of their own."""
    return new_parser()


def parse_blocks(text: str) -> list[Token]:
    """Block structure alone, at a fraction of the cost. Inline tokens have no children."""
    parser = shared_parser()
    tokens: list[Token] = []
    parser.block.parse(text, parser, {}, tokens)
    return tokens
