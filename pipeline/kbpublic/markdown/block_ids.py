"""Reads Obsidian's block ids: `^id` at the end of a block, or alone below it."""

import re

from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from kbpublic.base.regex import regex

BLOCK_ID = regex(r"(?:(?<!\S)|(?<=\]\]))(\^[a-zA-Z0-9-]++)[ \t]*+$", re.MULTILINE)
BLOCK_ANCHOR = "block_anchor"


def anchor_blocks(state: StateCore) -> None:
    """Moves each id to a token before its block, or at the start of its list item."""
    kept: list[Token] = []
    anchors: dict[int, list[str]] = {}
    items: list[int] = []
    top = previous_top = row = 0
    dropping = ""
    for token in state.tokens:
        if dropping:
            dropping = "" if token.type == dropping else dropping
            continue
        if token.level == 0 and token.nesting >= 0:
            previous_top, top = top, len(kept)
        kept.append(token)
        if token.type == "list_item_open":
            items.append(len(kept))
        elif token.type == "list_item_close":
            items.pop()
        elif token.type == "tr_open":
            row = len(kept) - 1
        elif token.type == "inline" and (name := _take_id(token)):
            place, opening = items[-1] if items else top, kept[-2:][0]
            if not token.content and opening.type == "td_open" and row == len(kept) - 3:
                # Directly below a table, the id was read as one more row.
                kept[row:], dropping = [], "tr_close"
            elif not token.content and opening.type == "paragraph_open":
                kept[-2:], dropping = [], "paragraph_close"
                if opening.level == 0:
                    place = top = previous_top
            anchors.setdefault(place, []).append(name)
    if anchors and not state.inlineMode:
        state.tokens = []
        for index, token in enumerate(kept):
            state.tokens += (*map(_anchor, anchors.get(index, ())), token)


def _take_id(inline: Token) -> str:
    text = inline.content
    found = BLOCK_ID.search(text, text.rfind("\n") + 1) if "^" in text else None
    if found:
        inline.content = text[: found.start()].rstrip()
    return found[1] if found else ""


def _anchor(name: str) -> Token:
    return Token(BLOCK_ANCHOR, "", 0, meta={"anchor": name}, block=True)
