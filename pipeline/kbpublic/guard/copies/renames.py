"""The earlier paths of files, as git shows them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kbpublic.base.git import Repo, split_nul
from kbpublic.canon.source import canon_path

# Git compares lines, and in prose a line is a paragraph: light edits leave few of them equal.
_RENAMES = ("-z", "-M10%", "-l5000", "--diff-filter=R", "--name-status", "--no-ext-diff")
_GITS_USUAL_SIMILARITY = 50


@dataclass
class Earlier:
    """`sure` are those of `paths` that git calls renames with its usual threshold."""

    paths: set[str] = field(default_factory=set)
    sure: set[str] = field(default_factory=set)


def earlier_paths(
    repo: Repo | None, prefix: str | None, paths: Iterable[str]
) -> dict[str, Earlier]:
    """`prefix` is the canon's folder in the repository, or None if git runs in that folder."""
    found = {path: Earlier() for path in paths}
    if not repo or not repo.commit_id("HEAD"):
        return found
    relative = "--relative" if prefix is None else f"--relative={prefix}"
    newest_first = repo.run("diff", "--cached", *_RENAMES, relative, "HEAD", "--")
    newest_first += repo.run(
        "log", "--format=", "--no-show-signature", *_RENAMES, relative, "HEAD", "--"
    )
    fields = split_nul(newest_first)
    for status, *names in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        old, new = map(canon_path, names)
        is_sure = int(status.strip().removeprefix("R")) >= _GITS_USUAL_SIMILARITY
        for path, earlier in found.items():
            if new == path or new in earlier.paths:
                earlier.paths.add(old)
            if is_sure and (new == path or new in earlier.sure):
                earlier.sure.add(old)
    return found
