"""Colours code blocks by Pygments, with the class names that Material styles."""

import re
from collections.abc import Callable, Mapping
from functools import cache

from kbpublic.base.regex import regex
from kbpublic.markdown.weight import Allowance
from kbpublic.site.raw_html import SLOT_MARK, escape

# Some lexers take quadratic time on data dumps, which nobody reads for their colours.
_MAX_CHARACTERS = 50_000
_MAX_LINE = 1_000
_POINTS_A_CHARACTER = 25
_RANGE = regex(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_MAX_RANGES = 100


def can_colour(code: str, language: str, allowance: Allowance) -> bool:
    is_possible = language in _languages() and _is_small(code)
    return is_possible and allowance.spend(_POINTS_A_CHARACTER * len(code))


def code_block(code: str, language: str = "", options: Mapping[str, str] | None = None) -> str:
    """`language` has passed `can_colour`.

    `options` are a MkDocs fence's: `title`, `hl_lines` and `linenums`.
    """
    body = _colouring(language)(code.replace(SLOT_MARK, "\ufffd")) if language else escape(code)
    title = ""
    if options:
        body = _with_lines(body, options.get("hl_lines", ""), options.get("linenums", ""))
        title = options.get("title", "")
    title = title and f'<span class="filename">{escape(title)}</span>'
    return f'<div class="highlight">{title}<pre><code>{body}</code></pre></div>\n'


def _with_lines(body: str, marked: str, first_number: str) -> str:
    """Pygments closes its spans at each line's end, so a line can be wrapped."""
    ranges = [(int(a), int(b or a)) for a, b in _RANGE.findall(marked)[:_MAX_RANGES]]
    first = _RANGE.match(first_number)
    lines = re.findall(r".*\n|.+", body)
    marked_lines = set[int]().union(*(range(a, min(b, len(lines)) + 1) for a, b in ranges))
    for index, line in enumerate(lines):
        if index + 1 in marked_lines:
            lines[index] = f'<span class="hll">{line}</span>'
        if first:
            number = f"{int(first[1]) + index:>{len(str(int(first[1]) + len(lines) - 1))}} "
            lines[index] = f'<span data-linenos="{number}"></span>{lines[index]}'
    return "".join(lines)


def _is_small(code: str) -> bool:
    return len(code) <= _MAX_CHARACTERS and max(map(len, code.split("\n"))) <= _MAX_LINE


@cache
def _languages() -> frozenset[str]:
    """Built-in lexers only, so that the site does not depend on what else is installed."""
    from pygments.lexers import get_all_lexers  # Slow to load, and a rebuild may colour nothing.

    return frozenset(alias for _, aliases, _, _ in get_all_lexers(False) for alias in aliases)


@cache
def _colouring(language: str) -> Callable[[str], str]:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    lexer, formatter = get_lexer_by_name(language, stripnl=False), HtmlFormatter(nowrap=True)
    return lambda code: highlight(code, lexer, formatter)
