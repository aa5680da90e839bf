"""`kbpublic export`, and the hook in the organisation's clone."""

import random
import string
import time

import pytest

from support import Canon, prose, run, tree

MAP = "| Scope | Folder | Label | In? |\n|---|---|---|---|\n| mine | ours | Shared | yes |\n"
MAP += "| home | — | Not for work | no |\n"
TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
PRIVATE = {
    "personal/diary.md": prose("diary", 40),
    "work/local/notes.md": prose("local", 40),
    "marked.md": f"---\npublish: false\n---\n{prose('marked', 40)}",
    "work/projects/secret/a.md": prose("project", 40),
}
ESSAY = f"# Essay\n\n{prose('essay', 60)}\n\n![A](a.csv) [B](other.md)\n"
PAGES = {
    "essay.md": f"{ESSAY}\n<!-- public-cut -->\n{prose('tail', 40)}\n",
    "a.csv": "a,b\n1,2\n",
    "other.md": "# Other\n",
    "group.md": f"---\ncontour: g\n---\n{prose('group', 40)}\n",
    "work/org/rules.md": prose("rules", 40),
    "work/org/scope-contour-map-v1.md": MAP,
    "work/projects/mine/card.md": prose("card", 40),
    "work/projects/unlisted/card.md": prose("unlisted", 40),
    "work/projects/home/card.md": prose("refused", 40),
    "group-kb.ignore": "secret/\n",
    "/agent-notes.md": f"# Notes\n\n<!-- public-cut -->\n{prose('hot', 40)}\n",
}


@pytest.fixture
def me(tmp_path):
    return Canon(tmp_path / "me", PRIVATE | PAGES).commit()


@pytest.fixture
def org(tmp_path):
    files = {"team.md": prose("team", 40), "public-kb.ignore": "*\n"}
    return Canon(tmp_path / "org", files).commit(date="2026-01-01T12:00:00Z")


def export(me, org, *args):
    return me.run("export", "--root", f"org={org.path}", "--to", "org", *args)


def test_an_export_is_one_new_branch_and_the_page_stays_the_owners(me, org):
    me.write({"fresh.md": prose("fresh", 60), "bad.md": TOKEN})
    me.commit(date=f"@{int(time.time())} +0000")
    listed = "\ufeff# Ours\r\nessay.md\r\nfresh.md\r\nknowledge\\group.md\r\nwork\\projects\\\r\n"
    me.write({"work/local/group-kb.export": listed})
    org.git("switch", "-qc", "feature")
    org.write({"feature.md": "# Mine\n"}).commit().write({"staged.md": "x"}).git("add", "-A")
    before = tree(org.path)

    dry = run("export", "--canon", me.path, "--root", f"org={org.path}", "--to", "org")
    assert dry.code == 0, dry.text
    assert prose("essay", 60) in dry.out
    assert prose("tail", 5) not in dry.text
    assert tree(org.path) == before

    done = export(me, org, "--write")
    branch = done.json["branch"]
    assert org.git("diff", "--name-only", "main", branch).split() == [
        f"knowledge/{name}"
        for name in ("a.csv", "essay.md", "fresh.md", "group.md", "work/projects/ours/card.md")
    ]
    assert org.git("show", f"{branch}:knowledge/essay.md") == ESSAY.strip()
    assert "mine" not in org.git("log", "-1", "--format=%B", branch)
    assert "other.md" in done.findings("broken-link")[0]["message"]
    assert before.items() <= tree(org.path).items()
    assert export(me, org, "essay.md").json["branch"] == f"{branch}-2"
    assert export(me, org, "essay.md", "--branch", branch).code == 2

    org.git("switch", "-qf", branch)
    since = run("check", "--since", "main", "--root", f"personal={me.path}", cwd=org.path)
    assert since.code == 0, since.text
    org.git("switch", "-q", "main")
    org.git("merge", "-q", "--no-ff", "-m", "Merge", branch)
    assert export(me, org, "--write").json["branch"] is None
    me.file("bad.md").unlink()
    me.file("work/local/group-kb.export").unlink()
    me.cut("--root", f"org={org.path}")
    assert {"essay.md", "fresh.md"} <= set(me.slice())


