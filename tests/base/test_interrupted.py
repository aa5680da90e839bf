"""A kill, a full disk or a second build leaves the last good output whole."""

import contextlib
import errno
import itertools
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
from kbpublic.base.files import write_files
from support import Canon, prose, require, tree

PARTS = ("public-kb", "site", "report.json")
CHANGES = ("exchange", "sqlite3.connect")
CHANGES += tuple(f"os.{call}" for call in ("mkdir", "rename", "link", "symlink", "remove", "rmdir"))


def is_change(event, args):
    if event == "open":
        return not isinstance(args[0], int) and args[2] & (os.O_WRONLY | os.O_RDWR)
    return event in CHANGES


def parts(out):
    """What a reader finds under each name, or None."""
    places = (out / part for part in PARTS)
    return [tree(p) if p.is_dir() else p.read_bytes() if p.exists() else None for p in places]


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
            count, folder = itertools.count(1), under or self.canon.out

            def hook(event, args):
                # Some calls name files from their folder.
                if is_change(event, args) and (folder / str(args[0])).is_relative_to(folder):
                    on_change(next(count), event, str(args[0]))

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


def test_a_kill_before_or_after_the_swap(rebuild):
    changes = rebuild.changes()
    swapping = next(n for n, change in enumerate(changes, 1) if change.startswith("os.symlink"))
    pick = random.Random(8).sample
    for moment in [*pick(range(1, swapping), 4), swapping, len(changes) - 19, len(changes)]:
        assert rebuild.run(kill_at(moment)) == -signal.SIGKILL
        assert parts(rebuild.canon.out) == (rebuild.old if moment <= swapping else rebuild.new)
        rebuild.assert_the_next_build_is_clean()


OLD = {"public-kb/a": b"old", "site/a/b": b"old", "report.json": b"old"}
NEW = {"public-kb/a": b"new", "public-kb.zip": b"new", "report.json": b"new"}
OTHERS = {".gitignore": b"", ".kbpublic-out": b"", ".lock": b"", "CNAME": b"a", "group-kb/a": b"a"}


def replace(out, files, on_change):
    """The swap alone, which is quick enough to stop at every change. None only recovers."""

    def child():
        count = itertools.count(1)
        # A shell's background job starts with it ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(lambda *event: is_change(*event) and on_change(next(count), event[0]))
        try:
            with contextlib.suppress(KeyError), output.replacing(out, output.EVERYTHING) as staging:
                if files is None:
                    raise KeyError
                write_files(staging, files.items())
        except (OSError, KeyboardInterrupt):
            os._exit(2)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return process.exitcode


def shown(out):
    return {name: (out / name).read_bytes() for name in OLD | NEW if (out / name).exists()}


@pytest.mark.skipif(os.name != "posix", reason="needs forks and signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_no_stop_mixes_old_and_new(tmp_path, swap, stop):
    def stop_at(moment):
        return lambda number, _: number == moment and os.kill(os.getpid(), signal.Signals[stop])

    outcomes = []
    for moment in itertools.count(1):
        out = tmp_path / str(moment)
        write_files(out, (OLD | OTHERS).items())
        if replace(out, NEW, stop_at(moment)) == 0:
            break
        seen = [shown(out)]
        # The run that recovers is stopped too.
        if replace(out, None, stop_at(3 + moment % 7)):
            seen.append(shown(out))
            assert replace(out, None, stop_at(0)) == 0
        outcomes.append(final := shown(out))
        assert final in (OLD, NEW)
        assert tree(out) == final | OTHERS
        assert not [item for item in out.iterdir() if item.is_symlink() or item.name == ".staging"]
        for files in seen:
            is_whole = "report.json" in files or (swap, sys.platform) == ("exchange", "linux")
            assert files == final if is_whole else files.items() <= final.items()
    assert [files for files, _ in itertools.groupby(outcomes)] == [OLD, NEW]


@pytest.mark.skipif(os.name != "posix", reason="needs forks")
def test_a_step_that_fails_is_undone(tmp_path, swap):
    codes = set()
    for moment in range(1, 50):
        out = tmp_path / str(moment)
        write_files(out, (OLD | OTHERS).items())

        def fail(number, event, moment=moment):
            if number == moment and event in ("os.rename", "os.symlink"):
                no_space()

        codes.add(code := replace(out, NEW, fail))
        assert tree(out) == (OLD if code else NEW) | OTHERS
    assert 0 in codes
    assert 2 in codes or swap == "exchange"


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
        "with workers._worker() as run: run(exec, [(sys.argv[1],)])"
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
