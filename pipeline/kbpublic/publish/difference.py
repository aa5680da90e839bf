"""A slice against what is public now."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from kbpublic.base.decoding import decode_file
from kbpublic.base.errors import UnreadableError
from kbpublic.base.reading import readable_text
from kbpublic.slice.model import Slice


@dataclass(frozen=True)
class Difference:
    added: list[str]
    changed: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)

    def to_json(self) -> dict[str, object]:
        return {"added": self.added, "changed": self.changed, "removed": self.removed}


def compare(published: Mapping[str, bytes], public: Slice) -> Difference:
    kept = sorted(public.files.keys() & published.keys())
    return Difference(
        sorted(public.files.keys() - published.keys()),
        [path for path in kept if not _same(path, published[path], public.files[path].content)],
        sorted(published.keys() - public.files.keys()),
    )


def as_the_cut_saves(path: str, data: bytes) -> bytes:
    """Line ends and a byte order mark are no change."""
    try:
        content = decode_file(path, data)
    except UnreadableError:
        return data
    return content.encode() if isinstance(content, str) else data


def added_lines(path: str, old: bytes, new: bytes) -> list[str]:
    """Lines that were not public before. One that only moved is not among them."""
    before = Counter((readable_text(path, old, None) or "").split("\n"))
    lines = []
    for line in (readable_text(path, new, None) or "").split("\n"):
        before[line] -= 1
        if before[line] < 0 and line.strip():
            lines.append(line)
    return lines


def _same(path: str, old: bytes, new: bytes) -> bool:
    return old == new or as_the_cut_saves(path, old) == new
