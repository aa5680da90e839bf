"""Reads Markdown inside an element that has the `markdown` attribute."""

from bisect import bisect_right
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.common.html_re import open_tag
from markdown_it.rules_block import StateBlock

from kbpublic.base.regex import regex
from kbpublic.markdown.comments import Comments
from kbpublic.markdown.html_tags import Tag
from kbpublic.markdown.mkdocs.boxes import push_line, read_inside

_TAG = regex(rf"(?=<([a-zA-Z][a-zA-Z0-9]*)){open_tag}")
_HOLD_NO_BLOCKS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "span", "td", "th", "dt"})
_CAPTIONS = frozenset({"summary", "figcaption"})


def in_html_plugin(parser: MarkdownIt) -> None:
    interrupts = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.before("html_block", "markdown_in_html", _element, {"alt": interrupts})


def _element(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    at = state.bMarks[start] + state.tShift[start]
    found = _TAG.match(state.src, at, state.eMarks[start])
    if not found or state.is_code_block(start):
        return False
    tag, depth = Tag(found[1].lower(), False, found[0]), state.env.get("in_html", 0)
    mode = tag.attributes().get("markdown", "span" if depth and tag.name in _CAPTIONS else "0")
    if mode == "0" or silent:
        return mode != "0"
    if "element_ends" not in state.env:
        state.env["element_ends"] = Comments(state.src).element_ends
    last = bisect_right(state.eMarks, state.env["element_ends"].get(at, at) - 1, start, end)
    if last >= end or any(state.sCount[n] < state.blkIndent for n in _below(state, start, last)):
        last = start  # It is not closed within the list item or the quote.
    inside = list(_below(state, start, last))
    is_one_paragraph = len(inside) == last - start
    if last == start or (is_one_paragraph and (mode == "span" or tag.name in _HOLD_NO_BLOCKS)):
        _push_tags(state, start, last + 1)
    else:
        _push_tags(state, start, start + 1)
        ends_alone = state.src.startswith("</", state.bMarks[last] + state.tShift[last])
        stop = last if ends_alone else last + 1
        # People indent an element's content for looks.
        indent = min((state.sCount[line] for line in inside if line < stop), default=0)
        state.env["in_html"] = depth + 1
        read_inside(state, start + 1, stop, indent)
        state.env["in_html"] = depth
        if ends_alone:
            _push_tags(state, last, last + 1)
    state.line = last + 1
    return True


def _below(state: StateBlock, start: int, last: int) -> Iterator[int]:
    return (line for line in range(start + 1, last + 1) if not state.isEmpty(line))


def _push_tags(state: StateBlock, start: int, end: int) -> None:
    push_line(state, "", state.getLines(start, end, state.blkIndent, False).strip(), [start, end])
