"""Lists an organisation's text outside `knowledge/`: its README, docs and scripts."""

import contextlib
import re
import stat
from functools import cached_property
from pathlib import Path

from identify.identify import tags_from_filename

from kbpublic.base.files import walk
from kbpublic.base.paths import is_markdown, on_disk
from kbpublic.base.regex import regex
from kbpublic.canon.source import Entry, Source, canon_path
from kbpublic.canon.worktree import WorkTree, is_listed, stamp_of

FILE_BYTES = 500_000
TOTAL_BYTES = 10_000_000
# What tools write, which any two repositories share, and other canons.
_LEFT_OUT = regex(
    r"(?:^|/)(?:\.|(?:node_modules|vendor|venv|knowledge)/)|[.-]lock(?:\.\w+)?$|\.min\.\w+$", re.I
)


def is_beside(path: str) -> bool:
    if is_listed(path) or _LEFT_OUT.search(path):
        return False
    return tags_from_filename(path).isdisjoint(("binary", "image"))


class Beside(WorkTree):
    """The tracked files, or all of them outside git. Markdown comes first, then the smallest."""

    def __init__(self, folder: Path, canon: Source) -> None:
        super().__init__(folder)
        self._canon = canon
        self.left_out = 0

    @cached_property
    def entries(self) -> list[Entry]:
        found = []
        names = self._names() - {entry.name for entry in self._canon.entries}
        for name in sorted(name for name in names if is_beside(canon_path(name))):
            with contextlib.suppress(OSError):  # Tracked, but deleted.
                if stat.S_ISREG((status := on_disk(self.folder, name).lstat()).st_mode):
                    found.append(
                        Entry(canon_path(name), name, "file", status.st_size, stamp_of(status))
                    )
        kept, total = [], 0
        for entry in sorted(found, key=lambda entry: (not is_markdown(entry.path), entry.size)):
            if entry.size <= FILE_BYTES and (total := total + entry.size) <= TOTAL_BYTES:
                kept.append(entry)
        self.left_out = len(found) - len(kept)
        return sorted(kept, key=lambda entry: entry.path)

    def _names(self) -> set[str]:
        if self.repo:
            return {item.name for item in self.repo.index()}
        return {name for name, *_ in walk(self.folder, lambda at: not _LEFT_OUT.search(f"{at}/"))}
