"""Writing files."""

import os
from collections.abc import Iterable
from pathlib import Path

from kbpublic.paths import on_disk


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Each at its POSIX path under the folder."""
    made = set()
    for path, content in files:
        file = on_disk(folder, path)
        if (above := path.rpartition("/")[0]) not in made:
            file.parent.mkdir(parents=True, exist_ok=True)
            made.add(above)
        file.write_bytes(content)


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
