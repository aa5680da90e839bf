"""Writes `<video>`, `<audio>` and their sources, which may load only the site's own files."""

from collections.abc import Iterator

from kbpublic.base.paths import nfc
from kbpublic.markdown.html_tags import Tag
from kbpublic.markdown.targets import local_target
from kbpublic.site.document import Address, Image, Piece
from kbpublic.site.raw_html import PLAIN_MEDIA_ATTRIBUTES, escape

PLAYERS = {
    **dict.fromkeys((".m4v", ".mov", ".mp4", ".ogv", ".webm"), "video"),
    **dict.fromkeys((".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"), "audio"),
}
PLAYER_ATTRIBUTES = ' controls preload="metadata"'


def opening_tag(tag: Tag) -> Iterator[Piece]:
    given = tag.attributes()
    yield f"<{tag.name}{PLAYER_ATTRIBUTES if tag.name in PLAYERS.values() else ''}"
    for name, value in given.items():
        if name in PLAIN_MEDIA_ATTRIBUTES:
            yield f' {name}="{escape(nfc(value))}"'
        elif name in ("src", "poster") and _is_local(value):
            yield from (f' {name}="', Address(value), '"')
        elif name == "srcset":
            choices = [choice.split() for choice in value.split(",") if choice.strip()]
            if choices and all(_is_local(choice[0]) for choice in choices):
                yield ' srcset="'
                for index, (href, *size) in enumerate(choices):
                    yield from (", " * bool(index), Address(href))
                    yield "".join(f" {escape(each)}" for each in size[:1])
                yield '"'
    yield ">"


def remote_source(tag: Tag) -> Image | None:
    """A file on another host is linked to, as a picture there is."""
    source = tag.attributes().get("src", "")
    is_remote = source and tag.name != "track" and not _is_local(source)
    return Image(source, source) if is_remote else None


def _is_local(href: str) -> bool:
    return bool(href.strip()) and local_target("", href) is not None
