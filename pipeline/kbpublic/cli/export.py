"""`kbpublic export`."""

import click

from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.summary import blocked_by, print_findings
from kbpublic.cli.terminal import counted, print_json, say
from kbpublic.exchange.export import Export, export_pages

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--to", metavar="ID", required=True, help="The root whose clone gets the branch.")
@click.option("--branch", metavar="NAME", help="The new branch. Default: export-DATE.")
@click.option("--write", is_flag=True, help="Commit. Without it, this is a dry run.")
@options.canon_options
@options.findings_options
def export(
    request: Request,
    paths: tuple[str, ...],
    to: str,
    branch: str | None,
    write: bool,
    strict: bool,
    verbose: bool,
    as_json: bool,
) -> int:
    """Cut pages for the group, and commit them to a new branch of its clone.

    With no PATH, it takes those that group-kb.export lists. That file lies in
    knowledge/work/local/, or at the top if `content` is set. It never pushes.
    """
    done = export_pages(request, paths, to, branch, write, strict)
    if as_json:
        print_json(
            {
                "dry_run": not write,
                "to": done.target.root.id,
                "base": done.target.base,
                "branch": done.branch,
                "commit": done.commit,
                "files": done.files,
                "findings": done.findings,
            }
        )
    else:
        for file in done.files:
            say(f"{file.status}: {file.path}", bold=True)
            for line in file.diff.split("\n")[2:] if file.diff and not write else ():
                say(line, _COLOURS.get(line[:1]))
        print_findings(done.findings, verbose)
        _print_verdict(done)
    return int(done.blocked)


def _print_verdict(done: Export) -> None:
    root, files = done.target.root.id, counted(len(done.files), "file")
    place = f"the new branch {done.branch} of `{root}`, from {done.target.base}"
    if done.blocked:
        say(f"{blocked_by(done.findings)} Nothing was exported.", "red", bold=True)
        if any(finding.passage for finding in done.findings):
            say("To accept a finding here, give `kbpublic accept` --audience group.")
    elif done.commit:
        say(f"Committed {files} to {place}.", "green", bold=True)
        say(f"Push it from {done.target.repo.folder}, and open a pull request.")
    elif done.files:
        say(f"Dry run. --write would commit {files} to {place}.", bold=True)
    else:
        say(f"Nothing to export: nothing would change in {done.target.base} of `{root}`.")
