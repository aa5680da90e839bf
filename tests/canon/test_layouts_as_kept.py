"""Vaults, projects and folders as people really keep them."""

import pytest

from kbpublic.search.outline import read_outline
from kbpublic.site.render import render_page
from kbpublic.starter.existing import recognise
from support import run, tree

ASKS = "---\npublish: true\n---\n"


def kept(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def cut(folder, files):
    result = run("cut", "--json", cwd=kept(folder, files))
    assert result.code == 0, result.text
    return result, set(tree(folder / "dist/public-kb/knowledge"))


@pytest.mark.parametrize(
    ("files", "content", "publish"),
    [
        ({"a.md": ASKS, "diary.md": ""}, ".", "opt-in"),
        ({"my/vault/.obsidian/app.json": "", "my/vault/a.md": ""}, "my/vault", "opt-in"),
        ({"knowledge/a.md": "", "b.md": "[[a]]"}, ".", "opt-in"),
        ({"go.mod": "", "docs/a.md": "", "cmd/NOTES.md": ""}, "docs", "all"),
        ({"go.mod": "", "cmd/NOTES.md": ""}, ".", "opt-in"),
        ({"shell.md": "`[[ -f x ]]`"}, ".", "all"),
    ],
)
def test_init_starts_closed_where_pages_may_be_private(tmp_path, files, content, publish):
    found = recognise(kept(tmp_path, files))
    assert (found.content, found.publish) == (content, publish)


def test_init_ignores_a_template_folder_that_no_setting_names(tmp_path):
    found = recognise(kept(tmp_path, {"a.md": "[[b]]", "90 Templates/day.md": ASKS}))
    assert found.private == ("/90 Templates/",)


def test_init_counts_the_pages_of_a_knowledge_folder_that_it_finds(tmp_path):
    notes = run("init", kept(tmp_path, {"knowledge/a.md": ""}), "--json").json["notes"]
    assert any("1 of 1 pages would be public" in note for note in notes)


def test_a_vault_ships_no_file_by_accident(tmp_path):
    settings = 'content = "."\ndialect = "obsidian"\npublish = "opt-in"\nship = ["knowledge/*.txt"]'
    files = {
        "public-kb.toml": settings,
        "a.md": f"{ASKS}`Money/tax.csv` and [the board](Board.canvas)\n",
        **dict.fromkeys(["Money/tax.csv", "Board.canvas", "pin.txt", "knowledge/list.txt"], "{}"),
    }
    assert cut(tmp_path, files)[1] == {"a.md", "knowledge/list.txt"}
    assert "knowledge/" not in run("explain", "none.md", cwd=tmp_path).err
    assert "inside a canon" in run("cut", cwd=tmp_path / "Money").err


def test_ignoring_ones_own_knowledge_folder_leaves_the_rest(tmp_path):
    files = {"public-kb.toml": 'content = "."', "public-kb.ignore": "knowledge/\n"}
    pages = dict.fromkeys(["a.md", "knowledge/b.md", "c/knowledge/d.md"], "")
    assert cut(tmp_path, files | pages)[1] == {"a.md"}


def test_entries_may_start_with_the_pages_folder(tmp_path):
    opened = {"work/open/a.md", "get/a.txt", "old/kept.md", "conf.py"}
    files = {
        "public-kb.toml": 'content = "docs"\ndialect = "mkdocs"\nreopen = ["docs/work/open/"]\n'
        'ship = ["docs/get/*.txt"]',
        "public-kb.ignore": "docs/old/*\n!docs/old/kept.md\n",
        "docs/index.md": '--8<-- "conf.py:1:1"\n\n[b](work/b.md)\n',
        **{f"docs/{name}": "a\nb\n" for name in (*opened, "work/b.md", "old/c.md")},
    }
    result, shipped = cut(tmp_path, files)
    assert shipped == {"index.md", *opened}
    [whole] = result.findings("shipped-by-mention")
    assert "All of docs/conf.py" in whole["message"]
    assert "Stage public-kb.accepted" in run("accept", "--all", "--reason", "x", cwd=tmp_path).out


def test_an_html_heading_above_the_title_does_not_hide_it():
    text = '<h2 align="center">Banner</h2>\n\n# Title\n\n## Part\n'
    assert render_page("knowledge/a.md", text).title == "Title"
    assert read_outline("knowledge/a.md", text).title == "Title"
