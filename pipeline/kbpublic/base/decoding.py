"""Bytes to text, the same however an editor saved them, and never by guessing."""

import re
from contextlib import suppress

from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom

from kbpublic.base.errors import NotUnicodeError, UnreadableError
from kbpublic.base.paths import is_markdown
from kbpublic.base.regex import regex

_UNICODE = ["utf_8", "utf_16", "utf_32"]
_LINE_END = regex(r"\r\r?\n|\r")
_UTF8_WORD = regex(rb"(?:[\xd0\xd1][\x80-\xbf]){3}")
_CONTROL_BYTE = regex(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TEXT_NAME = regex(
    r"\.(?:txt|[ct]sv|jsonl?|toml|ya?ml|ini|xml|svg|html?|css|js|py|sh|ps1|sql|puml|mmd)$", re.I
)
# Some of these can be plain ASCII, and still break when their line ends change.
_BINARY_NAME = regex(
    r"\.(?:pdf|png|jpe?g|gif|webp|avif|heic|tiff?|bmp|ico|eps|zip|gz|7z|docx|pptx|xlsx|mp[34]|bin)$",
    re.I,
)


def decode(data: bytes, encoding: str | None = None) -> str:
    """Reads Unicode, or the named encoding, as text with LF line ends and no byte order mark."""
    # With no sample to judge, the library takes the first encoding that fits every byte.
    allowed = [*_UNICODE, encoding or "utf_8"]
    match = from_bytes(
        data, chunk_size=0, steps=1, cp_isolation=allowed, preemptive_behaviour=False
    ).best()
    # Damaged Unicode read as a legacy encoding turns into noise that hides a mark.
    if match is None or (match.encoding not in _UNICODE and _holds_unicode(data)):
        raise _refusal(data, encoding)
    if "\0" in (text := str(match)):
        raise UnreadableError(
            "it holds NUL bytes (UTF-16 without a byte order mark?); save it as UTF-8"
        )
    return normalize(text)


def normalize(text: str) -> str:
    return (_LINE_END.sub("\n", text) if "\r" in text else text).lstrip("\ufeff")


def _holds_unicode(data: bytes) -> bool:
    return identify_sig_or_bom(data)[0] in _UNICODE or bool(_UTF8_WORD.search(data))


def _refusal(data: bytes, encoding: str | None) -> UnreadableError:
    text = data.decode(identify_sig_or_bom(data)[0] or "utf_8", "replace")
    line = text.partition("\ufffd")[0].count("\n") + 1
    if _holds_unicode(data):
        fix = "its text is damaged or mixes encodings; repair it and save it as UTF-8"
        return UnreadableError(fix, line)
    if encoding:
        return UnreadableError(f"it is neither UTF-8 nor {encoding}; save it as UTF-8", line)
    return NotUnicodeError(
        "it is not UTF-8; save it as UTF-8, or name its encoding in "
        'knowledge/public-kb.toml (legacy_encoding = "cp1251")',
        line,
    )


def decode_file(path: str, data: bytes, encoding: str | None = None) -> str | bytes:
    """Gives a text file as text, and any other as it is."""
    if _BINARY_NAME.search(path):
        return data
    if is_markdown(path) or _TEXT_NAME.search(path) or not _CONTROL_BYTE.search(data):
        return decode(data, encoding)
    with suppress(UnreadableError):
        return decode(data) if identify_sig_or_bom(data)[0] else data
    return data
