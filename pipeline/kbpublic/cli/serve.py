"""`kbpublic serve`."""

import os
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

from kbpublic.base.findings import Finding
from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Canons, Request
from kbpublic.cli import options
from kbpublic.cli.summary import blocked_by, compared_with, not_published, print_findings
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.preview.stopping import Stop
from kbpublic.session import Review, Session

if TYPE_CHECKING:
    from kbpublic.preview.watch import Outcome

_NOTHING_SERVED = "Nothing is served until that is fixed."


@click.command()
@options.canon_options
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port on 127.0.0.1; 0 picks a free one.",
)
@options.findings_options
def serve(request: Request, port: int, strict: bool, verbose: bool, as_json: bool) -> int:
    """Preview exactly what would be public, and follow changes to the canons."""
    canons = Session.of(request).canons()
    from kbpublic.preview.server import serving
    from kbpublic.preview.stage import Stage
    from kbpublic.preview.watch import follow

    for root in canons.read_only:
        if not root.published:
            log(f"{root.id}: {not_published(root)}")
    log(compared_with(canons))
    stop, stage, report = Stop(), Stage(), _Report(verbose)

    def review(known: Canons | None) -> Review:
        return Session.of(known or request).review(strict=strict)

    with stop.listening(), serving(stage, port) as url, stop.interruptible():
        is_first = True
        for outcome in follow(request, stage, review, report.starting, stop.asked):
            report.ended(outcome)
            del outcome  # Else a whole review would be kept until the next one has ended.
            if is_first and as_json:
                print_json({"url": url})
            elif is_first:
                say(f"The preview is at {url} (Ctrl-C stops it).", bold=True)
            is_first = False
    return 0


class _Report:
    """Silent about files whose last change had no effect: one may be the log of this very text."""

    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._last: tuple[list[Finding], str] | None = None
        self._changed: set[str] = set()
        self._without_effect: set[str] = set()

    def starting(self, changed: set[str]) -> None:
        self._changed = changed
        if self._last is None:
            log("Building the preview...")
        elif changed != self._without_effect:
            first = os.path.basename(min(changed, key=lambda p: (not is_markdown(p), p)))  # noqa: PTH119
            more = f" and {len(changed) - 1:,} more" if len(changed) > 1 else ""
            log(f"Rebuilding: {first}{more} changed...")

    def ended(self, outcome: "Outcome") -> None:
        findings, summary = told = _told(outcome)
        has_effect = outcome.is_news or told != self._last
        if has_effect or self._changed != self._without_effect:
            with redirect_stdout(sys.stderr):
                if self._last is None or findings != self._last[0]:
                    print_findings(findings, self._verbose)
                say(summary, "green" if outcome.site else "red")
        may_be_log = not has_effect and not any(map(is_markdown, self._changed))
        self._last, self._without_effect = told, self._changed if may_be_log else set()


def _told(outcome: "Outcome") -> tuple[list[Finding], str]:
    """The findings and a summary."""
    review = outcome.verdict
    if isinstance(review, Exception):
        return [], f"{' '.join(str(review).splitlines())} {_NOTHING_SERVED}"
    if review.blocked:
        return review.findings, f"{blocked_by(review.findings)} {_NOTHING_SERVED}"
    pages = counted(sum(map(is_markdown, review.cut.public.files)), "page")
    withheld = counted(len(review.cut.withheld), "file")
    return review.findings, f"Showing {pages}; {withheld} withheld."
