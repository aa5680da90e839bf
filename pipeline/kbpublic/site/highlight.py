"""Colours code blocks by Pygments, with the class names that Material styles."""

from functools import cache

import pygments
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from kbpublic.site.raw_html import SLOT_MARK, escape

# Some lexers take quadratic time on data dumps, which nobody reads for their colours.
_MAX_CHARACTERS = 50_000
_MAX_LINE = 1_000
_FORMATTER = HtmlFormatter(nowrap=True)


def code_block(code: str, language: str = "") -> str:
    if language in _languages() and _is_small(code):
        body = pygments.highlight(code.replace(SLOT_MARK, "\ufffd"), _lexer(language), _FORMATTER)
    else:
        body = escape(code)
    return f'<div class="highlight"><pre><code>{body}</code></pre></div>\n'


def _is_small(code: str) -> bool:
    return len(code) <= _MAX_CHARACTERS and max(map(len, code.split("\n"))) <= _MAX_LINE


@cache
def _languages() -> frozenset[str]:
    """Built-in lexers only, so that the site does not depend on what else is installed."""
    return frozenset(alias for _, aliases, _, _ in get_all_lexers(False) for alias in aliases)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)
