"""The size limits, and input that once took quadratic time, under a cap on memory and CPU time."""

import os
import pickle
import subprocess
import sys
import traceback

import pytest

from kbpublic.base import limits, workers
from kbpublic.markdown import bounds, weight
from kbpublic.markdown.scan import scan
from kbpublic.site.render import render_page
from support import KBPUBLIC, Result, prose, require, run

CPU_SECONDS = 90
MEMORY_BYTES = 2048 * limits.MEGABYTE


def capped(canon, org, *command, code=0):
    require(sys.platform == "linux", "the caps are Linux's resource limits")
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    done = subprocess.run(
        [*KBPUBLIC, *command, "--canon", canon.path, "--root", f"org={org.path}", "--json"],
        cwd=canon.path,
        preexec_fn=cap,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == code, done.stderr + done.stdout[:2000]
    return Result(done.returncode, done.stdout, done.stderr)


EXTREME = {
    "token": "a" * 5_000_000,
    "quotes": "> " * 10_000 + "a",
    "lists": "- " * 10_000 + "a",
    "brackets": "[" * 10_000 + "a" + "]" * 10_000,
    "images": "![" * 10_000,
    "emphasis": "*a _b " * 30_000,
    "backticks": "".join("`" * length + "a" for length in range(1, 700)),
    "cells": "a|b\n-|-\n" + "a|" * 100_000,
    "fence": "```python\n" + "a = 1; " * 30_000 + "\n```",
    "headings": "# a\n" * 3000,
    "footnotes": "".join(f"[^{n}]\n\n[^{n}]: a\n\n" for n in range(2000)),
    "unclosed-footnotes": "[^a]\n\n[^a]: b\n\n" + "[^" * 30_000,
    "tags": "<b>" * 60_000,
    "hosts": "www." * 40_000,
    "lazy-quotes": "> # a\nb\n" * 8000,
    "definition": f"[a]: https://a.example/{'a' * 100_000}\n\n" + "[a] " * 25_000,
}


def test_extreme_pages_go_through_build_search_and_hook_whole(canon, org):
    pages = {f"{name}.md": f"{text}\n\nzebra\n" for name, text in EXTREME.items()}
    canon.write(pages | {"comments.md": "zebra\n\n" + "<!-- SECRET\n" * 5000}).git("add", "-A")
    capped(canon, org, "build", "--out", canon.out)
    published = canon.slice()
    assert published["comments.md"] == b"zebra\n\n"
    for name, text in pages.items():
        assert published[name] == text.encode()
        assert b"zebra" in (canon.out / "site/knowledge" / name[:-3] / "index.html").read_bytes()
    found = capped(canon, org, "search", "zebra").json
    assert found["returned"] + found["remaining"] == len(pages) + 1
    assert capped(canon, org, "check", "--staged").json["published"] > len(pages)


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("[" * 5000 + "a" + "](gone.md)" * 5000, 1),
        ("<!-- section:a" + " " * 600_000 + "x -->", 0),
        ("<!-- section:a" + " " * 600_000 + "\nx -->", 0),
        ("<!-- section:a -->\n## A\nknowledge/gone.md\n<!-- /section:a -->\n" * 15_000, 0),
    ],
    ids=range(4),
)
def test_repeated_tokens_go_through_the_cut(canon, org, source, code):
    canon.write({"index-knowledge-router.md": source})
    capped(canon, org, "cut", "--out", canon.out, code=code)
    assert code or b"gone.md" not in canon.public_bytes()


