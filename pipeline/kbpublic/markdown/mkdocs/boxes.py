"""Reads admonitions (`!!!`), details (`???`) and content tabs (`===`): a line, then indented text.

mdit-py-plugins' `admon` has no tabs, and ends a box at two blank lines, where MkDocs goes on.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from kbpublic.base.regex import regex

_OPENING = regex(
    r"""(?P<sign>!!!|\?\?\?\+?|===[!+]{0,2}(?=[ ]++["']))[ ]*+(?P<kinds>(?:\w[\w-]*+[ ]*+)*+)
    (?:(?P<quote>["'])(?P<title>.*)(?P=quote))?[ \t]*+""",
    re.VERBOSE,
)
_INDENT = 4
# An author's word becomes a class only if Material draws it, so that none restyles the site.
_CLASSES = {
    *("note", "abstract", "info", "tip", "success", "question", "warning", "failure", "danger"),
    *("bug", "example", "quote", "inline", "end"),
}
_FORMER_NAMES = {
    **{"summary": "abstract", "tldr": "abstract", "todo": "info", "hint": "tip", "cite": "quote"},
    **{"important": "tip", "check": "success", "done": "success", "help": "question"},
    **{"faq": "question", "caution": "warning", "attention": "warning", "error": "danger"},
    **{"fail": "failure", "missing": "failure"},
}
# MkDocs wants quotes around a title. Without them a box is still meant, with prose inside.
_LOOSE_OPENING = regex(
    rf"(?P<sign>!!!|\?\?\?\+?) *+(?P<kinds>(?i:{'|'.join(sorted({*_CLASSES, *_FORMER_NAMES}))}))"
    r"\b[: \t]*+(?P<title>.+)"
)


def box_plugin(parser: MarkdownIt) -> None:
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "box", _box, {"alt": interrupts})


def push_line(state: StateBlock, tag: str, text: str, lines: list[int]) -> Token:
    """Adds inline text that the cut's scan takes for a paragraph."""
    opening = state.push("paragraph_open", tag, 1)
    opening.map = lines
    inline = state.push("inline", "", 0)
    inline.content, inline.map, inline.children = text, lines, []
    state.push("paragraph_close", tag, -1)
    return opening


def read_inside(state: StateBlock, start: int, end: int, indent: int) -> None:
    outer = state.blkIndent, state.lineMax, state.parentType
    state.blkIndent, state.lineMax, state.parentType = indent, end, "box"
    state.md.block.tokenize(state, start, end)
    state.blkIndent, state.lineMax, state.parentType = outer


def _box(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    place = (state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start])
    line = _OPENING.fullmatch(*place) or _LOOSE_OPENING.fullmatch(*place)
    if not line or not (line["kinds"] or line["title"]) or state.is_code_block(start):
        return False
    if silent:
        return True
    indent, stop = state.sCount[start] + _INDENT, start + 1
    for number in range(start + 1, end):
        if not state.isEmpty(number):
            if state.sCount[number] < indent:
                break
            stop = number + 1
    closings = (_open_tab if line["sign"][0] == "=" else _open_admonition)(state, line, start)
    read_inside(state, start + 1, stop, indent)
    for kind, tag in closings:
        state.push(kind, tag, -1)
    state.line = stop
    if line["sign"][0] == "=":
        state.env["tabs_end"][len(state.tokens)] = state.env["tabs"].pop()
    return True


def _open_admonition(state: StateBlock, line: re.Match[str], start: int) -> list[tuple[str, str]]:
    kinds, folds = line["kinds"].lower().split(), line["sign"] != "!!!"
    looks = [look for kind in kinds if (look := _FORMER_NAMES.get(kind, kind)) in _CLASSES]
    tag = "details" if folds else "div"
    box = state.push("box_open", tag, 1)
    box.meta["own_attributes"] = {"class": " ".join(looks if folds else ["admonition", *looks])}
    box.meta["own_attributes"] |= {"open": ""} if "+" in line["sign"] else {}
    title = kinds[0].capitalize() if line["title"] is None else line["title"]
    if folds:
        push_line(state, "summary", title or kinds[0].capitalize(), [start, start + 1])
    elif title:
        opening = push_line(state, "p", title, [start, start + 1])
        opening.meta["own_attributes"] = {"class": "admonition-title"}
    return [("box_close", tag)]


def _open_tab(state: StateBlock, line: re.Match[str], start: int) -> list[tuple[str, str]]:
    """A set of tabs is a group of radio buttons, which needs no script and takes arrow keys."""
    first = state.env.setdefault("tabs_end", {}).pop(len(state.tokens), None)
    if first is not None and "!" not in line["sign"]:
        state.tokens.pop()  # The closing of the set above, which this tab joins.
        state.level += 1
    else:
        first = None
        state.push("tabs_open", "div", 1).meta["own_attributes"] = {"class": "kb-tab-set"}
    label = push_line(state, "label", line["title"], [start, start + 1])
    if first is None:
        first = label
        state.env["tab_sets"] = state.env.get("tab_sets", 0) + 1
        label.meta |= {"tabs": state.env["tab_sets"], "checked": True}
    else:
        label.meta |= {"tabs": first.meta["tabs"], "checked": "+" in line["sign"]}
        first.meta["checked"] &= not label.meta["checked"]
    state.env.setdefault("tabs", []).append(first)
    state.push("tab_open", "div", 1).meta["own_attributes"] = {"class": "kb-tab"}
    return [("tab_close", "div"), ("tabs_close", "div")]
