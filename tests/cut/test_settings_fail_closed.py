"""Ignore lines, renames and git's own ignore rules: a slip withholds, or warns."""

import shutil
import unicodedata

import pytest

from support import Canon, prose, run

IGNORE = "public-kb.ignore"


def make(tmp_path, line, name="kb"):
    pages = ["clients/a.md", "worlds/open.md", "index-page.md"]
    files = {page: f"# Page\n\n{prose(name + page, 30)}\n" for page in pages}
    return Canon(tmp_path / name, files | {IGNORE: f"{line}\n"}).commit()


def move(canon, old, new):
    canon.file(old).rename(canon.file(new))
    return canon


def said(result):
    return " ".join(finding["message"] for finding in result.findings("ignore"))


@pytest.mark.parametrize("line", ["clients/a.md", "clients/", "clients/*.md"])
def test_a_renamed_folder_stays_withheld_until_the_line_is_settled(tmp_path, line):
    canon = move(make(tmp_path, line), "clients", "customers")
    assert "customers/a.md" in said(canon.cut())
    assert "customers/a.md" not in canon.slice()
    canon.git("add", "-A")
    (finding,) = canon.run("check", "--staged").findings("ignore")
    assert finding["line"] == 1
    assert "customers/a.md" in finding["message"]
    move(canon.commit(), "customers", "buyers").commit()
    text = canon.file("buyers/a.md").read_text("utf-8")
    move(canon, "buyers/a.md", "worlds/b.md").write({"worlds/b.md": f"{text[:-9]} more.\n"})
    assert "worlds/b.md" in said(canon.commit().commit().cut())
    assert sorted(canon.slice()) == ["index-page.md", "worlds/open.md"]
    assert not said(canon.write({IGNORE: ""}).cut())
    assert "worlds/b.md" in canon.slice()


def test_a_move_in_two_commits_and_a_later_page_of_the_folder(tmp_path):
    canon = move(make(tmp_path, "clients/"), "clients", "customers")
    canon.git("commit", "-qam", "Only the removal")
    canon.commit().write({"customers/new.md": "# New\n", "worlds/new.md": "# Other\n"}).cut()
    assert sorted(canon.slice()) == ["index-page.md", "worlds/new.md", "worlds/open.md"]


@pytest.mark.parametrize("others", [{}, {"clients/b.md": "# B\n"}])
def test_a_page_moved_out_ships_with_a_passing_notice(tmp_path, others):
    canon = move(make(tmp_path, "clients/").write(others).commit(), "clients/a.md", "worlds/a.md")
    canon.git("add", "-A")
    assert "moved out" in said(canon.run("check", "--staged"))
    assert "moved out" in said(canon.commit().cut())
    assert "moved out" in said(canon.run("check", "--since", "HEAD~1"))
    assert "moved out" not in said(canon.commit().cut())
    assert "worlds/a.md" in canon.slice()


def test_a_rename_in_a_published_root(tmp_path):
    group = move(make(tmp_path, "clients/", "group"), "clients", "customers").commit()
    canon = Canon(tmp_path / "own", {"own.md": "# Own\n"})
    result = canon.cut("--root", f"group={group.path}", "--publish-root", "group")
    assert "customers/a.md" in said(result)
    assert sorted(canon.slice()) == ["index-page.md", "own.md", "worlds/open.md"]


def test_without_history_a_namesake_is_withheld(tmp_path):
    canon = move(make(tmp_path, "clients/a.md\ngone/"), "clients", "customers")
    shutil.move(canon.path / ".git", tmp_path / "away")
    assert "whole git history" in said(canon.cut())
    assert sorted(canon.slice()) == ["index-page.md", "worlds/open.md"]


@pytest.mark.parametrize(
    "line",
    [
        "- drafts/",
        "1. `drafts/1 a.md`,",
        "drafts/1 a",
        "/home/someone/kb/knowledge/drafts/",
        "D:\\kb\\knowledge\\drafts\\1 a.md",
        "[[:digit:]]*.md",
        "* [A](drafts/1%20a.md)",
        "[[1 a|alias]]",
        "old/, drafts/",
        "drafts/ (not ready)",
        "{old,drafts}/",
    ],
)
def test_a_line_withholds_what_it_plainly_means(tmp_path, line):
    canon = Canon(tmp_path / "kb", {IGNORE: line, "drafts/1 a.md": "# A\n", "b.md": "# B\n"})
    assert not said(canon.cut())
    assert list(canon.slice()) == ["b.md"]


