"""`org-zone`: finds files in a folder that this repository may not have."""

import posixpath
from collections.abc import Iterator

from kbpublic.base.findings import Finding
from kbpublic.base.paths import fold
from kbpublic.cut.zones import ORGANISATION_ZONES, zone_of
from kbpublic.guard.context import Rule, Scope


def misplaced_files(rule: Rule, scope: Scope) -> Iterator[Finding]:
    context = scope.context
    for path in scope.paths:
        is_imported = not context.in_organisation and context.reviewed.has(path)
        if not is_imported and (message := why_misplaced(path, context.in_organisation)):
            yield Finding(
                rule.name, rule.severity(scope), context.canons.primary.id, path, None, message
            )


def why_misplaced(path: str, in_organisation: bool) -> str | None:
    if not in_organisation:
        return (zone := zone_of(path, ORGANISATION_ZONES)) and (
            f"knowledge/{zone} is for copies of the organisation's canon, which do not belong in "
            "this repository. Remove the file, and read the original through a read-only root."
        )
    zone, name = zone_of(path, ("personal/", "work/local/")), fold(posixpath.basename(path))
    is_sample = fold(path) == "knowledge/work/local/readme.md" or ".example." in name
    if zone is None or (zone == "work/local/" and is_sample):
        return None
    return (
        f"knowledge/{zone} is one person's, and stays out of the organisation's repository. "
        "Unstage the file, and keep it in your own canon."
    )
