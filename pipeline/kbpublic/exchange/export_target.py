"""The clone that an export goes to, as its default branch has it."""

import itertools
import time
from dataclasses import dataclass
from functools import cached_property

from kbpublic.base.errors import KbError
from kbpublic.base.git import Repo
from kbpublic.base.git.branching import Branching
from kbpublic.base.git.repo import FILE, Item
from kbpublic.base.paths import KNOWLEDGE, fold, folders_above, parents
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.snapshot import Snapshot
from kbpublic.markdown.targets import PathSet


@dataclass(frozen=True)
class Target:
    root: Root
    repo: Branching
    prefix: str
    base: str
    base_commit: str

    @classmethod
    def of(cls, canons: Canons, name: str) -> "Target":
        root = canons.named(name, "--to")
        place = f"--to names `{root.id}` ({root.path})"
        if root not in canons.organisations:
            raise KbError(f"{place}, which is no organisation's canon. Name the group's root.")
        if root.is_sealed:
            raise KbError(f"{place}, which is a fingerprint file. Mount a clone to export to.")
        if (holding := Repo.holding(root.path)) is None:
            raise KbError(f"{place}, which is not in a git repository. Mount a clone to export to.")
        top, _, common, prefix = holding.places()
        if (ours := Repo.holding(canons.primary.path)) and ours.places().common_folder == common:
            raise KbError(f"{place}, which shares your canon's repository. Mount its own clone.")
        repo = Branching(top)
        if (base := repo.default_branch()) is None:
            raise KbError(f"{place}, which has no commit to branch from. Make a first one there.")
        target = cls(root, repo, prefix, *base)
        if prefix and not any(path.startswith(KNOWLEDGE) for path in target._items):
            raise KbError(f"{place}, which is not in {base[0]} of {top}. Commit it there first.")
        return target

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.of_commit(self.repo, self.prefix, self.base_commit)

    @cached_property
    def _items(self) -> dict[str, Item]:
        items = self.repo.tree(self.base_commit)
        return {self.snapshot.path_of(item.name): item for item in items}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {fold(name): name for path in self._items for name in (*parents(path), path)}

    @cached_property
    def _folders(self) -> set[str]:
        return folders_above(self._items)

    @cached_property
    def paths(self) -> PathSet:
        return PathSet(self._items)

    def content(self, path: str) -> bytes | None:
        item = self._items.get(path)
        return self.repo.blob(item.blob) if item and item.mode.startswith(FILE) else None

    def name_of(self, path: str) -> str:
        known = self._items.get(path)
        return known.name if known else self.prefix + self.snapshot.layout.name(path)

    def obstacle(self, path: str) -> str | None:
        """What a file at this path would destroy, or clash with on Windows and macOS."""
        if path in self._folders:
            return f"{path} as a folder"
        for name in (*parents(path), path):
            item = self._items.get(name)
            if item and (name != path or not item.mode.startswith(FILE)):
                return f"{name} as {'a file, ' * (name != path)}a symlink or a submodule"
            if not item and name not in self._folders and fold(name) in self._spellings:
                return f"{self._spellings[fold(name)]}, which differs only in case"
        return None

    def free_branch(self, wanted: str | None) -> str:
        taken = {fold(name) for each in self.repo.branch_names() for name in (*parents(each), each)}
        if wanted is None:
            stem = f"export-{time.strftime('%Y-%m-%d')}"
            names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
            return next(name for name in names if name not in taken)
        if not self.repo.is_branch_name(wanted):
            raise KbError(f"git takes no branch called `{wanted}`. Give --branch another name.")
        if fold(wanted) in taken:
            raise KbError(f"`{self.root.id}` has a branch `{wanted}`. Give --branch a new name.")
        return wanted
