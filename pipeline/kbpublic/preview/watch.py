"""Waiting for a change in anything that a cut reads."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.git import Repo
from kbpublic.canon.remembered import names_an_organisation, recall
from kbpublic.canon.resolver import Request, primary_folder, read_only_mounts
from kbpublic.canon.worktree import WorkTree

_SHORTEST_PAUSE = 0.3
_LONGEST_PAUSE = 5.0
_PAUSE_PER_LOOK = 10


def changes(request: Request, stopped: Callable[[], bool]) -> Iterator[None]:
    """Yields at once, then after each change, also one made while the caller was busy.

    It polls, because network drives and folders shared with a container send no events.
    """
    seen: object = None
    while not stopped():
        started = time.monotonic()
        state = _state(request)
        if state != seen:
            seen = state
            yield
        else:
            pause = _PAUSE_PER_LOOK * (time.monotonic() - started)
            time.sleep(min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE))


def _state(request: Request) -> object:
    """An error is a state too: its end is a change."""
    try:
        config, mounts = read_only_mounts(request)
        folders = [primary_folder(request)[0], *(folder for folder, _ in mounts.values())]
        if not names_an_organisation(mounts) and (repo := Repo.holding(folders[0])):
            folders += recall(repo).mounts().values()
    except (KbError, OSError) as problem:
        return str(problem)
    return config, [(folder, _root_state(folder)) for folder in folders]


def _root_state(folder: Path) -> object:
    source = WorkTree(folder)
    try:
        return source.entries, source.ignored, source.repo and source.repo.commit_id("HEAD")
    except (KbError, OSError) as problem:
        return str(problem)
