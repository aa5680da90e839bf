"""The continuity card: the state, a pulse and a note, with no network and no writes."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Canons
from kbpublic.cut.import_sources import Stale, stale_imports
from kbpublic.publish.difference import as_the_cut_saves
from kbpublic.publish.mirror import FolderMirror
from kbpublic.publishing.continuity.events import Event
from kbpublic.publishing.continuity.state import State
from kbpublic.publishing.continuity.store import Store
from kbpublic.session import Review, Session
from kbpublic.slice.model import Slice

StateName = Literal["active", "waiting_you", "parked", "restore_ready"]


@dataclass(frozen=True)
class Pulse:
    """`new`, `changed` and `removed` count pages, and `other_files` the rest of what waits."""

    publication: Event | None
    new: int
    changed: int
    removed: int
    other_files: int
    errors: int
    warnings: int

    @property
    def text(self) -> str:
        last = self.publication
        when = f"last published {last.at[:16].replace('T', ' ')} UTC" if last else None
        counts = {"new": self.new, "changed": self.changed, "removed": self.removed}
        pages = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        others = f"; other files: {self.other_files:,}" if self.other_files else ""
        return (
            f"{when or 'not yet published from here'}; pages waiting: {pages or 'none'}{others}; "
            f"errors: {self.errors:,}, warnings: {self.warnings:,}"
        )

    def to_json(self) -> dict[str, object]:
        last = self.publication
        return {
            "text": self.text,
            "last_publication": last
            and {"at": last.at, "remote": last.remote, "commit": last.commit},
            "pages_waiting": self.new + self.changed + self.removed,
            "new": self.new,
            "changed": self.changed,
            "removed": self.removed,
            "other_files": self.other_files,
            "errors": self.errors,
            "warnings": self.warnings,
        }


@dataclass(frozen=True)
class Card:
    state: StateName
    reason: str
    pulse: Pulse
    note: str | None
    intercom: bool
    stale_imports: tuple[Stale, ...] = ()

    def lines(self) -> list[str]:
        return [
            f"State: {self.state} ({self.reason})",
            f"Pulse: {self.pulse.text}",
            f"Note:  {' '.join((self.note or 'none').split())}",
            *(
                f"Stale: {each.path} ({each.why} in `{each.root}` since its import)"
                for each in self.stale_imports
            ),
        ]

    def to_json(self) -> dict[str, object]:
        return {
            "state": self.state,
            "pulse": self.pulse.to_json(),
            "note": self.note,
            "reason": self.reason,
            "intercom": "on" if self.intercom else "off",
            "stale_imports": [each.to_json() for each in self.stale_imports],
        }


def read_card(canons: Canons) -> Card:
    """Writes nothing to a canon, the state or the log. The guard may refresh the user's cache."""
    return card_for(Session.of(canons).review())


def card_for(review: Review) -> Card:
    canons, public, findings = review.canons, review.cut.public, review.findings
    store = Store(canons.primary.path)
    state = store.state()
    known = [store.remembered(mirror) for mirror in state.mirrors] or [_mounted(canons, public)]
    now = {path: file.sha256 for path, file in public.files.items()}
    new = {path for old in known for path in now.keys() - old.keys()}
    removed = {path for old in known for path in old.keys() - now.keys()}
    changed = {path for old in known for path in now if old.get(path, now[path]) != now[path]} - new
    pages = [sum(map(is_markdown, paths)) for paths in (new, changed, removed)]
    others = len(new) + len(changed) + len(removed) - sum(pages)
    errors = sum(finding.severity == "error" for finding in findings)
    pulse = Pulse(
        state.publication, pages[0], pages[1], pages[2], others, errors, len(findings) - errors
    )
    name, reason = _standing(store, state, pulse)
    return Card(name, reason, pulse, state.note, state.intercom, tuple(stale_imports(canons)))


def _standing(store: Store, state: State, pulse: Pulse) -> tuple[StateName, str]:
    if state.parked:
        return "parked", "`kbpublic status --resume` allows publishing again"
    if state.unfinished and store.is_publishing():
        return "active", "a publish is running"
    if state.unfinished:
        remotes = ", ".join(event.remote for event in state.unfinished)
        return "restore_ready", f"a publish to {remotes} was interrupted; run it again"
    if pulse.errors:
        return "waiting_you", "findings block publishing; `kbpublic check` lists them"
    if pulse.new:
        return "waiting_you", "new pages are not yet published; `kbpublic diff` lists them"
    if pulse.changed or pulse.removed or pulse.other_files:
        return "active", "`kbpublic publish --push` updates the mirror"
    return "active", "nothing waits"


def _mounted(canons: Canons, public: Slice) -> dict[str, str]:
    """Before the first publish from this clone, a `public` root tells what is out."""
    root = canons.mirror
    if root is None:
        return {}
    return {
        path: hashlib.sha256(as_the_cut_saves(path, data)).hexdigest()
        for path, data in FolderMirror(root.path).published(public).items()
    }
