"""Runs a pure function over many texts, on several cores. The parent redoes what a worker fails at.

Workers are plain subprocesses. multiprocessing's need fork or import the caller's `__main__`;
loky's import modules from the working folder, and outlive a parent that is killed.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from queue import SimpleQueue

from kbpublic.base.interpreter import collect_garbage_rarely

Job = tuple[str, ...]
Run = Callable[[Callable[..., object], list[Job]], list[bytes]]

# About what one core reads in the time that a worker needs to start.
_CHARACTERS_PER_WORKER = 400_000
_CHARACTERS_PER_BATCH = 40_000
_MOST_WORKERS = 5


class Task:
    """`function(*job)` for each job, begun at once. The function must be importable by its name."""

    def __init__(self, function: Callable[..., object], jobs: Sequence[Job]) -> None:
        self.function, self.jobs = function, jobs
        self.waiting = deque(_batches(jobs))
        self.running = 0
        self.done: dict[Job, bytes] = {}
        worth = sum(map(_size, jobs)) // _CHARACTERS_PER_WORKER
        wanted = min(_cores() - 1, worth, len(self.waiting), _MOST_WORKERS)
        with _changed:
            if _feeders or wanted:
                _tasks.append(self)
                _changed.notify_all()
            while len(_feeders) < wanted:
                _feeders.add(feeder := threading.Thread(target=_feed, daemon=True))
                feeder.start()

    def results(self) -> Iterator[bytes]:
        """Joins in, and gives them up pickled and in order."""
        with contextlib.suppress(IndexError):  # Of the empty queue. A job's own is met again below.
            while True:
                batch = self.waiting.popleft()
                self.done.update(zip(batch, _run(self.function, batch), strict=True))
        with _changed:
            _changed.wait_for(lambda: not self.running)
        return (self.done.pop(job, b"") or _run(self.function, [job])[0] for job in self.jobs)


_changed = threading.Condition()
_tasks: deque[Task] = deque()
_feeders: set[threading.Thread] = set()


def pickled_results(function: Callable[..., object], jobs: Sequence[Job]) -> list[bytes]:
    return list(Task(function, jobs).results())


def dismiss_workers() -> None:
    """Until then they wait for more tasks, since starting one takes long."""
    with _changed:
        _tasks.clear()
        _feeders.clear()
        _changed.notify_all()


def _feed() -> None:
    # A thread that feeds a pipe waits a whole interval after each read or write.
    sys.setswitchinterval(0.0002)
    with contextlib.suppress(OSError, EOFError, pickle.PickleError), _worker() as run:
        while task := _next_task():
            try:
                run(task.function, [])  # No job waits for the worker's imports.
                while threading.current_thread() in _feeders:
                    _feed_batch(task, run)
            except IndexError:
                continue


def _next_task() -> Task | None:
    with _changed:
        while threading.current_thread() in _feeders:
            while _tasks and not _tasks[0].waiting:
                _tasks.popleft()
            if _tasks:
                return _tasks[0]
            _changed.wait()
    return None


def _feed_batch(task: Task, run: Run) -> None:
    with _changed:
        batch = task.waiting.popleft()
        task.running += 1
    try:
        task.done.update(zip(batch, run(task.function, batch), strict=True))
    finally:
        with _changed:
            task.running -= 1
            _changed.notify_all()


def _batches(jobs: Sequence[Job]) -> list[list[Job]]:
    """The largest first, so that no core is left alone with a long one at the end."""
    ordered = sorted(jobs, key=_size, reverse=True)
    numbers = (end // _CHARACTERS_PER_BATCH for end in accumulate(map(_size, ordered)))
    return [list(batch) for _, batch in groupby(ordered, lambda _: next(numbers))]


def _size(job: Job) -> int:
    return sum(map(len, job))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextlib.contextmanager
def _worker() -> Iterator[Run]:
    # -P: a `yaml.py` in the working folder is not ours to run.
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:

        def run(function: Callable[..., object], batch: list[Job]) -> list[bytes]:
            assert process.stdin and process.stdout
            pickle.dump((function, batch), process.stdin)
            process.stdin.flush()
            return list(pickle.load(process.stdout))

        try:
            yield run
        finally:
            process.kill()


def _run(function: Callable[..., object], batch: list[Job]) -> list[bytes]:
    return [pickle.dumps(function(*job), pickle.HIGHEST_PROTOCOL) for job in batch]


def _serve() -> None:
    collect_garbage_rarely()
    requests: SimpleQueue[tuple[Callable[..., object], list[Job]]] = SimpleQueue()

    def listen() -> None:
        """The input ends with the parent, and then so does a job that is under way."""
        try:
            with os.fdopen(sys.stdin.fileno(), "rb") as stream:
                while True:
                    requests.put(pickle.load(stream))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        sys.stdout.buffer.write(pickle.dumps(_run(*requests.get())))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
