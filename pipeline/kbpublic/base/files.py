"""Lists and writes files, and makes temporary folders that even a kill does not leave behind."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import tenacity

from kbpublic.base.paths import disk_name, from_disk, on_disk

Kind = Literal["file", "symlink", "special"]
_JUNCTION = 0xA0000003

# For renames: on Windows, an antivirus or an indexer holds new files for a moment.
with_retries = tenacity.Retrying(
    retry=tenacity.retry_if_exception_type(PermissionError),
    wait=tenacity.wait_exponential(0.02, max=0.5),
    stop=tenacity.stop_after_delay(5),
    reraise=True,
)
_TEMPORARY = "kbpublic-run-"


def walk(top: Path, enter: Callable[[str], bool]) -> Iterator[tuple[str, Kind, os.stat_result]]:
    """Lists the files under `top` by POSIX name, in the folders that `enter` allows.

    It follows no symlink. A folder that cannot be listed is a `special` file.
    """
    folders = [("", top.stat())]
    while folders:
        folder, own_status = folders.pop()
        try:
            with os.scandir(on_disk(top, folder)) as listing:
                found = [(item.name, item.stat(follow_symlinks=False)) for item in listing]
        except OSError:
            if not folder:
                raise
            yield folder[:-1], "special", own_status
            continue
        for base, status in found:
            name = folder + from_disk(base)
            if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
                yield name, "symlink", status
            elif not stat.S_ISDIR(status.st_mode):
                yield name, "file" if stat.S_ISREG(status.st_mode) else "special", status
            elif base != ".git" and enter(name):
                folders.append((f"{name}/", status))


def write_files(folder: Path, files: Iterable[tuple[str, bytes]], like: Path | None = None) -> None:
    """Each at its POSIX path under the folder. One that `like` holds unchanged is hard-linked."""
    # Without pathlib, which would cost as much as the writing.
    folder.mkdir(parents=True, exist_ok=True)
    made, mode = set(), stat.S_IFREG | folder.stat().st_mode & 0o666
    for path, content in files:
        name = disk_name(path)
        file = f"{folder}/{name}"
        if (above := file.rpartition("/")[0]) not in made:
            os.makedirs(above, exist_ok=True)  # noqa: PTH103
            made.add(above)
        if like is None or not _link_if_same(f"{like}/{name}", file, content, mode):
            _write_new(file, content)


def _link_if_same(old: str, new: str, content: bytes, mode: int) -> bool:
    """Only a file that a fresh one would equal, and that nobody can change under another name."""
    try:
        status = os.lstat(old)
        if (status.st_size, status.st_mode, status.st_nlink) != (len(content), mode, 1):
            return False
        with open(old, "rb", buffering=0) as stream:  # noqa: PTH123
            if stream.read(len(content)) != content:
                return False
        os.link(old, new)
    except OSError:
        return False
    return True


def _write_new(file: str, content: bytes) -> None:
    """A file that is already there may be a link into the last output, so it is never opened."""
    try:
        with open(file, "xb") as stream:  # noqa: PTH123
            stream.write(content)
    except FileExistsError:
        os.unlink(file)  # noqa: PTH108
        _write_new(file, content)


def write_atomically(file: Path, content: bytes) -> None:
    """A kill or a full disk leaves the old file whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    try:
        with unfinished.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        with_retries(unfinished.replace, file)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A folder's lock is taken before the folder is made, and the system frees a killed run's."""
    from filelock import FileLock  # Slow to load, and the hook has no use for it.

    top = Path(tempfile.gettempdir())
    for other in top.glob(f"{_TEMPORARY}*/"):
        with suppress(OSError):
            FileLock(f"{other}.lock", blocking=False).acquire().lock.release()
            _remove(other)
    folder = top / (_TEMPORARY + os.urandom(8).hex())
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
