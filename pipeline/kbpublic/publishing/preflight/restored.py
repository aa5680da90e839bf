"""Tells text that a canon put back on purpose from text that a stale one never lost."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from kbpublic.base.errors import KbError
from kbpublic.base.git import Repo
from kbpublic.base.paths import folders_above
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE, read_settings
from kbpublic.canon.snapshot import Snapshot
from kbpublic.cut.model import Cut
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.run import cut_around
from kbpublic.publish.revivals import Piece, Restored, Withdrawal, pieces

# Each commit costs a cut.
_MOST_COMMITS = 50


def heads_of(canons: Canons) -> str:
    """`ID=COMMIT` for each published root in git. It stays in this clone."""
    repos = [(root.id, Repo.holding(root.path)) for root in canons.published]
    return " ".join(f"{name}={repo.commit_id('HEAD')}" for name, repo in repos if repo)


def descend_from(canons: Canons, heads: str) -> bool:
    """Whether every published root has only gained commits since `heads_of` gave these."""
    then = {name: commit for name, _, commit in (head.rpartition("=") for head in heads.split())}
    for root in canons.published:
        if repo := Repo.holding(root.path):
            commit = then.get(root.id)
            if not (commit and repo.commit_id("HEAD") and commit in repo.commit_ids("HEAD")):
                return False
    return bool(then)


def restored_in(canons: Canons, result: Cut) -> Restored | None:
    """None if the primary has no history to ask."""
    repo = Repo.holding(canons.primary.path)
    return partial(_restored, canons, result) if repo and repo.commit_id("HEAD") else None


def _restored(
    canons: Canons, result: Cut, withdrawn: Mapping[Piece, Withdrawal], holders: Collection[str]
) -> set[Piece]:
    """A piece is restored if it began to ship after the mirror lost it.

    Within one second the clocks cannot tell, and it must have begun more often than it was lost.
    """
    paths = {*holders, *(path for each in withdrawn.values() for path in each.paths)}
    for file, decision in result.decisions.items():
        if file.public_path in paths:
            # An attachment comes and goes with the page that refers to it.
            paths |= {file.path, decision.file or file.path}
    restored: set[Piece] = set()
    for root in canons.published:
        since = min(each.time for each in withdrawn.values())
        counts: Counter[Piece] = Counter()
        timely: set[Piece] = set()
        for when, arrived in _arrivals(canons, root, result, paths, set(withdrawn)):
            counts.update(arrived)
            timely |= {piece for piece in arrived if when >= withdrawn[piece].time}
            restored |= {piece for piece in arrived if when > withdrawn[piece].time}
            restored |= {piece for piece in timely if counts[piece] > withdrawn[piece].count}
            if len(restored) == len(withdrawn):
                return restored
            if when < since and timely <= restored:
                break
    return restored


def _arrivals(
    canons: Canons, root: Root, result: Cut, paths: set[str], wanted: set[Piece]
) -> Iterator[tuple[int, set[Piece]]]:
    """When pieces began to ship: in the work tree, then in each commit, the newest first."""
    repo = Repo.holding(root.path)
    head = repo and repo.commit_id("HEAD")
    if not repo or not head:
        return
    folder, _, _, prefix = repo.places()
    top = Repo(folder)

    def held_by(cut: Cut) -> set[Piece]:
        files = [(path, cut.shipped[path].encoded()) for path in paths & cut.shipped.keys()]
        return {piece for file in files for piece in pieces(*file) & wanted}

    @cache
    def shipping(commit: str) -> set[Piece]:
        then = replace(root, source=Snapshot.of_commit(top, prefix, commit))
        earlier = replace(canons, roots=tuple(then if r is root else r for r in canons.roots))
        try:
            settings = read_settings(earlier.primary.source)
            roots = (each.id for each in canons.published)
            return held_by(cut_around(earlier.with_settings(settings, roots), paths))
        except KbError:
            return set(wanted)  # A state that cannot be cut is no proof of a withdrawal.

    dirty = {name.removeprefix(prefix) for name in top.uncommitted(prefix or ".")}
    ignores = {f"{parent}/.gitignore" for parent in folders_above(paths)}
    deciding = {*paths, *ignores, IGNORE_FILE, SETTINGS_FILE}
    if dirty & deciding:
        yield int(time.time()), held_by(result) - shipping(head)
    commits = list(repo.commits_touching(deciding))
    # By the author's time, which a rebase keeps.
    for commit in islice(sorted(commits, key=lambda commit: -commit.authored), _MOST_COMMITS):
        arrived = shipping(commit.id).difference(*map(shipping, commit.parents))
        # A first commit, or a shallow clone's, does not say since when it has had its text.
        yield commit.authored if commit.parents else 0, arrived
