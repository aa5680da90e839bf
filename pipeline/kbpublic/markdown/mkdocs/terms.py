"""Reads definition lists, in which Python-Markdown lets several terms share a definition."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.deflist import deflist_plugin

from kbpublic.base.regex import regex
from kbpublic.markdown.mkdocs.boxes import push_line

_MORE_TERMS = regex(r"(?:[ \t>]*+(?!```|[-*+] )[\w`*\[].*+\n){2,10}+[ \t>]*+:[ \t]")


def terms_plugin(parser: MarkdownIt) -> None:
    parser.use(deflist_plugin)
    parser.block.ruler.after("deflist", "earlier_term", _earlier_term)


def _earlier_term(state: StateBlock, start: int, end: int, _silent: bool) -> bool:
    first = state.bMarks[start] + state.tShift[start]
    if not _MORE_TERMS.match(state.src, first, state.eMarks[end - 1]):
        return False
    state.push("dl_open", "dl", 1)
    push_line(state, "dt", state.src[first : state.eMarks[start]].strip(), [start, start + 1])
    state.push("dl_close", "dl", -1)
    state.line = start + 1
    return True
