"""The words of any file, for comparing and searching. The cut itself never guesses like this."""

import posixpath
from dataclasses import dataclass

from kbpublic.base.decoding import decode_file, marked_encoding
from kbpublic.base.documents import document_text, is_document
from kbpublic.base.errors import UnreadableError

# Office's lock files and macOS's attribute files have a document's suffix and none of its text.
_COMPANION_PREFIXES = ("~$", "._")


@dataclass(frozen=True)
class Extracted:
    """The text inside a binary file, or why a document gave none."""

    text: str = ""
    problem: str | None = None


def extract_text(path: str, data: bytes) -> Extracted:
    if not is_document(path) or posixpath.basename(path).startswith(_COMPANION_PREFIXES):
        return Extracted()
    try:
        return Extracted(document_text(path, data))
    except UnreadableError as problem:
        return Extracted(problem=str(problem))


def readable_text(path: str, data: bytes, legacy_encoding: str | None) -> str | None:
    """None for a binary file. Badly saved text is read as well as it can be, not skipped."""
    try:
        content = decode_file(path, data, legacy_encoding)
    except UnreadableError:
        content = data.decode(_likeliest_encoding(data), "replace")
        content = content.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return content if isinstance(content, str) else None


def _likeliest_encoding(data: bytes) -> str:
    if marked := marked_encoding(data):
        return marked
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) * 40 > len(data):
        return "utf-16-be" if even > odd else "utf-16-le"
    as_utf8 = data.decode("utf-8", "replace")
    damaged = as_utf8.count("\ufffd")
    return "utf-8" if len(data) - len(as_utf8) > damaged else "cp1251"
