"""`kbpublic check`."""

import os

import click

from kbpublic.base.findings import blocks
from kbpublic.base.git import hook_environment
from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.annotations import annotate
from kbpublic.cli.summary import compared_with, print_findings
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.guard.change import ChangeReport
from kbpublic.guard.commits.repository import Change
from kbpublic.session import Session


@click.command()
@options.canon_options
@click.option("--staged", is_flag=True, help="Judge what is staged, as the hook does.")
@click.option("--since", metavar="REV", help="Judge the commits since REV, for CI.")
@options.findings_options
def check(
    request: Request, staged: bool, since: str | None, strict: bool, verbose: bool, as_json: bool
) -> int:
    """Run the guard on the whole public cut, or on a change."""
    if staged and since is not None:
        raise click.UsageError("Give --staged or --since, not both.")
    if staged or since is not None:
        kind, (change, report) = _review_change(Session.of(request), since)
        canons = change.after
        findings, read, published = report.findings, report.read, report.published
        withheld = read - published
        what = f"Read {counted(read, kind + ' file')}"
        what += f" ({report.deleted:,} deleted)." if report.deleted else "."
        comparison = compared_with(canons)
        if change.in_organisation and not canons.organisations:
            comparison = "This is the organisation's canon, so it compared no text."
        if personal := ", ".join(own.primary.id for own in canons.personal):
            others = f"{comparison} " if canons.organisations else ""
            comparison = f"{others}The guard looked for the private text of {personal}."
    else:
        review = Session.of(request).review(org_zone="error")
        canons, result, findings = review.canons, review.cut, review.findings
        read = len(result.public.files)
        published, withheld = read, len(result.withheld)
        what, comparison = f"Read {counted(read, 'public file')}.", compared_with(canons)

    blocked = blocks(findings, strict)
    annotate(canons, findings)
    summary = f"{what} {comparison}" if read else f"{what} There was no text to check."
    if as_json:
        print_json(
            {
                "published": published,
                "withheld": withheld,
                "findings": findings,
                "read": read,
                "compared_with": [root.id for root in canons.organisations],
            }
        )
        log(summary)
        return int(blocked)
    print_findings(findings, verbose)
    say(summary)
    if blocked:
        say("Blocked.", "red", bold=True)
    elif read:
        say("Nothing blocks.", "green", bold=True)
    return int(blocked)


def _review_change(session: Session, since: str | None) -> tuple[str, tuple[Change, ChangeReport]]:
    """Outside a commit, the pre-commit framework asks about files that are not staged."""
    if since is not None:
        return "changed", session.review_since(since, log)
    if os.environ.get("PRE_COMMIT") != "1" or hook_environment():
        return "staged", session.review_change()
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        return "changed", session.review_range(start, os.environ.get("PRE_COMMIT_TO_REF", "HEAD"))
    # It does not tell a hook whether --all-files was given.
    return "tracked", session.review_tracked()
