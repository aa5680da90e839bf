"""What a rule of the guard is, the text that it is given, and what all rules share in one run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from kbpublic.base.findings import Finding, Severity, warning
from kbpublic.base.git import Repo
from kbpublic.base.paths import KNOWLEDGE, suffix
from kbpublic.canon.imports import IMPORT_LIST, IMPORTS_FILE
from kbpublic.canon.maps import read_map
from kbpublic.canon.resolver import PUBLIC_ID, Canons, Root
from kbpublic.cut.model import Cut
from kbpublic.cut.patterns import Pattern, PatternList, parse_patterns
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.fingerprints import Fingerprint, root_fingerprints
from kbpublic.guard.copies.organisation import Clone, Organisation
from kbpublic.guard.copies.origin import History
from kbpublic.guard.copies.reviewed import Reviewed
from kbpublic.guard.copies.timeline import Timeline
from kbpublic.guard.detectors.deny_terms import DenyTerms
from kbpublic.guard.detectors.machine_paths import MachinePaths

if TYPE_CHECKING:
    from kbpublic.guard.accepted import Accepted

EXPORT_LIST = "knowledge/work/local/group-kb.export"
Texts = Callable[[], Iterable[Fingerprint]]


@dataclass
class Context:
    """`on_disk` has the primary's work tree, for the local files that git does not hold.

    `prefix` is the canon's folder in `repo`, or None if git runs in that folder.
    """

    canons: Canons
    on_disk: Canons
    accepted: "Accepted"
    repo: Repo | None
    prefix: str | None = None
    in_organisation: bool = False
    _histories: dict[str, History] = field(default_factory=dict)
    _unread: dict[tuple[str, str], str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # At once, so that a wrong key stops even a run that has nothing to compare.
        self.organisations = [self._organisation(root) for root in self.canons.organisations]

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
        """Whether a list lets the file hold any text. An import's review covers its text alone."""
        if path == IMPORTS_FILE or self.is_old_import(path):
            return True
        return not self.reviewed.has(path) and bool(self._reviewed_lists[1].excluding(path))

    def is_old_import(self, path: str) -> bool:
        return not self.reviewed.has(path) and bool(self._reviewed_lists[0].excluding(path))

    @cached_property
    def reviewed(self) -> Reviewed:
        return Reviewed(self.canons)

    def _organisation(self, root: Root) -> Organisation:
        if not root.is_sealed:
            return Clone(self.canons, root)
        from kbpublic.guard.copies.recorded import Recorded  # Its cipher is slow to load.

        return Recorded(root)

    def history(self, org: Organisation) -> History:
        if org.id not in self._histories:
            self._histories[org.id] = History(self.canons, self._timeline, org)
        return self._histories[org.id]

    def already_public(self) -> Iterable[Fingerprint]:
        return self._mirror_files.values()

    @cached_property
    def _mirror_files(self) -> dict[str, Fingerprint]:
        mirror = self.canons.mirror
        found = root_fingerprints(mirror) if mirror else {}
        for path, file in found.items():
            self.note_unread(PUBLIC_ID, path, file.problem)
        return found

    @cached_property
    def _timeline(self) -> Timeline | None:
        return Timeline.of(self.canons.primary, self.repo, self.prefix)

    def note_unread(self, root: str, path: str, problem: str | None) -> None:
        if problem:
            self._unread[root, path] = problem

    def not_compared(self) -> Iterator[Finding]:
        """Ask last, when every rule has noted what it could not read."""
        for org in self.organisations:
            yield from org.warnings()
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
            lines = parse_patterns(text, opens=True, anchored=True)
            lists.append(PatternList(p for p in lines if p.negated or _names_something(p)))
        return lists


def _names_something(pattern: Pattern) -> bool:
    """A line such as `*` or `**/*.md` names no file that anybody could have reviewed."""
    anything = f"\x02{suffix(pattern.typed.split()[0]) or '.md'}"
    return not any(pattern.covers(f"{KNOWLEDGE}{above}{anything}") for above in ("", "\x02/"))


@dataclass(frozen=True)
class Scope:
    """The `files` that a run judges: all that ship in a build, and the new versions in a change."""

    context: Context
    cut: Cut
    files: Sequence[CheckedFile]
    # The primary's paths, whether they ship or not.
    paths: Sequence[str] = ()
    # Whether the manifest's own text is to be judged too.
    with_manifest: bool = False
    # Of a change alone: the versions that it replaces, and all the text that was there before.
    replaced: Sequence[CheckedFile] = ()
    earlier: Texts | None = None


Finder = Callable[["Rule", Scope], Iterable[Finding]]


@dataclass(frozen=True)
class Rule:
    name: str
    in_old_text: Severity
    in_new_text: Severity
    in_public: Finder
    in_repository: Finder | None = None
    acceptable: bool = True

    def severity(self, scope: Scope) -> Severity:
        return self.in_new_text if scope.earlier else self.in_old_text
