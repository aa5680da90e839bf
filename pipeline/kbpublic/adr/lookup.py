"""Which record a number or a link means. Where two could be meant, none is."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from kbpublic.adr.citations import ONE_NAME
from kbpublic.adr.model import TYPED, Declared, Reference
from kbpublic.adr.names import is_log_folder, read_name, stem
from kbpublic.base.paths import KNOWLEDGE, fold, parents
from kbpublic.markdown.targets import PathSet, local_target


class Lookup:
    def __init__(
        self,
        records: Iterable[Declared],
        other_pages: Iterable[str],
        roots: Mapping[str, Collection[str]],
    ) -> None:
        self._records = {record.path: record for record in records}
        self._roots = roots
        self._numbered: dict[int | None, list[str]] = defaultdict(list)
        self._named: dict[str, list[str]] = defaultdict(list)
        for path, record in self._records.items():
            self._named[_name(path)].append(path)
            self._numbered[record.number].append(path)
        self._folders = {posixpath.dirname(path) for path in self._records}
        self._series = {"", *(record.series for record in self._records.values())}
        self._pages = PathSet([*self._records, *other_pages])

    def numbered(self, page: str, number: int, width: int = 0, series: str = "") -> list[str]:
        """A number counts in the page's root, and a record's bare number in its log and series."""
        found = self._in_root(page, self._numbered.get(number, []))
        own = self._records.get(page)
        if own and not series:
            found = [path for path in found if _log_of(path) == _log_of(page)]
        wanted = series or (own.series if own else "")
        exact = [path for path in found if self._records[path].series == wanted]
        # `ADR-Operator-9` is short for `ODH-ADR-Operator-9`.
        short = [path for path in found if self._records[path].series.endswith(f"-{series}")]
        if beside := _beside(page, found := exact or short):
            return beside
        return [] if len(found) == 1 and self._has_fewer_zeros(found[0], number, width) else found

    def _in_root(self, page: str, paths: list[str]) -> list[str]:
        own = set(self._roots.get(page, ()))
        return [path for path in paths if not own or not own.isdisjoint(self._roots[path])]

    def _has_fewer_zeros(self, record: str, number: int, width: int) -> bool:
        """More zeros than a log uses (0009 for 009) tell of another project's log."""
        return 1 < len(self._records[record].label) < width and len(str(number)) < width

    def candidates(self, page: str, reference: Reference) -> list[str]:
        """The pages that a reference could mean. They need not be records."""
        if reference.number is None:
            return self._linked(page, reference.href)
        return self.numbered(page, reference.number, reference.width, reference.series)

    def expects_record(self, page: str, reference: Reference) -> bool:
        """Whether a reference without a target was meant for a record of ours."""
        if reference.quoted or reference.series not in self._series:
            return False
        if reference.number is not None:
            return not self._has_fewer_zeros(page, reference.number, reference.width)
        if reference.kind in TYPED and ONE_NAME.fullmatch(reference.href):
            return True
        target = local_target(page, reference.href)
        if target is None or not read_name(target.path).is_serial:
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
        folder = posixpath.dirname(page)
        named = self._in_root(page, self._named.get(_name(target.path), []))
        above = posixpath.dirname(written).removeprefix("./")
        if above in ("", "."):
            return _beside(page, named) or named
        # The address of a built page, or a path from a repository's top that lies above ours.
        built = above == ".." and not written.endswith(".md")
        from_top = ".." not in above and (not folder or f"/{above}".endswith(f"/{folder}"))
        # A folder that is read alone does not know its own name in `../adr/003-rye.md`.
        up, name = posixpath.split(above)
        back_in = not folder and up == ".." and is_log_folder(name)
        return _beside(page, named) if built or from_top or back_in else []


def _name(path: str) -> str:
    """`ADR-003-rye` and `003-rye.md` are one name."""
    return re.sub(r"^adr[-_](?=\d+[-_]\D)", "", fold(stem(path)))


def _beside(page: str, paths: list[str]) -> list[str]:
    return [path for path in paths if posixpath.dirname(path) == posixpath.dirname(page)]


def _log_of(path: str) -> str:
    logs = (folder for folder in parents(path) if is_log_folder(posixpath.basename(folder)))
    return next(logs, posixpath.dirname(path))
