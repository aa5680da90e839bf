"""Picks the tokens of the section or the block that an anchor names."""

from collections.abc import Sequence

from markdown_it.token import Token

from kbpublic.base.paths import fold
from kbpublic.markdown.block_ids import BLOCK_ANCHOR
from kbpublic.markdown.headings import anchors_of


class PageParts:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._places: dict[str, int] = {}
        for index, token in enumerate(tokens):
            if token.type == BLOCK_ANCHOR:
                self._places.setdefault(fold(token.meta["anchor"]), index)
            for anchor in anchors_of(token) if token.type == "heading_open" else ():
                self._places.setdefault(fold(anchor), index)

    def named(self, anchor: str) -> list[Token]:
        """Empty where the page has no such anchor."""
        index = self._places.get(fold(anchor))
        if index is None:
            return []
        is_block = self._tokens[index].type == BLOCK_ANCHOR
        return (_block if is_block else _section)(self._tokens, index)


def _section(tokens: Sequence[Token], start: int) -> list[Token]:
    heading, depth = tokens[start], 0
    for end in range(start, len(tokens)):
        token = tokens[end]
        is_peer = token.type == "heading_open" and token.tag <= heading.tag and end > start
        if depth == 0 and (is_peer or token.nesting < 0 or token.type == "footnote_block_open"):
            return list(tokens[start:end])
        depth += token.nesting
    return list(tokens[start:])


def _block(tokens: Sequence[Token], anchor: int) -> list[Token]:
    before = next((n for n in range(anchor, -1, -1) if tokens[n].type != BLOCK_ANCHOR), anchor)
    is_item = tokens[before].type == "list_item_open"
    start, depth = before if is_item else anchor, 0
    for end in range(start, len(tokens)):
        depth += tokens[end].nesting
        if depth <= 0 and tokens[end].type != BLOCK_ANCHOR:
            break
    block = list(tokens[start : end + 1])
    if is_item:
        return [Token("bullet_list_open", "ul", 1), *block, Token("bullet_list_close", "ul", -1)]
    return block if depth == 0 else []
