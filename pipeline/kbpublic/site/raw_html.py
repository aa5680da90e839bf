"""Escapes text, and sanitizes a whole page."""

import html
from collections.abc import Sequence

import nh3

from kbpublic.markdown.html_tags import ALLOWED_TAGS, MEDIA_TAGS
from kbpublic.site.document import Piece

ALLOWED_ATTRIBUTES = frozenset(
    {"align", "colspan", "dir", "height", "id", "lang", "open", "reversed", "rowspan"}
    | {"start", "title", "valign", "width"}
)
PLAIN_MEDIA_ATTRIBUTES = frozenset(
    {"height", "id", "kind", "label", "loop", "media", "muted", "playsinline", "sizes", "srclang"}
    | {"title", "type", "width"}
)
_MEDIA_ATTRIBUTES = {*PLAIN_MEDIA_ATTRIBUTES, "controls", "poster", "preload", "src", "srcset"}

# A Unicode non-character stands for a slot while nh3 reads the page. `escape` keeps it out of text.
SLOT_MARK = "\ufdd0"


def escape(text: str) -> str:
    return html.escape(text, quote=False).replace('"', "&quot;").replace(SLOT_MARK, "\ufffd")


def sanitize(pieces: Sequence[Piece]) -> tuple[list[Piece], set[str]]:
    """Returns the page as a browser parses it, balanced and allow-listed, and its ids."""
    marked = (
        piece if isinstance(piece, str) else f"{SLOT_MARK}{index}{SLOT_MARK}"
        for index, piece in enumerate(pieces)
    )
    ids: set[str] = set()

    def note_id(_tag: str, attribute: str, value: str) -> str:
        if attribute == "id":
            ids.add(value)
        return value

    # `class`, addresses and inputs are for our own markup: an author's never get this far.
    cleaner = nh3.Cleaner(
        tags={*ALLOWED_TAGS, "input", "label"},
        attributes={
            "*": {*ALLOWED_ATTRIBUTES, "class"},
            "a": {"href", "aria-hidden", "tabindex"},
            **dict.fromkeys(MEDIA_TAGS, _MEDIA_ATTRIBUTES),
            "input": {"type", "name", "checked", "disabled", "aria-label"},
            "span": {"data-linenos"},
        },
        attribute_filter=note_id,
        url_schemes=set(),
        link_rel=None,
    )
    # Twice: what a parser moves out of a broken table can be misnested where it lands.
    once = cleaner.clean("".join(marked))
    ids.clear()
    parts = cleaner.clean(once).split(SLOT_MARK)
    return [pieces[int(part)] if odd % 2 else part for odd, part in enumerate(parts)], ids
