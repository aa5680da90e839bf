"""Reads `==highlights==`, which pair up as emphasis does."""

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter

_MARKER = ord("=")


def highlight_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("emphasis", "highlight", _delimiter)
    parser.inline.ruler2.before("emphasis", "highlight", _pair_up)


def _delimiter(state: StateInline, silent: bool) -> bool:
    if silent or not state.src.startswith("==", state.pos, state.posMax):
        return False
    run = state.scanDelims(state.pos, True)
    state.push("text", "", 0).content = "=" * run.length
    if run.length == 2:
        at = len(state.tokens) - 1
        state.delimiters.append(Delimiter(_MARKER, 0, at, -1, run.can_open, run.can_close))
    state.pos += run.length
    return True


def _pair_up(state: StateInline) -> None:
    nested = (meta["delimiters"] for meta in state.tokens_meta if meta and "delimiters" in meta)
    for delimiters in (state.delimiters, *nested):
        for opening in delimiters:
            if opening.marker == _MARKER and opening.end != -1:
                for each, nesting in ((opening, 1), (delimiters[opening.end], -1)):
                    token = state.tokens[each.token]
                    token.type = "mark_open" if nesting == 1 else "mark_close"
                    token.tag, token.content = "mark", ""
                    token.nesting = 1 if nesting == 1 else -1
