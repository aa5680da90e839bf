"""Spares a review the search for roots and files, when only the text of known pages has changed."""

import os
import stat
from collections.abc import Collection
from dataclasses import replace

from kbpublic.base.paths import from_disk, is_markdown
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.worktree import WorkTree


def after_edits(canons: Canons, changed: Collection[str]) -> Canons | None:
    """None unless each changed path was, and still is, an ordinary page of a root.

    The result holds no git process, which on Windows would keep a folder from being renamed.
    """
    unknown = set(changed)
    roots = []
    try:
        for root in canons.roots:
            if isinstance(source := root.source, WorkTree):
                paths = _pages_in(root, changed)
                names = {e.name for e in source.entries if e.name in paths and e.kind == "file"}
                unknown -= {paths[name] for name in names}
                source = source.after_edits(names)
            roots.append(replace(root, source=source))
    except OSError:  # A file has gone.
        return None
    return None if unknown else replace(canons, roots=tuple(roots))


def _pages_in(root: Root, paths: Collection[str]) -> dict[str, str]:
    """By their names in the root."""
    top = f"{root.path}{os.sep}"
    return {
        from_disk(path.removeprefix(top)).replace(os.sep, "/"): path
        for path in paths
        if path.startswith(top) and is_markdown(path) and stat.S_ISREG(os.lstat(path).st_mode)
    }
