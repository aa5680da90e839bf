"""Where a canon keeps its pages and its control files.

Inside the program, the pages' folder is `knowledge/` in every layout, and holds the control files.
So each rule is written once, and roots of different layouts mix. A file's *path* is that inner
form, and its *name* is what its owner sees. For the same reason, a second folder of pages that
`mkdocs.yml` names lies inside `knowledge/` too, and so does that file.
"""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from kbpublic.base.errors import ControlFileError, KbError, UnreadableError
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, SITE_FOLDER, fold, for_each_path, nfc, on_disk
from kbpublic.base.reading import readable_text
from kbpublic.base.regex import regex
from kbpublic.canon.mkdocs_file import inside, read_mkdocs
from kbpublic.canon.toml import Table

LAYOUT_FILE = "public-kb.toml"
MKDOCS_FILE = f"{KNOWLEDGE}public-kb.mkdocs"
FRONT_FOLDER = "scripts/kb-public-root/"
FRONT_FILES = (f"{FRONT_FOLDER}README.md", f"{FRONT_FOLDER}LICENSE")

_WAY_TO_FRONT_FILES = ("scripts", "scripts/kb-public-root")
_CONTROL = regex(
    r"(?:public|group)-kb\.(?:toml|ignore|accepted|push|imports)(?:\.txt)?$", re.IGNORECASE
)
# The lists of reviewed pages, which the usual layout keeps in a zone.
_LISTS = {name: f"{KNOWLEDGE}work/local/{name}" for name in ("group-kb.import", "group-kb.export")}
# What tools keep beside pages that lie at the top.
_OF_TOOLS = regex(r"\.|(?:.*/)?node_modules$")


@dataclass(frozen=True)
class Layout:
    """`content` is the pages' folder, with its `/`, or empty for the top. None is the usual one.

    `mkdocs` names that file and those that it inherits, and `docs` is its `docs_dir`.
    """

    content: str | None = None
    mkdocs: tuple[str, ...] = ()
    docs: str = ""

    @property
    def beside(self) -> str:
        """`docs`, unless its pages lie in the pages' folder anyway."""
        return "" if fold(self.docs).startswith(fold(self.folder)) else self.docs

    @property
    def mkdocs_paths(self) -> dict[str, str]:
        return {f"{MKDOCS_FILE}{number or ''}": name for number, name in enumerate(self.mkdocs)}

    @property
    def is_usual(self) -> bool:
        return self.content is None

    @property
    def folder(self) -> str:
        return KNOWLEDGE if self.content is None else self.content

    def path(self, name: str) -> str:
        """The path of a name that starts at the canon's top."""
        if self.mkdocs and (path := self._path_by_mkdocs(nfc(name))):
            return path
        if self.content is None or name.startswith("../"):
            return canon_path(name)
        name = nfc(name)
        if _CONTROL.match(name) or name in _LISTS:
            return _LISTS.get(name, KNOWLEDGE + name)
        if fold(name[: len(self.content)]) == fold(self.content):
            return KNOWLEDGE + name[len(self.content) :]
        return f"./{name}" if fold(name).startswith(KNOWLEDGE) else canon_path(name)

    def _path_by_mkdocs(self, name: str) -> str | None:
        folded, beside = fold(name), self.beside
        for path, own in self.mkdocs_paths.items():
            if folded == fold(own):
                return path
        if beside and folded.startswith(fold(beside)) and not folded.startswith(fold(self.folder)):
            return SITE_FOLDER + name[len(beside) :]
        return None

    def name(self, path: str) -> str:
        if self.mkdocs and path in self.mkdocs_paths:
            return self.mkdocs_paths[path]
        if self.mkdocs and self.beside and f"{path}/".startswith(SITE_FOLDER):
            return self.beside + path[len(SITE_FOLDER) :]
        if self.content is None or not path.startswith(KNOWLEDGE):
            return path.removeprefix("./")
        inner = path.removeprefix(KNOWLEDGE)
        if _CONTROL.match(inner) or path in _LISTS.values():
            return posixpath.basename(inner)
        return self.content + inner

    def may_hold_candidates(self, folder: str) -> bool:
        ours, theirs = fold(self.folder), fold(f"{folder}/")
        if any(fold(name).startswith(theirs) for name in (*self.mkdocs, self.beside)):
            return True
        if self.beside and theirs.startswith(fold(self.beside)):
            return not theirs.endswith("/node_modules/")
        if self.content is None:
            return theirs.startswith(ours) or fold(folder) in _WAY_TO_FRONT_FILES
        is_inside = theirs.startswith(ours) and not _OF_TOOLS.match(theirs[len(ours) : -1])
        return is_inside or ours.startswith(theirs)


