"""The roots that a clone remembers, with which the guard compares when it is given none."""

import json
import logging
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_atomically
from kbpublic.base.git import Repo
from kbpublic.base.regex import regex
from kbpublic.canon.config import read_config
from kbpublic.canon.resolver import (
    CHANGE_REMEMBERED,
    DEFAULT_PRIMARY_ID,
    PUBLIC_ID,
    REMEMBERED,
    Canons,
    Primary,
    Request,
    config_file,
    locate,
    read_only_mounts,
    split_mount,
)

VERSION = 1
HOOK_MARK = "# Written by `kbpublic hook install`."
NOTICES = logging.getLogger("kbpublic.notices")

_ARGUMENTS = regex(r"-m kbpublic check --staged(.*) && exit$", re.MULTILINE)


@dataclass(frozen=True)
class Remembered:
    """As the flags name them, with absolute paths. `publish_roots` is for judging commits only."""

    config: str | None = None
    roots: tuple[str, ...] = ()
    publish_roots: tuple[str, ...] = ()

    @classmethod
    def of(cls, request: Request) -> "Remembered":
        config, (_, mounts) = config_file(request), read_only_mounts(request)
        typed = dict.fromkeys(split_mount(mount)[0] for mount in request.roots)
        roots = tuple(f"{name}={mounts[name][0].as_posix()}" for name in typed)
        return cls(config[0].as_posix() if config else None, roots, request.publish_roots)

    def mounts(self) -> dict[str, Path]:
        """Reads the config afresh, so that its edits count."""
        try:
            listed = read_config(Path(self.config)).read_only if self.config else {}
        except KbError as problem:
            raise KbError(f"{problem} This clone remembers it. {CHANGE_REMEMBERED}") from None
        return listed | {name: Path(path) for name, path in map(split_mount, self.roots)}


def recall(repo: Repo) -> Remembered:
    """Until there is a file, the hook that 0.1.0 installed tells."""
    file = _file(repo)
    if not file.exists():
        return in_old_hook(repo)
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] != VERSION:
            raise KbError(f"{file} is from a newer kbpublic. Upgrade it. {CHANGE_REMEMBERED}")
        config = None if stored["config"] is None else os.fspath(stored["config"])
        roots, published = (tuple(map(os.fspath, stored[k])) for k in ("roots", "publish_roots"))
    except (ValueError, KeyError, TypeError):
        raise KbError(f"{file} is damaged. {CHANGE_REMEMBERED}") from None
    return Remembered(config, roots, published)


def remember(repo: Repo, roots: Remembered) -> bool:
    """Returns whether that changed the file. To forget is to remember nothing."""
    file = _file(repo)
    content = json.dumps({"version": VERSION, **vars(roots)}, indent=1).encode() + b"\n"
    if file.is_file() and file.read_bytes() == content:
        return False
    file.parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically(file, content)
    return True


def in_old_hook(repo: Repo) -> Remembered:
    """The hook of 0.1.0 has its roots on its command line."""
    hooks = repo.git_path("hooks")
    for hook in (hooks / "pre-commit", hooks / "pre-commit.legacy"):
        script = os.fsdecode(hook.read_bytes()) if hook.is_file() else ""
        if HOOK_MARK in script and (found := _ARGUMENTS.search(script)):
            given = defaultdict(list)
            for flag, value in pairwise(shlex.split(found[1])):
                given[flag].append(value)
            config = next(iter(given["--config"]), None)
            return Remembered(config, tuple(given["--root"]), tuple(given["--publish-root"]))
    return Remembered()


def names_an_organisation(ids: Iterable[str]) -> bool:
    return any(name != PUBLIC_ID for name in ids)


def with_remembered(canons: Canons) -> Canons:
    """Adds the remembered roots to canons that have no organisation. It never publishes them."""
    primary = canons.primary
    if canons.organisations or (repo := Repo.holding(primary.path)) is None:
        return canons
    # The organisation's clone remembers the personal canon, which is no organisation, for its hook.
    skipped = {DEFAULT_PRIMARY_ID, *(root.id for root in canons.read_only)}
    mounts = tuple(
        (name, path)
        for name, path in recall(repo).mounts().items()
        if name not in skipped and not _is_same_canon(repo, path)
    )
    if not mounts:
        return canons
    itself = Primary(primary.path, primary.origin, primary.source)
    found = locate(Request(remembered=mounts), itself).read_only
    added = [
        replace(root, published=False, compared_only=True)
        for root in found
        if root.origin == REMEMBERED
    ]
    return replace(canons, roots=(*canons.roots, *added))


def request_for_change(request: Request, repo: Repo, in_hook: bool) -> Request:
    """Judges a change as with the remembered flags typed out, for that publishes nothing.

    A hook takes them even beside other roots, which the committer's environment may name.
    """
    _, given = read_only_mounts(request)
    if names_an_organisation(given) and not in_hook:
        return request
    known = recall(repo)
    mounts = known.mounts()
    published = (name for name in known.publish_roots if name.casefold() in mounts)
    typed = {split_mount(mount)[0] for mount in request.roots}
    return replace(
        request,
        config=request.config if config_file(request) else known.config,
        publish_roots=(*request.publish_roots, *published),
        remembered=tuple((name, path) for name, path in mounts.items() if name not in typed),
    )


def announce(canons: Canons) -> Canons:
    if ids := [root.id for root in canons.organisations if root.origin == REMEMBERED]:
        NOTICES.warning("Comparing with the roots that this clone remembers: %s.", ", ".join(ids))
    return canons


def _file(repo: Repo) -> Path:
    """One for all worktrees, as the hooks are."""
    return repo.places().common_folder / "kbpublic" / "roots.json"


def _is_same_canon(repo: Repo, folder: Path) -> bool:
    """In any worktree: the organisation's own clone is not compared with itself."""
    other = Repo.holding(folder) if folder.is_dir() else None
    if other is None:
        return False
    ours, theirs = repo.places(), other.places()
    return (ours.common_folder, ours.prefix) == (theirs.common_folder, theirs.prefix)
