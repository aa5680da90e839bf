"""`org-copy`: finds the organisation's text in the primary."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from kbpublic.base.findings import Finding, warning
from kbpublic.base.git import Repo
from kbpublic.base.paths import is_markdown
from kbpublic.canon.source import canon_path
from kbpublic.cut.queries import RootAlone
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.context import IMPORT_LIST, Context, Rule, Scope, Texts
from kbpublic.guard.copies.findings import copy_finding, overlap
from kbpublic.guard.copies.fingerprints import Fingerprint, file_fingerprint
from kbpublic.guard.copies.matching import Copy, Exempt, find_copies

RULE, BLOCKS_BUILD = "org-copy", "blocks-build"
_GITS_USUAL_SIMILARITY = 50


def copies_in_added_text(rule: Rule, scope: Scope) -> Iterator[Finding]:
    old = {file.path: file for file in scope.replaced}
    files = unreviewed(scope.context, scope.files)
    for file, exempt in files.items():
        if file.path in old:
            exempt.add(old[file.path].fingerprint)
    return (_finding(*found) for found in org_copies(scope.context, files, scope.earlier or tuple))


def copies_in_public_text(rule: Rule, scope: Scope) -> Iterator[Finding]:
    """The organisation was seeded from the primary, so its public text at a path is ours too."""
    context, result, primary = scope.context, scope.cut, scope.context.canons.primary.id
    if not context.canons.organisations:
        return

    def published_by_others() -> Iterator[Fingerprint]:
        for path, shipped in result.shipped.items():
            if result.public.files[path].roots != (primary,):
                yield CheckedFile.shipping(shipped).fingerprint

    ours = [file for file in scope.files if file.root == primary]
    seeded = _organisations(context, (file.path for file in ours))
    changed = (
        file
        for file in ours
        if not any(file.candidate and org.would_ship_as(file.candidate) for org in seeded)
    )
    files = unreviewed(context, changed)
    for file, exempt in files.items():
        _exempt_public_text(seeded, [file.path], exempt)
    files = {
        copy.file: files[copy.file] for _, copy in org_copies(context, files, published_by_others)
    }
    files = _following_renames(context, files) if files else {}
    in_a_build = [_finding(*found) for found in org_copies(context, files, published_by_others)]
    if (earlier := scope.earlier) is None:
        yield from in_a_build
        return
    copies = org_copies(context, files, lambda: (*published_by_others(), *earlier()))
    new = [_finding(*found) for found in copies]
    yield from new
    for copy in in_a_build:
        if copy.severity == "error" and not any(overlap(copy, other) for other in new):
            message = (
                "This text was public before the change, but a build has no base to tell that by, "
                f"and will block it. {copy.message}"
            )
            yield warning(BLOCKS_BUILD, copy.root, copy.path, message, copy.line)


def unreviewed(context: Context, files: Iterable[CheckedFile]) -> dict[CheckedFile, Exempt]:
    """The files that no list names as reviewed, each with its accepted passages."""
    return {
        file: context.accepted.own_passages(file, RULE)
        for file in files
        if not context.is_reviewed(file.path)
    }


def org_copies(
    context: Context, files: Mapping[CheckedFile, Exempt], exempt: Texts
) -> Iterator[tuple[str, Copy]]:
    """Each copy, with the id of the root that it is from."""
    for root in context.canons.organisations if files else ():
        sources = {
            path: found
            for path, found in context.fingerprints(root).items()
            if not _is_control_file(path)
        }
        copies = find_copies(files, root, sources, lambda: (*context.already_public(), *exempt()))
        yield from ((root.id, copy) for copy in copies)


def _following_renames(
    context: Context, files: Mapping[CheckedFile, Exempt]
) -> dict[CheckedFile, Exempt]:
    earlier = earlier_paths(context.repo, context.prefix, (file.path for file in files))
    seeded = _organisations(context, (path for found in earlier.values() for path in found.paths))
    files = {f: files[f] for f in files if not any(map(context.is_reviewed, earlier[f.path].sure))}
    for file, exempt in files.items():
        _exempt_public_text(seeded, earlier[file.path].paths, exempt)
    return files


def _organisations(context: Context, paths: Iterable[str]) -> list[RootAlone]:
    attachments = [path for path in paths if not is_markdown(path)]
    return [RootAlone(context.canons, root, attachments) for root in context.canons.organisations]


def _exempt_public_text(roots: list[RootAlone], paths: Iterable[str], exempt: Exempt) -> None:
    for path in paths:
        for content in filter(None, (root.public_content(path) for root in roots)):
            exempt.add(file_fingerprint(path, content))


def _is_control_file(path: str) -> bool:
    """Two canons have the same settings without either having copied knowledge."""
    return path.rpartition("/")[2].lower().startswith((".git", "public-kb."))


def _finding(root: str, copy: Copy) -> Finding:
    ways_out = (
        f"Replace it with a thin pointer (a line that names {copy.source} in `{root}`), list the "
        f"file in {IMPORT_LIST} as a reviewed import (and stage that list), or"
    )
    return copy_finding(RULE, "error", root, copy, ways_out)


@dataclass
class Earlier:
    """`sure` are those of `paths` that git calls renames with its usual threshold."""

    paths: set[str] = field(default_factory=set)
    sure: set[str] = field(default_factory=set)


def earlier_paths(
    repo: Repo | None, prefix: str | None, paths: Iterable[str]
) -> dict[str, Earlier]:
    """`prefix` is the canon's folder in the repository, or None if git runs in that folder."""
    found = {path: Earlier() for path in paths}
    if not repo or not repo.commit_id("HEAD"):
        return found
    for rename in repo.renames(prefix):
        old, new = map(canon_path, rename.names)
        is_sure = int(rename.status.removeprefix("R")) >= _GITS_USUAL_SIMILARITY
        for path, earlier in found.items():
            if new == path or new in earlier.paths:
                earlier.paths.add(old)
            if is_sure and (new == path or new in earlier.sure):
                earlier.sure.add(old)
    return found
