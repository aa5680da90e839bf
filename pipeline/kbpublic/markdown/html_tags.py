"""HTML that authors typed: its tags, and which of them render."""

import html
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it.common.html_re import close_tag, open_tag

from kbpublic.base.regex import regex

VOID_TAGS = frozenset({"br", "col", "hr", "img", "source", "track", "wbr"})
MEDIA_TAGS = frozenset({"audio", "source", "track", "video"})
ALLOWED_TAGS = VOID_TAGS | {
    *("a", "abbr", "b", "bdi", "bdo", "cite", "code", "del", "dfn", "em", "i", "ins", "kbd"),
    *("mark", "q", "rp", "rt", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub"),
    *("sup", "tt", "u", "var", "blockquote", "center", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "figure", "h1", "h2", "h3", "h4", "h5", "h6", "li", "ol", "p", "picture"),
    *("pre", "summary", "ul", "caption", "colgroup", "table", "tbody", "td", "tfoot", "th"),
    *("thead", "tr", "audio", "video"),
}

_TAG_OR_COMMENT = regex(f"<!--|{open_tag}|{close_tag}")
_NAME = regex(r"</?([a-zA-Z][a-zA-Z0-9-]*)")
_ATTRIBUTE = regex(r"""([^\s"'<>/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?""")
_ENTITY = regex(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{1,32});")


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    closing: bool
    source: str

    @property
    def is_placeholder(self) -> bool:
        """As in `cp <source> <target>`."""
        return self.name not in ALLOWED_TAGS or (
            self.name in MEDIA_TAGS & VOID_TAGS and not self.closing and not self.attributes()
        )

    def attributes(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, *values in _ATTRIBUTE.findall(self.source, len(self.name) + 1):
            found.setdefault(name.lower(), _unescape("".join(values)))
        return found


def split_html(source: str) -> Iterator[Tag | str]:
    """Tags, and the plain text between them. Comments go."""
    position = 0
    while found := _TAG_OR_COMMENT.search(source, position):
        if found.start() > position:
            yield _unescape(source[position : found.start()])
        if name := _NAME.match(found[0]):
            yield Tag(name[1].lower(), found[0].startswith("</"), found[0])
            position = found.end()
        elif (end := source.find("-->", found.start() + 2)) != -1:
            position = end + 3
        else:
            position = found.start()
            break
    if position < len(source):
        yield _unescape(source[position:])


def _unescape(text: str) -> str:
    """Whole entities only: `html.unescape` alone would spoil `?a=1&copy=2`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
