"""The shared parser, adjusted so that a reader loses no text and gets no false link."""

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_core
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex
from kbpublic.markdown.bounds import bound_tokens
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.front_matter import FrontMatter, read_front_matter
from kbpublic.markdown.headings import name_headings, split_html_headings
from kbpublic.markdown.html_tags import ALLOWED_TAGS
from kbpublic.markdown.parser import new_parser
from kbpublic.markdown.weight import Allowance

_BLOCK_START = regex(r"<!--|</?([a-zA-Z][a-zA-Z0-9-]*)")
_SIGNS_OF_AN_ADDRESS = ("://", "www.", "@")
_ADDRESS_END = regex(r"\s|~~|~[.,;:!?)]*+(?:\s|\Z)|\Z")
_TOO_LONG_FOR_A_HOST = regex(r"[^\s/?#]{256}")


def parse_page(
    text: str, dialect: str = DEFAULT_DIALECT, allowance: Allowance | None = None
) -> tuple[FrontMatter, list[Token]]:
    """A page's front matter and tokens, whatever the page holds. Too heavy a page is one block."""
    try:
        front = read_front_matter(text)
    except UnreadableError:
        # The cut refuses such a page. Anywhere else, it is read as it stands.
        front = FrontMatter()
    body, allowance = text[front.end :], allowance or Allowance.of(text)
    if not allowance.left:
        lines = [0, body.count("\n") + 1]
        return front, [Token("code_block", "code", 0, map=lines, content=body, block=True)]
    return front, _reader_parser(dialect).parse(body, {"allowance": allowance})


def parse_inline(source: str, dialect: str = DEFAULT_DIALECT) -> list[Token]:
    return _reader_parser(dialect).parseInline(source)[0].children or []


@cache
def _reader_parser(dialect: str) -> MarkdownIt:
    parser = new_parser(dialect)
    bound_tokens(parser)
    interrupts = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", _allowed_html_block, {"alt": interrupts})
    parser.core.ruler.at("linkify", _linkify_likely_blocks)
    parser.core.ruler.after("text_join", "html_headings", split_html_headings)
    parser.core.ruler.push("anchors", name_headings)
    assert parser.linkify is not None
    match_at_start = parser.linkify.match_at_start
    # As on GitHub, an address ends before the tildes that strike it out.
    parser.linkify.match_at_start = lambda text: match_at_start(_up_to_tildes(text))
    # `README.md` and `foo.py` are valid host names. GitHub asks for a scheme or `www.`.
    parser.linkify.set({"fuzzy_link": False})
    parser.linkify.add("//", None)
    parser.linkify.add("www.", {"validate": _www_length, "normalize": _add_scheme})
    return parser


def _allowed_html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that opens with `<title>` or `<slug>` is prose, and so are the lines after it."""
    opening = _BLOCK_START.match(state.src, state.bMarks[start] + state.tShift[start])
    if not opening or (opening[1] and opening[1].lower() not in ALLOWED_TAGS):
        return False
    return rules_block.html_block(state, start, end, silent)


def _linkify_likely_blocks(state: StateCore) -> None:
    """linkify-it's own first test is a slow expression; most blocks need not meet it."""
    likely = [
        token
        for token in state.tokens
        if token.children and any(sign in token.content for sign in _SIGNS_OF_AN_ADDRESS)
    ]
    rules_core.linkify(StateCore(state.src, state.md, state.env, likely))


def _up_to_tildes(text: str) -> str:
    end = _ADDRESS_END.search(text)
    return text[: end.start()] if end else text


def _www_length(linkify: Any, text: str, position: int) -> int:
    if _TOO_LONG_FOR_A_HOST.match(text, position):
        return 0
    found = _host_and_path(linkify.re["src_host_port_strict"] + linkify.re["src_path"]).match(
        text, position
    )
    return len(found[0]) if found else 0


@cache
def _host_and_path(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _add_scheme(_linkify: Any, match: Any) -> None:
    match.url = "http://" + match.url
