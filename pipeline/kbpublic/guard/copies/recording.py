"""Writes an organisation's fingerprint file, where it can neither ship nor replace other work."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_atomically
from kbpublic.base.paths import HOT_FILE, fold, knowledge_folders_above
from kbpublic.canon.resolver import (
    PUBLIC_ID,
    Canons,
    Request,
    Root,
    primary_folder,
    read_only_mounts,
    root_problem,
    split_mount,
)
from kbpublic.canon.sealed import has_signature
from kbpublic.canon.settings import read_settings
from kbpublic.canon.source import FRONT_FOLDER
from kbpublic.canon.worktree import WorkTree
from kbpublic.cut.run import cut_around
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.envelope import key_for_writing, seal
from kbpublic.guard.copies.organisation import Clone, Organisation
from kbpublic.guard.copies.recorded import record
from kbpublic.slice.manifest import MANIFEST


def write_fingerprints(request: Request, out: Path) -> Organisation:
    """Returns the organisation that it recorded."""
    key = key_for_writing()
    root = _chosen_root(request)
    _check_place(out := out.resolve())
    own = replace(root, is_primary=True)
    alone = Canons((own,), read_settings(root.source), read_only_mounts(request)[0])
    alone = alone.with_settings(alone.settings)
    shipping = [CheckedFile.shipping(file) for file in cut_around(alone, None).shipped.values()]
    org = Clone(alone, replace(root, encoding=_encoding(request, alone)))
    write_atomically(out, seal(record(org, shipping), key))
    return org


def _chosen_root(request: Request) -> Root:
    _, mounts = read_only_mounts(request)
    names = {split_mount(mount)[0] for mount in request.roots} or set(mounts)
    names.discard(PUBLIC_ID)
    if len(names) != 1:
        raise KbError("A fingerprint file holds one organisation. Name it with --root ID=DIR.")
    folder, origin = mounts[name := names.pop()]
    if folder.is_file():
        raise KbError(f"{folder} is a file. Name the organisation's clone: --root {name}=DIR.")
    root = Root(name, folder, False, False, origin, WorkTree(folder))
    if problem := root_problem(root):
        raise KbError(problem)
    return root


def _encoding(request: Request, alone: Canons) -> str | None:
    """A clone is read with the primary's `legacy_encoding`, but this job needs no primary."""
    folder = alone.primary.path
    with suppress(KbError):
        folder, _ = primary_folder(request)
    return read_settings(WorkTree(folder)).legacy_encoding


def _check_place(out: Path) -> None:
    is_front = fold(out.name) == HOT_FILE or fold(f"{out.parent.as_posix()}/").endswith(
        f"/{FRONT_FOLDER}"
    )
    is_public = any((folder / MANIFEST).is_file() for folder in out.parents)
    if is_front or is_public or any(knowledge_folders_above(out)):
        raise KbError(
            f"{out} could be published from there. Write it at the top of your private canon."
        )
    if out.is_dir() or (out.exists() and out.stat().st_size and not has_signature(out)):
        raise KbError(f"{out} exists, and is no fingerprint file. Remove it, or change --out.")
