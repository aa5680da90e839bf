"""A file as the guard reads it, and the names by which its passages are accepted."""

import hashlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from kbpublic.base.errors import UnreadableError
from kbpublic.base.pure import digest_of
from kbpublic.base.reading import Extracted, extract_text
from kbpublic.canon.resolver import Root
from kbpublic.canon.source import Entry
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.model import Shipped
from kbpublic.cut.text import Text
from kbpublic.guard.copies.fingerprints import Fingerprint, binary_fingerprint, fingerprint
from kbpublic.guard.copies.literals import literals_of
from kbpublic.guard.copies.words import SHINGLE, parts_of, spaced_words, words_of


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
        return self._inside.problem if self.is_binary else None

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.text)

    @cached_property
    def key(self) -> str:
        """Names its content, for the cache."""
        return self.fingerprint.key if self.is_binary else digest_of(self.text)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        if isinstance(self.content, bytes):
            return binary_fingerprint(self.content, self._inside)
        return fingerprint(self.text)

    def line_at(self, offset: int) -> int | None:
        return self.content.line_at(offset) if isinstance(self.content, Text) else None

    def line_of(self, word: int) -> int | None:
        if not isinstance(self.content, Text):
            return None
        index = bisect_right(self._words_up_to_line, word) if self.words else 0
        return self.content.source_line(index + 1)

    def words_on(self, lines: range) -> tuple[int, int]:
        """Where the words of these lines of `text` start and end, without a list item's number."""
        counts = [0, *self._words_up_to_line]
        start, end = counts[lines.start], counts[min(lines.stop, len(counts) - 1)]
        return start + (start < end and self.words[start].isdigit()), end

    def name_passage(self, start: int, end: int) -> str:
        """Its length and its opening are in the name, so that it can be found again."""
        if end - start < SHINGLE or (self.is_binary and end - start == len(self.words)):
            return f"file-{self.fingerprint.digest}"
        words = self.words[start:end]
        return f"{len(words)}-{_opening(words)}-{passage_hash(' '.join(words))}"

    @cached_property
    def literal_lines(self) -> list[int]:
        """The index of the line of each of the fingerprint's literals."""
        return [index for index, _ in literals_of(self.text)]

    def line_of_literal(self, at: int) -> int | None:
        content = self.content
        return (
            content.source_line(self.literal_lines[at] + 1) if isinstance(content, Text) else None
        )

    def literals_among(self, start: int, end: int) -> range:
        """The places of the literals on the lines of these words."""
        if end - start == len(self.words):
            return range(len(self.literal_lines))
        first, last = (bisect_right(self._words_up_to_line, word) for word in (start, end - 1))
        return range(bisect_left(self.literal_lines, first), bisect_right(self.literal_lines, last))

    def name_literals(self, start: int, end: int) -> str:
        numbers = " ".join(map(str, self.fingerprint.literals[start:end]))
        return f"lines-{end - start}-{passage_hash(numbers)}"

    def find_literals(self, name: str) -> range | None:
        kind, _, rest = name.partition("-")
        if kind == "lines" and (length := rest.partition("-")[0]).isdecimal():
            for start in range(len(self.literal_lines) - int(length) + 1):
                if self.name_literals(start, start + int(length)) == name:
                    return range(start, start + int(length))
        return None

    def find_passage(self, name: str) -> tuple[int, int] | None:
        if place := self._named(name):
            return place
        spaced = self._spaced
        if spaced.words == self.words or not (place := spaced._named(name)):
            return None
        start, end = (sum(len(parts_of(word)) for word in spaced.words[:at]) for at in place)
        return start, end

    @cached_property
    def _spaced(self) -> "CheckedFile":
        return _Spaced(self.root, self.path, self.content)

    def _named(self, name: str) -> tuple[int, int] | None:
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


class _Spaced(CheckedFile):
    """A file as older accepted entries name it, with Chinese and Japanese not parted into words."""

    @cached_property
    def words(self) -> list[str]:
        return spaced_words(self.text)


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
