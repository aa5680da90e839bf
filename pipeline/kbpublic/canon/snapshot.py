"""A canon as git holds it, in the index or in a commit."""

import posixpath
from functools import cached_property
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.git import Repo, split_nul
from kbpublic.base.paths import KNOWLEDGE, from_disk
from kbpublic.canon.source import Entry, Source, canon_path

_FILE, _SYMLINK, _SUBMODULE = "100", "120000", "160000"

# Mode, blob id, size, name from the top of the repository.
_Row = tuple[str, str, int, str]


def prefix_of(canon: Path, top: Path) -> str:
    """What the names of a canon's files start with in its repository."""
    return "" if canon == top else f"{from_disk(canon.relative_to(top).as_posix())}/"


class Snapshot(Source):
    """Every file of the repository. One outside the canon's folder has a path that starts `../`."""

    def __init__(self, repo: Repo, prefix: str, label: str, rows: list[_Row]) -> None:
        self.label = f"{repo.folder} ({label})"
        self._repo = repo
        self._prefix = prefix
        self._rows = rows

    @classmethod
    def of_index(cls, repo: Repo, prefix: str) -> "Snapshot":
        listed = []
        for row in split_nul(repo.run("ls-files", "--stage", "-z")):
            facts, _, name = row.partition("\t")
            mode, blob, stage = facts.split()
            if stage != "0":
                raise KbError(f"{name} has a merge conflict. Resolve and stage it, then try again.")
            if mode != _SUBMODULE:
                listed.append((mode, blob, name))
        sizes = repo.blob_sizes([blob for _, blob, _ in listed])
        rows = [(mode, blob, sizes[blob], name) for mode, blob, name in listed]
        return cls(repo, prefix, "staged", rows)

    @classmethod
    def of_commit(cls, repo: Repo, prefix: str, commit: str | None) -> "Snapshot":
        """Empty for None, the state before a first commit."""
        rows = []
        for row in split_nul(repo.run("ls-tree", "-r", "-l", "-z", commit)) if commit else ():
            facts, _, name = row.partition("\t")
            mode, _, blob, size = facts.split()
            if mode != _SUBMODULE:
                rows.append((mode, blob, int(size) if size.isdigit() else 0, name))
        return cls(repo, prefix, f"commit {(commit or 'none')[:10]}", rows)

    @classmethod
    def of_range(
        cls, repo: Repo, prefix: str, base: str | None, head: str
    ) -> tuple["Snapshot", dict[tuple[str, str], str]]:
        """Every version that these commits wrote, and the first commit of each name and blob."""
        log = repo.run(
            *("log", "-z", "--format=%H", "--raw", "--no-abbrev", "--no-renames", "--root"),
            *("--diff-merges=combined", "--no-show-signature", "--no-relative", "--reverse"),
            *(f"{base}..{head}" if base else head, "--"),
        )
        commits: dict[tuple[str, str], str] = {}
        commit, fields = "", iter(split_nul(log))
        for field in map(str.strip, fields):
            if not field.startswith(":"):
                commit = field
                continue
            # One colon, mode and blob for each parent, then the commit's own.
            facts, name = field.split(), next(fields)
            if facts[field.count(":")].startswith(_FILE):
                commits.setdefault((name, facts[-2]), commit)
        sizes = repo.blob_sizes([blob for _, blob in commits])
        rows = [(_FILE, blob, sizes[blob], name) for name, blob in commits]
        return cls(repo, prefix, "history", rows), commits

    @cached_property
    def entries(self) -> list[Entry]:
        found = [
            Entry(self.path_of(name), name, "symlink" if mode == _SYMLINK else "file", size, blob)
            for mode, blob, size, name in self._rows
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
