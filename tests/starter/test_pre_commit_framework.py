"""The real pre-commit framework clones this project, installs it and runs its hook.

To save downloads, pip and the hook find the dependencies in the environment that runs the tests.
kbpublic itself comes from the clone.
"""

import shutil
import sys
from importlib import util

from installing import PYPROJECT, borrow
from support import PROJECT, Canon, spawn


def test_the_framework_passes_an_edit_and_blocks_a_leak(canon, tmp_path):
    project = tmp_path / "project"
    for name in ("pipeline", "plugins", "site_overrides"):
        shutil.copytree(PROJECT / name, project / name, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, project)
    revision = Canon(project).commit().git("rev-parse", "HEAD")

    packages = borrow(PYPROJECT["project"]["dependencies"], tmp_path / "packages")
    env = {"PRE_COMMIT_HOME": str(tmp_path / "store"), "PYTHONPATH": str(packages)}
    if util.find_spec("hatchling"):
        borrow(PYPROJECT["build-system"]["requires"], packages)
        # pip reads this variable backwards: 0 turns the isolation off.
        env |= {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    config = f"repos:\n- repo: {project}\n  rev: '{revision}'\n  hooks:\n  - id: kbpublic-check\n"
    config += "    additional_dependencies: ['.[documents]']\n"
    canon.write({"/.pre-commit-config.yaml": config}).commit()
    assert spawn(sys.executable, "-m", "pre_commit", "install", cwd=canon.path, env=env).code == 0

    def commit(files):
        canon.write(files).git("add", "-A")
        return spawn("git", "commit", "-m", "Edit", cwd=canon.path, env=env)

    passed = commit({"page.md": "# Page\n\nMy own words.\n"})
    assert passed.code == 0, passed.text
    assert "compared no text" in passed.text
    blocked = commit({"organization/plan.md": "# Plan\n\nThe team's plan.\n"})
    assert blocked.code != 0
    assert "org-zone" in blocked.text
