"""Pictures that a text holds as `data:` URIs lose their metadata, as picture files do."""

import base64
import binascii
import html
import re
from urllib.parse import quote, unquote_to_bytes

from kbpublic.base.errors import UnreadableError
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex
from kbpublic.cut.images import without_metadata
from kbpublic.cut.svg import editor_data_edits
from kbpublic.cut.text import Edit, Text

_OPENING = regex(r"data:(?:[\w.+-]+/[\w.+-]+)?(?:;[\w=. -]{1,60}){0,4},", re.IGNORECASE)
# The engine skips quickly to a colon, and not to a letter of either case.
_COLON = regex(r":(?<=(?i:data):)")
_DIGIT = r"[A-Za-z\d+/=_-]|%[\dA-Fa-f]{2}|&#\w{1,6};"
# Editors wrap base64 between quotes. Elsewhere it goes on only in a line that holds nothing else.
_BASE64 = regex(rf"(?:{_DIGIT})*+(?:\n[ \t]*+(?:{_DIGIT})++(?=\)|\n(?:{_DIGIT})++[\n)]))*+")
_QUOTED_BASE64 = regex(rf"""(?:{_DIGIT}|\s)*+(?=["'])""")
_QUOTED = {'"': regex(r'[^"]*+(?=")'), "'": regex(r"[^']*+(?=')")}
_BARE = regex(r"""(?:[^\s()"<>`]|\([^\s()]*+\))*+""")
_SVG = regex(rb"(?:\xef\xbb\xbf)?\s*(?=<).*?<(?:\w+:)?svg[\s>]", re.DOTALL)


def clean_svg(text: Text) -> Text:
    text = text.settled(editor_data_edits)
    return text.settled(picture_edits)


def clean_picture(data: bytes) -> bytes:
    if _SVG.match(data) or data.lstrip().startswith(b"<svg"):
        svg = Text(data.decode("utf-8", "surrogateescape"))
        return clean_svg(svg).content.encode("utf-8", "surrogateescape")
    return without_metadata("embedded in it", data)


def clean_base64(encoded: str) -> str:
    """Gives the same text back unless it is a picture with metadata."""
    digits = re.sub(rb"[\s=]", b"", unquote_to_bytes(html.unescape(encoded)))
    try:
        data = base64.b64decode(digits + b"==", b"-_")
    except binascii.Error:
        return encoded
    clean = clean_picture(data)
    return encoded if clean == data else base64.b64encode(clean).decode()


def picture_edits(text: Text) -> list[Edit]:
    content, edits, at = text.content, [], 0
    while _may_embed(content) and (opening := _OPENING.search(content, at)):
        before = content[opening.start() - 1 : opening.start()]
        is_base64 = opening[0].lower().endswith("base64,")
        quoted, bare = (_QUOTED_BASE64, _BASE64) if is_base64 else (_QUOTED.get(before), _BARE)
        at = opening.end()
        if not is_base64 and "image/" not in opening[0].lower():
            continue
        body = quoted.match(content, at) if quoted and before in _QUOTED else None
        body = body or bare.match(content, at)
        assert body is not None
        at = body.end()
        if content.startswith(("...", "…"), at):  # A sample, cut short.
            continue
        try:
            clean = clean_base64(body[0]) if is_base64 else _clean_escaped(body[0])
        except UnreadableError as problem:
            raise UnreadableError(str(problem), text.line_at(body.start())) from None
        if clean != body[0]:
            edits.append(Edit(*body.span(), clean))
    return edits


@in_memory
def _may_embed(content: str) -> bool:
    return bool(_COLON.search(content))


def _clean_escaped(escaped: str) -> str:
    data = unquote_to_bytes(html.unescape(escaped))
    clean = clean_picture(data)
    return escaped if clean == data else quote(clean, safe="")
