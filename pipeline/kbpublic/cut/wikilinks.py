"""Finds the file that a link names as Obsidian does: by any tail of its path, `.md` or not."""

from collections import ChainMap
from collections.abc import Iterable

from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown
from kbpublic.cut.zones import zone_of
from kbpublic.markdown.slugs import Slugger
from kbpublic.markdown.targets import Target, local_target


class Names:
    def __init__(self, public: Iterable[str], withheld: Iterable[str]) -> None:
        # A public file wins a name that both have.
        self._public = _by_tail(public)
        self._paths = ChainMap(self._public, _by_tail(withheld))

    def target(self, page: str, href: str) -> Target | None:
        """None for a whole public file, and for a missing one outside the zones."""
        name, _, heading = (part.strip() for part in href.replace("\\", "/").partition("#"))
        heading = heading.rpartition("#")[2]
        fragment = "" if heading.startswith("^") or not heading else Slugger().slug(heading)
        beside = local_target(page, f"./{name}") if name else Target(page)
        tail = name.lstrip("/")
        if path := self._paths.get(fold(tail)) or (beside and self._paths.get(fold(beside.path))):
            is_whole = fold(path) in self._public and not (fragment and is_markdown(path))
            return None if is_whole else Target(path, fragment)
        paths = (tail, KNOWLEDGE + tail, beside.path if beside else "") if "/" in name else ()
        return next((Target(path) for path in paths if zone_of(path)), None)


def _by_tail(paths: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in sorted(paths):
        parts = fold(path).split("/")
        for index in range(len(parts)):
            tail = "/".join(parts[index:])
            found.setdefault(tail, path)
            if is_markdown(path):
                found.setdefault(tail.rpartition(".")[0], path)
    return found
