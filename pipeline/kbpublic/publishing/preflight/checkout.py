"""Finds what a clone did not check out. Publishing from it would damage the mirror."""

import re
from collections.abc import Iterator
from pathlib import Path

from kbpublic.base.git.repo import SUBMODULE, Repo
from kbpublic.base.paths import KNOWLEDGE, fold, on_disk
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.resolver import Canons
from kbpublic.cut.model import Cut
from kbpublic.cut.policy import Policy, read_policies
from kbpublic.publish.stops import Stop

_POINTER = re.compile(rb"version https://\S+\s+(?:ext-\S+ \S+\s+)*oid sha256:\w{64}\s+size \d+\s*")
_LONGEST_POINTER = 1024
_MESSAGES = {
    "lfs": "These are Git LFS pointers, not the files themselves. Run `git lfs install` and "
    "`git lfs pull`; in a workflow, check out with `lfs: true`.",
    "submodule": "These submodules are empty, so their pages would be removed. Run `git submodule "
    "update --init --recursive`; in a workflow, check out with `submodules: recursive`.",
}


def checkout_stops(canons: Canons, result: Cut) -> list[Stop]:
    """No flag overrides these."""
    found: dict[str, list[str]] = {rule: [] for rule in _MESSAGES}
    for policy in read_policies(canons):
        root = "" if policy.root.is_primary else f"{policy.root.id}:"
        found["lfs"] += [root + policy.root.name_of(path) for path in _pointers(policy, result)]
        empty = _empty_submodules(policy.root.path)
        found["submodule"] += [root + name for name in empty if _may_ship(policy, name)]
    return [Stop(rule, _MESSAGES[rule], paths, None) for rule, paths in found.items() if paths]


def _pointers(policy: Policy, result: Cut) -> Iterator[str]:
    """Among the files that ship, and those that say what ships."""
    source = policy.root.source
    shipped = {v.file.path for v in result.shipped.values() if v.file.root == policy.root.id}
    for entry in source.entries:
        counts = entry.path in shipped or fold(entry.path).startswith(f"{KNOWLEDGE}public-kb.")
        is_small = entry.kind == "file" and entry.size <= _LONGEST_POINTER
        if counts and is_small and _POINTER.fullmatch(source.read(entry)):
            yield entry.path


def _may_ship(policy: Policy, folder: str) -> bool:
    layout = policy.root.source.layout
    page = layout.path(f"{folder}/page.md")
    is_withheld = housekeeping_kind(page) or policy.closed_zone(page) or policy.ignoring(page)
    return folder == "./" or (layout.may_hold_candidates(folder) and not is_withheld)


def _empty_submodules(folder: Path) -> Iterator[str]:
    repo = Repo.holding(folder)
    for name in [item.name for item in repo.index() if item.mode == SUBMODULE] if repo else ():
        if ((inner := on_disk(folder, name)) / ".git").exists():
            yield from (f"{name}/{below}" for below in _empty_submodules(inner))
        elif not any(inner.glob("[!.]*")):
            yield name
