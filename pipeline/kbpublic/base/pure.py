"""Keeps the results of pure functions under their arguments: in memory, and in the cache.

Nothing can go stale, since a changed input is another key. Callers share a result, and must not
change it. A round is one review with what is built from it; memory holds the last two.
"""

import atexit
import inspect
import pickle
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import wraps
from itertools import compress, filterfalse
from typing import Any, Generic, TypeVar, TypeVarTuple

from kbpublic.base import cache
from kbpublic.base.workers import Job, Task, dismiss_workers

Result = TypeVar("Result")
Item = TypeVar("Item")
Arguments = TypeVarTuple("Arguments")

_MOST_UNSAVED_BYTES = 8_000_000
_ABSENT: Any = object()


class _Results:
    """Of one function."""

    def __init__(self, part: str) -> None:
        self.part = part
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

    def load(self, jobs: Sequence[Job]) -> list[Job]:
        """Loads what memory lacks. Returns the jobs that the cache lacks too, unless begun."""
        begun = {job for task in self.begun for job in task.jobs}
        keys = {job: _key(job) for job in jobs if self.recall(job) is _ABSENT and job not in begun}
        if keys:
            self._reader = self._reader or cache.Reader(self.part)
            found = self._reader.load(keys.values())
            self._used.update(found)
            self.recent.update(
                (job, pickle.loads(found.pop(key))) for job, key in keys.items() if key in found
            )
        return [job for job in keys if job not in self.recent]

    def finish(self) -> None:
        while self.begun:
            task = self.begun.pop(0)
            for job, pickled in zip(task.jobs, task.results(), strict=True):
                self.keep(job, pickle.loads(pickled), pickled)

    def keep(self, job: Job, value: object, pickled: bytes) -> None:
        self.recent[job] = value
        self._unsaved[key := _key(job)] = pickled
        self._used.add(key)
        self._unsaved_bytes += len(pickled)
        if self._unsaved_bytes > _MOST_UNSAVED_BYTES:
            self.save()

    def save(self) -> None:
        if self._reader:
            self._reader.close()
        if self._used:
            cache.store(self.part, self._unsaved, self._used, len(self.recent))
        self._reader, self._unsaved, self._unsaved_bytes, self._used = None, {}, 0, set()


_lock = threading.RLock()
_all: dict[Callable[..., object] | str, _Results] = {}


def _results_of(owner: Callable[..., object] | str) -> _Results:
    if owner not in _all:
        part = owner if isinstance(owner, str) else f"{owner.__module__}.{owner.__qualname__}"
        _all.setdefault(owner, _Results(part))
    return _all[owner]


def cached_map(function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    """Returns `function(*job)` for each job. Many are computed on several cores."""
    with _lock:
        begin(function, jobs)
        (results := _results_of(function)).finish()
        return [results.recent[job] for job in jobs]


def cached_under(
    part: str, jobs: Sequence[Job], compute: Callable[[list[Job]], Iterable[Result]]
) -> list[Result]:
    """For results that need more than text to compute. A job must name all that its result reads.

    `compute` is given the jobs that have no result yet.
    """
    with _lock:
        results = _results_of(part)
        if missing := results.load(jobs):
            for job, value in zip(missing, compute(missing), strict=True):
                results.keep(job, value, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        return [results.recent[job] for job in jobs]


def cached_table(
    part: str, given: str, keys: Iterable[str], compute: Callable[[list[str]], Iterable[Result]]
) -> Mapping[str, Result]:
    """As `cached_under`, for many jobs that differ in one short key. It may hold further keys."""
    with _lock:
        table: dict[str, Result] = recalled(f"{part} by key", given, dict)
        if missing := [*filterfalse(table.__contains__, keys)]:
            jobs = [(given, key) for key in missing]
            found = cached_under(part, jobs, lambda new: compute([key for _, key in new]))
            table.update(zip(missing, found, strict=True))
        return table


def sift(
    part: str,
    given: str,
    items: Collection[Item],
    keys: Sequence[str],
    test: Callable[[list[Item]], Iterable[bool]],
) -> list[Item]:
    """Keeps the items that a test is true of. Only its answer is cached, and nothing it found.

    The test reads nothing but what `given` and each item's key name.
    """
    by_key = dict(zip(keys, items, strict=True))
    answers = cached_table(part, given, by_key, lambda new: test([by_key[key] for key in new]))
    return list(compress(items, map(answers.__getitem__, keys)))


def cached_call(function: Callable[..., Result], *job: str) -> Result:
    found: Result = _results_of(function).recall(job)
    return cached_map(function, [job])[0] if found is _ABSENT else found


def begin(function: Callable[..., object], jobs: Sequence[Job]) -> None:
    """Lets other cores start on results that will soon be asked for."""
    with _lock:
        results = _results_of(function)
        if missing := results.load(jobs):
            results.begun.append(Task(function, missing))


def in_memory(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """For a result that is quicker to compute than to load, or whose arguments are not text."""
    results = _results_of(function)

    @wraps(function)
    def recalling(*arguments: *Arguments) -> Result:
        found: Result = results.recall(arguments)
        if found is _ABSENT:
            found = results.recent[arguments] = function(*arguments)
        return found

    return recalling


def recalled(part: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """As `in_memory`, under a key that names all that the result reads."""
    results = _results_of(part)
    found: Result = results.recall(key)
    if found is _ABSENT:
        found = results.recent[key] = compute()
    return found


def shared(make: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    """The same object while the arguments are equal, so that it can stand for them in a key."""
    return recalled(f"shared {make.__qualname__}", (make, arguments), lambda: make(*arguments))


class Lookup(Generic[Result]):
    """Answers from this round's data, and notes each answer for `recalled_while`."""

    def __init__(self, answer: Callable[[str], Result]) -> None:
        self.answer = answer
        self.noted: dict[str, Result] = {}

    def __call__(self, question: str) -> Result:
        found = self.noted[question] = self.answer(question)
        return found


def recalled_while(
    part: str, key: Hashable, lookups: Sequence[Lookup[Any]], compute: Callable[[], Result]
) -> Result:
    """For a result that reads its key and a few answers. It holds while those stay the same."""
    results = _results_of(part)
    found: tuple[Result, list[tuple[int, str, object]]] = results.recall(key)
    if found is _ABSENT or any(lookups[at].answer(asked) != said for at, asked, said in found[1]):
        for lookup in lookups:
            lookup.noted.clear()
        value = compute()
        noted = [(at, *pair) for at, lookup in enumerate(lookups) for pair in lookup.noted.items()]
        found = results.recent[key] = value, noted
    return found[0]


@in_memory
def digest_of(text: str) -> str:
    return cache.key_of([text]).hex()


def _key(job: Job) -> bytes:
    """A page is the argument of many functions, and is hashed once. No short text is a digest."""
    return cache.key_of([digest_of(text) if len(text) >= 64 else text for text in job])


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


def release(keeping: Callable[..., object]) -> None:
    """Frees the memory of all results but one function's, in a process that has one round."""
    with _lock:
        for owner, results in list(_all.items()):
            if owner not in (keeping, inspect.unwrap(digest_of)):
                results.save()
                results.older, results.recent = {}, {}


def forget() -> None:
    """Saves, and frees the memory."""
    with _lock:
        save()
        for results in _all.values():
            results.older, results.recent = {}, {}
