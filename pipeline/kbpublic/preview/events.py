"""File events. They only say when and where to look, so a lost one costs only time."""

import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# One save is several events, and a checkout is thousands.
_QUIET = 0.004
_LONGEST_BURST = 0.5
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class Events(events.FileSystemEventHandler):
    def __init__(self, concerns: Callable[[str], bool], wake: threading.Event) -> None:
        self._concerns, self._wake = concerns, wake
        self._lock = threading.Lock()
        self._paths: set[str] = set()
        self._latest = 0.0
        self._watches: dict[tuple[Path, bool, int], ObservedWatch | None] = {}
        logging.getLogger("watchdog").addHandler(logging.NullHandler())
        self._observer = Observer()
        self._observer.start()

    def close(self) -> None:
        self._observer.stop()

    def watch(self, folders: Mapping[Path, bool]) -> None:
        """These and no others. The value says whether the folders below count."""
        wanted = set()
        for folder, deep in folders.items():
            with suppress(OSError):  # A watch stays with its inode, whatever takes the name.
                wanted.add((folder, deep, folder.stat().st_ino))
        for key in self._watches.keys() - wanted:
            if watch := self._watches.pop(key):
                with suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
        for key in wanted - self._watches.keys():
            self._watches[key] = None
            with suppress(OSError):  # The system has run out of watches, say.
                self._watches[key] = self._observer.schedule(
                    self, str(key[0]), recursive=key[1], event_filter=_WRITES
                )

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = map(os.fsdecode, (event.src_path, event.dest_path))
        if found := list(filter(self._concerns, paths)):
            with self._lock:
                self._paths.update(found)
                self._latest = time.monotonic()
            self._wake.set()

    def take(self) -> set[str]:
        """The paths of the events so far, once those have paused.

        It always waits a moment, since a request can outrun the event of the save before it.
        """
        start = time.monotonic()
        limit = start + _LONGEST_BURST
        while (left := min(max(self._latest, start) + _QUIET, limit) - time.monotonic()) > 0:
            time.sleep(left)
        with self._lock:
            paths, self._paths = self._paths, set()
        return paths
