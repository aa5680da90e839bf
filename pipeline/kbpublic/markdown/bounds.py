"""Rules that keep markdown-it's time, memory and stack in line with the size of a page.

Each counts work and never reads a clock or the stack, so a page reads alike in every process.
What lies past a bound is shown as typed, never dropped.
"""

from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_core
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_ref

from kbpublic.base.regex import regex
from kbpublic.markdown.weight import SHORT_PAGE, Allowance

_MAX_NESTING = 64
_MAX_BRACKETS = 16
_BLOCK_TOKENS_IN_PAGE = 1_000_000
_MARKS_IN_BLOCK = 50_000
# What each costs, in the points of `weight.py`.
_MARKS = dict.fromkeys("*_~`&\\$", 25) | {"[": 45, "<": 45, "@": 250, "://": 400, "www.": 250}
_SIGNS = _MARKS | dict.fromkeys("\n!#%+-:=>]^{}", 10)
# At each sign, markdown-it may copy the rest of the paragraph.
_COPIED_FOR_A_POINT = 10_000
_TOKENS_IN_CELL = 3
_SPARE = 10_000
_FOOTNOTE_LABEL = regex(r"\[\^[^\] \n]{1,999}+\]")
_OPENS_LABEL = regex(r"!?\[")


def bound_blocks(parser: MarkdownIt) -> None:
    """For every parser, so that the cut and the site see the same blocks."""
    parser.options["maxNesting"] = _MAX_NESTING
    parser.block.ruler.before("table", "too_deep", _too_deep)
    parser.block.ruler.after("blockquote", "runaway", _ends_runaway_block, {"alt": ["blockquote"]})


def bound_tokens(parser: MarkdownIt) -> None:
    """For a parser whose tokens are all kept."""
    parser.block.ruler.before("too_deep", "too_many", _rest_as_typed, {"alt": ["blockquote"]})
    parser.inline.ruler.before("link", "too_deep", _too_many_brackets)
    parser.inline.ruler.at("footnote_ref", _closed_footnote_ref)
    parser.core.ruler.at("inline", _inline_within_bounds)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its nesting limit markdown-it drops the rest of the page, so stop nesting before it."""
    return state.level >= _MAX_NESTING - 4 and rules_block.paragraph(state, start, end, silent)


def _ends_runaway_block(state: StateBlock, _start: int, _end: int, silent: bool) -> bool:
    """Quotes and tables ask this of each line that might continue them.

    Each quote looks ahead over all the unmarked lines below it, and a table pads its short rows.
    """
    if not silent:
        return False
    if state.parentType == "table":
        if "typed_cells" not in state.env:
            state.env["typed_cells"] = state.src.count("|") + 2 * len(state.bMarks)
        typed: int = state.env["typed_cells"]
        return len(state.tokens) > _BLOCK_TOKENS_IN_PAGE + _TOKENS_IN_CELL * typed
    asked: int = state.env.get("unmarked_lines", 0) + 1
    state.env["unmarked_lines"] = asked
    return asked > _SPARE + len(state.bMarks)


def _rest_as_typed(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    cells = state.src.count("|", state.bMarks[start], state.eMarks[start])
    if len(state.tokens) + _TOKENS_IN_CELL * cells <= _BLOCK_TOKENS_IN_PAGE:
        return False
    if not silent:
        token = state.push("code_block", "code", 0)
        token.content = state.getLines(start, end, state.blkIndent, True)
        token.map = [start, end]
        state.line = end
    return True


def _too_many_brackets(state: StateInline, silent: bool) -> bool:
    """Gives up on a label as markdown-it does, but sooner: each `[` costs the depth in time."""
    if silent and state.level > _MAX_BRACKETS and _OPENS_LABEL.match(state.src, state.pos):
        state.pos = state.posMax
        return True
    return False


def _closed_footnote_ref(state: StateInline, silent: bool) -> bool:
    """The plugin alone looks for the `]` to the end of the line, from each `[^`."""
    return bool(_FOOTNOTE_LABEL.match(state.src, state.pos)) and footnote_ref(state, silent)


def _inline_within_bounds(state: StateCore) -> None:
    if "references" in state.env:
        state.env["references"] = _Definitions(state.env["references"], len(state.src))
    parsed = state.tokens
    if len(state.src) > SHORT_PAGE:
        parsed, allowance = [], state.env.get("allowance") or Allowance()
        for token in (token for token in state.tokens if token.type == "inline"):
            marks = sum(map(token.content.count, _MARKS))
            if marks <= _MARKS_IN_BLOCK and allowance.spend(_inline_points(token.content)):
                parsed.append(token)
            else:
                token.children = [Token("text_special", "", 0, content=token.content)]
    rules_core.inline(StateCore(state.src, state.md, state.env, parsed))


def _inline_points(text: str) -> int:
    copying = len(text) // _COPIED_FOR_A_POINT
    return sum(
        text.count(sign) * (points + copying) for sign, points in _SIGNS.items() if sign in text
    )


class _Definitions(dict[str, Any]):
    """Each use of a link definition copies its target and title into the page."""

    def __init__(self, definitions: dict[str, Any], page_size: int) -> None:
        super().__init__(definitions)
        self._left = 100 * _SPARE + 10 * page_size

    def get(self, label: str, default: Any = None) -> Any:
        if found := super().get(label):
            self._left -= len(found["href"]) + len(found["title"])
        return found if found and self._left >= 0 else default
