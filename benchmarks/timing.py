"""One run of a command: its wall time, and the CPU and memory of all its processes."""

import contextlib
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Run:
    """Seconds and bytes. `memory` is the highest sum of the processes' resident sizes."""

    wall: float
    cpu: float
    memory: float
    site: float


def median(runs: Sequence[Run]) -> Run:
    return Run(*map(statistics.median, zip(*map(astuple, runs), strict=True)))


def measure(command: Sequence[str], folder: Path, env: Mapping[str, str], site: Path) -> Run:
    samples, ended = [0], threading.Event()
    with tempfile.TemporaryFile() as log:
        before, start = os.times(), time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)

        def sample() -> None:
            while not ended.wait(_SAMPLE_SECONDS):
                with contextlib.suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    samples.append(sum(member.memory_info().rss for member in family))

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
    size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
    return Run(wall, cpu, max(samples), size)
