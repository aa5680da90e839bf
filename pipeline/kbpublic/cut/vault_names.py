"""Finds the file that a name means in an Obsidian vault, among all files, withheld ones too."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import KNOWLEDGE, fold, suffix
from kbpublic.cut.candidate import Candidate
from kbpublic.markdown.dialects import DIALECTS
from kbpublic.markdown.front_matter import read_front_matter


def is_unread(page: Candidate, file: Candidate) -> bool:
    """A canvas or a base names other notes and holds text of its own, and the cut reads neither."""
    return DIALECTS[page.dialect].links_by_name and suffix(file.path) in (".canvas", ".base")


class VaultNames:
    def __init__(self, files: Iterable[Candidate], open_files: Iterable[Candidate]) -> None:
        # Obsidian does not look into `.trash` and other hidden folders.
        self._files = [file for file in files if "/." not in f"/{file.public_path}"]
        self._open = set(open_files)

    def find(self, page: Candidate, name: str, beside_first: bool = False) -> Candidate | None:
        """Tries the path from the vault's top, then from the page, then its tail, then aliases."""
        typed = name.replace("\\", "/")
        name, folder = fold(typed), posixpath.dirname(fold(page.public_path))
        tail = posixpath.normpath(name).lstrip("/")
        starts = [folder, KNOWLEDGE] if beside_first or name[:1] == "." else [KNOWLEDGE, folder]
        starts = [KNOWLEDGE, ""] if name.startswith("/") else starts
        paths = [posixpath.normpath(posixpath.join(start, tail)) for start in starts]
        ranked = [
            (paths.index(path) if path in paths else len(paths), file)
            for path, file in self._by_name.get(posixpath.basename(tail), ())
            if path in paths or (name[:1] not in "./" and path.endswith(f"/{tail}"))
        ] or [(0, file) for file in self._by_alias.get(name, ())]

        def distance(choice: tuple[int, Candidate]) -> tuple[int, ...]:
            rank, file = choice
            is_below = fold(file.public_path).startswith(f"{folder}/")
            is_respelled = not file.public_path.endswith((typed, f"{typed}.md"))
            # Of two that are as near, the withheld one wins: its link must not land elsewhere.
            nearness = (file.root != page.root, rank, not is_below, len(file.public_path))
            return *nearness, is_respelled, file in self._open

        return min(ranked, key=distance)[1] if ranked else None

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, Candidate]]]:
        """Each file's folded path, and a page's without `.md` too, by its last part."""
        found = defaultdict(list)
        for file in self._files:
            whole = fold(file.public_path)
            for path in (whole, posixpath.splitext(whole)[0])[: 1 + file.is_page]:
                found[posixpath.basename(path)].append((path, file))
        return found

    @cached_property
    def _by_alias(self) -> dict[str, list[Candidate]]:
        found = defaultdict(list)
        for file in self._files:
            for alias in _aliases(file) if file.is_page else ():
                found[fold(alias.strip())].append(file)
        return found


def _aliases(page: Candidate) -> Iterator[str]:
    try:
        front = read_front_matter(page.text[: page.marker] if "alias" in page.text.lower() else "")
    except UnreadableError:
        return
    for value in (front.get("aliases"), front.get("alias")):
        listed = value.split(",") if isinstance(value, str) else value or ()
        yield from (alias for alias in listed if isinstance(alias, str))
