"""Finds the earlier paths of files, as git shows them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kbpublic.base.git import Repo
from kbpublic.canon.layout import Layout

_USUAL = Layout()
_GITS_USUAL_SIMILARITY = 50


@dataclass
class Earlier:
    """`sure` are those of `paths` that git calls renames with its usual threshold."""

    paths: set[str] = field(default_factory=set)
    sure: set[str] = field(default_factory=set)


def earlier_paths(
    repo: Repo | None, prefix: str | None, paths: Iterable[str], layout: Layout = _USUAL
) -> dict[str, Earlier]:
    """`prefix` is the canon's folder in the repository, or None if git runs in that folder."""
    found = {path: Earlier() for path in paths}
    if not repo or not repo.commit_id("HEAD"):
        return found
    for rename in repo.renames(prefix):
        old, new = map(layout.path, rename.names)
        is_sure = int(rename.status.removeprefix("R")) >= _GITS_USUAL_SIMILARITY
        for path, earlier in found.items():
            if new == path or new in earlier.paths:
                earlier.paths.add(old)
            if is_sure and (new == path or new in earlier.sure):
                earlier.sure.add(old)
    return found
