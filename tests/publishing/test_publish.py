"""What `publish` does to a mirror's files, and where it stops."""

import hashlib
import json
import shutil

import pytest

from kbpublic.slice.store import read_slice
from mirrors import Mirror, publish, stops
from support import Canon, copy_tree, run, shared, tree

PAGE = "knowledge/index-page.md"
OWN = {
    "/CNAME": b"notes.example.com\n",
    "/mkdocs.yml": b"site_name: Ours\n",
    "/docs/index.md": b"# Welcome\n",
    "/.github/workflows/pages.yml": b"on: push\n",
    "/README.md": b"# The mirror's own\n",
}


def test_a_dry_run_then_one_commit_then_none(canon, mirror):
    canon.write({'worlds/заметка "1".md': "# Да\n", "personal/a.md": "Private\n"}).commit()
    dry = canon.run("publish", "--remote", mirror.path)
    assert (dry.code, dry.json["remotes"][0]["result"], mirror.refs()) == (0, "ready", "")
    assert not (canon.path / ".git" / "kbpublic").exists()

    assert publish(canon, mirror)["remotes"][0]["result"] == "published"
    canon.cut()
    assert mirror.files() == tree(canon.out / "public-kb")
    assert publish(canon, mirror)["remotes"][0]["result"] == "unchanged"
    assert mirror.commits() == 1


def test_the_mirrors_own_files_outlive_two_publishes(canon, mirror):
    mirror.edit(OWN)
    publish(canon, mirror)
    mirror.edit({"theirs.md": "# Written here\n"})
    report = publish(canon.write({"new.md": "# New\n"}).commit(), mirror)
    files = mirror.files()
    assert {name: files[name[1:]] for name in OWN} == OWN
    assert {"knowledge/theirs.md", "knowledge/new.md"} <= files.keys()
    assert "knowledge/theirs.md" in report["remotes"][0]["notes"][0]
    assert mirror.commits() == 4


def test_a_page_that_is_now_withheld_goes_with_a_reminder(canon, mirror):
    publish(canon.write({"a.md": "# A\n"}).commit(), mirror)
    canon.write({"a.md": "НЕ ПУБЛИКОВАТЬ\n# A\n"}).commit()
    result = run("publish", "--canon", canon.path, "--remote", mirror.path, "--push")
    assert "git history keeps" in result.out
    assert set(mirror.files()) == {"kb-public.json", PAGE}


@pytest.mark.parametrize("change", ["edited", "deleted", "edited and withdrawn", "a symlink"])
def test_a_page_changed_in_the_mirror_stops_it(canon, mirror, change):
    publish(canon.write({"a.md": "# A\n"}).commit(), mirror)
    clone = mirror.clone()
    clone.file("a.md").unlink()
    if change == "a symlink":
        clone.file("a.md").symlink_to("../CNAME")
    mirror.edit({"a.md": "# A, mended\n"} if "edited" in change else {}, clone=clone)
    if "withdrawn" in change:
        canon.write({"a.md": "DO NOT PUBLISH\n"}).commit()
    before = mirror.refs()
    assert stops(publish(canon, mirror, code=1)) == {"edited": ["knowledge/a.md"]}
    assert mirror.refs() == before
    publish(canon, mirror, "--overwrite")
    assert mirror.files().get("knowledge/a.md") == (None if "withdrawn" in change else b"# A\n")
    assert b"120000" not in mirror.git("ls-tree", "-r", "main")


def test_an_edit_that_the_canon_has_too_is_no_stop(canon, mirror):
    publish(canon.write({"a.md": "# A\n", "b.md": "# B\n"}).commit(), mirror)
    mirror.edit({"a.md": "# A, mended\n"}, remove=["b.md"])
    canon.write({"a.md": "# A, mended\n", "b.md": "DO NOT PUBLISH\n"}).commit()
    publish(canon, mirror)
    assert set(read_slice(mirror.clone().path).files) == {PAGE, "knowledge/a.md"}


