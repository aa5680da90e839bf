"""The files that `init` can make."""

import os
import posixpath
import re
from dataclasses import dataclass, replace
from importlib import resources

from kbpublic.base.interpreter import python_for_scripts
from kbpublic.base.paths import HOT_FILE
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.source import FRONT_FOLDER
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.starter.existing import Existing

WORKFLOWS = ".github/workflows"
LAUNCHER_FOLDER = ".kbpublic-bin"

_INCLUDE = re.compile(r"^#include (\S+)\n", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """`twins` are other names under which the user may have it already.

    `needs` is what a file of the user's own must say to do this piece's job, and `advice` is for
    one that does not.
    """

    path: str
    content: bytes
    twins: tuple[str, ...] = ()
    needs: str = ""
    advice: str = ""
    executable: bool = False


def pages() -> list[Piece]:
    return [
        Piece(HOT_FILE, _template("hot-file.md")),
        Piece("knowledge/welcome.md", _template("welcome.md")),
        Piece("knowledge/personal/journal.md", _template("journal.md")),
        Piece(f"{FRONT_FOLDER}README.md", _template("home.md")),
    ]


def control_files() -> list[Piece]:
    return [_control_file(IGNORE_FILE), _control_file(SETTINGS_FILE)]


def control_files_at_top(existing: Existing | None) -> list[Piece]:
    ignore, settings = (_control_file(posixpath.basename(p)) for p in (IGNORE_FILE, SETTINGS_FILE))
    lines = "".join(f"{line}\n" for line in (existing.private if existing else ()))
    values = existing.settings if existing else ""
    return [
        replace(ignore, content=ignore.content + lines.encode()),
        replace(settings, content=settings.content.replace(b"\n\n", f"\n{values}\n".encode(), 1)),
    ]


def canon_set_up(source: str | None) -> list[Piece]:
    return [
        Piece(".gitignore", _template("gitignore")),
        Piece(
            ".pre-commit-config.yaml",
            _template("pre-commit-config.yaml"),
            twins=(".pre-commit-config.yml",),
            needs="kbpublic",
            advice="does not run the guard. Run `kbpublic hook install`, which works beside it.",
        ),
        Piece(
            "Makefile",
            _template("canon.mk"),
            twins=("GNUmakefile",),
            needs="kbpublic",
            advice="does not run kbpublic, and the workflow runs `make public`. Give it the line "
            "`public: ; kbpublic build`.",
        ),
        _workflow("canon.yml", source, "kbpublic check"),
    ]


def mirror_set_up(source: str | None) -> list[Piece]:
    return [_workflow("mirror.yml", source, "kbpublic site")]


def launcher() -> list[Piece]:
    """It names this machine's Python, so its folder keeps itself out of git."""
    python = python_for_scripts()
    script = os.fsencode(f'#!/bin/sh\nexec {python} -P -m kbpublic "$@"\n')
    return [
        Piece(f"{LAUNCHER_FOLDER}/.gitignore", b"*\n"),
        Piece(f"{LAUNCHER_FOLDER}/kbpublic", script, executable=True),
    ]


def _control_file(path: str) -> Piece:
    """A build stops at a misnamed one. An empty file with the right name would silence that."""
    name = path.rpartition("/")[2]
    return Piece(path, _template(name), twins=(f"{path}.txt",))


def _workflow(template: str, source: str | None, command: str) -> Piece:
    default = f" || '{source}'" if source else ""
    return Piece(
        f"{WORKFLOWS}/kbpublic.yml",
        _template(template).replace(b" || DEFAULT_SOURCE", default.encode()),
        twins=(f"{WORKFLOWS}/kbpublic.yaml",),
        needs=command,
        advice=f"does not run `{command}`. Rename it, and run this again.",
    )


def _template(name: str) -> bytes:
    text = (resources.files("kbpublic.starter") / "templates" / name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda line: _template(line[1]).decode(), text).encode()
