"""Writing files."""

import os
from collections.abc import Iterable
from pathlib import Path

from kbpublic.base.paths import disk_name


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Each at its POSIX path under the folder."""
    # Without pathlib, which would cost as much as the writing.
    made = set()
    for path, content in files:
        name = f"{folder}/{disk_name(path)}"
        if (above := name.rpartition("/")[0]) not in made:
            os.makedirs(above, exist_ok=True)  # noqa: PTH103
            made.add(above)
        with open(name, "wb") as stream:  # noqa: PTH123
            stream.write(content)


def write_atomically(file: Path, content: bytes) -> None:
    """A kill or a full disk leaves the old file whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    try:
        with unfinished.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)
