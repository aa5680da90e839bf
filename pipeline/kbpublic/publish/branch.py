"""A mirror's branch as it was at one moment: fetched, read, and given one more commit."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from kbpublic.base.errors import KbError
from kbpublic.base.git import GitError, Repo
from kbpublic.base.git.repo import FILE, SUBMODULE, SYMLINK
from kbpublic.publish.mirror import Kind, Mirror
from kbpublic.publish.scratch import Scratch
from kbpublic.slice.manifest import MANIFEST, Manifest, is_slice_path, parse_manifest, path_hash

DEFAULT_BRANCH = "main"

_KINDS: dict[str, Kind] = {SYMLINK: "symlink", SUBMODULE: "submodule"}


class Loss(NamedTuple):
    """A file that a commit changed or removed. `old` and `new` are blobs."""

    time: int
    path: str
    old: str
    new: str | None


class Branch(Mirror):
    """`tip` is the next commit's parent. A new branch starts at the mirror's default branch."""

    def __init__(self, git: Scratch, wanted: str | None) -> None:
        self._git = git
        self.label = git.remote.label
        self._heads, self.default = git.remote_branches()
        unnamed = DEFAULT_BRANCH if DEFAULT_BRANCH in self._heads else self.default
        self.name = wanted or unnamed or DEFAULT_BRANCH
        self.exists = self.name in self._heads
        self.tip: str | None = None
        self.kinds = {}
        self._blobs: dict[str, str] = {}
        if start := self.name if self.exists else self.default:
            git.fetch(start)
            self.tip = git.fetched_tip(start)
            for item in git.tree(self.tip):
                self.kinds[item.name] = _KINDS.get(item.mode, "file")
                self._blobs[item.name] = item.blob

    @cached_property
    def history(self) -> set[str]:
        """Commit ids. Before a first publication, those of every branch."""
        if MANIFEST not in self.kinds and len(self._heads) > bool(self.tip):
            self._git.fetch("*")
        return set(self._git.fetched_commits())

    @cached_property
    def retracted(self) -> frozenset[str]:
        """Path hashes. Until there is a manifest, only `retract` can have removed a file."""
        if self.manifest:
            return self.manifest.retracted
        removed = self._git.own_removals(self.tip) if self.tip else set()
        if not removed or any(MANIFEST in loss.names for loss in self._git.losses(self.tip or "")):
            return frozenset()
        return frozenset(map(path_hash, removed - self.kinds.keys()))

    def may_redirect(self, old: str) -> bool:
        """Whether this mirror has shown a page's old path, and it was not retracted."""
        return old in self._ever_held and path_hash(old) not in self.retracted

    @cached_property
    def _ever_held(self) -> set[str]:
        redirected = self.manifest.old_names if self.manifest else ()
        return {*self.kinds, *redirected, *(loss.path for loss in self.losses())}

    def manifest_at(self, commit: str) -> Manifest | None:
        """None unless the commit is in the fetched history, with a manifest."""
        if commit not in self.history:
            return None
        try:
            return parse_manifest(self._git.blob(f"{commit}:{MANIFEST}"), "")
        except KbError:
            return None

    def losses(self) -> Iterator[Loss]:
        """Of the files that a slice can hold."""
        for time, modes, blobs, _, (path,) in self._git.losses(self.tip) if self.tip else ():
            if is_slice_path(path) and modes[0].startswith(FILE):
                new = blobs[1] if modes[1].startswith(FILE) else None
                yield Loss(int(time), path, blobs[0], new)

    def blob(self, name: str) -> bytes:
        return self._git.blob(name)

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return {path: self._git.blob(self._blobs[path]) for path in paths}

    def commit(self, writes: Mapping[str, bytes], removals: Iterable[str]) -> str:
        return self._git.commit(self.tip, writes, removals)

    def push(self, commit: str) -> None:
        try:
            self._git.push(commit, self.name)
        except GitError:
            if not self._is_checked_out():
                raise
            raise GitError(
                f"This is a clone with `{self.name}` checked out, which git does not push to. "
                "Publish to the repository that it was cloned from, or to a bare one."
            ) from None

    @property
    def unborn_default(self) -> str | None:
        """A local mirror's default branch, if it has no commit. ls-remote does not tell."""
        folder = self._git.remote.folder
        if self.default or folder is None or not (folder / "HEAD").is_file():
            return None
        head = (folder / "HEAD").read_text(encoding="utf-8", errors="replace").strip()
        return head.partition("ref: refs/heads/")[2] or None

    def _is_checked_out(self) -> bool:
        with suppress(GitError):
            if folder := self._git.remote.folder:
                clone = Repo(folder)
                _, rule = clone.setting("receive.denyCurrentBranch")
                return rule in ("", "refuse", "true") and clone.has_checked_out(self.name)
        return False
