"""Which whole files the cut withholds."""

import os
import unicodedata

import pytest

from support import Canon

PAGE = "# Page\n\nText.\n"
PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
FILLER = "".join(f"Line {number}.\n" for number in range(15))


def rule_for(canon, path, *args):
    explained = canon.run("explain", path, *args).json
    return explained["rule"] if explained["verdict"] == "withhold" else None


MARKED = "⚠️ НЕ ПУБЛИКОВАТЬ\n\n# Заметка\n"


@pytest.mark.parametrize(
    "content",
    [
        MARKED.encode("utf-8-sig"),
        MARKED.replace("\n", "\r\n").encode("utf-8-sig"),
        MARKED.replace("\n", "\r").encode(),
        MARKED.encode("utf-16"),
        b"\xfe\xff" + MARKED.encode("utf-16-be"),
        "# Title\n\n> **Не публиковать**\n",
        "\n\n# Plans (do  not\u00a0publish)\n",
        "---\ntitle: A\n---\n\nDraft, «не публиковать».\n",
        "---\nstatus: 'НЕ ПУБЛИКОВАТЬ'\n---\n# A\n",
        "---\ntitle: a: b\n---\nDO NOT PUBLISH\n",
        "# A\n\n**Статус:** НЕ ПУБЛИКОВАТЬ\n",
        "# A\n\n> [!WARNING]\n> :warning: Do not publish yet.\n",
        "# A\n\n<b>не</b> публиковать\n",
        "# A\n\n«Не публиковать»\n",
        "# A\n\nStatus: DO NOT\nPUBLISH\n",
        "# A\n\n> Статус: НЕ\n> ПУБЛИКОВАТЬ\n",
        "# A\n\nНЕ ПУБЛИK\x4fВАТЬ\n",
        "# A\n\n<!-- DO NOT PUBLISH -->\n",
        f"<!-- kb_card\n{FILLER}-->\n# A\n\nНЕ ПУБЛИКОВАТЬ\n",
    ],
)
def test_a_mark_withholds(canon, content):
    canon.write({"worlds/a.md": content}).cut()
    assert "worlds/a.md" not in canon.slice()
    assert rule_for(canon, "knowledge/worlds/a.md") == "mark"


@pytest.mark.parametrize(
    "content",
    [
        "# Rules\n\nA page with «НЕ ПУБЛИКОВАТЬ» or `DO NOT PUBLISH` is withheld, and so is\n"
        "what follows `<!-- public-cut -->`.\n\nThe end.\n",
        '# Rules\n\n"DO NOT PUBLISH" at the top withholds a page.\n',
        "# Rules\n\nWe do not publish drafts.\n",
        "# Что мне публиковать\n",
        "---\n\n# After a rule\n\nText.\n",
        "---\n\n# After a rule\n\nDate: 2026-03-04\n\nText.\n",
        "---\n# After a rule\n\nDate: 2026-03-04\n\nText.\n\n---\n\nMore.\n",
        "---\nJust text after a rule.\n\n---\n\nMore.\n",
        "---\ntitle: 012\ncontent: x\npublish: yes\ndraft: false\ncontour: o\n---\n# A\n",
    ],
)
def test_ordinary_text_is_published_whole(canon, content):
    assert not canon.write({"a.md": content}).cut().json["findings"]
    assert canon.slice()["a.md"] == content.encode()


def test_a_mark_far_down_warns(canon):
    result = canon.write({"a.md": f"# A\n{FILLER}DO NOT PUBLISH\n"}).cut()
    assert "a.md" in canon.slice()
    assert [finding["line"] for finding in result.findings("mark")] == [17]


@pytest.mark.parametrize(
    "flag",
    [
        "contour: u",
        "Contour: G",
        "contour: [o, g]",
        "draft: true",
        "private: Да",
        'Publish: "no"',
        "publish:false",
        "publish = false",
        "public: 0  # later",
        "published: false",
        "publish: maybe",
        "Черновик: да",
        "публиковать: нет",
    ],
)
@pytest.mark.parametrize("opening", ["---\n", "\ufeff\n--- \n\n"])
def test_front_matter_withholds(canon, flag, opening):
    canon.write({"a.md": f"{opening}title: A\n{flag}\n---\n{PAGE}"})
    assert rule_for(canon, "a.md") == "front-matter"