@pytest.mark.parametrize(
    "name",
    [
        "kbpublic.ignore",
        "kb-public.ignore",
        "/.public-kb.ignore",
        "a/public-kb.ignore",
        "pubic-kb.ignore",
        "/scripts/.kbignore",
    ],
)
def test_a_stray_ignore_file_stops_the_build_and_the_hook(tmp_path, name):
    canon = Canon(tmp_path / "kb", {name: "a.md\n", "a.md": "# A\n"})
    canon.git("add", "-A")
    for command in (("cut", "--out", canon.out), ("check", "--staged")):
        result = run(*command, "--canon", canon.path)
        assert result.code == 2
        assert "is knowledge/public-kb.ignore" in result.text


def test_other_ignore_files_pass(tmp_path):
    names = ["group-kb.ignore", "/.dockerignore", "/.gitignore", ".ignore", "work/public-kb.ignore"]
    names += ["public-kb.ignore.bak", "public-kb.include", "public-kb-ignore.md"]
    canon = Canon(tmp_path / "kb", dict.fromkeys(names, "# Text\n"))
    canon.cut()
    assert list(canon.slice()) == ["public-kb-ignore.md"]


def test_gitignore_holds_in_any_case_and_unicode_form(tmp_path):
    pages = ["Drafts/a.md", unicodedata.normalize("NFD", "Личный/a.md"), "b.md"]
    canon = Canon(tmp_path / "kb", dict.fromkeys(pages, "# A\n")).commit()
    assert not said(canon.write({"/.gitignore": "drafts/\nличный/\n"}).commit().cut())
    assert list(canon.slice()) == ["b.md"]


@pytest.mark.parametrize("rules", ["/.git/info/exclude", "/.gitignore"])
def test_a_page_that_only_this_clone_ignores_warns(tmp_path, rules):
    canon = make(tmp_path, "").write({rules: "clients/\n"})
    assert "other clones" in said(canon.cut())
    assert "clients/a.md" not in canon.slice()


def test_control_files_that_git_does_not_track_warn(tmp_path):
    files = {"/.gitignore": "public-kb.*\n", IGNORE: "a.md\n", "a.md": "# A\n", "b.md": "# B\n"}
    canon = Canon(tmp_path / "kb", files | {"public-kb.toml": 'deny_terms = ["Falcon"]\n'})
    canon.git("add", "-A")
    for result in (canon.cut(), canon.run("check", "--staged")):
        assert "does not track" in said(result)
        assert result.findings("settings")


def test_a_deleted_page_holds_back_no_other(tmp_path):
    canon = make(tmp_path, "clients/a.md").write({"new.md": "# New\n"})
    canon.file("clients/a.md").unlink()
    assert "matches no file" in said(canon.commit().cut())
    assert "new.md" in canon.slice()


def test_a_shallow_clone_withholds_a_namesake(tmp_path):
    canon = move(make(tmp_path, "clients/a.md"), "clients", "customers").commit()
    canon.git("clone", "-q", "--depth=1", canon.path.as_uri(), tmp_path / "ci")
    clone = Canon(tmp_path / "ci")
    assert "customers/a.md" in said(clone.cut())
    assert sorted(clone.slice()) == ["index-page.md", "worlds/open.md"]


def test_a_canon_below_the_top_of_its_repository(tmp_path):
    files = {IGNORE: "clients/\n", "clients/a.md": "# A\n", "b.md": "# B\n", "Old/c.md": "# C\n"}
    top = Canon(tmp_path / "top", {f"/kb/knowledge/{name}": text for name, text in files.items()})
    top.commit().write({"/.gitignore": "old/\n"}).commit()
    top.git("mv", "kb/knowledge/clients", "kb/knowledge/customers")
    for command in (("check", "--staged"), ("cut", "--out", top.out)):
        assert "customers/a.md" in said(run(*command, "--json", "--canon", top.path / "kb"))
    assert list(top.slice()) == ["b.md"]
