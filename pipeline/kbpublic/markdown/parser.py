"""The one markdown-it set-up: GitHub's Markdown, and what a dialect adds to it."""

from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from kbpublic.markdown.bounds import bound_blocks
from kbpublic.markdown.dialects import DEFAULT_DIALECT, DIALECTS
from kbpublic.markdown.emoji_codes import emoji_plugin
from kbpublic.markdown.maths import maths_plugin

_TELLING_TOKENS = frozenset(
    {"paragraph_open", "heading_open", "tr_open", "fence", "code_block", "html_block", "definition"}
    | {"math_block"}
)


class _KeepEveryLink(MarkdownIt):
    """Sees `file:` and `javascript:` links too, so that the cut and the site can remove them."""

    def validateLink(self, url: str) -> bool:
        return True


def new_parser(dialect: str = DEFAULT_DIALECT) -> MarkdownIt:
    parser = _KeepEveryLink("gfm-like2", {"inline_definitions": True})
    parser.use(footnote_plugin, inline=False)
    parser.use(maths_plugin).use(emoji_plugin)
    bound_blocks(parser)
    for plugin in DIALECTS[dialect].plugins:
        parser.use(plugin)
    return parser


@cache
def shared_parser(dialect: str = DEFAULT_DIALECT) -> MarkdownIt:
    """For callers that add no rules of their own."""
    return new_parser(dialect)


def parse_blocks(text: str, dialect: str = DEFAULT_DIALECT) -> list[Token]:
    """Leaf blocks, table rows, footnotes and the source of each heading, at little cost."""
    state = _LeafBlocks(text, dialect)
    state.md.block.tokenize(state, 0, state.lineMax)
    return [token for token in state.tokens if token is not state.blank]


class _LeafBlocks(StateBlock):
    """One blank stands in for every other token, since markdown-it counts on their places."""

    def __init__(self, text: str, dialect: str) -> None:
        super().__init__(text, shared_parser(dialect), {}, [])
        self.blank = Token("", "", 0)

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        is_heading_source = ttype == "inline" and self.tokens[-1].type == "heading_open"
        if is_heading_source or ttype in _TELLING_TOKENS:
            return super().push(ttype, tag, nesting)
        self.level += nesting
        self.tokens.append(self.blank)
        return self.blank
