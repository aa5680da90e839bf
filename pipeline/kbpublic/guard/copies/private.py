"""`private-copy`: finds public text that repeats what its owner chose to withhold."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kbpublic.base.documents import is_document
from kbpublic.base.findings import Finding
from kbpublic.base.paths import fold, is_markdown
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.resolver import Root
from kbpublic.canon.source import Entry
from kbpublic.cut.queries import is_old_version, is_personal, private_text
from kbpublic.cut.zones import zone_of
from kbpublic.guard.context import Rule, Scope
from kbpublic.guard.copies.findings import copy_finding, overlap
from kbpublic.guard.copies.fingerprints import (
    Fingerprint,
    cached_fingerprints,
    file_fingerprint,
)
from kbpublic.guard.copies.matching import find_copies
from kbpublic.markdown.weight import TOO_HEAVY


def private_copies(rule: Rule, scope: Scope) -> Iterator[Finding]:
    context, earlier = scope.context, scope.earlier or tuple
    sources = {root.id: _private_text(scope, root) for root in context.canons.published}
    withheld = _withheld_pages(scope) if scope.files else {}
    files = {
        file: context.accepted.own_passages(file, rule.name)
        for file in scope.files
        if (withheld or any(sources.values())) and not _is_template(file.path)
    }
    ways_out = "That text is private. Remove or reword it here, or"
    found: list[Finding] = []
    for root in context.canons.published:
        private = sources[root.id]
        copies = find_copies(
            files,
            private,
            partial(is_old_version, root),
            lambda: (*context.already_public(), *earlier()),
        )
        found += (
            copy_finding(rule.name, rule.severity(scope), root.id, c, ways_out) for c in copies
        )
    yield from found

    def not_withheld() -> Iterator[Fingerprint]:
        yield from (*context.already_public(), *earlier())
        yield from (file.fingerprint for file in scope.files if _is_template(file.path))

    primary = context.canons.primary
    ways_out = "That page is withheld. If its text may be public,"
    for copy in find_copies(files, withheld, partial(is_old_version, primary), not_withheld):
        finding = copy_finding(rule.name, "warning", primary.id, copy, ways_out)
        if not any(overlap(finding, replace(other, severity="warning")) for other in found):
            yield finding


def _is_template(path: str) -> bool:
    return fold(path).startswith("knowledge/templates/")


def _withheld_pages(scope: Scope) -> dict[str, Fingerprint]:
    """The primary's pages that do not ship, but for old versions. Git holds no ignored draft."""
    root, disk = scope.context.canons.primary, scope.context.on_disk.primary
    kept = [
        file.entry
        for file, made in scope.cut.decisions.items()
        if file.root == root.id
        and made.verdict == "withhold"
        and made.rule != "housekeeping"
        and made.reason != TOO_HEAVY  # Meant to be public, and slow to read.
    ]
    ignored = [entry for entry in disk.source.entries if entry.path in disk.source.ignored]
    shipping = {file.path for file in scope.files}
    found: dict[str, Fingerprint] = {}
    for purpose, holder, entries in (("ignored", disk, ignored), ("withheld", root, kept)):
        pages = [e for e in entries if _is_current_page(e.path) and e.path not in shipping]
        if pages:
            found |= cached_fingerprints(
                holder, pages, lambda entry, read: file_fingerprint(entry.path, read), purpose
            )
    return found


def _is_current_page(path: str) -> bool:
    is_old = housekeeping_kind(path) or zone_of(path, ("archive/",))
    return is_markdown(path) and not (is_old or _is_template(path))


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

    rules = next((file.policy.key for file in files.values()), "")
    found = cached_fingerprints(root, files, private_part, "private", rules)
    for path, part in found.items():
        if is_document(path):
            scope.context.note_unread(root.id, path, part.problem)
    return {path: part for path, part in found.items() if part.digest}
