"""Commits a part of the group's cut to a new branch of the organisation's clone."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, error, warning
from kbpublic.canon.resolver import Canons, Request
from kbpublic.canon.wording import with_names
from kbpublic.cut.text import Text
from kbpublic.exchange.export_choice import RULE, Choice
from kbpublic.exchange.export_origin import doubtful_origins, moment_after
from kbpublic.exchange.export_target import Target
from kbpublic.guard.copies import outbound
from kbpublic.markdown.targets import PathSet, local_target
from kbpublic.session import Review, Session
from kbpublic.slice.model import GROUP


@dataclass(frozen=True)
class Exported:
    """`path` is the group's, and `source` the owner's. A binary file has no `diff`."""

    path: str
    source: str
    status: str
    diff: str | None

    def to_json(self) -> dict[str, object]:
        return vars(self)


@dataclass(frozen=True)
class Export:
    """With no `commit`, nothing was written, and `branch` is the name that a write would take."""

    target: Target
    findings: list[Finding]
    blocked: bool
    files: Sequence[Exported] = ()
    branch: str | None = None
    commit: str | None = None


def export_pages(
    request: Request, typed: Sequence[str], to: str, branch: str | None, write: bool, strict: bool
) -> Export:
    canons = _without_remembered_published(Session.of(request).canons())
    target = Target.of(canons, to)
    branch = target.free_branch(branch)
    whole = Session.of(canons).review(audience=GROUP, addressee=target.root.id, strict=strict)
    choice = Choice(whole, typed)
    old = {path: target.content(path) for path in sorted(choice.paths)}
    changed = [path for path in old if _differs(whole, path, old[path])]
    own = [
        *choice.findings,
        *_obstacles(whole, target, changed),
        *_dead_links(whole, target, changed),
        *_origin_findings(whole, target, changed, write),
    ]
    review = _with_private_copies_blocking(whole.narrowed(changed)).with_findings(
        with_names(canons, own)
    )
    if (approved := review.approved) is None or not changed:
        return Export(target, review.findings, review.blocked)
    files = [_described(review, target, path, old[path]) for path in changed]
    planned = Export(target, review.findings, False, files, branch)
    if not write:
        return planned
    if not target.repo.has_identity():
        raise KbError(
            f"git does not know who commits in {target.repo.folder}. Set user.name and user.email "
            "with `git config`."
        )
    contents = {target.name_of(path): file.content for path, file in approved.files.items()}
    message = _message([file.path for file in files])
    commit = target.repo.commit_to_new_branch(
        branch, target.base_commit, contents, message, moment_after(canons)
    )
    return replace(planned, commit=commit) if commit else Export(target, review.findings, False)


def _without_remembered_published(canons: Canons) -> Canons:
    """A remembered root is never cut, and an export takes only the primary's files."""
    mounted = tuple(root.id for root in canons.published if not root.is_primary)
    return replace(canons, settings=replace(canons.settings, publish_roots=mounted))


def _differs(review: Review, path: str, old: bytes | None) -> bool:
    new = review.cut.public.files[path].content
    if old is not None and isinstance(review.cut.shipped[path].content, Text):
        return old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n")
    return old != new


def _with_private_copies_blocking(review: Review) -> Review:
    """To the group, all of an export is new text."""
    copies = [f for f in review.findings if f.rule == outbound.RULE]
    private = outbound.kept_from_group(review.canons) if copies else {}
    names = {review.canons.primary.name_of(path) for path, kept in private.items() if kept.digest}
    blocking = [f for f in copies if f.match and f.match.path in names]
    return replace(
        review, findings=[f for f in review.findings if f not in blocking]
    ).with_findings(replace(f, severity="error") for f in blocking)


def _obstacles(review: Review, target: Target, paths: Collection[str]) -> Iterator[Finding]:
    for path in paths:
        if obstacle := target.obstacle(path):
            file = review.cut.shipped[path].file
            message = f"`{target.root.id}` has {obstacle}. Give the file another path."
            yield error(RULE, file.root, file.path, message)


def _dead_links(review: Review, target: Target, paths: Collection[str]) -> Iterator[Finding]:
    exported = PathSet(paths)
    for path in paths:
        file, text = review.cut.shipped[path].file, review.cut.shipped[path].content
        if not file.is_page or not isinstance(text, Text):
            continue
        for link in text.scan.links:
            for to in filter(None, (local_target(path, href) for href in link.hrefs)):
                if not exported.holds(to.path) and not target.paths.holds(to.path):
                    message = (
                        f"It links to {to.path}, which `{target.root.id}` lacks. Export it too."
                    )
                    line = text.line_at(link.span[0])
                    yield warning("broken-link", file.root, file.path, message, line)


def _origin_findings(
    review: Review, target: Target, paths: Collection[str], write: bool
) -> Iterator[Finding]:
    files = {path: review.cut.shipped[path].file for path in paths}
    for file, message in doubtful_origins(review.canons, target, files):
        yield (error if write else warning)("origin", file.root, file.path, message)


def _described(review: Review, target: Target, path: str, old: bytes | None) -> Exported:
    shipped, diff, name = review.cut.shipped[path], None, target.root.name_of(path)
    if isinstance(shipped.content, Text):
        before = target.root.readable_text(path, old or b"") or ""
        sides = (before.splitlines(), shipped.content.content.splitlines())
        diff = "\n".join(difflib.unified_diff(*sides, f"a/{name}", f"b/{name}", lineterm=""))
    return Exported(name, shipped.file.name, "added" if old is None else "changed", diff)


def _message(paths: Sequence[str]) -> str:
    """It has the group's paths, and nothing of the personal canon."""
    if len(paths) == 1:
        return f"Export {paths[0]}\n"
    return f"Export {len(paths)} files\n\n" + "".join(f"- {path}\n" for path in paths)
