"""The guard at commit time, through real `git commit`."""

import shutil
import textwrap

import pytest

from guarding import blocked, commit, fake_token, install
from support import Canon, prose, run

SECRET_PLAN = prose("plan", 80)
SEEDED = f"# Guide\n\n{prose('guide', 120)}\n"


@pytest.fixture
def mount(canon, org):
    org.write({"work/plan.md": f"# Plan\n\n{SECRET_PLAN}\n", "guide.md": SEEDED}).commit()
    canon.write({"guide.md": SEEDED}).commit()
    install(canon, "--root", f"org={org.path}")
    return "--root", f"org={org.path}"


def test_a_copy_is_blocked_with_the_ways_out(canon, mount):
    result = commit(
        canon.write({"заметка 1.md": f"# Моё\n\n{textwrap.fill(SECRET_PLAN.upper())}\n"})
    )
    assert blocked(result, "org-copy")
    for part in ("заметка 1.md:3", "org:knowledge/work/plan.md", "80 words", "pointer", "accept"):
        assert part in result.text
    assert SECRET_PLAN.split()[3] not in result.text.lower()


def test_only_what_is_staged_counts(canon, mount):
    canon.write({"a.md": SECRET_PLAN}).git("add", "-A")
    assert blocked(commit(canon.write({"a.md": "Clean.\n"}), stage=False), "org-copy")
    canon.git("add", "-A")
    assert commit(canon.write({"a.md": SECRET_PLAN}), stage=False).code == 0


def test_a_move_hides_nothing(canon, mount):
    canon.file("organization").mkdir()
    canon.git("mv", "knowledge/guide.md", "knowledge/organization/guide.md")
    assert blocked(commit(canon), "org-zone")
    canon.git("mv", "knowledge/organization/guide.md", "knowledge/moved.md")
    assert blocked(commit(canon.write({"moved.md": SEEDED + SECRET_PLAN[:350]})), "org-copy")


@pytest.mark.parametrize("how", [["-a"], ["knowledge/guide.md"], "first"])
def test_every_way_to_commit(tmp_path, canon, org, mount, how):
    if how == "first":
        canon, how = Canon(tmp_path / "new", {"guide.md": SECRET_PLAN}), []
        install(canon, *mount)
        canon.git("add", "-A")
    canon.write({"guide.md": SEEDED + SECRET_PLAN})
    ours, theirs = canon.git("ls-files", "-s"), org.file("/.git/index").read_bytes()
    assert blocked(commit(canon, *how, stage=False), "org-copy")
    assert (canon.git("ls-files", "-s"), org.file("/.git/index").read_bytes()) == (ours, theirs)


@pytest.mark.parametrize("fault", ["missing", "empty", "git"])
def test_a_check_that_cannot_run_is_never_clean(canon, org, mount, fault):
    canon.write({"a.md": "Mine.\n"}).git("add", "-A")
    if fault == "git":
        blob = canon.git("rev-parse", ":knowledge/a.md")
        canon.file(f"/.git/objects/{blob[:2]}/{blob[2:]}").unlink()
    else:
        shutil.rmtree(org.path if fault == "missing" else org.file(""))
    result = commit(canon, stage=False)
    assert result.code != 0
    assert "kbpublic: " in result.text
    assert run("check", "--staged", *mount, cwd=canon.path).code == 2


def test_the_owner_edits_and_moves_a_seeded_page(canon, mount):
    assert commit(canon.write({"guide.md": SEEDED + "\nOne more thought.\n"})).code == 0
    canon.cut(*mount)
    for old, new in (("guide", "руководство"), ("руководство", "manual")):
        canon.git("mv", f"knowledge/{old}.md", f"knowledge/{new}.md")
        assert commit(canon).code == 0
        canon.cut(*mount)


def test_deleting_from_an_organisation_zone_passes(canon, mount):
    canon.write({"organization/a.md": "A.\n", "organization/b.md": "B.\n"}).commit()
    canon.file("organization/a.md").unlink()
    assert commit(canon).code == 0
    assert canon.run("check").code == 1
    assert canon.cut().findings("org-zone")[0]["severity"] == "warning"


def test_a_worktree_is_judged_by_its_own_index(tmp_path, canon, mount):
    canon.git("worktree", "add", "-q", tmp_path / "side")
    canon.path = tmp_path / "side"
    assert blocked(commit(canon.write({"personal/a.md": SECRET_PLAN})), "org-copy")


def test_accepting_lets_one_passage_through(canon, org, mount):
    canon.write({"guide.md": f"{SEEDED}\n{SECRET_PLAN}\n"})
    assert blocked(commit(canon, "-a", stage=False), "org-copy")
    accept = ("accept", "knowledge/guide.md", "--reason", 'Agreed "at" review', *mount)
    assert run(*accept, cwd=canon.path).code == 0
    assert commit(canon).code == 0
    canon.write({"guide.md": f"{SECRET_PLAN}\n\n{SEEDED}"})
    assert not canon.cut(*mount).json["findings"]
    org.write({"work/more.md": prose("more", 60)})
    canon.write({"guide.md": f"{SECRET_PLAN}\n\n{prose('more', 60)}"})
    assert blocked(commit(canon), "org-copy")
    assert canon.write({"guide.md": SEEDED}).cut(*mount).findings("stale-accept")


def test_without_an_organisation_it_says_so(canon):
    install(canon)
    assert "compared no text" in commit(canon).text
    result = commit(canon.write({"a.md": f"Token: {fake_token()}\n"}))
    assert blocked(result, "secret")
    assert fake_token() not in result.text


@pytest.mark.parametrize("second_clone", [False, True])
def test_in_the_organisations_clone(tmp_path, canon, org, mount, second_clone):
    config = tmp_path / "roots.toml"
    config.write_text(
        '[knowledge]\nprimary = "mine"\n[[knowledge.read_only]]\nid = "team"\npath = "team"\n'
    )
    if second_clone:
        org.git("clone", "-q", ".", tmp_path / "clone")
        org.path = tmp_path / "clone"
    install(org, "--config", config)
    allowed = ("work/copy.md", "work/local/README.md", "work/local/roots.example.toml")
    assert commit(org.write(dict.fromkeys(allowed, SECRET_PLAN))).code == 0
    for rule, files in (
        ("org-zone", {"personal/a.md": "Mine.\n"}),
        ("org-zone", {"work/local/map.md": "Mine.\n"}),
        ("secret", {"work/a.md": fake_token()}),
        ("machine-path", {"work/a.md": f"See {canon.path}/knowledge.\n"}),
    ):
        assert blocked(commit(org.write(files)), rule)
        org.git("reset", "-q", "--hard")
