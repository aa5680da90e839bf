"""A mirror's branch as it was at one moment: fetched, read, and given one more commit."""

import io
import time
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from kbpublic.base.errors import KbError
from kbpublic.base.git import GitError, split_nul
from kbpublic.publish.mirror import Kind, Mirror
from kbpublic.publish.scratch import Scratch
from kbpublic.slice.manifest import MANIFEST, Manifest, parse_manifest

DEFAULT_BRANCH = "main"

_AUTHOR = "kbpublic <kbpublic@noreply.invalid>"
_MESSAGE = b"Update the public knowledge base\n"
_HEADS, _FETCHED, _NEW = "refs/heads/", "refs/fetched/", "refs/new"
_KINDS: dict[str, Kind] = {"120000": "symlink", "160000": "submodule"}
_SHA256_DIGITS = 64


class Branch(Mirror):
    """`tip` is the next commit's parent. A new branch starts at the mirror's default branch."""

    def __init__(self, git: Scratch, wanted: str | None) -> None:
        self._git = git
        self.label = git.remote.label
        self._heads, self.default = self._list_heads()
        unnamed = DEFAULT_BRANCH if DEFAULT_BRANCH in self._heads else self.default
        self.name = wanted or unnamed or DEFAULT_BRANCH
        self.exists = self.name in self._heads
        self.tip: str | None = None
        self.kinds = {}
        self._blobs: dict[str, str] = {}
        if start := self.name if self.exists else self.default:
            self._fetch(start)
            self.tip = git.text("rev-parse", "--verify", _FETCHED + start)
            for row in split_nul(git.run("ls-tree", "-r", "-z", "--full-tree", self.tip)):
                facts, _, path = row.partition("\t")
                mode, _, self._blobs[path] = facts.split()
                self.kinds[path] = _KINDS.get(mode, "file")

    @cached_property
    def history(self) -> set[str]:
        """Commit ids. Before a first publication, those of every branch."""
        if MANIFEST not in self.kinds and len(self._heads) > bool(self.tip):
            self._fetch("*")
        return set(self._git.text("rev-list", f"--glob={_FETCHED}*").split())

    def manifest_at(self, commit: str) -> Manifest | None:
        """None unless the commit is in the fetched history, with a manifest."""
        if commit not in self.history:
            return None
        try:
            return parse_manifest(self._git.run("cat-file", "blob", f"{commit}:{MANIFEST}"), "")
        except KbError:
            return None

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        asked = "".join(f"{self._blobs[path]}\n" for path in paths).encode()
        answer = io.BytesIO(self._git.run("cat-file", "--batch", stdin=asked) if paths else b"")
        files = {}
        for path in paths:
            files[path] = answer.read(int(answer.readline().split()[2]))
            answer.readline()
        return files

    def commit(self, writes: Mapping[str, bytes], removals: Iterable[str]) -> str:
        """fast-import takes all from this stream: no identity, hook, filter or key applies."""
        stream = [f"commit {_NEW}\n".encode()]
        stream += [f"committer {_AUTHOR} {int(time.time())} +0000\n".encode(), *_data(_MESSAGE)]
        stream += [f"from {self.tip}\n".encode()] if self.tip else []
        stream += [b"D %s\n" % _quoted(path) for path in removals]
        for path, content in writes.items():
            stream += [b"M 100644 inline %s\n" % _quoted(path), *_data(content)]
        self._git.run("update-ref", "-d", _NEW)
        self._git.run("fast-import", "--quiet", "--done", stdin=b"".join([*stream, b"done\n"]))
        return self._git.text("rev-parse", "--verify", _NEW)

    def push(self, commit: str) -> None:
        refspec = f"{commit}:{_HEADS}{self.name}"
        try:
            self._git.run("push", "-q", "--", self._git.remote.url, refspec)
        except GitError as refusal:
            if "branch is currently checked out" not in str(refusal):
                raise
            raise GitError(
                f"This is a clone with `{self.name}` checked out, which git does not push to. "
                "Publish to the repository that it was cloned from, or to a bare one."
            ) from None

    def _list_heads(self) -> tuple[set[str], str | None]:
        """The branches, and the default one if it has a commit."""
        heads, default = set(), None
        for row in self._git.text("ls-remote", "--symref", "--", self._git.remote.url).split("\n"):
            value, _, ref = row.partition("\t")
            if value.startswith("ref: "):
                default = value.removeprefix(f"ref: {_HEADS}") if ref == "HEAD" else default
            elif ref.startswith(_HEADS):
                heads.add(ref.removeprefix(_HEADS))
                self._git.use_format("sha256" if len(value) == _SHA256_DIGITS else "sha1")
        return heads, default if default in heads else None

    @property
    def unborn_default(self) -> str | None:
        """A local mirror's default branch, if it has no commit. ls-remote does not tell."""
        folder = self._git.remote.folder
        if self.default or folder is None or not (folder / "HEAD").is_file():
            return None
        head = (folder / "HEAD").read_text(encoding="utf-8", errors="replace").strip()
        return head.partition(f"ref: {_HEADS}")[2] or None

    def _fetch(self, branch: str) -> None:
        refspec = f"+{_HEADS}{branch}:{_FETCHED}{branch}"
        self._git.run(
            "fetch", "-q", "--no-tags", "--update-shallow", "--", self._git.remote.url, refspec
        )


def _data(content: bytes) -> tuple[bytes, ...]:
    return b"data %d\n" % len(content), content, b"\n"


def _quoted(path: str) -> bytes:
    """A slice path holds no backslash and no control character."""
    return b'"%s"' % path.replace('"', '\\"').encode()
