"""A fingerprint file stands in for the organisation's clone, and tells nothing without its key."""

import time

import pytest

from guarding import PLAN, errors
from support import prose, run

KEY = prose("key", 8)


@pytest.fixture(autouse=True)
def right_key(monkeypatch):
    monkeypatch.setenv("KBPUBLIC_KEY", KEY)


def write(org, file):
    return run("fingerprints", "--root", f"org={org.path}", "--out", file)


@pytest.fixture
def file(canon, org):
    org.write({"work/merger-plan.md": PLAN, "work/scan.png": bytes(range(256))}).commit()
    assert write(org, canon.path / "org.fingerprints").code == 0
    canon.commit()
    return canon.path / "org.fingerprints"


def findings(canon, root, *args):
    return canon.run("check", "--root", f"org={root}", *args).json["findings"]


def test_it_gives_the_clones_findings(canon, org, file):
    canon.write(
        {
            "public-kb.toml": 'require_roots = ["org"]\n',
            "a.md": f"{PLAN}\n\nSee merger-plan.md. ![](b.png)\n",
            "b.png": bytes(range(256)),
        }
    ).git("add", "-A")
    for args in ((), ("--staged",)):
        found = findings(canon, file, *args)
        assert found == findings(canon, org.path, *args)
        assert {"org-copy", "private-reference"} <= {finding["rule"] for finding in found}


def test_it_works_from_the_config_and_for_publish(canon, file, mirror, tmp_path):
    config = tmp_path / "roots.toml"
    config.write_text(f'[[knowledge.read_only]]\nid = "org"\npath = "{file.as_posix()}"\n')
    publish = ("publish", "--config", config, "--remote", mirror.path, "--push")
    assert canon.run(*publish).code == 0
    canon.write({"a.md": PLAN}).commit()
    assert errors(canon.run(*publish)) == {"org-copy"}


def test_commands_that_do_not_guard_need_no_key(canon, file, monkeypatch):
    monkeypatch.delenv("KBPUBLIC_KEY")
    for command in (["search", "public"], ["explain", "index-page.md"], ["roots"]):
        result = canon.run(*command, "--root", f"org={file}")
        assert result.code == 0, result.text


def test_nothing_shows_without_the_key(org, file, tmp_path):
    write(org.write({"more.md": prose(2, 300)}), tmp_path / "again")
    first, second = file.read_bytes(), (tmp_path / "again").read_bytes()
    assert b"merger" not in first and PLAN[:20].encode() not in first
    assert len(first) == len(second)
    assert not any(first[at : at + 8] in second for at in range(24, len(first) - 8, 64))


@pytest.mark.parametrize("key", ["", "x", "another key " * 3])
def test_a_missing_or_wrong_key_is_never_clean(canon, file, monkeypatch, key):
    monkeypatch.setenv("KBPUBLIC_KEY", key)
    for command in (["check"], ["check", "--staged"], ["cut", "--out", canon.out]):
        result = canon.run(*command, "--root", f"org={file}")
        assert result.code == 2 and "KBPUBLIC_KEY" in result.err


def test_a_damaged_file_is_never_clean(canon, file):
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 3]) + whole[at + 1 :] for at in (22, 30, 500)]
    for data in (b"", whole[:22], whole[:30], whole[:-1], *flipped):
        file.write_bytes(data)
        result = canon.run("check", "--root", f"org={file}")
        assert result.code == 2 and file.name in result.err


def test_other_hashes_are_noticed(canon, file, monkeypatch):
    monkeypatch.setattr("kbpublic.guard.copies.words._number", len)
    result = canon.run("check", "--root", f"org={file}")
    assert result.code == 2 and "hashes text differently" in result.err


@pytest.mark.parametrize(("days", "rules"), [(29, []), (31, ["stale-fingerprints"])])
def test_an_old_file_warns(canon, file, monkeypatch, days, rules):
    later = time.time() + days * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert [finding["rule"] for finding in findings(canon, file)] == rules


def test_it_is_never_published(canon, org, file):
    result = canon.run("check", "--root", f"org={file}", "--publish-root", "org")
    assert result.code == 2 and "no text to publish" in result.err
    canon.cut()
    for place in ("knowledge/x", "scripts/kb-public-root/LICENSE", canon.out / "public-kb/x"):
        assert "could be published" in write(org, canon.path / place).err
        assert not (canon.path / place).exists()


def test_writing_loses_nothing_and_needs_a_real_key(org, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("Mine.")
    assert write(org, tmp_path / "notes.txt").code == 2
    assert (tmp_path / "notes.txt").read_text() == "Mine."
    monkeypatch.setenv("KBPUBLIC_KEY", "short")
    assert "too short" in write(org, tmp_path / "new").err
    assert not (tmp_path / "new").exists()
