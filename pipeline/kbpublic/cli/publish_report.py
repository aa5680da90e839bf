"""What `kbpublic publish` did, for a person and as JSON."""

from dataclasses import replace

from kbpublic.canon.resolver import Canons
from kbpublic.cli.diff_report import (
    HISTORY_REMINDER,
    Report,
    holders_of,
    namer,
    print_report,
    warnings_of,
)
from kbpublic.cli.intercom import show_card
from kbpublic.cli.summary import blocked_by, compared_with, not_published, print_findings
from kbpublic.cli.terminal import say
from kbpublic.publish.run import Outcome
from kbpublic.publish.stops import Stop
from kbpublic.publishing.run import Publication

_VERDICTS = {
    "published": ("{done}ed as {commit}.", "green"),
    "unchanged": ("Up to date: no commit is needed.", "green"),
    "ready": ("Dry run: nothing was pushed. Add --push to {verb}.", "yellow"),
    "stopped": ("Stopped: nothing was pushed.", "red"),
    "failed": ("Failed. {error}", "red"),
}


def publication_json(done: Publication) -> dict[str, object]:
    review = done.review
    return {
        "dry_run": not done.push,
        "published": len(review.cut.public.files) if review else 0,
        "withheld": len(review.cut.withheld) if review else 0,
        "findings": [finding.to_json() for finding in review.findings] if review else [],
        "stops": [stop.to_json() for stop in done.stops],
        "remotes": [_outcome_json(review.canons, each) for each in done.outcomes if review],
    }


def print_publication(done: Publication, verbose: bool) -> None:
    if review := done.review:
        print_findings(review.findings, verbose)
    if review and review.blocked:
        say(f"{blocked_by(review.findings)} Nothing was pushed.", "red", bold=True)
    elif review:
        say(compared_with(review.canons))
        for root in review.canons.organisations:
            if not root.published:
                say(f"{root.id}: {not_published(root)}")
        for outcome in done.outcomes:
            holders = holders_of(review.canons, outcome.difference.added)
            report = Report(outcome.difference, holders, warnings_of(review), name=namer(review))
            _print_outcome(outcome, report)
    for stop in done.stops:
        _print_stop(stop)
    if review:
        show_card(review)


def _outcome_json(canons: Canons, outcome: Outcome) -> dict[str, object]:
    reminder = [HISTORY_REMINDER] if outcome.difference.removed else []
    return outcome.to_json() | {
        "notes": [*outcome.notes, *reminder],
        "organisation_holds": holders_of(canons, outcome.difference.added),
    }


def _print_outcome(outcome: Outcome, report: Report) -> None:
    say()
    say(outcome.remote.label + (f" ({outcome.branch})" if outcome.branch else ""), bold=True)
    if not outcome.error:
        print_report(report)
        if outcome.result in ("published", "ready") and not outcome.difference:
            say("No page changes its text.")
        for note in outcome.notes:
            say(note)
    for stop in outcome.stops:
        # The other stops are about the mirror's files.
        names = list(map(report.name, stop.paths)) if stop.rule == "revived" else stop.paths
        _print_stop(replace(stop, paths=names))
    print_verdict(outcome, "publish")


def print_verdict(outcome: Outcome, verb: str) -> None:
    text, colour = _VERDICTS[outcome.result]
    error = outcome.error or "Nothing was pushed."
    commit = (outcome.commit or "")[:10]
    say(text.format(commit=commit, error=error, verb=verb, done=verb.title()), colour, bold=True)


def _print_stop(stop: Stop) -> None:
    say(f"{stop.rule}: {stop.message}", "red")
    # The removals are listed just above.
    for path in stop.paths if stop.rule != "removals" else ():
        say(f"  {path}")