@pytest.mark.parametrize(
    ("content", "fix"),
    [
        ("---\npublish: false\n# Title\n", "---"),
        ("---\npublish: false\npublish: true\n---\n", "keep one"),
        ("---\na: &x [1]\nb: *x\n---\n", "alias"),
        ("---\ntitle: a: b\n---\n", "quotes"),
        ("---\na: " + "[" * 500 + "]" * 500 + "\n---\n", "nested"),
        ("---\na: " + "x" * 70_000 + "\n---\n", "64 KB"),
        ("# Заметка\n".encode("cp1251"), "legacy_encoding"),
        ("# Note\n".encode("utf-16-le"), "UTF-8"),
        (b"x" * (10 * 1024 * 1024 + 1), "10 MB"),
    ],
    ids=range(9),
)
def test_an_unreadable_page_blocks_unless_in_a_zone(canon, content, fix):
    canon.write({"personal/a.md": content, "work/a.md": content}).cut()
    (finding,) = canon.write({"a.md": content}).cut(code=1).findings("unreadable")
    assert (finding["path"], finding["severity"]) == ("knowledge/a.md", "error")
    assert fix in finding["message"]
    assert "a.md" not in canon.slice()


def test_a_legacy_encoding_is_read_but_never_hides_a_mark(canon):
    canon.write(
        {
            "public-kb.toml": '# кодировка\nlegacy_encoding = "cp1251"\n'.encode("cp1251"),
            "a.md": "# Заметка\r\n".encode("cp1251"),
            "b.md": "НЕ ПУБЛИКОВАТЬ\n".encode("cp1251"),
        }
    ).cut()
    assert canon.slice()["a.md"] == "# Заметка\n".encode()
    assert "b.md" not in canon.slice()
    canon.write({"c.md": "НЕ ПУБЛИКОВАТЬ\n".encode() + b"\xe0\n"}).cut(code=1)


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        ("Personal/a.md", "hard-zone"),
        ("work/Local/a.md", "hard-zone"),
        ("work/organisation/a.md", "hard-zone"),
        ("work/a.md", "zone"),
        ("archive/a.md", "zone"),
        ("temp/a.md", "zone"),
        ("temp/README.md", None),
        ("templates/work/a.md", None),
        ("workshop/a.md", None),
        ("a.md.bak", "housekeeping"),
        ("personal.bak/a.md", "housekeeping"),
        ("a.md~", "housekeeping"),
        ("group-kb.ignore", "housekeeping"),
        ("worlds/public-kb.notes.md", "housekeeping"),
        ("worlds/.revisions/a.md", "housekeeping"),
    ],
)
def test_paths(canon, path, rule):
    canon.write({path: PAGE, "links.md": f"[it]({path})\n"}).cut()
    assert (path in canon.slice()) == (rule is None)
    assert rule_for(canon, f"knowledge/{path}") == rule


def test_git_ignored_files_are_withheld_with_or_without_git(canon):
    canon.write({"/.gitignore": "scratch*\n", "scratch заметка.md": PAGE}).cut()
    assert list(canon.slice()) == ["index-page.md"]
    (canon.path / ".git").rename(canon.path / "not-git")
    canon.cut()
    assert list(canon.slice()) == ["index-page.md"]


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_symlinks_are_withheld_and_named(canon):
    canon.write({"personal/a.md": "Diary.\n", "worlds/b.md": PAGE})
    canon.file("worlds/x.md").symlink_to("../personal/a.md")
    canon.file("worlds/more").symlink_to("../personal")
    warned = {finding["path"] for finding in canon.cut().findings("housekeeping")}
    assert warned == {"knowledge/worlds/x.md", "knowledge/worlds/more"}
    assert b"Diary" not in canon.public_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "knowledge/drafts/",
        "drafts\\",
        "drafts/  # later",
        "\ufeffDrafts",
        "  ./drafts/*",
        "knowledge\\drafts\\*.md",
        "drafts/\n!drafts/a.md",
        "*.md\n!drafts/\n!index-page.md",
        "drafts/**",
    ],
)
def test_ignore_lines_as_people_type_them(canon, line):
    canon.write({"public-kb.ignore": f"{line}\r\n", "drafts/a.md": PAGE}).cut()
    assert list(canon.slice()) == ["index-page.md"]
    assert rule_for(canon, "drafts/a.md") == "ignore"


def test_ignore_follows_git_in_negations_and_compares_names_in_nfc(canon):
    ignore = "drafts/**\n!drafts/keep.md\nчёрновик й.md\n[old] plan.md\n"
    names = ["drafts/a.md", "drafts/keep.md", "[old] plan.md"]
    names.append(unicodedata.normalize("NFD", "Чёрновик й.md"))
    result = canon.write({"public-kb.ignore": ignore} | dict.fromkeys(names, PAGE)).cut()
    assert list(canon.slice()) == ["drafts/keep.md", "index-page.md"]
    assert not result.json["findings"]


