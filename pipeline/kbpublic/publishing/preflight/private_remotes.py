"""A private canon is never taken for a mirror: publishing to it would delete its private pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.git import GitError, Repo, repository_key, top_of
from kbpublic.base.paths import KNOWLEDGE, fold
from kbpublic.canon.layout import LAYOUT_FILE
from kbpublic.canon.resolver import PUBLIC_ID, Canons
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.source import FRONT_FOLDER
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.zones import HARD_ZONES, zone_of
from kbpublic.publish.branch import Branch
from kbpublic.publish.scratch import Scratch
from kbpublic.slice.manifest import MANIFEST

_MIRROR_NAME = re.compile(r"public|^mirror$|pages", re.IGNORECASE)
_FIX = "Publish to a repository of its own."


@dataclass
class _Clone:
    id: str
    folder: Path

    @cached_property
    def repo(self) -> Repo | None:
        return Repo.holding(self.folder) if self.folder.is_dir() else None

    @cached_property
    def places(self) -> set[Path]:
        return {self.folder, *(self.repo.places()[:3] if self.repo else ())}

    @cached_property
    def history(self) -> set[str]:
        """Of HEAD alone: a canon that has fetched its mirror holds those commits too."""
        if self.repo is None or self.repo.commit_id("HEAD") is None:
            return set()
        return set(self.repo.commit_ids("HEAD"))

    def remotes_at(self, keys: set[str]) -> set[str]:
        return {name for name, key in self._remotes() if key in keys}

    def _remotes(self) -> Iterator[tuple[str, str]]:
        if self.repo is None:
            return
        top = top_of(self.folder) or self.folder
        for setting, url in self.repo.settings(r"^remote\..*\.(push)?url$"):
            name = setting.removeprefix("remote.").rpartition(".")[0]
            rewritten = self.repo.rewritten(url) if url else ""
            yield from ((name, repository_key(form, top)) for form in {url, rewritten} if form)


class PrivateRemotes:
    def __init__(self, canons: Canons) -> None:
        folders = canons.config.named | {root.id: root.path for root in canons.roots}
        clones = [_Clone(name, folder) for name, folder in folders.items()]
        is_public = {PUBLIC_ID} - {canons.primary.id}
        self._private = [clone for clone in clones if clone.id not in is_public]
        self._public = [clone for clone in clones if clone.id in is_public]

    def open_for_writing(self, git: Scratch, wanted: str | None) -> Branch:
        if any(git.remote.folder in clone.places for clone in self._public):
            raise KbError(
                f"Refused: this is the read-only root `{PUBLIC_ID}`. Publish to the repository "
                "that it was cloned from."
            )
        return self.open_branch(git, wanted)

    def open_branch(self, git: Scratch, wanted: str | None) -> Branch:
        remote = git.remote
        for clone in self._private:
            if remote.folder in clone.places:
                raise KbError(f"Refused: this is the private canon `{clone.id}`. {_FIX}")
        rewritten = git.rewritten(remote.url)
        keys = {remote.key, repository_key(rewritten, Path())}
        tied = [(clone, name) for clone in self._private for name in clone.remotes_at(keys)]
        is_mounted = any(
            remote.folder in clone.places or clone.remotes_at(keys) for clone in self._public
        )
        try:
            branch = Branch(git, wanted)
        except GitError:
            if not is_mounted:
                _refuse_canon_remotes(tied, has_pages=False)
            raise
        self._refuse_by_content(branch, is_mounted)
        if not is_mounted and MANIFEST not in branch.kinds:
            _refuse_canon_remotes(tied, any(path.startswith(KNOWLEDGE) for path in branch.kinds))
        return branch

    def _refuse_by_content(self, branch: Branch, is_mounted: bool) -> None:
        """A canon can start as a clone of a mirror, so shared history alone does not settle it."""
        is_known = is_mounted or MANIFEST in branch.kinds
        holds_private = any(map(_is_private, branch.kinds))
        for clone in self._private if holds_private or not is_known else ():
            if not clone.history.isdisjoint(branch.history):
                raise KbError(
                    f"Refused: it shares history with the private canon `{clone.id}`. {_FIX} If "
                    "the canon began as a clone of this mirror, mount a clone of the mirror with "
                    "--root public=DIR."
                )
        for path in (IGNORE_FILE, SETTINGS_FILE, LAYOUT_FILE):
            if path in branch.kinds and MANIFEST not in branch.kinds:
                raise KbError(
                    f"Refused: it holds {path}, as only a private canon does. {_FIX} If it is the "
                    "mirror, delete that file there."
                )


def _refuse_canon_remotes(tied: list[tuple[_Clone, str]], has_pages: bool) -> None:
    """Pages with a history of their own are an old mirror's. An empty remote has only its name."""
    for clone, name in tied:
        if not _MIRROR_NAME.search(name) and (name == "origin" or not has_pages):
            raise KbError(
                f"Refused: this is the remote `{name}` of the private canon `{clone.id}`. {_FIX} "
                "If it is the mirror, rename that remote to `public`."
            )


def _is_private(path: str) -> bool:
    is_control = fold(path).startswith((f"{KNOWLEDGE}public-kb.", LAYOUT_FILE, FRONT_FOLDER))
    return is_control or zone_of(path, HARD_ZONES) is not None
