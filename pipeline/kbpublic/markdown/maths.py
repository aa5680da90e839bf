"""Tells formulas from prices and shell variables, for the parser and the cut's scan alike.

mdit-py-plugins' `dollarmath` takes `$HOME/$USER` for a formula, and its rule cannot be asked about
a place in the source, which is what the scan needs.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from kbpublic.base.regex import regex

_MAX_LINES = 200
_FORMULA = regex(
    r"""(?<!\$)\$\$(?P<display>(?:\\.|[^\\$`]|\$(?!\$))++)\$\$(?!\$)
    | (?<![A-Za-z0-9])\$(?![\s)\],.;:/"'*])(?P<inline>(?:\\.|[^\\$`])++)(?<![\s/(])\$
      (?:(?![A-Za-z0-9_({])|(?=(?:th|s)\b))""",
    re.VERBOSE | re.DOTALL,
)
_IN_BACKTICKS = regex(r"\$`(?P<inline>[^`]++)`\$")
_LATEX = regex(r"[\\^_={]")
_WORD_AFTER_PRICE = regex(r"[\s(/](?:[^\W\d_]{3}|(?:or|to|in|vs|US)\b|[а-яё])", re.I)
# A comment, a tag with an address, or a link to what is plainly a file or a site.
_MARKUP = regex(
    r"""<!--|<\w[^<>]*\s(?:href|src)\w*=|\]\(\s*+(?:<|\.{0,2}/|[^()]*?(?:\.[a-z]\w|:/|\s"))""", re.I
)


def formula_at(text: str, start: int, end: int) -> re.Match[str] | None:
    found = _FORMULA.match(text, start, end)
    if found is None:
        return None
    latex = found["display"] or found["inline"]
    may_be_price = latex[0].isdigit() or latex[0] in " ,"
    is_prose = may_be_price and not _LATEX.search(latex) and _WORD_AFTER_PRICE.search(latex)
    return None if is_prose or latex.isspace() or _MARKUP.search(latex) else found


def maths_plugin(parser: MarkdownIt) -> None:
    """Adds `math_inline` and `math_block`. `content` is as typed, and `info` the LaTeX."""
    parser.inline.ruler.before("escape", "math_inline", _inline)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "math_block", _block, {"alt": interrupts})


def _inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "$":
        return False
    place = (state.src, state.pos, state.posMax)
    found = _IN_BACKTICKS.match(*place) or formula_at(*place)
    if found is None:
        return False
    if not silent:
        token = state.push("math_inline", "", 0)
        token.content, token.info = found[0], found[found.lastgroup or 0]
        token.markup = "$$" if found.lastgroup == "display" else "$"
    state.pos = found.end()
    return True


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    opening = state.bMarks[start] + state.tShift[start]
    if not state.src.startswith("$$", opening) or state.is_code_block(start):
        return False
    for last in range(start, min(end, start + _MAX_LINES)):
        if state.isEmpty(last) or state.sCount[last] < state.blkIndent:
            return False
        if "$$" in state.src[max(opening + 2, state.bMarks[last]) : state.eMarks[last]]:
            break
    # It may be the closing of a formula that began within the paragraph above.
    if silent and state.src.count("$$", state.bMarks[state.line], opening) % 2:
        return False
    typed = state.getLines(start, last + 1, state.blkIndent, False).strip()
    found = formula_at(typed, 0, len(typed))
    if found is None or found.end() < len(typed):
        return False
    if not silent:
        token = state.push("math_block", "", 0)
        token.content, token.info, token.markup = typed, found["display"], "$$"
        token.map = [start, last + 1]
        state.line = last + 1
    return True
