"""The package works when installed outside the checkout, from a wheel and from a git URL.

Each test makes a new virtual environment. To save downloads, it borrows the declared dependencies
from the one that runs the tests, and nothing else: neither the checkout nor a development tool is
in its reach, so a missing data file, entry point or dependency fails here.
"""

import shutil
import sys
import sysconfig
import venv
from importlib import util
from pathlib import Path

import pytest

from installing import PYPROJECT, borrow
from support import PROJECT, Canon, spawn, tree

PACKAGES = ("kbpublic", "kbpublic_mkdocs", "kbpublic_theme")


def succeed(*command, cwd=None, env=None):
    result = spawn(*command, cwd=cwd, env={"PYTHONPATH": "", **(env or {})})
    assert result.code == 0, result.text
    return result


@pytest.fixture
def repository(tmp_path):
    """A commit of the package as it now stands in the work tree."""
    path = tmp_path / "repository"
    for name in ("pipeline", "plugins", "site_overrides"):
        shutil.copytree(PROJECT / name, path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(PROJECT / name, path)
    return Canon(path).commit().path


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_builds_a_canon(source, repository, canon, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    borrow(PYPROJECT["project"]["dependencies"], packages)

    # Without a build backend at hand, pip fetches one, as it does for a user.
    offline, env = [], {}
    if util.find_spec("hatchling"):
        backend = borrow(PYPROJECT["build-system"]["requires"], tmp_path / "backend")
        offline, env = ["--no-index", "--no-build-isolation"], {"PYTHONPATH": str(backend)}
    pip = (sys.executable, "-m", "pip", "--python", python)
    if source == "wheel":
        wheels = tmp_path / "wheels"
        succeed(*pip, "wheel", *offline, "--no-deps", "-w", wheels, repository, env=env)
        succeed(*pip, "install", "--no-index", *wheels.glob("kbpublic-*.whl"))
    else:
        succeed(*pip, "install", *offline, f"git+{repository.as_uri()}", env=env)
    shutil.rmtree(repository)

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    locate = f"for name in {PACKAGES}: print(__import__(name).__file__)"
    files = succeed(python, "-c", locate, cwd=elsewhere).out.splitlines()
    assert [Path(file).resolve().parent for file in files] == [
        packages.resolve() / name for name in PACKAGES
    ]

    succeed(home / "bin/kbpublic", "build", "--canon", canon.path, cwd=elsewhere)
    site = tree(elsewhere / "dist/site")
    assert b"A public page." in site["knowledge/index-page/index.html"]
    canon.build()
    assert site == tree(canon.out / "site")
