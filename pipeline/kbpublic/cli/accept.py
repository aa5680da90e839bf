"""`kbpublic accept`."""

import click

from kbpublic.base.paths import from_disk
from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.publishing.accept import accept_findings


@click.command()
@click.argument("path", required=False)
@click.option("--all", "everything", is_flag=True, help="Accept every present finding.")
@click.option("--reason", required=True, help="Why it may stay.")
@click.option("--rule", metavar="RULE", help="Only the findings of this rule.")
@click.option("--since", metavar="REV", help="Also the findings of `check --since REV`.")
@options.canon_options
@options.audience_option
@options.json_option
def accept(
    request: Request,
    path: str | None,
    everything: bool,
    reason: str,
    rule: str | None,
    since: str | None,
    audience: str,
    as_json: bool,
) -> int:
    """Record the findings in PATH as reviewed, so that they no longer block."""
    if (path is None) != everything:
        raise click.UsageError("Give a PATH, or --all.")
    if not reason.strip():
        raise click.UsageError("--reason is empty. Say why the text may stay.")
    accepted, file = accept_findings(request, path, rule, since, from_disk(reason), audience, log)
    if as_json:
        print_json({"accepted": accepted})
        return 0
    for finding in accepted:
        if finding.severity == "error" or not everything:
            say(f"  {finding.rule}: {finding.file}{f':{finding.line}' if finding.line else ''}")
    say(f"Accepted {counted(len(accepted), 'finding')}.", "green", bold=True)
    if accepted:
        say(f"Stage {file} with `git add`, and commit it.")
    return 0
