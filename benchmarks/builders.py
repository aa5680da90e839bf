"""kbpublic and its peers, each set up on the same pages in a folder of its own."""

import random
import re
import shutil
import subprocess
import sys
import zlib
from collections.abc import Mapping
from pathlib import Path

from benchmarks.canons import clean_environment, write_tree
from benchmarks.timing import Run, measure

Files = Mapping[str, bytes]

_ENV = clean_environment() | {"NO_MKDOCS_2_WARNING": "1"}
_PLAIN_WORD = re.compile(r"(?<= )(?:[a-z]{4,}|[а-я]{4,})(?=[ ,])")
_CONSONANTS = ("bcdfghklmnprstvw", "бвгдзклмнпрстфх")


class Peer:
    """Renders only: no cut, no guard."""

    def __init__(self, folder: Path, files: Files, program: str, prune: bool) -> None:
        self._folder, self._program = folder, program
        write_tree(folder / "docs", files)
        features = "[navigation.prune]" if prune else "[]"
        config = f"site_name: Peer\ntheme:\n  name: material\n  features: {features}\n"
        if program == "zensical":
            config = config.replace("  name: material\n", "")
        (folder / "mkdocs.yml").write_text(config, encoding="utf-8")

    def cold(self) -> Run:
        for made in ("site", ".cache"):
            shutil.rmtree(self._folder / made, ignore_errors=True)
        return self._build()

    def rebuild(self, page: str, text: str) -> Run:
        _append(self._folder / "docs" / page, text)
        return self._build()

    def _build(self) -> Run:
        command = [sys.executable, "-m", self._program, "build"]
        return measure(command, self._folder, _ENV, self._folder / "site")


class Kbpublic:
    """The whole build, on two git repositories: the canon, and a copy as the organisation's."""

    def __init__(self, folder: Path, files: Files, cache: Path) -> None:
        self._canon, self._out, self._cache = folder / "mine", folder / "dist", cache
        self._roots = ["--canon", str(self._canon), "--root", f"org={folder / 'team'}"]
        self.site = self._out / "site"
        for canon in (self._canon, folder / "team"):
            write_tree(canon, files)
            _git(canon, "init", "-q")
            _commit(canon)

    def cold(self) -> Run:
        shutil.rmtree(self._out, ignore_errors=True)
        for part in self._cache.glob("*"):
            if part.name != "secret-rules":
                shutil.rmtree(part)
        return self._run("build", "--out", str(self._out))

    def rebuild(self, page: str, text: str) -> Run:
        _append(self._canon / page, text)
        return self._run("build", "--out", str(self._out))

    def hook(self, page: str, text: str) -> Run:
        """Judges one staged page, then commits it."""
        _commit(self._canon)
        _append(self._canon / page, text)
        _git(self._canon, "add", page)
        return self._run("check", "--staged")

    def _run(self, *args: str) -> Run:
        env = _ENV | {"KBPUBLIC_CACHE_DIR": str(self._cache)}
        command = [sys.executable, "-m", "kbpublic", *args, *self._roots]
        return measure(command, self._canon, env, self.site)


def multiplied(files: Files, times: int) -> dict[str, bytes]:
    """In each copy, half the plain words are respelled, so that text and vocabulary differ."""
    grown = dict(files)
    for copy in range(1, times):
        letters = "".join(_CONSONANTS)
        shuffled = "".join("".join(random.Random(copy).sample(c, len(c))) for c in _CONSONANTS)
        cipher = str.maketrans(letters, shuffled)
        for path, content in files.items():
            if path.startswith("knowledge/") and path.endswith(".md"):
                place = path.replace("knowledge/", f"knowledge/copy-{copy}/", 1)
                grown[place] = _respelled(content.decode(), copy, cipher).encode()
    return grown


def _respelled(text: str, copy: int, cipher: Mapping[int, int]) -> str:
    def respell(word: re.Match[str]) -> str:
        return word[0].translate(cipher) if zlib.crc32(word[0].encode()) >> copy & 1 else word[0]

    # Headings stay, so that links to them still land.
    lines = (ln if ln.startswith("#") else _PLAIN_WORD.sub(respell, ln) for ln in text.split("\n"))
    return "\n".join(lines) + f"\nCopy number {copy}.\n"


def _append(file: Path, text: str) -> None:
    file.write_bytes(file.read_bytes() + f"\n{text}\n".encode())


def _commit(canon: Path) -> None:
    _git(canon, "add", "-A")
    author = ("-c", "user.name=Owner", "-c", "user.email=owner@example.com", "-c", "gc.auto=0")
    _git(canon, *author, "commit", "-q", "--allow-empty", "-m", "Edit notes")


def _git(canon: Path, *args: str) -> None:
    subprocess.run(["git", *args], cwd=canon, env=_ENV, check=True)