def test_ignore_cannot_reopen_a_zone_and_reports_idle_lines(canon):
    ignore = "work/\narchive/\n!personal/a.md\nnothing-here/\n"
    files = {"public-kb.ignore": ignore, "personal/a.md": PAGE, "templates/work/a.md": PAGE}
    result = canon.write(files).cut()
    assert list(canon.slice()) == ["index-page.md", "templates/work/a.md"]
    assert [finding["line"] for finding in result.findings("ignore")] == [3, 4]


@pytest.mark.parametrize(
    "files",
    [{"public-kb.ignore": "черновики/\n".encode("cp1251")}, {"public-kb.ignore.txt": "drafts/\n"}],
)
def test_an_ignore_file_that_cannot_work_stops_the_cut(canon, files):
    assert "public-kb.ignore" in canon.write(files).cut(code=2).err


@pytest.mark.parametrize(
    "path", ["/public-kb.ignore", "worlds/public-kb.ignore", ".publickbignore"]
)
def test_an_ignore_file_in_the_wrong_place_stops_the_cut(canon, path):
    assert path.lstrip("/") in canon.write({path: "drafts/\n"}).cut(code=2).err


def test_reopen_opens_soft_zones_only(canon):
    names = ["work/open/a.md", "work/opener/a.md", "work/local/a.md", "personal/a.md"]
    settings = 'reopen = ["work/open", "work/local/", "personal/"]\n'
    result = canon.write({"public-kb.toml": settings} | dict.fromkeys(names, PAGE)).cut()
    assert list(canon.slice()) == ["index-page.md", "work/open/a.md"]
    assert len(result.findings("reopen")) == 2


def test_candidates_outside_knowledge(canon):
    canon.write(
        {
            "/README.md": "Private readme.\n",
            "/agent-notes.md": "Hot notes.\n",
            "/scripts/kb-public-root/README.md": "See [notes](knowledge/index-page.md).\n",
            "/scripts/kb-public-root/LICENSE": "Licence.\n",
            "/scripts/kb-public-root/other.md": PAGE,
        }
    )
    assert canon.cut().findings("no-marker")
    assert list(canon.manifest()["files"]) == ["LICENSE", "README.md", "knowledge/index-page.md"]
    assert b"(knowledge/index-page.md)" in (canon.out / "public-kb/README.md").read_bytes()
    assert rule_for(canon, "README.md") == "not-a-candidate"
    canon.write({"public-kb.toml": "hot_is_public = true\n"}).cut()
    assert "agent-notes.md" in canon.manifest()["files"]


def test_only_attachments_of_published_text_ship(canon):
    page = (
        "![shown](assets/shown%20one.png) <img src='assets/tag.png'> [t](assets/marked.txt)\n"
        "`knowledge/data/named.csv` `bare.csv` `assets/in-code.png` ![[assets/wiki.png]]\n"
        "<!-- ![x](assets/comment.png) -->\n\n[unused]: assets/unused.png\n\n"
        "```\n![x](assets/fenced.png)\n```\n<!-- public-cut -->\n![x](assets/below.png)\n"
    )
    images = ["shown one", "tag", "x", "in-code", "wiki", "comment", "unused", "fenced", "below"]
    canon.write({f"assets/{name}.png": PNG for name in images})
    canon.write({"a.md": page, "personal/a.md": "![x](../assets/x.png)\n", "META/m.json": "{}"})
    canon.write({"data/named.csv": "a,b\r\n".encode("utf-16"), "data/bare.csv": "a\n"})
    canon.write({"assets/marked.txt": "DO NOT PUBLISH\n"}).cut()
    shipped = {name: data for name, data in canon.slice().items() if not name.endswith(".md")}
    assert shipped == {
        "META/m.json": b"{}",
        "assets/shown one.png": PNG,
        "assets/tag.png": PNG,
        "data/named.csv": b"a,b\n",
    }


def test_a_canon_below_the_top_of_its_repository(tmp_path):
    outer = Canon(tmp_path / "outer", {"/notes/knowledge/a.md": PAGE}).commit()
    outer.path = outer.path / "notes"
    outer.cut()
    assert outer.manifest()["files"]["knowledge/a.md"]["updated"] == "2026-03-04"
