"""Finds the page that a link means when it leaves out `.md`."""

import posixpath
from collections.abc import Iterable
from dataclasses import replace

from kbpublic.markdown.targets import PathSet, Target, local_target


class ShortLinks:
    def __init__(self, public: Iterable[str], every_path: Iterable[str]) -> None:
        self._public, self._every = PathSet(public), PathSet(every_path)

    def of(self, page: str, href: str) -> Target | None:
        """None for a link that is right as it is, or that means nothing published.

        The first reading that the canon holds decides, so none lands on a withheld file's namesake.
        """
        target = local_target(page, href)
        if target is None or self._public.holds(target.path):
            return None
        for path in _readings(target.path):
            if self._every.file(path):
                found = self._public.file(path)
                return replace(target, path=found) if found else None
        return None


def _readings(path: str) -> tuple[str, ...]:
    in_folder = (posixpath.join(path, name) for name in ("README.md", "index.md"))
    return path, *in_folder, f"{path}.md"
