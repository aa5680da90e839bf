"""A canon as it lies on disk."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.files import CLOCK_TICK_NS, file_version, walk
from kbpublic.base.git.repo import FILE, SYMLINK, Repo, top_of
from kbpublic.base.git.unmoved import Unmoved
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, OUTPUT_SIGN, for_each_path, on_disk, parents
from kbpublic.canon.gitignore import GITIGNORE, ignored_by, is_gitignore
from kbpublic.canon.history import History
from kbpublic.canon.layout import FRONT_FILES, Layout, layout_on_disk
from kbpublic.canon.snapshot import prefix_of
from kbpublic.canon.source import Entry, Source

# In a stamp that is not trusted yet.
_RACY = " at "


class WorkTree(Source):
    """Lists the pages' folder, the hot file and the front files, and follows no symlink."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.label = str(folder)

    @cached_property
    def layout(self) -> Layout:
        return layout_on_disk(self.folder)

    @cached_property
    def repo(self) -> Repo | None:
        return Repo.holding(self.folder)

    @cached_property
    def past(self) -> Unmoved | None:
        """The repository, for questions about its history."""
        return Unmoved(self.repo) if self.repo else None

    @cached_property
    def entries(self) -> list[Entry]:
        found: list[Entry] = []
        try:
            for name, kind, status in walk(self.folder, self._enters):
                # The only folders that come are those that cannot be read.
                if is_listed(path := self.layout.path(name)) or stat.S_ISDIR(status.st_mode):
                    kind = "symlink" if name in self._committed_symlinks else kind
                    found.append(Entry(path, name, kind, status.st_size, stamp_of(status)))
                    self._check_count(len(found))
        except OSError as problem:
            raise KbError(f"Cannot read {self.folder}: {problem.strerror}.") from None
        return sorted(found, key=lambda entry: (entry.path, entry.name))

    @cached_property
    def ignored(self) -> frozenset[str]:
        """Also outside git: a downloaded copy keeps its `.gitignore` files, and they count."""
        names = [entry.name for entry in self.entries]
        found = self._ignored_by(self._ignore_rules(), names)
        if self.repo:
            found.update(self.repo.ignored(names, tracked_too=True))
        return frozenset(map(self.layout.path, found))

    def after_edits(self, names: Collection[str]) -> "WorkTree":
        """Spares a new listing, for a caller who knows that only these pages' text has changed."""
        later = WorkTree(self.folder)
        later.layout = self.layout
        later.entries = [
            self._afresh(entry) if entry.name in names or _RACY in entry.stamp else entry
            for entry in self.entries
        ]
        return later

    def _afresh(self, entry: Entry) -> Entry:
        status = on_disk(self.folder, entry.name).lstat()
        return replace(entry, size=status.st_size, stamp=stamp_of(status))

    def history(self) -> History | None:
        head = self.past and self.past.commit_id("HEAD")
        return History(self, self.past, None, head, f"{head}^!") if self.past and head else None

    def paths_near_top(self) -> list[str]:
        def is_near(folder: str) -> bool:
            return "/" not in folder and not self.layout.path(f"{folder}/").startswith(KNOWLEDGE)

        return sorted(self.layout.path(name) for name, *_ in walk(self.folder, is_near))

    def gitignored(self, paths: Iterable[str]) -> set[str]:
        names = {self.layout.name(path): path for path in paths}
        return {names[name] for name in self._ignored_by(self._ignore_rules(), list(names))}

    def ignored_only_here(self) -> set[str]:
        if not self.repo or not self.ignored:
            return set()
        names = [
            item.name for item in self.repo.index() if self.layout.path(item.name) in self.ignored
        ]
        if not names or not (head := self.repo.commit_id("HEAD")):
            return set()
        top = Repo(self._top)
        files = {
            item.name: top.blob(item.blob)
            for item in top.tree(head)
            if is_gitignore(item.name) and item.mode.startswith(FILE)
        }
        return set(map(self.layout.path, set(names) - self._ignored_by(files, names)))

    def is_left_out_of_git(self, path: str) -> bool:
        entry = self.find(path)
        if not self.repo or not entry or any(self.repo.index(entry.name)):
            return False
        return entry.path in self.ignored or self.repo.commit_id("HEAD") is not None

    def dates(self) -> Mapping[str, str]:
        if not self.past or not self.past.commit_id("HEAD") or self.past.is_shallow():
            return {}
        dates: dict[str, str] = {}
        for delta in self.past.changes_by_day():
            dates.setdefault(self.layout.path(delta.names[-1]), delta.heading)
        return dates

    def _enters(self, folder: str) -> bool:
        """Where the pages lie at the top, our own output lies among them."""
        is_output = not self.layout.folder and (on_disk(self.folder, folder) / OUTPUT_SIGN).exists()
        return self.layout.may_hold_candidates(folder) and not is_output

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

    @cached_property
    def _top(self) -> Path:
        return (self.repo and top_of(self.folder)) or self.folder

    def _ignore_rules(self) -> dict[str, bytes]:
        """Those above the canon and in it, by their names from the repository's top."""
        prefix = prefix_of(self.folder, self._top)
        names = [GITIGNORE, *(f"{folder}/{GITIGNORE}" for folder in parents(prefix))]
        folders = (*parents(self.layout.folder), *parents(self.layout.beside))
        names += [f"{prefix}{folder}/{GITIGNORE}" for folder in folders]
        names += [prefix + entry.name for entry in self.entries if is_gitignore(entry.name)]
        files = {name: on_disk(self._top, name) for name in names}
        try:
            return {
                name: file.read_bytes()
                for name, file in files.items()
                if file.is_file() and not file.is_symlink()
            }
        except OSError as problem:
            raise KbError(f"Cannot read {problem.filename}: {problem.strerror}.") from None

    def _ignored_by(self, files: Mapping[str, bytes], names: list[str]) -> set[str]:
        prefix = prefix_of(self.folder, self._top)
        found = ignored_by(files, (prefix + name for name in names))
        return {name.removeprefix(prefix) for name in found}


def stamp_of(status: os.stat_result) -> str:
    """A file written just now can change again within one tick of a coarse clock."""
    now = time.time_ns()
    racy = f"{_RACY}{now}" if abs(now - status.st_mtime_ns) < CLOCK_TICK_NS else ""
    return f"{file_version(status)}{racy}"


@for_each_path
def is_listed(path: str) -> bool:
    return path.startswith(KNOWLEDGE) or path == HOT_FILE or path in FRONT_FILES
