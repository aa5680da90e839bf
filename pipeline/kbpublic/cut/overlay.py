"""Several roots, one slice: one path, one file."""

from collections import defaultdict
from collections.abc import Iterable

from kbpublic.base.paths import fold
from kbpublic.canon.layout import Layout
from kbpublic.cut.candidate import Candidate, Decision, withhold
from kbpublic.cut.rules import RULES_FOR_ALL_ROOTS, first_withholding
from kbpublic.markdown.pointers import Pointer


class Overlay:
    def __init__(self, files: Iterable[Candidate]) -> None:
        self._by_path: dict[str, list[Candidate]] = defaultdict(list)
        self._layouts: dict[str, Layout] = {}
        for file in files:
            self._layouts[file.root] = file.policy.root.source.layout
            self._by_path[fold(file.public_path)].append(file)

    def at(self, path: str) -> list[Candidate]:
        """Every root's file at a path, in the order of the roots."""
        return self._by_path.get(fold(path), [])

    def paths_of(self, pointer: Pointer) -> tuple[str, ...]:
        return self._layouts.get(pointer.root, Layout()).path(pointer.path), *pointer.paths

    def pointed_at(self, pointer: Pointer) -> Candidate | None:
        """That root's file, and never a namesake."""
        for path in self.paths_of(pointer):
            if own := [file for file in self.at(path) if file.root == pointer.root]:
                return min(own, key=lambda file: not file.public_path.endswith(pointer.path))
        return None

    def veto(self, file: Candidate) -> Decision | None:
        """What one root withholds on purpose is withheld for all, also from inside a zone."""
        for other in self.at(file.public_path):
            found = first_withholding(RULES_FOR_ALL_ROOTS, other) if other is not file else None
            if found and found.rule != "unreadable":
                reason = f"`{other.root}` withholds {other.path}: {found.reason}"
                return withhold(found.rule, reason, found.file, found.line)
        return None


def group_versions(files: Iterable[Candidate]) -> list[list[Candidate]]:
    """The files that compete for each public path, the winner first.

    Names that differ only in case are one path across roots. Within a root they are two pages,
    since to drop either would lose it.
    """
    groups: dict[str, list[list[Candidate]]] = defaultdict(list)
    for file in files:
        if not (rivals := groups[fold(file.public_path)]):
            rivals.append([file])
            continue
        same = next((g for g in rivals if g[0].public_path == file.public_path), None)
        same = same or next((g for g in rivals if g[0].root != file.root), None)
        if same:
            same.append(file)
        else:
            rivals.append([file])
    return [group for rivals in groups.values() for group in rivals]
