"""A canon as git holds it, in the index or in a commit."""

import posixpath
from functools import cached_property

from kbpublic.canon.source import Entry, Source, canon_path
from kbpublic.errors import KbError
from kbpublic.git import Repo, split_nul
from kbpublic.paths import KNOWLEDGE

_SYMLINK, _SUBMODULE = "120000", "160000"

# Mode, blob id, size, name from the top of the repository.
_Row = tuple[str, str, int, str]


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

    @cached_property
    def entries(self) -> list[Entry]:
        found = [
            Entry(self.path_of(name), name, "symlink" if mode == _SYMLINK else "file", size, blob)
            for mode, blob, size, name in self._rows
        ]
        self._check_count(sum(entry.path.startswith(KNOWLEDGE) for entry in found))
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
