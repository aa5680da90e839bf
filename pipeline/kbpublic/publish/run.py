"""One slice to one mirror: a single commit on its tip, pushed without force."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from kbpublic.base.errors import KbError
from kbpublic.base.git import GitError
from kbpublic.base.git.transfer import Settings
from kbpublic.base.paths import KNOWLEDGE
from kbpublic.publish.addresses import wishes, without_redirects
from kbpublic.publish.branch import Branch
from kbpublic.publish.difference import Difference, compare
from kbpublic.publish.remotes import Remote
from kbpublic.publish.revivals import Restored, retracted_stop, revived_stop
from kbpublic.publish.scratch import Scratch, scratch_for
from kbpublic.publish.stops import OVERTAKEN, OVERWRITE, Stop, find_revivals, find_stops
from kbpublic.slice.manifest import MANIFEST, manifest_of, path_hash
from kbpublic.slice.model import Slice

Result = Literal["published", "unchanged", "ready", "stopped", "failed"]
Opener = Callable[[Scratch, str | None], Branch]

_ATTEMPTS = 5


@dataclass(frozen=True)
class Job:
    """`open_branch` may refuse a mirror. `held` is for a stop that was found in the canon.

    `last_commits` has each mirror's tip as this clone last left it. `restored` asks the
    canons' history; without it, only `last_commits` can tell a stale clone. `continued` are the
    mirrors whose last slice from this clone came from ancestors of what is checked out.
    """

    public: Slice
    branch: str | None
    push: bool
    overrides: Collection[str] = ()
    held: bool = False
    access: Settings = ()
    open_branch: Opener = Branch
    last_commits: Mapping[Remote, str] = field(default_factory=dict)
    restored: Restored | None = None
    continued: Collection[Remote] = ()


@dataclass
class Outcome:
    """`ready` is a dry run's word for a commit that --push would make."""

    remote: Remote
    result: Result = "failed"
    branch: str | None = None
    commit: str | None = None
    difference: Difference = field(default_factory=lambda: Difference([], [], []))
    stops: list[Stop] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None

    @property
    def is_complete(self) -> bool:
        return self.result in ("published", "unchanged")

    def to_json(self) -> dict[str, object]:
        return {
            "remote": self.remote.label,
            "name": self.remote.name,
            "branch": self.branch,
            "result": self.result,
            "commit": self.commit,
            **self.difference.to_json(),
            "stops": [stop.to_json() for stop in self.stops],
            "notes": self.notes,
            "error": self.error,
        }


# From the branch, and whether its manifest changed during this run, to the commit to push. None
# means that the outcome is settled without one.
Prepare = Callable[[Branch, Outcome, bool], str | None]


def publish_to(remote: Remote, job: Job) -> Outcome:
    return update(remote, job.branch, job.access, job.open_branch, partial(_prepare, job))


def update(
    remote: Remote, branch: str | None, access: Settings, open_branch: Opener, prepare: Prepare
) -> Outcome:
    """A failure is an outcome, so that it does not stop the other remotes."""
    outcome = Outcome(remote, branch=branch)
    try:
        with scratch_for(remote, access) as git:
            _push(git, open_branch, prepare, outcome)
    except (KbError, OSError) as problem:
        outcome.result, outcome.commit, outcome.error = "failed", None, remote.redact(str(problem))
    return outcome


def _push(git: Scratch, open_branch: Opener, prepare: Prepare, outcome: Outcome) -> None:
    branch = open_branch(git, outcome.branch)
    first = branch.manifest
    for _ in range(_ATTEMPTS):
        commit = prepare(branch, outcome, branch.manifest != first)
        if commit is None:
            return
        try:
            branch.push(commit)
        except GitError as refusal:
            try:
                again = open_branch(git, branch.name)
            except GitError:
                raise refusal from None
            has_moved = (again.tip, again.exists) != (branch.tip, branch.exists)
            if not has_moved and (branch.tip or not git.switch_to_sha256(branch.name)):
                raise
            # The same tip means that the push arrived, and only its answer was lost.
            if again.tip != commit:
                branch = again
                continue
        outcome.result, outcome.commit = "published", commit
        return
    raise KbError(f"The mirror moved during each of {_ATTEMPTS} attempts. Run this again.")


def _prepare(job: Job, branch: Branch, outcome: Outcome, overtaken: bool) -> str | None:
    published = branch.published(job.public)
    difference = compare(published, job.public)
    stops = list(find_stops(branch, published, job.public, difference))
    if OVERWRITE not in job.overrides:
        stops += retracted_stop(branch, published, job.public)
        told = {path for stop in stops if stop.flag == OVERWRITE for path in stop.paths}
        stops += _revivals(job, branch, outcome.remote, published, told)
    stops += [OVERTAKEN] if overtaken and difference else []
    outcome.branch, outcome.difference = branch.name, difference
    outcome.stops = [stop for stop in stops if stop.flag not in job.overrides]
    outcome.notes = _notes(branch, published.keys() | job.public.files.keys())
    if outcome.stops or job.held:
        outcome.result = "stopped" if all(stop.flag for stop in outcome.stops) else "failed"
        return None

    present = published | (branch.read([MANIFEST]) if branch.manifest else {})
    contents = {path: file.content for path, file in job.public.files.items()}
    retracted = branch.retracted - set(map(path_hash, contents))
    asked = wishes(job.public.files.values(), job.public) if retracted else ()
    retracted = retracted.difference(*(wish.places for wish in asked))
    manifest = manifest_of(job.public.keeping_old_names(branch.may_redirect), retracted)
    contents[MANIFEST] = replace(
        manifest, design=without_redirects(manifest.design, retracted)
    ).dump()
    writes = {path: new for path, new in contents.items() if present.get(path) != new}
    # `kbpublic site` forgives a mirror its CRLF, so that alone is worth no commit.
    is_current = not difference and all(
        present.get(path, b"").replace(b"\r\n", b"\n") == new for path, new in writes.items()
    )
    if is_current and branch.exists:
        outcome.result, outcome.commit = "unchanged", branch.tip
        return None
    if not job.push:
        outcome.result = "ready"
        return None
    return branch.tip if is_current else branch.commit(writes, difference.removed)


def _revivals(
    job: Job, branch: Branch, remote: Remote, published: Mapping[str, bytes], told: Collection[str]
) -> Iterable[Stop]:
    last = job.last_commits.get(remote)
    earlier = branch.manifest_at(last) if last else None
    if remote in job.continued and earlier == branch.manifest:
        return ()
    if earlier and not job.restored:
        return find_revivals(earlier, branch.manifest, job.public)
    return revived_stop(branch, published, job.public, job.restored, told)


def _notes(branch: Branch, ours: Collection[str]) -> list[str]:
    notes = []
    if branch.default not in (None, branch.name):
        start = "" if branch.exists else f", where the new `{branch.name}` starts"
        notes.append(f"The mirror's default branch is `{branch.default}`{start}.")
    if branch.unborn_default not in (None, branch.name):
        notes.append(
            f"The mirror's default branch, `{branch.unborn_default}`, is empty. Clone it with "
            f"`git clone --branch {branch.name}`."
        )
    if branch.manifest is None and any(path in branch.kinds for path in ours):
        notes.append(f"The mirror has no {MANIFEST} yet, so its pages are adopted.")
    if own := [path for path in branch.kinds if path.startswith(KNOWLEDGE) and path not in ours]:
        others = f" and {len(own) - 3:,} more" if len(own) > 3 else ""
        notes.append(f"The mirror's own files under knowledge/ stay: {', '.join(own[:3])}{others}.")
    return notes
