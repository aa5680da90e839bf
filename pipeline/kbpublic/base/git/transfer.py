"""Fetches, commits and pushes with the user's credentials and nothing else of theirs."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from kbpublic.base.git.repo import Delta, Repo
from kbpublic.base.git.runner import GitError, gitpython

Settings = Sequence[tuple[str, str]]

_AUTHOR = "kbpublic <kbpublic@noreply.invalid>"
_MESSAGE = b"Update the public knowledge base\n"
_HEADS, _FETCHED, _NEW = "refs/heads/", "refs/fetched/", "refs/new"
_SHA256_DIGITS = 64
# A list of what goes, since credential helpers read variables such as GIT_TOKEN.
_DROPPED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_", "GIT_COMMON_DIR", "GIT_INDEX_", "GIT_PREFIX"),
    *("GIT_OBJECT_", "GIT_ALTERNATE_", "GIT_QUARANTINE_", "GIT_NAMESPACE", "GIT_REPLACE_"),
    *("GIT_GRAFT_", "GIT_SHALLOW_", "GIT_TEMPLATE_", "GIT_DEFAULT_", "GIT_AUTHOR_"),
    *("GIT_COMMITTER_", "GIT_TRACE", "GIT_CURL_VERBOSE", "GIT_REDIRECT_"),
)
_OVERRIDES = (
    "core.ignoreCase=false",
    "core.precomposeUnicode=false",
    "core.logAllRefUpdates=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "push.followTags=false",
    "push.gpgSign=false",
    "push.pushOption=",
    "fetch.recurseSubmodules=no",
    "push.recurseSubmodules=no",
)


@contextmanager
def plain_environment() -> Iterator[None]:
    """Hides the variables that would steer a transfer. GitPython can only add to them."""
    if sys.platform == "win32":  # GitPython hides the console, where ssh asks for a passphrase.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
        gitpython().cmd.safer_popen = subprocess.Popen
    hidden = {k: os.environ.pop(k) for k in list(os.environ) if k.upper().startswith(_DROPPED)}
    try:
        yield
    finally:
        os.environ.update(hidden)


class Transfer(Repo):
    """A new bare repository under `place`, which talks to one remote."""

    def __init__(self, place: Path, url: str, access: Settings) -> None:
        super().__init__(Path())
        self._place, self._url, self._format = place, url, ""
        # In the environment, where no list of processes shows them.
        count = os.environ.get("GIT_CONFIG_COUNT", "")
        for number, (key, value) in enumerate(access, int(count) if count.isdecimal() else 0):
            self._env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
            self._env["GIT_CONFIG_COUNT"] = str(number + 1)
        self._use_format("sha1")

    def remote_branches(self) -> tuple[set[str], str | None]:
        """The branches, and the default one if it has a commit."""
        heads, default = set(), None
        for row in self._text("ls-remote", "--symref", "--", self._url).split("\n"):
            value, _, ref = row.partition("\t")
            if value.startswith("ref: "):
                default = value.removeprefix(f"ref: {_HEADS}") if ref == "HEAD" else default
            elif ref.startswith(_HEADS):
                heads.add(ref.removeprefix(_HEADS))
                self._use_format("sha256" if len(value) == _SHA256_DIGITS else "sha1")
        return heads, default if default in heads else None

    def switch_to_sha256(self, branch: str) -> bool:
        """Says whether that helps. An empty remote tells its format only by refusing a push."""
        if self._format == "sha256":
            return False
        self._use_format("sha256")
        try:
            self.push(self.commit(None, {}, ()), branch, dry_run=True)
        except GitError:
            return False
        return True

    def fetch(self, branch: str) -> None:
        refspec = f"+{_HEADS}{branch}:{_FETCHED}{branch}"
        self._run("fetch", "-q", "--no-tags", "--update-shallow", "--", self._url, refspec)

    def fetched_tip(self, branch: str) -> str:
        return self._text("rev-parse", "--verify", _FETCHED + branch)

    def fetched_commits(self) -> list[str]:
        return self.commit_ids(f"--glob={_FETCHED}*")

    def losses(self, tip: str) -> Iterator[Delta]:
        """Each file that a commit changed or removed, under its time, the newest first."""
        log = ("log", "--no-show-signature", "--format=%ct", "--no-renames", "--diff-filter=MDT")
        return self._deltas((*log, "--first-parent", "--diff-merges=first-parent"), tip, "--")

    def own_removals(self, tip: str) -> set[str]:
        """The paths that kbpublic's commits removed."""
        log = ("log", "--no-show-signature", "--format=%ct", "--no-renames", "--diff-filter=D")
        ours = ("--fixed-strings", f"--committer={_AUTHOR}")
        return {delta.names[0] for delta in self._deltas((*log, *ours), tip, "--")}

    def commit(self, parent: str | None, writes: Mapping[str, bytes], gone: Iterable[str]) -> str:
        """fast-import takes all from this stream: no identity, hook, filter or key applies."""
        stream = [f"commit {_NEW}\n".encode()]
        stream += [f"committer {_AUTHOR} {int(time.time())} +0000\n".encode(), *_data(_MESSAGE)]
        stream += [f"from {parent}\n".encode()] if parent else []
        stream += [b"D %s\n" % _quoted(path) for path in gone]
        for path, content in writes.items():
            stream += [b"M 100644 inline %s\n" % _quoted(path), *_data(content)]
        self._run("update-ref", "-d", _NEW)
        self._run("fast-import", "--quiet", "--done", stdin=b"".join([*stream, b"done\n"]))
        return self._text("rev-parse", "--verify", _NEW)

    def push(self, commit: str, branch: str, dry_run: bool = False) -> None:
        options = ["--dry-run"] if dry_run else []
        self._run("push", "-q", *options, "--", self._url, f"{commit}:{_HEADS}{branch}")

    def _use_format(self, name: str) -> None:
        if name != self._format:
            self.close()
            settings = (*_OVERRIDES, f"core.hooksPath={self._place / 'no-hooks'}")
            self._format, self._options = name, [f"--git-dir={self._place / name}"]
            self._options += [part for setting in settings for part in ("-c", setting)]
            self._run("init", "-q", "--bare", "--template=", f"--object-format={name}")


def _data(content: bytes) -> tuple[bytes, ...]:
    return b"data %d\n" % len(content), content, b"\n"


def _quoted(path: str) -> bytes:
    """A slice path holds no backslash and no control character."""
    return b'"%s"' % path.replace('"', '\\"').encode()
