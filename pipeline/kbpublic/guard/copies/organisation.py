"""All that the guard asks of an organisation's canon."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from kbpublic.base.findings import Finding, warning
from kbpublic.base.git import Repo
from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.worktree import WorkTree
from kbpublic.cut.queries import RootAlone, is_old_version
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.beside import Beside
from kbpublic.guard.copies.fingerprints import (
    Fingerprint,
    Token,
    file_fingerprint,
    root_fingerprints,
)
from kbpublic.guard.copies.timeline import Stamp, Timeline


class Organisation(Protocol):
    id: str

    @property
    def files(self) -> dict[str, Fingerprint]:
        """Its files as they are now, by path, and what its other branches add to them."""

    @property
    def paths(self) -> list[str]:
        """Of all its files, whether they can be compared or not."""

    @property
    def start(self) -> int | None:
        """The time of its first commit. None where it has no whole history."""

    def is_old_version(self, path: str) -> bool: ...

    def public_texts(self, paths: Collection[str]) -> dict[str, Fingerprint]:
        """What its own rules would publish at these paths."""

    def twins(self, files: Collection[CheckedFile]) -> set[CheckedFile]:
        """Those that it would publish too, at the same path. A shortcut that may leave some out."""

    def first_seen(self, tokens: Iterable[Token]) -> dict[Token, Stamp]:
        """The commit that first had each token, of those that any had."""

    def warnings(self) -> Iterable[Finding]:
        """What makes its answers less sure."""


class Clone:
    """An organisation's canon that lies on disk."""

    def __init__(self, canons: Canons, root: Root) -> None:
        self.id, self._canons, self._root = root.id, canons, root
        self._beside = Beside(root.path, root.source)
        self._alones: dict[frozenset[str], RootAlone] = {}
        self._is_twin: dict[CheckedFile, bool] = {}

    @cached_property
    def files(self) -> dict[str, Fingerprint]:
        beside = replace(self._root, source=self._beside)
        found = root_fingerprints(beside) | root_fingerprints(self._root) | self._unmerged
        return {path: file for path, file in found.items() if not _is_control_file(path)}

    @property
    def paths(self) -> list[str]:
        return [entry.path for entry in self._root.source.entries]

    @property
    def start(self) -> int | None:
        stamps = self._timeline.stamps if self._timeline else []
        return stamps[0].earliest if stamps else None

    def is_old_version(self, path: str) -> bool:
        return path in self._unmerged or is_old_version(self._root, path)

    def public_texts(self, paths: Collection[str]) -> dict[str, Fingerprint]:
        alone = self._alone(paths)
        return {p: file_fingerprint(p, text) for p in paths if (text := alone.public_content(p))}

    def twins(self, files: Collection[CheckedFile]) -> set[CheckedFile]:
        if new := [file for file in files if file not in self._is_twin]:
            found = twins_in(self._alone([file.path for file in files]), new)
            self._is_twin |= {file: file in found for file in new}
        return set(filter(self._is_twin.get, files))

    def first_seen(self, tokens: Iterable[Token]) -> dict[Token, Stamp]:
        wanted = set(tokens)
        first: dict[Token, Stamp] = {}
        for stamp, gains in self._timeline.additions() if self._timeline and wanted else ():
            found = {token for gain in gains.values() for token in wanted & gain.tokens}
            first |= dict.fromkeys(found, stamp)
            wanted -= found
            if not wanted:
                break
        return first

    def warnings(self) -> Iterable[Finding]:
        if count := self._beside.left_out:
            message = f"Outside knowledge/, {count} of its text files are over the size limits."
            yield warning("not-compared", self.id, None, message)

    @cached_property
    def _unmerged(self) -> dict[str, Fingerprint]:
        """A teammate's branch, or what was fetched and not pulled, can be copied from too."""
        return self._timeline.unmerged() if self._timeline else {}

    @cached_property
    def _timeline(self) -> Timeline | None:
        source = self._root.source
        repo = source.past if isinstance(source, WorkTree) else Repo.holding(self._root.path)
        return Timeline.of(self._root, repo)

    def _alone(self, paths: Iterable[str]) -> RootAlone:
        """Kept, since the question whether an attachment ships takes a cut."""
        attachments = frozenset(path for path in paths if not is_markdown(path))
        if attachments not in self._alones:
            self._alones[attachments] = RootAlone(self._canons, self._root, attachments)
        return self._alones[attachments]


def twins_in(alone: RootAlone, files: Collection[CheckedFile]) -> set[CheckedFile]:
    same = alone.would_ship_as([file.candidate for file in files if file.candidate])
    return {file for file in files if file.candidate in same}


def _is_control_file(path: str) -> bool:
    """Two canons have the same settings without either having copied knowledge."""
    return path.rpartition("/")[2].lower().startswith((".git", "public-kb."))
