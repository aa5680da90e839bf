"""`private-copy` on the way to the group: finds what a personal canon keeps from it."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from kbpublic.base.findings import Finding
from kbpublic.base.paths import fold
from kbpublic.canon.imports import IMPORTS_FILE
from kbpublic.canon.resolver import Canons
from kbpublic.canon.source import Entry
from kbpublic.cut import rules
from kbpublic.cut.candidate import Candidate, candidates
from kbpublic.cut.contour_map import scope_of
from kbpublic.cut.policy import read_policies
from kbpublic.cut.queries import is_old_version, private_text
from kbpublic.cut.run import cut_if_possible
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.context import Context, Finder, Rule, Scope, Texts
from kbpublic.guard.copies.common import standard_texts
from kbpublic.guard.copies.findings import copy_finding, overlap
from kbpublic.guard.copies.fingerprints import Fingerprint, cached_fingerprints, file_fingerprint
from kbpublic.guard.copies.matching import Copy, find_copies
from kbpublic.guard.zones import why_misplaced
from kbpublic.slice.model import GROUP, PUBLIC

RULE = "private-copy"
_WAYS_OUT = "That text is not for the group. Remove or reword it here, or"


def copies_in_organisation(rule: Rule, scope: Scope) -> Iterator[Finding]:
    """In all that a change adds to the organisation's repository."""
    for root, copy in added_private_copies(scope.context, scope.files, scope.earlier or tuple):
        yield copy_finding(RULE, rule.severity(scope), root, copy, _WAYS_OUT)


def added_private_copies(
    context: Context, files: Collection[CheckedFile], had: Texts
) -> Iterator[tuple[str, Copy]]:
    for personal in context.canons.personal:
        yield from ((personal.primary.id, copy) for copy in _copies(context, personal, files, had))


def also_for_the_group(find: Finder) -> Finder:
    """Adds to a group's cut what the hook in the organisation's clone would find in it."""

    def find_both(rule: Rule, scope: Scope) -> Iterator[Finding]:
        canons, ours = scope.context.canons, []
        if canons.audience == GROUP:
            copies = list(_copies(scope.context, canons, scope.files, tuple))
            public = {file.path for file in _shipped(canons, PUBLIC)} if copies else set()
            for copy in copies:
                # No hook has judged the files that only the group gets.
                severity = rule.severity(scope) if copy.file.path in public else "error"
                ours.append(copy_finding(RULE, severity, canons.primary.id, copy, _WAYS_OUT))
        yield from ours
        said = [*ours, *(replace(own, severity=rule.severity(scope)) for own in ours)]
        yield from (f for f in find(rule, scope) if not any(overlap(f, own) for own in said))

    return find_both


def kept_from_group(personal: Canons) -> dict[str, Fingerprint]:
    """The text of each file that a zone, `group-kb.ignore`, the map or the writer keeps back."""
    policy = read_policies(personal.for_audience(GROUP))[0]
    # Old versions under `.revisions/` hold text that has since been shared on purpose.
    files = {
        file.entry: file
        for file in candidates(policy)
        if "/." not in file.path and fold(file.path) != IMPORTS_FILE
    }
    refused = {row.scope for row in policy.contour_rows if not row.folder}

    def is_closed(file: Candidate) -> bool:
        if why_misplaced(file.path, in_organisation=True) or scope_of(file.path) in refused:
            return True
        ignored = rules.ignore(file)
        return bool(ignored and ignored.file == policy.audience.ignore_file)

    def whole(entry: Entry, content: str | bytes) -> Fingerprint:
        return file_fingerprint(entry.path, content)

    def marked(entry: Entry, content: str | bytes) -> Fingerprint:
        file = replace(files[entry], given=content)
        if isinstance(content, str):
            return file_fingerprint(entry.path, private_text(file))
        made = rules.first_withholding(rules.WRITERS_RULES, file)
        return whole(entry, content if made and made.rule != "unreadable" else "")

    closed = {entry for entry, file in files.items() if is_closed(file)}
    found = cached_fingerprints(policy.root, closed, whole, "closed to the group")
    found |= cached_fingerprints(policy.root, files.keys() - closed, marked, "marked for the group")
    return found


def _copies(
    context: Context, personal: Canons, files: Collection[CheckedFile], had: Texts
) -> Iterator[Copy]:
    found = kept_from_group(personal) if files else {}
    for path, part in found.items():
        if why_misplaced(path, in_organisation=True):
            context.note_unread(personal.primary.id, path, part.problem)
    shipped = cache(partial(_shipped, personal))
    for copy in find_copies(
        {file: context.accepted.own_passages(file, RULE) for file in files},
        {path: part for path, part in found.items() if part.digest},
        partial(is_old_version, personal.primary),
        lambda: (*had(), *standard_texts(), *_given_away(personal, shipped)),
    ):
        # What only private files repeat is no less private for that.
        is_common = copy.boilerplate and _is_in_any(copy, shipped(GROUP))
        yield replace(copy, boilerplate=is_common)


def _shipped(personal: Canons, audience: str) -> list[CheckedFile]:
    result = cut_if_possible(personal.for_audience(audience), None)
    return [CheckedFile.shipping(shipped) for shipped in result.shipped.values()]


def _given_away(
    personal: Canons, shipped: Callable[[str], list[CheckedFile]]
) -> Iterator[Fingerprint]:
    """What the owner publishes, and the group's templates and accepted passages."""
    from kbpublic.guard.accepted import Accepted  # It imports the table of rules.

    yield from (file.fingerprint for file in shipped(PUBLIC))
    accepted = Accepted.read(personal)
    for file in shipped(GROUP):
        if fold(file.path).startswith("knowledge/templates/"):
            yield file.fingerprint
        own = accepted.own_passages(file, RULE)
        yield Fingerprint(next(iter(own.digests), None), array("q", own.shingles))


def _is_in_any(copy: Copy, files: Iterable[CheckedFile]) -> bool:
    run = set(copy.file.fingerprint.shingles[copy.start : copy.end])
    return any(2 * len(run.intersection(file.fingerprint.shingles)) > len(run) for file in files)
