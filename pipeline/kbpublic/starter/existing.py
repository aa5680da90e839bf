"""Recognises a knowledge base that its owner already has, and words its control files."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.files import walk
from kbpublic.base.paths import (
    HOT_FILE,
    KNOWLEDGE,
    fold,
    folders_above,
    is_markdown,
    on_disk,
)
from kbpublic.base.reading import readable_text
from kbpublic.canon.layout import FRONT_FOLDER, Layout
from kbpublic.canon.mkdocs_file import read_mkdocs
from kbpublic.canon.settings import ALL, OPT_IN
from kbpublic.cut.opt_in import has_the_flag
from kbpublic.markdown.dialects import DEFAULT_DIALECT

_VAULT = ".obsidian"
# A new repository starts with these, and they do not make it a folder of pages.
_OF_ANY_REPOSITORY = re.compile(
    r"(?:readme|licen[cs]e|changelog|contributing|security|code_of_conduct|agents|claude)\.\w+$"
)
_OF_CODE = re.compile(
    r"(?:pyproject\.toml|setup\.py|package\.json|cargo\.toml|go\.mod|pom\.xml|cmakelists\.txt"
    r"|composer\.json|gemfile|build\.gradle(?:\.kts)?|[^/]+\.slnx?)$"
)
_OF_PAGES = ("docs", "doc", "content")
_WIKILINK = re.compile(r"\[\[\w[^\[\]\n]*\]\]")
_TEMPLATES = re.compile(r"[\W\d_]*(?:templates?|шаблоны)")
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
}


@dataclass(frozen=True)
class Existing:
    """`private` are ignore lines for what its own tool does not publish."""

    kind: str
    content: str
    dialect: str = DEFAULT_DIALECT
    publish: str = ALL
    private: tuple[str, ...] = ()
    mkdocs: str = ""

    @property
    def settings(self) -> str:
        values = {"content": self.content, "dialect": self.dialect, "publish": self.publish}
        values |= {"mkdocs": self.mkdocs} if self.mkdocs else {}
        return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items())


def recognise(folder: Path) -> Existing | None:
    """None for a canon with `knowledge/`, and for a folder that has no pages yet."""
    names = [name for name, *_ in walk(folder, Layout("").may_hold_candidates)]
    folded = [fold(name) for name in names]
    if any(name == HOT_FILE or name.startswith(f"{KNOWLEDGE}public-kb.") for name in folded):
        return None
    pages = [
        name
        for name in names
        if is_markdown(name) and not _OF_ANY_REPOSITORY.match(fold(name))
        if not name.startswith(FRONT_FOLDER)
    ]
    others = [name for name in pages if not fold(name).startswith(KNOWLEDGE)]
    if (folder / _VAULT).is_dir() and (others or not (folder / KNOWLEDGE).is_dir()):
        return _vault(folder, ".")
    if any(name.startswith(KNOWLEDGE) for name in folded) or (folder / KNOWLEDGE).exists():
        return _vault(folder, ".") if _use_wikilinks(folder, others) else None
    if "quartz.config.ts" in folded or "quartz.config.yaml" in folded:
        return _vault(folder, "content")
    if config := mkdocs_name(folder):
        return _mkdocs(folder, config)
    if not pages:
        return None
    holders = folders_above(pages)
    if vaults := [each for each in holders if (on_disk(folder, each) / _VAULT).is_dir()]:
        return _vault(folder, vaults[0] if len(vaults) == 1 else ".")
    # A clone of a vault often lacks its settings.
    if _use_wikilinks(folder, pages) or any((up / _VAULT).is_dir() for up in folder.parents):
        return _vault(folder, ".")
    tops = {name.partition("/")[0] for name in pages}
    is_code = any(map(_OF_CODE.match, folded))
    content = next((top for top in _OF_PAGES if top in tops and (is_code or tops == {top})), ".")
    # Among code lie notes that were never meant for readers.
    is_chosen = (is_code and content == ".") or any(
        has_the_flag(_text(on_disk(folder, name))) for name in pages
    )
    return Existing("a folder of pages", content, publish=OPT_IN if is_chosen else ALL)


def _use_wikilinks(folder: Path, pages: list[str]) -> bool:
    return sum(bool(_WIKILINK.search(_text(on_disk(folder, n)))) for n in pages) * 4 > len(pages)


def _vault(folder: Path, content: str) -> Existing:
    top = on_disk(folder, content)
    inside = top.iterdir() if top.is_dir() else ()
    templates = [f"/{each.name}/" for each in inside if _TEMPLATES.fullmatch(fold(each.name))]
    for name, key in _TEMPLATE_SETTINGS.items():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            named = json.loads(_text(top / _VAULT / name))[key].strip("/")
            templates += (
                [f"/{named}/"] if on_disk(folder, f"{content}/{named}").is_dir() and named else []
            )
    return Existing("an Obsidian vault", content, "obsidian", OPT_IN, tuple(sorted(set(templates))))


def _mkdocs(folder: Path, name: str) -> Existing:
    """What cannot be read starts as opt-in."""
    try:
        docs = read_mkdocs(name, lambda each: _text(on_disk(folder, each))).docs
    except KbError:
        return Existing("a MkDocs project", "docs", "mkdocs", OPT_IN)
    return Existing("a MkDocs project", docs.rstrip("/") or ".", "mkdocs", mkdocs=name)


def mkdocs_name(folder: Path) -> str:
    names = sorted(file.name for file in folder.iterdir() if file.is_file())
    return next((name for name in names if fold(name) in ("mkdocs.yml", "mkdocs.yaml")), "")


def _text(file: Path) -> str:
    return (file.is_file() and readable_text("any.txt", file.read_bytes(), None)) or ""
