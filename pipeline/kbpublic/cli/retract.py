"""`kbpublic retract`."""

import click

from kbpublic.canon.resolver import Request, locate
from kbpublic.cli import options
from kbpublic.cli.diff_report import Report, print_report
from kbpublic.cli.publish import mirror_options
from kbpublic.cli.publish_report import print_verdict
from kbpublic.cli.terminal import log, print_json, say
from kbpublic.publish.run import Outcome
from kbpublic.publishing.retract import retract_from_mirrors

_STEPS = (
    "Withhold or delete the pages in the canon. Until then, `publish` stops.",
    "The mirror's git history still holds them. Revoke any secret in them first.",
    "To rewrite that history, run in a fresh clone of the mirror: `git filter-repo --invert-paths "
    "--path PATH`, with a --path for each removed file and each earlier name of it. Then push "
    "every branch and tag with --force. kb-public.json keeps the retraction.",
    "Ask the host to purge cached views, delete CI artifacts, and check the live site. Forks and "
    "clones cannot be recalled.",
)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.canon_options
@mirror_options
@click.option("--push", is_flag=True, help="Retract. Without it, this is a dry run.")
@options.json_option
def retract(
    request: Request,
    paths: tuple[str, ...],
    typed: tuple[str, ...],
    branch: str | None,
    push: bool,
    as_json: bool,
) -> int:
    """Take pages, folders or old addresses off the mirrors.

    A page takes its translations with it, and the attachments that only it uses.
    """
    outcomes = retract_from_mirrors(locate(request), paths, typed, branch, push, log)
    failed = [outcome for outcome in outcomes if outcome.error]
    steps = _STEPS if len(failed) < len(outcomes) else ()
    if as_json:
        remotes = [outcome.to_json() for outcome in outcomes]
        print_json({"dry_run": not push, "remotes": remotes, "steps": list(steps)})
    else:
        for outcome in outcomes:
            _print_outcome(outcome)
        for number, step in enumerate(steps, 1):
            say(f"{number}. {step}")
    return 2 if failed else 0


def _print_outcome(outcome: Outcome) -> None:
    say(outcome.remote.label + (f" ({outcome.branch})" if outcome.branch else ""), bold=True)
    if not outcome.error:
        print_report(Report(outcome.difference, {}, {}))
        for note in outcome.notes:
            say(note)
    print_verdict(outcome, "retract")
    say()
