"""`kbpublic mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from kbpublic.base.errors import KbError
from kbpublic.base.paths import from_disk
from kbpublic.canon.resolver import PUBLIC_ID, Request, resolve
from kbpublic.cli import options
from kbpublic.cli.terminal import log
from kbpublic.mcp.tracker.settings import DEFAULT_TIMEOUT, TOKEN_VARIABLES, Flags, tracker_settings
from kbpublic.slice.store import read_slice

_EXTRA = ("mcp", "httpx2", "pydantic")


@click.command()
@options.canon_options
@options.slice_option
@click.option("--project", metavar="ID", help="Default: the primary's id, or `public` for a slice.")
@click.option(
    "--tracker", "kind", type=click.Choice(list(TOKEN_VARIABLES)), help="Serve its issues too."
)
@click.option(
    "--tracker-url", "url", metavar="URL", help="Default: GitHub's API, or GITEA_BASE_URL."
)
@click.option(
    "--tracker-repo", "repository", metavar="OWNER/NAME", help="The repository that has the issues."
)
@click.option(
    "--tracker-timeout",
    "timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 3600, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    help="For an issue with all its comments.",
)
def mcp(request: Request, slice_folder: Path | None, project: str | None, **given: Any) -> int:
    """Serve the canons, or one slice, to an agent: read-only MCP over stdio.

    Without --slice, the agent reads private text. The tracker's token comes from GITHUB_TOKEN or
    GITEA_TOKEN.
    """
    if not all(map(find_spec, _EXTRA)):
        raise KbError(
            "The MCP server needs kbpublic's extra `mcp`. In kbpublic's folder, run: "
            'pip install ".[mcp]"'
        )
    if project is not None and not project.strip():
        raise click.UsageError("--project is empty. Give it an id, or leave it out.")
    if slice_folder:
        options.refuse_canons_beside_slice(request)
        default_id, what = PUBLIC_ID, f"a slice of {len(read_slice(slice_folder).files):,} files"
    else:
        canons = resolve(request)
        default_id = canons.primary.id
        what = f"{', '.join(root.id for root in canons.roots)}, private text included"
    project = from_disk(project).strip() if project else default_id

    flags = Flags(**given)
    # Issues are no part of a slice, so there the environment alone cannot add them.
    is_wanted = flags.name_a_tracker or not slice_folder
    settings = tracker_settings(flags, project) if is_wanted else None
    issues = f"issues of {settings.repository} on {settings.kind}" if settings else "no tracker"
    log(f"Serving the project `{project}` over stdio: {what}; {issues}.")

    from kbpublic.mcp.scope import Scope
    from kbpublic.mcp.server import serve
    from kbpublic.mcp.tracker.issues import Tracker

    serve(Scope(project, slice_folder or request, Tracker(settings) if settings else None))
    return 0
