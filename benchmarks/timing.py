"""Times a command, or a server's answer to an edit, with all its processes' CPU and memory."""

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

_SAMPLE_SECONDS = 0.1
_POLL_SECONDS = 0.01
_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Run:
    """Seconds and bytes. `memory` is the highest sum of the processes' resident sizes."""

    wall: float
    cpu: float
    memory: float


def median(runs: Sequence[Run]) -> Run:
    return Run(*map(statistics.median, zip(*map(astuple, runs), strict=True)))


def measure(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> Run:
    samples, ended = [0], threading.Event()
    with tempfile.TemporaryFile() as log:
        before, start = os.times(), time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)

        def sample() -> None:
            while not ended.wait(_SAMPLE_SECONDS):
                samples.append(_usage(process)[1])

        threading.Thread(target=sample, daemon=True).start()
        process.communicate()
        wall, after = time.perf_counter() - start, os.times()
        ended.set()
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()[-3000:].decode()}")
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Run(wall, cpu, max(samples))


class Server:
    def __init__(self, process: psutil.Popen, log: Path) -> None:
        self._process, self._log = process, log

    def announced_url(self) -> str:
        said = b""
        for line in self._process.stdout or ():
            said += line
            with contextlib.suppress(ValueError):
                return str(json.loads(said)["url"])
        raise self._failure("ended")

    def measure(self, save: Callable[[], None], url: str, text: str) -> Run:
        """From saving until the page holds the text. The server first ends its earlier work."""
        self._wait(lambda: bool(_get(url)), f"does not serve {url}")
        self._wait(self._is_idle, "never rests")
        (before, _), start = _usage(self._process), time.perf_counter()
        save()
        self._wait(lambda: text.encode() in _get(url), f"does not show the edit at {url}")
        wall, (after, memory) = time.perf_counter() - start, _usage(self._process)
        return Run(wall, after - before, memory)

    def _is_idle(self) -> bool:
        before, _ = _usage(self._process)
        time.sleep(1)
        return _usage(self._process)[0] - before < 0.2

    def _wait(self, is_done: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not is_done():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise self._failure(complaint)
            time.sleep(_POLL_SECONDS)

    def _failure(self, complaint: str) -> SystemExit:
        said = self._log.read_bytes()[-3000:].decode(errors="replace")
        return SystemExit(f"The preview {complaint}:\n{said}")


@contextlib.contextmanager
def serving(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> Iterator[Server]:
    with tempfile.NamedTemporaryFile() as log:
        process = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log)
        try:
            yield Server(process, Path(log.name))
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
            process.communicate()


def _get(url: str) -> bytes:
    """Empty while there is no such page. Unlike urllib, it asks no proxy."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=_PATIENCE_SECONDS)
    with contextlib.closing(connection), contextlib.suppress(OSError, http.client.HTTPException):
        connection.request("GET", parts.path)
        response = connection.getresponse()
        return response.read() if response.status == http.HTTPStatus.OK else b""
    return b""


def _usage(process: psutil.Process) -> tuple[float, int]:
    """The CPU seconds so far and the resident bytes, with those of its children."""
    cpu, memory = 0.0, 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            cpu += sum(member.cpu_times()[:4])
            memory += member.memory_info().rss
    return cpu, memory