def test_a_stale_clone_does_not_bring_back_what_another_withdrew(canon, mirror, tmp_path):
    publish(canon.write({"a.md": "# A\n", "b.md": "# B\n\nRash\n"}).commit(), mirror)
    canon.git("clone", "-q", ".", tmp_path / "laptop")
    laptop = Canon(tmp_path / "laptop", {"a.md": "DO NOT PUBLISH\n", "b.md": "# B\n"})
    publish(laptop.commit(), mirror)
    before = mirror.refs()
    report = publish(canon.write({"c.md": "# C\n"}).commit(), mirror, code=1)
    assert stops(report) == {"revived": ["knowledge/a.md", "knowledge/b.md"]}
    assert mirror.refs() == before
    canon.git("pull", "-q", "--no-rebase", "--no-edit", laptop.path, "main")
    assert publish(canon, mirror)["remotes"][0]["added"] == ["knowledge/c.md"]


def test_a_publish_reverted_in_the_mirror_is_not_repeated(canon, mirror):
    publish(canon, mirror)
    publish(canon.write({"a.md": "# Rash\n"}).commit(), mirror)
    clone = mirror.clone()
    clone.git("revert", "--no-commit", "HEAD")
    mirror.edit(clone=clone)
    assert stops(publish(canon, mirror, code=1)) == {"revived": ["knowledge/a.md"]}
    publish(canon, mirror, "--overwrite")
    assert "knowledge/a.md" in mirror.files()


def test_line_ends_and_attributes_in_the_mirror_are_no_edit(canon, mirror):
    publish(canon, mirror)
    crlf = {f"/{path}": data.replace(b"\n", b"\r\n") for path, data in mirror.files().items()}
    mirror.edit(crlf)
    assert publish(canon, mirror)["remotes"][0]["result"] == "unchanged"
    mirror.edit({"index-page.md": b"\xef\xbb\xbf" + crlf[f"/{PAGE}"]})
    mirror.edit({"/.gitattributes": "* text eol=crlf\n"})
    assert publish(canon, mirror)["remotes"][0]["changed"] == []
    assert PAGE in read_slice(mirror.clone().path).files


def test_a_new_path_that_the_mirror_has_stops_it(canon, mirror):
    publish(canon, mirror.edit(OWN))
    mirror.edit({"a.md": "# Theirs\n"})
    canon.write({"a.md": "# Mine\n", "/scripts/kb-public-root/README.md": "# Front\n"}).commit()
    before = mirror.refs()
    assert stops(publish(canon, mirror, code=1)) == {"taken": ["README.md", "knowledge/a.md"]}
    assert mirror.refs() == before
    publish(canon, mirror, "--overwrite")
    assert mirror.files()["knowledge/a.md"] == b"# Mine\n"


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        ("file", "w"),
        ("file", "W"),
        ("file", "w/A.md"),
        ("file", "w/a.md/inner.md"),
        ("symlink", "w"),
        ("submodule", "w"),
        ("submodule", "w/a.md"),
    ],
)
def test_no_flag_removes_what_stands_in_the_way(canon, mirror, kind, own):
    publish(canon, mirror)
    clone = mirror.clone()
    if kind == "file":
        clone.write({own: "Theirs\n"})
    elif kind == "symlink":
        clone.file(own).symlink_to("../.github")
    else:
        clone.file(own).mkdir(parents=True)
        clone.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},knowledge/{own}")
    before = mirror.edit(clone=clone).refs()
    report = publish(canon.write({"w/a.md": "# A\n"}).commit(), mirror, "--overwrite", code=2)
    assert stops(report) == {"clash": [f"knowledge/{own}"]}
    assert mirror.refs() == before


def test_our_own_files_can_change_case_or_become_folders(canon, mirror, monkeypatch):
    publish(canon.write({"W/Page.md": "# A\n", "b.md": "# B\n"}).commit(), mirror)
    shutil.rmtree(canon.file("W"))
    canon.file("b.md").unlink()
    canon.write({"w/page.md": "# A\n", "b.md/c.md": "# C\n"}).commit()
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'core.ignorecase=true'")
    publish(canon, mirror)
    pages = {PAGE, "knowledge/w/page.md", "knowledge/b.md/c.md"}
    assert set(mirror.files()) == {"kb-public.json", *pages}


