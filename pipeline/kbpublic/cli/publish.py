"""`kbpublic publish`."""

import click

from kbpublic.base.errors import KbError
from kbpublic.base.findings import blocks
from kbpublic.canon.resolver import Canons, Request, resolve
from kbpublic.cli import options
from kbpublic.cli.annotations import annotate
from kbpublic.cli.intercom import show_card
from kbpublic.cli.publish_report import Publication
from kbpublic.cli.terminal import log, print_json
from kbpublic.cut.run import cut
from kbpublic.guard.detectors.secrets import warm_up
from kbpublic.guard.whole import guard
from kbpublic.publish.remotes import Remote, parse_branch
from kbpublic.publish.run import Job, publish_to
from kbpublic.publish.stops import ALLOW_DIRTY, ALLOW_REMOVALS, OVERWRITE, Stop
from kbpublic.publishing.continuity.journal import Journal, mirror_id
from kbpublic.publishing.continuity.store import Store
from kbpublic.publishing.preflight.private_remotes import PrivateRemotes
from kbpublic.publishing.preflight.targets import PUSH_FILE, access_settings, choose_remotes
from kbpublic.publishing.preflight.uncommitted import outside_git, uncommitted_stop

_PARKED = Stop("parked", "Publishing is parked. `kbpublic status --resume` allows it.", [], None)


@click.command()
@options.canon_options
@click.option(
    "--remote",
    "typed",
    metavar="URL",
    multiple=True,
    help=f"A mirror, or its name in {PUSH_FILE}. Default: all that are listed there.",
)
@click.option("--branch", metavar="NAME", help="Default: main, else the mirror's default branch.")
@click.option("--push", is_flag=True, help="Publish. Without it, this is a dry run.")
@click.option(OVERWRITE, is_flag=True, help="Replace what others changed in the mirror.")
@click.option(ALLOW_REMOVALS, is_flag=True, help="Remove more than a fifth of the pages.")
@click.option(ALLOW_DIRTY, is_flag=True, help="Publish uncommitted changes.")
@options.strict_option
@options.verbose_option
@options.json_option
def publish(
    request: Request,
    typed: tuple[str, ...],
    branch: str | None,
    push: bool,
    overwrite: bool,
    allow_removals: bool,
    allow_dirty: bool,
    strict: bool,
    verbose: bool,
    as_json: bool,
) -> int:
    """Run the guard, then update the mirrors with one commit each."""
    canons = resolve(request)
    branch = None if branch is None else parse_branch(branch)
    flags = {OVERWRITE: overwrite, ALLOW_REMOVALS: allow_removals, ALLOW_DIRTY: allow_dirty}
    overrides = {flag for flag, given in flags.items() if given}
    remotes = choose_remotes(canons, typed)
    if not remotes:
        raise KbError(f"No mirror is named. Pass --remote URL, or put its URL in {PUSH_FILE}.")
    store = Store(canons.primary.path)
    done = Publication(push, strict)
    if store.state().parked:
        done.stops.append(_PARKED)
    elif not push:
        _publish(done, canons, remotes, branch, overrides, store, None)
    else:
        with store.publishing(lambda: log("Waiting for another publish of this canon...")):
            if store.state().parked:
                done.stops.append(_PARKED)
            else:
                journal = Journal(store, remotes, branch)
                with journal.started():
                    # Read again: after a wait, the first reading could undo a newer publish.
                    canons = resolve(request)
                    _publish(done, canons, remotes, branch, overrides, store, journal)
    annotate(canons, done.findings)
    if as_json:
        print_json(done.to_json(canons))
    else:
        done.print(canons, verbose)
        if done.cut:
            show_card(canons, done.cut.public, done.findings)
    return done.exit_code


def _publish(
    done: Publication,
    canons: Canons,
    remotes: list[Remote],
    branch: str | None,
    overrides: set[str],
    store: Store,
    journal: Journal | None,
) -> None:
    warm_up()
    log("Cutting and checking for leaks...")
    done.cut = cut(canons)
    done.findings = guard(canons, done.cut)
    if blocks(done.findings, done.strict):
        if journal:
            journal.blocked()
        return
    for root in outside_git(canons):
        log(f"`{root}` is not in git, so its files ship as they are on disk.")
    if ALLOW_DIRTY not in overrides and (stop := uncommitted_stop(canons, done.cut)):
        done.stops.append(stop)
    state = store.state()
    job = Job(
        done.cut.public,
        branch,
        done.push,
        overrides,
        held=bool(done.stops),
        access=access_settings(canons),
        open_branch=PrivateRemotes(canons).open_for_writing,
        last_commits={remote: state.commit_of(mirror_id(remote, branch)) for remote in remotes},
    )
    for remote in remotes:
        log(f"{'Publishing to' if done.push else 'Comparing with'} {remote.label}...")
        done.outcomes.append(publish_to(remote, job))
        if journal:
            journal.ended(done.outcomes[-1], job.public)
