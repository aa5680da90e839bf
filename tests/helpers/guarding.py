"""Running the guard: through a hook, on what is staged, and in a build."""

import random
import shlex
import string

from support import KBPUBLIC, prose, spawn

PLAN = prose("plan", 80)


HOME = "C:\\Users\\" + "mpetrova\\notes.pdf"


def errors(result):
    found = {f["rule"] for f in result.json["findings"] if f["severity"] == "error"}
    assert result.code == bool(found)
    return found


def staged(canon, *args):
    canon.git("add", "-A")
    return errors(canon.run("check", "--staged", *args))


def built(canon, *args):
    return errors(canon.run("cut", "--out", canon.out, *args))


def fake_token():
    return "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def install(canon, *args):
    hook = canon.file("/.git/hooks/pre-commit")
    command = shlex.join(map(str, [*KBPUBLIC, "check", "--staged", *args]))
    hook.write_text(f"#!/bin/sh\nexec {command}\n")
    hook.chmod(0o755)


def commit(canon, *args, stage=True):
    if stage:
        canon.git("add", "-A")
    return spawn("git", "commit", "-m", "Edit notes", *args, cwd=canon.path)


def blocked(result, rule):
    return result.code != 0 and f"{rule}: " in result.text and "Blocked." in result.text
