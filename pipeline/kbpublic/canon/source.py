"""A canon's files, wherever they are kept, so that every command runs the same rules."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from kbpublic.base import limits
from kbpublic.base.cache import key_of
from kbpublic.base.decoding import decode
from kbpublic.base.errors import ControlFileError, KbError, UnreadableError
from kbpublic.base.files import Kind
from kbpublic.base.paths import KNOWLEDGE, fold, folders_above, is_markdown
from kbpublic.canon.layout import FRONT_FILES, FRONT_FOLDER, Layout, canon_path

if TYPE_CHECKING:
    from kbpublic.canon.history import History

__all__ = ["FRONT_FILES", "FRONT_FOLDER", "Entry", "Source", "canon_path"]


@dataclass(frozen=True)
class Entry:
    """`name` is the source's own spelling of `path`. `stamp` changes when the content does."""

    path: str
    name: str
    kind: Kind
    size: int
    stamp: str


class Source(ABC):
    label: str

    @cached_property
    def layout(self) -> Layout:
        return Layout()

    @property
    @abstractmethod
    def entries(self) -> list[Entry]:
        """Sorted by path. Two names that differ only in Unicode form share one path."""

    @property
    @abstractmethod
    def ignored(self) -> frozenset[str]:
        """The paths that git ignores."""

    @abstractmethod
    def _bytes(self, entry: Entry) -> bytes: ...

    @property
    def stamps_hold_in(self) -> str:
        """Names the sources in which an entry's stamp means the same content."""
        return self.label

    @cached_property
    def stamp(self) -> str:
        """Changes with all that a cut can read here: the files, git's rules and the history."""
        history, near = self.history(), self.paths_near_top()
        about = (self.label, self.layout, near, sorted(self.ignored), self._ignore_rules())
        past = history and history.stamp
        files = "\0".join([f"{e.name}\0{e.kind}\0{e.stamp}" for e in self.entries])
        return key_of([ascii((about, past)), files]).hex()

    def _ignore_rules(self) -> Mapping[str, bytes]:
        """The `.gitignore` files, where the entries do not hold them all."""
        return {}

    def dates(self) -> Mapping[str, str]:
        """The day of each path's last commit, where that is known."""
        return {}

    def history(self) -> "History | None":
        """None outside git, and before a first commit."""
        return None

    def paths_near_top(self) -> list[str]:
        """The files outside `knowledge/`, at the canon's top or one folder down."""
        paths = (entry.path for entry in self.entries if entry.path.count("/") <= 1)
        return [path for path in paths if not path.startswith((KNOWLEDGE, "../"))]

    def gitignored(self, paths: Iterable[str]) -> set[str]:
        """Of these paths, which need not exist, those that the `.gitignore` files match."""
        return set()

    def ignored_only_here(self) -> set[str]:
        """The tracked paths that git ignores in this clone, and not in a fresh one."""
        return set()

    def is_left_out_of_git(self, path: str) -> bool:
        """Whether a file is on disk, and the commits go on without it."""
        return False

    def own_name(self, name: str) -> str:
        """An entry's name from the canon's top."""
        return name

    def read(self, entry: Entry) -> bytes:
        if entry.kind != "file":
            raise UnreadableError("it is not a readable, ordinary file; replace or remove it")
        limit = limits.MARKDOWN_BYTES if is_markdown(entry.path) else limits.ATTACHMENT_BYTES
        if entry.size > limit:
            raise UnreadableError(
                f"it is over the limit of {limit // limits.MEGABYTE} MB; make it smaller, or list "
                "it in knowledge/public-kb.ignore"
            )
        return self._bytes(entry)

    def find(self, path: str) -> Entry | None:
        return self._by_path.get(path) or self._by_path.get(fold(path))

    def control_text(self, path: str, legacy_encoding: str | None = None) -> str | None:
        """A file that steers the tool. To go on without one that exists could leak."""
        entry, name = self.find(path), self.layout.name(path)
        if entry is None:
            if stray := self.find(f"{path}.txt"):
                raise ControlFileError(
                    f"{stray.name} in {self.label} has no effect. Rename it to {name}."
                )
            if fold(path) in self._folded_folders:
                raise ControlFileError(f"{name} in {self.label} is a folder. Make it a file.")
            return None
        spellings = {e.name for e in self.entries if fold(e.path) == fold(path)}
        misplaced = max(map(self.own_name, spellings), key=len)
        if "/" in misplaced and "/" not in name:
            raise ControlFileError(
                f"{misplaced} in {self.label} is in the wrong place: the control files lie at the "
                f"top. Move its lines to {name}, and remove it."
            )
        if twins := sorted(spellings - {entry.name}):
            raise ControlFileError(
                f"{entry.name} and {twins[0]} in {self.label} differ only in case, and only one "
                "would count. Merge them."
            )
        try:
            return decode(self.read(entry), legacy_encoding)
        except UnreadableError as problem:
            raise ControlFileError(f"Cannot read {name} in {self.label}: {problem}.") from None

    @cached_property
    def _by_path(self) -> dict[str, Entry]:
        return {fold(e.path): e for e in self.entries} | {e.path: e for e in self.entries}

    @cached_property
    def _folded_folders(self) -> set[str]:
        return set(map(fold, folders_above(entry.path for entry in self.entries)))

    def _check_count(self, count: int) -> None:
        if count > limits.FILES_PER_ROOT:
            raise KbError(
                f"{self.label} is over the limit of {limits.FILES_PER_ROOT:,} files a root. "
                "Move what is not knowledge out of it."
            )
