"""`kbpublic build` and `kbpublic cut`."""

from pathlib import Path
from typing import Any

import click

from kbpublic.base import output
from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.annotations import annotate
from kbpublic.cli.intercom import show_card
from kbpublic.cli.summary import (
    blocked_by,
    compared_with,
    not_published,
    print_counts,
    print_findings,
)
from kbpublic.cli.terminal import counted, log, print_json, progress, say
from kbpublic.publishing.build import build_into, output_names, report
from kbpublic.session import Session
from kbpublic.slice.model import PUBLIC


@click.command()
@options.canon_options
@options.out_option
@options.findings_options
def build(**shared: Any) -> int:
    """Cut the canons, then build the site: OUT/public-kb and OUT/site."""
    return _make(extras=(output.SITE,), **shared)


@click.command()
@options.canon_options
@options.out_option
@click.option("--zip", "zipped", is_flag=True, help="Also write the slice as a zip file.")
@options.audience_option
@click.option("--include", metavar="FILE", type=Path, help="Only the part that FILE lists.")
@options.findings_options
def cut(zipped: bool, **shared: Any) -> int:
    """Make the slice alone: OUT/public-kb, or OUT/group-kb for the group."""
    return _make(extras=(output.ZIP,) if zipped else (), **shared)


def _make(
    request: Request,
    out: Path,
    extras: tuple[str, ...],
    strict: bool,
    verbose: bool,
    as_json: bool,
    **selection: Any,
) -> int:
    with progress() as step:
        review = build_into(out, Session.of(request), extras, strict, step, **selection)
    canons, result, findings, blocked = review.canons, review.cut, review.findings, review.blocked
    is_whole = canons.audience == PUBLIC and not selection.get("include")
    annotate(canons, findings)
    if as_json:
        print_json(report(review))
        for root in canons.read_only:
            if not root.published:
                log(f"{root.id}: {not_published(root)}")
        return int(blocked)
    print_findings(findings, verbose)
    if blocked:
        say(f"{blocked_by(findings)} Nothing was written to {out}.", "red", bold=True)
        if is_whole:
            show_card(review)
        return 1
    pages = sum(map(is_markdown, result.public.files))
    others = counted(len(result.public.files) - pages, "other file")
    name, zip_name, report_name = output_names(canons.audience)
    verb = "Published" if canons.audience == PUBLIC else f"Cut for the {canons.audience}:"
    say(f"{verb} {counted(pages, 'page')} and {others}.", "green", bold=True)
    print_counts(canons, result)
    say(f"  {compared_with(canons)}")
    say()
    say(f"  Slice   {out / name}")
    for extra in extras:
        say(f"  Site    {out / extra}" if extra == output.SITE else f"  Zip     {out / zip_name}")
    say(f"  Report  {out / report_name} (private: it names withheld files)")
    if is_whole:
        show_card(review)
    return 0
