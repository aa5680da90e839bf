"""The words of any file, for comparing and searching. The cut itself never guesses like this."""

import math
import posixpath
from dataclasses import dataclass

from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom

from kbpublic.base.decoding import decode_file, normalize
from kbpublic.base.documents import document_text, is_document
from kbpublic.base.errors import UnreadableError

# Office's lock files and macOS's attribute files have a document's suffix and none of its text.
_COMPANION_PREFIXES = ("~$", "._")
_CYRILLIC = ("cp1251", "koi8_r", "cp866")
_SAMPLE_BYTES = 100_000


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


def readable_text(path: str, data: bytes, encoding: str | None) -> str | None:
    """Reads badly saved text as well as it can be read. Gives None for a binary file."""
    try:
        content = decode_file(path, data, encoding)
    except UnreadableError:
        guess = identify_sig_or_bom(data)[0] or _guess_encoding(data, encoding or "cp1251")
        content = normalize(data.decode(guess, "replace").replace("\0", ""))
    return content if isinstance(content, str) else None


def readings(path: str, data: bytes, encoding: str | None) -> list[str]:
    """Gives every text that a file may hold, since a short one cannot tell its encoding."""
    try:
        content = decode_file(path, data)
    except UnreadableError:
        others = (normalize(data.decode(name, "replace")) for name in _CYRILLIC)
        return list(dict.fromkeys([readable_text(path, data, encoding) or "", *others]))
    return [content] if isinstance(content, str) else []


def _guess_encoding(data: bytes, expected: str) -> str:
    """Keeps the expected encoding unless another reads more like a language."""
    # No library names the encoding of damaged text, so UTF-8 is judged by how much of it is whole.
    whole = data.decode("utf_8", "ignore")
    if len(data) - len(whole.encode()) < len(whole.encode()) - len(whole):
        return "utf_8"
    sample = data[: min(len(data) // 2 * 2, _SAMPLE_BYTES)]
    others = ["utf_16_le", "utf_16_be"] if b"\0" in data else _CYRILLIC
    if b"\0" not in data:  # One undefined byte must not rule the expected encoding out.
        sample = sample.decode(expected, "ignore").encode(expected, "ignore")
    best = from_bytes(
        sample, 1, len(sample), math.inf, [expected, *others], preemptive_behaviour=False
    ).best()
    return best.encoding if best and (best.coherence or b"\0" in data) else expected
