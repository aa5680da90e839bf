"""`kbpublic hook`."""

import shlex

import click

from kbpublic.base.paths import from_disk
from kbpublic.canon.resolver import Request
from kbpublic.cli import options
from kbpublic.cli.terminal import print_json, say
from kbpublic.starter.hook import install_hook


@click.group()
def hook() -> None:
    """Run the guard before every commit."""


@hook.command()
@options.canon_options
@options.json_option
def install(request: Request, as_json: bool) -> int:
    """Guard commits and merges in the repository of --canon, or of the working folder.

    The clone remembers --config and --root. An existing hook keeps running.
    """
    done = install_hook(request)
    path = from_disk(str(done.hook))
    earlier = from_disk(str(done.earlier_hook)) if done.earlier_hook else None
    command = from_disk(shlex.join(["kbpublic", *done.arguments]))
    if as_json:
        print_json(
            {
                "hook": path,
                "changed": done.changed,
                "command": command,
                "earlier_hook": earlier,
                "notes": done.notes,
            }
        )
        return 0
    say(f"{'Installed' if done.changed else 'Already installed:'} {path}", bold=True)
    say(f"Each commit is checked as by: {command}")
    if earlier:
        say(f"Your earlier hook runs first, unchanged, from {earlier}")
    for note in done.notes:
        say(note)
    return 0
