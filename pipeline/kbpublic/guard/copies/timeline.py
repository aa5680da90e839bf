"""Reads from a canon's git history when each piece of text first appeared in it."""

import math
import os
import pickle
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from kbpublic.base import cache, limits
from kbpublic.base.git.repo import FILE, Delta, Repo
from kbpublic.base.git.unmoved import Unmoved
from kbpublic.base.paths import is_markdown, suffix
from kbpublic.canon.resolver import Root
from kbpublic.canon.snapshot import Snapshot
from kbpublic.canon.source import canon_path
from kbpublic.canon.worktree import is_listed
from kbpublic.guard.copies.beside import is_beside
from kbpublic.guard.copies.fingerprints import Fingerprint, file_fingerprint

_VERSIONS_AT_ONCE = 1000
# Of unchanged text beside an edit, enough for the shingles that cross into it.
_MARGIN = 1000


class Stamp(NamedTuple):
    """When a commit was made, and when it `arrived` on the first-parent line of HEAD.

    `merged_in` counts the first parents from it to that line: 0 on the line, few on a branch of
    this canon, and more on a branch of another.
    """

    commit: str
    authored: int
    committed: int
    arrived: float
    merged_in: int

    @property
    def earliest(self) -> int:
        return min(self.authored, self.committed)

    @property
    def latest(self) -> int:
        return max(self.authored, self.committed)


class Timeline:
    """The commits of `tips`, of which the first is HEAD. With no tips, those of every ref."""

    def __init__(self, root: Root, repo: Repo, prefix: str, head: str, tips: list[str]) -> None:
        self._root, self._repo, self._prefix = root, repo, prefix
        self._head, self._tips = head, tips

    @classmethod
    def of(cls, root: Root, repo: Repo | None, prefix: str | None = None) -> "Timeline | None":
        """None where there is no whole history. Without `prefix`, git runs in the root's folder."""
        if repo is None:
            return None
        repo = repo if isinstance(repo, Unmoved) else Unmoved(repo)
        if not (head := repo.commit_id("HEAD")) or repo.is_shallow():
            return None
        if prefix is None:
            top, _, _, prefix = repo.places()
            repo = repo.at(top)
        # An organisation has the text of all its branches. The owner's clone may have fetched them.
        return cls(root, repo, prefix, head, [head, *repo.merging()] if root.is_primary else [])

    def root_at(self, stamp: Stamp) -> Root:
        return replace(
            self._root, source=Snapshot.of_commit(self._repo, self._prefix, stamp.commit)
        )

    @cached_property
    def stamps(self) -> list[Stamp]:
        """Of the commits that changed the canon, the oldest first."""
        commits = {commit.id: commit for commit in self._repo.ancestry(self._tips)}
        line = [self._head]
        while parents := commits[line[-1]].parents:
            line.append(parents[0])
        arrived: dict[str, float] = {}
        for name in reversed(line):
            brought = [name]
            while brought:
                if (next_one := brought.pop()) not in arrived:
                    arrived[next_one] = commits[name].committed
                    brought += commits[next_one].parents
        steps = dict.fromkeys(line, 0)
        for name in commits:
            way = [name]
            while way[-1] not in steps and (parents := commits[way[-1]].parents):
                way.append(parents[0])
            known = steps.get(way[-1], 1)
            steps |= {each: known + n for n, each in enumerate(reversed(way))}
        is_ours = self._root.is_primary
        # In doubt, the owner had a text late and the organisation early.
        stamps = [
            Stamp(n, a, c, arrived.get(n, math.inf if is_ours else c), steps[n])
            for n, a, c, _ in reversed(commits.values())
            if n in self._changes
        ]
        return sorted(stamps, key=lambda stamp: stamp.latest if is_ours else stamp.earliest)

    def additions(self) -> Iterator[tuple[Stamp, dict[str, Fingerprint]]]:
        """For each commit, what each changed file gained, and perhaps some text beside it."""
        versions = [delta for stamp in self.stamps for delta in self._changes[stamp.commit]]
        gains = self._gains(versions)
        for stamp in self.stamps:
            yield stamp, {self._path(delta): next(gains) for delta in self._changes[stamp.commit]}

    def unmerged(self) -> dict[str, Fingerprint]:
        """What the commits that HEAD lacks gained, each as `PATH@COMMIT`."""
        found = self._repo.changes_off_head(self._prefix)
        versions = [delta for delta in found if is_listed(self._path(delta))]
        names = (f"{self._path(delta)}@{delta.heading[:10]}" for delta in versions)
        return dict(zip(names, self._gains(versions), strict=True))

    @cached_property
    def _changes(self) -> dict[str, list[Delta]]:
        changes = defaultdict(list)
        for delta in self._repo.changes_within(self._prefix, self._tips):
            path = self._path(delta)
            if is_listed(path) or (not self._root.is_primary and is_beside(path)):
                changes[delta.heading].append(delta)
        return changes

    def _path(self, delta: Delta) -> str:
        """A canon may have had the usual layout before its present one."""
        name = delta.names[-1].removeprefix(self._prefix)
        path = self._root.source.layout.path(name)
        return path if is_listed(path) else canon_path(name)

    def _gains(self, versions: list[Delta]) -> Iterator[Fingerprint]:
        encoding = self._root.encoding or ""
        keys = [cache.key_of([*v.blobs, suffix(v.names[-1]), encoding]) for v in versions]
        for start in range(0, len(keys), _VERSIONS_AT_ONCE):
            part = slice(start, start + _VERSIONS_AT_ONCE)
            known = cache.load("history", keys[part])
            missing = {
                k: v for k, v in zip(keys[part], versions[part], strict=True) if k not in known
            }
            if missing:
                blobs = [blob for version in missing.values() for blob in _file_blobs(version)]
                sizes = self._repo.blob_sizes(blobs)
                fresh = {key: pickle.dumps(self._gain(v, sizes)) for key, v in missing.items()}
                cache.store("history", fresh, keys)
                known |= fresh
            yield from (pickle.loads(known[key]) for key in keys[part])

    def _gain(self, version: Delta, sizes: dict[str, int]) -> Fingerprint:
        path = self._path(version)
        limit = limits.MARKDOWN_BYTES if is_markdown(path) else limits.ATTACHMENT_BYTES

        def content(blob: str) -> str | bytes:
            data = self._repo.blob(blob) if sizes.get(blob, math.inf) <= limit else b""
            return self._root.readable_text(path, data) or data

        new = content(version.blobs[-1])
        if isinstance(new, str) and isinstance(old := content(version.blobs[0]), str):
            new = _changed_part(old, new)
        return file_fingerprint(path, new)


def _file_blobs(version: Delta) -> list[str]:
    return [
        b for mode, b in zip(version.modes, version.blobs, strict=True) if mode.startswith(FILE)
    ]


def _changed_part(old: str, new: str) -> str:
    """A long file is edited a thousand times, and need not be read whole for each."""
    same_start, same_end = (
        len(os.path.commonprefix((old[::step], new[::step])))  # noqa: RUF071 (these are no paths)
        for step in (1, -1)
    )
    start = new.rfind("\n", 0, max(0, min(same_start, len(new) - same_end) - _MARGIN)) + 1
    end = new.find("\n", max(same_start, len(new) - same_end) + _MARGIN)
    return new[start : end if end >= 0 else None]
