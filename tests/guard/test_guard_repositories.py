"""The guard in the shapes that repositories and their histories take."""

import pytest

from guarding import PLAN, blocked, commit, errors, fake_token, install
from support import Canon, prose, run, spawn


@pytest.fixture
def mount(canon, org):
    org.write({"work/plan.md": f"# Plan\n\n{PLAN}\n"}).commit()
    canon.commit()
    return "--root", f"org={org.path}"


@pytest.fixture
def nested(tmp_path):
    repository = Canon(tmp_path / "nested", {"/kb/knowledge/a.md": "Mine.\n"})
    repository.file("").rmdir()
    return repository.commit()


def test_a_canon_in_a_subfolder_is_found_from_the_top(nested):
    install(nested)
    assert blocked(commit(nested.write({"/kb/knowledge/b.md": fake_token()})), "secret")
    for wrong in (".", "kb/knowledge"):
        assert run("check", "--staged", "--canon", wrong, cwd=nested.path).code == 1
    assert run("check", "--staged", "--canon", "gone", cwd=nested.path).code == 2
    nested.write({"/other/knowledge/a.md": "Another.\n"}).git("add", "-A")
    assert "several canons" in run("check", "--staged", cwd=nested.path).err
    assert run("check", "--staged", "--canon", "kb", cwd=nested.path).code == 1


def test_annotations_name_files_from_the_top_of_the_repository(nested, mount, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    nested.write({"/kb/knowledge/b.md": PLAN, "/docs/c.md": PLAN}).commit()
    result = run("check", "--since", "HEAD~1", *mount, cwd=nested.path)
    for path in ("kb/knowledge/b.md", "docs/c.md"):
        assert f"::error file={path},line=1,endLine=1,title=org-copy::80 words" in result.err


@pytest.mark.parametrize("how", [("clone", "-q", "."), ("worktree", "add", "-q")])
def test_the_organisations_clone_is_known_without_a_config(tmp_path, org, mount, how):
    org.git(*how, tmp_path / "clone")
    clone = Canon(tmp_path / "clone", {"personal/a.md": "Mine.\n"})
    clone.git("add", "-A")
    assert errors(run("check", "--staged", "--json", *mount, cwd=clone.path)) == {"org-zone"}


def test_a_canon_that_seeded_the_organisation_by_cloning_stays_personal(tmp_path, canon):
    canon.commit().git("clone", "-q", ".", tmp_path / "seeded")
    seeded = Canon(tmp_path / "seeded", {"work/plan.md": PLAN})
    canon.write({"personal/a.md": PLAN}).git("add", "-A")
    result = run("check", "--staged", "--json", "--root", f"org={seeded.path}", cwd=canon.path)
    assert errors(result) == {"org-copy"}


def test_an_amended_commit_and_a_resolved_merge_meet_the_hook(canon, mount):
    canon.git("switch", "-qc", "side")
    canon.write({"a.md": "Theirs.\n", "b.md": PLAN}).commit().git("switch", "-q", "main")
    install(canon.write({"a.md": "Ours.\n"}).commit(), *mount)
    assert blocked(commit(canon.write({"a.md": PLAN}), "--amend"), "org-copy")
    canon.git("reset", "-q", "--hard")
    assert spawn("git", "merge", "side", cwd=canon.path).code == 1
    assert "merge conflict" in canon.run("check", "--staged", *mount).err
    assert blocked(commit(canon.write({"a.md": "Both.\n"})), "org-copy")


@pytest.mark.parametrize("how", [("merge", "--no-edit"), ("cherry-pick",)])
def test_since_finds_what_a_merge_or_cherry_pick_brought(canon, mount, how):
    canon.git("switch", "-qc", "side")
    canon.write({"b.md": PLAN}).commit().git("switch", "-q", "main")
    canon.write({"a.md": "Ours.\n"}).commit().git(*how, "side")
    result = canon.run("check", "--since", "HEAD~1", *mount)
    assert errors(result) == {"org-copy"}
    assert not result.findings("in-history")


def test_since_warns_of_what_only_the_history_holds(canon, mount):
    leaks = {"a.md": PLAN, "b.md": fake_token(), "organization/c.md": "C."}
    harmless = {"personal/keys.md": fake_token(), "draft.md": prose("draft", 50)}
    added = canon.write(leaks | harmless).commit().git("rev-parse", "--short=10", "HEAD")
    canon.git("revert", "--no-edit", "HEAD")
    result = canon.run("check", "--since", "HEAD~2", *mount)
    assert result.code == 0
    assert {f["path"] for f in result.findings("in-history")} == {f"knowledge/{n}" for n in leaks}
    assert all(added in finding["message"] for finding in result.json["findings"])
    assert fake_token() not in result.text
    assert canon.run("check", "--since", "HEAD~2", "--strict", *mount).code == 1


def test_the_history_of_the_owners_edits_is_clean(canon, mount):
    canon.write({"work/seeded.md": PLAN}).commit()
    for word in ("One.", "Two."):
        canon.write({"work/seeded.md": f"{PLAN} {word}"}).commit()
    assert not canon.run("check", "--since", "HEAD~2", *mount).json["findings"]


def test_a_new_branch_is_judged_against_the_default_one(tmp_path, canon, mount):
    canon.write({"work/seeded.md": PLAN}).commit().git("clone", "-q", ".", tmp_path / "ci")
    clone, no_commit = Canon(tmp_path / "ci"), "0" * 40
    assert errors(clone.run("check", "--since", no_commit, *mount)) == {"org-copy"}
    clone.git("switch", "-qc", "topic")
    clone.write({"a.md": fake_token()}).commit()
    assert errors(clone.run("check", "--since", no_commit, *mount)) == {"secret"}
