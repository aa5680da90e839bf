"""Tells which of the files that a review reads have changed since the last look."""

import os
import stat
import time
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.files import CLOCK_TICK_NS, file_version
from kbpublic.base.git import Repo
from kbpublic.base.limits import MEGABYTE
from kbpublic.base.paths import is_markdown
from kbpublic.canon.remembered import Remembered, names_an_organisation, recall
from kbpublic.canon.resolver import Canons, Request, primary_folder, read_only_mounts
from kbpublic.preview.places import SCRATCH, Places

# Stands among the changed paths for what the flags, the config and the clone name.
ROOTS = "the list of roots"
_NAME_ALONE = ()


class Inputs:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._start = Path()
        with suppress(OSError):
            self._start = Path.cwd()
        self._remembered: Remembered | str = Remembered()
        self._places: list[Places] = []
        self._places_may_have_moved = True
        self._stamps: dict[str, object] = {}
        self._checksums: dict[str, int | None] = {}
        self._folders: set[str] = set()

    def look(self) -> set[str]:
        """Looks at every file."""
        return self._followed(self._look())

    def look_at(self, paths: Collection[str]) -> set[str]:
        """Looks only at these, if they are known. Other files may have changed too."""
        changed: set[str] = set()
        for path in paths:
            try:
                status = os.lstat(path)
            except OSError:
                status = None
            if (path in self._stamps) != bool(status) or path in self._folders:
                return self._followed(changed | self._look())
            if status and (old := self._stamps[path]) != _NAME_ALONE:
                self._stamps[path] = _stamp(status)
                if self._has_other_bytes(path, status) or old != self._stamps[path]:
                    changed.add(path)
        return self._followed(changed) if changed else changed

    def concerns(self, path: str) -> bool:
        """Whether an event there is worth a look. Any thread may ask.

        A new scratch file never is, in any root: the look before an answer finds one that counts.
        """
        is_listed = path.rpartition(os.sep)[0] in self._folders and not SCRATCH.search(path)
        return is_listed or path in self._stamps

    def knows_all_of(self, canons: Canons) -> bool:
        """False if a file came and went, or went and came back, between two looks."""
        sources = {root.path: root.source for root in canons.roots}
        for places in (each for each in self._places if each.folder in sources):
            names = {entry.name for entry in sources[places.folder].entries}
            others = map(places.path_of, names - places.candidates)
            is_known = all(path in self._stamps or places.is_scratch(path) for path in others)
            if not is_known or not places.candidates <= names:
                return False
        return True

    def to_watch(self) -> dict[Path, bool]:
        return {place: deep for each in self._places for place, deep in each.to_watch().items()}

    def _followed(self, changed: set[str]) -> set[str]:
        """Any file but a page may say where others lie, and may change while that is read."""
        if self._places_may_have_moved or not all(map(is_markdown, changed)):
            self._find_places()
            more = self._look()
            has_failed = isinstance(self._remembered, str) or any(p.problem for p in self._places)
            self._places_may_have_moved = has_failed or not all(map(is_markdown, more))
            return changed | more
        return changed

    def _find_places(self) -> None:
        self._remembered = Remembered()
        with suppress(KbError, OSError):  # `_roots` tells.
            repo = Repo.holding(primary_folder(self._request)[0])
            try:
                self._remembered = recall(repo) if repo else Remembered()
            except (KbError, OSError) as problem:
                self._remembered = str(problem)
        folders = dict.fromkeys(self._roots()[0])
        self._places = [Places(folder, not number) for number, folder in enumerate(folders)]

    def _roots(self) -> tuple[list[Path], object]:
        """The primary comes first. An error is a state too: its end is a change."""
        with suppress(OSError):  # The working folder may have been replaced by a fresh clone.
            os.chdir(self._start)
        folders: list[Path] = []
        try:
            folders.append(primary_folder(self._request)[0])
            config, mounts = read_only_mounts(self._request)
            others = {name: folder for name, (folder, _) in mounts.items() if folder != folders[0]}
            folders += others.values()
            if isinstance(self._remembered, Remembered) and not names_an_organisation(others):
                others |= (remembered := self._remembered.mounts())
                folders += remembered.values()
        except (KbError, OSError) as problem:
            return folders, str(problem)
        return folders, (config, others)

    def _look(self) -> set[str]:
        stamps: dict[str, object] = {ROOTS: (self._roots(), [p.problem for p in self._places])}
        folders: set[str] = set()
        changed = set()
        young = time.time_ns() - CLOCK_TICK_NS
        for places in self._places:
            for path, status in places.listing(folders):
                if status is None:
                    stamps.setdefault(path, _NAME_ALONE)
                    continue
                stamps[path] = _stamp(status)
                is_doubtful = status.st_mtime_ns > young or path in self._checksums
                if is_doubtful and self._has_other_bytes(path, status):
                    changed.add(path)
        if stamps != self._stamps:
            changed.update(_differing(stamps, self._stamps))
            self._checksums = {p: sum for p, sum in self._checksums.items() if p in stamps}
        self._stamps, self._folders = stamps, folders
        return changed

    def _has_other_bytes(self, path: str, status: os.stat_result) -> bool:
        """A file written just now can change again within one tick of a coarse clock."""
        is_young = abs(time.time_ns() - status.st_mtime_ns) < CLOCK_TICK_NS
        if not stat.S_ISREG(status.st_mode) or not (is_young or path in self._checksums):
            return False
        checksum = None
        with suppress(OSError), Path(path).open("rb") as stream:
            checksum = zlib.crc32(stream.read(MEGABYTE))
        earlier = self._checksums.pop(path, checksum)
        if is_young:
            self._checksums[path] = checksum
        return earlier != checksum


def _stamp(status: os.stat_result) -> object:
    return file_version(status) if stat.S_ISREG(status.st_mode) else status.st_mode


def _differing(new: dict[str, object], old: dict[str, object]) -> Iterable[str]:
    return (path for path in new.keys() | old.keys() if new.get(path) != old.get(path))
