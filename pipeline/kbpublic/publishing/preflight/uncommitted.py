"""Uncommitted changes that alter what ships, found by cutting the canons without them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from kbpublic.base.errors import KbError
from kbpublic.base.git import Repo
from kbpublic.base.paths import fold, parents
from kbpublic.canon.gitignore import ignored_by, is_gitignore
from kbpublic.canon.history import History
from kbpublic.canon.imports import IMPORT_LIST, IMPORTS_FILE
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE, read_settings
from kbpublic.canon.snapshot import Snapshot
from kbpublic.canon.source import Entry, Source
from kbpublic.canon.worktree import is_listed
from kbpublic.cut.model import Cut
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.run import cut_if_possible
from kbpublic.guard.accepted import ACCEPTED_FILE
from kbpublic.guard.context import EXPORT_LIST
from kbpublic.publish.stops import ALLOW_DIRTY, Stop

# These let text past the guard, and leave no trace in the slice.
_REVIEWS = (ACCEPTED_FILE, IMPORTS_FILE, IMPORT_LIST, EXPORT_LIST)


class _Committed(Source):
    """The work tree with its changes undone. Clean files keep what git's filters made of them."""

    def __init__(self, root: Root, repo: Repo) -> None:
        self.label = root.source.label
        self._disk = root.source
        folder, _, _, prefix = repo.places()
        top = Repo(folder)
        self._head = Snapshot.of_commit(top, prefix, repo.commit_id("HEAD"))
        self.has_other_folders = self._head.layout != root.source.layout
        self.layout = self._head.layout = root.source.layout
        above = (f"{parent}/.gitignore" for parent in parents(prefix))
        changed = top.uncommitted(prefix or ".", ".gitignore", *above)
        self.dirty = {self._head.path_of(name.rstrip("/")) for name in changed}

    def is_dirty(self, path: str) -> bool:
        """git names only the folder of a repository inside this one."""
        return path in self.dirty or not self.dirty.isdisjoint(parents(path))

    @cached_property
    def entries(self) -> list[Entry]:
        kept = [entry for entry in self._disk.entries if not self.is_dirty(entry.path)]
        return sorted([*kept, *self._restored], key=lambda entry: (entry.path, entry.name))

    @cached_property
    def ignored(self) -> frozenset[str]:
        if not any(map(is_gitignore, self.dirty)):
            return self._disk.ignored
        files = [e for e in self._head.entries if is_gitignore(e.path) and e.kind == "file"]
        committed = {entry.name: self._head.read(entry) for entry in files}
        names = ignored_by(committed, (entry.name for entry in self._head.entries))
        return self._disk.ignored | {self._head.path_of(name) for name in names}

    def own_name(self, name: str) -> str:
        return self._head.own_name(name)

    def history(self) -> History | None:
        return self._head.history()

    @cached_property
    def _restored(self) -> set[Entry]:
        return {
            entry
            for entry in self._head.entries
            if is_listed(entry.path) and self.is_dirty(entry.path)
        }

    def _bytes(self, entry: Entry) -> bytes:
        return (self._head if entry in self._restored else self._disk).read(entry)


def outside_git(canons: Canons) -> list[str]:
    return [root.id for root in canons.published if Repo.holding(root.path) is None]


def uncommitted_stop(canons: Canons, result: Cut) -> Stop | None:
    repos = [(root, Repo.holding(root.path)) for root in canons.published]
    sources = {root.id: _Committed(root, repo) for root, repo in repos if repo}
    changed = {name: source for name, source in sources.items() if source.dirty}
    files = sorted(set(_culprits(canons, result, changed))) if changed else []
    if not files:
        return None
    message = (
        "These have uncommitted changes that alter what would ship. Commit them, or publish them "
        f"as they are with {ALLOW_DIRTY}."
    )
    files = [(root, canons.name_of(root, path)) for root, path in files]
    paths = [path if root == canons.primary.id else f"{root}:{path}" for root, path in files]
    return Stop("uncommitted", message, paths, ALLOW_DIRTY)


def _culprits(
    canons: Canons, result: Cut, changed: dict[str, _Committed]
) -> Iterator[tuple[str, str]]:
    if primary := changed.get(canons.primary.id):
        reviews = {fold(path) for path in _REVIEWS}
        yield from ((canons.primary.id, path) for path in primary.dirty if fold(path) in reviews)
        if not _has_same_settings(primary, canons):
            dirty = [path for path in primary.dirty if path in primary.layout.mkdocs_paths]
            dirty += [SETTINGS_FILE] if SETTINGS_FILE in primary.dirty or not dirty else []
            yield from ((canons.primary.id, path) for path in dirty)
    for root, source in changed.items():
        # Both cuts read today's folders, so they cannot show what another `docs_dir` lets out.
        if source.has_other_folders:
            naming = {SETTINGS_FILE, *source.layout.mkdocs_paths}
            yield from ((root, path) for path in source.dirty & naming)
    roots = tuple(replace(root, source=changed.get(root.id, root.source)) for root in canons.roots)
    before = cut_if_possible(replace(canons, roots=roots), None).shipped
    versions = [{p: v.encoded() for p, v in side.items()} for side in (before, result.shipped)]
    differing = {path for path, _ in versions[0].items() ^ versions[1].items()}
    files = [side[path].file for side in (before, result.shipped) for path in differing & set(side)]
    paths = {file.path for file in files}
    named = [
        (root, path)
        for root, source in changed.items()
        for path in (source.dirty if differing else ())
        if path in paths or fold(path) == IGNORE_FILE or is_gitignore(path)
    ]
    yield from named or [(file.root, file.path) for file in files]


def _has_same_settings(committed: Source, canons: Canons) -> bool:
    try:
        return read_settings(committed) == canons.settings
    except KbError:
        return False
