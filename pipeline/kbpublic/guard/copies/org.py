"""`org-copy`: finds the organisation's text in the primary."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE
from kbpublic.canon.imports import IMPORT_LIST
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.context import Context, Rule, Scope, Texts
from kbpublic.guard.copies.comparison import Comparison
from kbpublic.guard.copies.findings import copy_finding, overlap
from kbpublic.guard.copies.fingerprints import Fingerprint, Token
from kbpublic.guard.copies.matching import Copy, Exempt
from kbpublic.guard.copies.organisation import Organisation
from kbpublic.guard.copies.renames import earlier_paths
from kbpublic.guard.copies.reviewed import public_tokens

RULE, BLOCKS_BUILD = "org-copy", "blocks-build"


def copies_in_added_text(rule: Rule, scope: Scope) -> Iterator[Finding]:
    copies = added_copies(scope.context, scope.files, scope.earlier or tuple, scope.replaced)
    return (_finding(*found) for found in copies)


def added_copies(
    context: Context,
    files: Collection[CheckedFile],
    had: Texts,
    replaced: Iterable[CheckedFile] = (),
) -> Iterator[tuple[str, Copy]]:
    """Each copy that the repository did not have before, with the id of its source's root."""
    old = {file.path: file for file in replaced}
    for org in context.organisations:
        comparison = Comparison(context, org, _unreviewed(context, files), had)
        for file, exempt in comparison.files.items():
            if file.path in old:
                exempt.add(old[file.path].fingerprint)
        comparison.ask(context.history(org))
        yield from ((org.id, copy) for copy in comparison.copies())


def copies_in_public_text(rule: Rule, scope: Scope) -> Iterator[Finding]:
    context = scope.context
    ours = [file for file in scope.files if file.root == context.canons.primary.id]
    if listed := [file.path for file in ours if context.is_old_import(file.path)]:
        message = (
            f"It lets {listed[0]}{f' and {len(listed) - 1} more' if listed[1:] else ''} take any "
            "later text unreviewed. Run `kbpublic import`, and then add --write, to upgrade."
        )
        yield warning("old-import", context.canons.primary.id, IMPORT_LIST, message)
    seedable = [file for file in ours if _may_be_seeded(context, file)]
    twins = {file for org in context.organisations for file in org.twins(seedable)}
    for org in context.organisations if ours else ():
        unchanged = context.history(org).unchanged(twins)
        comparison = _compared(scope, org, [file for file in ours if file not in unchanged])
        in_a_build = [_finding(org.id, copy) for copy in comparison.copies()]
        if scope.earlier is None or not in_a_build:
            yield from in_a_build
            continue
        shipped_before = {token for found in scope.earlier() for token in found.tokens}
        for file in comparison.files:
            comparison.presume_ours(file, shipped_before & file.fingerprint.tokens)
        new = [_finding(org.id, copy) for copy in comparison.copies()]
        yield from new
        for copy in in_a_build:
            if copy.severity == "error" and not any(overlap(copy, other) for other in new):
                message = (
                    "This text was public before the change, but history does not show that it is "
                    f"yours, so a build will block it. {copy.message}"
                )
                yield warning(BLOCKS_BUILD, copy.root, copy.path, message, copy.line)


def _compared(scope: Scope, org: Organisation, ours: list[CheckedFile]) -> Comparison:
    """An organisation is often seeded from the primary, so its public text at a path of ours is
    presumed to be ours."""
    context, result, history = scope.context, scope.cut, scope.context.history(org)

    def published_by_others() -> Iterator[Fingerprint]:
        for path, shipped in result.shipped.items():
            if result.public.files[path].roots != (context.canons.primary.id,):
                yield CheckedFile.shipping(shipped).fingerprint

    listed = {
        file: context.accepted.own_passages(file, RULE)
        for file in ours
        if context.is_old_import(file.path)
    }
    _exempt_public_text(org, listed)
    comparison = Comparison(context, org, _unreviewed(context, ours) | listed, published_by_others)
    for file, tokens in _seeded(context, {file: {file.path} for file in comparison.files}):
        comparison.files[file].update(history.old_part(file.path, tokens))
    comparison.ask(history)
    if comparison.files:
        layout = context.canons.primary.source.layout
        earlier = earlier_paths(
            context.repo, context.prefix, (f.path for f in comparison.files), layout
        )
        paths = {file: {file.path, *earlier[file.path].paths} for file in comparison.files}
        for file, tokens in _seeded(context, paths):
            comparison.presume_ours(file, tokens)
        for file in paths:
            if context.reviewed.has(file.path) or file in listed:
                continue
            if any(map(context.is_old_import, earlier[file.path].sure)):
                _exempt_public_text(org, {file: comparison.files[file]})
            elif any(map(context.is_reviewed, earlier[file.path].sure)):
                del comparison.files[file]
    return comparison


def _exempt_public_text(org: Organisation, files: Mapping[CheckedFile, Exempt]) -> None:
    """A line of the import list covers all but what the organisation withholds."""
    if files:
        public = public_tokens(org, {t for file in files for t in file.fingerprint.tokens})
        for file, exempt in files.items():
            exempt.update(public & file.fingerprint.tokens)


def _may_be_seeded(context: Context, file: CheckedFile) -> bool:
    return not context.reviewed.has(file.path)


def _seeded(
    context: Context, paths: Mapping[CheckedFile, set[str]]
) -> Iterator[tuple[CheckedFile, set[Token]]]:
    """What any organisation would publish at each file's paths."""
    for org in context.organisations:
        public = org.public_texts(set[str]().union(*paths.values()))
        for file, own in paths.items():
            if _may_be_seeded(context, file):
                yield from ((file, public[path].tokens) for path in own & public.keys())


def _unreviewed(context: Context, files: Iterable[CheckedFile]) -> dict[CheckedFile, Exempt]:
    """The files that no list names as reviewed, each with its accepted passages."""
    return {
        file: context.accepted.own_passages(file, RULE)
        for file in files
        if not context.is_reviewed(file.path)
    }


def _finding(root: str, copy: Copy) -> Finding:
    ways = [
        "Remove it"
        if copy.file.is_binary
        else f"Replace it with a thin pointer (a line that names {copy.source} in `{root}`)"
    ]
    if copy.file.path.startswith(KNOWLEDGE) and copy.source.startswith(KNOWLEDGE):
        ways.append(f"review {root}:{copy.source} with `kbpublic import` (and stage its record)")
    return copy_finding(RULE, "error", root, copy, f"{', '.join(ways)}, or")
