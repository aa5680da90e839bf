"""`kbpublic roots`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import click

from kbpublic.base.errors import KbError
from kbpublic.base.findings import blocks, in_reading_order
from kbpublic.base.git import Repo
from kbpublic.base.paths import from_disk
from kbpublic.canon.health import map_findings, root_findings
from kbpublic.canon.maps import scope_of
from kbpublic.canon.remembered import Remembered, in_old_hook, remember, with_remembered
from kbpublic.canon.resolver import Canons, Request, locate, verified
from kbpublic.cli import options
from kbpublic.cli.summary import print_findings
from kbpublic.cli.terminal import log, print_json, say


@click.command()
@options.canon_options
@click.option("--workspace", metavar="DIR", default=".", help="The folder whose scope to show.")
@click.option("--remember", "keep", is_flag=True, help="Guard with these roots from now on.")
@click.option("--forget", is_flag=True, help="Clear the roots that this clone remembers.")
@options.json_option
def roots(request: Request, workspace: str, as_json: bool, keep: bool, forget: bool) -> int:
    """Show the roots, where each came from, and what is wrong with them."""
    if keep and forget:
        raise click.UsageError("Give --remember or --forget, not both.")
    canons = locate(request)
    if keep or forget:
        for line in _remember(canons, Remembered.of(request) if keep else Remembered(), keep):
            (log if as_json else say)(line)
    canons = with_remembered(canons)
    if not PureWindowsPath(workspace).root:
        workspace = str(Path(workspace).resolve())
    scope = scope_of(canons, from_disk(workspace))
    findings = in_reading_order([*root_findings(canons), *map_findings(canons)])
    if as_json:
        listed = [
            {
                "id": root.id,
                "path": from_disk(str(root.path)),
                "role": root.role,
                "published": root.published,
                "source": root.origin,
            }
            for root in canons.roots
        ]
        print_json({"roots": listed, "scope": scope, "findings": findings})
        for finding in findings:
            if finding.severity == "error":
                log(f"kbpublic: {finding.message}")
    else:
        print_findings(findings, verbose=True)
        for root in canons.roots:
            say(f"{root.id}: {root.role}, {'' if root.published else 'not '}published", bold=True)
            say(f"  {from_disk(str(root.path))} ({root.whence})")
        say(f"Scope of {from_disk(workspace)}: {scope or 'none'}")
    return 2 if blocks(findings) else 0


def _remember(canons: Canons, named: Remembered, keep: bool) -> Iterator[str]:
    repo = Repo.holding(canons.primary.path)
    if repo is None:
        raise KbError(f"{canons.primary.path} is not in a git repository. Run `git init` there.")
    if keep and not named.mounts():
        raise KbError("There is no root to remember. Name one with --root ID=DIR or --config FILE.")
    if keep:
        verified(canons)
    remember(repo, replace(named, publish_roots=()))
    if keep:
        yield f"This clone remembers {', '.join(named.mounts())}, to compare with."
    else:
        yield "This clone remembers no roots."
    if in_old_hook(repo) not in (Remembered(), named):
        yield (
            "The installed hook is an older one that names roots itself, and commits are still "
            "compared with those. Run `kbpublic hook install` to replace it."
        )
