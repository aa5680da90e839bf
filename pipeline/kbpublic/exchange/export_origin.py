"""Keeps an exported public page the owner's: the guard gives a text to whoever had it first."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from kbpublic.base.git import Repo
from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Canons
from kbpublic.canon.snapshot import Snapshot
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.queries import RootAlone
from kbpublic.exchange.export_target import Target
from kbpublic.guard.copies.fingerprints import file_fingerprint

_UNCOMMITTED = (
    "It is public, but not committed as it is now. The organisation would have the text first, and "
    "the guard would stop you from publishing it. Commit it, then export."
)
_NO_HISTORY = (
    "It is public here but would not be at this path in `{}`, so only git history can show that it "
    "is yours to publish. Keep both canons in git; in a shallow one, run `git fetch --unshallow`."
)


def doubtful_origins(
    canons: Canons, target: Target, files: Mapping[str, Candidate]
) -> Iterator[tuple[Candidate, str]]:
    """The public files that the guard would take for the organisation's after the export."""
    primary = canons.primary
    attachments = [file.path for file in files.values() if not is_markdown(file.path)]
    now, committed = RootAlone(canons, primary, attachments), None
    if repo := Repo.holding(primary.path):
        top, _, _, prefix = repo.places()
        head = Snapshot.of_commit(Repo(top), prefix, repo.commit_id("HEAD"))
        committed = RootAlone(canons, replace(primary, source=head), None)
    has_history = repo and not repo.is_shallow() and not target.repo.is_shallow()
    theirs = RootAlone(canons, replace(target.root, source=target.snapshot), None)
    for path, file in files.items():
        if (public := now.public_content(file.path)) is None:
            continue
        if repo and committed and not _is_committed(repo, committed, file, public):
            yield file, _UNCOMMITTED
        elif not has_history and (path != file.path or not theirs.is_open_path(path)):
            yield file, _NO_HISTORY.format(target.root.id)


def _is_committed(repo: Repo, head: RootAlone, file: Candidate, public: str | bytes) -> bool:
    old = head.public_content(file.path)
    if old is None or not file.is_page:  # Of an attachment, a commit may hold an LFS pointer.
        return old is not None and not any(repo.uncommitted(file.entry.name))
    return file_fingerprint(file.path, public).tokens <= file_fingerprint(file.path, old).tokens


def moment_after(canons: Canons) -> int:
    """Now, or else the first second after the owner's last commit."""
    repo = Repo.holding(canons.primary.path)
    commits = repo.ancestry(["HEAD"]) if repo and repo.commit_id("HEAD") else ()
    earliest = 1 + max((max(c.authored, c.committed) for c in commits), default=0)
    # Waiting puts a squash or a rebase of the branch later too.
    time.sleep(min(1.0, max(0.0, earliest - time.time())))
    return max(int(time.time()), earliest)
