"""A commit or a range of the primary, as far as it lies within the canon's folder."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kbpublic.base import limits
from kbpublic.base.git import GitError, Repo, top_of
from kbpublic.base.git.repo import Delta
from kbpublic.base.paths import is_markdown
from kbpublic.base.reading import readable_text
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.resolver import Canons
from kbpublic.canon.snapshot import Snapshot, prefix_of
from kbpublic.canon.source import canon_path
from kbpublic.library.collection import as_text
from kbpublic.mcp.errors import ToolError

Status = Literal["added", "modified", "deleted", "renamed"]

_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
_ORDINARY_MODES = ("100", "000")
_COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")
_FILE_HEADER = re.compile(rb"^diff --git ", re.MULTILINE)
# difflib's time grows with the square of the lines.
_MOST_LINES_FOR_DIFFLIB = 3000


@dataclass(frozen=True)
class Commit:
    id: str
    author: str
    date: str
    message: str


@dataclass(frozen=True)
class ChangedFile:
    """`blobs`: before and after, None for a side that lacks the file."""

    path: str
    old_path: str | None
    status: Status
    blobs: tuple[str | None, str | None]
    hidden_because: str | None
    patch_count: int


class Change:
    """`base` is None before a first commit. Only commit ids go to git after `_commit_id`."""

    def __init__(self, canons: Canons, change_id: str) -> None:
        folder = canons.primary.path
        repo, top = Repo.holding(folder), top_of(folder)
        if repo is None or top is None:
            raise ToolError("NOT_FOUND", "The primary root is not in git, so it has no commits.")
        self._repo, self._top, self._prefix = repo, Repo(top), prefix_of(folder, top)
        self._encoding = canons.primary.encoding
        *start, end = re.split(r"\.{2,3}", change_id, maxsplit=1)
        self.head = self._commit_id(end)
        if start:
            since = self._commit_id(start[0])
            self.base: str | None = repo.fork_point(since, self.head)
            selection = f"{since}..{self.head}"
        else:
            self.base = self._first_parent()
            selection = f"{self.head}^!"
        # In a larger repository, the other commits are not the canon's.
        self.commit_ids = repo.commit_ids(selection, only_here=bool(self._prefix))
        if not start and not self.commit_ids:
            raise ToolError("NOT_FOUND", "That commit changes nothing in the primary root.")

    def commits(self, count: int) -> list[Commit]:
        """The newest ones."""
        rows = (map(as_text, row) for row in self._repo.descriptions(self.commit_ids[:count]))
        return [Commit(name, author, date, text.strip()) for name, author, date, text in rows]

    @cached_property
    def files(self) -> list[ChangedFile]:
        return list(map(_changed_file, self._repo.difference(self.base, self.head)))

    def diffs(self) -> Iterator[str]:
        """One for each of `files`: its hunks, or nothing if it is hidden or not text."""
        patches = iter(_FILE_HEADER.split(self._repo.patch(self.base, self.head))[1:])
        for file in self.files:
            patch = b"".join(next(patches) for _ in range(file.patch_count))
            _, has_hunks, hunks = patch.partition(b"\n@@ ")
            if file.hidden_because:
                yield ""
            elif has_hunks:
                yield readable_text("diff.txt", b"@@ " + hunks, self._encoding) or ""
            else:
                yield self._diff_of_texts(file) if is_markdown(file.path) else ""

    def text(self, path: str, blob: str | None) -> str:
        """Empty for a file that is absent, too large or not text."""
        if blob is None or self._repo.blob_sizes([blob])[blob] > limits.MARKDOWN_BYTES:
            return ""
        return readable_text(path, self._repo.blob(blob), self._encoding) or ""

    def snapshot(self) -> Snapshot:
        return Snapshot.of_commit(self._top, self._prefix, self.head)

    def _commit_id(self, name: str) -> str:
        try:
            found = self._repo.commit_id(name or "HEAD")
        except GitError:
            # git dies on some unknown names, such as a reflog entry. So it does in a broken clone.
            self._repo.commit_id("HEAD")
            found = None
        if not found or not _COMMIT_ID.fullmatch(found):
            raise ToolError("NOT_FOUND", "The primary root has no such commit.")
        return found

    def _first_parent(self) -> str | None:
        parent = self._repo.commit_id(f"{self.head}^")
        header = self._repo.blob(self.head).partition(b"\n\n")[0]
        if parent is None and b"\nparent " in header:
            raise ToolError("NOT_FOUND", "This shallow clone lacks the commit's parent.")
        return parent

    def _diff_of_texts(self, file: ChangedFile) -> str:
        """git takes a page in UTF-16 for binary."""
        if file.blobs[0] == file.blobs[1]:
            return ""
        old, new = (self.text(file.path, blob).splitlines() for blob in file.blobs)
        if min(len(old), len(new)) > _MOST_LINES_FOR_DIFFLIB:
            return ""
        lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
        return "".join(f"{line}\n" for line in lines)


def _changed_file(delta: Delta) -> ChangedFile:
    letter, paths = delta.status[0], [canon_path(name) for name in delta.names]
    hidden = next(filter(None, (housekeeping_kind(f"/{path}") for path in paths)), None)
    if not all(mode.startswith(_ORDINARY_MODES) for mode in delta.modes):
        hidden = "a symlink or a submodule"
    return ChangedFile(
        paths[-1],
        paths[0] if letter == "R" else None,
        _STATUSES.get(letter, "modified"),
        (None if letter == "A" else delta.blobs[0], None if letter == "D" else delta.blobs[1]),
        hidden,
        # git shows a file that became a symlink as a deletion and an addition.
        2 if letter == "T" else 1,
    )
