"""The preview, the builds and the hook beside their peers, in turn in one run."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import kbpublic
import kbpublic_mkdocs
from benchmarks.builders import Builder, Kbpublic, Peer, multiplied
from benchmarks.canons import read_tree
from benchmarks.corpora import shared
from benchmarks.guard_samples import PROJECT
from benchmarks.timing import Run, median

# A builder, and the name of its method.
Job = tuple[str, str]
US, LARGE, ZENSICAL, MATERIAL = "kbpublic", "kbpublic at ten times", "Zensical", "Material"
FLOOR = "kbpublic on one page"

# A file that is younger than this is never trusted to the cache.
_SETTLE_SECONDS = 2.1


@dataclass(frozen=True)
class Row:
    """A job's seconds or memory, divided by the seconds of the job `beside` it, if any."""

    name: str
    title: str
    limit: float
    job: Job
    beside: Job | None = None
    is_memory: bool = False

    def figure(self, runs: Mapping[Job, Run]) -> float:
        if self.is_memory:
            return runs[self.job].memory / 1e9
        return runs[self.job].wall / (runs[self.beside].wall if self.beside else 1)


ROWS = (
    Row("preview", "Preview, to Zensical's", 0.8, (US, "preview"), (ZENSICAL, "preview")),
    Row("rebuild", "Rebuild, to Zensical's", 0.55, (US, "rebuild"), (ZENSICAL, "rebuild")),
    Row("new-page", "New page, to Zensical's", 0.45, (US, "new_page"), (ZENSICAL, "new_page")),
    Row("cold", "Cold build, to Zensical's", 0.6, (US, "cold"), (ZENSICAL, "cold")),
    Row("hook", "Hook, to Zensical's cold build", 0.09, (US, "hook"), (ZENSICAL, "cold")),
    Row("floor", "Floor: rebuild of one page", 0.55, (FLOOR, "rebuild"), (ZENSICAL, "rebuild")),
    Row("floor", "Floor: hook on one page", 0.09, (FLOOR, "hook"), (ZENSICAL, "cold")),
    Row("material", "Cold build, to stock Material's", 0.4, (US, "cold"), (MATERIAL, "cold")),
    Row("large-preview", "Ten times the pages: preview, s", 1.5, (LARGE, "preview")),
    Row("large-cold", "Ten times the pages: cold build, times", 10, (LARGE, "cold"), (US, "cold")),
    Row("large-cold", "Ten times the pages: memory, GB", 1, (LARGE, "cold"), is_memory=True),
)


def _measure(folder: Path, jobs: Sequence[Job], rounds: int) -> dict[Job, Run]:
    files = read_tree(shared("corpora/kb-public"))
    records = read_tree(shared("corpora/adr/cascade-ide"), PROJECT)
    pages = [path for path in files if path.startswith("knowledge/") and path.endswith(".md")]
    # A folder's own page has another kind of address.
    pages = [path for path in pages if Path(path).stem.lower() not in ("index", "readme")]
    page = sorted(pages, key=lambda path: len(files[path]))[len(pages) // 2]
    cache = folder / "cache"
    makers: dict[str, Callable[[], Builder]] = {
        US: lambda: Kbpublic(folder / "ours", files, page, records, cache),
        LARGE: lambda: Kbpublic(folder / "large", multiplied(files, 10), page, records, cache),
        FLOOR: lambda: Kbpublic(folder / "floor", {page: files[page]}, page, {}, cache),
        ZENSICAL: lambda: Peer(folder / "zensical", files, page, "zensical"),
        MATERIAL: lambda: Peer(folder / "material", files, page, "mkdocs"),
    }
    builders = {name: makers[name]() for name in {US, *(name for name, _ in jobs)}}
    time.sleep(_SETTLE_SECONDS)
    builders[US].build()  # Compiles the secret scanner's rules, which happens once on a machine.

    runs: dict[Job, list[Run]] = defaultdict(list)
    for number in range(1, rounds + 1):
        for name, method in jobs:
            print(f"Round {number} of {rounds}: {name}, {method}...", file=sys.stderr)
            runs[name, method].append(getattr(builders[name], method)())
    return {job: median(measured) for job, measured in runs.items()}


def main() -> int:
    names = list(dict.fromkeys(row.name for row in ROWS))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    asked = parser.parse_args()
    if asked.rounds < 1:
        parser.error("--rounds must be at least 1")
    rows = [row for row in ROWS if row.name in asked.rows]
    jobs = list(dict.fromkeys(job for row in rows for job in (row.job, row.beside) if job))
    # pip compiles the peers, but not an editable install.
    for package in (kbpublic, kbpublic_mkdocs):
        compileall.compile_dir(package.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        runs = _measure(Path(scratch), jobs, asked.rounds)

    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"Material {version('mkdocs-material')}, Zensical {version('zensical')}; "
        f"medians of {asked.rounds}\n"
    )
    print("| Run | Wall, s | CPU, s | Memory, MB |\n|---|--:|--:|--:|")
    for (name, method), run in runs.items():
        title = f"{name}, {method.replace('_', ' ')}"
        print(f"| {title} | {run.wall:.2f} | {run.cpu:.2f} | {run.memory / 1e6:.0f} |")
    print("\n| Figure | Measured | At most | |\n|---|--:|--:|---|")
    for row in rows:
        verdict = "met" if row.figure(runs) <= row.limit else "missed"
        print(f"| {row.title} | {row.figure(runs):.3f} | {row.limit} | {verdict} |")
    return int(any(row.figure(runs) > row.limit for row in rows))


if __name__ == "__main__":
    sys.exit(main())
