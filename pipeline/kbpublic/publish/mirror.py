"""What is public now, and which of those files are kbpublic's to change."""

import stat
from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Literal

from kbpublic.base.errors import KbError
from kbpublic.base.files import walk
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, from_disk, nfc, on_disk
from kbpublic.slice.manifest import MANIFEST, Manifest, is_slice_path, parse_manifest
from kbpublic.slice.model import Slice

Kind = Literal["file", "symlink", "submodule"]


class Mirror(ABC):
    label: str
    kinds: dict[str, Kind]

    @abstractmethod
    def read(self, paths: Collection[str]) -> dict[str, bytes]: ...

    @cached_property
    def manifest(self) -> Manifest | None:
        if MANIFEST not in self.kinds:
            return None
        data = self.read([MANIFEST])[MANIFEST] if self.kinds[MANIFEST] == "file" else b""
        fix = "Restore it from the mirror's history, or delete it to adopt the mirror anew."
        return parse_manifest(data, f"The mirror's {MANIFEST}", fix)

    def owned(self, public: Slice) -> set[str]:
        """The last manifest's paths. Without one, those that a first publication adopts."""
        if self.manifest is not None:
            return set(self.manifest.files)
        return {
            path
            for path, kind in self.kinds.items()
            if kind == "file" and is_slice_path(path)
            if (path == HOT_FILE and not public.at_top)
            or path.startswith(KNOWLEDGE)
            or path in public.files
        }

    def published(self, public: Slice) -> dict[str, bytes]:
        """The owned files that are there, as they are now."""
        return self.read([path for path in self.owned(public) if self.kinds.get(path) == "file"])


class FolderMirror(Mirror):
    """A clone of the mirror, as it lies on disk."""

    def __init__(self, folder: Path) -> None:
        self.label = from_disk(str(folder))
        self.kinds = {}
        self._files: dict[str, Path] = {}
        for name, kind, status in walk(folder, lambda name: f"{name}/".startswith(KNOWLEDGE)):
            if kind != "special":
                self.kinds[nfc(name)], self._files[nfc(name)] = kind, on_disk(folder, name)
            elif stat.S_ISDIR(status.st_mode):
                raise KbError(f"Cannot read {name} in {self.label}. Check its permissions.")

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return {path: self._files[path].read_bytes() for path in paths}
