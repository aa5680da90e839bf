"""Where the files lie that a review reads."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.files import walk
from kbpublic.base.git import Repo
from kbpublic.base.paths import OUTPUT_SIGN, disk_name, expand_home, fold, on_disk, parents
from kbpublic.canon.gitignore import GITIGNORE, is_gitignore
from kbpublic.canon.layout import LAYOUT_FILE, Layout, layout_on_disk
from kbpublic.canon.worktree import is_listed
from kbpublic.guard.copies.beside import is_beside

# What editors write all the time. The cut withholds each by its name.
SCRATCH = re.compile(
    r"(?:~|\.sw[a-p]|[/\\](?:#[^/\\]*#|\.#[^/\\]*|\.DS_Store|\.[^/\\]*\.kate-swp)"
    r"|[/\\]\.obsidian[/\\]workspace[\w-]*\.json)$"
)
_OF_A_WORKTREE = ("HEAD", "index", "config.worktree")
_OF_A_CLONE = ("packed-refs", "shallow", "info/exclude", "kbpublic/roots.json", "hooks/pre-commit")

# A file's path, and its status unless only its name is read.
Found = tuple[str, os.stat_result | None]


class Places:
    """Those of one root. Finding them runs git, and listing them does not."""

    def __init__(self, folder: Path, is_primary: bool) -> None:
        self.folder = folder
        self.problem: str | None = None
        self._layout = Layout()
        self._git_folders: list[Path] = []
        self._refs: list[Path] = []
        self._is_primary, self._all_text = is_primary, not is_primary
        # The names in the last listing that the root's own listing must have too.
        self.candidates: set[str] = set()
        # Else names would cost more than the system's calls do.
        self._file, self._folder = cache(self._about_file), cache(self._about_folder)
        above = (folder, *folder.parents)
        files = [up / name for up in above for name in (".git", GITIGNORE)]
        try:
            if folder.is_dir():
                files += self._of_git()
                self._layout = layout_on_disk(folder)
        except (KbError, OSError) as problem:
            self.problem = str(problem)
        self._files = list(map(str, (folder, *files)))

    def listing(self, folders: set[str]) -> Iterator[Found]:
        """Adds the folders that it lists to `folders`."""

        def enters(name: str) -> bool:
            path, is_read, sign = self._folder(name)
            if is_entered := is_read and not (sign and os.path.lexists(sign)):
                folders.add(path)
            return is_entered

        folders.add(str(self.folder))
        self.candidates = set()
        with suppress(OSError):  # A root that is missing, or is a fingerprint file.
            for name, _, status in walk(self.folder, enters):
                if about := self._file(name):
                    path, is_read, is_candidate = about
                    if is_candidate:
                        self.candidates.add(name)
                    yield path, status if is_read else None
        for refs in self._refs:
            for above, _, names in os.walk(refs):
                folders.add(above)
                whole = (name for name in names if not name.endswith(".lock"))
                yield from _present(f"{above}{os.sep}{name}" for name in whole)
        yield from _present(iter(self._files))

    def to_watch(self) -> dict[Path, bool]:
        """Where changes are common, and whether also in the folders below."""
        names = (self._layout.folder, *filter(None, [self._layout.beside]))
        deep = [*(on_disk(self.folder, name) for name in names), *self._refs]
        return dict.fromkeys([self.folder, *self._git_folders], False) | dict.fromkeys(deep, True)

    def path_of(self, name: str) -> str:
        return f"{self.folder}{os.sep}{disk_name(name).replace('/', os.sep)}"

    def is_scratch(self, path: str) -> bool:
        """In another root no file is: the guard compares with an editor's backup too."""
        return self._is_primary and bool(SCRATCH.search(path))

    def _about_folder(self, name: str) -> tuple[str, bool, str | None]:
        """Its path, whether it is read, and the file that would show it to be our output."""
        has_pages = self._layout.may_hold_candidates(name)
        is_read = has_pages or "/" not in name or (self._all_text and is_beside(f"{name}/"))
        sign = None if has_pages and self._layout.folder else self.path_of(f"{name}/{OUTPUT_SIGN}")
        return self.path_of(name), is_read, sign

    def _about_file(self, name: str) -> tuple[str, bool, bool] | None:
        """Its path, and whether it is read, and a candidate. Any name may be a control file's."""
        if self.is_scratch(path := self.path_of(name)):
            return None
        steers = is_gitignore(name) or fold(name) == LAYOUT_FILE
        is_compared = self._all_text and is_beside(name)
        listed = is_listed(self._layout.path(name))
        is_candidate = listed and all(map(self._layout.may_hold_candidates, parents(name)))
        return path, steers or is_compared or listed, is_candidate

    def _of_git(self) -> Iterator[Path]:
        yield from _of_the_user()
        if (repo := Repo.holding(self.folder)) is None:
            return
        top, own, common, _ = repo.places()
        self._git_folders = [own, common]
        self._refs = [common / "refs", common / "reftable", own / "reftable"]
        yield from (own / name for name in _OF_A_WORKTREE)
        yield from (common / name for name in _OF_A_CLONE)
        yield from (top / name for name in repo.setting_files())
        if excludes := repo.setting("core.excludesFile", "path")[1]:
            yield top / excludes
        if self._all_text:  # In git, the guard compares with tracked text alone.
            self._all_text = False
            yield from (on_disk(self.folder, i.name) for i in repo.index() if is_beside(i.name))


def _of_the_user() -> list[Path]:
    """Git's defaults, which it does not name until they exist."""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or expand_home("~/.config"), "git")
    settings = os.environ.get("GIT_CONFIG_GLOBAL") or expand_home("~/.gitconfig")
    return [folder / "ignore", folder / "config", Path(settings)]


def _present(paths: Iterator[str]) -> Iterator[Found]:
    for path in paths:
        with suppress(OSError):
            yield path, os.stat(path)  # noqa: PTH116
