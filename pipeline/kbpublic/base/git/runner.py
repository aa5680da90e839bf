"""Starts git, through GitPython."""

import os
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from subprocess import PIPE
from typing import Any

from kbpublic.base.errors import KbError
from kbpublic.base.git.addresses import without_credentials

_OLDEST = (2, 31)
_PATH_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
# `git --literal-pathspecs commit` and its like pass these on to a hook.
_ENV = {f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}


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


@cache
def gitpython() -> Any:
    """Loads GitPython, which is slow, and checks the version of git."""
    needed = "kbpublic needs git {}.{} or later".format(*_OLDEST)
    try:
        import git
    except ImportError:
        raise GitError(f"git was not found, and {needed}. Install it and put it on PATH.") from None
    if (found := git.Git().version_info[:2]) < _OLDEST:
        raise GitError(f"{needed}, and this is git {'.'.join(map(str, found))}. Upgrade git.")
    return git


class Runner:
    """Runs git in one folder, which may lie below the top of its repository."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        hook_environment()
        self.folder = folder
        self._env = {"GIT_OPTIONAL_LOCKS": "0", **_ENV, **(env or {})}
        self._options: list[str] = []

    def blob(self, name: str) -> bytes:
        """Reads an object through one long-lived process. GitPython's reader knows only SHA-1."""
        try:
            self._reader.stdin.write(f"{name}\n".encode())
            self._reader.stdin.flush()
            _, _, size = self._reader.stdout.readline().split()
        except (ValueError, OSError):
            raise self._missing(name) from None
        content: bytes = self._reader.stdout.read(int(size))
        if self._reader.stdout.read(1) != b"\n":
            raise self._missing(name)
        return content

    def close(self) -> None:
        vars(self).pop("_reader", None)  # GitPython ends the process.

    @cached_property
    def _reader(self) -> Any:
        return self._start("cat-file", "--batch")

    def _start(self, *args: str) -> Any:
        command, git = ["git", *self._options, *args], gitpython().Git(self.folder)
        return git.execute(command, as_process=True, istream=PIPE, env=self._env)

    def _run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        process = self._start(*args)
        output, problems = process.communicate(stdin)
        if process.returncode not in ok:
            raise GitError(self._failure(args[0], problems.decode("utf-8", "replace")))
        return bytes(output)

    def _text(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        output = self._run(*args, stdin=stdin, ok=ok)
        return output.decode("utf-8", "surrogateescape").removesuffix("\n")

    def _fields(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        return [part for part in self._text(*args, stdin=stdin, ok=ok).split("\0") if part]

    def _failure(self, command: str, reason: str) -> str:
        return f"`git {command}` failed in {self.folder}: {without_credentials(reason.strip())}"

    def _missing(self, name: str) -> GitError:
        return GitError(f"git cannot read object {name} in {self.folder}. Run `git fsck`.")
