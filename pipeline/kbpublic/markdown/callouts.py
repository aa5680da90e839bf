"""Reads Obsidian's callouts: quotes that open with `[!type]`, then `+` or `-`, then a title."""

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

from kbpublic.base.regex import regex

_OPENING = regex(r">[ \t]{0,3}(\[!([^\[\]|\n]{1,99})(?:\|[^\]\n]{0,999})?\](?!\()([+-]?))")
# Material has a look for each of these. Obsidian shows a type that it does not know as a note.
_LOOKS = {
    name: names[0]
    for names in (
        ("abstract", "summary", "tldr"),
        ("info", "todo"),
        ("tip", "hint", "important"),
        ("success", "check", "done"),
        ("question", "help", "faq"),
        ("warning", "caution", "attention"),
        ("failure", "fail", "missing"),
        ("danger", "error"),
        ("bug",),
        ("example",),
        ("quote", "cite"),
    )
    for name in names
}


def callout_plugin(parser: MarkdownIt) -> None:
    parser.options["alerts"] = False
    parser.block.ruler.before("blockquote", "callout", _callout)
    parser.block.ruler.before("table", "callout_title", _title)


def _callout(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    opening = _OPENING.match(state.src, state.bMarks[start] + state.tShift[start])
    if not opening:
        return False
    first = len(state.tokens)
    state.env["callout"] = opening
    is_quote = rules_block.blockquote(state, start, end, silent)
    state.env.pop("callout", None)
    if is_quote and not silent:
        look, fold = _LOOKS.get(opening[2].strip().lower(), "note"), opening[3]
        box = state.tokens[first]
        box.tag = state.tokens[-1].tag = "details" if fold else "div"
        box.meta["own_attributes"] = {"class": look if fold else f"admonition {look}"}
        box.meta["own_attributes"] |= {"open": ""} if fold == "+" else {}
    return is_quote


def _title(state: StateBlock, start: int, end: int, _silent: bool) -> bool:
    """Takes the first line, so that a table, a list or a rule may follow it directly."""
    opening = state.env.pop("callout", None)
    if not opening:
        return False
    tag = "summary" if opening[3] else "p"
    token = state.push("paragraph_open", tag, 1)
    token.map = [start, start + 1]
    token.meta["own_attributes"] = {} if opening[3] else {"class": "admonition-title"}
    title = state.push("inline", "", 0)
    typed = state.src[opening.end() : state.eMarks[start]].strip()
    title.content, title.children = typed or opening[2].replace("-", " ").capitalize(), []
    state.push("paragraph_close", tag, -1)
    state.line = start + 1
    if state.line < end:
        # A line without its `>` goes on with the quote, as it would after a paragraph.
        state.sCount[state.line] = max(0, state.sCount[state.line])
    return True
