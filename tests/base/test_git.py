"""Git as people have it: SHA-256, pathspec variables, old versions and other languages."""

import os

import pytest

from mcp_client import agent_of
from mirrors import Mirror, git_wrapper, publish
from support import KBPUBLIC, Canon, require, run, spawn


def leak():
    return "# Keys\n\npassword = " + "Zq7" + "vXk29" + "LmT4w\n"


@pytest.fixture
def sha256(tmp_path):
    spawn("git", "init", "-q", "-b", "main", "--object-format=sha256", tmp_path / "wide")
    canon = Canon(tmp_path / "wide", {"a.md": "# A\n\nFirst.\n"}).commit()
    assert len(canon.git("rev-parse", "HEAD")) == 64
    return canon


def test_a_sha256_canon_is_checked_and_cut(sha256):
    sha256.write({"b.md": "# B\n"}).git("add", "-A")
    assert run("check", "--staged", cwd=sha256.path).code == 0
    sha256.commit().cut()
    assert sha256.manifest()["files"]["knowledge/b.md"]["updated"] == "2026-03-04"
    sha256.write({"c.md": leak()}).git("add", "-A")
    assert run("check", "--staged", cwd=sha256.path).code == 1
    sha256.commit()
    for start in ("HEAD~1", "0" * 64):
        assert sha256.run("check", "--since", start).findings("secret")


@pytest.mark.parametrize("mirror_format", ["sha1", "sha256"])
def test_a_sha256_canon_is_published_to_an_empty_mirror(sha256, tmp_path, mirror_format):
    mirror = Mirror(tmp_path / "mirror.git", "main", f"--object-format={mirror_format}")
    publish(sha256, mirror)
    publish(sha256.write({"b.md": "# B\n"}).commit(), mirror)
    assert mirror.commits() == 2
    assert mirror.files()["knowledge/b.md"] == b"# B\n"
    last = sha256.run("status").json["pulse"]["last_publication"]
    assert last["commit"] == mirror.git("rev-parse", "main").decode().strip()


def test_an_agent_reads_a_sha256_history(sha256):
    sha256.write({"adr/001-tapes.md": "# ADR 001: Tapes\n\n**Status:** Accepted\n"}).commit()
    with agent_of("--canon", sha256.path) as agent:
        first, last = (
            agent.call("get_project_change_context", project_id="personal", change_id=name)
            for name in ("HEAD~1", sha256.git("rev-parse", "HEAD"))
        )
    assert "+First." in first["files"][0]["diff"]
    assert last["decision_records"][0]["status"] == "accepted"


def test_the_hook_under_literal_pathspecs(canon):
    canon.commit().write({"b.md": "# B\n"})
    assert run("hook", "install", cwd=canon.path).code == 0
    canon.git("add", "-A")
    canon.git("--literal-pathspecs", "commit", "-m", "Add a page")
    canon.write({"c.md": leak()}).git("add", "-A")
    refused = spawn("git", "--literal-pathspecs", "commit", "-m", "Leak", cwd=canon.path)
    assert refused.code == 1
    assert "knowledge/c.md" in refused.text


@pytest.mark.parametrize("kind", ["LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_pathspec_variables_change_nothing(canon, mirror, monkeypatch, kind):
    canon.write({"/.gitignore": "local.md\n"}).commit().write(
        {"local.md": "# L\n", "b.md": "# B\n"}
    )
    monkeypatch.setenv(f"GIT_{kind}_PATHSPECS", "1")
    assert publish(canon, mirror, code=1)["stops"][0]["paths"] == ["knowledge/b.md"]


def test_an_old_git_is_named(canon, tmp_path):
    require(os.name == "posix", "the git wrapper is a shell script")
    path = git_wrapper(tmp_path / "bin", '[ "$1" = version ] && echo git version 2.30.2 && exit')
    result = spawn(*KBPUBLIC, "check", "--staged", cwd=canon.path, env={"PATH": path})
    assert result.code == 2
    assert "needs git 2.31 or later, and this is git 2.30" in result.err


def test_a_checked_out_branch_is_told_in_any_language(canon, mirror, tmp_path, monkeypatch):
    require(os.name == "posix", "the git wrapper is a shell script")
    clone = mirror.edit({"a.md": "# A\n"}).clone()
    script = 'case " $* " in *" push "*) echo "Fehler: abgelehnt" >&2; exit 1;; esac'
    monkeypatch.setenv("PATH", git_wrapper(tmp_path / "bin", script))
    assert "`main` checked out" in publish(canon, clone, code=2)["remotes"][0]["error"]
    assert "abgelehnt" in publish(canon, mirror, code=2)["remotes"][0]["error"]
