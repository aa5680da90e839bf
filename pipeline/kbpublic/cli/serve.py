"""`kbpublic serve`."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

from kbpublic.base.errors import KbError
from kbpublic.base.files import temporary_folder
from kbpublic.base.findings import Finding
from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.summary import blocked_by, compared_with, not_published, print_findings
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.preview.stopping import Stop
from kbpublic.preview.watch import changes
from kbpublic.session import Session

if TYPE_CHECKING:
    from kbpublic.preview.stage import BuiltSite, Stage

_NOTHING_SERVED = "Nothing is served until that is fixed."
_Outcome = tuple["BuiltSite | None", list[Finding], str]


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
    session = Session.of(request)
    canons = session.canons()
    from kbpublic.preview.server import serving
    from kbpublic.preview.stage import Stage

    for root in canons.read_only:
        if not root.published:
            log(f"{root.id}: {not_published(root)}")
    log(compared_with(canons))
    stop = Stop()
    last: tuple[list[Finding], str] | None = None
    with (
        stop.listening(),
        temporary_folder() as scratch,
        serving(stage := Stage(scratch), port) as url,
        stop.interruptible(),
    ):
        log("Building the preview...")
        for _ in changes(request, stop.asked):
            site, findings, summary = _build(session, stage, strict)
            if stage.show(site) or (findings, summary) != last:
                with redirect_stdout(sys.stderr):
                    if last is None or findings != last[0]:
                        print_findings(findings, verbose)
                    say(summary, "green" if site else "red")
            if last is None and as_json:
                print_json({"url": url})
            elif last is None:
                say(f"The preview is at {url} (Ctrl-C stops it).", bold=True)
            last = findings, summary
    return 0


def _build(session: Session, stage: "Stage", strict: bool) -> _Outcome:
    """Returns the site, unless `kbpublic build` would write none, the findings and a summary."""
    try:
        review = session.review(strict=strict)
        if review.approved:
            site = stage.build(review.approved, lambda step: None)
            review = review.with_findings(site.findings)
    except (KbError, OSError) as problem:
        return None, [], f"{' '.join(str(problem).splitlines())} {_NOTHING_SERVED}"
    findings, result = review.findings, review.cut
    if review.blocked:
        return None, findings, f"{blocked_by(findings)} {_NOTHING_SERVED}"
    pages = counted(sum(map(is_markdown, result.public.files)), "page")
    withheld = counted(len(result.withheld), "file")
    return site, findings, f"Showing {pages}; {withheld} withheld."
