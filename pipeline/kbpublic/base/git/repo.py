"""Asks git about a repository. Names are relative to the folder that it runs in."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kbpublic.base import limits
from kbpublic.base.files import temporary_folder
from kbpublic.base.git.runner import Runner
from kbpublic.base.paths import expand_home

FILE, SYMLINK, SUBMODULE = "100", "120000", "160000"

_LOG = ("log", "--no-show-signature")
_REFS = ("HEAD", "--branches", "--remotes", "--tags")
_EVERY_CHANGE = ("--no-renames", "--root", "--diff-merges=combined")
# Git compares lines, and in prose a line is a paragraph: light edits leave few of them equal.
_RENAMES = ("-M10%", "-l5000", "--diff-filter=R", "--no-ext-diff")
_COMPARE = ("diff-tree", "-r", "--relative", "--find-renames", "--no-ext-diff", "--no-textconv")


class Item(NamedTuple):
    """A file in a commit or in the index, where it has no size."""

    mode: str
    blob: str
    name: str
    size: int = 0
    in_conflict: bool = False


class Delta(NamedTuple):
    """A changed file, under its commit's `heading`. Each list ends with the new side."""

    heading: str
    modes: list[str]
    blobs: list[str]
    status: str
    names: list[str]


class Commit(NamedTuple):
    """Its times are in seconds since 1970."""

    id: str
    authored: int
    committed: int
    parents: list[str]


class Places(NamedTuple):
    top: Path
    git_folder: Path
    common_folder: Path
    prefix: str


def top_of(folder: Path) -> Path | None:
    """The nearest folder that holds `.git`, from this one upwards."""
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), None)