def test_a_denied_term_is_found_at_the_end_of_a_huge_line(canon, org):
    units = [
        "a",
        " ",
        "\\",
        "password:",
        "://a:",
        " /home/",
        "C:\\a ",
        "%41",
        "blue ",
        "орел ",
        "<a ",
    ]
    lines = {f"{n}.md": unit * (300_000 // len(unit)) for n, unit in enumerate(units)}
    canon.write({name: f"```\n{line} Blue Falcon\n```\n" for name, line in lines.items()})
    canon.write({"public-kb.toml": 'deny_terms = ["Blue Falcon", "Орёл Один"]'})
    found = capped(canon, org, "cut", "--out", canon.out, code=1).findings("deny-term")
    assert {finding["path"] for finding in found} == {f"knowledge/{name}" for name in lines}


def test_a_records_long_header_is_read_whole(canon, org):
    header = f"Related: {'a_' * 60}!\n\n| Extends {'x ' * 60_000}| {'ADR 1, ' * 1000}|\n"
    canon.write({"adr/001-a.md": "# A\n", "adr/002-b.md": f"# B\n\n{header}"})
    assert capped(canon, org, "adr").json["records"][1]["extends"] == ["knowledge/adr/001-a.md"]


def test_a_deep_list_does_not_blind_the_cut(canon):
    deep = "".join("  " * depth + "- a\n" for depth in range(40))
    kept = f"{deep}\n```\n<!-- an example -->\n```\n\n"
    canon.write({"a.md": f"{kept}[unused]: https://a.example/private\n"}).cut()
    assert canon.slice()["a.md"] == kept.encode()


@pytest.mark.parametrize(
    ("bound", "source"),
    [
        ("_BLOCK_TOKENS_IN_PAGE", "- a\n" * 100),
        ("_BLOCK_TOKENS_IN_PAGE", "> a|b\n> -|-\n" + "> a|b\n" * 100),
        ("_MARKS_IN_BLOCK", "*a* " * 15_000),
    ],
    ids=range(3),
)
def test_markup_past_a_bound_is_shown_as_typed(monkeypatch, bound, source):
    monkeypatch.setattr(bounds, bound, 100)
    pieces = render_page("a.md", f"{source}*last* <script>\n").pieces
    assert "*last* &lt;script&gt;" in "".join(piece for piece in pieces if isinstance(piece, str))


def test_formatting_stops_when_the_page_has_no_points_left(monkeypatch):
    monkeypatch.setattr(weight.Allowance, "of", lambda text: weight.Allowance(2000))
    page = "word " * 11_000 + "\n\n" + "*a* $b^2$\n\n```python\nimport c\n```\n\n" * 40
    shown = "".join(map(str, render_page("a.md", page).pieces))
    assert "<em>a</em>" in shown and "*a* $b^2$" in shown
    assert "<code>import c\n" in shown and "<math" not in shown


def test_a_heavy_page_is_refused_by_name_and_stays_searchable(canon, org, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_POINTS", 1_000_000)
    heavy = "zebra\n\n" + (">" * 50 + "a\n\n") * 1000
    light = {
        "code.md": f"```\n{heavy}```\n",
        "cut.md": f"Text.\n\n<!-- public-cut -->\n{heavy}",
        "marked.md": f"---\npublic: false\n---\n{heavy}",
        "personal/zone.md": heavy,
    }
    canon.write(light | {"heavy.md": heavy}).git("add", "-A")
    mount = ("--root", f"org={org.write({'theirs.md': heavy}).path}")
    for result in (canon.build(*mount, code=1), canon.run("check", "--staged", *mount)):
        (finding,) = result.findings("unreadable")
        assert (result.code, finding["path"]) == (1, "knowledge/heavy.md")
        assert "points a page" in finding["message"] and "split it" in finding["message"]
    assert not canon.out.exists()
    found = canon.run("search", "zebra", *mount).json
    assert found["returned"] + found["remaining"] == 6


def with_little_stack(function, *args):
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(len(traceback.extract_stack()) + 450)
    try:
        return function(*args)
    finally:
        sys.setrecursionlimit(usual)


def test_a_page_of_nothing_but_records_numbers_is_too_heavy(canon):
    canon.write({"a.md": "See ADR 1. " * 80_000})
    assert weight.TOO_HEAVY in canon.cut(code=1).findings("unreadable")[0]["message"]


def test_a_page_reads_alike_in_a_worker_and_deep_in_a_stack():
    openings = ("> ", "- ", "> - ", "[^a]: ", "[", "![", "*a ", "<div>", "[![")
    pages = [opening * 600 + "a" + "](b)" * 600 for opening in openings]
    pages += [f"+++\nstatus = {'[' * depth}{']' * depth}\n+++\n# A\n" for depth in (90, 300)]
    for function, jobs in (
        (scan, [(page,) for page in pages]),
        (render_page, [("knowledge/adr/001-a.md", page) for page in pages]),
    ):
        with workers._worker() as in_worker:
            theirs = list(map(pickle.loads, in_worker(function, jobs)))
        assert theirs == [with_little_stack(function, *job) for job in jobs]


def sized(canon, name, size):
    """A sparse file, which takes no time to write."""
    canon.write({name: b""})
    os.truncate(canon.file(name), size)
    return canon


def front_matter(size):
    return f"---\ntitle: {'a' * (size - len('title: ') - 1)}\n---\nText.\n"


@pytest.mark.parametrize(
    ("name", "size", "named"),
    [
        ("big.md", limits.MARKDOWN_BYTES, "10 MB"),
        ("big.bin", limits.ATTACHMENT_BYTES, "100 MB"),
        ("front.md", limits.FRONT_MATTER_BYTES, "64 KB"),
    ],
)
def test_one_byte_past_a_limit_is_refused_by_name(canon, org, name, size, named):
    canon.write({"a.md": f"[a]({name})\n"})
    if name == "front.md":
        canon.write({name: front_matter(size + 1)})
    else:
        sized(canon, name, size + 1)
    canon.git("-c", "core.compression=0", "add", "-A")
    mount = ("--root", f"org={org.path}")
    for result in (canon.build(*mount, code=1), canon.run("check", "--staged", *mount)):
        (finding,) = result.findings("unreadable")
        assert (result.code, finding["path"]) == (1, f"knowledge/{name}")
        assert named in finding["message"]
    assert not canon.out.exists()
    search = canon.run("search", "public")
    assert search.json["returned"] == 1
    assert name != "big.md" or named in search.text


def test_files_of_exactly_the_limit_are_published(canon, org):
    page = f"{prose(1, 80)} [a](big.bin)\n\n```\n".encode().ljust(limits.MARKDOWN_BYTES, b" ")
    canon.write({"big.md": page, "front.md": front_matter(limits.FRONT_MATTER_BYTES)})
    capped(sized(canon, "big.bin", limits.ATTACHMENT_BYTES), org, "build", "--out", canon.out)
    for name in ("big.md", "front.md", "big.bin"):
        published = canon.out / "public-kb/knowledge" / name
        assert published.stat().st_size == canon.file(name).stat().st_size


@pytest.mark.parametrize("command", ["build", "search a", "check --staged", "adr", "roots"])
def test_a_root_with_too_many_files_is_refused_by_name(canon, monkeypatch, command):
    monkeypatch.setattr(limits, "FILES_PER_ROOT", 3)
    canon.write({"a.md": "a\n", "b.md": "b\n"}).git("add", "-A")
    assert run(*command.split(), cwd=canon.path).code == 0
    canon.write({"c.md": "c\n"}).git("add", "-A")
    result = run(*command.split(), cwd=canon.path)
    assert result.code == 2
    assert "limit of 3 files" in result.err
