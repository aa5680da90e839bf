"""`withheld-import`: finds imported text that would ship, though its own canon withholds it."""

from collections.abc import Iterator
from dataclasses import replace

from kbpublic.base.findings import Finding, error
from kbpublic.base.paths import fold
from kbpublic.canon.imports import Import
from kbpublic.cut.imported import Imported
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.context import Context, Rule, Scope
from kbpublic.guard.copies.findings import copy_finding
from kbpublic.guard.copies.fingerprints import Token, fingerprint
from kbpublic.guard.copies.matching import Copy, Exempt, find_copies
from kbpublic.guard.copies.organisation import Organisation
from kbpublic.guard.copies.reviewed import passage, public_tokens

RULE = "withheld-import"
_Files = dict[CheckedFile, Exempt]


def withheld_imports(rule: Rule, scope: Scope) -> Iterator[Finding]:
    context = scope.context
    files = {
        file: context.accepted.own_passages(file, RULE)
        for file in scope.files
        if context.reviewed.imports and file.root == context.canons.primary.id
    }
    if files:
        yield from _as_recorded(context, files)
        for org in context.organisations:
            yield from _withheld_since(context, org, files)


def _as_recorded(context: Context, files: _Files) -> Iterator[Finding]:
    """The cut withholds versions of the whole file. This finds its passages in other files."""
    reviewed = context.reviewed
    imported = Imported(reviewed.imports, context.canons.addressee)
    for root in sorted({each.root for each in imported.private}):
        private = [each for each in imported.private if each.root == root]
        sources = {each.source: reviewed.whole(each) for each in private}
        sources |= {f"{e.source} (as it was)": fingerprint(e.earlier) for e in private if e.earlier}
        for copy in find_copies(
            files, sources, _always, lambda: map(reviewed.public, imported.all), closely=True
        ):
            yield _finding(root, copy, f"`{root}` withholds that text. Remove it here, or")


def _withheld_since(context: Context, org: Organisation, files: _Files) -> Iterator[Finding]:
    reviewed = context.reviewed
    cleared = [e for e in reviewed.covering(org.id) if e.public_text.strip() or e.sha256]
    cleared = [each for each in cleared if not each.withheld]
    public = org.public_texts([each.source for each in cleared if each.source in org.files])
    doubtful: dict[Import, set[Token]] = {}
    for each in cleared:
        kept = public[each.source].tokens if each.source in public else set()
        if lost := reviewed.public(each).tokens - kept:
            doubtful[each] = lost
    if not doubtful and all(each.source in public for each in cleared):
        return
    lost = set[Token]().union(*doubtful.values())
    gone = set[Token]().union(*(t for e, t in doubtful.items() if e.source not in public))
    # A backup holds what an edit dropped, and that was not withheld.
    held = {
        path: tokens
        for path, found in org.files.items()
        if (tokens := found.tokens & (gone if org.is_old_version(path) else lost))
    }
    closed = set[Token]().union(*held.values())
    closed -= public_tokens(org, closed)
    ways = (
        f"`{org.id}` has withheld it since the import. Run `kbpublic import` for it again to keep "
        "it out of the slice, or remove it"
    )
    by_path = {fold(each.path): each for each in cleared if each.source in org.files}
    others: _Files = {}
    for file, exempt in files.items():
        own = by_path.get(fold(file.path))
        if own and own.source not in public:
            yield error(RULE, file.root, file.path, f"It is from {own.root}:{own.source}. {ways}.")
            continue
        shown = (closed & held.get(own.source, set())) - exempt.shingles if own else set()
        if own and (copy := next(passage(file, own.source, shown), None)):
            yield _finding(org.id, copy, f"{ways}, or")
        elif not closed.isdisjoint(file.fingerprint.tokens):
            others[file] = Exempt(set(exempt.shingles), set(exempt.digests))
            others[file].update(file.fingerprint.tokens - closed)
    for copy in find_copies(
        others, {path: org.files[path] for path in held}, _always, tuple, closely=True
    ):
        yield _finding(org.id, copy, f"{ways}, or")


def _always(path: str) -> bool:
    """Counts each source as an old version, so that repeated text is not taken for boilerplate."""
    return True


def _finding(root: str, copy: Copy, ways_out: str) -> Finding:
    return copy_finding(RULE, "error", root, replace(copy, boilerplate=False), ways_out)
