"""`private-copy`: finds public text that repeats what its owner chose to withhold."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kbpublic.base.documents import is_document
from kbpublic.base.findings import Finding
from kbpublic.base.paths import fold
from kbpublic.canon.resolver import Root
from kbpublic.canon.source import Entry
from kbpublic.cut.queries import is_old_version, is_personal, private_text
from kbpublic.guard.context import Rule, Scope
from kbpublic.guard.copies.findings import copy_finding
from kbpublic.guard.copies.fingerprints import (
    Fingerprint,
    cached_fingerprints,
    file_fingerprint,
)
from kbpublic.guard.copies.matching import find_copies


def private_copies(rule: Rule, scope: Scope) -> Iterator[Finding]:
    context, earlier = scope.context, scope.earlier or tuple
    sources = {root.id: _private_text(scope, root) for root in context.canons.published}
    files = {
        file: context.accepted.own_passages(file, rule.name)
        for file in scope.files
        if any(sources.values()) and not fold(file.path).startswith("knowledge/templates/")
    }
    ways_out = "That text is private. Remove or reword it here, or"
    for root in context.canons.published:
        private = sources[root.id]
        copies = find_copies(
            files,
            private,
            partial(is_old_version, root),
            lambda: (*context.already_public(), *earlier()),
        )
        for copy in copies:
            yield copy_finding(rule.name, rule.severity(scope), root.id, copy, ways_out)


def _private_text(scope: Scope, root: Root) -> dict[str, Fingerprint]:
    # Old versions under `.revisions/` hold text that has since been made public on purpose.
    files = {
        file.entry: file
        for file, made in scope.cut.decisions.items()
        if file.root == root.id
        and made.verdict != "publish"
        and made.rule != "housekeeping"
        and "/." not in file.path
        and (file.is_page or made.rule in ("mark", "front-matter", "doubt", "hard-zone"))
    }

    def private_part(entry: Entry, content: str | bytes) -> Fingerprint:
        file = replace(files[entry], given=content)
        if not is_personal(entry.path) and not (is_document(entry.path) and file.marks.line):
            content = private_text(file)
        return file_fingerprint(entry.path, content)

    found = cached_fingerprints(root, files, private_part, "private")
    for path, part in found.items():
        if is_document(path):
            scope.context.note_unread(root.id, path, part.problem)
    return {path: part for path, part in found.items() if part.digest}
