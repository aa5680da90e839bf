"""What one `publish --push` leaves in the log, so that an interrupted one can be told."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kbpublic.base.errors import KbError
from kbpublic.publish.branch import DEFAULT_BRANCH
from kbpublic.publish.remotes import Remote
from kbpublic.publish.run import Outcome
from kbpublic.publish.stops import Stop
from kbpublic.publishing.continuity.events import Event
from kbpublic.publishing.continuity.state import BLOCKED, STARTED
from kbpublic.publishing.continuity.store import Store, draft, stored_name
from kbpublic.slice.model import Slice


def mirror_id(remote: Remote, branch: str | None) -> str:
    return stored_name(remote.identity, branch or DEFAULT_BRANCH)


class Journal:
    def __init__(self, store: Store, remotes: Sequence[Remote], branch: str | None) -> None:
        self._store = store
        self._open = list(remotes)
        self._branch = branch

    @contextmanager
    def started(self) -> Iterator[None]:
        """An error that the user is told of ends the run. Ctrl-C or a kill leaves it open."""
        self._for_each_open(STARTED, "Publishing to {}")
        try:
            yield
        except KbError:
            self._for_each_open("failed", "Could not publish to {}: the canons could not be cut")
            raise

    def blocked(self) -> None:
        self._for_each_open(BLOCKED, "Findings blocked the publish to {}")

    def ended(
        self, outcome: Outcome, public: Slice, held: Sequence[Stop] = (), heads: str = ""
    ) -> None:
        remote, found = outcome.remote, outcome.difference
        if outcome.is_complete:
            self._store.remember(mirror_id(remote, self._branch), public)
        causes = ", ".join(stop.rule for stop in (*held, *outcome.stops))
        text = {
            "published": f"Published to {remote.label}: {len(found.added):,} added, "
            f"{len(found.changed):,} changed, {len(found.removed):,} removed",
            "unchanged": f"{remote.label} was up to date",
            "stopped": f"The publish to {remote.label} stopped: {causes}",
            "failed": f"Could not publish to {remote.label}: {outcome.error or causes}",
        }[outcome.result]
        event = self._event(outcome.result, text, remote, outcome.commit or "")
        self._store.record(replace(event, heads=heads) if outcome.is_complete else event)
        self._open.remove(remote)

    def _for_each_open(self, event: str, text: str) -> None:
        self._store.record(*(self._event(event, text.format(r.label), r) for r in self._open))

    def _event(self, event: str, text: str, remote: Remote, commit: str = "") -> Event:
        return draft(event, text, mirror_id(remote, self._branch), remote.label, commit)
