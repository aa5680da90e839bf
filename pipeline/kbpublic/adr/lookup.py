"""Which record a number or a link means. Where two could be meant, none is."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from kbpublic.adr.model import Declared, Reference
from kbpublic.adr.names import is_log_folder, read_name, stem
from kbpublic.base.paths import KNOWLEDGE, fold, parents
from kbpublic.markdown.targets import PathSet, local_target


class Lookup:
    def __init__(self, records: Iterable[Declared], other_pages: Iterable[str]) -> None:
        self.in_folder: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._anywhere: dict[int, list[str]] = defaultdict(list)
        self._named: dict[str, list[str]] = defaultdict(list)
        self._beside: dict[tuple[str, str], str] = {}
        self._widths: dict[str, int] = {}
        for record in records:
            self._widths[record.path] = len(record.label)
            folder, name = posixpath.dirname(record.path), fold(stem(record.path))
            self._named[name].append(record.path)
            self._beside[folder, name] = record.path
            if record.number is not None:
                self.in_folder[folder, record.number].append(record.path)
                self._anywhere[record.number].append(record.path)
        self._folders = {posixpath.dirname(path) for path in self._widths}
        self._pages = PathSet([*self._widths, *other_pages])

    def numbered(self, page: str, number: int, width: int = 0) -> list[str]:
        if own := self.in_folder.get((posixpath.dirname(page), number)):
            return own
        found = self._anywhere.get(number, [])
        return [] if len(found) == 1 and self._has_fewer_zeros(found[0], number, width) else found

    def _has_fewer_zeros(self, record: str, number: int, width: int) -> bool:
        """More zeros than a log uses (0009 for 009) tell of another project's log."""
        return 1 < self._widths[record] < width and len(str(number)) < width

    def candidates(self, page: str, reference: Reference) -> list[str]:
        """The pages that a reference could mean. They need not be records."""
        if reference.number is None:
            return self._linked(page, reference.href)
        found = self.numbered(page, reference.number, reference.width)
        # A relation by number stays within one log, whose categories may be folders.
        if reference.kind and len(found) == 1 and _log_of(found[0]) != _log_of(page):
            return []
        return found

    def expects_record(self, page: str, reference: Reference) -> bool:
        """Whether a reference without a target was meant for a record of ours."""
        if reference.number is not None:
            return not self._has_fewer_zeros(page, reference.number, reference.width)
        target = local_target(page, reference.href)
        if target is None or reference.quoted or not read_name(target.path).is_serial:
            return False
        is_page = target.path.lower().endswith(".md") or "." not in posixpath.basename(target.path)
        return is_page and posixpath.dirname(target.path) in self._folders

    def _linked(self, page: str, href: str) -> list[str]:
        target = local_target(page, href)
        if target is None or target.on_a_machine:
            return []
        written = href.partition("#")[0].replace("\\", "/").strip("/")
        for path in (target.path, f"{target.path}.md", written, KNOWLEDGE + written):
            if found := self._pages.file(path):
                return [found]
        folder, name = posixpath.dirname(page), fold(stem(target.path))
        beside = self._beside.get((folder, name))
        above = posixpath.dirname(written).removeprefix("./")
        if above in ("", "."):
            return [beside] if beside else self._named.get(name, [])
        # The address of a built page, or a path from a repository's top that lies above ours.
        built = above == ".." and not written.endswith(".md")
        from_top = ".." not in above and (not folder or f"/{above}".endswith(f"/{folder}"))
        return [beside] if beside and (built or from_top) else []


def _log_of(path: str) -> str:
    logs = (folder for folder in parents(path) if is_log_folder(posixpath.basename(folder)))
    return next(logs, posixpath.dirname(path))
