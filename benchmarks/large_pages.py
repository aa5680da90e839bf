"""One large page through `build`, the hook and `search`: CPU seconds and peak memory. Linux only.

python -m benchmarks.large_pages [--heaviest] [--place zone] [--job build] [SHAPE ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

from benchmarks.large_shapes import SHAPES, Shape
from kbpublic.base import limits
from kbpublic.markdown.weight import weight

_JOBS = {"build": ["build"], "hook": ["check", "--staged"], "search": ["search", "a"]}
_PLACES = {"public": "own/knowledge", "zone": "own/knowledge/personal", "org": "org/knowledge"}
_SMALL_PAGES = {
    "own/knowledge/other.md": "# Other\n\nA page for the large one to link to.\n",
    "own/knowledge/personal/a.md": "Private words, so that the guard has something to compare.\n",
    "org/knowledge/a.md": "The organisation keeps some sentences of its own in this page.\n",
}
_SAMPLE_BYTES = 100_000
_LARGEST = limits.MARKDOWN_BYTES - 100  # Leaves room for the line that makes a page new.


def _heaviest(shape: Shape) -> str:
    """Nearly the largest page that is not refused."""
    size = _SAMPLE_BYTES
    for _ in range(3):
        fitting = 0.97 * size * limits.PAGE_POINTS / weight(shape.page(size))
        size = min(int(fitting), _LARGEST)
    return shape.page(size)


def _write_canons(top: Path, page: str, dialect: str, place: str) -> None:
    settings = {"own/knowledge/public-kb.toml": f'dialect = "{dialect}"\n'}
    for name, text in (_SMALL_PAGES | settings | {f"{_PLACES[place]}/large.md": page}).items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, encoding="utf-8")
    for command in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *command], cwd=top / "own", check=True)


def _measure(top: Path, job: str) -> str:
    command = [sys.executable, "-m", "kbpublic", *_JOBS[job], "--root", f"org={top / 'org'}"]
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=top / "own", stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    seconds = used.ru_utime + used.ru_stime
    return f"{job}: exit {process.returncode}, {seconds:.0f} s, {used.ru_maxrss // 1024} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--heaviest", action="store_true", help="just under the limit, not 10 MB")
    parser.add_argument("--place", choices=_PLACES, default="public")
    parser.add_argument("--job", choices=_JOBS, action="append")
    asked = parser.parse_args()
    for name in asked.shapes or SHAPES:
        shape = SHAPES[name]
        page = _heaviest(shape) if asked.heaviest else shape.page(_LARGEST)
        runs = []
        for job in asked.job or _JOBS:
            with tempfile.TemporaryDirectory() as folder:
                # The page is new to the cache, which keeps the secret scanner's compiled rules.
                _write_canons(Path(folder), f"{page}\n{uuid4()}\n", shape.dialect, asked.place)
                runs.append(_measure(Path(folder), job))
        print(name, f"{len(page.encode()) / limits.MEGABYTE:.1f} MB", *runs, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
