"""The decisions that no withholding rule makes, and the findings that decisions lead to."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from kbpublic.base.findings import Finding, error, warning
from kbpublic.base.paths import fold
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.cut.candidate import Candidate, Decision, withhold
from kbpublic.cut.model import Shipped
from kbpublic.cut.zones import zone_of

_BY_DEFAULT = Decision("publish", "default", "no rule withholds it")


def as_page(file: Candidate) -> Decision:
    if file.marker is not None:
        reason = "it is published up to its first <!-- public-cut --> marker"
        return Decision("truncate", "public-cut", reason, file.path, file.marker_line)
    if zone_of(file.path) and (pattern := file.policy.reopen.excluding(file.path)):
        return Decision("publish", "reopen", f"`reopen` names `{pattern.typed}`", SETTINGS_FILE)
    return _BY_DEFAULT


def overridden(file: Candidate, winner: Candidate) -> Decision:
    if file.root == winner.root:
        reason = "two different files have this name, in two Unicode forms; rename or delete one"
        return withhold("unreadable", reason)
    return withhold("drift", f"it differs from the version in `{winner.root}`, which is published")


def decision_findings(decisions: Mapping[Candidate, Decision]) -> Iterator[Finding]:
    for file, made in decisions.items():
        if made.rule == "unreadable":
            message = f"Cannot publish {file.path}: {made.reason}."
            yield error(made.rule, file.root, file.path, message, made.line)
        elif made.rule in ("no-marker", "drift", "doubt", "withheld-import", "template") or (
            made.rule == "housekeeping" and file.entry.kind == "symlink"
        ):
            found = warning(made.rule, file.root, file.path, f"Withheld: {made.reason}.", made.line)
            yield replace(found, passage=made.passage)
        elif made.rule == "unreferenced" and file.entry.kind == "special":
            message = (
                "Withheld: it is an unreadable folder or a special file. Check its permissions."
            )
            yield warning("unreadable", file.root, file.path, message)


def case_clashes(shipped: Mapping[str, Shipped]) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for path, version in shipped.items():
        if (twin := first.setdefault(fold(path), path)) != path:
            message = (
                f"Its name differs from {twin} only in case, and Windows and macOS keep one of "
                "the two. Rename it."
            )
            yield warning("case-clash", version.file.root, version.file.path, message)
