"""Canons in real git repositories, and the command line as a user runs it."""

import contextlib
import io
import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from kbpublic.cli.main import main

PROJECT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("KBPUBLIC_SHARED", PROJECT.parent / "shared"))
KBPUBLIC = [sys.executable, "-m", "kbpublic"]


def require(present, reason):
    """Skip a test whose tools or data are absent, except in CI, where that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(path):
    require((SHARED / path).exists(), f"{path} is not in the corpora folder (KBPUBLIC_SHARED)")
    return SHARED / path


def copy_tree(source, target):
    """A writable copy of a read-only folder."""
    shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder in (target, *target.rglob("*/")):
        folder.chmod(0o755)


def tree(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err

    def findings(self, rule):
        return [finding for finding in self.json["findings"] if finding["rule"] == rule]


def run(*args, cwd=None):
    """The command line in this process, which saves each test the start-up time."""
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(cwd or "."),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main([str(arg) for arg in args])
    return Result(stop.value.code or 0, out.getvalue(), err.getvalue())


def spawn(*command, cwd=None, env=None):
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        stdin=subprocess.DEVNULL,
    )
    return Result(done.returncode, done.stdout, done.stderr)


class Canon:
    """A git repository. Paths are relative to `knowledge/`, or to its top after a `/`."""

    def __init__(self, path, files=None):
        self.path = path
        self.out = path.with_name(path.name + "-dist")
        (path / "knowledge").mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")
        self.write(files or {})

    def file(self, name):
        return self.path / (name[1:] if name.startswith("/") else f"knowledge/{name}")

    def write(self, files):
        for name, content in files.items():
            self.file(name).parent.mkdir(parents=True, exist_ok=True)
            self.file(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def git(self, *args, env=None):
        result = spawn("git", *args, cwd=self.path, env=env)
        assert result.code == 0, result.text
        return result.out.strip()

    def commit(self, message="Edit notes", date="2026-03-04T12:00:00Z"):
        self.git("add", "-A")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message, env=dates)
        return self

    def run(self, command, *args):
        return run(command, "--canon", self.path, "--json", *args)

    def cut(self, *args, code=0):
        return self._write_output("cut", args, code)

    def build(self, *args, code=0):
        return self._write_output("build", args, code)

    def _write_output(self, command, args, code):
        result = self.run(command, "--out", self.out, *args)
        assert result.code == code, result.text
        return result

    def slice(self):
        """What the last cut published under `knowledge/`."""
        return tree(self.out / "public-kb" / "knowledge")

    def manifest(self):
        return json.loads((self.out / "public-kb" / "kb-public.json").read_bytes())

    def public_bytes(self):
        """Every name and every byte of the slice and the site."""
        files = tree(self.out / "public-kb") | {
            f"site/{name}": content for name, content in tree(self.out / "site").items()
        }
        return b"\n".join(name.encode() + b"\n" + content for name, content in files.items())


def prose(seed, words):
    """Made-up Russian words. Texts of different seeds share no phrase."""
    pick = random.Random(seed).choice
    return " ".join(
        "".join(pick("бвдклмнпрст") + pick("аеиоу") for _ in "123") for _ in range(words)
    )
