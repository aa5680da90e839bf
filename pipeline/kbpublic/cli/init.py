"""`kbpublic init`."""

from pathlib import Path

import click

from kbpublic.base.paths import expand_home, from_disk
from kbpublic.cli import options
from kbpublic.cli.terminal import print_json, say
from kbpublic.starter.run import init_canon, init_mirror
from kbpublic.starter.source import given_source, installed_source

_NEXT_IN_A_CANON = {
    "git init": "makes it a repository; keep that one private",
    "kbpublic hook install": "guards every commit",
    "kbpublic serve": "shows what would be public",
}


@click.command()
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--mirror", is_flag=True, help="DIR is a clone of the mirror: add only its workflow.")
@click.option(
    "--source",
    metavar="URL",
    help="Where the workflow installs kbpublic from. Default: the URL that this copy came from.",
)
@options.json_option
def init(folder: str, mirror: bool, source: str | None, as_json: bool) -> int:
    """Start a canon in DIR, or add what an existing one lacks. It overwrites nothing."""
    if not folder.strip():
        raise click.UsageError("DIR is empty. Give a folder, or leave it out.")
    path = Path(expand_home(folder))
    source = installed_source() if source is None else given_source(source)
    done = (init_mirror if mirror else init_canon)(path, source)
    place = from_disk(str(path.resolve()))
    if as_json:
        print_json({"path": place, "created": done.created, "kept": done.kept, "notes": done.notes})
        return 0
    say(f"Set up {place}" if done.created else f"Nothing was added to {place}", bold=True)
    for name in done.created:
        say(f"  made  {name}", "green")
    for name in done.kept:
        say(f"  kept  {name}")
    for note in done.notes:
        say()
        say(note)
    if done.created:
        say()
        _say_next_steps(path, mirror)
    return 0


def _say_next_steps(path: Path, mirror: bool) -> None:
    if mirror:
        say("Next: set Settings > Pages > Source to GitHub Actions, then commit and push.")
        return
    say("Next, in that folder:")
    for command, effect in _NEXT_IN_A_CANON.items():
        if command != "git init" or not (path / ".git").exists():
            say(f"  {command:<23}{effect}")
