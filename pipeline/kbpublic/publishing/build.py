"""Writes an approved slice, and what is made from it, to the output folder."""

import contextlib
import json
from collections.abc import Callable, Collection
from pathlib import Path

from kbpublic.base import output, pure
from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding
from kbpublic.canon.resolver import Canons
from kbpublic.session import ApprovedSlice, Review, Session
from kbpublic.slice.model import PUBLIC
from kbpublic.slice.store import write_slice, write_zip

Progress = Callable[[str], None]


class _BlockedError(Exception):
    """Leaves the staging folder without putting it in place."""


def output_names(audience: str) -> tuple[str, ...]:
    """Of the slice, its zip and the report."""
    return (output.SLICE, output.ZIP, output.REPORT) if audience == PUBLIC else output.OF_GROUP


def build_into(
    out: Path,
    session: Session,
    extras: Collection[str],
    strict: bool,
    progress: Progress,
    audience: str = PUBLIC,
    include: Path | None = None,
) -> Review:
    """Writes nothing if the review is blocked. `extras` may hold the site and the zip."""
    _check_place(out, canons := session.canons())
    review = Session.of(canons).review(
        strict=strict,
        progress=progress,
        audience=audience,
        include=include,
        for_site=output.SITE in extras,
    )
    if review.approved is None:
        return review
    names = output.EVERYTHING if audience == PUBLIC else output.OF_GROUP
    with contextlib.suppress(_BlockedError), output.replacing(out, names) as staging:
        review = review.with_findings(_write(review.approved, staging, out, extras, progress))
        if review.blocked:
            raise _BlockedError
        withheld = [
            {"root": file.root, "path": file.name, "rule": review.cut.decisions[file].rule}
            for file in review.cut.withheld
        ]
        text = json.dumps(
            report(review) | {"withheld_files": withheld}, ensure_ascii=False, indent=1
        )
        (staging / output_names(audience)[2]).write_bytes(
            f"{text}\n".encode("utf-8", "backslashreplace")
        )
    return review


def report(review: Review) -> dict[str, object]:
    return {
        "published": len(review.cut.public.files),
        "withheld": len(review.cut.withheld),
        "findings": [finding.to_json() for finding in review.findings],
        "unpublished_roots": [root.id for root in review.canons.roots if not root.published],
    }


def _check_place(out: Path, canons: Canons) -> None:
    # Pages that lie at the top leave no other place. There, an output folder is not read.
    pages = set(canons.primary.page_folders.values()) - {canons.primary.path}
    off_limits = [*pages, *(root.path for root in canons.read_only)]
    output.check_output_folder(out, off_limits)
    for root in canons.roots:
        if root.path.is_relative_to(out.resolve()):
            raise KbError(f"The root `{root.id}` lies in the output folder. Choose another --out.")


def _write(
    approved: ApprovedSlice, folder: Path, out: Path, extras: Collection[str], progress: Progress
) -> list[Finding]:
    name, zip_name, _ = output_names(approved.audience)
    write_slice(approved, folder / name, like=out / name)
    if output.ZIP in extras:
        write_zip(approved, folder / zip_name)
    if output.SITE not in extras:
        return []
    from kbpublic.site.build import write_site  # MkDocs is slow to load.
    from kbpublic.site.render import render_page

    pure.release(keeping=render_page)
    return write_site(approved, folder / output.SITE, progress, like=out / output.SITE)
