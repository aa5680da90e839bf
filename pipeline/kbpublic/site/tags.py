"""Finds tags as people write them: in front matter, or on a line such as `**Tags:** #a #b`."""

import re
from collections.abc import Iterator

from kbpublic.base.paths import nfc
from kbpublic.base.regex import regex
from kbpublic.markdown.front_matter import FrontMatter

LABELS = ("tags", "теги", "тэги", "метки")

_LABEL = regex(rf"\b(?:{'|'.join(LABELS)}) ?:", re.IGNORECASE)
_HASHTAG = regex(r"[ ,;·]*+(#[^\s,;#][^\s,;]*+)")
_ITEM = regex(r"[^,;·|\s][^,;·|]*+")
_WRAPPING = " []\"'«»"
_NO_TAG = regex(r"[<{…]|\.\.\.|(?:none|n/a|tbd|todo|нет)$", re.IGNORECASE)
_MAX_WORDS = 4
_MAX_LENGTH = 80

Span = tuple[int, int]


def tag_name(typed: str) -> str:
    return " ".join(nfc(typed).removeprefix("#").split())


def front_matter_tags(front: FrontMatter) -> Iterator[str]:
    for value in map(front.get, LABELS):
        if isinstance(value, str):
            value = value.replace(",", " ").split() if value[:1] == "#" else _ITEM.findall(value)
        for item in value if isinstance(value, list) else ():
            if isinstance(item, str) and 0 < len(tag_name(item)) <= _MAX_LENGTH:
                yield tag_name(item)


def may_hold_tags(text: str) -> bool:
    """Rules most text out quickly, since every paragraph of the site comes here."""
    return ":" in text and any(map(text.lower().__contains__, LABELS))


def find_tags(text: str) -> Iterator[Span]:
    """Finds where the tags stand in a paragraph's plain text."""
    start = 0
    for line in text.split("\n"):
        if label := _LABEL.search(line):
            spans = list(_hashtags(line, label.end()))
            if not spans and not any(char.isalnum() for char in line[: label.start()]):
                spans = _listed(line, label.end())
            yield from ((start + first, start + last) for first, last in spans)
        start += len(line) + 1


def _hashtags(line: str, position: int) -> Iterator[Span]:
    while found := _HASHTAG.match(line, position):
        position = found.end()
        if _is_tag(name := found[1][1:].rstrip(".")):
            yield found.start(1), found.start(1) + 1 + len(name)


def _listed(line: str, position: int) -> list[Span]:
    """Nothing for a sentence that merely opens with the label."""
    spans = []
    for item in _ITEM.finditer(line, position):
        name = item[0].lstrip(_WRAPPING)
        start = item.end() - len(name)
        name = name.rstrip(_WRAPPING + ".")
        if len(name.split()) > _MAX_WORDS:
            return []
        if _is_tag(name):
            spans.append((start, start + len(name)))
    return spans


def _is_tag(name: str) -> bool:
    return len(name) <= _MAX_LENGTH and any(map(str.isalnum, name)) and not _NO_TAG.match(name)
