"""Takes pages off each mirror. It cuts nothing, so no state of a canon can hold it up."""

from collections.abc import Callable, Sequence

from kbpublic.base.errors import KbError
from kbpublic.canon.resolver import Canons
from kbpublic.canon.source import FRONT_FOLDER
from kbpublic.canon.typed_paths import places
from kbpublic.publish.remotes import parse_branch
from kbpublic.publish.retraction import Retraction
from kbpublic.publish.run import Outcome, update
from kbpublic.publishing.continuity.journal import mirror_id
from kbpublic.publishing.continuity.store import Store, draft
from kbpublic.publishing.preflight.private_remotes import PrivateRemotes
from kbpublic.publishing.preflight.targets import PUSH_FILE, access_settings, choose_remotes


def retract_from_mirrors(
    canons: Canons,
    paths: Sequence[str],
    typed_remotes: Sequence[str],
    branch: str | None,
    push: bool,
    log: Callable[[str], None],
) -> list[Outcome]:
    branch = None if branch is None else parse_branch(branch)
    remotes = choose_remotes(canons, typed_remotes)
    if not remotes:
        listed = canons.primary.name_of(PUSH_FILE)
        raise KbError(f"No mirror is named. Pass --remote URL, or put its URL in {listed}.")
    job = Retraction({typed: _meanings(canons, typed) for typed in paths}, push)
    access, opener = access_settings(canons), PrivateRemotes(canons).open_for_writing
    outcomes = []
    for remote in remotes:
        log(f"{'Retracting from' if push else 'Comparing with'} {remote.label}...")
        outcomes.append(update(remote, branch, access, opener, job.prepare))
    # After every push, so that a damaged log holds up none.
    for done in outcomes:
        if done.result == "published":
            label, mirror = done.remote.label, mirror_id(done.remote, branch)
            text = f"Retracted from {label}: {len(done.difference.removed):,} removed"
            event = draft("retracted", text, mirror, label, done.commit or "")
            Store(canons.primary.path).record(event)
    return outcomes


def _meanings(canons: Canons, typed: str) -> list[str]:
    if not typed.strip():
        raise KbError("A path is empty. Name a page or a folder, as in plans/2026.md.")
    return [path.removeprefix(FRONT_FOLDER) for _, path in places(canons, typed)]
