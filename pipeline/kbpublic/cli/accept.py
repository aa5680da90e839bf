"""`kbpublic accept`."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_atomically
from kbpublic.base.findings import Finding
from kbpublic.base.git import Repo
from kbpublic.base.paths import KNOWLEDGE, fold, from_disk, on_disk
from kbpublic.canon.resolver import Canons, Request, resolve
from kbpublic.cli import options
from kbpublic.cli.terminal import counted, print_json, say
from kbpublic.cut.run import cut, cut_around
from kbpublic.guard.accepted import ACCEPTED_FILE, RULES, Accepted, entry_for
from kbpublic.guard.change import guard_change
from kbpublic.guard.commits.repository import Repository
from kbpublic.guard.whole import guard
from kbpublic.starter.hook import with_the_hooks_roots


@click.command()
@click.argument("path", required=False)
@click.option("--all", "everything", is_flag=True, help="Accept every present finding.")
@click.option("--reason", required=True, help="Why it may stay.")
@click.option("--rule", metavar="RULE", help="Only the findings of this rule.")
@click.option("--since", metavar="REV", help="Also the findings of `check --since REV`.")
@options.canon_options
@options.json_option
def accept(
    request: Request,
    path: str | None,
    everything: bool,
    reason: str,
    rule: str | None,
    since: str | None,
    as_json: bool,
) -> int:
    """Record the findings in PATH as reviewed, so that they no longer block."""
    if (path is None) != everything:
        raise click.UsageError("Give a PATH, or --all.")
    if not reason.strip():
        raise click.UsageError("--reason is empty. Say why the text may stay.")
    if rule is not None and rule not in RULES:
        raise KbError(f"`{rule}` cannot be accepted. These rules can: {', '.join(RULES)}.")

    canons, findings = _present_findings(with_the_hooks_roots(request), since)
    spellings = set(_spellings(canons, path)) if path is not None else None
    chosen = [
        finding
        for finding in findings
        if rule in (None, finding.rule)
        and (spellings is None or fold(finding.path or "") in spellings)
    ]
    entries = {entry: finding for finding in chosen if (entry := entry_for(finding))}
    if path is not None and not entries:
        problem = f"`{chosen[0].rule}` cannot be accepted" if chosen else "it has no such finding"
        raise KbError(
            f"Nothing to accept in {path}: {problem}. Give the same --config, --root and --since "
            "as the check that found it."
        )
    file = on_disk(canons.primary.path, ACCEPTED_FILE)
    if entries:
        write_atomically(file, Accepted.read(canons).text_with(entries, from_disk(reason)).encode())

    if as_json:
        print_json({"accepted": [finding.to_json() for finding in entries.values()]})
        return 0
    for finding in entries.values():
        if finding.severity == "error" or not everything:
            say(f"  {finding.rule}: {finding.path}{f':{finding.line}' if finding.line else ''}")
    say(f"Accepted {counted(len(entries), 'finding')}.", "green", bold=True)
    if entries:
        say(f"Stage {ACCEPTED_FILE} with `git add`, and commit it.")
    return 0


def _present_findings(request: Request, since: str | None) -> tuple[Canons, list[Finding]]:
    """Those of a build, and those of the hook for the staged and the uncommitted text."""
    here = Repo.holding(Path.cwd())
    in_a_canon = here and any((up / KNOWLEDGE).is_dir() for up in (Path.cwd(), *Path.cwd().parents))
    if request.canon is not None or not in_a_canon:
        canons = resolve(request)
        if Repo.holding(canons.primary.path) is None:
            return canons, guard(canons, cut(canons))
        request = replace(request, canon=str(canons.primary.path))
    repository = Repository(request)
    uncommitted = repository.uncommitted()
    changes = [uncommitted, repository.staged(), *([repository.since(since)] if since else [])]
    canons = uncommitted.after
    findings = guard(canons, cut_around(canons, None))
    for change in changes:
        findings += guard_change(change, Accepted.read(canons)).findings
    return canons, findings


def _spellings(canons: Canons, typed: str) -> Iterator[str]:
    path = posixpath.normpath(from_disk(typed).replace("\\", "/"))
    yield from (fold(path), fold(KNOWLEDGE + path))
    absolute = Path(typed).resolve()
    for root in canons.roots:
        if absolute.is_relative_to(root.path):
            yield fold(from_disk(absolute.relative_to(root.path).as_posix()))
