"""What users stored with the release opens whole, and means what it meant."""

import os
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path
from string import Template

import pytest

from guarding import HOME, blocked, commit, fake_token
from mirrors import Mirror, publish, stops
from support import Canon, prose, require, run, spawn, tree

PLAN, DIARY = prose("plan", 80), prose("diary", 80)
ACCEPTABLE = {
    "org-copy": f"# Copy\n\n{PLAN}\n",
    "private-copy": f"# Told\n\n{DIARY}\n",
    "secret": f"# Access\n\nThe token is {fake_token()}\n",
    "machine-path": f"# Files\n\nOpen {HOME} first.\n",
    "deny-term": "# Plans\n\nProject Falcon starts soon.\n",
    "private-reference": "# More\n\nSee [my diary](personal/diary.md).\n",
    "broken-link": "# Less\n\nSee [this](gone.md) and [that](#nowhere).\n",
}
PLACES = {"top": "", "subfolder": "мои notes", "no-git": ""}


def succeed(*args, cwd=None):
    result = run(*args, "--json", cwd=cwd)
    assert result.code == 0, result.text
    return result.json


def store_everything(folder):
    """Runs under the release. Gives what the release itself reads from the files."""
    org = Canon(folder / "team", {"plan.md": f"# Plan\n\n{PLAN}\n"}).commit()
    with_org = ("--root", f"org={org.path}")
    read = {}

    succeed("init", folder / "starter")
    succeed("init", "--mirror", Canon(folder / "starter-mirror").path)
    read["starter"] = succeed("cut", "--canon", folder / "starter", "--out", folder / "starter-out")

    canon = Canon(folder / "accepted", {f"{rule}.md": text for rule, text in ACCEPTABLE.items()})
    settings = 'deny_terms = ["Project Falcon"]\n'
    canon.write({"personal/diary.md": f"# Diary\n\n{DIARY}\n", "public-kb.toml": settings}).commit()
    read["accepted"] = succeed(
        "accept", "--all", "--reason", "Да", "--canon", canon.path, *with_org
    )

    canon = Canon(folder / "hooked", {"page.md": "# Page\n"}).commit()
    succeed("hook", "install", "--canon", canon.path, *with_org)

    for place, inner in PLACES.items():
        path, mirror = folder / place / inner, Mirror(folder / f"{place}.git")
        (path / "knowledge").mkdir(parents=True)
        (path / "knowledge/page.md").write_bytes("# Страница\n".encode())
        (path / "knowledge/public-kb.push").write_bytes(f"main {mirror.path}\n".encode())
        if place != "no-git":
            Canon(folder / place).commit()
        succeed("publish", "--canon", path, "--push")
        (path / "knowledge/new.md").write_bytes(b"# New\n")
        succeed("status", "--canon", path, "--park", "--note", "Спросить", "--intercom", "off")
        read[place] = succeed("status", "--canon", path, "--log")

    canon = Canon(folder / "mirrored", {name: f"# {name}\n" for name in ("a.md", "b.md", "я.md")})
    publish(canon.commit(), Mirror(folder / "mirrored.git"))
    return read


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    """Each test has canons of its own in the folder."""
    folder = tmp_path_factory.mktemp("stored")
    return folder, release.call(store_everything, folder)


