"""Which repository a change belongs to, and its state before and after."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, error
from kbpublic.base.git import Repo, hook_environment, repository_key, top_of
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, on_disk
from kbpublic.canon.layout import LAYOUT_FILE, holds_a_canon, names_a_layout
from kbpublic.canon.remembered import announce, request_for_change
from kbpublic.canon.resolver import (
    COMMITTED_TO,
    ORGANISATION_IDS,
    PUBLIC_ID,
    Canons,
    Primary,
    Request,
    primary_folder,
    read_only_mounts,
    resolve,
)
from kbpublic.canon.settings import read_settings
from kbpublic.canon.snapshot import Snapshot, prefix_of
from kbpublic.canon.source import Source
from kbpublic.canon.worktree import WorkTree
from kbpublic.cut.zones import zone_of
from kbpublic.guard.commits.personal import with_personal
from kbpublic.guard.zones import why_misplaced

_ORIGIN = "refs/remotes/origin/"


@dataclass(frozen=True)
class Change:
    """`base` is None before a first commit, and `head` for what is not committed yet."""

    repo: Repo
    prefix: str
    base: str | None
    head: str | None
    before: Canons
    after: Canons
    on_disk: Canons
    in_organisation: bool

    def in_closed_zone(self, path: str) -> Finding | None:
        message = why_misplaced(path, self.in_organisation)
        return error("org-zone", self.after.primary.id, path, message) if message else None


class Repository:
    """The repository being committed to, whatever the config calls primary."""

    def __init__(self, request: Request) -> None:
        by_flag = request.canon is not None
        repo = _repository(_named_primary(request), by_flag)
        self._request = request_for_change(request, repo, in_hook=bool(hook_environment()))
        self._named = _named_primary(self._request)
        self.repo, self.folder = repo, _canon_in(repo, self._named)
        self._prefix = prefix_of(self.folder, self.repo.folder)

    def staged(self) -> Change:
        return self._change(self.repo.commit_id("HEAD"), Snapshot.of_index(self.repo, self._prefix))

    def tracked(self) -> Change:
        return self._change(None, Snapshot.of_index(self.repo, self._prefix))

    def uncommitted(self) -> Change:
        return self._change(self.repo.commit_id("HEAD"), WorkTree(self.folder))

    def since(self, revision: str, until: str = "HEAD") -> Change:
        head = self._commit(until)
        is_new_branch = len(revision) >= 40 and not revision.strip("0")  # As GitHub says it.
        start = self._default_branch(head) if is_new_branch else self._commit(revision)
        base = start and self.repo.fork_point(start, head)
        return self._change(base, Snapshot.of_commit(self.repo, self._prefix, head, base), head)

    def _default_branch(self, head: str) -> str | None:
        """Its last commit, or None if it may itself be the new branch."""
        ours = self.repo.ref_target("HEAD").removeprefix("refs/heads/")
        named = self.repo.ref_target(f"{_ORIGIN}HEAD")
        for branch in (named,) if named else (f"{_ORIGIN}main", f"{_ORIGIN}master"):
            if commit := self.repo.commit_id(branch):
                is_ours = branch == _ORIGIN + ours if ours else commit == head
                return None if is_ours else commit
        return None

    def _commit(self, revision: str) -> str:
        commit = self.repo.commit_id(revision) if revision.strip() else None
        if commit is None:
            raise KbError(
                f"{self.repo.folder} has no commit `{revision}`. In CI, check out the whole "
                "history (fetch-depth: 0)."
            )
        return commit

    def _change(self, base: str | None, source: Source, head: str | None = None) -> Change:
        organisation = self._organisation_root()
        primary = Primary(self.folder, COMMITTED_TO, source, organisation)
        after = announce(resolve(self._request, primary))
        in_organisation = organisation is not None or after.primary.id in ORGANISATION_IDS
        if in_organisation:
            after = with_personal(after, self._named, organisation)
        before = after.with_source(Snapshot.of_commit(self.repo, self._prefix, base))
        with contextlib.suppress(KbError):  # This may be the commit that mends the settings.
            settings = read_settings(before.primary.source)
            before = before.with_settings(settings, self._request.publish_roots)
        on_disk = after.with_source(WorkTree(self.folder))
        return Change(self.repo, self._prefix, base, head, before, after, on_disk, in_organisation)

    def _organisation_root(self) -> Path | None:
        """The read-only root that this repository is, or is a clone or a worktree of."""
        _, mounts = read_only_mounts(self._request)
        folders = [folder for name, (folder, _) in mounts.items() if name != PUBLIC_ID]
        folders = [folder for folder in folders if not folder.is_file()]
        if self.folder in folders:
            return self.folder
        if not folders or self._named == self.folder:
            return None
        ours = _identities(self.repo)
        if self._named is None:
            return self._cloned_root(folders, ours)
        if ours & _identities(Repo.holding(self._named), remotes=False):
            return None
        return next(
            (folder for folder in folders if ours & _identities(Repo.holding(folder))), None
        )

    def _cloned_root(self, folders: list[Path], ours: set[str]) -> Path | None:
        """With no primary named. A canon that was seeded by cloning looks much like a clone."""
        committed = Snapshot.of_commit(self.repo, self._prefix, self.repo.commit_id("HEAD"))
        is_personal = any(zone_of(entry.path, ("personal/",)) for entry in committed.entries)
        itself = _identities(self.repo, remotes=False)
        for folder in folders:
            theirs = Repo.holding(folder)
            if itself == _identities(theirs, remotes=False):
                return folder
            if not is_personal and (ours - itself) & _identities(theirs):
                return folder
        return None


def _identities(repo: Repo | None, remotes: bool = True) -> set[str]:
    if repo is None:
        return set()
    addresses = {str(repo.places().common_folder)}
    if remotes:
        addresses |= {repo.setting("remote.origin.url")[1]} - {""}
    return {repository_key(address, repo.folder) for address in addresses}


def _named_primary(request: Request) -> Path | None:
    """None if nothing names one. The working folder may be anybody's clone."""
    try:
        folder, origin = primary_folder(request)
    except KbError:
        if request.canon is not None:
            raise
        return None
    return None if origin == "working folder" else folder