@pytest.mark.parametrize(("pages", "gone", "code"), [(6, 4, 0), (25, 5, 0), (24, 5, 1)])
def test_removing_over_a_fifth_stops_it(canon, mirror, pages, gone, code):
    publish(canon.write({f"p{n}.md": f"# {n}\n" for n in range(pages - 1)}).commit(), mirror)
    canon.write({"public-kb.ignore": "".join(f"p{n}.md\n" for n in range(gone))}).commit()
    assert list(stops(publish(canon, mirror, code=code))) == ["removals"] * code
    publish(canon, mirror, "--allow-removals")
    assert len(mirror.files()) == pages - gone + 1


@pytest.mark.parametrize(
    "listed",
    ["CNAME", ".github/workflows/pages.yml", "knowledge/../CNAME", "docs/index.md", "", None, 2],
)
def test_a_tampered_manifest_touches_nothing(canon, mirror, listed):
    publish(canon, mirror.edit(OWN))
    manifest = json.loads(mirror.files()["kb-public.json"])
    if listed == 2:
        manifest["format"] = 2
    elif listed is not None:
        content = OWN.get(f"/{listed}", OWN["/CNAME"])
        manifest["files"][listed] = {"sha256": hashlib.sha256(content).hexdigest(), "roots": []}
    text = json.dumps(manifest)
    before = mirror.edit({"/kb-public.json": text[:40] if listed is None else text}).refs()
    report = publish(canon, mirror, "--overwrite", "--allow-removals", code=2)
    assert "kb-public.json" in report["remotes"][0]["error"]
    assert mirror.refs() == before


def test_adoption_takes_only_what_a_slice_could_hold(canon, mirror):
    canon.write({"/scripts/kb-public-root/LICENSE": "Ours\n"}).commit()
    old = {"/agent-notes.md": "Old\n", "/LICENSE": "Old\n", "old.md": "Old\n", ".pages": "x"}
    mirror.edit(OWN | old | {"index-page.md": "\ufeff# Notes\r\n\r\nA public page.\r\n"})
    [outcome] = publish(canon, mirror)["remotes"]
    assert (outcome["added"], outcome["changed"]) == ([], ["LICENSE"])
    assert outcome["removed"] == ["agent-notes.md", "knowledge/old.md"]
    assert {"README.md", "CNAME", "knowledge/.pages"} <= mirror.files().keys()
    assert set(read_slice(mirror.clone().path).files) == {"LICENSE", PAGE}


def test_adopting_a_mirror_of_the_real_corpus(tmp_path):
    corpus = shared("corpora/kb-public")
    mirror, canon = Mirror(tmp_path / "mirror.git"), Canon(tmp_path / "real")
    clone = mirror.clone().write(OWN)
    copy_tree(corpus, clone.path)
    mirror.edit(clone=clone)
    copy_tree(corpus, canon.path)
    front = {
        f"/scripts/kb-public-root/{n}": (corpus / n).read_bytes() for n in ("README.md", "LICENSE")
    }
    canon.write(front | {"public-kb.toml": "hot_is_public = true\n"}).commit()

    [outcome] = publish(canon, mirror)["remotes"]
    after = tree(mirror.clone().path)
    old = {path: data.decode("utf-8-sig").splitlines() for path, data in tree(corpus).items()}
    differing = [p for p in old if p in after and after[p].decode().splitlines() != old[p]]
    assert outcome["added"] == []
    assert outcome["changed"] == sorted(differing)
    assert outcome["removed"] == sorted(old.keys() - after.keys())
    assert len(differing) + len(outcome["removed"]) < len(old) / 5
    assert not [path for path in outcome["removed"] if path.endswith(".md")]
    assert all(after[name[1:]] == OWN[name] for name in OWN if name != "/README.md")


def test_branches(canon, tmp_path):
    canon.commit()
    empty = Mirror(tmp_path / "empty.git", "master")
    [outcome] = publish(canon, empty)["remotes"]
    assert outcome["branch"] == "main"
    assert "git clone --branch main" in outcome["notes"][0]

    older = Mirror(tmp_path / "older.git", "master").edit(OWN)
    publish(canon, older, "--branch", "review/next")
    assert older.commits() == 1
    assert {"CNAME", PAGE} <= older.files("review/next").keys()
    assert publish(canon, older)["remotes"][0]["branch"] == "master"
    publish(canon, older, "--branch", "copy")
    assert older.commits("copy") == older.commits() == 2


