"""kbpublic and its peers, each set up on the same pages in a folder of its own."""

import itertools
import random
import re
import shutil
import socket
import subprocess
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote

from benchmarks.canons import clean_environment, write_tree
from benchmarks.timing import Run, Server, measure, median, serving

Files = Mapping[str, bytes]

_ENV = clean_environment() | {"NO_MKDOCS_2_WARNING": "1"}
_PLAIN_WORD = re.compile(r"(?<= )(?:[a-z]{4,}|[а-я]{4,})(?=[ ,])")
_CONSONANTS = ("bcdfghklmnprstvw", "бвгдзклмнпрстфх")
_PREVIEW_EDITS = 5


class Builder(ABC):
    """The jobs that are timed. Each prepares for itself, so they run in any order."""

    def __init__(self, pages: Path, files: Files, page: str) -> None:
        write_tree(pages, files)
        self._page, self._file = page, pages / page
        self._numbers = itertools.count(1)

    @abstractmethod
    def build(self) -> Run: ...

    @abstractmethod
    def _forget(self) -> None:
        """Removes the output and the caches."""

    @abstractmethod
    def _serving(self) -> AbstractContextManager[tuple[Server, str]]:
        """The running preview, and its address."""

    def cold(self) -> Run:
        self._forget()
        return self.build()

    def rebuild(self) -> Run:
        self.build()
        _append(self._file, self._new_text())
        return self.build()

    def new_page(self) -> Run:
        self.build()
        file = self._file.with_name(f"added-{next(self._numbers)}.md")
        file.write_bytes(f"# A new page\n\n{self._new_text()}\n".encode())
        return self.build()

    def preview(self) -> Run:
        path = quote(self._page.removesuffix(".md"))
        with self._serving() as (server, url):
            texts = [self._new_text() for _ in range(_PREVIEW_EDITS)]
            return median(
                [server.measure(partial(_append, self._file, t), f"{url}{path}/", t) for t in texts]
            )

    def _new_text(self) -> str:
        return f"A paragraph that the owner added in edit {next(self._numbers)}, to see it shown."


class Peer(Builder):
    """Renders only: no cut, no guard. Material is stock, and Zensical prunes its navigation."""

    def __init__(self, folder: Path, files: Files, page: str, program: str) -> None:
        super().__init__(folder / "docs", files, page)
        self._folder, self._command = folder, [sys.executable, "-m", program]
        theme = "features: [navigation.prune]" if program == "zensical" else "name: material"
        (folder / "mkdocs.yml").write_bytes(f"site_name: Peer\ntheme:\n  {theme}\n".encode())

    def build(self) -> Run:
        return measure([*self._command, "build"], self._folder, _ENV)

    def _forget(self) -> None:
        for made in ("site", ".cache"):
            shutil.rmtree(self._folder / made, ignore_errors=True)

    @contextmanager
    def _serving(self) -> Iterator[tuple[Server, str]]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        with serving([*self._command, "serve", "-a", address], self._folder, _ENV) as server:
            yield server, f"http://{address}/"


class Kbpublic(Builder):
    """On two git repositories: the canon, and the organisation's, which has `theirs` as well."""

    def __init__(self, folder: Path, files: Files, page: str, theirs: Files, cache: Path) -> None:
        self._canon, self._out, self._cache = folder / "mine", folder / "dist", cache
        super().__init__(self._canon, files, page)
        write_tree(folder / "team", {**files, **theirs})
        self._roots = ["--canon", str(self._canon), "--root", f"org={folder / 'team'}"]
        self._env = _ENV | {"KBPUBLIC_CACHE_DIR": str(cache)}
        for canon in (self._canon, folder / "team"):
            _git(canon, "init", "-q")
            _commit(canon)

    def build(self) -> Run:
        return measure(self._command("build", "--out", str(self._out)), self._canon, self._env)

    def hook(self) -> Run:
        """Judges one staged page. The commit before it warms the cache."""
        for _ in range(2):
            _commit(self._canon)
            _append(self._file, self._new_text())
            _git(self._canon, "add", self._page)
            run = measure(self._command("check", "--staged"), self._canon, self._env)
        return run

    def _forget(self) -> None:
        shutil.rmtree(self._out, ignore_errors=True)
        for part in self._cache.glob("*"):
            if part.name != "secret-rules":
                shutil.rmtree(part)

    @contextmanager
    def _serving(self) -> Iterator[tuple[Server, str]]:
        command = self._command("serve", "--port", "0", "--json")
        with serving(command, self._canon, self._env) as server:
            yield server, server.announced_url()

    def _command(self, *args: str) -> list[str]:
        return [sys.executable, "-m", "kbpublic", *args, *self._roots]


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
