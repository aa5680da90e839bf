"""What all the guard's rules share in one run."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from kbpublic.base.documents import is_document
from kbpublic.base.findings import Finding, warning
from kbpublic.canon.maps import read_map
from kbpublic.canon.resolver import Canons, Root
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.patterns import Pattern, PatternList, parse_pattern, parse_patterns
from kbpublic.cut.policy import Policy
from kbpublic.cut.rules import housekeeping
from kbpublic.cut.zones import zone_of
from kbpublic.guard.accepted import Accepted
from kbpublic.guard.copies.fingerprints import Fingerprint, root_fingerprints
from kbpublic.guard.detectors.deny_terms import DenyTerms
from kbpublic.guard.detectors.machine_paths import MachinePaths

IMPORT_LIST = "knowledge/work/local/group-kb.import"
EXPORT_LIST = "knowledge/work/local/group-kb.export"


@dataclass
class Context:
    """`on_disk` has the primary's work tree, for the local files that git does not hold."""

    canons: Canons
    on_disk: Canons
    accepted: Accepted
    _fingerprints: dict[str, dict[str, Fingerprint]] = field(default_factory=dict)
    _unread: dict[tuple[str, str], str] = field(default_factory=dict)

    @cached_property
    def deny_terms(self) -> DenyTerms:
        return DenyTerms(self.canons.settings.deny_terms)

    @cached_property
    def machine_paths(self) -> MachinePaths:
        config = self.canons.config
        folders = [*(root.path for root in self.canons.roots), *config.named.values()]
        folders += [config.primary_path] if config.primary_path else []
        workspaces = [line.left for line in read_map(self.on_disk, config.scope_map).mappings]
        return MachinePaths([*map(str, folders), *workspaces])

    def is_reviewed(self, path: str) -> bool:
        return any(patterns.excluding(path) for patterns in self._reviewed_lists)

    def fingerprints(self, root: Root) -> dict[str, Fingerprint]:
        if root.id not in self._fingerprints:
            found = root_fingerprints(root)
            self._fingerprints[root.id] = found
            for path, file in found.items():
                self.note_unread(root.id, path, file.problem)
        return self._fingerprints[root.id]

    def old_versions(self, root: Root) -> Callable[[str], bool]:
        """Tells the root's files that do not count toward making a text boilerplate."""
        nothing = PatternList(())
        policy = Policy(root, self.canons.settings, (), nothing, nothing)

        def is_old_version(path: str) -> bool:
            entry = root.source.find(path)
            is_housekeeping = entry and housekeeping(Candidate(policy, entry))
            # Documents are kept as exports and drafts of one text, which does not make it common.
            return bool(is_housekeeping or is_document(path) or zone_of(path, ("archive/",)))

        return is_old_version

    def already_public(self) -> Iterator[Fingerprint]:
        if mirror := self.canons.mirror:
            yield from self.fingerprints(mirror).values()

    def note_unread(self, root: str, path: str, problem: str | None) -> None:
        if problem:
            self._unread[root, path] = problem

    def not_compared(self) -> Iterator[Finding]:
        """Ask last, when every rule has noted what it could not read."""
        for (root, path), problem in self._unread.items():
            yield warning("not-compared", root, path, f"Its text was not checked: {problem}.")

    @cached_property
    def _reviewed_lists(self) -> list[PatternList]:
        lists = []
        for path in (IMPORT_LIST, EXPORT_LIST):
            source, disk = self.canons.primary.source, self.on_disk.primary.source
            if source.find(path) is None and disk.find(path) and path in disk.ignored:
                source = disk
            text = source.control_text(path, self.canons.primary.encoding) or ""
            lists.append(PatternList(map(_from_the_top, parse_patterns(text, opens=True))))
        return lists


def _from_the_top(pattern: Pattern) -> Pattern:
    """A bare name is one file, not that name in every folder."""
    sign, name = ("!", pattern.typed[1:]) if pattern.negated else ("", pattern.typed)
    name = re.split(r"\s#", name)[0].strip().strip("\"'`«»“”")
    return parse_pattern(f"{sign}/{name.removeprefix('./')}", opens=True) if name else pattern
