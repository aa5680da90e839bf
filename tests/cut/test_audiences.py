"""The group's slice, and bundles."""

import zipfile

import pytest

from guarding import PLAN, fake_token
from mirrors import Mirror
from support import copy_tree, run, shared, tree

MAP = """# Scope contour map

| Map | Question |
|---|---|
| This one | Which scopes go |

| Personal scope (канон) | Group KB каталог | Label | В group KB? |
|---|---|---|---|
| `bakery` | `open-stack` | Our products | да |
| **mill** | — | No-code tools | Yes (since May) |
| `divorce` | — | Not for work | нет (`group-kb.ignore`) |
| `lawsuit` | `legal` | Ignored all the same | да |
| `someday` | `later` | Undecided | позже |
| `struck` | — | Shared once | ~~да~~ |
| ~~`gone`~~ | — | Shared once | да |
| `label` | — | Да, личное | |

| astray | — | SECRET | нет |

Keep `divorce` at home, unlike work/projects/bakery/.
"""
FILES = {
    "work/org/scope-contour-map-v1.md": MAP,
    "public-kb.ignore": "work/\nwork/projects/\n*.draft.md\n",
    "group-kb.ignore": "lawsuit/\nbakery/salaries.md\ntemp/\nastray/\n",
    "team.md": "---\ncontour: g\n---\n[Oven](work/projects/bakery/oven.md) ![](a.png)\n",
    "a.png": b"\x89PNG\r\n\x1a\n",
    "mine.md": "---\ncontour: [u, g]\n---\nSECRET\n",
    "work/projects/bakery/oven.md": "[Mill](../mill/a.md), [it](../divorce/a.md), [top](#)\n"
    "<!-- public-cut -->\nSECRET\n",
    "work/projects/mill/a.md": "[bakery](../bakery/oven.md) [b][1] "
    "`work/projects/bakery/oven.md`\n\n[1]: ../bakery/\n",
    **dict.fromkeys(
        [
            *(f"work/projects/{name}/a.md" for name in ("divorce", "lawsuit", "someday", "new")),
            *(f"work/projects/{name}/a.md" for name in ("struck", "gone", "label", "astray")),
            *(f"work/projects/bakery/{n}.md" for n in ("salaries", "a.draft", "temp/a")),
            *("work/projects/README.md", "work/a.md", "work/local/a.md", "personal/a.md"),
        ],
        "SECRET\n",
    ),
    "work/projects/bakery/marked.md": "DO NOT PUBLISH\n\nSECRET\n",
}
GROUP = ("--audience", "group")


@pytest.fixture
def group(canon):
    result = canon.write(FILES).commit().cut(*GROUP, "--zip")
    return result, {
        k: v.decode("latin-1") for k, v in tree(canon.out / "group-kb/knowledge").items()
    }


def test_the_group_gets_its_scopes_under_their_names(canon, group):
    result, files = group
    assert set(files) == {
        *("index-page.md", "team.md", "a.png", "work/org/scope-contour-map-v1.md"),
        *("work/projects/open-stack/oven.md", "work/projects/mill/a.md"),
    }
    assert "(work/projects/open-stack/oven.md)" in files["team.md"]
    assert files["work/projects/mill/a.md"] == (
        "[bakery](../open-stack/oven.md) [b][1] `work/projects/open-stack/oven.md`\n\n"
        "[1]: ../open-stack/\n"
    )
    everything = "".join([*files, *files.values()])
    assert not [w for w in ("SECRET", "divorce", "lawsuit", "someday", "legal") if w in everything]
    assert "Which scopes go" in everything and "No-code" in everything
    assert ["new/" in finding["message"] for finding in result.findings("unlisted-scope")] == [True]
    assert len(zipfile.ZipFile(canon.out / "group-kb.zip").namelist()) == len(files) + 1


def test_the_two_slices_lie_side_by_side(canon, group):
    canon.cut()
    assert list(canon.slice()) == ["index-page.md"]
    canon.cut(*GROUP)
    assert list(canon.slice()) == ["index-page.md"]


