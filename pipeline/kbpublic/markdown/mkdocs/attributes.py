"""Reads attribute lists: `{ #id .class key=value }` after a heading, a block, a link or a fence."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from kbpublic.base.paths import nfc
from kbpublic.base.regex import regex
from kbpublic.markdown.headings import anchors_of

_PAIR = r"""([\w:-]++)=(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s{}"']++))"""
_ITEM = rf"(?:[#.][^\s{{}}#=]++|{_PAIR}|download\b|data-[\w-]++)"
# Python-Markdown takes any braces. Here `{name}` stays text, since it would only vanish.
ATTRIBUTE_LIST = regex(rf"\{{:?[ ]*+(?:{_ITEM}[ ]*+){{1,30}}+\}}")
_PART = regex(rf"{_PAIR}|([#.])([^\s{{}}#=]++)")
_AT_END = regex(rf"(?<=\s){ATTRIBUTE_LIST.pattern}\Z")
_TAKE_A_LIST = frozenset({"image", "link_close", "code_inline", "emoji", "icon", "key_close"})
# Those that Material's stylesheet knows. Any other class could restyle the site.
_CLASSES = frozenset({"md-button", "md-button--primary", "grid", "cards", "card", "lg", "middle"})
_HARMLESS = frozenset({"align", "dir", "height", "id", "lang", "title", "width"})


def attributes_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.push("attribute_list", _after_inline)
    parser.core.ruler.after("block", "attribute_lists", _after_blocks)


def read_attributes(typed: str) -> dict[str, str]:
    given: dict[str, str] = {}
    for name, *values, sign, word in _PART.findall(typed):
        name, value = (name.lower(), "".join(values)) if name else ({"#": "id"}.get(sign), word)
        if name in (None, "class"):
            name, value = "class", f"{given.get('class', '')} {value}".strip()
        given[name] = nfc(value)
    return given


def known_classes(typed: str) -> dict[str, str]:
    kept = " ".join(name for name in typed.split() if name in _CLASSES)
    return {"class": kept} if kept else {}


def _harmless(typed: str) -> dict[str, str]:
    given = read_attributes(typed)
    kept = {name: value for name, value in given.items() if name in _HARMLESS}
    return kept | known_classes(given.get("class", ""))


def _after_inline(state: StateInline, silent: bool) -> bool:
    found = ATTRIBUTE_LIST.match(state.src, state.pos, state.posMax)
    if silent or not found or state.pending or not state.tokens:
        return False
    owner = state.tokens[-1]
    ends_emphasis = owner.type == "text" and owner.content[-1:] in ("*", "_", "~")
    if owner.type not in _TAKE_A_LIST and not ends_emphasis:
        return False
    if owner.type == "link_close":
        owner = next(token for token in reversed(state.tokens) if token.type == "link_open")
    given = _harmless(found[0])
    if anchor := given.pop("id", ""):
        state.push("anchor", "", 0).meta["anchor"] = anchor
    if owner.type == "link_open" and "class" in given:
        owner.meta["class"] = given["class"]
    owner.attrs |= {name: value for name, value in given.items() if name != "class"}
    state.pos = found.end()
    return True


def _after_blocks(state: StateCore) -> None:
    for before, (index, token) in zip([None, *state.tokens], enumerate(state.tokens), strict=False):
        if token.type == "fence":
            _read_fence(token)
        elif before and token.type == "inline" and token.content.endswith("}"):
            _read_last_list(before, token, state.tokens[max(0, index - 2)])


def _read_last_list(opening: Token, inline: Token, parent: Token) -> None:
    """A paragraph's list has a line of its own."""
    found = _AT_END.search(inline.content, max(0, len(inline.content) - 1000))
    if not found:
        return
    above = inline.content[: found.start()].rstrip(" \t")
    if opening.type == "paragraph_open" and not above.endswith("\n"):
        return
    inline.content, given = above.rstrip(), _harmless(found[0])
    if opening.type == "heading_open" and given.get("id"):
        anchors_of(opening).append(given.pop("id"))
    owner = parent if opening.hidden and parent.nesting == 1 else opening
    owner.meta["attributes"] = given | owner.meta.get("attributes", {})


def _read_fence(fence: Token) -> None:
    given = read_attributes(fence.info)
    language = re.match(r"[\w#+.-]*+(?!=)", fence.info.strip())
    classes = [name for name in given.get("class", "").split() if name != "annotate"]
    fence.info = (language and language[0].lstrip(".")) or next(iter(classes), "")
    fence.meta["options"] = given
