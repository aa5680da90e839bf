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
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from queue import SimpleQueue

from kbpublic.base.interpreter import collect_garbage_rarely

Job = tuple[str, ...]

# About what one core reads in the time that a worker needs to start.
_CHARACTERS_PER_WORKER = 400_000
_CHARACTERS_PER_BATCH = 40_000
_MOST_WORKERS = 5


def pickled_results(function: Callable[..., object], jobs: Sequence[Job]) -> list[bytes]:
    """`function(*job)` for each job, in order. The function must be importable by its name."""
    results: dict[Job, bytes] = {}
    batches = _batches(jobs)
    waiting = iter(batches)

    def work(run: Callable[[list[Job]], list[bytes]]) -> None:
        for batch in waiting:
            results.update(zip(batch, run(batch), strict=True))

    def through_worker() -> None:
        with contextlib.suppress(OSError, EOFError, pickle.PickleError), _worker(function) as run:
            work(run)

    count = min(_cores() - 1, sum(map(_size, jobs)) // _CHARACTERS_PER_WORKER, _MOST_WORKERS)
    feeders = [threading.Thread(target=through_worker, daemon=True) for _ in range(count)]
    for feeder in feeders:
        feeder.start()
    usual_interval = sys.getswitchinterval()
    # A thread that feeds a pipe waits a whole interval after each read or write.
    sys.setswitchinterval(0.0002)
    try:
        work(lambda batch: _run(function, batch))
    finally:
        batches.clear()
        sys.setswitchinterval(usual_interval)
    for feeder in feeders:
        feeder.join()
    return [results.get(job) or _run(function, [job])[0] for job in jobs]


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
def _worker(function: Callable[..., object]) -> Iterator[Callable[[list[Job]], list[bytes]]]:
    # -P: a `yaml.py` in the working folder is not ours to run.
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:

        def run(batch: list[Job]) -> list[bytes]:
            assert process.stdin and process.stdout
            process.stdin.write(pickle.dumps((function, batch)))
            process.stdin.flush()
            return list(pickle.load(process.stdout))

        try:
            # No job waits for the worker's imports.
            run([])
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
