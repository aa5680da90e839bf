"""The one module that talks to git: plumbing, NUL-separated, through GitPython."""

import os
import re
import subprocess
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from kbpublic.base.errors import KbError
from kbpublic.base.paths import expand_home

if TYPE_CHECKING:
    import git

_PATH_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
_REMOTE_ADDRESS = re.compile(
    r"(?P<scheme>[\w+]+://)?(?:[^/@]+@)?(?P<host>[\w.-]{2,})(?(scheme)(?::\d+)?/|:)(?P<path>.+)"
)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


class GitError(KbError):
    pass


@cache
def hook_environment() -> Mapping[str, str]:
    """Take the variables by which git points a hook at its repository out of the environment.

    Left there, they would turn a command for any other repository on the committing one.
    """
    os.environ.pop("GIT_PREFIX", None)
    return {
        name: str(Path(value).absolute())
        for name in _PATH_VARIABLES
        if (value := os.environ.pop(name, None))
    }


def without_credentials(text: str) -> str:
    return _URL_CREDENTIALS.sub("", text)


def split_nul(output: bytes) -> list[str]:
    return [part for part in output.decode("utf-8", "surrogateescape").split("\0") if part]


def join_nul(paths: list[str]) -> bytes:
    return "".join(f"{path}\0" for path in paths).encode("utf-8", "surrogateescape")


def top_of(folder: Path) -> Path | None:
    """The nearest folder that holds `.git`, from this one upwards."""
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), None)


class Repo:
    """Runs git in one folder, which may lie below the top of its repository."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        hook_environment()
        self.folder = folder
        self._env = {"GIT_OPTIONAL_LOCKS": "0", **(env or {})}

    @classmethod
    def holding(cls, folder: Path) -> "Repo | None":
        """None outside git, and in a folder that the enclosing repository ignores."""
        top = top_of(folder)
        if top is None:
            return None
        if top != folder:
            inside = join_nul([f"./{folder.relative_to(top).as_posix()}"])
            if cls(top).run("check-ignore", "-z", "--stdin", stdin=inside, ok=(0, 1)):
                return None
        return cls(folder)

    @cached_property
    def _git(self) -> "git.Git":
        try:
            import git  # Slow to load, and it fails where git is not installed.
        except ImportError:
            raise GitError("git was not found. Install git and put it on PATH.") from None
        command = git.Git(self.folder)
        command.update_environment(**self._env)
        return command

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        process = self._git.execute(["git", *args], as_process=True, istream=subprocess.PIPE)
        assert process.proc is not None
        output, problems = process.proc.communicate(stdin)
        if process.proc.returncode not in ok:
            reason = without_credentials(problems.decode("utf-8", "replace").strip())
            raise GitError(f"`git {args[0]}` failed in {self.folder}: {reason}")
        return bytes(output)

    def text(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        return self.run(*args, stdin=stdin, ok=ok).decode("utf-8", "surrogateescape").strip()

    def commit_id(self, revision: str) -> str | None:
        """None if there is no such commit, as HEAD before the first one."""
        peeled = f"{revision}^{{commit}}"
        return (
            self.text("rev-parse", "-q", "--verify", "--end-of-options", peeled, ok=(0, 1)) or None
        )

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def blob(self, blob_id: str) -> bytes:
        """Through one long-lived `git cat-file`."""
        try:
            return bytes(self._git.get_object_data(blob_id)[3])
        except (ValueError, OSError):
            raise self._missing(blob_id) from None

    def blob_sizes(self, blob_ids: list[str]) -> dict[str, int]:
        asked = "".join(f"{blob_id}\n" for blob_id in blob_ids).encode()
        answer = self.text("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=asked)
        sizes = {}
        for blob_id, size in map(str.split, answer.splitlines()):
            if not size.isdigit():
                raise self._missing(blob_id)
            sizes[blob_id] = int(size)
        return sizes

    def _missing(self, blob_id: str) -> GitError:
        return GitError(f"git cannot read object {blob_id} in {self.folder}. Run `git fsck`.")


def repository_key(address: str, start: Path) -> str:
    """The same for every way to write one repository: https, ssh, `file:` or a path."""
    address = address.strip()
    if address.startswith("file://"):
        address = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(address).path))
    elif remote := _REMOTE_ADDRESS.fullmatch(address):
        name = f"{remote['host']}/{remote['path'].strip('/')}"
        return name.lower().removesuffix(".git")
    folder = (start / expand_home(address)).resolve()
    return os.path.normcase(folder.parent if folder.name == ".git" else folder).removesuffix(".git")
