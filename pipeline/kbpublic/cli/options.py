"""The options that several commands share."""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kbpublic.canon.remembered import NOTICES
from kbpublic.canon.resolver import Request
from kbpublic.cli.terminal import log
from kbpublic.slice.model import GROUP, PUBLIC

Command = Callable[..., int]


class _Notices(logging.Handler):
    """Prints each notice once, on stderr."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (notice := record.getMessage()) not in self._said:
            self._said.add(notice)
            log(notice)


def canon_options(command: Command) -> Command:
    """Adds the options that name the canons, and passes them on as `request`."""

    @click.option("--canon", metavar="DIR", help="The primary canon.")
    @click.option("--config", metavar="FILE", help="The TOML that names the roots.")
    @click.option("--root", "mounts", metavar="ID=DIR", multiple=True, help="A read-only root.")
    @click.option(
        "--publish-root", metavar="ID", multiple=True, help="Publish this read-only root too."
    )
    @functools.wraps(command)
    def with_request(
        canon: str | None,
        config: str | None,
        mounts: tuple[str, ...],
        publish_root: tuple[str, ...],
        **options: Any,
    ) -> int:
        NOTICES.addHandler(notices := _Notices())
        NOTICES.propagate = False
        try:
            return command(request=Request(canon, config, mounts, publish_root), **options)
        finally:
            NOTICES.removeHandler(notices)

    return with_request


def refuse_canons_beside_slice(request: Request) -> None:
    if request != Request():
        raise click.UsageError(
            "--slice reads no canon. Leave out --canon, --config, --root and --publish-root."
        )


def _folder(context: click.Context, option: click.Parameter, value: str | None) -> Path | None:
    if value is None:
        return None
    if not value.strip():
        raise click.BadParameter("it is empty; give a folder")
    return Path(value)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
out_option = click.option(
    "--out",
    metavar="DIR",
    default="dist",
    show_default=True,
    callback=_folder,
    help="Where to write.",
)
slice_option = click.option(
    "--slice", "slice_folder", metavar="DIR", callback=_folder, help="This slice, and no canon."
)
audience_option = click.option(
    "--audience", type=click.Choice([PUBLIC, GROUP]), default=PUBLIC, help="Who the slice is for."
)
verbose_option = click.option("--verbose", "-v", is_flag=True, help="List every finding.")


def findings_options(command: Command) -> Command:
    strict_option = click.option("--strict", is_flag=True, help="Let warnings block too.")
    return strict_option(verbose_option(json_option(command)))
