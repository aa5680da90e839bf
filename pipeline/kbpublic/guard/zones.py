"""`org-zone`: a file in a folder that this repository may not have."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from kbpublic.base.findings import Finding, error
from kbpublic.base.paths import fold
from kbpublic.canon.resolver import Canons
from kbpublic.cut.zones import ORGANISATION_ZONES, zone_of
from kbpublic.guard.scope import Rule, Scope


def misplaced_files(rule: Rule, scope: Scope) -> Iterator[Finding]:
    find = in_personal_zone if scope.context.in_organisation else in_organisation_zone
    for path in scope.paths:
        if finding := find(scope.context.canons, path):
            yield replace(finding, severity=rule.severity(scope))


def in_organisation_zone(canons: Canons, path: str) -> Finding | None:
    zone = zone_of(path, ORGANISATION_ZONES)
    message = (
        f"knowledge/{zone} is for copies of the organisation's canon, which do not belong in this "
        "repository. Remove the file, and read the original through a read-only root."
    )
    return error("org-zone", canons.primary.id, path, message) if zone else None


def in_personal_zone(canons: Canons, path: str) -> Finding | None:
    """For the organisation's repository."""
    zone, name = zone_of(path, ("personal/", "work/local/")), fold(posixpath.basename(path))
    is_sample = fold(path) == "knowledge/work/local/readme.md" or ".example." in name
    if zone is None or (zone == "work/local/" and is_sample):
        return None
    message = (
        f"knowledge/{zone} is one person's, and stays out of the organisation's repository. "
        "Unstage the file, and keep it in your own canon."
    )
    return error("org-zone", canons.primary.id, path, message)
