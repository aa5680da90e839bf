"""A throwaway repository that has the user's credentials and nothing else of theirs."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kbpublic.base.git import GitError
from kbpublic.publish.remotes import Remote

Settings = Sequence[tuple[str, str]]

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


class Scratch:
    """Unlike `Repo`, it can take variables out of git's environment."""

    def __init__(self, folder: Path, remote: Remote, access: Settings) -> None:
        self.remote = remote
        self._folder = folder
        self._env = {k: v for k, v in os.environ.items() if not k.upper().startswith(_DROPPED)}
        # In the environment, where no list of processes shows them.
        count = self._env.get("GIT_CONFIG_COUNT", "")
        for number, (key, value) in enumerate(access, int(count) if count.isdecimal() else 0):
            self._env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
            self._env["GIT_CONFIG_COUNT"] = str(number + 1)
        self._format = ""
        self.use_format("sha1")

    def use_format(self, object_format: str) -> None:
        if object_format != self._format:
            self._format = object_format
            self.run("init", "-q", "--bare", "--template=", f"--object-format={object_format}")

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        settings = (*_OVERRIDES, f"core.hooksPath={self._folder / 'no-hooks'}")
        options = [part for setting in settings for part in ("-c", setting)]
        command = ["git", f"--git-dir={self._folder / self._format}", *options, *args]
        try:
            done = subprocess.run(command, input=stdin, capture_output=True, env=self._env)
        except FileNotFoundError:
            raise GitError("git was not found. Install git and put it on PATH.") from None
        if done.returncode:
            lines = self.remote.redact(done.stderr.decode("utf-8", "replace")).splitlines()
            reason = " ".join(line.strip() for line in lines if not line.startswith("hint:"))
            raise GitError(f"`git {args[0]}` failed: {' '.join(reason.split()) or 'it was ended'}")
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return self.run(*args, stdin=stdin).decode("utf-8", "surrogateescape").strip()


@contextmanager
def scratch_for(remote: Remote, access: Settings = ()) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="kbpublic-", ignore_cleanup_errors=True) as folder:
        yield Scratch(Path(folder), remote, access)
