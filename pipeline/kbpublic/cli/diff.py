"""`kbpublic diff`."""

import click

from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.diff_report import (
    Report,
    as_markdown,
    holders_of,
    namer,
    print_report,
    warnings_of,
)
from kbpublic.cli.intercom import show_card
from kbpublic.cli.summary import print_findings
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.publishing.diff import compare_with_mirror
from kbpublic.session import Session


@click.command()
@options.canon_options
@click.option("--remote", metavar="URL", help="The mirror. Default: the first in public-kb.push.")
@click.option("--branch", metavar="NAME", help="Default: main, else the mirror's default branch.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a CI job summary.")
@options.json_option
def diff(
    request: Request, remote: str | None, branch: str | None, markdown: bool, as_json: bool
) -> int:
    """Compare this cut with what is public now."""
    if markdown and as_json:
        raise click.UsageError("Give --markdown or --json, not both.")
    session = Session.of(request)
    review, against, difference, lines = compare_with_mirror(session, remote, branch, log)
    canons, public, findings = review.canons, review.cut.public, review.findings
    errors = [finding for finding in findings if finding.severity == "error"]
    holders = holders_of(canons, difference.added)
    report = Report(difference, holders, warnings_of(review), lines, namer(review))
    remarks = [] if difference else [f"No difference in {counted(len(public.files), 'file')}."]
    if errors:
        remarks.append(
            f"Publishing is blocked by {counted(len(errors), 'error')}, and the lines of those "
            "pages are not shown. `kbpublic check` has the details."
        )
    if as_json:
        print_json(
            difference.to_json()
            | {
                "against": against,
                "added_lines": lines,
                "organisation_holds": report.holders,
                "findings": findings,
            }
        )
    elif markdown:
        click.echo(as_markdown(report, against, remarks))
    else:
        print_findings(errors)
        say(f"Compared with {against}.")
        print_report(report)
        for remark in remarks:
            say(remark)
        show_card(review)
    return int(bool(errors))
