"""The earlier paths of files, as git shows them."""

from collections.abc import Iterable

from kbpublic.canon.source import canon_path
from kbpublic.git import Repo, split_nul

_RENAMES = ("-z", "-M", "-l5000", "--diff-filter=R", "--name-status", "--no-ext-diff")


def earlier_paths(
    repo: Repo | None, prefix: str | None, paths: Iterable[str]
) -> dict[str, set[str]]:
    """`prefix` is the canon's folder in the repository, or None if git runs in that folder."""
    names = {path: {path} for path in paths}
    if repo and repo.commit_id("HEAD"):
        relative = "--relative" if prefix is None else f"--relative={prefix}"
        newest_first = repo.run("diff", "--cached", *_RENAMES, relative, "HEAD", "--")
        newest_first += repo.run(
            "log", "--format=", "--no-show-signature", *_RENAMES, relative, "HEAD", "--"
        )
        fields = split_nul(newest_first)
        for old, new in zip(fields[1::3], fields[2::3], strict=True):
            for known in names.values():
                if canon_path(new) in known:
                    known.add(canon_path(old))
    return {path: known - {path} for path, known in names.items()}
