"""Merges texts three ways, with no repository."""

from kbpublic.base.files import temporary_folder, write_files
from kbpublic.base.git.runner import Runner


def merged_both_ways(ours: str, base: str, theirs: str) -> tuple[str, str]:
    """With conflicts settled for ours, and for theirs. The two are equal where there is none."""
    texts = {"ours": ours, "base": base, "theirs": theirs}
    with temporary_folder() as folder:
        write_files(folder, ((name, text.encode()) for name, text in texts.items()))
        return _Merger(folder).merged("--ours"), _Merger(folder).merged("--theirs")


class _Merger(Runner):
    def merged(self, side: str) -> str:
        return self._run("merge-file", "--stdout", side, "ours", "base", "theirs").decode()
