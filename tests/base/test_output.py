"""The output folder, and what the terminal shows."""

import os
import zipfile

import pytest

from kbpublic.base import output
from kbpublic.base.files import write_atomically, write_files
from support import KBPUBLIC, run, spawn, tree

PAGE = "# Page\n\nText.\n"


def test_a_rebuild_leaves_nothing_stale(canon):
    canon.write({"walrus.md": "# Walrus\n\n[data](tusk.csv)\n", "tusk.csv": "a\n"})
    canon.write({"heron.md": PAGE}).build()
    words = (b"walrus", b"Walrus", b"tusk", b"heron")
    assert all(word in canon.public_bytes() for word in words)
    canon.write({"walrus.md": "DO NOT PUBLISH\n# Walrus\n\n[data](tusk.csv)\n"})
    canon.file("heron.md").rename(canon.file("stork.md"))
    canon.build()
    assert not any(word in canon.public_bytes() for word in words)
    canon.cut()
    assert not (canon.out / "site").exists()


def test_a_rebuild_keeps_unchanged_files_and_mends_the_rest(canon, tmp_path, monkeypatch):
    names = ("kept", "edited", "shared", "locked", "folder", "changed")
    canon.write({f"{name}.md": PAGE for name in names}).cut()
    kept, edited, shared, locked, folder, changed = (
        canon.out / f"public-kb/knowledge/{name}.md" for name in names
    )
    expected, before = tree(canon.out / "public-kb/knowledge"), kept.stat()
    edited.write_bytes(PAGE.upper().encode())
    os.link(shared, tmp_path / "shared")
    os.link(changed, tmp_path / "changed")
    locked.chmod(0o400 if os.name == "posix" else 0o600)
    folder.unlink()
    folder.mkdir()
    (canon.out / "CNAME").write_bytes(b"mine")
    canon.write({"changed.md": "# New\n"}).cut()
    expected["changed.md"] = b"# New\n"
    assert tree(kept.parent) == expected
    assert (kept.stat().st_ino, kept.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert (shared.stat().st_nlink, locked.stat().st_mode) == (1, before.st_mode)
    assert (tmp_path / "changed").read_bytes() == PAGE.encode()

    # A path that comes twice is not written through its link.
    write_files(tmp_path / "new", [("kept.md", PAGE.encode()), ("kept.md", b"2")], kept.parent)
    assert tree(tmp_path / "new") == {"kept.md": b"2"}
    assert tree(kept.parent) == expected

    def refuse(*_):
        raise PermissionError(1, "This file system has no links")

    for name in ("link", "symlink"):
        monkeypatch.setattr(os, name, refuse)
    canon.cut()
    assert tree(kept.parent) == expected
    assert (canon.out / "CNAME").read_bytes() == b"mine"


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
def test_removing_the_old_output_follows_no_symlink(canon, tmp_path):
    write_files(tmp_path / "www", [("a/mine.txt", b"mine")])
    canon.cut()
    for name in ("site", "public-kb/www"):
        (canon.out / name).symlink_to(tmp_path / "www")
    canon.cut()
    assert not [item for item in canon.out.rglob("*") if item.is_symlink()]
    assert tree(tmp_path / "www") == {"a/mine.txt": b"mine"}


@pytest.mark.parametrize("atomic", [True, False])
def test_a_failed_build_leaves_the_previous_output(canon, monkeypatch, atomic):
    if not atomic:
        monkeypatch.setattr(output, "_exchange", lambda one, other: False)
    canon.cut("--zip")
    canon.write({"a.md": PAGE}).cut()
    before = tree(canon.out)
    assert "public-kb/knowledge/a.md" in before
    assert "public-kb.zip" not in before
    canon.write({"b.md": "[a](gone.md)\n"}).cut("--strict", code=1)
    canon.write({"b.md": b"\xff"}).cut(code=1)
    assert tree(canon.out) == before


def test_a_folder_that_is_not_ours_is_refused(canon, org):
    canon.out.mkdir()
    (canon.out / "CNAME").write_text("notes.example.com")
    canon.cut(code=2)
    assert list(tree(canon.out)) == ["CNAME"]
    for out in (canon.file("out"), org.file("/out")):
        canon.out = out
        canon.cut("--root", f"org={org.path}", code=2)
        assert not canon.out.exists()


def test_no_site_is_written_under_a_canon(canon):
    canon.cut()
    assert run("site", canon.out / "public-kb", "--out", canon.file("web")).code == 2
    assert not canon.file("web").exists()


def test_a_canon_in_the_output_folder_is_refused(canon):
    canon.cut()
    canon.path = canon.out / "public-kb"
    assert "output folder" in canon.cut(code=2).err


def test_an_empty_slice_and_an_entry_for_no_root_warn(canon):
    canon.write({"public-kb.ignore": "*", "public-kb.toml": 'reopen = ["grop:work/"]'})
    assert {finding["rule"] for finding in canon.cut().json["findings"]} == {
        "empty-slice",
        "settings",
    }


def test_the_zip_is_the_slice_and_is_reproducible(canon):
    canon.write({"заметка.md": PAGE}).cut("--zip")
    first = (canon.out / "public-kb.zip").read_bytes()
    with zipfile.ZipFile(canon.out / "public-kb.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files == tree(canon.out / "public-kb")
    canon.cut("--zip")
    assert (canon.out / "public-kb.zip").read_bytes() == first


def test_site_checks_the_slice_against_its_manifest(canon, tmp_path):
    canon.cut()
    folder = canon.out / "public-kb"
    page = folder / "knowledge/index-page.md"
    (folder / "knowledge/stray.md").write_text(PAGE)
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert run("site", folder, "--out", tmp_path / "web").code == 0
    assert not [name for name in tree(tmp_path / "web") if "stray" in name]
    for damage in (lambda: page.write_text("Edited."), page.unlink):
        damage()
        result = run("site", folder, "--out", tmp_path / "web")
        assert result.code == 2
        assert "knowledge/index-page.md" in result.err


def test_many_warnings_make_a_short_summary(canon):
    canon.write({f"p{n}.md": "[a](gone.md)\n" for n in range(50)} | {"personal/a.md": PAGE})
    result = run("cut", "--canon", canon.path, "--out", canon.out)
    assert "broken-link: 50 warnings" in result.out
    assert "51 published, 1 withheld: hard-zone 1" in result.out
    assert len(result.out.splitlines()) < 20


def test_explain_names_the_line_that_set_the_rule(canon):
    canon.write({"public-kb.ignore": "# Not yet\ndrafts/\n", "drafts/a.md": PAGE})
    assert "public-kb.ignore:2" in canon.run("explain", canon.file("drafts/a.md")).json["reason"]
    assert canon.run("explain", "absent.md").code == 2


def test_an_ascii_locale_gives_the_same_output(canon):
    canon.write({"папка/заметка №1.md": "[ещё](нет.md)\n"}).commit().build()
    expected = canon.public_bytes()
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = spawn(*KBPUBLIC, "build", "--canon", canon.path, "--out", canon.out, env=ascii_only)
    assert result.code == 0, result.text
    assert "заметка №1.md" in result.out
    assert canon.public_bytes() == expected


def test_a_rename_that_fails_for_a_moment_is_retried(canon, monkeypatch):
    canon.write({"a.md": PAGE}).cut()
    refused = set()

    def busy_once(rename):
        def attempt(source, target):
            if source not in refused:
                refused.add(source)
                raise PermissionError(13, "Access is denied")
            rename(source, target)

        return attempt

    monkeypatch.setattr(output, "_exchange", lambda one, other: False)
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, busy_once(getattr(os, name)))
    canon.write({"b.md": PAGE}).cut()
    assert "b.md" in canon.slice()
    assert canon.out / "public-kb" in refused
    write_atomically(canon.file("a.md"), b"New.\n")
    assert canon.file("a.md").read_bytes() == b"New.\n"
