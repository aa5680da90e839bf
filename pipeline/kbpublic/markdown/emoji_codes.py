"""Reads codes such as `:rocket:`."""

from collections.abc import Callable
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from kbpublic.base.regex import regex

_CODE = regex(r"(?<![^\W_]):[a-z0-9_+-]{1,80}+:(?![^\W_])")


def emoji_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.push("emoji", code_rule("emoji", _emoji))


def code_rule(kind: str, meaning: Callable[[str], str]) -> Callable[[StateInline, bool], bool]:
    """Makes a rule for the codes that have a meaning. The token's `markup` is the code."""

    def rule(state: StateInline, silent: bool) -> bool:
        code = _CODE.match(state.src, state.pos, state.posMax)
        # As in `std::x::y`.
        if not code or state.pending.endswith(":") or not (meant := meaning(code[0])):
            return False
        if not silent:
            token = state.push(kind, "", 0)
            token.markup = code[0]
            token.content, token.info = (meant, "") if kind == "emoji" else ("", meant)
        state.pos = code.end()
        return True

    return rule


@lru_cache(maxsize=4096)
def _emoji(code: str) -> str:
    import emoji  # Its table takes a while to load, and most pages have no code.

    shown = emoji.emojize(code, language="alias")
    return "" if shown == code else shown
