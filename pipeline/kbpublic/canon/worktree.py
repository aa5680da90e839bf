"""A canon as it lies on disk."""

import os
import stat
import tempfile
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.git import Repo, join_nul, split_nul
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, fold, from_disk, on_disk
from kbpublic.canon.source import FRONT_FILES, Entry, Kind, Source, canon_path

_CLOCK_TICK_NS = 2_000_000_000
_JUNCTION = 0xA0000003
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
        for entry in self._walk():
            found.append(entry)
            self._check_count(len(found))
        return sorted(found, key=lambda entry: (entry.path, entry.name))

    @cached_property
    def ignored(self) -> frozenset[str]:
        return git_ignored(self.repo, self.entries) if self.repo else self._ignored_outside_git()

    def dates(self) -> Mapping[str, str]:
        if not self.repo or not self.repo.commit_id("HEAD") or self.repo.is_shallow():
            return {}
        log = self.repo.run(
            *("log", "-z", "--format=/%cs", "--name-only", "--relative", "--no-renames"),
            *("--root", "--no-show-signature", "--diff-merges=combined", "HEAD", "--", "."),
        )
        dates: dict[str, str] = {}
        day = ""
        for field in split_nul(log):
            field = field.lstrip("\n")
            if field.startswith("/"):
                day = field[1:]
            else:
                dates.setdefault(canon_path(field), day)
        return dates

    def _bytes(self, entry: Entry) -> bytes:
        try:
            return on_disk(self.folder, entry.name).read_bytes()
        except OSError as problem:
            raise UnreadableError(f"{problem.strerror}; check its permissions") from None

    def _walk(self) -> Iterator[Entry]:
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(on_disk(self.folder, folder)) as listing:
                    found = [(item.name, item.stat(follow_symlinks=False)) for item in listing]
            except OSError as problem:
                if not folder:
                    raise KbError(f"Cannot read {self.folder}: {problem.strerror}.") from None
                yield Entry(canon_path(folder[:-1]), folder[:-1], "special", 0, "")
                continue
            for base, status in found:
                name = folder + from_disk(base)
                kind = self._kind(name, status)
                if kind is None:
                    if base != ".git" and may_hold_candidates(name):
                        folders.append(f"{name}/")
                elif is_listed(path := canon_path(name)):
                    yield Entry(path, name, kind, status.st_size, _stamp(status))

    def _kind(self, name: str, status: os.stat_result) -> Kind | None:
        """None for a folder."""
        if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
            return "symlink"
        if stat.S_ISDIR(status.st_mode):
            return None
        if name in self._committed_symlinks:
            return "symlink"
        return "file" if stat.S_ISREG(status.st_mode) else "special"

    @cached_property
    def _committed_symlinks(self) -> frozenset[str]:
        """Without symlink support, git checks one out as a file that holds the target's path."""
        if (
            not self.repo
            or self.repo.text("config", "--bool", "core.symlinks", ok=(0, 1)) != "false"
        ):
            return frozenset()
        rows = split_nul(self.repo.run("ls-files", "-s", "-z"))
        return frozenset(row.partition("\t")[2] for row in rows if row.startswith("120000"))

    def _ignored_outside_git(self) -> frozenset[str]:
        """A downloaded copy of a canon keeps its `.gitignore` files, and they still count."""
        nested = any(entry.path.endswith("/.gitignore") for entry in self.entries)
        if not nested and not (self.folder / ".gitignore").is_file():
            return frozenset()
        with tempfile.TemporaryDirectory() as scratch:
            Repo(Path(scratch)).run("init", "-q", "--bare")
            env = {"GIT_DIR": scratch, "GIT_WORK_TREE": str(self.folder)}
            return git_ignored(Repo(self.folder, env), self.entries)


def git_ignored(repo: Repo, entries: list[Entry]) -> frozenset[str]:
    """Also files that were committed before they were ignored."""
    names = join_nul([f"./{entry.name}" for entry in entries])
    found = repo.run("check-ignore", "--no-index", "-z", "--stdin", stdin=names, ok=(0, 1))
    return frozenset(canon_path(name.removeprefix("./")) for name in split_nul(found))


def _stamp(status: os.stat_result) -> str:
    """A file written just now can change again within one tick of a coarse clock."""
    now = time.time_ns()
    racy = f":{now}" if abs(now - status.st_mtime_ns) < _CLOCK_TICK_NS else ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}{racy}"


def may_hold_candidates(folder: str) -> bool:
    return fold(f"{folder}/").startswith(KNOWLEDGE) or fold(folder) in _WAY_TO_FRONT_FILES


def is_listed(path: str) -> bool:
    return path.startswith(KNOWLEDGE) or path == HOT_FILE or path in FRONT_FILES
