"""The `kbpublic` command, and the one boundary that turns errors into messages and exit codes."""

import importlib
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from kbpublic.base import pure
from kbpublic.base.errors import KbError, crash_message
from kbpublic.base.interpreter import collect_garbage_rarely
from kbpublic.cli.terminal import log

# Each command's module loads on use, so that the hook never pays for MkDocs.
_COMMANDS = (
    "build cut site explain roots check accept hook adr search diff publish retract"
    " status serve init mcp fingerprints import export"
)
# These would wait for the secret scanner, so it loads while their modules do.
_QUICK_GUARDS = ("build", "cut", "check")
# Those whose module and function have other names.
_PLACES = {"cut": ("build", "cut"), "import": ("importing", "importing")}


class _LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS.split()

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _QUICK_GUARDS and not {"-h", "--help"} & set(args):
            from kbpublic.guard.detectors.secrets.kingfisher import warm_up

            warm_up()
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module, name = _PLACES.get(cmd_name, (cmd_name, cmd_name))
        command: click.Command = getattr(importlib.import_module(f"kbpublic.cli.{module}"), name)
        return command


@click.group(cls=_LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kbpublic")
def kbpublic() -> None:
    """Publish the public part of private Markdown knowledge bases.

    Exit codes: 0 done, 1 blocking findings, 2 the job could not be done.
    """


def main(args: Sequence[str] | None = None) -> NoReturn:
    _write_any_character()
    collect_garbage_rarely()
    try:
        code = kbpublic.main(args, "kbpublic", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as problem:
        problem.show()
        code = 2
    except click.Abort:
        code = _fail("Interrupted.")
    except KbError as problem:
        code = _fail(str(problem))
    except OSError as problem:
        place = f"{problem.filename}: " if problem.filename else ""
        code = _fail(f"{place}{problem.strerror or problem}.")
    except MemoryError:
        code = _fail("Out of memory.")
    except Exception as problem:
        code = _fail(crash_message(problem))
    pure.forget()
    sys.exit(code or 0)


def _fail(message: str) -> int:
    log(f"kbpublic: {' '.join(message.splitlines())}")
    return 2


def _write_any_character() -> None:
    """A pipe gets UTF-8 whatever the locale; a terminal gets escapes for what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8")
            stream.reconfigure(errors="backslashreplace")
