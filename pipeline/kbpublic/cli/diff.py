"""`kbpublic diff`."""

import click

from kbpublic.base.errors import KbError
from kbpublic.canon.resolver import Canons, Request, resolve
from kbpublic.cli import options
from kbpublic.cli.diff_report import Report, as_markdown, holders_of, print_report, warnings_of
from kbpublic.cli.intercom import show_card
from kbpublic.cli.summary import print_findings
from kbpublic.cli.terminal import counted, log, print_json, say
from kbpublic.cut.run import cut
from kbpublic.guard.detectors.secrets import warm_up
from kbpublic.guard.whole import guard
from kbpublic.publish.difference import added_lines, compare
from kbpublic.publish.mirror import FolderMirror
from kbpublic.publish.remotes import parse_branch
from kbpublic.publish.scratch import scratch_for
from kbpublic.publishing.preflight.private_remotes import PrivateRemotes
from kbpublic.publishing.preflight.targets import PUSH_FILE, access_settings, choose_remotes
from kbpublic.slice.model import Slice


@click.command()
@options.canon_options
@click.option("--remote", metavar="URL", help=f"The mirror. Default: the first in {PUSH_FILE}.")
@click.option("--branch", metavar="NAME", help="Default: main, else the mirror's default branch.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a CI job summary.")
@options.json_option
def diff(
    request: Request, remote: str | None, branch: str | None, markdown: bool, as_json: bool
) -> int:
    """Compare this cut with what is public now."""
    if markdown and as_json:
        raise click.UsageError("Give --markdown or --json, not both.")
    canons = resolve(request)
    warm_up()
    result = cut(canons)
    public = result.public
    against, published = _public_now(canons, public, remote, branch)
    findings = guard(canons, result)
    errors = [finding for finding in findings if finding.severity == "error"]

    difference = compare(published, public)
    # The added lines of a blocked page may be the secret or the private text that blocks it.
    blocked = {finding.path for finding in errors}
    lines = {
        path: added_lines(path, published[path], public.files[path].content)
        for path in difference.changed
        if blocked.isdisjoint((path, result.shipped[path].file.path))
    }
    holders = holders_of(canons, difference.added)
    report = Report(difference, holders, warnings_of(result, findings), lines)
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
                "findings": [finding.to_json() for finding in findings],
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
        show_card(canons, public, findings)
    return int(bool(errors))


def _public_now(
    canons: Canons, public: Slice, typed: str | None, branch: str | None
) -> tuple[str, dict[str, bytes]]:
    wanted = None if branch is None else parse_branch(branch)
    remotes = choose_remotes(canons, [] if typed is None else [typed])
    if len(remotes) > 1:
        log(f"{PUSH_FILE} lists several mirrors. This is the first; --remote picks another.")
    if remotes:
        try:
            with scratch_for(remotes[0], access_settings(canons)) as git:
                mirror = PrivateRemotes(canons).open_branch(git, wanted)
                return f"{mirror.label} ({mirror.name})", mirror.published(public)
        except KbError as problem:
            raise KbError(f"{remotes[0].label}: {problem}") from None
    root = canons.mirror
    if root is None:
        raise KbError(
            f"No mirror is named. Pass --remote URL, put its URL in {PUSH_FILE}, or mount a clone "
            "of it with --root public=DIR."
        )
    clone = FolderMirror(root.path)
    return clone.label, clone.published(public)
