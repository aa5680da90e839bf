"""Heading anchors as GitHub makes them."""

import unicodedata
from collections.abc import Iterable

from markdown_it.token import Token

from kbpublic.base.paths import nfc


def plain_text(inline: Iterable[Token]) -> str:
    """The words that a reader sees in inline tokens, without markup."""
    return "".join(
        " " if token.type.endswith("break") else token.content
        for token in inline
        if token.type in ("text", "text_special", "code_inline", "softbreak", "hardbreak")
    )


def slugify(heading: str) -> str:
    kept = (
        char
        for char in nfc(heading).lower()
        if char in " -_" or char.isalpha() or unicodedata.category(char) in ("Nd", "Nl", "Mn", "Mc")
    )
    return "".join(kept).replace(" ", "-")


class Slugger:
    """Numbers the repeated headings of one page: `notes`, `notes-1`."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def slug(self, heading: str) -> str:
        first = slug = slugify(heading)
        while slug in self._repeats:
            self._repeats[first] += 1
            slug = f"{first}-{self._repeats[first]}"
        self._repeats[slug] = 0
        return slug