class Repo(Runner):
    @classmethod
    def holding(cls, folder: Path) -> "Repo | None":
        """None outside git, and in a folder that the enclosing repository ignores."""
        top = top_of(folder)
        if top is None or (
            top != folder and cls(top).ignored([folder.relative_to(top).as_posix()])
        ):
            return None
        return cls(folder)

    @classmethod
    @contextmanager
    def around(cls, folder: Path) -> Iterator["Repo"]:
        """Makes a folder outside git the work tree of an empty repository that lies elsewhere."""
        with temporary_folder() as empty:
            cls(empty)._run("init", "-q", "--bare", "--template=")
            yield cls(folder, {"GIT_DIR": str(empty), "GIT_WORK_TREE": str(folder)})

    def places(self) -> Places:
        asked = ("--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix")
        *folders, prefix = self._text("rev-parse", *asked).split("\n", 3)
        top, own, common = ((self.folder / folder).resolve() for folder in folders)
        return Places(top, own, common, prefix)

    def git_path(self, name: str) -> Path:
        return (self.folder / self._text("rev-parse", "--git-path", name)).resolve()

    def setting(self, name: str, kind: str = "") -> tuple[str, str]:
        """The scope and the value, both empty if it is not set."""
        typed = f"--type={kind}" if kind else "--no-type"
        scope, _, value = self._text("config", "--show-scope", typed, name, ok=(0, 1)).partition(
            "\t"
        )
        return scope, value

    def settings(self, pattern: str) -> list[tuple[str, str]]:
        rows = self._fields("config", "-z", "--get-regexp", pattern, ok=(0, 1))
        pairs = (row.partition("\n") for row in rows)
        return [(key, value if has_value else "true") for key, has_value, value in pairs]

    def setting_files(self) -> set[str]:
        """Those that hold a setting or are included. A relative name starts at the top."""
        fields, files = self._fields("config", "--list", "-z", "--show-origin"), set()
        for origin, setting in zip(fields[::2], fields[1::2], strict=False):
            key, _, value = setting.partition("\n")
            if (file := origin.removeprefix("file:")) != origin:
                files.add(file)
                if key.startswith("include") and key.endswith(".path"):
                    files.add(str(Path(file).parent / expand_home(value)))
        return files

    def rewritten(self, url: str) -> str:
        """The address after the `insteadOf` settings."""
        return self._text("ls-remote", "--get-url", "--", url)

    def commit_id(self, revision: str) -> str | None:
        """None if there is no such commit, as HEAD before the first one."""
        asked = ("--end-of-options", f"{revision}^{{commit}}")
        return self._text("rev-parse", "-q", "--verify", *asked, ok=(0, 1)) or None

    def ref_target(self, ref: str) -> str:
        """The ref that a symbolic one names, or nothing."""
        return self._text("symbolic-ref", "-q", ref, ok=(0, 1))

    def has_checked_out(self, branch: str) -> bool:
        rows = self._text("worktree", "list", "--porcelain").split("\n")
        return f"branch refs/heads/{branch}" in rows

    def is_shallow(self) -> bool:
        return self._text("rev-parse", "--is-shallow-repository") == "true"

    def fork_point(self, start: str, head: str) -> str:
        """The merge base, or `start` if the two share no history."""
        return self._text("merge-base", start, head, ok=(0, 1)) or start

    def commit_ids(self, selection: str, only_here: bool = False) -> list[str]:
        within = ("--full-history", "--", ".") if only_here else ("--",)
        return self._text("rev-list", selection, *within).split()

    def descriptions(self, commits: list[str]) -> list[list[str]]:
        """The id, author, date and message of each commit."""
        form = ("-z", "--no-walk=unsorted", "--encoding=UTF-8", "--format=%H%n%an%n%aI%n%B")
        rows = self._fields(*_LOG, *form, *commits, "--") if commits else []
        return [row.split("\n", 3) for row in rows]

    def tree(self, commit: str) -> Iterator[Item]:
        for row in self._fields("ls-tree", "-r", "-l", "-z", commit):
            facts, _, name = row.partition("\t")
            mode, _, blob, size = facts.split()
            yield Item(mode, blob, name, int(size) if size.isdigit() else 0)

    def index(self, *within: str) -> Iterator[Item]:
        for row in self._fields("ls-files", "--stage", "-z", "--", *_literal(within)):
            facts, _, name = row.partition("\t")
            mode, blob, stage = facts.split()
            yield Item(mode, blob, name, 0, stage != "0")

    def blob_sizes(self, blobs: list[str]) -> dict[str, int]:
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        answer = self._text("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=asked)
        sizes = dict(map(str.split, answer.splitlines()))
        if lost := [blob for blob, size in sizes.items() if not size.isdigit()]:
            raise self._missing(lost[0])
        return {blob: int(size) for blob, size in sizes.items()}

    def ignored(self, names: Iterable[str], tracked_too: bool = False) -> list[str]:
        return self._check_ignore(names, "--no-index" if tracked_too else "--index")

    def ignored_by_files_alone(self, names: Iterable[str]) -> list[str]:
        """Without the user's own excludes, and byte for byte."""
        plain = ("excludesFile=", "ignoreCase=false", "precomposeUnicode=false")
        return self._check_ignore(names, "--no-index", *(f"core.{setting}" for setting in plain))

    def _check_ignore(self, names: Iterable[str], index: str, *settings: str) -> list[str]:
        asked = "".join(f"./{name}\0" for name in names).encode("utf-8", "surrogateescape")
        options = [part for setting in settings for part in ("-c", setting)]
        found = self._fields(
            *options, "check-ignore", index, "-z", "--stdin", stdin=asked, ok=(0, 1)
        )
        return [name.removeprefix("./") for name in found]

    def uncommitted(self, *within: str) -> Iterator[str]:
        """Also files marked assume-unchanged or skip-worktree, which `git status` passes over."""
        form = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
        status = self._fields("status", *form, "--ignore-submodules=none", "--", *_literal(within))
        yield from (row[3:] for row in status)
        listed = self._fields("ls-files", "-v", "-z", "--", *_literal(within))
        yield from (row[2:] for row in listed if not row.startswith("H"))

    def changes_by_day(self) -> Iterator[Delta]:
        """Every change in this folder, the newest first."""
        return self._deltas(
            (*_LOG, "--format=%cs", "--relative", *_EVERY_CHANGE), "HEAD", "--", "."
        )

    def changes_by_commit(self, base: str | None, head: str) -> Iterator[Delta]:
        """Every change in the whole repository, the oldest first."""
        log = (*_LOG, "--format=%H", "--no-relative", "--reverse", *_EVERY_CHANGE)
        return self._deltas(log, f"{base}..{head}" if base else head, "--")

    def comings_and_goings(self, selection: str, prefix: str | None) -> Iterator[Delta]:
        """Added and removed files along first parents, the oldest first. `prefix`: as `renames`."""
        relative = "--relative" if prefix is None else f"--relative={prefix}"
        line = ("--first-parent", "--diff-merges=first-parent", "--reverse", "--root")
        log = (*_LOG, "--format=%H", "--no-renames", "--diff-filter=AD", relative, *line)
        return self._deltas(log, selection, "--")

    def merging(self) -> list[str]:
        """The commits that are being merged. Before a clean merge, git names them in variables."""
        named = [
            name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")
        ]
        return list(filter(None, map(self.commit_id, ("MERGE_HEAD", *named))))

    def ancestry(self, tips: Sequence[str]) -> Iterator[Commit]:
        """The tips and their ancestors. With no tips, those of every ref."""
        for row in self._fields(*_LOG, "-z", "--format=%H %at %ct %P", *(tips or _REFS), "--"):
            name, authored, committed, *parents = row.split(" ")
            yield Commit(name, int(authored or 0), int(committed or 0), list(filter(None, parents)))

    def commits_touching(self, names: Iterable[str]) -> Iterator[Commit]:
        """HEAD's, on every side of a merge, with their true parents."""
        log = (*_LOG, "-z", "--format=%H %at %ct %P", "--full-history", "--no-follow", "HEAD")
        for row in self._fields(*log, "--", *_literal(names)):
            name, authored, committed, *parents = row.split()
            yield Commit(name, int(authored), int(committed), parents)

    def changes_within(self, prefix: str, tips: list[str]) -> Iterator[Delta]:
        """What each commit of `ancestry` changed against its first parent."""
        log = (*_LOG, "--format=%H", "--no-relative", "--no-renames", "--root", "--full-history")
        within = ("--diff-merges=first-parent", *(tips or _REFS), "--", *_literal([prefix or "."]))
        return self._deltas(log, *within)

    def changes_off_head(self, prefix: str) -> Iterator[Delta]:
        """As `changes_within`, for the commits of other refs that HEAD lacks."""
        return self.changes_within(prefix, [*_REFS, "--no-merges", "^HEAD"])

    def renames(self, prefix: str | None) -> Iterator[Delta]:
        """Staged and committed ones, the newest first, under `prefix` or else in this folder."""
        relative = "--relative" if prefix is None else f"--relative={prefix}"
        for command in (("diff", "--cached"), (*_LOG, "--format=")):
            yield from self._deltas(command, *_RENAMES, relative, "HEAD", "--")

    def difference(self, base: str | None, head: str) -> Iterator[Delta]:
        return self._deltas(_COMPARE, base or self._empty_tree(), head)

    def patch(self, base: str | None, head: str) -> bytes:
        limit = ("-c", f"core.bigFileThreshold={limits.MARKDOWN_BYTES}")
        return self._run(*limit, *_COMPARE, "--patch", base or self._empty_tree(), head)

    def _empty_tree(self) -> str:
        return self._text("hash-object", "-t", "tree", "--stdin")

    def _deltas(self, command: tuple[str, ...], *args: str) -> Iterator[Delta]:
        heading, fields = "", iter(self._fields(*command, "--raw", "-z", "--no-abbrev", *args))
        for field in map(str.strip, fields):
            # One colon, mode and blob for each parent, then the commit's own mode and blob.
            if parents := field.count(":"):
                *facts, status = field[parents:].split()
                names = [next(fields) for _ in range(2 if status.startswith("R") else 1)]
                yield Delta(heading, facts[: parents + 1], facts[parents + 1 :], status, names)
            elif field:
                heading = field


def _literal(names: Iterable[str]) -> list[str]:
    return [f":(literal){name}" for name in names]