def locate_repository(named: Path | None, by_flag: bool) -> tuple[Repo, Path]:
    """`named` is the resolver's primary. The repository that comes back runs at its top."""
    repo = _repository(named, by_flag)
    return repo, _canon_in(repo, named)


def _repository(named: Path | None, by_flag: bool) -> Repo:
    hook = hook_environment()
    here = Path.cwd().resolve()
    start = named if named and not hook and (by_flag or not top_of(here)) else here
    top = Path(hook.get("GIT_WORK_TREE", here)).resolve() if "GIT_DIR" in hook else top_of(start)
    if top is None:
        raise KbError(f"{start} is not in a git repository. Run this in your canon's clone.")
    return Repo(top, hook)


def _canon_in(repo: Repo, named: Path | None) -> Path:
    top, here = repo.folder, Path.cwd().resolve()
    if named and named.is_relative_to(top) and top_of(named) in (top, None):
        if not named.is_dir():
            raise KbError(f"The canon {named} is missing. Correct the path.")
        if _is_canon(named):
            return named
    above = [folder for folder in (here, *here.parents) if folder.is_relative_to(top)]
    if nearest := next(filter(names_a_layout, above), None) or next(
        filter(holds_a_canon, above), None
    ):
        return nearest
    for folder in (top / ".cascade-ide", top):
        if (folder / HOT_FILE).is_file():
            return folder
    return _tracked_canon(repo)


def _is_canon(folder: Path) -> bool:
    return holds_a_canon(folder) or (folder / HOT_FILE).is_file()


def _tracked_canon(repo: Repo) -> Path:
    """Hooks run at the top. With the wrong folder for a canon, nothing would seem to ship."""
    names = [item.name for item in repo.index()]
    places = ((name, f"/{name}".lower().find(f"/{KNOWLEDGE}")) for name in names)
    tops = {name.removesuffix(LAYOUT_FILE) for name in names if name.endswith(f"/{LAYOUT_FILE}")}
    tops = {top for top in tops if names_a_layout(on_disk(repo.folder, top))}
    usual = {name[:at] for name, at in places if at >= 0 and not name.startswith(tuple(tops))}
    folders = sorted(tops | usual)
    if len(folders) > 1 and folders[0]:
        raise KbError(
            f"{repo.folder} holds several canons ({', '.join(folders[:3])}). Name one with "
            "--canon DIR."
        )
    return on_disk(repo.folder, folders[0]) if folders else repo.folder
