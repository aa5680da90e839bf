"""`kbpublic publish`."""

import click

from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.annotations import annotate
from kbpublic.cli.publish_report import print_publication, publication_json
from kbpublic.cli.terminal import log, print_json
from kbpublic.publish.stops import ALLOW_DIRTY, ALLOW_REMOVALS, OVERWRITE
from kbpublic.publishing.run import Publication
from kbpublic.session import Session


def mirror_options(command: options.Command) -> options.Command:
    remote = "A mirror, or its name in public-kb.push. Default: all that are listed there."
    branch = "Default: main, else the mirror's default branch."
    command = click.option("--branch", metavar="NAME", help=branch)(command)
    return click.option("--remote", "typed", metavar="URL", multiple=True, help=remote)(command)


@click.command()
@options.canon_options
@mirror_options
@click.option("--push", is_flag=True, help="Publish. Without it, this is a dry run.")
@click.option(
    OVERWRITE,
    is_flag=True,
    help="Replace changes in the mirror, and bring back what was withdrawn.",
)
@click.option(ALLOW_REMOVALS, is_flag=True, help="Remove more than a fifth of the pages.")
@click.option(ALLOW_DIRTY, is_flag=True, help="Publish uncommitted changes.")
@options.findings_options
def publish(
    request: Request,
    typed: tuple[str, ...],
    branch: str | None,
    push: bool,
    strict: bool,
    verbose: bool,
    as_json: bool,
    **overriding: bool,
) -> int:
    """Run the guard, then update the mirrors with one commit each."""
    overrides = {f"--{name.replace('_', '-')}" for name, given in overriding.items() if given}
    done = Publication(Session.of(request), push, strict, overrides, log)
    done.run(typed, branch)
    if done.review:
        annotate(done.review.canons, done.review.findings)
    if as_json:
        print_json(publication_json(done))
    else:
        print_publication(done, verbose)
    results = {outcome.result for outcome in done.outcomes}
    if "failed" in results:
        return 2
    return int("stopped" in results or bool(done.stops) or not results)