@for_each_path
def canon_path(name: str) -> str:
    """NFC, with the fixed names in their usual case."""
    path = nfc(name)
    if path[: len(KNOWLEDGE)].lower() == KNOWLEDGE:
        return KNOWLEDGE + path[len(KNOWLEDGE) :]
    return next((known for known in (HOT_FILE, *FRONT_FILES) if fold(known) == fold(path)), path)


def parse_layout(data: bytes, label: str) -> Layout:
    """From the settings file at a canon's top."""
    text = readable_text(LAYOUT_FILE, data, None) or ""
    table = Table.parse(text, f"{LAYOUT_FILE} in {label}")
    typed = nfc(table.text("content")).replace("\\", "/")
    if not typed:
        raise table.wrong(
            "content",
            'must name the pages\' folder, above any [table]: content = "docs", or "." for the '
            f"top. Or move this file into {KNOWLEDGE}",
        )
    folder = posixpath.normpath(typed)
    if re.match(r"/|~|\w:|\.\.(?:/|$)", folder):
        raise table.wrong("content", 'must be a folder inside the canon, such as "docs"')
    return Layout("" if folder == "." else f"{folder}/")


def with_mkdocs(layout: Layout, read: Callable[[str], bytes | None]) -> Layout:
    """Adds what the setting `mkdocs` says. Reading the settings reports what is wrong with it."""
    asked = []

    def text(name: str) -> str | None:
        asked.append(name)
        data = read(name)
        return None if data is None else readable_text(LAYOUT_FILE, data, None)

    with suppress(KbError, UnreadableError, OSError):
        settings = text(layout.name(KNOWLEDGE + LAYOUT_FILE)) or ""
        typed = "mkdocs" in settings and Table.parse(settings, LAYOUT_FILE).text("mkdocs")
        if name := typed and inside("", typed):
            layout = replace(layout, docs=read_mkdocs(name, text).docs)
    return replace(layout, mkdocs=tuple(asked[1:]))


def _read_on_disk(folder: Path, name: str) -> bytes | None:
    """In any case, as on Windows."""
    for part in name.split("/"):
        alike = (each for each in folder.iterdir() if fold(each.name) == fold(part))
        exact = on_disk(folder, part)
        folder = exact if exact.exists() else next(alike, exact)
    return folder.read_bytes() if folder.is_file() else None


def layout_file(folder: Path) -> Path | None:
    """In any case, as on Windows."""
    return next(folder.glob("".join(f"[{c}{c.upper()}]" for c in LAYOUT_FILE)), None)


def layout_on_disk(folder: Path) -> Layout:
    file = layout_file(folder)
    try:
        layout = (
            parse_layout(file.read_bytes(), str(folder))
            if file and names_a_layout(folder)
            else Layout()
        )
    except OSError as problem:
        raise ControlFileError(f"Cannot read {file}: {problem.strerror}.") from None
    return with_mkdocs(layout, lambda name: _read_on_disk(folder, name))


def names_a_layout(folder: Path) -> bool:
    """Whether the folder's settings file is one of a canon's top, and not of `knowledge/`."""
    file = layout_file(folder)
    if file is None or folder.name.lower() != KNOWLEDGE[:-1]:
        return file is not None
    return bool(
        re.search(r"(?m)^\s*content\s*=", readable_text(LAYOUT_FILE, file.read_bytes(), None) or "")
    )


def holds_a_canon(folder: Path) -> bool:
    return (folder / KNOWLEDGE).is_dir() or names_a_layout(folder)
