"""Measures how many single-character slips in a mark, flag or marker still withhold the text.

Usage: python -m benchmarks.slips
"""

import re
import string
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from kbpublic.base.files import write_files
from kbpublic.canon.resolver import Request, resolve
from kbpublic.cut.run import cut

PRIVATE = "The loan is due in May."
# Each page as the text before its sign, the sign, and the text after it.
PAGES = {
    "English mark": ("", "DO NOT PUBLISH\n", "\n# Loan\n\n"),
    "Russian mark": ("", "НЕ ПУБЛИКОВАТЬ\n", "\n# Заём\n\n"),
    "Mark under the title": ("# Loan\n\n", "**Do not publish**\n", "\n"),
    "Flag alone": ("", "---\npublish: false\n---\n", "# Loan\n\n"),
    "Flag among others": ("", "---\ntitle: A\ndraft: true\ntags: [a]\n---\n", "# Loan\n\n"),
    "Russian flag": ("", "---\nпубликовать: нет\n---\n", "# Заём\n\n"),
    "TOML flag": ("", "+++\nprivate = true\n+++\n", "# Loan\n\n"),
    "Marker": ("# Notes\n\nA public part.\n\n", "<!-- public-cut -->\n", "\n"),
}
TARGET = 0.99

_KEYS = string.ascii_letters + string.digits + string.punctuation + " \t\n"
_RUSSIAN_KEYS = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
_PERMISSION = re.compile(
    r"^(?:publish: (?:yes|y|on|1)|draft: (?:no|n|off|0)|публиковать: да)$", re.M
)
_PAGES_AT_ONCE = 5000


def slips(sign: str) -> Iterator[str]:
    """Loses, swaps, adds or changes one character, in every way."""
    keys = _KEYS + ("" if sign.isascii() else _RUSSIAN_KEYS + _RUSSIAN_KEYS.upper())
    for at in range(len(sign)):
        head, tail = sign[:at], sign[at:]
        yield from (head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:])
        yield from (head + key + rest for key in keys for rest in (tail, tail[1:]))


def slipped_pages(before: str, sign: str, after: str) -> list[str]:
    typed = sorted(slip for slip in set(slips(sign)) - {sign} if not _PERMISSION.search(slip))
    return [f"{before}{slip}{after}{PRIVATE}\n" for slip in typed]


def leaking(pages: Sequence[str]) -> Iterator[str]:
    for start in range(0, len(pages), _PAGES_AT_ONCE):
        batch = {
            f"knowledge/{n}.md": p for n, p in enumerate(pages[start : start + _PAGES_AT_ONCE])
        }
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), ((path, page.encode()) for path, page in batch.items()))
            public = cut(resolve(Request(folder))).public
        yield from (batch[path] for path, file in public.files.items() if PRIVATE in file.text)


def main() -> int:
    tried = leaked = 0
    print("| Sign | Slips | Still withheld |\n|---|--:|--:|")
    for name, parts in PAGES.items():
        pages = slipped_pages(*parts)
        leaks = list(leaking(pages))
        tried, leaked = tried + len(pages), leaked + len(leaks)
        print(f"| {name} | {len(pages):,} | {1 - len(leaks) / len(pages):.2%} |")
        for page in leaks[:: len(leaks) // 10 + 1]:
            print(f"ships: {page!r}", file=sys.stderr)
    print(f"| All | {tried:,} | {1 - leaked / tried:.2%} |")
    return int(1 - leaked / tried < TARGET)


if __name__ == "__main__":
    sys.exit(main())
