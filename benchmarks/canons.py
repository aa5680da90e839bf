"""Canons in scratch folders, apart from the user's own canons and git settings."""

import os
from collections.abc import Mapping
from pathlib import Path


def clean_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AGENT_NOTES_", "GIT_", "GITHUB_"))
    } | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def read_tree(folder: Path, prefix: str = "") -> dict[str, bytes]:
    return {
        prefix + file.relative_to(folder).as_posix(): file.read_bytes()
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }


def write_tree(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """None deletes the file."""
    for path, content in files.items():
        if content is None:
            (folder / path).unlink()
        else:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
