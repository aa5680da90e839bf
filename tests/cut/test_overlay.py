"""Several roots in one slice, and its manifest."""

import hashlib

import pytest

from support import run, spawn

PAGE = "# Page\n\nText.\n"


def both(org):
    return "--root", f"org={org.path}", "--publish-root", "ORG"


def test_a_read_only_root_is_published_only_when_named(canon, org):
    result = run("cut", "--canon", canon.path, "--root", f"org={org.path}", "--out", canon.out)
    assert "--publish-root org" in result.out
    assert "handbook.md" not in canon.slice()
    canon.write({"public-kb.toml": 'publish_roots = ["Org"]\n'}).cut("--root", f"org={org.path}")
    assert canon.manifest()["files"]["knowledge/handbook.md"]["roots"] == ["org"]
    assert "org" in canon.cut(code=2).err


def test_equal_pages_carry_both_labels_and_the_primary_wins_drift(canon, org):
    canon.write({"same.md": PAGE + "<!-- mine -->\n", "drift.md": "Mine.\n"})
    org.write({"Same.md": PAGE.replace("\n", "\r\n"), "drift.md": "![x](x.png)\n", "x.png": b"\0"})
    org.write({"/agent-notes.md": "Theirs.\n<!-- public-cut -->\n"})
    result = canon.cut(*both(org))
    assert {path: file["roots"] for path, file in canon.manifest()["files"].items()} == {
        "knowledge/drift.md": ["personal"],
        "knowledge/handbook.md": ["org"],
        "knowledge/index-page.md": ["personal"],
        "knowledge/same.md": ["personal", "org"],
    }
    assert canon.slice()["drift.md"] == b"Mine.\n"
    assert [finding["path"] for finding in result.findings("drift")] == ["knowledge/drift.md"]


@pytest.mark.parametrize(
    "withheld",
    [
        {"A.md": "DO NOT PUBLISH\n"},
        {"a.md": "---\ndraft: true\n---\n"},
        {"a.md": PAGE, "public-kb.ignore": "a.md\n"},
    ],
)
@pytest.mark.parametrize("by_primary", [True, False])
def test_what_one_root_withholds_is_withheld_for_all(canon, org, withheld, by_primary):
    one, other = (canon, org) if by_primary else (org, canon)
    one.write(withheld)
    other.write({"a.md": PAGE})
    canon.cut(*both(org))
    assert list(canon.slice()) == ["handbook.md", "index-page.md"]


def test_the_reach_of_ignore_reopen_and_ship(canon, org):
    settings = 'reopen = ["work/mine/", "org:work/org/"]\nship = ["*.csv", "org:*.txt"]\n'
    canon.write({"public-kb.toml": settings, "public-kb.ignore": "handbook.md\n"})
    for root, name in ((canon, "p"), (org, "o")):
        paths = (f"work/mine/{name}.md", f"work/org/{name}.md", f"{name}.csv", f"{name}.txt")
        root.write(dict.fromkeys(paths, PAGE))
    org.write({"public-kb.toml": 'reopen = ["work/"]\n'})
    canon.cut(*both(org))
    expected = {"index-page.md", "work/mine/p.md", "work/org/o.md", "p.csv", "o.txt"}
    assert set(canon.slice()) == expected


def test_a_page_ships_the_attachment_of_its_own_root(canon, org):
    canon.write({"x.bin": b"private"})
    org.write({"a.md": "[x](x.bin)\n", "x.bin": b"public"})
    canon.cut(*both(org))
    assert canon.slice()["x.bin"] == b"public"


def test_the_manifest(canon, tmp_path):
    canon.write({"public-kb.toml": '[site]\nname = "Заметки"\n', "personal/a.md": PAGE}).commit()
    canon.write({"новая.md": PAGE}).commit(date="2026-05-06T10:00:00Z")
    canon.write({"uncommitted.md": PAGE}).cut()
    files = canon.manifest().pop("files")
    assert canon.manifest() == {"format": 1, "site": {"name": "Заметки"}, "files": files}
    assert [file["updated"] for file in files.values()] == ["2026-03-04", None, "2026-05-06"]
    assert files["knowledge/новая.md"]["sha256"] == hashlib.sha256(PAGE.encode()).hexdigest()

    spawn("git", "clone", "--depth=1", canon.path.as_uri(), tmp_path / "shallow")
    canon.path = tmp_path / "shallow"
    canon.cut()
    assert [file["updated"] for file in canon.manifest()["files"].values()] == [None, None]
