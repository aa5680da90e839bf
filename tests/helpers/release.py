"""The released commit, taken from this repository's history and run in a process of its own."""

import inspect
import json
import os
import sys
import tomllib
import zipfile
from pathlib import Path

from support import KBPUBLIC, PROJECT, require, spawn

COMMIT = "1eff090"

_CALL = """\
import importlib, json, pathlib, sys
module, function, *paths = sys.argv[1:]
answer = getattr(importlib.import_module(module), function)(*map(pathlib.Path, paths))
print(json.dumps(answer))
"""


class Release:
    """It runs on today's libraries, so the extra `dev` must keep those that it imports."""

    def __init__(self, folder):
        archive = folder / "release.zip"
        made = spawn("git", "archive", "-o", archive, COMMIT, cwd=PROJECT)
        require(made.code == 0, f"this clone lacks commit {COMMIT}: run `git fetch --unshallow`")
        with zipfile.ZipFile(archive) as files:
            files.extractall(folder)
        self.folder = folder
        self.sources = [folder / name for name in ("pipeline", "plugins", "site_overrides")]
        self.env = {"PYTHONPATH": os.pathsep.join(map(str, self.sources))}
        self._declare_entry_points()

    def run(self, *args):
        return spawn(*KBPUBLIC, *args, env=self.env)

    def call(self, function, *paths):
        """What a test module's function returns when `kbpublic` is the release, through JSON."""
        file = Path(inspect.getfile(function))
        folders = [*self.sources, file.parent, Path(__file__).parent]
        env = {"PYTHONPATH": os.pathsep.join(map(str, folders))}
        result = spawn(
            sys.executable, "-P", "-c", _CALL, file.stem, function.__name__, *paths, env=env
        )
        assert result.code == 0, result.text
        return json.loads(result.out)

    def _declare_entry_points(self):
        """Python heeds the first distribution of a name, so MkDocs gets the release's plugins."""
        project = tomllib.loads((self.folder / "pyproject.toml").read_text("utf-8"))["project"]
        info = self.sources[0] / f"kbpublic-{project['version']}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: kbpublic\nVersion: {project['version']}\n"
        )
        (info / "entry_points.txt").write_text(
            "".join(
                f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in points.items())
                for group, points in project["entry-points"].items()
            )
        )
