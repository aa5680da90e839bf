"""The whole `kbpublic build` beside its peers, alternating in one run, and on ten times more."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
import time
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import kbpublic
import kbpublic_mkdocs
from benchmarks.browser import chromium
from benchmarks.builders import Files, Kbpublic, Peer, multiplied
from benchmarks.canons import read_tree
from benchmarks.corpora import shared
from benchmarks.search import in_browser, read_queries
from benchmarks.timing import Run, median

TIMES = 10
COLD, REBUILD, HOOK = "kbpublic, cold", "kbpublic, rebuild", "kbpublic, hook"
LARGE = f"kbpublic, cold, {TIMES} times the pages"
STOCK, PRUNED, ZENSICAL = "Material, stock", "Material, pruned", "Zensical, pruned"
ZENSICAL_REBUILD = "Zensical, rebuild"

# A file that is younger than this is never trusted to the cache.
_SETTLE_SECONDS = 2.1


def _measure(folder: Path, files: Files, rounds: int) -> tuple[dict[str, Run], int]:
    """The median of each kind of run, and the largest first search at ten times the size."""
    ours = Kbpublic(folder / "ours", files, folder / "cache")
    large = Kbpublic(folder / "large", multiplied(files, TIMES), folder / "cache")
    zensical = Peer(folder / "zensical", files, "zensical", prune=True)
    stock = Peer(folder / "stock", files, "mkdocs", prune=False)
    pruned = Peer(folder / "pruned", files, "mkdocs", prune=True)
    pages = sorted((path for path in files if path.endswith(".md")), key=lambda p: len(files[p]))
    page = pages[len(pages) // 2]
    time.sleep(_SETTLE_SECONDS)

    runs: dict[str, list[Run]] = defaultdict(list)
    runs["kbpublic, very first run"].append(ours.cold())
    for number in range(1, rounds + 1):
        print(f"Round {number} of {rounds}...", file=sys.stderr)
        edit = f"A paragraph that the owner added in round {number}, to see it on the site."
        runs[COLD].append(ours.cold())
        runs[REBUILD].append(ours.rebuild(page, edit))
        ours.hook(page, f"The commit before that of round {number} warms the cache.")
        runs[HOOK].append(ours.hook(page, edit.replace("site", "mirror")))
        runs[STOCK].append(stock.cold())
        runs[PRUNED].append(pruned.cold())
        runs[ZENSICAL].append(zensical.cold())
        runs[ZENSICAL_REBUILD].append(zensical.rebuild(page, edit))
        runs[LARGE].append(large.cold())
    with chromium() as browser:
        _, downloads = in_browser(
            browser, large.site, read_queries(shared("expected/queries.json"))
        )
    return {name: median(measured) for name, measured in runs.items()}, max(downloads)


def _targets(runs: dict[str, Run], download: int) -> list[tuple[str, float, float]]:
    cold, large = runs[COLD], runs[LARGE]
    fastest = min(runs[peer].wall for peer in (STOCK, PRUNED, ZENSICAL))
    return [
        ("Cold build, to stock Material", cold.wall / runs[STOCK].wall, 0.4),
        ("Cold build, to the fastest peer", cold.wall / fastest, 0.8),
        ("Rebuild, to Zensical's", runs[REBUILD].wall / runs[ZENSICAL_REBUILD].wall, 0.75),
        ("Hook, to the cold build", runs[HOOK].wall / cold.wall, 0.25),
        ("Ten times the pages: time", large.wall / cold.wall, 12),
        ("Ten times the pages: site size", large.site / cold.site, 12),
        ("Ten times the pages: memory, GB", large.memory / 1e9, 1),
        ("Ten times the pages: first search, KB", download / 1e3, 250),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    # pip compiles the peers, but not an editable install.
    for package in (kbpublic, kbpublic_mkdocs):
        compileall.compile_dir(package.__path__[0], quiet=1)
    files = read_tree(shared("corpora/kb-public"))
    with tempfile.TemporaryDirectory() as scratch:
        runs, download = _measure(Path(scratch), files, rounds)

    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"Material {version('mkdocs-material')}, Zensical {version('zensical')}; "
        f"medians of {rounds}\n"
    )
    print("| Run | Wall, s | CPU, s | Memory, MB | Site, MB |\n|---|--:|--:|--:|--:|")
    for name, run in runs.items():
        site = "" if name == HOOK else f"{run.site / 1e6:.1f}"
        print(f"| {name} | {run.wall:.2f} | {run.cpu:.2f} | {run.memory / 1e6:.0f} | {site} |")
    print("\n| Figure | Measured | At most | |\n|---|--:|--:|---|")
    targets = _targets(runs, download)
    for name, value, limit in targets:
        print(f"| {name} | {value:.2f} | {limit} | {'met' if value <= limit else 'missed'} |")
    return int(any(value > limit for _, value, limit in targets))


if __name__ == "__main__":
    sys.exit(main())
