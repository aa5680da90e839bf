"""Keeps the results of pure functions under their arguments: in memory, and in the cache.

Nothing can go stale, since a changed input is another key. Callers share a result, and must not
change it. A round is one review with what is built from it; memory holds the last two.
"""

import atexit
import pickle
import threading
from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple, cast

from kbpublic.base import cache
from kbpublic.base.workers import Job, Task, dismiss_workers

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_MOST_UNSAVED_BYTES = 8_000_000
_ABSENT: Any = object()


class _Results:
    """Of one function."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.function, self.part = function, f"{function.__module__}.{function.__qualname__}"
        self.recent: dict[Hashable, Any] = {}
        self.older: dict[Hashable, Any] = {}
        self.begun: list[Task] = []
        self._reader: cache.Reader | None = None
        self._unsaved: dict[bytes, bytes] = {}
        self._unsaved_bytes = 0
        self._used: set[bytes] = set()

    def recall(self, key: Hashable) -> Any:
        found = self.recent.get(key, _ABSENT)
        if found is _ABSENT and (found := self.older.pop(key, _ABSENT)) is not _ABSENT:
            self.recent[key] = found
        return found

    def begin(self, jobs: Sequence[Job]) -> None:
        """Loads what memory lacks, and starts on what the cache lacks too."""
        begun = {job for task in self.begun for job in task.jobs}
        keys = {
            job: cache.key_of(job)
            for job in jobs
            if self.recall(job) is _ABSENT and job not in begun
        }
        if not keys:
            return
        self._reader = self._reader or cache.Reader(self.part)
        found = self._reader.load(keys.values())
        self._used.update(found)
        self.recent.update((j, pickle.loads(found.pop(k))) for j, k in keys.items() if k in found)
        if missing := [job for job in keys if job not in self.recent]:
            self.begun.append(Task(self.function, missing))

    def finish(self) -> None:
        while self.begun:
            task = self.begun.pop(0)
            for job, value in zip(task.jobs, task.results(), strict=True):
                self.recent[job] = pickle.loads(value)
                self._unsaved[key := cache.key_of(job)] = value
                self._used.add(key)
                self._unsaved_bytes += len(value)
        if self._unsaved_bytes > _MOST_UNSAVED_BYTES:
            self.save()

    def save(self) -> None:
        if self._reader:
            self._reader.close()
        if self._used:
            cache.store(self.part, self._unsaved, self._used, len(self.recent))
        self._reader, self._unsaved, self._unsaved_bytes, self._used = None, {}, 0, set()


_lock = threading.RLock()
_all: dict[Callable[..., object], _Results] = {}


def _results_of(function: Callable[..., object]) -> _Results:
    return _all.get(function) or _all.setdefault(function, _Results(function))


def cached_map(function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    """Returns `function(*job)` for each job. Many are computed on several cores."""
    with _lock:
        results = _results_of(function)
        results.begin(jobs)
        results.finish()
        return [results.recent[job] for job in jobs]


def cached_call(function: Callable[..., Result], *job: str) -> Result:
    found: Result = _results_of(function).recall(job)
    return cached_map(function, [job])[0] if found is _ABSENT else found


def begin(function: Callable[..., object], jobs: Sequence[Job]) -> None:
    """Lets other cores start on results that will soon be asked for."""
    with _lock:
        _results_of(function).begin(jobs)


def in_memory(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """For a result that is quicker to compute than to load, or whose arguments are not text."""
    results = _results_of(function)

    @wraps(function)
    def recalling(*arguments: *Arguments) -> Result:
        if (found := results.recall(arguments)) is _ABSENT:
            found = results.recent[arguments] = function(*arguments)
        return cast(Result, found)

    return recalling


def next_round() -> None:
    with _lock:
        save()
        for results in list(_all.values()):
            if results.recent:  # A blocked round builds no site, and the next one will.
                results.older, results.recent = results.recent, {}


@atexit.register
def save() -> None:
    """Writes new results to the cache, and gives up those that were begun and never asked for."""
    with _lock:
        dismiss_workers()
        for results in list(_all.values()):
            results.begun.clear()
            results.save()


def forget() -> None:
    """Saves, and frees the memory."""
    with _lock:
        save()
        for results in _all.values():
            results.older, results.recent = {}, {}
