"""`private-copy`: public text that repeats what its owner chose to withhold."""

from collections.abc import Iterator

from kbpublic.base.documents import is_document
from kbpublic.base.errors import UnreadableError
from kbpublic.base.findings import Finding, Severity
from kbpublic.base.paths import fold, is_markdown
from kbpublic.canon.resolver import Root
from kbpublic.canon.source import Entry
from kbpublic.cut.flags import withholding_flag
from kbpublic.cut.mark import find_marks
from kbpublic.cut.marker import find_marker
from kbpublic.cut.model import Cut
from kbpublic.cut.zones import zone_of
from kbpublic.guard.checked import Suspect
from kbpublic.guard.context import Context
from kbpublic.guard.copies.findings import copy_finding
from kbpublic.guard.copies.fingerprints import (
    NOTHING,
    Fingerprint,
    cached_fingerprints,
    file_fingerprint,
    fingerprint,
)
from kbpublic.guard.copies.matching import find_copies
from kbpublic.guard.copies.org import Innocent

RULE = "private-copy"


def private_copies(
    context: Context, result: Cut, severity: Severity, shipped_before: Innocent = tuple
) -> Iterator[Finding]:
    sources = [(root, _private_text(context, root, result)) for root in context.canons.published]
    if not any(private for _, private in sources):
        return
    public = [
        Suspect.shipping(shipped)
        for path, shipped in result.shipped.items()
        if not fold(path).startswith("knowledge/templates/")
    ]
    suspects = {suspect: context.accepted.own_passages(suspect, RULE) for suspect in public}
    for root, private in sources:
        for copy in find_copies(
            suspects,
            private,
            context.old_versions(root),
            lambda: (*context.already_public(), *shipped_before()),
        ):
            ways_out = "That text is private. Remove or reword it here, or"
            yield copy_finding(RULE, severity, root.id, copy, ways_out)


def _private_text(context: Context, root: Root, result: Cut) -> dict[str, Fingerprint]:

    def private_part(entry: Entry, data: bytes) -> Fingerprint:
        text = root.readable_text(entry.path, data)
        if zone_of(entry.path, ("personal/",)):
            return file_fingerprint(entry.path, data if text is None else text)
        if text is None:
            return NOTHING
        marker = find_marker(text)
        if find_marks(text[:marker]).line or (is_markdown(entry.path) and _is_flagged(text)):
            return fingerprint(text)
        return NOTHING if marker is None else fingerprint(text[marker:])

    # Old versions under `.revisions/` hold text that has since been made public on purpose.
    entries = [
        file.entry
        for file, made in result.decisions.items()
        if file.root == root.id
        and made.verdict != "publish"
        and made.rule != "housekeeping"
        and "/." not in file.path
        and (file.is_page or made.rule in ("mark", "hard-zone"))
    ]
    found = cached_fingerprints(root, entries, private_part, "private")
    for path, part in found.items():
        if is_document(path):
            context.note_unread(root.id, path, part.problem)
    return {path: part for path, part in found.items() if part.digest}


def _is_flagged(text: str) -> bool:
    try:
        return withholding_flag(text) is not None
    except UnreadableError:
        return False
