"""A canon as git holds it, in the index or in a commit."""

import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.git.repo import FILE, SUBMODULE, SYMLINK, Item, Repo
from kbpublic.base.paths import KNOWLEDGE, fold, from_disk, on_disk
from kbpublic.base.pure import recalled
from kbpublic.canon.gitignore import ignored_by, is_gitignore
from kbpublic.canon.history import History
from kbpublic.canon.layout import LAYOUT_FILE, Layout, layout_on_disk, parse_layout, with_mkdocs
from kbpublic.canon.source import Entry, Source

_STAGED_ON = "HEAD"


def prefix_of(canon: Path, top: Path) -> str:
    """What the names of a canon's files start with in its repository."""
    return "" if canon == top else f"{from_disk(canon.relative_to(top).as_posix())}/"


class Snapshot(Source):
    """Every file of the repository. One outside the canon's folder has a path that starts `../`."""

    def __init__(
        self, repo: Repo, prefix: str, label: str, rows: list[Item], head: str | None = None
    ) -> None:
        """`head` is the commit that these files are, or follow."""
        self.label = f"{repo.folder} ({label})"
        self._repo = repo
        self._prefix = prefix
        self._rows = rows
        self._head = head
        self._news: str | None = None

    @classmethod
    def of_index(cls, repo: Repo, prefix: str) -> "Snapshot":
        rows = list(repo.index())
        if names := [row.name for row in rows if row.in_conflict]:
            raise KbError(f"{names[0]} has a merge conflict. Resolve and stage it, then try again.")
        rows = _sized(repo, [row for row in rows if row.mode != SUBMODULE])
        return cls(repo, prefix, "staged", rows, _STAGED_ON)

    @classmethod
    def of_commit(
        cls, repo: Repo, prefix: str, commit: str | None, since: str | None = None
    ) -> "Snapshot":
        """Empty for None, the state before a first commit. What came `since` a commit is news."""
        rows = [row for row in repo.tree(commit) if row.mode != SUBMODULE] if commit else []
        snapshot = cls(repo, prefix, f"commit {(commit or 'none')[:10]}", rows, commit)
        snapshot._news = since and f"{since}..{commit}"
        return snapshot

    @classmethod
    def of_range(
        cls, repo: Repo, prefix: str, base: str | None, head: str
    ) -> tuple["Snapshot", dict[tuple[str, str], str]]:
        """Every version that these commits wrote, and the first commit of each name and blob."""
        commits: dict[tuple[str, str], str] = {}
        for delta in repo.changes_by_commit(base, head):
            if delta.modes[-1].startswith(FILE):
                commits.setdefault((delta.names[-1], delta.blobs[-1]), delta.heading)
        rows = _sized(repo, [Item(FILE, blob, name) for name, blob in commits])
        return cls(repo, prefix, "history", rows), commits

    @cached_property
    def layout(self) -> Layout:
        layout = self._folders()
        return with_mkdocs(Layout(layout.content), self._named) if self._head else layout

    def _named(self, name: str) -> bytes | None:
        wanted = fold(self._prefix + name)
        row = next((row for row in self._rows if fold(row.name) == wanted), None)
        return self._repo.blob(row.blob) if row else None

    def _folders(self) -> Layout:
        """What is staged without its settings, and a run of commits, lie as the work tree does."""
        is_commit = self._head not in (_STAGED_ON, None)
        wanted = fold(self._prefix + LAYOUT_FILE)
        row = next((row for row in self._rows if fold(row.name) == wanted), None)
        if row and self._head:
            try:
                return parse_layout(self._repo.blob(row.blob), self.label)
            except KbError:
                if not is_commit:  # Else no commit could mend the file.
                    raise
        folder = on_disk(self._repo.folder, self._prefix)
        return Layout() if is_commit and not row else layout_on_disk(folder)

    @cached_property
    def entries(self) -> list[Entry]:
        key = (self._prefix, self.layout, tuple(self._rows))
        return recalled("commits' entries", key, self._listed)

    def _listed(self) -> list[Entry]:
        found = [
            Entry(self.path_of(name), name, "symlink" if mode == SYMLINK else "file", size, blob)
            for mode, blob, name, size, _ in self._rows
        ]
        self._check_count(len({entry.name for entry in found if entry.path.startswith(KNOWLEDGE)}))
        return sorted(found, key=lambda entry: (entry.path, entry.name))

    @property
    def ignored(self) -> frozenset[str]:
        """None, so a file that was added by force is judged as if it shipped."""
        return frozenset()

    @property
    def stamps_hold_in(self) -> str:
        return "git"

    def gitignored(self, paths: Iterable[str]) -> set[str]:
        names = {self._prefix + self.layout.name(path): path for path in paths}
        files = {
            row.name: self._repo.blob(row.blob) for row in self._rows if is_gitignore(row.name)
        }
        return {names[name] for name in ignored_by(files, names)}

    def history(self) -> History | None:
        head = self._head and self._repo.commit_id(self._head)
        return History(self, self._repo, self._prefix, head, self._news) if head else None

    def is_left_out_of_git(self, path: str) -> bool:
        is_missing = self._head == _STAGED_ON and self.find(path) is None
        return (
            is_missing
            and on_disk(self._repo.folder, self._prefix + self.layout.name(path)).is_file()
        )

    def own_name(self, name: str) -> str:
        return name.removeprefix(self._prefix)

    def path_of(self, name: str) -> str:
        if name.startswith(self._prefix):
            return self.layout.path(name.removeprefix(self._prefix))
        return posixpath.relpath(f"/{name}", f"/{self._prefix}")

    def _bytes(self, entry: Entry) -> bytes:
        return self._repo.blob(entry.stamp)


def _sized(repo: Repo, rows: list[Item]) -> list[Item]:
    sizes = repo.blob_sizes([row.blob for row in rows])
    return [Item(row.mode, row.blob, row.name, sizes[row.blob]) for row in rows]
