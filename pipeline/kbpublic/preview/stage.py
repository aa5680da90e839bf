"""The one site that the preview shows, or none."""

import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from kbpublic.base.files import walk
from kbpublic.base.findings import Finding
from kbpublic.base.paths import on_disk
from kbpublic.session import ApprovedSlice
from kbpublic.site.build import build_site
from kbpublic.slice.store import write_slice


@dataclass(frozen=True)
class BuiltSite:
    """A request is looked up in `files`, and never becomes a path itself."""

    public: ApprovedSlice
    folder: Path
    files: dict[str, Path]
    findings: list[Finding]
    version: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def sub_path(self) -> str:
        """Where the published site will lie on its host: `kb-public/`, or nothing."""
        return f"{unquote(urlsplit(self.public.site.url).path).rstrip('/')}/".lstrip("/")


class Stage:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._site: BuiltSite | None = None
        self._lock = threading.Lock()

    def build(self, public: ApprovedSlice, progress: Callable[[str], None]) -> BuiltSite:
        """Builds a site beside the one on show, or returns that one if the slice is the same."""
        if self._site and self._site.public == public:
            return self._site
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        site = folder / "site"
        write_slice(public, folder / "slice")
        findings = build_site(folder / "slice", site, progress)
        files = {name: on_disk(site, name) for name, *_ in walk(site, lambda folder: True)}
        return BuiltSite(public, folder, files, findings)

    def show(self, site: BuiltSite | None) -> bool:
        """Deletes every other build. Returns whether anything changed."""
        with self._lock:
            changed, self._site = site is not self._site, site
            for folder in self._scratch.iterdir():
                if site is None or folder != site.folder:
                    shutil.rmtree(folder, ignore_errors=True)
        return changed

    @contextmanager
    def shown(self) -> Iterator[BuiltSite | None]:
        """Yields the site on show, whose files stay while the caller reads them."""
        with self._lock:
            yield self._site
