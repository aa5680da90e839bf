"""A page on its way through the cut, which remembers the source line of each of its lines."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kbpublic.base.errors import UnreadableError
from kbpublic.base.pure import cached_call, cached_map, in_memory
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.scan import Scan, Span, line_starts, scan

MAX_PASSES = 30


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    replacement: str = ""


@dataclass(frozen=True)
class Text:
    content: str
    source_lines: Sequence[int] | None = None
    known_scan: Scan | None = field(default=None, compare=False)
    dialect: str = DEFAULT_DIALECT

    def __hash__(self) -> int:
        return hash(self.content)

    @classmethod
    def scanned(cls, contents: Sequence["Text | str"]) -> list["Text"]:
        """Many at once, from the cache or on several cores."""
        texts = [cls(each) if isinstance(each, str) else each for each in contents]
        cached_map(scan, [(t.content, t.dialect) for t in texts if "scan" not in vars(t)])
        return texts

    @cached_property
    def scan(self) -> Scan:
        return self.known_scan or cached_call(scan, self.content, self.dialect)

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.content)

    def line_at(self, offset: int) -> int:
        """The line in the source file, from 1."""
        return self.source_line(bisect_right(self._line_starts, offset))

    def source_line(self, line: int) -> int:
        return self.source_lines[line - 1] if self.source_lines else line

    def edited(self, edits: Iterable[Edit]) -> "Text":
        """An edit inside another is dropped. Replacements hold no line end."""
        pieces: list[str] = []
        lines: list[int] = []
        position, at_line_start = 0, True
        end = len(self.content)
        for edit in (*sorted(edits, key=lambda e: (e.start, -e.end)), Edit(end, end)):
            if edit.start < position:
                position = max(position, edit.end)
                continue
            kept = self.content[position : edit.start]
            if at_line_start and (kept or edit.replacement):
                lines.append(self.line_at(position))
                at_line_start = False
            first = bisect_right(self._line_starts, position)
            for start in self._line_starts[first : bisect_right(self._line_starts, edit.start)]:
                if start == edit.start and not edit.replacement:
                    at_line_start = True
                else:
                    lines.append(self.line_at(start))
            pieces += (kept, edit.replacement)
            position = edit.end
        if at_line_start:
            lines.append(self.line_at(end))
        return Text("".join(pieces), lines, dialect=self.dialect)

    def settled(self, find_edits: Callable[["Text"], list[Edit]]) -> "Text":
        """Edit until nothing is left to edit: a removal can join two halves of a new comment."""
        text = self
        for _ in range(MAX_PASSES):
            edits = find_edits(text)
            if not edits:
                return text
            text = text.edited(edits)
        raise UnreadableError(
            f"its comments or links are tangled over {MAX_PASSES} deep; simplify them"
        )

    def removals(self, spans: Iterable[Span]) -> list[Edit]:
        """What stood alone on its lines takes them along, so that it leaves no trace."""
        edits = []
        for start, end in self._joined(spans):
            left, right = start, end
            while left and self.content[left - 1] in " \t":
                left -= 1
            while self.content[right : right + 1] in (" ", "\t"):
                right += 1
            alone = left == 0 or self.content[left - 1] == "\n"
            if alone and self.content[right : right + 1] in ("", "\n"):
                start, end = left, min(right + 1, len(self.content))
            edits.append(Edit(start, end))
        return edits

    def _joined(self, spans: Iterable[Span]) -> list[Span]:
        joined: list[Span] = []
        for start, end in sorted(spans):
            if joined and not self.content[joined[-1][1] : start].strip(" \t"):
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
            else:
                joined.append((start, end))
        return joined


@in_memory
def text_above(content: str, end: int | None, dialect: str) -> Text:
    """The same object in each round, so that it keeps what it has worked out."""
    return Text(content[:end], dialect=dialect)
