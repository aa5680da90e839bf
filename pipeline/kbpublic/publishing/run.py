"""Takes an approved slice to each mirror, and keeps the journal of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from kbpublic.base.errors import KbError
from kbpublic.publish.branch import Branch
from kbpublic.publish.remotes import Remote, parse_branch
from kbpublic.publish.run import Job, Outcome, publish_to, update
from kbpublic.publish.stops import ALLOW_DIRTY, Stop
from kbpublic.publishing.continuity.journal import Journal, mirror_id
from kbpublic.publishing.continuity.store import Store
from kbpublic.publishing.preflight.checkout import checkout_stops
from kbpublic.publishing.preflight.private_remotes import PrivateRemotes
from kbpublic.publishing.preflight.restored import descend_from, heads_of, restored_in
from kbpublic.publishing.preflight.targets import PUSH_FILE, access_settings, choose_remotes
from kbpublic.publishing.preflight.uncommitted import outside_git, uncommitted_stop
from kbpublic.session import Review, Session
from kbpublic.slice.manifest import refuse_group_slice

_PARKED = Stop("parked", "Publishing is parked. `kbpublic status --resume` allows it.", [], None)


@dataclass
class Publication:
    """One run of `publish`. `stops` are the canon's, and each mirror's own are in its outcome."""

    session: Session
    push: bool
    strict: bool
    overrides: Collection[str]
    log: Callable[[str], None]
    review: Review | None = None
    stops: list[Stop] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)

    def run(self, typed: Sequence[str], branch: str | None) -> None:
        canons = self.session.canons()
        refuse_group_slice(canons.primary.path)
        branch = None if branch is None else parse_branch(branch)
        remotes = choose_remotes(canons, typed)
        if not remotes:
            listed = canons.primary.name_of(PUSH_FILE)
            raise KbError(f"No mirror is named. Pass --remote URL, or put its URL in {listed}.")
        store = Store(canons.primary.path)
        if store.state().parked:
            self.stops.append(_PARKED)
        elif not self.push:
            self._publish(remotes, branch, store, None)
        else:
            # The review comes after the wait: an earlier one could undo a newer publish.
            with store.publishing(lambda: self.log("Waiting for another publish of this canon...")):
                if store.state().parked:
                    self.stops.append(_PARKED)
                    return
                with (journal := Journal(store, remotes, branch)).started():
                    self._publish(remotes, branch, store, journal)

    def _publish(
        self, remotes: list[Remote], branch: str | None, store: Store, journal: Journal | None
    ) -> None:
        self.log("Cutting and checking for leaks...")
        unread: dict[Remote, Outcome] = {}
        read = partial(_read_mirrors, remotes, branch, unread)
        review = self.review = self.session.review_for_mirrors(read, self.log, self.strict)
        if review.approved is None:
            if journal:
                journal.blocked()
            return
        canons, state = review.canons, store.state()
        for root in outside_git(canons):
            self.log(f"`{root}` is not in git, so its files ship as they are on disk.")
        self.stops += (
            s for s in checkout_stops(canons, review.cut) if s.flag not in self.overrides
        )
        if ALLOW_DIRTY not in self.overrides and (stop := uncommitted_stop(canons, review.cut)):
            self.stops.append(stop)
        job = Job(
            review.approved,
            branch,
            self.push,
            self.overrides,
            held=bool(self.stops),
            access=access_settings(canons),
            open_branch=PrivateRemotes(canons).open_for_writing,
            last_commits={remote: state.commit_of(mirror_id(remote, branch)) for remote in remotes},
            restored=restored_in(canons, review.cut),
            continued=[
                remote
                for remote in remotes
                if descend_from(canons, state.heads_of(mirror_id(remote, branch)))
            ],
        )
        # No commit stands for a slice with uncommitted changes.
        heads = "" if ALLOW_DIRTY in self.overrides else heads_of(canons)
        for remote in remotes:
            self.log(f"{'Publishing to' if self.push else 'Comparing with'} {remote.label}...")
            self.outcomes.append(unread.get(remote) or publish_to(remote, job))
            if journal:
                journal.ended(self.outcomes[-1], job.public, self.stops, heads)


def _read_mirrors(
    remotes: list[Remote], branch: str | None, unread: dict[Remote, Outcome], review: Review
) -> list[dict[str, bytes]]:
    """A mirror that cannot be read goes into `unread`, and is sent nothing."""
    found: list[dict[str, bytes]] = []

    def read(mirror: Branch, outcome: Outcome, overtaken: bool) -> None:
        found.append(mirror.published(review.cut.public))

    access, opener = access_settings(review.canons), PrivateRemotes(review.canons).open_for_writing
    for remote in remotes:
        if (outcome := update(remote, branch, access, opener, read)).error:
            unread[remote] = outcome
    return found