def holds(now, then):
    """Equal, but for keys that were added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_starter_gives_the_same_pages_and_init_leaves_it_alone(stored, tmp_path):
    folder, read = stored
    assert holds(succeed("cut", "--canon", folder / "starter", "--out", tmp_path), read["starter"])
    assert tree(tmp_path / "public-kb").keys() == tree(folder / "starter-out/public-kb").keys()
    before = tree(folder / "starter/knowledge")
    succeed("init", folder / "starter")
    assert before.items() <= tree(folder / "starter/knowledge").items()


def test_every_setting_that_the_starter_suggests_applies(stored, canon, org):
    written = (stored[0] / "starter/knowledge/public-kb.toml").read_text("utf-8")
    settings = re.sub(r"(?m)^# (?=\w+ = )", "", written)
    old = "# Старая страница\n"
    canon.write({"public-kb.toml": settings, "work/projects/open/a.md": old.encode("cp1251")})
    canon.cut(code=2)
    canon.cut("--root", f"org={org.path}")
    assert canon.slice()["work/projects/open/a.md"].decode() == old
    assert "handbook.md" in canon.slice()
    assert holds(canon.manifest()["site"], tomllib.loads(settings)["site"])
    canon.write({"plans.md": "Project Falcon\n"})
    assert canon.cut("--root", f"org={org.path}", code=1).findings("deny-term")


def test_the_released_output_folder_is_read_and_replaced(stored):
    out = stored[0] / "starter-out"
    succeed("site", out / "public-kb", "--out", out)
    assert (out / "site/index.html").is_file()
    succeed("cut", "--canon", stored[0] / "starter", "--out", out)
    assert not (out / "site").exists()


def test_the_commands_in_the_released_workflows_run(stored, canon):
    workflows = [
        (stored[0] / name / ".github/workflows/kbpublic.yml").read_text("utf-8")
        for name in ("starter", "starter-mirror")
    ]
    commands = re.findall(r"(?m)^ +(?:run: )?kbpublic (.+)$", "".join(workflows))
    assert [command.split()[0] for command in commands] == ["check", "site", "site"]
    canon.commit().write({"more.md": "# More\n"}).commit().cut()
    values = {"BASE": "HEAD~", "RUNNER_TEMP": str(canon.out.with_name("temp"))}
    for command in commands:
        args = [Template(word).substitute(values) for word in shlex.split(command)]
        result = run(*args, cwd=canon.path if args[0] == "check" else canon.out / "public-kb")
        assert result.code == 0, result.text
    assert Path(values["RUNNER_TEMP"], "dist/site/index.html").is_file()


def test_the_released_makefile_builds(stored, org, tmp_path):
    require(shutil.which("make"), "make is not installed")
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    variables = (f"ORG={org.path}", "PUBLISH=org", f"OUT={tmp_path / 'out'}")
    result = spawn("make", "public", *variables, cwd=stored[0] / "starter", env=env)
    assert result.code == 0, result.text
    assert (tmp_path / "out/site/knowledge/handbook/index.html").is_file()


def test_accepted_findings_of_every_rule_stay_accepted(stored):
    folder, read = stored
    assert {finding["rule"] for finding in read["accepted"]["accepted"]} == ACCEPTABLE.keys()
    canon, with_org = Canon(folder / "accepted"), ("--root", f"org={folder / 'team'}")
    assert canon.run("check", "--strict", *with_org).json["findings"] == []
    canon.file("public-kb.accepted").unlink()
    found = canon.run("check", *with_org).json["findings"]
    assert {finding["rule"] for finding in found} == ACCEPTABLE.keys()


def test_the_released_hook_guards_a_commit_and_accept_finds_its_roots(stored):
    canon = Canon(stored[0] / "hooked")
    assert commit(canon.write({"mine.md": "# Mine\n"})).code == 0
    assert blocked(commit(canon.write({"copy.md": ACCEPTABLE["org-copy"]})), "org-copy")
    succeed("accept", "copy.md", "--reason", "Cleared", cwd=canon.path)
    assert commit(canon).code == 0
    # It is known as ours: else it would be kept as somebody's earlier hook.
    succeed("hook", "install", cwd=canon.path)
    assert not canon.file("/.git/hooks.before-kbpublic").exists()


@pytest.mark.parametrize("place", PLACES)
def test_the_log_and_the_parked_state_go_on(stored, place):
    folder, read = stored
    canon, then = ("--canon", folder / place / PLACES[place]), read[place]
    assert (then["state"], then["note"], then["pulse"]["new"]) == ("parked", "Спросить", 1)
    assert holds(succeed("status", *canon, "--log"), then)
    assert "parked" in stops(run("publish", *canon, "--push", "--allow-dirty", "--json").json)

    succeed("status", *canon, "--resume")
    (remote,) = succeed("publish", *canon, "--push", "--allow-dirty")["remotes"]
    assert (remote["added"], remote["removed"]) == (["knowledge/new.md"], [])
    now = succeed("status", *canon, "--log")
    assert (now["state"], now["pulse"]["pages_waiting"]) == ("active", 0)
    assert holds(now["log"][: len(then["log"])], then["log"])


def test_the_released_mirror_is_known_file_by_file(stored):
    canon, mirror = Canon(stored[0] / "mirrored"), Mirror(stored[0] / "mirrored.git")
    difference = succeed("diff", "--canon", canon.path, "--remote", mirror.path)
    assert difference["added"] == difference["changed"] == difference["removed"] == []

    mirror.edit({"a.md": "# Edited there\n", "theirs.md": "# Not in the manifest\n"})
    canon.file("я.md").unlink()
    assert stops(publish(canon.commit(), mirror, code=1)) == {"edited": ["knowledge/a.md"]}
    publish(canon, mirror, "--overwrite")
    pages = {name for name in mirror.files() if name.startswith("knowledge/")}
    assert pages == {"knowledge/a.md", "knowledge/b.md", "knowledge/theirs.md"}
