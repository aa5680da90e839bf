"""Rejected, concurrent and killed publishes: the mirror is as before, or complete."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile

import pytest

from kbpublic.base.files import temporary_folder
from kbpublic.slice.store import read_slice
from mirrors import Mirror, git_wrapper, publish, stops
from support import KBPUBLIC, require

NEW = "knowledge/new.md"


@pytest.fixture
def mirror(tmp_path, canon):
    """Published once, with one more page waiting."""
    require(os.name == "posix", "the git wrappers and hooks are shell scripts")
    mirror = Mirror(tmp_path / "mirror.git")
    publish(canon.commit(), mirror)
    canon.write({"new.md": "# New\n"}).commit()
    return mirror


@pytest.fixture
def on_push(tmp_path, monkeypatch):
    def install(script):
        wrapper = f'case " $* " in *" push -q -- "*) {script};; esac'
        monkeypatch.setenv("PATH", git_wrapper(tmp_path / "bin", wrapper))

    return install


def start(canon, mirror):
    return subprocess.Popen(
        [*KBPUBLIC, "publish", "--canon", canon.path, "--remote", mirror.path, "--push"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def publish_in_a_fork(canon, mirror, **env):
    """Returns the exit code. A new interpreter would take a second to load the secret rules."""

    def child():
        os.setsid()
        os.environ.update(env)
        tempfile.tempdir = str(canon.path.parent)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.exit(canon.run("publish", "--remote", mirror.path, "--push").code)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return process.exitcode


def state(canon):
    return canon.run("status").json["state"]


def test_a_rejected_push(canon, mirror):
    before = mirror.refs()
    hook = mirror.hook("pre-receive", "echo 'This branch is protected' >&2; exit 1")
    assert "protected" in publish(canon, mirror, code=2)["remotes"][0]["error"]
    assert (mirror.refs(), state(canon)) == (before, "waiting_you")
    hook.unlink()
    publish(canon, mirror)
    assert state(canon) == "active"


def test_a_concurrent_push_is_kept(canon, mirror, on_push):
    rival = mirror.clone().write({"/CNAME": "notes.example.com\n"}).commit()
    on_push(f'"$REAL" -C "{rival.path}" push -q origin main')
    publish(canon, mirror)
    assert {"CNAME", NEW} <= mirror.files().keys()
    assert mirror.commits() == 3


def test_a_concurrent_edit_stops_the_retry(canon, mirror, on_push):
    rival = mirror.clone().write({"index-page.md": "# Mended\n"}).commit()
    on_push(f'"$REAL" -C "{rival.path}" push -q origin main')
    assert list(stops(publish(canon, mirror, code=1))) == ["edited"]
    assert mirror.git("rev-parse", "main").decode().strip() == rival.git("rev-parse", "HEAD")


def test_a_concurrent_publish_is_not_undone(canon, org, mirror, on_push):
    publish(org.commit(), mirror, "--branch", "rival")
    on_push(f'"$REAL" --git-dir="{mirror.path}" update-ref refs/heads/main rival')
    assert list(stops(publish(canon, mirror, code=1))) == ["revived", "overtaken"]
    assert mirror.files() == mirror.files("rival")


def test_a_mirror_that_never_rests(canon, mirror, on_push):
    rival = f'"$REAL" -C "{mirror.clone().path}"'
    on_push(f"{rival} commit -q --allow-empty -m More; {rival} push -q origin main")
    assert "Run this again" in publish(canon, mirror, code=2)["remotes"][0]["error"]
    assert NEW not in mirror.files()


def test_a_push_whose_answer_is_lost(canon, mirror, on_push):
    on_push('"$REAL" "$@"; exit 1')
    assert publish(canon, mirror)["remotes"][0]["result"] == "published"
    assert mirror.commits() == 2


def test_two_publishes_take_turns(canon, mirror, tmp_path):
    arrived, go = tmp_path / "arrived", tmp_path / "go"
    os.mkfifo(arrived)
    hook = mirror.hook(
        "pre-receive", f'echo > "{arrived}"; until [ -e "{go}" ]; do sleep 0.05; done'
    )
    with start(canon, mirror) as first:
        try:
            arrived.read_text()
            hook.unlink()
            assert canon.run("status").json["reason"] == "a publish is running"
            second = start(canon, mirror)
            assert "Waiting" in second.stderr.readline()
            canon.write({"later.md": "# Written during the wait\n"}).commit()
        finally:
            go.touch()
        second.communicate()
    assert (first.returncode, second.returncode, mirror.commits()) == (0, 0, 3)
    assert "knowledge/later.md" in mirror.files()


@pytest.mark.parametrize(
    ("step", "arrives"),
    [
        *((s, False) for s in ("log", "status", "init", "fetch", "fast-import", "push")),
        ("ls-remote", False),
        ("pre-receive", False),
        ("post-receive", True),
        ("after push", True),
        ("Ctrl-C", False),
    ],
)
def test_a_killed_publish_is_completed_by_the_next(canon, mirror, tmp_path, step, arrives):
    before, env = mirror.refs(), {}
    if step.endswith("-receive"):
        mirror.hook(step, "kill -KILL 0")
    else:
        command, action = {
            "after push": ("push", '"$REAL" "$@"; kill -KILL 0'),
            "Ctrl-C": ("push", "kill -INT $PPID; exit 1"),
        }.get(step, (step, "kill -KILL 0"))
        script = f'case " $* " in *" {command} "*) {action};; esac'
        env["PATH"] = git_wrapper(tmp_path / "bin", script)
    code = publish_in_a_fork(canon, mirror, **env)
    shutil.rmtree(mirror.path / "hooks")

    assert code == (2 if step == "Ctrl-C" else -signal.SIGKILL)
    assert NEW in read_slice(mirror.clone().path).files if arrives else mirror.refs() == before
    assert canon.run("publish", "--remote", mirror.path).code == 0
    assert state(canon) == "restore_ready"
    publish(canon, mirror)
    assert NEW in read_slice(mirror.clone().path).files
    assert (mirror.commits(), state(canon)) == (2, "active")


def test_the_next_publish_removes_a_killed_ones_folder(canon, mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = git_wrapper(tmp_path / "bin", 'case " $* " in *" push "*) kill -KILL 0;; esac')
    assert publish_in_a_fork(canon, mirror, PATH=path) == -signal.SIGKILL
    assert list(tmp_path.glob("kbpublic-*/sha1"))
    publish(canon, mirror)
    assert not list(tmp_path.glob("kbpublic-*"))
    with temporary_folder() as running:
        publish(canon, mirror)
        assert running.is_dir()