def test_what_the_group_may_not_have_blocks_and_is_not_printed(me, org):
    copies = {f"work/org/copy{n}.md": prose(n, 40) for n in ("diary", "local", "project")}
    me.write(copies | {"token.md": TOKEN, "Team.md": "# Team\n"})
    me.write({"copy.md": prose("marked", 40), "moved.md": "---\nmoved_to: kb://org/x.md\n---\n"})
    me.commit().write({"new.md": prose("new", 40)})
    refused = [*PRIVATE, "work/projects/unlisted/card.md", "Team.md", "moved.md"]
    done = export(me, org, *refused, *copies, "copy.md", "token.md", "new.md", "--write")
    errors = {
        (f["path"][10:], f["rule"]) for f in done.json["findings"] if f["severity"] == "error"
    }
    assert errors == {
        *((path, "not-exported") for path in refused),
        *((path, "private-copy") for path in (*copies, "copy.md")),
        ("token.md", "secret"),
        ("new.md", "origin"),
    }
    assert (done.code, done.json["files"], org.git("branch")) == (1, [], "* main")


def test_a_link_to_the_groups_own_page_holds_when_its_root_is_published(me, org):
    org.file("public-kb.ignore").unlink()
    me.write({"work/org/see.md": "See [the team](../../team.md).\n"})
    done = export(me, org, "work/org/see.md", "--publish-root", "org")
    assert [file["path"] for file in done.json["files"]] == ["knowledge/work/org/see.md"]
    assert "(../../team.md)" in done.json["files"][0]["diff"]


def test_odd_targets(me, org, tmp_path):
    plain = tmp_path / "plain" / "knowledge"
    plain.mkdir(parents=True)
    (plain / "a.md").write_text("# A\n")
    unborn = Canon(tmp_path / "unborn", {"a.md": "# A\n"})
    org.git("clone", "-q", "--depth=1", org.path.as_uri(), tmp_path / "shallow")
    for folder, words in (
        (plain.parent, "not in a git repository"),
        (unborn.path, "no commit"),
        (tmp_path / "shallow", "--unshallow"),
    ):
        done = me.run("export", "essay.md", "--root", f"org={folder}", "--to", "org", "--write")
        assert done.code
        assert words in done.text

    org.git("init", "-q", "-b", "trunk", "--object-format=sha256", tmp_path / "new")
    nested = Canon(tmp_path / "new", {"/kb/knowledge/a.md": "# A\n"}).commit()
    nested.git("switch", "-q", "--detach")
    done = me.run("export", "group.md", "--root", f"g={nested.path}/kb", "--to", "g", "--write")
    assert nested.git("diff", "--name-only", "HEAD", done.json["branch"]) == "kb/knowledge/group.md"


@pytest.mark.parametrize("by_config", [True, False])
def test_the_hook_keeps_private_text_out_of_the_organisation(me, org, tmp_path, by_config):
    config = tmp_path / "notes.toml"
    config.write_text(
        f'[knowledge]\nprimary = "personal"\n[knowledge.roots]\npersonal = "{me.path.as_posix()}"\n'
        f'[[knowledge.read_only]]\nid = "group"\npath = "{org.path.as_posix()}"\n'
    )
    mount = ("--config", config) if by_config else ("--root", f"personal={me.path}")
    installed = run("hook", "install", *mount, cwd=org.path)
    assert installed.code == 0, installed.text
    leaks = {"a.md": "diary", "work/b.md": "local", "/c.txt": "marked", "templates/d.md": "tail"}
    leaks |= {"e.md": "hot", "work/projects/x/f.md": "project", "g.md": "refused"}
    fine = {f"{seed}.md": prose(seed, 40) for seed in ("essay", "group", "rules", "card")}
    org.write({path: prose(seed, 40) for path, seed in leaks.items()} | fine).git("add", "-A")
    staged = run("check", "--staged", "--json", cwd=org.path)
    org.commit()
    for done in (staged, run("check", "--since", "HEAD~", "--json", cwd=org.path)):
        errors = [f for f in done.json["findings"] if f["severity"] == "error"]
        assert {f["path"].removeprefix("knowledge/") for f in errors} == {
            path.lstrip("/") for path in leaks
        }
        assert {f["rule"] for f in errors} == {"private-copy"}
        assert not any(prose(seed, 3) in done.text for seed in leaks.values())
