"""Points each snippet at what the slice holds of its file, and removes those that get nothing.

In the slice, a snippet's path starts at its page, and its lines count in the file as published.
The site does the including, so it can show nothing else.
"""

import posixpath
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, nfc
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.text import Edit, Text
from kbpublic.markdown.mkdocs.snippets import SECTION, Lines, Snippet, snippets_in
from kbpublic.markdown.targets import PathSet

_NOWHERE = "/"
_Marks = dict[tuple[str, str], int]


def included_path(page: str, snippet: Snippet) -> str:
    """For a snippet that `located` has been through."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), snippet.path))


def located(file: Candidate, text: Text, every: PathSet) -> Text:
    """Tries a path from the project's top, as MkDocs does, then the usual `base_path` settings."""
    edits, folder = [], posixpath.dirname(file.public_path)
    for snippet in filter(lambda each: each.path, snippets_in(text.content)):
        typed = nfc(snippet.path).replace("\\", "/")
        readings = (
            file.policy.root.source.layout.path(posixpath.normpath(typed)),
            *(posixpath.normpath(posixpath.join(base, typed)) for base in (KNOWLEDGE, folder)),
        )
        path = next(filter(None, map(every.file, readings)), None)
        start = text.content.index(snippet.path, snippet.place[0])
        relative = posixpath.relpath(f"/{path}", f"/{folder}") if path else _NOWHERE
        edits.append(Edit(start, start + len(snippet.path), relative))
    return text.edited(edits) if edits else text


class Sources:
    def __init__(self, shipped: Iterable[tuple[Candidate, Text | bytes]]) -> None:
        self._texts: Mapping[str, tuple[Candidate, Text]] = {
            file.public_path: (file, text) for file, text in shipped if isinstance(text, Text)
        }
        self._outline = cache(self._read_outline)

    def empty(self, file: Candidate, text: Text) -> list[Snippet]:
        snippets = (snippet for snippet in snippets_in(text.content) if snippet.path)
        return [snippet for snippet in snippets if self._part(file, snippet) is None]

    def removals(self, file: Candidate, text: Text) -> list[Edit]:
        return text.removals(snippet.line for snippet in self.empty(file, text))

    def warnings(self, file: Candidate, text: Text) -> Iterator[Finding]:
        message = (
            "The snippet is left out, since the slice holds none of its text. Only a published "
            "file in the pages' folder can be included."
        )
        for snippet in self.empty(file, text):
            line = text.line_at(snippet.line[0])
            yield warning("broken-link", file.root, file.path, message, line)

    def renumbered(self, file: Candidate, text: Text) -> Text:
        edits = [
            Edit(*snippet.place, snippet.path + (self._part(file, snippet) or ":1:0"))
            for snippet in snippets_in(text.content)
            if snippet.ranges or snippet.section
        ]
        return text.edited(edits) if edits else text

    def _part(self, page: Candidate, snippet: Snippet) -> str | None:
        """The snippet's lines in the published file. Empty for all of it, and None for nothing."""
        source = self._texts.get(included_path(page.public_path, snippet))
        if source is None or not (snippet.ranges or snippet.section):
            return source and ""
        file, text = source
        typed, published, marks = self._outline(file.public_path)
        parts = []
        for first, last in snippet.ranges or _section(marks, typed, snippet.section):
            start = first - 1 if first and first > 0 else first
            asked = range(1, typed + 1)[start:last]
            place = partial(bisect_left, published, key=text.source_line)
            if kept := published[place(asked.start) : place(asked.stop)]:
                parts.append(f"{kept[0]}:{kept[-1]}")
        return f":{','.join(parts)}" if parts else None

    def _read_outline(self, path: str) -> tuple[int, range, _Marks]:
        """How many lines were typed, the published lines, and the marks of sections."""
        file, text = self._texts[path]
        # What stands below a marker has no say, not even in the count of lines.
        typed = file.text[: file.marker if file.is_page else None].removesuffix("\n").split("\n")
        marks: _Marks = {}
        for number, line in enumerate(typed, 1):
            if mark := SECTION.search(line):
                marks.setdefault((mark[1], mark[2]), number)
        return len(typed), range(1, text.content.removesuffix("\n").count("\n") + 2), marks


def _section(marks: _Marks, lines: int, name: str) -> list[Lines]:
    start, end = marks.get(("start", name)), marks.get(("end", name), lines + 1)
    return [(start + 1, end - 1)] if start else []
