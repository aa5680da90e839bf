"""`retract`, and withdrawn text that stays withdrawn."""

import pytest

from kbpublic.slice.store import read_slice
from mirrors import Mirror, publish, stops
from support import Canon, prose

A, B = "knowledge/a.md", "knowledge/b.md"
KEPT, RASH = prose(1, 20), prose(2, 20)
WHOLE = f"# A\n\n{KEPT}\n\n{RASH}\n"
WITHDRAWALS = {
    "a marker": {"a.md": f"# A\n\n{KEPT}\n\n<!-- public-cut -->\n\n{RASH}\n"},
    "a removal": {"a.md": f"# A\n\n{KEPT}\n"},
    "a mark": {"a.md": f"DO NOT PUBLISH\n\n{WHOLE}"},
    "an ignore line": {"public-kb.ignore": "a.md\n"},
}


@pytest.fixture
def mirror(tmp_path, canon):
    mirror = Mirror(tmp_path / "mirror.git")
    publish(canon.write({"a.md": WHOLE}).commit(), mirror)
    return mirror


def clone_of(canon, *flags):
    folder = canon.path.with_name("laptop")
    canon.git("clone", "-q", *flags, canon.path.as_uri(), folder)
    return Canon(folder)


def retract(canon, mirror, *args, code=0):
    result = canon.run("retract", "--remote", mirror.path, *args)
    assert result.code == code, result.text
    return result.json["remotes"][0]


def test_retract_takes_a_folder_and_its_own_attachments_whatever_the_canon_holds(canon, mirror):
    page = "# P\n\n[one](../own.csv) [two](../both.csv)\n"
    files = {"old/p.md": page, "b.md": "[p](old/p.md) [two](both.csv)\n"}
    publish(canon.write(files | {"own.csv": "1\n", "both.csv": "2\n"}).commit(), mirror)
    canon.file("old/p.md").unlink()
    canon.write({"new.md": "# New\n", "public-kb.toml": 'require_roots = ["org"]\n'})
    canon.run("status", "--park")
    before, gone = mirror.files(), ["knowledge/old/p.md", "knowledge/own.csv"]
    assert retract(canon, mirror, "old")["removed"] == gone
    assert mirror.files() == before
    assert B in retract(canon, mirror, "Old\\", "--push")["notes"][0]
    assert retract(canon, mirror, "old", "--push")["result"] == "unchanged"
    after = mirror.files()
    assert b"old/p" not in after.pop("kb-public.json")
    assert after == {p: data for p, data in before.items() if p not in [*gone, "kb-public.json"]}
    assert read_slice(mirror.clone().path).files.keys() == after.keys()
    assert mirror.commits() == 3


def test_retract_refuses_an_unknown_path_and_a_canon(canon, mirror):
    before = mirror.refs()
    assert "typo.md" in retract(canon, mirror, "a.md", "typo.md", "--push", code=2)["error"]
    assert "Refused" in retract(canon, canon, "a.md", "--push", code=2)["error"]
    assert mirror.refs() == before


def test_a_retraction_outlives_publishes_and_a_new_history(canon, mirror):
    retract(canon, mirror, "a.md", "--push")
    publish(canon.write(WITHDRAWALS["a mark"]).commit().write({"b.md": "# B\n"}).commit(), mirror)
    clone = mirror.clone()
    clone.git("checkout", "-q", "--orphan", "anew")
    clone.commit().git("push", "-q", "--force", "origin", "HEAD:main")
    laptop = clone_of(canon).write({"a.md": "# Rewritten\n"}).commit()
    assert stops(publish(laptop, mirror, code=1)) == {"revived": [A]}
    publish(laptop, mirror, "--overwrite")
    assert b"retracted" not in mirror.files()["kb-public.json"]


@pytest.mark.parametrize("way", WITHDRAWALS)
def test_an_older_commit_stops_and_a_later_restore_passes(canon, mirror, way):
    publish(canon.write(WITHDRAWALS[way]).commit(), mirror)
    canon.git("checkout", "-q", "HEAD~")
    assert stops(publish(canon, mirror, code=1)) == {"revived": [A]}
    canon.git("checkout", "-q", "main")
    canon.git("revert", "--no-edit", "HEAD")
    publish(canon, mirror)
    assert mirror.files()[A] == WHOLE.encode()


@pytest.mark.parametrize("flags", [(), ("--depth=1",)])
def test_a_clone_that_is_behind_stops_even_with_edits_and_moves(canon, mirror, flags):
    laptop = clone_of(canon, *flags)
    publish(canon.write(WITHDRAWALS["a marker"]).commit(), mirror)
    laptop.write({"a.md": WHOLE.replace(RASH, f"Well, {RASH} indeed")}).commit()
    assert stops(publish(laptop, mirror, code=1)) == {"revived": [A]}
    laptop.file("a.md").rename(laptop.file("b.md"))
    assert stops(publish(laptop.commit(), mirror, code=1)) == {"revived": [B]}


def test_an_earlier_restore_does_not_undo_a_second_withdrawal(canon, mirror):
    for files in (WITHDRAWALS["a removal"], {"a.md": WHOLE}, WITHDRAWALS["a removal"]):
        publish(canon.write(files).commit(), mirror)
    canon.git("checkout", "-q", "HEAD~")
    assert stops(publish(canon, mirror, code=1)) == {"revived": [A]}


def test_a_page_may_move_and_move_back(canon, mirror):
    for old, new in (("a.md", "b.md"), ("b.md", "a.md")):
        canon.file(old).rename(canon.file(new))
        assert publish(canon.commit(), mirror)["remotes"][0]["added"] == [f"knowledge/{new}"]


@pytest.mark.parametrize("way", ["a marker", "an ignore line"])
def test_a_fresh_clone_may_publish_a_later_restore(canon, mirror, way):
    publish(canon.write(WITHDRAWALS[way]).commit(), mirror)
    canon.git("revert", "--no-edit", "HEAD")
    publish(clone_of(canon), mirror)
    assert mirror.files()[A] == WHOLE.encode()


def test_a_retracted_page_stays_off_under_a_new_name(canon, mirror):
    retract(canon, mirror, "a.md", "--push")
    publish(canon.write({"public-kb.ignore": "a.md\n", "c.md": "# C\n"}).commit(), mirror)
    canon.git("mv", A, B)
    canon.write({"public-kb.ignore": ""})
    assert stops(publish(canon.commit(), mirror, code=1)) == {"revived": [B]}
    publish(canon, mirror, "--overwrite")
    publish(canon.write({"b.md": f"{WHOLE}\nMore.\n"}).commit(), mirror)
    assert "retract its new path" in retract(canon, mirror, "a.md")["notes"][0]


def test_retract_works_on_a_mirror_that_was_kept_by_hand(canon, tmp_path):
    mirror = Mirror(tmp_path / "by-hand.git").edit({"a.md": WHOLE, "b.md": "# B\n"})
    canon.write({"a.md": WHOLE, "b.md": "# B\n"}).commit()
    assert retract(canon, mirror, "a.md", "--push")["removed"] == [A]
    assert list(mirror.files()) == [B]
    assert stops(publish(canon, mirror, code=1)) == {"revived": [A]}
    publish(canon.write(WITHDRAWALS["a mark"]).commit(), mirror)
    assert stops(publish(canon.write({"a.md": "# New\n"}).commit(), mirror, code=1))["revived"]
