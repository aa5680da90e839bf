"""The guard on a change: what is staged, or the commits since a revision."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.findings import Finding, blocks, in_reading_order, warning
from kbpublic.base.git import GitError
from kbpublic.base.paths import fold
from kbpublic.canon.resolver import Canons
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.snapshot import Snapshot
from kbpublic.canon.source import Entry
from kbpublic.cut.model import Cut
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.run import cut_around
from kbpublic.guard.accepted import Accepted
from kbpublic.guard.checked import Suspect
from kbpublic.guard.commits.history import left_in_history
from kbpublic.guard.commits.repository import Change
from kbpublic.guard.content import (
    ContentRule,
    changed_sightings,
    repository_rules,
    shipping_rules,
    sightings,
)
from kbpublic.guard.context import Context
from kbpublic.guard.copies.fingerprints import Fingerprint, root_fingerprints
from kbpublic.guard.copies.matching import Own
from kbpublic.guard.copies.org import copies_in_added_text, copies_in_public_text
from kbpublic.guard.copies.private import private_copies
from kbpublic.guard.copies.renames import Earlier, earlier_paths
from kbpublic.guard.detectors.redaction import without_secrets
from kbpublic.guard.files import read_suspect
from kbpublic.guard.whole import denied_in_manifest

_BLOCKS_BUILD = "blocks-build"


@dataclass(frozen=True)
class ChangeReport:
    findings: list[Finding]
    read: int
    deleted: int
    published: int


def guard_change(change: Change, accepted: Accepted | None = None) -> ChangeReport:
    """By default, what counts as accepted is what the change itself holds."""
    context = Context(change.after, change.on_disk, accepted or Accepted.read(change.after))
    return _Judge(change, context).report()


class _Judge:
    def __init__(self, change: Change, context: Context) -> None:
        self.change = change
        self.context = context
        before, after = change.before.primary.source, change.after.primary.source
        self.old = {entry.name: entry for entry in before.entries}
        self.old_by_path = {entry.path: entry for entry in before.entries}
        self.written = [
            entry
            for entry in after.entries
            if entry.path not in after.ignored and self._differs(entry)
        ]
        present = {entry.path for entry in after.entries}
        self.deleted = [entry for entry in before.entries if entry.path not in present]

    def report(self) -> ChangeReport:
        paths = {entry.path for entry in (*self.written, *self.deleted)}
        in_history = list(left_in_history(self.change, self.context))
        if not paths:
            return ChangeReport(in_reading_order(in_history), 0, 0, 0)
        steering = {fold(SETTINGS_FILE), fold(IGNORE_FILE)} & set(map(fold, paths))
        after, findings = self._in_new_text(None if steering else paths)
        if not steering and (blocks(findings) or any(f.rule == _BLOCKS_BUILD for f in findings)):
            # The text may have shipped before from a file that the quick cut left out.
            _, findings = self._in_new_text(None)
        added = self.context.accepted.unaccepted(self._in_added_text())
        findings = [*added, *(f for f in findings if not any(_overlap(f, a) for a in added))]
        public = {file.path for file, made in after.decisions.items() if made.verdict != "withhold"}
        return ChangeReport(
            in_reading_order([*findings, *in_history, *self.context.not_compared()]),
            len(self.written),
            len(self.deleted),
            sum(entry.path in public for entry in self.written),
        )

    def _differs(self, entry: Entry) -> bool:
        after = self.change.after.primary.source
        if isinstance(after, Snapshot):
            old = self.old.get(entry.name)
            return old is None or (old.stamp, old.kind) != (entry.stamp, entry.kind)
        old = self.old_by_path.get(entry.path)
        try:
            return old is None or self.change.before.primary.source.read(old) != after.read(entry)
        except UnreadableError:
            return True

    def _in_added_text(self) -> Iterator[Finding]:
        """Anywhere in the repository, zones included."""
        before, after = self.change.before, self.change.after
        added: dict[Suspect, Own] = {}
        replaced: list[Suspect] = []
        for entry in self.written:
            if finding := self.change.in_closed_zone(entry.path):
                yield finding
            suspect = read_suspect(after, after.primary, entry)
            if suspect:
                added[suspect] = Own()
                if after.organisations or self.change.in_organisation:
                    self.context.note_unread(suspect.root, suspect.path, suspect.problem)
                if old := self._as_it_was(self.old_by_path.get(entry.path)):
                    added[suspect].add(old.fingerprint)
                    replaced.append(old)
            elif entry.kind == "file":
                self.context.note_unread(after.primary.id, entry.path, "it is over the size limit")

        def had_before() -> Iterable[Fingerprint]:
            return root_fingerprints(before.primary).values()

        yield from (finding for _, finding in copies_in_added_text(self.context, added, had_before))
        if self.change.in_organisation:
            replaced += filter(None, map(self._as_it_was, self.deleted))
            yield from _newly_seen(repository_rules(self.context), replaced, added)

    def _as_it_was(self, entry: Entry | None) -> Suspect | None:
        before = self.change.before
        return read_suspect(before, before.primary, entry) if entry else None

    def _in_new_text(self, paths: Collection[str] | None) -> tuple[Cut, list[Finding]]:
        """In what would ship after the change and did not before it."""
        change, context = self.change, self.context
        after = cut_around(change.after, paths)
        before = _cut_if_possible(change.before, paths)
        old = [Suspect.shipping(shipped) for shipped in before.shipped.values()] if before else []
        unchanged = {
            path
            for path, file in after.public.files.items()
            if before
            and path in before.shipped
            and before.public.files[path].content == file.content
        }
        shipped = {path: file for path, file in after.shipped.items() if path not in unchanged}
        fresh = replace(after, shipped=shipped)
        old_versions = [suspect for suspect in old if suspect.path not in unchanged]
        new_versions = [Suspect.shipping(file) for file in shipped.values()]
        for suspect in new_versions:
            context.note_unread(suspect.root, suspect.path, suspect.problem)

        @cache
        def shipped_before() -> list[Fingerprint]:
            return [suspect.fingerprint for suspect in old]

        def earlier(paths: Iterable[str]) -> dict[str, Earlier]:
            return earlier_paths(change.repo, change.prefix, paths)

        # An unchanged page can hold the only text that an organisation root publishes.
        with_roots = {
            path: file
            for path, file in after.shipped.items()
            if path in shipped or after.public.files[path].roots != (change.after.primary.id,)
        }
        public = replace(after, shipped=with_roots)
        in_a_build = copies_in_public_text(context, public, earlier)
        copies = in_a_build and copies_in_public_text(context, public, earlier, shipped_before)
        findings = [
            *without_secrets(_new_findings(before.findings if before else [], after.findings)),
            *copies,
            *_left_to_the_build(in_a_build, copies),
            *private_copies(context, fresh, "error", shipped_before),
            *_newly_seen(shipping_rules(context, after), old_versions, new_versions),
        ]
        if change.after.settings.site != change.before.settings.site:
            findings += denied_in_manifest(context)
        return after, context.accepted.unaccepted(findings)


def _cut_if_possible(canons: Canons, paths: Collection[str] | None) -> Cut | None:
    """With an unreadable ignore file, nothing shipped."""
    try:
        return cut_around(canons, paths)
    except GitError:
        raise
    except KbError:
        return None


def _left_to_the_build(in_a_build: list[Finding], in_new_text: list[Finding]) -> Iterator[Finding]:
    """The owner's own text passes here, but a build knows it only by its path."""
    for copy in in_a_build:
        is_new = any(_overlap(copy, new) for new in in_new_text)
        if copy.severity == "error" and not is_new:
            message = (
                "This text was public before the change, but a build has no base to tell that by, "
                f"and will block it. {copy.message}"
            )
            yield warning(_BLOCKS_BUILD, copy.root, copy.path, message, copy.line)


def _newly_seen(
    rules: list[ContentRule], before: Iterable[Suspect], after: Iterable[Suspect]
) -> list[Finding]:
    now = list(sightings(rules, after))
    return changed_sightings(sightings(rules, before), now) if now else []


def _new_findings(before: list[Finding], after: list[Finding]) -> list[Finding]:
    grown = Counter((f.rule, f.message) for f in after) - Counter(
        (f.rule, f.message) for f in before
    )
    return [finding for finding in after if (finding.rule, finding.message) in grown]


def _overlap(one: Finding, other: Finding) -> bool:
    """Added text that also ships is found twice."""
    if (one.rule, one.path, one.severity) != (other.rule, other.path, other.severity):
        return False
    first, last = one.line or 0, one.end_line or one.line or 0
    return first <= (other.end_line or other.line or 0) and (other.line or 0) <= last
