"""`kbpublic import`: the review covers one text, and what its canon withholds never ships."""

import pytest

from guarding import built, staged
from support import Canon, prose, run, tree

ONE, TWO, THREE = (prose(seed, 40) for seed in ("one", "two", "three"))
PAGE = f"# Plan\n\n{ONE}\n\n{TWO}\n"
RECORD = "public-kb.imports"


class Pair:
    def __init__(self, folder, theirs, ours=None):
        self.own = Canon(folder / "own", {"home.md": "# Home\n", **(ours or {})}).commit()
        self.org = Canon(folder / "team", theirs).commit(date="2026-03-05T12:00:00Z")
        self.mount = ("--root", f"org={self.org.path}")

    def take(self, *args, code=0):
        result = self.own.run("import", *self.mount, *args)
        assert result.code == code, result.text
        return result

    def actions(self, *args, code=0):
        return [file["action"] for file in self.take(*args, code=code).json["files"]]

    def stale(self):
        found = self.own.run("status", *self.mount).json["stale_imports"]
        return {each["path"].removeprefix("knowledge/"): each["why"] for each in found}


def test_a_review_covers_its_text_and_no_later_one(tmp_path):
    page = f'{PAGE}\n![Map](img/map.bin) """ \\ \x1b\n'
    files = {"й/a.md": page, "й/img/map.bin": b"\0\1picture"}
    pair = Pair(tmp_path, files, {"work/local/group-kb.import": "й\\a.md\r\nnone.md\r\n"})
    own, before = pair.own, tree(pair.own.path)
    assert ONE in run("import", "--canon", own.path, *pair.mount).out
    for typed in (
        "org:knowledge/й/a.md",
        "ORG:и\u0306\\a.md",
        "kb://org/%D0%B9/a.md#x",
        "org:й/*.md",
    ):
        assert pair.actions(typed) == ["new", "new"]
    assert tree(own.path) == before
    result = pair.take("--write").json
    assert result["files"][0]["commit"] == pair.org.git("rev-parse", "HEAD")
    assert "none.md" in result["notes"][0]
    assert not staged(own, *pair.mount)
    assert not own.commit(date="2026-03-06T12:00:00Z").cut(*pair.mount).json["findings"]
    assert set(own.slice()) == {"home.md", *files}
    assert pair.actions("org:й") == ["unchanged", "unchanged"]

    longer = {"й/a.md": f"{page}\n{prose('short', 8)}\n"}
    pair.org.write(longer).commit(date="2026-03-07T12:00:00Z")
    assert pair.stale() == {"й/a.md": "changed"}
    own.write(longer)
    assert staged(own, *pair.mount) == built(own, *pair.mount) == {"org-copy"}
    assert pair.actions("--write") == ["recorded", "unchanged"]
    assert not staged(own, *pair.mount) | built(own, *pair.mount)


def test_edits_and_a_rename_survive_and_a_conflict_changes_nothing(tmp_path):
    pair = Pair(tmp_path, {"a.md": PAGE, "b.md": "# B\n"})
    pair.take("org:a.md", "--write")
    pair.own.file("a.md").unlink()
    mine = PAGE.replace("Plan", "My plan")
    pair.own.write({"mine.md": "\ufeff" + mine.replace("\n", "\r\n")})
    assert not built(pair.own, *pair.mount)
    pair.org.write({"a.md": f"{PAGE}\n{THREE}\n"})
    (file,) = pair.take("org:a.md", "--write").json["files"]
    assert (file["action"], file["path"]) == ("merged", "knowledge/mine.md")
    assert f"+{THREE}" in file["diff"]
    assert pair.own.file("mine.md").read_bytes().decode() == f"{mine}\n{THREE}\n".replace(
        "\n", "\r\n"
    )

    pair.own.write({"mine.md": f"{mine}\nMine.\n"})
    pair.org.write({"a.md": PAGE.replace(ONE, f"{ONE}\n\nMore.") + "\nTheirs.\n"})
    before = tree(pair.own.path)
    conflict, other = pair.take("org:a.md", "org:b.md", "--write", code=1).json["files"]
    assert (conflict["conflicts"], other["action"]) == ([{"line": 7, "end_line": 7}], "new")
    assert tree(pair.own.path) == before


def test_what_the_organisation_withholds_never_ships(tmp_path):
    secret = {name: prose(name, 40) for name in ("ignored", "zone", "marked", "hard")}
    files = {
        "public-kb.ignore": "ignored.md\n",
        "ignored.md": f"# I\n\n{secret['ignored']}\n\n![](i.bin)\n",
        "i.bin": b"\0\1private picture",
        "work/org/zone.md": f"# Z\n\n{secret['zone']}\n",
        "organization/hard.md": secret["hard"],
        "marked.md": f"---\npublish: false\n---\n{secret['marked']}\n",
        "part.md": f"{ONE}\n\n<!-- public-cut -->\nPay zebra more\n",
        "aside.md": f"{TWO} <!-- zebra -->\n",
    }
    pair = Pair(tmp_path, files)
    own = pair.own
    pair.take("org:knowledge/", "--write")
    assert not own.file("public-kb.ignore").exists()
    assert not staged(own, *pair.mount)
    own.cut(*pair.mount)
    assert set(own.slice()) == {"home.md", "part.md", "aside.md"}
    own.cut("--audience", "group", *pair.mount)
    group = set(tree(own.out / "group-kb" / "knowledge"))
    assert group == {"home.md", "part.md", "aside.md", "work/org/zone.md"}

    for name in ("ignored.md", "i.bin", "work/org/zone.md", "part.md"):
        own.file(name).unlink()
    own.write(
        {
            "home.md": "# Home\n\n![](mine.bin)\n",
            "mine.bin": files["i.bin"],
            "x/one.md": f"# Mine\n\n{secret['ignored']} and more\n",
            "two.md": secret["zone"],
            "marked.md": secret["marked"],
            "three.md": f"{ONE}\n\nPay zebra more\n",
            "aside.md": f"{TWO} zebra\n",
        }
    )
    own.cut()
    assert set(own.slice()) == {"home.md"}
    own.write({"essay.md": f"{THREE} {' '.join(secret['hard'].split()[:21])}\n"})
    assert built(own) == {"withheld-import"}


