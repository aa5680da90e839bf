"""The guard on a whole cut, as every build runs it."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, replace

from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, Severity, error, in_reading_order, warning
from kbpublic.base.git import Repo, top_of
from kbpublic.canon.health import map_findings
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.snapshot import Snapshot, prefix_of
from kbpublic.canon.worktree import WorkTree
from kbpublic.cut.model import Cut
from kbpublic.guard.accepted import ACCEPTED_FILE, COPY_RULES, Accepted, Entry
from kbpublic.guard.checked import Suspect
from kbpublic.guard.content import repository_rules, shipping_rules, sightings
from kbpublic.guard.context import Context
from kbpublic.guard.copies.org import copies_in_public_text
from kbpublic.guard.copies.private import private_copies
from kbpublic.guard.copies.renames import earlier_paths
from kbpublic.guard.detectors.redaction import without_secrets
from kbpublic.guard.files import read_suspect
from kbpublic.guard.zones import in_organisation_zone


def guard(canons: Canons, result: Cut, org_zone: Severity = "warning") -> list[Finding]:
    """All findings, the cut's too. A build withholds an organisation zone, and only warns."""
    context = Context(canons, canons, Accepted.read(canons))
    source = canons.primary.source
    repo = source.repo if isinstance(source, WorkTree) else None
    public = [Suspect.shipping(shipped) for shipped in result.shipped.values()]
    for suspect in public:
        context.note_unread(suspect.root, suspect.path, suspect.problem)
    zoned = (in_organisation_zone(canons, entry.path) for entry in source.entries)
    findings = [
        *without_secrets(result.findings),
        *map_findings(canons),
        *(replace(finding, severity=org_zone) for finding in zoned if finding),
        *copies_in_public_text(context, result, lambda paths: earlier_paths(repo, None, paths)),
        *private_copies(context, result, "warning"),
        *(seen.finding(False) for seen in sightings(shipping_rules(context, result), public)),
        *denied_in_manifest(context),
        *context.not_compared(),
    ]
    findings = context.accepted.unaccepted(findings)
    return in_reading_order([*findings, *_stale_entries(context)])


def denied_in_manifest(context: Context) -> Iterator[Finding]:
    canons = context.canons
    labels = [*asdict(canons.settings.site).values(), *(root.id for root in canons.published)]
    for hit in context.deny_terms.find("\n".join(labels)):
        message = f"A [site] value or a published root's id holds {hit.what}. Change it."
        yield error("deny-term", canons.primary.id, SETTINGS_FILE, message)


def _stale_entries(context: Context) -> Iterator[Finding]:
    unused = context.accepted.unused()
    roots = [*context.canons.roots, *_beside_the_canon(context.canons, unused)]
    for entry in unused:
        if not _is_still_in_its_file(context, roots, entry):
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


def _is_still_in_its_file(context: Context, roots: list[Root], entry: Entry) -> bool:
    """The hook also judges text that does not ship, which a build never looks at."""
    for root in roots:
        file = root.source.find(entry.path)
        suspect = read_suspect(context.canons, root, file) if file else None
        if suspect is None:
            continue
        if suspect.problem or (entry.rule in COPY_RULES and suspect.find_passage(entry.hash)):
            return True
        rules = [rule for rule in repository_rules(context) if rule.name == entry.rule]
        if any(seen.finding(False).passage == entry.hash for seen in sightings(rules, [suspect])):
            return True
    return False
