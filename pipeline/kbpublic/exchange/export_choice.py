"""Picks the files of the group's cut that an export takes."""

from collections.abc import Iterator, Sequence

from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, error, warning
from kbpublic.base.paths import KNOWLEDGE, fold
from kbpublic.canon.typed_paths import places
from kbpublic.cut.attachments import references
from kbpublic.cut.audiences import AUDIENCES
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.contour_map import scope_of
from kbpublic.cut.patterns import PatternList, parse_patterns
from kbpublic.cut.queries import Explanation
from kbpublic.cut.text import Text
from kbpublic.guard.context import EXPORT_LIST
from kbpublic.markdown.pointers import moved_to
from kbpublic.markdown.targets import PathSet
from kbpublic.session import Review
from kbpublic.slice.model import GROUP

RULE = "not-exported"

_SHARE = "To share it, move it to knowledge/work/org/."
_UNMARK = "To share it with the group alone, put `contour: g` in place of that."
_WAYS_OUT = {
    "hard-zone": _SHARE,
    "zone": _SHARE,
    "mark": _UNMARK,
    "front-matter": _UNMARK,
    "ignore": "To share it, change that line.",
    "moved": "Edit the real page instead.",
    "unreferenced": "Export a page that links to it.",
}


class Choice:
    """`paths` are the slice's, after the contour map's renames."""

    def __init__(self, review: Review, typed: Sequence[str]) -> None:
        self._cut, self._canons = review.cut, review.canons
        self._root = review.canons.primary
        self._files = [file for file in review.cut.decisions if file.root == self._root.id]
        self._shipped = {
            shipped.file: path
            for path, shipped in review.cut.shipped.items()
            if shipped.file.root == self._root.id and not _is_pointer(shipped.content)
        }
        self.paths: set[str] = set()
        self.findings: list[Finding] = []
        for files in map(self._named, typed) if typed else self._listed():
            self._take(files)
        self.paths |= set(self._attachments())

    def _named(self, typed: str) -> list[Candidate]:
        for root, path in places(self._canons, typed) if typed.strip() else ():
            start = KNOWLEDGE if root.name_of(path) in (".", f"{KNOWLEDGE}.") else f"{fold(path)}/"
            files = [file for file in self._files if file.path == path] or [
                file for file in self._files if f"{fold(file.path)}/".startswith(start)
            ]
            if root.is_primary and files:
                return files
        raise KbError(
            f"`{self._root.id}` has no page or folder {typed}. Give its path from the canon's top, "
            f"as in {self._root.name_of(KNOWLEDGE)}adr/001-start.md."
        )

    def _listed(self) -> Iterator[list[Candidate]]:
        text = self._root.control_text(EXPORT_LIST)
        if text is None:
            raise KbError(
                f"Give a PATH, or list paths in {self._root.name_of(EXPORT_LIST)}, one a line."
            )
        lines = PatternList(parse_patterns(text, opens=True, anchored=True))
        for line in (line for line in lines.patterns if not line.negated):
            covered = [file for file in self._files if line.covers(file.path)]
            if not covered:
                message = f"`{line.typed}` matches no file. Correct the line, or remove it."
                self.findings.append(warning(RULE, self._root.id, EXPORT_LIST, message, line.line))
            yield [file for file in covered if lines.excluding(file.path)]

    def _take(self, files: list[Candidate]) -> None:
        """Of a folder, what the group may have. It is an error if that is nothing."""
        taken = {self._shipped[file] for file in files if file in self._shipped}
        self.paths |= taken
        self.findings += (
            (warning if taken else error)(RULE, file.root, file.path, self._why_not(file))
            for file in files
            if file not in self._shipped and (file.is_page or not taken)
        )

    def _why_not(self, file: Candidate) -> str:
        made = self._cut.decisions[file]
        if made.verdict != "withhold":
            return "It is a pointer (`moved_to`), and could replace the real page. Leave it out."
        way_out = _WAYS_OUT.get(made.rule, "")
        if made.rule == "zone" and (scope := scope_of(file.path)):
            way_out = (
                f"To share the scope, add the row `| {scope} | FOLDER | LABEL | yes |` to a table "
                f"in that map, and keep it out of {AUDIENCES[GROUP].ignore_file}."
            )
        reason = Explanation(file.root, file.path, made).reason
        return f"The rule `{made.rule}` keeps it from the group: {reason}. {way_out}".strip()

    def _attachments(self) -> Iterator[str]:
        ours = PathSet(path for file, path in self._shipped.items() if not file.is_page)
        for path in self.paths:
            shipped = self._cut.shipped[path]
            if shipped.file.is_page and isinstance(shipped.content, Text):
                used = references(path, shipped.content)
                yield from filter(None, (ours.file(each.path) for each in used))


def _is_pointer(content: Text | bytes) -> bool:
    return isinstance(content, Text) and moved_to(content.content) is not None
