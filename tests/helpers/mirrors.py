"""A bare repository as a mirror, and a person with a clone of it."""

import os
import shlex
import shutil
import subprocess

from support import Canon, spawn


class Mirror:
    def __init__(self, path, default="main", *init):
        self.path = path
        self.default = default
        assert spawn("git", "init", "-q", "--bare", "-b", default, *init, path).code == 0

    def git(self, *args):
        command = ["git", f"--git-dir={self.path}", *args]
        return subprocess.run(command, capture_output=True, check=True).stdout

    def refs(self):
        return self.git("for-each-ref").decode()

    def commits(self, branch=None):
        return int(self.git("rev-list", "--count", branch or self.default))

    def files(self, branch=None):
        rows = self.git("ls-tree", "-r", "-z", branch or self.default).decode().split("\0")[:-1]
        blobs = {row.split("\t")[1]: row.split()[2] for row in rows if " blob " in row}
        return {path: self.git("cat-file", "blob", blob) for path, blob in blobs.items()}

    def clone(self):
        """Paths in it are relative to `knowledge/`, or to its top after a `/`."""
        folder = self.path.with_name(self.path.name + "-clone")
        shutil.rmtree(folder, ignore_errors=True)
        assert spawn("git", "clone", "-q", self.path, folder).code == 0
        return Canon(folder)

    def edit(self, files=None, remove=(), clone=None):
        clone = (clone or self.clone()).write(files or {})
        for name in remove:
            clone.file(name).unlink()
        clone.commit("Edit the mirror").git("push", "-q", "origin", f"HEAD:{self.default}")
        return self

    def hook(self, name, script):
        return write_script(self.path / "hooks" / name, script)


def write_script(file, script):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return file


def git_wrapper(folder, script):
    """A PATH on which `git` runs the script first, with the real one in $REAL."""
    real = shlex.quote(shutil.which("git"))
    write_script(folder / "git", f'REAL={real}\n{script}\nexec "$REAL" "$@"')
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def publish(canon, mirror, *args, code=0):
    result = canon.run("publish", "--remote", mirror.path, "--push", *args)
    assert result.code == code, result.text
    return result.json


def stops(report):
    found = [*report["stops"], *(stop for remote in report["remotes"] for stop in remote["stops"])]
    return {stop["rule"]: stop["paths"] for stop in found}
