"""A canon as git holds it, in the index or in a commit."""

import posixpath
from functools import cached_property
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.git.repo import FILE, SUBMODULE, SYMLINK, Item, Repo
from kbpublic.base.paths import KNOWLEDGE, from_disk
from kbpublic.canon.source import Entry, Source, canon_path


def prefix_of(canon: Path, top: Path) -> str:
    """What the names of a canon's files start with in its repository."""
    return "" if canon == top else f"{from_disk(canon.relative_to(top).as_posix())}/"


class Snapshot(Source):
    """Every file of the repository. One outside the canon's folder has a path that starts `../`."""

    def __init__(self, repo: Repo, prefix: str, label: str, rows: list[Item]) -> None:
        self.label = f"{repo.folder} ({label})"
        self._repo = repo
        self._prefix = prefix
        self._rows = rows

    @classmethod
    def of_index(cls, repo: Repo, prefix: str) -> "Snapshot":
        rows = list(repo.index())
        if names := [row.name for row in rows if row.in_conflict]:
            raise KbError(f"{names[0]} has a merge conflict. Resolve and stage it, then try again.")
        return cls(repo, prefix, "staged", _sized(repo, [r for r in rows if r.mode != SUBMODULE]))

    @classmethod
    def of_commit(cls, repo: Repo, prefix: str, commit: str | None) -> "Snapshot":
        """Empty for None, the state before a first commit."""
        rows = [row for row in repo.tree(commit) if row.mode != SUBMODULE] if commit else []
        return cls(repo, prefix, f"commit {(commit or 'none')[:10]}", rows)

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
    def entries(self) -> list[Entry]:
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

    def path_of(self, name: str) -> str:
        if name.startswith(self._prefix):
            return canon_path(name.removeprefix(self._prefix))
        return posixpath.relpath(f"/{name}", f"/{self._prefix}")

    def _bytes(self, entry: Entry) -> bytes:
        return self._repo.blob(entry.stamp)


def _sized(repo: Repo, rows: list[Item]) -> list[Item]:
    sizes = repo.blob_sizes([row.blob for row in rows])
    return [Item(row.mode, row.blob, row.name, sizes[row.blob]) for row in rows]
