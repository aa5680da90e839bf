"""The guard on a change: what is staged, or the commits since a revision."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from kbpublic.base.errors import UnreadableError
from kbpublic.base.findings import Finding, blocks, in_reading_order
from kbpublic.base.paths import fold
from kbpublic.canon.imports import IMPORTS_FILE
from kbpublic.canon.layout import MKDOCS_FILE
from kbpublic.canon.settings import OPT_IN, SETTINGS_FILE
from kbpublic.canon.snapshot import Snapshot
from kbpublic.canon.source import Entry
from kbpublic.cut.model import Cut
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.run import cut_around, cut_if_possible
from kbpublic.guard.accepted import ACCEPTED_FILE, Accepted, as_reported
from kbpublic.guard.checked import CheckedFile, read_file
from kbpublic.guard.commits.history import left_in_history
from kbpublic.guard.commits.repository import Change
from kbpublic.guard.context import Context, Scope
from kbpublic.guard.copies.findings import overlap
from kbpublic.guard.copies.fingerprints import root_fingerprints
from kbpublic.guard.copies.org import BLOCKS_BUILD
from kbpublic.guard.design import design_as_files
from kbpublic.guard.detectors.secrets import without_secrets
from kbpublic.guard.rules import check_public, check_repository

# Warnings that hold only if no other page had the text before.
_IF_NEW = (BLOCKS_BUILD, "org-term", "private-copy")


@dataclass(frozen=True)
class ChangeReport:
    findings: list[Finding]
    read: int
    deleted: int
    published: int


def guard_change(change: Change, accepted: Accepted | None = None) -> ChangeReport:
    """By default, what counts as accepted is what the change itself holds."""
    accepted = accepted or Accepted.read(change.after)
    context = Context(
        change.after, change.on_disk, accepted, change.repo, change.prefix, change.in_organisation
    )
    report = _ChangeCheck(change, context).report()
    return replace(report, findings=as_reported(change.after, report.findings))


class _ChangeCheck:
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
        for_doubts = [ACCEPTED_FILE] if self.change.after.settings.publish == OPT_IN else []
        steering = {SETTINGS_FILE, IGNORE_FILE, IMPORTS_FILE, *for_doubts} & set(map(fold, paths))
        steering |= {path for path in paths if path.startswith(MKDOCS_FILE)}
        after, findings = self._in_new_text(None if steering else paths)
        if not steering and (blocks(findings) or any(f.rule in _IF_NEW for f in findings)):
            # The text may have shipped before from a file that the quick cut left out.
            _, findings = self._in_new_text(None)
        added = self.context.accepted.unaccepted(self._in_added_text(after))
        # Added text that also ships is found twice.
        findings = [*added, *(f for f in findings if not any(overlap(f, a) for a in added))]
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

    def _in_added_text(self, result: Cut) -> Iterator[Finding]:
        """Anywhere in the repository, zones included."""
        context, before, after = self.context, self.change.before.primary, self.change.after.primary
        read = {
            entry: read_file(after, entry) for entry in self.written if entry.path != IMPORTS_FILE
        }
        for entry, file in read.items():
            if file is None and entry.kind == "file":
                context.note_unread(after.id, entry.path, "it is over the size limit")
            elif file and (context.canons.organisations or context.in_organisation):
                context.note_unread(after.id, entry.path, file.problem)
        old = [self.old_by_path.get(entry.path) for entry, file in read.items() if file]
        old += self.deleted if context.in_organisation else ()
        scope = Scope(
            context,
            result,
            list(filter(None, read.values())),
            [entry.path for entry in self.written],
            replaced=list(filter(None, (read_file(before, entry) for entry in old))),
            earlier=lambda: root_fingerprints(before).values(),
        )
        return check_repository(scope)

    def _in_new_text(self, paths: Collection[str] | None) -> tuple[Cut, list[Finding]]:
        """In what would ship after the change and did not before it."""
        change = self.change
        after, before = cut_around(change.after, paths), cut_if_possible(change.before, paths)
        old = {path: CheckedFile.shipping(shipped) for path, shipped in before.shipped.items()}
        unchanged = {
            path
            for path, file in after.public.files.items()
            if path in old and before.public.files[path].content == file.content
        }
        new = [CheckedFile.shipping(s) for p, s in after.shipped.items() if p not in unchanged]
        if (after.public.site, after.public.design) != (before.public.site, before.public.design):
            new += design_as_files(change.after, after)
            old |= {file.path: file for file in design_as_files(change.before, before)}
        scope = Scope(
            self.context,
            after,
            new,
            with_manifest=change.after.settings.site != change.before.settings.site,
            replaced=[file for path, file in old.items() if path not in unchanged],
            earlier=lambda: (file.fingerprint for file in old.values()),
        )
        of_cut = without_secrets(_new_findings(before.findings, after.findings))
        return after, self.context.accepted.unaccepted([*of_cut, *check_public(scope)])


def _new_findings(before: list[Finding], after: list[Finding]) -> list[Finding]:
    grown = Counter((f.rule, f.message) for f in after) - Counter(
        (f.rule, f.message) for f in before
    )
    return [finding for finding in after if (finding.rule, finding.message) in grown]
