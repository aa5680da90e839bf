"""Bytes to text, the same however an editor saved them, and never by guessing."""

import codecs
import re

from kbpublic.base.errors import NotUnicodeError, UnreadableError
from kbpublic.base.paths import is_markdown

# UTF-32 first: its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_LINE_END = re.compile(r"\r\r?\n|\r")
_UTF8_WORD = re.compile(rb"(?:[\xd0\xd1][\x80-\xbf]){3}")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TEXT_NAME = re.compile(
    r"\.(?:txt|[ct]sv|jsonl?|toml|ya?ml|ini|xml|svg|html?|css|js|py|sh|ps1|sql|puml|mmd)$", re.I
)
# Some of these can be plain ASCII, and still break when their line ends change.
_BINARY_NAME = re.compile(
    r"\.(?:pdf|png|jpe?g|gif|webp|avif|heic|tiff?|bmp|ico|eps|zip|gz|7z|docx|pptx|xlsx|mp[34]|bin)$",
    re.I,
)


def marked_encoding(data: bytes) -> str | None:
    return next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)


def decode(data: bytes, legacy_encoding: str | None = None) -> str:
    """Text with LF line ends and no byte order mark."""
    marked = marked_encoding(data)
    try:
        text = data.decode(marked or "utf-8")
    except UnicodeDecodeError as problem:
        line = data.count(b"\n", 0, problem.start) + 1
        # Damaged UTF-8 read as a legacy encoding turns into noise that hides a mark.
        if marked or _UTF8_WORD.search(data):
            raise UnreadableError(
                "its text is damaged or mixes encodings; repair it and save it as UTF-8", line
            ) from None
        text = _decode_legacy(data, legacy_encoding, line)
    if "\0" in text:
        raise UnreadableError(
            "it holds NUL bytes (UTF-16 without a byte order mark?); save it as UTF-8"
        )
    text = text.lstrip("\ufeff")
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _decode_legacy(data: bytes, encoding: str | None, line: int) -> str:
    if encoding is None:
        raise NotUnicodeError(
            "it is not UTF-8; save it as UTF-8, or name its encoding in "
            'knowledge/public-kb.toml (legacy_encoding = "cp1251")',
            line,
        )
    try:
        return data.decode(encoding)
    except UnicodeError:
        raise UnreadableError(
            f"it is neither UTF-8 nor {encoding}; save it as UTF-8", line
        ) from None


def decode_file(path: str, data: bytes, legacy_encoding: str | None = None) -> str | bytes:
    """A text file as text, any other as it is."""
    if _BINARY_NAME.search(path):
        return data
    if is_markdown(path) or _TEXT_NAME.search(path):
        return decode(data, legacy_encoding)
    if marked_encoding(data) is None and _CONTROL_BYTE.search(data):
        return data
    try:
        return decode(data, legacy_encoding)
    except UnreadableError:
        if _CONTROL_BYTE.search(data):
            return data
        raise
