"""Which repository a change belongs to, and its state before and after."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from kbpublic.canon.resolver import (
    PUBLIC_ID,
    Canons,
    Primary,
    Request,
    primary_folder,
    read_only_mounts,
    resolve,
)
from kbpublic.canon.settings import read_settings
from kbpublic.canon.snapshot import Snapshot
from kbpublic.canon.source import Source
from kbpublic.canon.worktree import WorkTree
from kbpublic.errors import KbError
from kbpublic.git import Repo, hook_environment, repository_key
from kbpublic.paths import HOT_FILE, KNOWLEDGE, from_disk

# The ids that people give the organisation's canon when it is their primary.
_ORGANISATION_IDS = ("group", "org")


@dataclass(frozen=True)
class Change:
    repo: Repo
    prefix: str
    before: Canons
    after: Canons
    on_disk: Canons
    in_organisation: bool


class Repository:
    """The repository being committed to, whatever the config calls primary."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._named = _named_primary(request)
        self.repo, self.folder = _find(request, self._named)
        inside = self.folder.relative_to(self.repo.folder).as_posix()
        self._prefix = "" if inside == "." else f"{from_disk(inside)}/"

    def staged(self) -> Change:
        return self._change(self.repo.commit_id("HEAD"), Snapshot.of_index(self.repo, self._prefix))

    def uncommitted(self) -> Change:
        return self._change(self.repo.commit_id("HEAD"), WorkTree(self.folder))

    def since(self, revision: str) -> Change:
        head = self._commit("HEAD")
        after = Snapshot.of_commit(self.repo, self._prefix, head)
        if len(revision) >= 40 and not revision.strip("0"):  # GitHub's base for a first push.
            return self._change(None, after)
        start = self._commit(revision)
        base = self.repo.text("merge-base", start, head, ok=(0, 1))
        return self._change(base or start, after)

    def _commit(self, revision: str) -> str:
        commit = self.repo.commit_id(revision) if revision.strip() else None
        if commit is None:
            raise KbError(
                f"{self.repo.folder} has no commit `{revision}`. In CI, check out the whole "
                "history (fetch-depth: 0)."
            )
        return commit

    def _change(self, base: str | None, source: Source) -> Change:
        organisation = self._organisation_root()
        primary = Primary(self.folder, "this repository", source, organisation)
        after = resolve(self._request, primary)
        before = _with_source(after, Snapshot.of_commit(self.repo, self._prefix, base))
        with contextlib.suppress(KbError):  # This may be the commit that mends the settings.
            settings = read_settings(before.primary.source)
            by_flag = [name.casefold() for name in self._request.publish_roots]
            published = (before.primary.id, *settings.publish_roots, *by_flag)
            roots = tuple(replace(root, published=root.id in published) for root in before.roots)
            before = Canons(roots, settings, before.config)
        on_disk = _with_source(after, WorkTree(self.folder))
        in_organisation = organisation is not None or after.primary.id in _ORGANISATION_IDS
        return Change(self.repo, self._prefix, before, after, on_disk, in_organisation)

    def _organisation_root(self) -> Path | None:
        """The read-only root that this repository is, or is a clone or a worktree of."""
        _, mounts = read_only_mounts(self._request)
        folders = [folder for name, (folder, _) in mounts.items() if name != PUBLIC_ID]
        if self.folder in folders:
            return self.folder
        # A canon that was seeded by cloning has the same remotes, so in doubt it is personal.
        if not folders or self._named in (None, self.folder):
            return None
        ours = _identities(self.repo)
        if self._named and ours & _identities(Repo.holding(self._named), remotes=False):
            return None
        return next(
            (folder for folder in folders if ours & _identities(Repo.holding(folder))), None
        )


def _identities(repo: Repo | None, remotes: bool = True) -> set[str]:
    if repo is None:
        return set()
    addresses = {repo.text("rev-parse", "--git-common-dir")}
    if remotes:
        addresses |= {repo.text("config", "remote.origin.url", ok=(0, 1))} - {""}
    return {repository_key(address, repo.folder) for address in addresses}


def _with_source(canons: Canons, source: Source) -> Canons:
    return replace(canons, roots=(replace(canons.primary, source=source), *canons.read_only))


def _named_primary(request: Request) -> Path | None:
    try:
        return primary_folder(request)[0]
    except KbError:
        if request.canon is not None:
            raise
        return None


def _find(request: Request, named: Path | None) -> tuple[Repo, Path]:
    """The repository, to be run at its top, and the canon's folder in it."""
    hook = hook_environment()
    here = Path.cwd().resolve()
    start = named if named and request.canon is not None and not hook else here
    if not hook and named and not _top_of(start):
        start = named
    top = Path(hook.get("GIT_WORK_TREE", here)).resolve() if "GIT_DIR" in hook else _top_of(start)
    if top is None or not start.is_dir():
        raise KbError(f"{start} is not in a git repository. Run this in your canon's clone.")
    if named and named.is_relative_to(top) and _top_of(named) in (top, None):
        return Repo(top, hook), named
    places = [folder for folder in (here, *here.parents) if folder.is_relative_to(top)]
    folder = next((place for place in places if (place / KNOWLEDGE).is_dir()), None)
    beside = top / ".cascade-ide"
    return Repo(top, hook), folder or (beside if (beside / HOT_FILE).is_file() else top)


def _top_of(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), None)
