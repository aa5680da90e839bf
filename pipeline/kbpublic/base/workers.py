"""A pure function over many texts, on several cores.

Workers are plain subprocesses. Unlike multiprocessing's, they need no fork, never import the
caller's `__main__`, and end when their parent is killed. What a worker fails at, the parent does.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue

from kbpublic.base.interpreter import collect_garbage_rarely, switching_threads_often

Job = tuple[str, ...]
_Batch = list[int]

# About what one core reads in the time that a worker needs to start.
_CHARACTERS_PER_WORKER = 400_000
_CHARACTERS_PER_BATCH = 40_000
_MOST_WORKERS = 5


def pickled_results(function: Callable[..., object], jobs: Sequence[Job]) -> list[bytes]:
    """`function(*job)` for each job, in order. The function must be importable by its name."""
    results = [b""] * len(jobs)
    sizes = [sum(map(len, job)) for job in jobs]
    waiting = deque(_batches(sizes))

    def work(run: Callable[[list[Job]], list[bytes]]) -> None:
        for batch in _taken_from(waiting):
            for number, result in zip(batch, run([jobs[n] for n in batch]), strict=True):
                results[number] = result

    def through_worker() -> None:
        with contextlib.suppress(OSError, EOFError, pickle.PickleError), _worker(function) as run:
            work(run)

    count = min(_cores() - 1, sum(sizes) // _CHARACTERS_PER_WORKER, _MOST_WORKERS)
    feeders = [threading.Thread(target=through_worker, daemon=True) for _ in range(count)]
    for feeder in feeders:
        feeder.start()
    try:
        with switching_threads_often():
            work(lambda batch: _run(function, batch))
    finally:
        waiting.clear()
    for feeder in feeders:
        feeder.join()
    return [result or _run(function, [job])[0] for result, job in zip(results, jobs, strict=True)]


def _taken_from(waiting: deque[_Batch]) -> Iterator[_Batch]:
    """Another thread may take the last one between a test and a pop."""
    with contextlib.suppress(IndexError):
        while True:
            yield waiting.popleft()


def _batches(sizes: list[int]) -> Iterator[_Batch]:
    """The largest first, so that no core is left alone with a long one at the end."""
    batch, filled = [], 0
    for number in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        batch.append(number)
        filled += sizes[number]
        if filled >= _CHARACTERS_PER_BATCH:
            yield batch
            batch, filled = [], 0
    yield batch


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