def test_explain_takes_the_audience(canon, group):
    assert canon.run("explain", "team.md").json["verdict"] == "withhold"
    assert canon.run("explain", "team.md", *GROUP).json["verdict"] == "publish"
    why = canon.run("explain", "work/projects/bakery/salaries.md", *GROUP).json
    assert (why["rule"], why["file"], why["line"]) == ("ignore", "knowledge/group-kb.ignore", 2)


def test_a_renamed_file_stays_out(canon, group):
    canon.git("mv", *(f"knowledge/work/projects/bakery/{n}.md" for n in ("salaries", "pay")))
    found = canon.cut(*GROUP).findings("ignore")
    assert "work/projects/open-stack/pay.md" not in tree(canon.out / "group-kb/knowledge")
    assert ("knowledge/group-kb.ignore", 2) in [(f["path"], f["line"]) for f in found]


def test_the_guard_runs_but_the_groups_own_text_may_go_back(canon, org, group):
    org.write({"work/plan.md": PLAN})
    canon.write({"work/projects/mill/b.md": PLAN}).cut(*GROUP, "--root", f"org={org.path}")
    canon.write({"work/projects/mill/b.md": fake_token()})
    assert canon.cut(*GROUP, code=1).findings("secret")


def test_two_files_cannot_get_one_path(canon, group):
    canon.write(
        {
            "work/org/scope-contour-map-v1.md": MAP.replace("open-stack", "mill"),
            "work/projects/bakery/a.md": "Another.\n",
        }
    )
    assert canon.cut(*GROUP, code=1).findings("unreadable")
    canon.write({"work/org/scope-contour-map-v1.md": MAP.replace("open-stack", "../../x")})
    assert "second column" in canon.cut(*GROUP, code=2).err


def test_a_group_slice_cannot_become_public(canon, group, tmp_path):
    folder = canon.out / "group-kb"
    mirror = Mirror(tmp_path / "mirror.git")
    for command in (
        ("site", folder, "--out", tmp_path / "site"),
        ("publish", "--canon", folder, "--remote", mirror.path, "--push"),
    ):
        result = run(*command)
        assert result.code == 2 and "group slice" in result.err
    assert not (tmp_path / "site/site").exists()


def test_a_bundle_is_a_part_of_the_public_slice(canon):
    pages = {
        "a/one.md": "![](p.png) [b](../b.md)\n",
        "a/p.png": b"\x89PNG\r\n\x1a\n",
        "b.md": "B\n",
    }
    lines = "# For the IDE\r\na\\*.md\r\npersonal/a.md\r\n"
    canon.write({**pages, "x/b.md": "X\n", "personal/a.md": "SECRET", "ide.include": lines}).cut()
    whole = canon.slice()
    result = canon.cut("--include", "ide.include", "--zip")
    assert canon.slice() == {path: whole[path] for path in ("a/one.md", "a/p.png")}
    assert [finding["line"] for finding in result.findings("include")] == [3]
    assert len(zipfile.ZipFile(canon.out / "public-kb.zip").namelist()) == 3
    assert canon.cut("--include", "none.include", code=2)


def test_the_real_bundle(canon):
    copy_tree(shared("corpora/kb-public/knowledge"), canon.file(""))
    result = canon.cut("--include", canon.file("kb-base-cide.include"))
    assert len(canon.slice()) + len(result.findings("include")) == 10


@pytest.mark.parametrize("name", ["/group-kb.ignore", "work/local/group-kb.ignore"])
def test_a_misplaced_ignore_file_stops_the_groups_cut(canon, name):
    canon.write({name: "lawsuit/\n"})
    assert "is knowledge/group-kb.ignore" in canon.cut(*GROUP, code=2).err


def test_diary_text_in_a_page_for_the_group_blocks_its_cut(canon):
    copies = {"work/org/a.md": PLAN, "b.md": f"---\ncontour: g\n---\n{PLAN}"}
    result = canon.write({"personal/diary.md": PLAN, **copies}).commit().cut(*GROUP, code=1)
    assert [each["severity"] for each in result.findings("private-copy")] == ["error", "error"]
