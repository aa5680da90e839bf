"""What `kbpublic publish` did, for a person and as JSON."""

from dataclasses import dataclass, field

from kbpublic.base.findings import Finding, blocks
from kbpublic.canon.resolver import Canons
from kbpublic.cli.diff_report import HISTORY_REMINDER, Report, holders_of, print_report, warnings_of
from kbpublic.cli.summary import blocked_by, compared_with, not_published, print_findings
from kbpublic.cli.terminal import say
from kbpublic.cut.model import Cut
from kbpublic.publish.run import Outcome
from kbpublic.publish.stops import Stop

_VERDICTS = {
    "published": ("Published as {commit}.", "green"),
    "unchanged": ("Up to date: no commit is needed.", "green"),
    "ready": ("Dry run: nothing was pushed. Add --push to publish.", "yellow"),
    "stopped": ("Stopped: nothing was pushed.", "red"),
    "failed": ("Failed. {error}", "red"),
}


@dataclass
class Publication:
    """`stops` are the canon's. Each mirror's own are in its outcome."""

    push: bool
    strict: bool
    cut: Cut | None = None
    findings: list[Finding] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        results = {outcome.result for outcome in self.outcomes}
        if "failed" in results:
            return 2
        return int("stopped" in results or bool(self.stops) or blocks(self.findings, self.strict))

    def to_json(self, canons: Canons) -> dict[str, object]:
        return {
            "dry_run": not self.push,
            "published": len(self.cut.public.files) if self.cut else 0,
            "withheld": len(self.cut.withheld) if self.cut else 0,
            "findings": [finding.to_json() for finding in self.findings],
            "stops": [stop.to_json() for stop in self.stops],
            "remotes": [_outcome_json(canons, outcome) for outcome in self.outcomes],
        }

    def print(self, canons: Canons, verbose: bool) -> None:
        print_findings(self.findings, verbose)
        if blocks(self.findings, self.strict):
            say(f"{blocked_by(self.findings)} Nothing was pushed.", "red", bold=True)
        elif self.cut:
            say(compared_with(canons))
            for root in canons.organisations:
                if not root.published:
                    say(f"{root.id}: {not_published(root.id)}")
            warnings = warnings_of(self.cut, self.findings)
            for outcome in self.outcomes:
                holders = holders_of(canons, outcome.difference.added)
                _print_outcome(outcome, Report(outcome.difference, holders, warnings))
        for stop in self.stops:
            _print_stop(stop)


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
        _print_stop(stop)
    text, colour = _VERDICTS[outcome.result]
    error = outcome.error or "Nothing was pushed."
    say(text.format(commit=(outcome.commit or "")[:10], error=error), colour, bold=True)


def _print_stop(stop: Stop) -> None:
    say(f"{stop.rule}: {stop.message}", "red")
    # The removals are listed just above.
    for path in stop.paths if stop.rule != "removals" else ():
        say(f"  {path}")
