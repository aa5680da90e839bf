"""Whether a picture inside a document says who made it, where, or of what."""

import hashlib
import io
import re
from collections.abc import Iterator

from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex
from kbpublic.cut.embedded import clean_picture

# Size, resolution, colour and the program's name, which every screenshot and chart has.
_PLAIN_TAGS = {
    *(256, 257, 258, 259, 262, 274, 277, 282, 283, 284, 296, 305, 531, 769, 771, 20752, 20753),
    *(20754, 34665, 36864, 37121, 40960, 40961, 40962, 40963),
}
_PLAIN_KEYS = regex(r"software|icc_profile|exif|version|transparency|date:.*", re.IGNORECASE)
_PLAIN_COMMENT = regex(r"Screenshot|Created with GIMP|CREATOR: gd-jpeg|Lavc\d")
_XMP_FIELD = regex(
    r"\b(?!xmlns|rdf:|x:|xml:)\w+:(\w+)(?:=[\"']|>(?!Screenshot<)(?=\s*+[^<\s]|\s*+<rdf))"
)
_PLAIN_FIELDS = regex(r"Pixel.Dimension|.?Resolution(?:Unit)?|Orientation|CreatorTool")


def picture_metadata(data: bytes) -> Iterator[tuple[str, str]]:
    try:
        if clean_picture(data) == data or _is_plain(data):
            return
    except (UnreadableError, OSError, ValueError, SyntaxError):
        pass  # It has metadata, and what that says is unknown.
    yield "pictures with metadata", hashlib.sha256(data).hexdigest()


def _is_plain(data: bytes) -> bool:
    from PIL import Image

    with Image.open(io.BytesIO(data)) as image:
        exif = image.getexif()
        tags = {**exif, **exif.get_ifd(34665)}
        fields = {str(key): value for key, value in image.info.items()}
    return all(
        tag in _PLAIN_TAGS or "Screenshot" in str(value) for tag, value in tags.items()
    ) and all(_is_plain_field(key, value) for key, value in fields.items())


def _is_plain_field(key: str, value: object) -> bool:
    if not isinstance(value, str | bytes | dict) or _PLAIN_KEYS.fullmatch(key):
        return True
    text = value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
    if "xmp" in key.lower() and "rdf:" in text:
        return all(map(_PLAIN_FIELDS.fullmatch, _XMP_FIELD.findall(text)))
    return bool(_PLAIN_COMMENT.match(text))
