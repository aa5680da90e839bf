"""The output folder: the last good output stays whole until the next one is complete."""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from kbpublic.base.errors import KbError
from kbpublic.base.files import with_retries
from kbpublic.base.paths import OUTPUT_SIGN, knowledge_folders_above

SLICE, ZIP, SITE, REPORT = "public-kb", "public-kb.zip", "site", "report.json"
EVERYTHING = (SLICE, ZIP, SITE, REPORT)
# The slice, zip and report for a group. They lie beside the public ones.
OF_GROUP = ("group-kb", "group-kb.zip", "group-report.json")

_LOCK = ".lock"
_STAGING = ".staging"
_PREVIOUS = ".previous"


def check_output_folder(out: Path, forbidden: Iterable[Path]) -> None:
    for folder in (*forbidden, *knowledge_folders_above(out.resolve())):
        if out.resolve().is_relative_to(folder.resolve()):
            raise KbError(
                f"The output folder {out} lies under {folder}. Choose another with --out."
            )
    if out.exists() and not out.is_dir():
        raise KbError(f"{out} is a file. Choose another output folder with --out.")
    # One listing, so that a build starting beside this one cannot make the folder look foreign.
    names = {item.name for item in out.iterdir()} if out.exists() else set()
    if names and OUTPUT_SIGN not in names:
        raise KbError(
            f"kbpublic did not make the folder {out}, and will not clear it. Choose another with "
            "--out, or empty it yourself."
        )
    for name in (*EVERYTHING, *OF_GROUP):
        if (out / name / ".git").exists():
            raise KbError(
                f"{out / name} has become a git repository, which a build would replace. Move it, "
                "or choose another output folder with --out."
            )


@contextmanager
def replacing(out: Path, names: Collection[str]) -> Iterator[Path]:
    """Yields a folder to build in. On success, `names` in `out` become what they are there."""
    out.mkdir(parents=True, exist_ok=True)
    (out / OUTPUT_SIGN).touch()
    with FileLock(out / _LOCK):
        _restore_previous(out)
        staging = out / _STAGING
        _remove(staging)
        staging.mkdir()
        try:
            # The report names withheld files, and `git add -A` must never pick it up.
            if not (out / ".gitignore").exists():
                (staging / ".gitignore").write_bytes(b"*\n")
                with_retries((staging / ".gitignore").replace, out / ".gitignore")
            yield staging
            _swap_in(staging, out, names)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _swap_in(staging: Path, out: Path, names: Collection[str]) -> None:
    previous = out / _PREVIOUS
    previous.mkdir()
    done: list[str] = []
    try:
        for name in names:
            _swap(staging / name, out / name, previous / name)
            done.append(name)
    except BaseException:
        for name in reversed(done):
            _swap(staging / name, out / name, previous / name)
        _restore_previous(out)
        raise
    shutil.rmtree(previous, ignore_errors=True)


def _swap(new: Path, current: Path, parked: Path) -> None:
    """Afterwards each path holds what the other held, so a second call undoes the first."""
    if _exchange(new, current):
        return
    with ExitStack() as undo:
        for source, target in ((current, parked), (new, current), (parked, new)):
            if os.path.lexists(source):
                with_retries(source.rename, target)
                undo.callback(with_retries, target.rename, source)
        undo.pop_all()


def _exchange(one: Path, other: Path) -> bool:
    """Linux swaps two folders in one step. Elsewhere there is an instant with neither."""
    if sys.platform != "linux":
        return False
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
    at_cwd, exchange = -100, 2
    return renameat2 is not None and not renameat2(
        at_cwd, os.fsencode(one), at_cwd, os.fsencode(other), exchange
    )


def _restore_previous(out: Path) -> None:
    previous = out / _PREVIOUS
    for parked in previous.iterdir() if previous.exists() else ():
        if not os.path.lexists(out / parked.name):
            with_retries(parked.rename, out / parked.name)
    _remove(previous)


def _remove(folder: Path) -> None:
    if folder.exists():
        with_retries(shutil.rmtree, folder)