def test_a_source_that_is_withheld_later_blocks_until_it_is_imported_again(tmp_path):
    last = prose("last", 8)
    files = {"a.md": ONE, "b.md": f"{TWO}\n\n{last}\n", "c.md": THREE}
    pair = Pair(tmp_path, files)
    pair.take("org:*.md", "--write")
    pair.org.file("c.md").unlink()
    pair.org.write(
        {"public-kb.ignore": "a.md\n", "b.md": f"{TWO}\n\n<!-- public-cut -->\n{last}\n"}
    )
    assert pair.stale() == {"a.md": "withheld", "b.md": "changed", "c.md": "removed"}
    found = pair.own.cut(*pair.mount, code=1).findings("withheld-import")
    assert [each["path"] for each in found] == ["knowledge/a.md", "knowledge/b.md"]
    pair.take("org:*.md", "--write")
    pair.own.cut(*pair.mount)
    assert set(pair.own.slice()) == {"home.md", "b.md", "c.md"}
    assert last.encode() not in pair.own.public_bytes()


def test_an_old_line_covers_only_what_the_organisation_publishes(tmp_path):
    pair = Pair(tmp_path, {"a.md": ONE, "b.md": TWO, "public-kb.ignore": "b.md\n"})
    pair.own.write({"a.md": ONE, "b.md": TWO, "work/local/group-kb.import": "a.md\nb.md\n"})
    result = pair.own.cut(*pair.mount, code=1)
    assert [each["path"] for each in result.findings("org-copy")] == ["knowledge/b.md"]
    assert "kbpublic import" in result.findings("old-import")[0]["message"]
    assert pair.actions("--write") == ["recorded", "recorded"]
    assert not pair.own.commit().cut(*pair.mount).json["findings"]


def test_it_refuses_what_would_lose_or_stray(tmp_path, monkeypatch):
    pair = Pair(tmp_path, {"home.md": PAGE, "x/a.md": ONE, "public-kb.ignore": "x/\n"})
    assert pair.actions("org:home.md", "--write", code=1) == ["conflict"]
    for typed in (
        "org:public-kb.ignore",
        "org:../../own",
        "home.md",
        "other:a.md",
        "personal:home.md",
    ):
        assert "bug" not in pair.take(typed, "--write", code=2).err
    (tmp_path / "outside").mkdir()
    pair.own.file("x").symlink_to(tmp_path / "outside")
    assert "symlink" in pair.take("org:x", "--write", code=2).err
    assert not tree(tmp_path / "outside")
    assert not pair.own.file(RECORD).exists()
    monkeypatch.setenv("KBPUBLIC_KEY", "k" * 20)
    assert run("fingerprints", *pair.mount, "--out", tmp_path / "prints").code == 0
    sealed = pair.own.run("import", "--root", f"org={tmp_path / 'prints'}", "org:x/a.md")
    assert (sealed.code, "fingerprint file" in sealed.err) == (2, True)


def test_pages_go_to_the_folder_that_the_canon_names(tmp_path):
    own = Canon(tmp_path / "own", {"/public-kb.toml": 'content = "docs"', "/docs/h.md": "# H"})
    mount = f"org={Canon(tmp_path / 'team', {'a.md': PAGE}).path}"
    (file,) = own.run("import", "--root", mount, "org:a.md", "--write").json["files"]
    assert (file["path"], file["source"]) == ("docs/a.md", "knowledge/a.md")
    assert own.file("/docs/a.md").read_text("utf-8") == PAGE
    assert own.file(f"/{RECORD}").exists()


@pytest.mark.parametrize(
    "text", ["", "version = 2\n", "<<<<<<< HEAD\n", 'version = 1\n[[import]]\npath = "a"\n']
)
def test_a_damaged_record_stops_a_build(canon, text):
    assert RECORD in canon.write({RECORD: text}).cut(code=2).err


def test_a_merge_does_not_expose_the_owners_private_lines(tmp_path):
    marked = f"{ONE}\n\n<!-- public-cut -->\n\n{TWO}\n"
    pair = Pair(tmp_path, {"a.md": marked, "b.md": THREE, "public-kb.ignore": "b.md\n"})
    pair.take("org:*.md", "--write")
    pair.own.write({"a.md": f"{marked}\nMy doubts.\n"})
    pair.org.write({"a.md": f"{ONE}\n\n{TWO}\n", "public-kb.ignore": ""})
    result = pair.take("org:*.md", "--write", code=1).json
    assert result["files"][0]["conflicts"] == [{"line": 7, "end_line": 7}]
    assert "b.md is no longer withheld" in result["notes"][0]


def test_an_attachment_that_a_wikilink_uses_comes_along(tmp_path):
    files = {"a.md": "![[Map.bin|300]] [[b]] [[#Top]]\n", "b.md": "B", "x/map.bin": b"\0\1"}
    taken = Pair(tmp_path, files).take("org:a.md").json["files"]
    assert [file["path"] for file in taken] == ["knowledge/a.md", "knowledge/x/map.bin"]
