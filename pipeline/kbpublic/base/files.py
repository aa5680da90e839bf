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

from kbpublic.base.paths import disk_name, from_disk

Kind = Literal["file", "symlink", "special"]
# The coarsest clock of a file system, within which a second write may change no time.
CLOCK_TICK_NS = 2_000_000_000
_JUNCTION = 0xA0000003
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_REMOVERS = 8
_TEMPORARY = "kbpublic-run-"


def walk(top: Path, enter: Callable[[str], bool]) -> Iterator[tuple[str, Kind, os.stat_result]]:
    """Lists the files under `top` by POSIX name, in the folders that `enter` allows.

    It follows no symlink. A folder that cannot be listed is a `special` file.
    """
    folders = [("", top.stat())]
    while folders:
        folder, own_status = folders.pop()
        try:
            with os.scandir(f"{top}/{disk_name(folder)}") as listing:
                found = [(item.name, item.stat(follow_symlinks=False)) for item in listing]
        except OSError:
            if not folder:
                raise
            yield folder[:-1], "special", own_status
            continue
        for base, status in found:
            name = folder + from_disk(base)
            if _is_link(status):
                yield name, "symlink", status
            elif not stat.S_ISDIR(status.st_mode):
                yield name, "file" if stat.S_ISREG(status.st_mode) else "special", status
            elif base != ".git" and enter(name):
                folders.append((f"{name}/", status))


def file_version(status: os.stat_result) -> tuple[int, ...]:
    """Changes with a file's content, unless that is written within one tick of the clock.

    A folder that takes another's place brings files whose times did not change: hence the inode.
    On Windows, a listing gives none.
    """
    inode = 0 if os.name == "nt" else status.st_ino
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, inode


def _is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or (
        sys.platform == "win32" and status.st_reparse_tag == _JUNCTION
    )


def write_files(folder: Path, files: Iterable[tuple[str, bytes]], like: Path | None = None) -> None:
    """Each at its POSIX path under the folder. One that `like` holds unchanged is hard-linked."""
    # Without pathlib, which would cost as much as the writing.
    folder.mkdir(parents=True, exist_ok=True)
    made, mode = {str(folder)}, stat.S_IFREG | folder.stat().st_mode & 0o666
    for path, content in files:
        name = disk_name(path)
        file = f"{folder}/{name}"
        _make_folder(file.rpartition("/")[0], made)
        if like is None or not _link_if_same(f"{like}/{name}", file, content, mode):
            _write_new(file, content)


def _make_folder(folder: str, made: set[str]) -> None:
    if folder not in made:
        _make_folder(folder.rpartition("/")[0], made)
        with suppress(FileExistsError):
            os.mkdir(folder)  # noqa: PTH102
        made.add(folder)


def _link_if_same(old: str, new: str, content: bytes, mode: int) -> bool:
    """Only a file that a fresh one would equal, and that nobody can change under another name."""
    try:
        status = os.lstat(old)
        if (status.st_size, status.st_mode, status.st_nlink) != (len(content), mode, 1):
            return False
        descriptor = os.open(old, _READ)
        try:
            if os.read(descriptor, len(content)) != content:
                return False
        finally:
            os.close(descriptor)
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


def remove_tree(top: Path) -> None:
    """Like `shutil.rmtree`, on threads: removing a folder is mostly waiting for the disk."""
    from concurrent.futures import ThreadPoolExecutor  # The hook has no use for it.

    def clear(folder: str, files: list[str]) -> None:
        for file in files:
            os.unlink(file)  # noqa: PTH108
        os.rmdir(folder)  # noqa: PTH106

    if _is_link(top.lstat()):
        top.unlink()
        return
    levels: list[dict[str, list[str]]] = [{str(top): []}]
    while level := levels[-1]:
        levels.append({})
        for folder, files in level.items():
            with os.scandir(folder) as listing:
                for item in listing:
                    if item.is_dir() and not _is_link(item.stat(follow_symlinks=False)):
                        levels[-1][item.path] = []
                    else:
                        files.append(item.path)
    with ThreadPoolExecutor(_REMOVERS) as pool:
        for level in reversed(levels):
            list(pool.map(clear, level, level.values()))


def with_retries(action: Callable[[Path], object], path: Path) -> None:
    """For renames: on Windows, an antivirus or an indexer holds new files for a moment."""
    import tenacity  # Slow to load, and the hook has no use for it.

    tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(PermissionError),
        wait=tenacity.wait_exponential(0.02, max=0.5),
        stop=tenacity.stop_after_delay(5),
        reraise=True,
    )(action, path)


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
