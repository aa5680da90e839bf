"""What every command prints with: plain lines, JSON, and progress on stderr."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from kbpublic.base.regex import regex

_CONTROL = regex(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Escapes control characters, so that a file name cannot move the cursor or set a colour."""
    return _CONTROL.sub(lambda char: ascii(char[0])[1:-1], text)


def say(text: str = "", colour: str | None = None, bold: bool = False) -> None:
    click.secho(printable(text), fg=colour, bold=bold or None)


def log(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=1, default=lambda part: part.to_json()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Shows a spinner on a terminal, and a line for each step in a log."""
    if not sys.stderr.isatty():
        yield lambda step: log(f"{step}...")
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda step: status.update(Text(step))
