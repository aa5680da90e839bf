"""A file as the guard reads it, and the names by which its passages are accepted."""

import hashlib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from kbpublic.base.errors import UnreadableError
from kbpublic.base.reading import Extracted, extract_text
from kbpublic.canon.resolver import Root
from kbpublic.canon.source import Entry
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.model import Shipped
from kbpublic.cut.text import Text
from kbpublic.guard.copies.fingerprints import Fingerprint, binary_fingerprint, fingerprint
from kbpublic.guard.copies.words import SHINGLE, words_of


def passage_hash(passage: str) -> str:
    return hashlib.sha256(passage.encode("utf-8", "replace")).hexdigest()[:32]


@dataclass(frozen=True, eq=False)
class CheckedFile:
    root: str
    path: str
    content: Text | bytes
    candidate: Candidate | None = None

    @classmethod
    def shipping(cls, shipped: Shipped) -> "CheckedFile":
        """A binary file is compared as it is kept, before it loses its metadata."""
        file = shipped.file
        content = file.content if isinstance(file.content, bytes) else shipped.content
        return cls(file.root, file.path, content, file)

    @property
    def is_binary(self) -> bool:
        return isinstance(self.content, bytes)

    @property
    def text(self) -> str:
        return self.content.content if isinstance(self.content, Text) else self._inside.text

    @property
    def problem(self) -> str | None:
        """Why a document's text could not be read."""
        return self._inside.problem

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.text)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        if isinstance(self.content, bytes):
            return binary_fingerprint(self.content, self._inside)
        return fingerprint(self.text, self.words)

    def line_at(self, offset: int) -> int | None:
        return self.content.line_at(offset) if isinstance(self.content, Text) else None

    def line_of(self, word: int) -> int | None:
        if not isinstance(self.content, Text):
            return None
        index = bisect_right(self._words_up_to_line, word) if self.words else 0
        return self.content.source_line(index + 1)

    def name_passage(self, start: int, end: int) -> str:
        """Its length and its opening are in the name, so that it can be found again."""
        if end - start < SHINGLE or (self.is_binary and end - start == len(self.words)):
            return f"file-{self.fingerprint.digest}"
        words = self.words[start:end]
        return f"{len(words)}-{_opening(words)}-{passage_hash(' '.join(words))}"

    def find_passage(self, name: str) -> tuple[int, int] | None:
        if name == f"file-{self.fingerprint.digest}":
            return 0, len(self.words)
        length, _, rest = name.partition("-")
        for start in self._openings.get(rest.partition("-")[0], ()) if length.isdigit() else ():
            if self.name_passage(start, start + int(length)) == name:
                return start, start + int(length)
        return None

    @cached_property
    def _inside(self) -> Extracted:
        content = self.content
        return extract_text(self.path, content) if isinstance(content, bytes) else Extracted()

    @cached_property
    def _openings(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for start in range(len(self.words) - SHINGLE + 1):
            found.setdefault(_opening(self.words[start : start + SHINGLE]), []).append(start)
        return found

    @cached_property
    def _words_up_to_line(self) -> list[int]:
        return list(accumulate(len(words_of(line)) for line in self.text.split("\n")))


def read_file(root: Root, entry: Entry | None) -> CheckedFile | None:
    """Reads any file whole. None for a symlink, and for one past a limit or not to be opened."""
    if entry is None:
        return None
    try:
        data = root.source.read(entry)
    except UnreadableError:
        return None
    text = root.readable_text(entry.path, data)
    return CheckedFile(root.id, entry.path, data if text is None else Text(text))


def _opening(words: list[str]) -> str:
    return passage_hash(" ".join(words[:SHINGLE]))[:4]
