"""Makes temporary folders that a later run removes if this one is killed."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "kbpublic-run-"


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A folder's lock is taken before the folder is made, and the system frees a killed run's."""
    from filelock import FileLock  # Slow to load, and the hook has no use for it.

    top = Path(tempfile.gettempdir())
    for other in top.glob(f"{_PREFIX}*/"):
        with suppress(OSError):
            FileLock(f"{other}.lock", blocking=False).acquire().lock.release()
            _remove(other)
    folder = top / (_PREFIX + os.urandom(8).hex())
    try:
        with FileLock(f"{folder}.lock"):
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        _remove(folder)


def _remove(folder: Path) -> None:
    with suppress(OSError):
        # Windows does not remove read-only files, which git's objects are.
        for file in folder.rglob("*") if sys.platform == "win32" else ():
            file.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)
        Path(f"{folder}.lock").unlink()
