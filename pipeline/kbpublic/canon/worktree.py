"""A canon as it lies on disk."""

import os
import stat
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.files import walk
from kbpublic.base.git.repo import SYMLINK, Repo
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, fold, on_disk
from kbpublic.canon.source import FRONT_FILES, Entry, Source, canon_path

_CLOCK_TICK_NS = 2_000_000_000
_WAY_TO_FRONT_FILES = ("scripts", "scripts/kb-public-root")


class WorkTree(Source):
    """Lists `knowledge/`, the hot file and the front files, and follows no symlink."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.label = str(folder)

    @cached_property
    def repo(self) -> Repo | None:
        return Repo.holding(self.folder)

    @cached_property
    def entries(self) -> list[Entry]:
        found: list[Entry] = []
        try:
            for name, kind, status in walk(self.folder, may_hold_candidates):
                # The only folders that come are those that cannot be read.
                if is_listed(path := canon_path(name)) or stat.S_ISDIR(status.st_mode):
                    kind = "symlink" if name in self._committed_symlinks else kind
                    found.append(Entry(path, name, kind, status.st_size, _stamp(status)))
                    self._check_count(len(found))
        except OSError as problem:
            raise KbError(f"Cannot read {self.folder}: {problem.strerror}.") from None
        return sorted(found, key=lambda entry: (entry.path, entry.name))

    @cached_property
    def ignored(self) -> frozenset[str]:
        return git_ignored(self.repo, self.entries) if self.repo else self._ignored_outside_git()

    def dates(self) -> Mapping[str, str]:
        if not self.repo or not self.repo.commit_id("HEAD") or self.repo.is_shallow():
            return {}
        dates: dict[str, str] = {}
        for delta in self.repo.changes_by_day():
            dates.setdefault(canon_path(delta.names[-1]), delta.heading)
        return dates

    def _bytes(self, entry: Entry) -> bytes:
        try:
            return on_disk(self.folder, entry.name).read_bytes()
        except OSError as problem:
            raise UnreadableError(f"{problem.strerror}; check its permissions") from None

    @cached_property
    def _committed_symlinks(self) -> frozenset[str]:
        """Without symlink support, git checks one out as a file that holds the target's path."""
        if not self.repo or self.repo.setting("core.symlinks", "bool")[1] != "false":
            return frozenset()
        return frozenset(item.name for item in self.repo.index() if item.mode == SYMLINK)

    def _ignored_outside_git(self) -> frozenset[str]:
        """A downloaded copy of a canon keeps its `.gitignore` files, and they still count."""
        nested = any(entry.path.endswith("/.gitignore") for entry in self.entries)
        if not nested and not (self.folder / ".gitignore").is_file():
            return frozenset()
        with Repo.around(self.folder) as repo:
            return git_ignored(repo, self.entries)


def git_ignored(repo: Repo, entries: list[Entry]) -> frozenset[str]:
    """Also files that were committed before they were ignored."""
    found = repo.ignored((entry.name for entry in entries), tracked_too=True)
    return frozenset(map(canon_path, found))


def _stamp(status: os.stat_result) -> str:
    """A file written just now can change again within one tick of a coarse clock."""
    now = time.time_ns()
    racy = f":{now}" if abs(now - status.st_mtime_ns) < _CLOCK_TICK_NS else ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}{racy}"


def may_hold_candidates(folder: str) -> bool:
    return fold(f"{folder}/").startswith(KNOWLEDGE) or fold(folder) in _WAY_TO_FRONT_FILES


def is_listed(path: str) -> bool:
    return path.startswith(KNOWLEDGE) or path == HOT_FILE or path in FRONT_FILES
