"""A build from the cache, or on several cores, equals a cold one byte for byte."""

import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kbpublic.base import cache as cache_module
from kbpublic.base import pure, workers
from random_edits import NAMES, page
from support import KBPUBLIC, Canon, prose, spawn, tree


def output_of(canon, cache, monkeypatch):
    """Of its own for each cache, and with the report. The secret rules stay loaded."""
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(cache))
    canon.out = cache.with_name(f"{cache.name}-dist")
    canon.build()
    return tree(canon.out)


@pytest.fixture
def pages(canon):
    chance = random.Random(0)
    canon.write({name: page(chance) for name in NAMES} | {"data.csv": "a,b\n"}).build()
    return canon


def test_a_rebuild_parses_only_what_changed(pages, monkeypatch):
    computed = []

    def counting(function, jobs):
        computed.extend(jobs)
        return workers.Task(function, jobs)

    monkeypatch.setattr(pure, "Task", counting)
    pages.write({"five.md": f"# Five\n\n{prose(os.urandom(9), 9)}\n"}).build()
    text = pages.file("five.md").read_text("utf-8")
    assert computed and all(text in job for job in computed)


def test_new_code_makes_its_own_results(pages, tmp_path):
    changed = tmp_path / "code/kbpublic"
    shutil.copytree(Path(workers.__file__).parents[1], changed)
    render = changed / "site/render.py"
    render.write_bytes(render.read_bytes().replace(b"headerlink", b"changedlink"))
    command = [*KBPUBLIC, "build", "--canon", pages.path, "--out", pages.out]
    assert spawn(*command).code == 0
    assert spawn(*command, env={"PYTHONPATH": str(changed.parent)}).code == 0
    assert b"changedlink" in (pages.out / "site/knowledge/five/index.html").read_bytes()


@pytest.mark.parametrize("damage", ["emptied", "halved", "flipped", "a file"])
def test_a_damaged_cache_costs_only_time(pages, tmp_path, monkeypatch, damage):
    cache = tmp_path / "cache"
    expected = output_of(pages, cache, monkeypatch)
    files = list(cache.glob("results/*.sqlite"))
    assert files
    for file in files:
        data = file.read_bytes()
        flipped = data.replace(b"Part", b"Pbrt").replace(b"knowledge", b"knowlfdge")
        file.write_bytes({"halved": data[: len(data) // 2], "flipped": flipped}.get(damage, b""))
    if damage == "a file":
        shutil.rmtree(cache)
        cache.touch()
    assert output_of(pages, cache, monkeypatch) == expected


def test_the_cache_is_private_and_evicts_the_least_recently_used(tmp_path, monkeypatch):
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache_module, "_KEPT_AT_LEAST", 4)
    keys = [bytes([number]) for number in range(9)]
    for key in keys:
        cache_module.store("part", {key: b"value"}, [keys[0], key])
    kept = cache_module.load("part", keys)
    assert len(kept) == 4 and {keys[0], keys[-1]} <= kept.keys()
    assert os.name == "nt" or (tmp_path / "results/part.sqlite").stat().st_mode & 0o077 == 0


def test_a_busy_cache_is_passed_over_and_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(tmp_path))
    cache_module.store("part", {b"key": b"value"}, [b"key"])
    with closing(sqlite3.connect(tmp_path / "results/part.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert cache_module.load("part", [b"key"]) == {}
    assert cache_module.load("part", [b"key"]) == {b"key": b"value"}


@pytest.mark.parametrize("program", [sys.executable, "absent", shutil.which("git")])
def test_workers_change_nothing_even_when_they_fail(tmp_path, monkeypatch, program):
    chance = random.Random(1)
    canon = Canon(tmp_path / "mine", {f"{n}.md": page(chance) * 30 for n in range(20)})
    canon.build()
    alone = output_of(canon, tmp_path / "alone", monkeypatch)
    monkeypatch.setattr(workers, "_CHARACTERS_PER_WORKER", 1)
    monkeypatch.setattr(workers, "_CHARACTERS_PER_BATCH", 1)
    monkeypatch.setattr(workers, "_cores", lambda: 3)
    monkeypatch.setattr(sys, "executable", program)
    assert output_of(canon, tmp_path / "together", monkeypatch) == alone


def test_a_worker_answers_as_the_parent_does():
    with workers._worker() as run:
        assert run(str.upper, [("ёж",), ("b",)]) == workers._run(str.upper, [("ёж",), ("b",)])