def test_a_sha256_mirror(canon, tmp_path):
    mirror = Mirror(tmp_path / "mirror.git", "main", "--object-format=sha256")
    seed = Canon.__new__(Canon)
    seed.path = tmp_path
    seed.git("init", "-q", "--object-format=sha256", "seed")
    seed.path /= "seed"
    seed.write(OWN).commit().git("push", "-q", mirror.path, "HEAD:refs/heads/main")
    publish(canon.commit(), mirror)
    assert PAGE in mirror.files()


def test_findings_block_it(canon, mirror):
    canon.write({"public-kb.toml": 'deny_terms = ["Falcon"]', "a.md": "Falcon\n"}).commit()
    report = publish(canon, mirror, "--overwrite", "--allow-dirty", code=1)
    assert [finding["rule"] for finding in report["findings"]] == ["deny-term"]
    assert mirror.refs() == ""


COMMITTED = {
    "/agent-notes.md": "Public\n<!-- public-cut -->\nPrivate\n",
    "/.gitignore": "forced.md\nlocal.md\n",
    "public-kb.ignore": "hidden.md\n",
    "public-kb.toml": 'deny_terms = ["Falcon"]\n',
    "hidden.md": "# Hidden\n",
    "forced.md": "# Forced\n",
    "marked.md": "DO NOT PUBLISH\n",
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("index-page.md", "# Edited\n"),
        ("index-page.md", None),
        ("новая папка/a.md", "# Untracked\n"),
        ("marked.md", "# No longer marked\n"),
        ("public-kb.ignore", None),
        ("public-kb.toml", ""),
        ("public-kb.accepted", "version = 1\n"),
        ("/.gitignore", ""),
    ],
)
def test_uncommitted_changes_that_alter_what_ships_stop_it(canon, mirror, name, content):
    canon.write(COMMITTED).git("add", "-f", "knowledge/forced.md")
    canon.commit()
    canon.file(name).unlink() if content is None else canon.write({name: content})
    path = canon.file(name).relative_to(canon.path).as_posix()
    assert stops(publish(canon, mirror, code=1)) == {"uncommitted": [path]}
    assert mirror.refs() == ""
    publish(canon, mirror, "--allow-dirty")


def test_other_uncommitted_changes_do_not(canon, mirror):
    canon.write(COMMITTED).commit().write(
        {
            "/agent-notes.md": "Public\r\n<!-- public-cut -->\r\nMore that is private\r\n",
            "public-kb.push": "../mirror.git\n",
            "public-kb.ignore": "# Why\nhidden.md\n",
            **dict.fromkeys(["personal/a.md", "hidden.md", "local.md", "x.txt", "/Makefile"], "x"),
        }
    )
    publish(canon, mirror)


def test_changes_that_git_status_hides_and_those_of_other_roots(canon, org, mirror):
    canon.git("update-index", "--assume-unchanged", PAGE)
    canon.write({"index-page.md": "# Edited\n"})
    org.commit().write({"draft.md": "# Draft\n"})
    mounted = ("--root", f"group={org.path}")
    assert stops(publish(canon, mirror, *mounted, code=1)) == {"uncommitted": [PAGE]}
    report = publish(canon, mirror, *mounted, "--publish-root", "group", code=1)
    assert stops(report) == {"uncommitted": ["group:knowledge/draft.md", PAGE]}


def test_a_canon_in_a_subfolder_and_one_outside_git(canon, tmp_path):
    mirror = Mirror(tmp_path / "mirror.git")
    canon.write({"/sub/knowledge/a.md": "# A\n"}).commit().write({"elsewhere.md": "# Not ours\n"})
    command = (
        "publish",
        "--canon",
        canon.path / "sub",
        "--remote",
        mirror.path,
        "--push",
        "--json",
    )
    assert run(*command).code == 0
    canon.write({"/sub/knowledge/a.md": "# Edited\n"})
    assert stops(run(*command).json) == {"uncommitted": ["knowledge/a.md"]}
    shutil.rmtree(canon.path / ".git")
    assert "not in git" in run(*command).err
    assert mirror.files()["knowledge/a.md"] == b"# Edited\n"
