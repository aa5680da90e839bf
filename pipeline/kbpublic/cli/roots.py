"""`kbpublic roots`."""

from pathlib import Path, PureWindowsPath

import click

from kbpublic.base.findings import blocks, in_reading_order
from kbpublic.base.paths import from_disk
from kbpublic.canon.health import map_findings, root_findings
from kbpublic.canon.maps import scope_of
from kbpublic.canon.resolver import Request, locate
from kbpublic.cli import options
from kbpublic.cli.summary import print_findings
from kbpublic.cli.terminal import log, print_json, say


@click.command()
@options.canon_options
@click.option("--workspace", metavar="DIR", default=".", help="The folder whose scope to show.")
@options.json_option
def roots(request: Request, workspace: str, as_json: bool) -> int:
    """Show the roots, where each came from, and what is wrong with them."""
    canons = locate(request)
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
            say(f"  {from_disk(str(root.path))} (from {root.origin})")
        say(f"Scope of {from_disk(workspace)}: {scope or 'none'}")
    return 2 if blocks(findings) else 0
