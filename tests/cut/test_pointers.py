"""Links to kb://ID/PATH, and the stubs of moved pages."""

import pytest

from mcp_client import agent_of
from support import Canon, tree

LINKS = """# Links

[a](kb://GROUP/knowledge/team/rota%20one.md#week "T") [b][ref] <kb://group/team/rota%20one.md>
<a href="kb://group/same.md">c</a> ![d](kb://group/x.png) [e](../old/moved.md#week)
[f](kb://group/drift.md) [g](kb://group/personal/zeppelin.md) <kb://other/zeppelin>
[zeppelin.md](kb://other/zeppelin.md) [h](kb://group/missing.md) `kb://group/same.md`
[i](kb://personal/old/moved.md) [j](kb://personal/hidden.md) [k](kb://group/team/)

[ref]: <kb://group/team/rota one.md>
"""
ROTA = "../team/rota%20one.md"


def stub(url, more=""):
    return f"---\nmoved_to: {url}\n{more}---\n# Stub\n\nSee `{url}`.\n"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pointers")
    theirs = {
        "team/rota one.md": "# Rota\n\n## Week\n",
        "same.md": "# Real\n",
        "drift.md": "Theirs.\n",
        "step.md": stub("kb://group/team/rota%20one.md"),
        "personal/zeppelin.md": "# Secret\n",
        "x.png": b"\0",
    }
    mine = {
        "notes/links.md": LINKS,
        "same.md": stub("kb://group/knowledge/same.md"),
        "drift.md": "Mine.\n",
        "old/moved.md": stub("kb://group/step.md"),
        "gone.md": stub("kb://group/personal/zeppelin.md"),
        "shadowed.md": stub("kb://group/drift.md"),
        "hidden.md": stub("kb://group/same.md", "publish: false\n"),
        "loop.md": stub("kb://personal/loop.md"),
        "dead.md": stub("kb://group/nowhere.md"),
    }
    group = Canon(folder / "group", theirs).commit()
    return Canon(folder / "mine", mine).commit(), ("--root", f"group={group.path}")


def test_pointers_lead_to_published_pages_and_stubs_give_way_or_redirect(pair):
    canon, mount = pair
    result = canon.build(*mount, "--publish-root", "group")
    files = canon.slice()
    assert files["notes/links.md"].decode().splitlines()[2:] == [
        f'[a]({ROTA}#week "T") [b][ref] [team/rota one.md]({ROTA})',
        f'<a href="../same.md">c</a> ![d](../x.png) [e]({ROTA}#week)',
        "f g [not published]",
        "[not published] h `kb://group/same.md`",
        f"[i]({ROTA}) j [k](../team)",
        "",
        f"[ref]: {ROTA}",
    ]
    assert files["same.md"] == b"# Real\n"
    assert canon.manifest()["files"]["knowledge/same.md"]["roots"] == ["group"]
    assert [found["path"] for found in result.findings("drift")] == ["knowledge/drift.md"]
    assert not {"gone.md", "shadowed.md", "hidden.md", "loop.md", "dead.md"} & set(files)
    assert b"zeppelin" not in canon.public_bytes()
    site = tree(canon.out / "site")
    redirect = site.pop("knowledge/old/moved/index.html")
    assert b'content="0; url=../../../knowledge/team/rota%20one/"' in redirect
    assert not [name for name, content in site.items() if b"old/" in content or "old/" in name]


def test_without_the_root_published_pointers_are_text_and_dead_ones_warn(pair):
    canon, mount = pair
    canon.cut(*mount)
    assert set(canon.slice()) == {"notes/links.md", "drift.md"}
    assert b"rota" not in canon.slice()["notes/links.md"]

    def dead(*args):
        found = canon.run("check", *args).findings("broken-link")
        return sorted(each["path"].removeprefix("knowledge/") for each in found)

    assert dead(*mount) == ["dead.md", "loop.md", "notes/links.md"]
    assert dead() == ["loop.md"]


def test_pointers_follow_the_names_that_the_group_knows(tmp_path):
    table = (
        "| Personal scope | Group KB каталог | В group KB? |\n|-|-|-|\n| `inner` | `outer` | да |\n"
    )
    files = {
        "work/org/scope-contour-map-v1.md": table,
        "work/projects/inner/plan.md": "# Plan\n",
        "a.md": "[it](kb://personal/work/projects/inner/plan.md)\n",
        "b.md": stub("kb://personal/work/projects/inner/plan.md", "contour: g\n"),
    }
    canon = Canon(tmp_path / "mine", files)
    canon.cut("--audience", "group")
    cut = tree(canon.out / "group-kb" / "knowledge")
    assert cut["a.md"] == b"[it](work/projects/outer/plan.md)\n"
    assert b"inner" not in cut["b.md"]
    assert b'contour: "g"' in cut["b.md"]


def test_the_server_follows_stubs(pair):
    canon, mount = pair
    with agent_of("--canon", str(canon.path), *mount) as agent:
        real = agent.call("read_knowledge_file", file_path="kb://Personal/old/moved.md")
        loop = agent.call("read_knowledge_file", file_path="loop.md")
    assert (real["root"], real["path"]) == ("group", "knowledge/team/rota one.md")
    assert real["moved_from"][0] == "kb://personal/knowledge/old/moved.md"
    assert "circle" in loop["moved_note"]
