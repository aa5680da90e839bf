"""The guard on a whole cut, as every build runs it."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, Severity, in_reading_order, warning
from kbpublic.base.git import Repo, top_of
from kbpublic.canon.accepted import DOUBT
from kbpublic.canon.health import map_findings
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.snapshot import Snapshot, prefix_of
from kbpublic.canon.worktree import WorkTree
from kbpublic.cut.model import Cut
from kbpublic.guard.accepted import ACCEPTED_FILE, COPY_RULES, Accepted, Entry, as_reported
from kbpublic.guard.checked import CheckedFile, passage_hash, read_file
from kbpublic.guard.context import Context, Scope
from kbpublic.guard.copies.literals import possible_names
from kbpublic.guard.design import design_as_files
from kbpublic.guard.detectors.secrets import find_secrets, without_secrets
from kbpublic.guard.rules import check_public


def guard(canons: Canons, result: Cut, org_zone: Severity = "warning") -> list[Finding]:
    """All findings, the cut's too. A build withholds an organisation zone, and only warns."""
    source = canons.primary.source
    repo = source.past if isinstance(source, WorkTree) else None
    context = Context(canons, canons, Accepted.read(canons), repo)
    files = [CheckedFile.shipping(shipped) for shipped in result.shipped.values()]
    files += design_as_files(canons, result)
    scope = Scope(context, result, files, [e.path for e in source.entries], with_manifest=True)
    findings = [
        *without_secrets(result.findings),
        *map_findings(canons),
        *(
            replace(f, severity=org_zone) if f.rule == "org-zone" else f
            for f in check_public(scope)
        ),
        *context.not_compared(),
    ]
    findings = context.accepted.unaccepted(findings)
    return in_reading_order(as_reported(canons, [*findings, *_stale_entries(context)]))


def _stale_entries(context: Context) -> Iterator[Finding]:
    unused = context.accepted.unused()
    roots = [*context.canons.roots, *_beside_the_canon(context.canons, unused)]
    for entry in unused:
        files = (read_file(root, root.source.find(entry.path)) for root in roots)
        if not any(file and _still_holds(context, file, entry) for file in files):
            message = (
                f"The `{entry.rule}` entry for {entry.path} (hash {entry.hash}) matches nothing "
                "now. Remove it."
            )
            yield warning("stale-accept", context.canons.primary.id, ACCEPTED_FILE, message)


def _beside_the_canon(canons: Canons, entries: list[Entry]) -> Iterator[Root]:
    """The hook judges the whole repository, of which a work tree lists the canon alone."""
    primary = canons.primary
    unlisted = any(primary.source.find(entry.path) is None for entry in entries)
    if unlisted and (top := top_of(primary.path)):
        with contextlib.suppress(KbError):  # A merge conflict, say, which stops no build.
            staged = Snapshot.of_index(Repo(top), prefix_of(primary.path, top))
            yield replace(primary, source=staged)


def _still_holds(context: Context, file: CheckedFile, entry: Entry) -> bool:
    """The hook also judges text that does not ship, which a build never looks at."""
    finders = (file.find_passage, file.find_literals) if entry.rule in COPY_RULES else ()
    if file.problem or entry.rule == DOUBT or any(find(entry.hash) for find in finders):
        return True
    if entry.rule == "org-term":  # Found only while the organisation is mounted.
        return any(passage_hash(name.lower()) == entry.hash for name in possible_names(file.text))
    find = {"secret": find_secrets, "machine-path": context.machine_paths.find}.get(entry.rule)
    return any(passage_hash(hit.passage) == entry.hash for hit in (find(file.text) if find else ()))
