"""The Python API, and that every command goes through it."""

import pytest

import kbpublic
from guarding import PLAN, fake_token
from support import run


def test_a_clean_canon_is_approved(canon, org):
    canon.write({"personal/diary.md": "Private.\n"})
    session = kbpublic.Session(canon=canon.path, roots={"org": org.path}, publish_roots=["org"])
    review = session.review()
    assert (review.blocked, review.findings) == (False, [])
    assert isinstance(review.approved, kbpublic.ApprovedSlice)
    assert set(review.approved.files) == {"knowledge/handbook.md", "knowledge/index-page.md"}
    assert "Private" not in repr(review)


def test_each_review_reads_afresh_and_a_blocked_one_approves_nothing(canon, org):
    org.write({"work/plan.md": PLAN})
    session = kbpublic.Session(canon=str(canon.path), roots={"org": org.path})
    canon.write({"a.md": "[x](gone.md)\n"})
    assert session.review().approved and session.review(strict=True).approved is None
    canon.write({"a.md": PLAN})
    review = session.review()
    assert review.blocked and review.approved is None
    assert [finding.rule for finding in review.findings] == ["org-copy"]


def test_a_missing_canon_is_the_documented_error(tmp_path):
    with pytest.raises(kbpublic.KbError, match="missing"):
        kbpublic.Session(canon=tmp_path / "none").review()


@pytest.mark.parametrize(
    "command", ["build", "cut", "check", "diff", "publish", "accept", "status"]
)
def test_a_crash_in_the_review_is_exit_2_and_quotes_nothing(canon, mirror, monkeypatch, command):
    def crash(*args, **options):
        raise ValueError(fake_token())

    monkeypatch.setattr(kbpublic.Session, "review", crash)
    flags = {
        **dict.fromkeys(("build", "cut"), ("--out", canon.out)),
        **dict.fromkeys(("diff", "publish"), ("--remote", mirror.path)),
        "accept": ("--all", "--reason", "Read"),
    }
    result = canon.run(command, *flags.get(command, ()))
    assert result.code == 2 and "ValueError" in result.err
    assert fake_token() not in result.text and not canon.out.exists()


@pytest.mark.parametrize("typed", ["notes", "knowledge/notes/", "Notes\\", "personal:notes"])
def test_explain_gives_a_verdict_for_each_file_of_a_folder(canon, typed):
    canon.write({"notes/a.md": "Open.\n", "notes/deep/b.md": "DO NOT PUBLISH\n", "notes2/c.md": ""})
    assert {f["path"]: f["verdict"] for f in canon.run("explain", typed).json["files"]} == {
        "knowledge/notes/a.md": "publish",
        "knowledge/notes/deep/b.md": "withhold",
    }


def test_explain_of_a_folder_outside_knowledge(canon):
    canon.write({"/tools/a.py": "pass\n"})
    assert "tools/a.py is withheld" in run("explain", "tools", cwd=canon.path).out
    assert run("explain", "..", cwd=canon.path).code == 2
