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
from kbpublic.publishing.build import build_into, report
from kbpublic.session import Session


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
@click.option("--zip", "zipped", is_flag=True, help="Also write OUT/public-kb.zip.")
@options.findings_options
def cut(zipped: bool, **shared: Any) -> int:
    """Make the public slice alone: OUT/public-kb."""
    return _make(extras=(output.ZIP,) if zipped else (), **shared)


def _make(
    request: Request, out: Path, extras: tuple[str, ...], strict: bool, verbose: bool, as_json: bool
) -> int:
    with progress() as step:
        review = build_into(out, Session.of(request), extras, strict, step)
    canons, result, findings, blocked = review.canons, review.cut, review.findings, review.blocked
    annotate(canons, findings)
    if as_json:
        print_json(report(review))
        for root in canons.read_only:
            if not root.published:
                log(f"{root.id}: {not_published(root.id)}")
        return int(blocked)
    print_findings(findings, verbose)
    if blocked:
        say(f"{blocked_by(findings)} Nothing was written to {out}.", "red", bold=True)
        show_card(review)
        return 1
    pages = sum(map(is_markdown, result.public.files))
    others = counted(len(result.public.files) - pages, "other file")
    say(f"Published {counted(pages, 'page')} and {others}.", "green", bold=True)
    print_counts(canons, result)
    say(f"  {compared_with(canons)}")
    say()
    say(f"  Slice   {out / output.SLICE}")
    for name in extras:
        say(f"  {'Site' if name == output.SITE else 'Zip':<7} {out / name}")
    say(f"  Report  {out / output.REPORT} (private: it names withheld files)")
    show_card(review)
    return 0
