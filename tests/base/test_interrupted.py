"""A kill, a full disk or a second build leaves the last good output whole."""

import errno
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from dataclasses import dataclass

import psutil
import pytest

from kbpublic.base import output
from support import Canon, prose, require, tree

PARTS = ("public-kb", "site", "report.json")
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "sqlite3.connect", "exchange")


def is_change(event, args):
    if event == "open":
        return not isinstance(args[0], int) and args[2] & (os.O_WRONLY | os.O_RDWR)
    return event in CHANGES


def parts(out):
    files = tree(out)
    return [{n: data for n, data in files.items() if n.split("/")[0] == part} for part in PARTS]


@dataclass
class Rebuild:
    """A canon whose output is one edit behind. `old` and `new` are the output's parts."""

    canon: Canon
    old: list
    new: list
    new_files: dict

    def reset(self):
        shutil.rmtree(self.canon.out)
        shutil.copytree(self.canon.path.with_name("old"), self.canon.out)

    def start(self, on_change=lambda number, event, path: None, under=None, prepare=lambda: None):
        """A build in a fork. It calls `on_change` before each change to the output, or `under`."""

        def child():
            count, folder = 0, under or self.canon.out

            def hook(event, args):
                nonlocal count
                # rmtree names files from their folder.
                if is_change(event, args) and (folder / str(args[0])).is_relative_to(folder):
                    count += 1
                    on_change(count, event, str(args[0]))

            prepare()
            sys.addaudithook(hook)
            result = self.canon.run("build", "--out", self.canon.out)
            os._exit(result.code if result.code != 2 or "kbpublic: " in result.err else 99)

        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        return process

    def run(self, *args, **options):
        self.reset()
        process = self.start(*args, **options)
        process.join()
        return process.exitcode

    def changes(self):
        """What an undisturbed build does, in order."""
        log = self.canon.path.with_name("changes")
        with log.open("w", buffering=1, encoding="utf-8") as lines:
            assert self.run(lambda _, event, path: print(event, path, file=lines)) == 0
        return log.read_text("utf-8").splitlines()

    def assert_the_next_build_is_clean(self):
        self.canon.build()
        assert tree(self.canon.out) == self.new_files
        assert not [item for item in self.canon.out.glob(".*") if item.is_dir()]


@pytest.fixture(scope="module")
def rebuild(tmp_path_factory):
    require(os.name == "posix", "the builds run in forks, and get POSIX signals and limits")
    top = tmp_path_factory.mktemp("rebuild")
    canon = Canon(top / "mine", {"a.md": "# A\n\n[data](a.csv)\n", "a.csv": "a\n", "b.md": "# B\n"})
    canon.build()
    old = parts(shutil.copytree(canon.out, top / "old"))
    canon.write({"a.md": "DO NOT PUBLISH\n", "c/d.md": f"# D\n\n{prose(1, 900)}\n"}).build()
    return Rebuild(canon, old, parts(canon.out), tree(canon.out))


@pytest.fixture(params=["exchange", "renames"])
def swap(request, monkeypatch):
    exchange = output._exchange

    def observed(one, other):
        sys.audit("exchange", one)
        return request.param == "exchange" and exchange(one, other)

    monkeypatch.setattr(output, "_exchange", observed)
    return request.param


def kill_at(moment):
    return lambda number, *_: number == moment and os.kill(os.getpid(), signal.SIGKILL)


def steps_of_the_swap(changes):
    first = next(n for n, change in enumerate(changes) if change.startswith("exchange"))
    moves = ("exchange", "os.rename")
    return [n for n, change in enumerate(changes, 1) if n > first and change.startswith(moves)]


def test_a_kill_before_or_after_the_swap(rebuild):
    changes = rebuild.changes()
    swapping = next(n for n, change in enumerate(changes, 1) if change.endswith(".previous"))
    pick = random.Random(8).sample
    for moment in [*pick(range(1, swapping), 6), swapping, len(changes) - 9, len(changes)]:
        assert rebuild.run(kill_at(moment)) == -signal.SIGKILL
        assert parts(rebuild.canon.out) == (rebuild.old if moment <= swapping else rebuild.new)
        rebuild.assert_the_next_build_is_clean()


