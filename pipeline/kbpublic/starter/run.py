"""Which pieces a folder lacks, and what its owner must know about those it has."""

import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.git import top_of
from kbpublic.base.paths import KNOWLEDGE, fold, from_disk, knowledge_folders_above, on_disk
from kbpublic.base.reading import readable_text
from kbpublic.canon.layout import LAYOUT_FILE, layout_on_disk, names_a_layout
from kbpublic.canon.resolver import Request, resolve
from kbpublic.canon.settings import OPT_IN, SETTINGS_FILE
from kbpublic.canon.worktree import WorkTree
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.run import cut
from kbpublic.slice.manifest import MANIFEST
from kbpublic.starter import pieces
from kbpublic.starter.existing import Existing, mkdocs_name, recognise
from kbpublic.starter.folder import Folder
from kbpublic.starter.pieces import WORKFLOWS, Piece

_PRIVATE_ZONE = f"{KNOWLEDGE}personal"


@dataclass
class Outcome:
    created: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def init_canon(path: Path, source: str | None) -> Outcome:
    folder = _folder(path)
    if folder.find(MANIFEST):
        raise KbError(
            f"{path} has {MANIFEST}, so it is a public mirror, where private pages must never be "
            "written. For its workflow, add --mirror."
        )
    has_layout = names_a_layout(folder.path)
    existing = recognise(folder.path) if folder.path.exists() and not has_layout else None
    at_top = has_layout or existing is not None
    # A page added to an existing canon would be published with it.
    is_new = not at_top and _is_new(folder)
    wanted = pieces.pages() if is_new else []
    wanted += pieces.control_files_at_top(existing) if at_top else pieces.control_files()
    wanted += pieces.canon_set_up(source)
    if shutil.which("kbpublic") is None:
        wanted += pieces.launcher()
    outcome = _add(folder, wanted, source)
    if existing:
        outcome.notes.insert(0, _what_would_ship(folder, existing))
    elif not is_new and SETTINGS_FILE in outcome.created:
        outcome.notes.append(
            _what_would_ship(folder, Existing("a canon", KNOWLEDGE), SETTINGS_FILE)
        )
    elif (name := mkdocs_name(folder.path)) and not (layout := layout_on_disk(folder.path)).mkdocs:
        outcome.notes.append(
            f'To give the site the pages, menu and colours of {name}, add mkdocs = "{name}" at '
            f"the top of {layout.name(SETTINGS_FILE)}. That publishes its docs_dir too."
        )
    if any(fold(name).startswith(WORKFLOWS) for name in outcome.created):
        outcome.notes.append(
            "Once Pages is on for this repository, the workflow publishes at each push to its "
            "default branch. To run only the guard, set the repository variable DEPLOY_PAGES to "
            "false."
        )
    return outcome


def _what_would_ship(folder: Folder, existing: Existing, settings: str = LAYOUT_FILE) -> str:
    try:
        decisions = cut(resolve(Request(str(folder.path)))).decisions
    except KbError as problem:
        return f"This is {existing.kind}, but it cannot be published yet. {problem}"
    pages = [made.verdict != "withhold" for file, made in decisions.items() if file.is_page]
    how = (
        "Put `publish: true` in the front matter of each page to publish."
        if existing.publish == OPT_IN
        else f'To choose them one by one, set publish = "{OPT_IN}" in {settings}.'
    )
    return f"This is {existing.kind}. {sum(pages):,} of {len(pages):,} pages would be public. {how}"


def init_mirror(path: Path, source: str | None) -> Outcome:
    folder = _folder(path)
    if not folder.find(MANIFEST) and any(
        map(folder.find, (SETTINGS_FILE, LAYOUT_FILE, _PRIVATE_ZONE))
    ):
        raise KbError(f"{path} is a private canon. Run `init --mirror` in a clone of its mirror.")
    return _add(folder, pieces.mirror_set_up(source), source)


def _folder(path: Path) -> Folder:
    if not path.is_dir() and (path.exists() or path.is_symlink()):
        raise KbError(f"{path} is not a folder. Name a folder, new or existing.")
    for above in knowledge_folders_above(path.resolve()):
        raise KbError(
            f"{path} lies in the knowledge/ folder of a canon, and would be published with it. "
            f"Name {above.parent}, or a folder outside it."
        )
    for above in filter(names_a_layout, path.resolve().parents):
        if path.resolve().is_relative_to(on_disk(above, layout_on_disk(above).folder)):
            raise KbError(f"{path} lies among the pages of a canon. Name {above} instead.")
    return Folder(path.resolve())


def _is_new(folder: Folder) -> bool:
    if not folder.path.exists():
        return True
    if not folder.reaches(SETTINGS_FILE):
        return False
    set_up = (SETTINGS_FILE, IGNORE_FILE)
    return all(
        fold(entry.path) in set_up or "/." in entry.path or entry.path.startswith("scripts/")
        for entry in WorkTree(folder.path).entries
    )


def _add(folder: Folder, wanted: list[Piece], source: str | None) -> Outcome:
    outcome = Outcome()
    workflows = _workflows(folder)
    for piece in wanted:
        is_workflow = piece.path.startswith(WORKFLOWS)
        if is_workflow:
            renamed = [name for name, text in workflows.items() if piece.needs in text]
            piece = replace(piece, twins=(*renamed, *piece.twins))
        if _add_piece(folder, piece, outcome) and is_workflow:
            outcome.notes += _workflow_notes(folder, workflows, source)
    return outcome


def _add_piece(folder: Folder, piece: Piece, outcome: Outcome) -> bool:
    if not folder.reaches(piece.path):
        obstacle = from_disk(folder.relative(folder.locate(piece.path)))
        outcome.notes.append(f"{piece.path} was not made: {obstacle} is a link or a file.")
        return False
    existing = next(filter(None, map(folder.find, (*piece.twins, piece.path))), None)
    file = existing or folder.create(piece.path, piece.content, piece.executable)
    name = from_disk(folder.relative(file))
    (outcome.kept if existing else outcome.created).append(name)
    if existing and piece.needs not in _text(existing):
        outcome.notes.append(f"{name} {piece.advice}")
    return not existing


def _workflows(folder: Folder) -> dict[str, str]:
    place = folder.find(WORKFLOWS)
    files = sorted(place.iterdir()) if place and place.is_dir() else []
    return {folder.relative(f): _text(f) for f in files if f.suffix in (".yml", ".yaml")}


def _workflow_notes(folder: Folder, others: dict[str, str], source: str | None) -> list[str]:
    notes = [
        f"{from_disk(name)} deploys Pages too, and the later run wins. Keep one of the two."
        for name, text in others.items()
        if "deploy-pages" in text or "gh-deploy" in text or "gh-pages" in text
    ]
    if source:
        notes.append(f"The workflow installs kbpublic from {source}")
    else:
        notes.append(
            "The workflow does not know where to install kbpublic from. On GitHub, set the "
            "repository variable KBPUBLIC_SOURCE to git+https://HOST/OWNER/REPOSITORY@COMMIT."
        )
    top = top_of(folder.path)
    if top not in (None, folder.path):
        notes.append(
            f"This folder lies inside the repository {from_disk(str(top))}, and GitHub and "
            "pre-commit read their files only at a repository's top. Run `git init` here, or "
            "move those files and correct their paths."
        )
    return notes


def _text(file: Path) -> str:
    return (file.is_file() and readable_text("any.txt", file.read_bytes(), None)) or ""
