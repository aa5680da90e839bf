"""The guard's rules, for builds and commits alike."""

from collections.abc import Iterable, Iterator

from kbpublic.base.findings import Finding
from kbpublic.guard.context import Rule, Scope
from kbpublic.guard.copies import org, outbound, private, terms
from kbpublic.guard.copies.withheld import withheld_imports
from kbpublic.guard.detectors import detection as detect
from kbpublic.guard.hidden import hidden_content
from kbpublic.guard.zones import misplaced_files


def _found_later(rule: Rule, scope: Scope) -> Iterable[Finding]:
    """`Session` runs the model, for three commands. Here, its accepted passages count as in use."""
    for file in scope.files if scope.context.accepted.entries else ():
        scope.context.accepted.own_passages(file, rule.name)
    return ()


# The name; the severity in old text, and in text that a change adds; what finds it in text that
# ships, and what finds it in all that a change adds to the repository.
RULES = (
    Rule("org-zone", "warning", "error", misplaced_files, misplaced_files, acceptable=False),
    Rule("org-copy", "error", "error", org.copies_in_public_text, org.copies_in_added_text),
    Rule("org-term", "warning", "warning", terms.organisations_names),
    Rule("org-retold", "error", "error", _found_later),
    Rule("withheld-import", "error", "error", withheld_imports),
    Rule(
        "private-copy",
        "warning",
        "error",
        outbound.also_for_the_group(private.private_copies),
        outbound.copies_in_organisation,
    ),
    Rule("secret", "error", "error", detect.secrets, detect.in_organisation(detect.secrets)),
    Rule("machine-path", "warning", "error", detect.paths, detect.in_organisation(detect.paths)),
    Rule("deny-term", "error", "error", detect.deny_terms),
    Rule("hidden-content", "error", "error", hidden_content),
    Rule("private-reference", "warning", "warning", detect.withheld_names),
)


def check_public(scope: Scope) -> Iterator[Finding]:
    for file in scope.files:
        scope.context.note_unread(file.root, file.path, file.problem)
    for rule in RULES:
        yield from rule.in_public(rule, scope)


def check_repository(scope: Scope) -> Iterator[Finding]:
    for rule in RULES:
        yield from rule.in_repository(rule, scope) if rule.in_repository else ()
