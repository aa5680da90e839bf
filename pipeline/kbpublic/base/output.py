"""The output folder: the last good output stays whole until the next one is complete.

No system renames several names in one step. So the old parts first move into one folder, which
changes places with the folder of the new parts, and those then move out. On Linux a symlink stands
in for each part meanwhile, and the output is whole at every instant. Elsewhere a part is absent
meanwhile, and old and new parts are still never there together.

The output folder itself never moves: it may be mounted or served, and may hold its owner's files.
"""

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from kbpublic.base.errors import KbError
from kbpublic.base.files import remove_tree, with_retries
from kbpublic.base.paths import OUTPUT_SIGN, knowledge_folders_above

SLICE, ZIP, SITE, REPORT = "public-kb", "public-kb.zip", "site", "report.json"
EVERYTHING = (SLICE, ZIP, SITE, REPORT)
# The slice, zip and report for a group. They lie beside the public ones.
OF_GROUP = ("group-kb", "group-kb.zip", "group-report.json")

_LOCK = ".lock"
_STAGING = ".staging"
# What `_SHOWN` holds is the output, whenever a build stops.
_NEW, _SHOWN, _OLD = (f"{_STAGING}/{name}" for name in ("new", "shown", "old"))
_LEFT_BY_0_1_0 = ".previous"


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
def replacing(out: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yields a folder to build in. On success, `names` in `out` become what they are there."""
    out.mkdir(parents=True, exist_ok=True)
    (out / OUTPUT_SIGN).touch()
    with FileLock(out / _LOCK):
        _settle(out)
        try:
            for folder in (_NEW, _SHOWN):
                (out / folder).mkdir(parents=True)
            _keep_out_of_git(out)
            can_exchange = _exchange(out / _NEW, out / _SHOWN)
            yield out / _NEW
            _swap_in(out, names, can_exchange)
        finally:
            _settle(out)


def _keep_out_of_git(out: Path) -> None:
    """The report names withheld files. Staging has its own rule: the owner may edit the other."""
    ignore = out / _STAGING / ".gitignore"
    if not (out / ignore.name).exists():
        ignore.write_bytes(b"*\n")
        _move(ignore, out / ignore.name)
    ignore.write_bytes(b"*\n")


def _swap_in(out: Path, names: Sequence[str], can_exchange: bool) -> None:
    _park(out, names, can_exchange)
    former = _show(out, _NEW, _OLD)
    try:
        _unpark(out)
    except OSError:
        _park(out, names, can_exchange)
        _show(out, former, _NEW)
        raise


def _park(out: Path, names: Sequence[str], can_exchange: bool) -> None:
    # The report leaves first and comes back last, so that it vouches for the rest.
    for name in reversed(names):
        part, parked = out / name, out / _SHOWN / name
        if can_exchange and not _is_stand_in(part):
            with suppress(OSError):  # Some file systems have no symlinks.
                (parked if os.path.lexists(part) else part).symlink_to(f"{_SHOWN}/{name}")
                if not _is_stand_in(part) and not _exchange(parked, part):
                    parked.unlink()
        if os.path.lexists(part) and not _is_stand_in(part):
            _move(part, parked)


def _show(out: Path, coming: str, aside: str) -> str:
    """The one step from the old output to the new. Returns where the former one now lies."""
    if _exchange(out / coming, out / _SHOWN):
        return coming
    _move(out / _SHOWN, out / aside)
    _move(out / coming, out / _SHOWN)
    return aside


def _unpark(out: Path) -> None:
    for name in (*EVERYTHING, *OF_GROUP):
        part, parked = out / name, out / _SHOWN / name
        if _is_stand_in(part) and not _exchange(parked, part):
            part.unlink()
        if _is_stand_in(parked):
            parked.unlink()
        elif os.path.lexists(parked) and not os.path.lexists(part):
            _move(parked, part)


def _settle(out: Path) -> None:
    """Ends a build, or one that was killed. A kill at any point here only repeats it."""
    if (out / _OLD).exists() and not (out / _SHOWN).exists():
        _move(out / _OLD, out / _SHOWN)
    _unpark(out)
    # In this order, or a half-removed `_OLD` could be taken for the output.
    for name in (_OLD, _NEW, _SHOWN, _STAGING, _LEFT_BY_0_1_0):
        try:
            if (out / name).exists():
                with_retries(remove_tree, out / name)
        except OSError as problem:
            raise KbError(
                f"Cannot remove {out / name} ({problem.strerror}), which may hold text that is "
                "now withheld. Delete it yourself."
            ) from problem


def _is_stand_in(place: Path) -> bool:
    return place.is_symlink() and place.readlink() == Path(_SHOWN, place.name)


def _move(source: Path, target: Path) -> None:
    with_retries(source.rename, target)


def _exchange(one: Path, other: Path) -> bool:
    """Whether the two changed places, in one step. Only Linux does that."""
    if sys.platform != "linux":
        return False
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
    at_cwd, exchange = -100, 2
    return renameat2 is not None and not renameat2(
        at_cwd, os.fsencode(one), at_cwd, os.fsencode(other), exchange
    )
