"""`private-reference`: public text that names a withheld file."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from kbpublic.base.cache import key_of
from kbpublic.base.paths import KNOWLEDGE, fold, fold_text
from kbpublic.base.regex import regex
from kbpublic.canon.resolver import Canons
from kbpublic.cut.model import Cut
from kbpublic.guard.copies.organisation import Organisation
from kbpublic.guard.detectors.hit import Hit

_SUFFIX = regex(r"\.[^\W_]{1,8}(?![\w-])")
_CONTINUES_A_PATH = regex(r"[\w-]/?$")
_LONGEST_PATH = 300
_TAIL = len("a.md")


class WithheldNames:
    """A bare name counts only where no public file has that name too."""

    def __init__(
        self, canons: Canons, result: Cut, organisations: Iterable[Organisation] = ()
    ) -> None:
        public = {fold(path) for path in result.public_paths}
        public_names = {posixpath.basename(path) for path in public}
        withheld = [
            file.path for file in result.withheld if result.decisions[file].rule != "housekeeping"
        ]
        recorded = {org.id: org.paths for org in organisations}
        withheld += [
            path
            for root in canons.organisations
            if not root.published
            for path in recorded.get(root.id) or (entry.path for entry in root.source.entries)
            if "/." not in path and "/public-kb." not in path
        ]
        self._paths: dict[str, str] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for path in withheld:
            folded = fold(path)
            if folded in public or not folded.startswith(KNOWLEDGE):
                continue
            name, inner = posixpath.basename(folded), folded.removeprefix(KNOWLEDGE)
            for spelling in (folded, inner, name):
                if spelling not in public_names:
                    self._paths.setdefault(spelling, path)
                    self._lengths[name[-_TAIL:]].add(len(spelling))
        self.key = key_of(self._paths).hex()

    def find(self, text: str) -> list[Hit]:
        hits = []
        for suffix in _SUFFIX.finditer(text) if self._paths else ():
            end = suffix.end()
            before = fold_text(text[max(0, end - _LONGEST_PATH) : end]).replace("\\", "/")
            if path := self._named_at_end(before):
                hits.append(Hit(suffix.start(), end, path, f"the withheld file {path}"))
        return hits

    def _named_at_end(self, text: str) -> str | None:
        for length in sorted(self._lengths.get(text[-_TAIL:], ()), reverse=True):
            path, rest = self._paths.get(text[-length:]), text[:-length]
            if path and not _CONTINUES_A_PATH.search(rest[-3:]):
                return path
        return None