def test_a_kill_in_each_step_of_the_swap(rebuild, swap):
    out = rebuild.canon.out
    for moment in steps_of_the_swap(rebuild.changes()):
        assert rebuild.run(kill_at(moment)) == -signal.SIGKILL
        for now, parked, old, new in zip(
            parts(out), parts(out / ".previous"), rebuild.old, rebuild.new, strict=True
        ):
            is_atomic = swap == "exchange" and sys.platform == "linux"
            assert (now if is_atomic else now or parked) in (old, new)
        with pytest.raises(KeyError), output.replacing(out, output.EVERYTHING):
            raise KeyError
        assert all(parts(out))
        rebuild.assert_the_next_build_is_clean()


def test_a_kill_in_the_first_build_leaves_a_folder_that_is_still_ours(rebuild):
    out = rebuild.canon.out
    for moment in range(1, 7):
        shutil.rmtree(out)
        process = rebuild.start(kill_at(moment))
        process.join()
        assert process.exitcode == -signal.SIGKILL
        rebuild.assert_the_next_build_is_clean()


def test_a_kill_while_the_cache_is_written(rebuild, tmp_path, monkeypatch):
    for moment in random.Random(8).sample(range(1, 25), 4):
        cache = tmp_path / str(moment)
        monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(cache))
        assert rebuild.run(kill_at(moment), under=cache) == -signal.SIGKILL
        assert parts(rebuild.canon.out) == rebuild.old
        rebuild.assert_the_next_build_is_clean()


def no_space():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_disk_that_fills_up(rebuild):
    changes = rebuild.changes()
    writes = [n for n, change in enumerate(changes, 1) if change.startswith("open")]
    for moment in [*random.Random(8).sample(writes, 5), writes[-1]]:

        def fill(number, event, _path, moment=moment):
            if number >= moment and event in ("open", "os.mkdir"):
                no_space()

        assert rebuild.run(fill) == 2
        assert parts(rebuild.canon.out) == rebuild.old
        assert not (rebuild.canon.out / ".staging").exists()
    rebuild.assert_the_next_build_is_clean()


def test_a_rename_that_fails_is_undone(rebuild, swap):
    changes = rebuild.changes()
    for moment in steps_of_the_swap(changes):
        if changes[moment - 1].startswith("os.rename"):
            code = rebuild.run(lambda number, *_, moment=moment: number == moment and no_space())
            assert (code, parts(rebuild.canon.out)) in ((2, rebuild.old), (0, rebuild.new))


@pytest.mark.parametrize("size", [0, 9000])
def test_writes_that_stop_short_spoil_neither_output_nor_cache(
    rebuild, tmp_path, monkeypatch, size
):
    import resource

    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(tmp_path / "cache"))
    assert rebuild.run(prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))) == 2
    assert parts(rebuild.canon.out) == rebuild.old
    rebuild.assert_the_next_build_is_clean()


def test_a_full_disk_under_the_cache_costs_only_time(rebuild, tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(cache))

    def fill(_number, event, path):
        if event == "open" and not path.endswith(".gitignore"):
            no_space()
        if event == "sqlite3.connect":
            raise sqlite3.OperationalError("database or disk is full")

    assert rebuild.run(fill, under=cache) == 0
    assert parts(rebuild.canon.out) == rebuild.new


def test_builds_at_once_take_turns(rebuild, swap, tmp_path, monkeypatch):
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(tmp_path / "cache"))
    shutil.rmtree(rebuild.canon.out)
    builds = [rebuild.start() for _ in range(3)]
    for build in builds:
        build.join()
    assert [build.exitcode for build in builds] == [0, 0, 0]
    assert tree(rebuild.canon.out) == rebuild.new_files


def test_a_busy_worker_ends_with_its_killed_parent(tmp_path):
    script = (
        "import sys; from kbpublic.base import workers\n"
        "with workers._worker(exec) as run: run([(sys.argv[1],)])"
    )
    started = tmp_path / "started"
    job = f"open({str(started)!r}, 'w').close()\nwhile True: pass"
    with subprocess.Popen([sys.executable, "-c", script, job]) as parent:
        while not started.exists():
            assert parent.poll() is None
            time.sleep(0.02)
        (worker,) = psutil.Process(parent.pid).children()
        parent.kill()
    try:
        for _ in range(1500):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.02)
        worker.kill()
    except psutil.NoSuchProcess:
        return
    pytest.fail("The worker outlived its parent.")
