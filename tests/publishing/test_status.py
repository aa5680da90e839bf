import json
import shutil

import pytest

from kbpublic.canon.resolver import Request, resolve
from kbpublic.publishing.continuity.card import read_card
from kbpublic.publishing.continuity.store import stored_name
from mirrors import publish, stops
from support import run, tree


def status(canon, *args):
    result = canon.run("status", *args)
    assert result.code == 0, result.text
    return result.json


def stored(canon, name):
    return canon.path / ".git" / "kbpublic" / name


def test_the_states_follow_the_work_without_the_mirror(canon, mirror):
    card = status(canon)
    assert (card["state"], card["note"], card["pulse"]["new"]) == ("waiting_you", None, 1)
    commit = publish(canon, mirror)["remotes"][0]["commit"]
    shutil.rmtree(mirror.path)
    card = status(canon)
    assert (card["state"], card["pulse"]["pages_waiting"]) == ("active", 0)
    assert card["pulse"]["last_publication"]["commit"] == commit
    assert card["note"].startswith("Published to")

    card = status(canon.write({"index-page.md": "# Falcon\n"}))
    assert (card["state"], card["pulse"]["changed"]) == ("active", 1)
    assert status(canon.write({"new.md": "# New\n"}))["state"] == "waiting_you"
    canon.file("new.md").unlink()
    card = status(canon.write({"public-kb.toml": 'deny_terms = ["Falcon"]'}))
    assert (card["state"], card["pulse"]["errors"]) == ("waiting_you", 1)


def test_pages_wait_until_every_mirror_of_the_last_publish_has_them(canon, mirror, tmp_path):
    publish(canon, mirror, "--remote", tmp_path / "second.git", code=2)
    assert status(canon)["state"] == "waiting_you"
    publish(canon, mirror)
    assert canon.run("publish", "--remote", tmp_path / "typo.git", "--push").code == 2
    assert status(canon)["state"] == "active"


def test_a_public_root_stands_in_before_the_first_publish(canon, mirror):
    clone = mirror.edit({"index-page.md": "# Notes\r\n\r\nA public page.\r\n"}).clone()
    card = status(canon, "--root", f"public={clone.path}")
    assert (card["state"], card["pulse"]["pages_waiting"]) == ("active", 0)


def test_parked_publishing_refuses(canon, mirror):
    assert status(canon, "--park")["state"] == "parked"
    assert list(stops(publish(canon, mirror, "--overwrite", code=1))) == ["parked"]
    assert mirror.refs() == ""
    assert status(canon, "--resume")["state"] == "waiting_you"
    publish(canon, mirror)


def test_parking_works_while_a_root_is_missing(canon, tmp_path):
    result = canon.run("status", "--park", "--root", f"org={tmp_path / 'gone'}")
    assert result.code == 2 and "is recorded" in result.err
    assert status(canon)["state"] == "parked"


def test_a_long_failure_is_short_on_the_card_and_whole_in_the_log(canon, mirror):
    mirror.hook("pre-receive", f"echo {'Refused. ' * 100} Why; exit 1")
    publish(canon, mirror, code=2)
    card = status(canon, "--log")
    assert "Why" not in card["note"] and "Why" in card["log"][-1]["text"]


def test_a_note_typed_under_an_ascii_locale(canon):
    assert (
        status(canon, "--note", "Жду".encode().decode("ascii", "surrogateescape"))["note"] == "Жду"
    )


def test_a_handover_stays_and_the_card_has_three_lines(canon, mirror):
    note = "Жду ревью\nof https://me:pw@example.com/x"
    status(canon, "--note", note)
    publish(canon, mirror)
    assert status(canon)["note"] == note.replace("me:pw@", "")
    assert len(run("status", "--canon", canon.path).out.splitlines()) == 3
    assert status(canon, "--note", "")["note"].startswith("Published")
    events = [event["event"] for event in status(canon, "--log")["log"]]
    assert events == ["note", "started", "published", "note"]
    assert "Жду ревью" in run("status", "--canon", canon.path, "--log").out


def test_the_intercom_silences_the_card_after_other_commands(canon, mirror):
    remote = ("--remote", mirror.path)
    commands = [("cut", "--out", canon.out), ("diff", *remote), ("publish", *remote)]
    for setting in ("off", "on"):
        status(canon, "--intercom", setting)
        for command in commands:
            assert ("State:" in run(*command, "--canon", canon.path).out) == (setting == "on")
            assert "State:" not in canon.run(*command).text
        assert "State:" in run("status", "--canon", canon.path).out
    assert "State:" not in run("check", "--staged", cwd=canon.path).text


@pytest.mark.parametrize("in_git", [True, False])
def test_the_state_is_never_committed_or_shipped(canon, mirror, in_git):
    if not in_git:
        shutil.rmtree(canon.path / ".git")
    status(canon, "--note", "A private handover")
    publish(canon, mirror)
    canon.git("init", "-q")
    canon.commit().cut()
    assert canon.git("ls-files") == "knowledge/index-page.md"
    assert b"handover" not in canon.public_bytes() + b"".join(mirror.files().values())
    assert status(canon)["note"] == "A private handover"


@pytest.mark.parametrize("name", ["state.json", "log.jsonl"])
@pytest.mark.parametrize("damage", ["half", "noise", "wrong types", "gone"])
def test_a_damaged_file_loses_nothing(canon, mirror, name, damage):
    publish(canon, mirror)
    card = status(canon, "--park", "--note", "Handover", "--intercom", "off")
    file = stored(canon, name)
    damaged = {
        "half": file.read_bytes()[:-20],
        "noise": b"\xff\0[" * 50,
        "wrong types": b'{"format": 1, "number": "x", "slots": {"park": []}}',
    }.get(damage)
    file.write_bytes(damaged) if damaged else file.unlink()
    assert status(canon) == card
    after = status(canon, "--resume", "--log")
    assert (after["state"], after["note"]) == ("active", "Handover")
    assert after["log"][-1]["event"] == "resume"
    assert not damaged or any(damaged in data for data in tree(file.parent).values())


def test_a_kill_between_the_log_and_the_state_loses_nothing(canon):
    status(canon, "--note", "First")
    earlier = stored(canon, "state.json").read_bytes()
    status(canon, "--park")
    stored(canon, "state.json").write_bytes(earlier)
    assert status(canon)["state"] == "parked"


def test_a_later_format_is_left_alone(canon):
    status(canon, "--park")
    file = stored(canon, "state.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 2}))
    before = tree(file.parent)
    assert "Upgrade" in canon.run("status", "--resume").err
    assert tree(file.parent) == before
    assert run("cut", "--canon", canon.path, "--out", canon.out).code == 0


def test_reading_the_card_writes_nothing(canon, mirror):
    for _ in ("before any state", "with some"):
        before = tree(canon.path)
        card = read_card(resolve(Request(canon=str(canon.path))))
        assert card.to_json() == status(canon)
        assert tree(canon.path) == before
        publish(canon, mirror)


def test_stored_names_never_change():
    assert stored_name("https://example.com/база", "main") == "54c3b10b04b5a8c829606d16e7208082"
