"""The settings and ignore files as they apply to one root."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from kbpublic.base.cache import name_for
from kbpublic.base.errors import ControlFileError
from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, fold
from kbpublic.base.regex import regex
from kbpublic.canon.accepted import DOUBT, Entry, read_entries
from kbpublic.canon.history import History
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.imports import IMPORTS_FILE, read_imports
from kbpublic.canon.project import read_project
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import OPT_IN, SETTINGS_FILE, Settings, is_opt_in
from kbpublic.cut.audiences import AUDIENCES, PROJECTS, Audience
from kbpublic.cut.contour_map import Row, read_rows, scope_of
from kbpublic.cut.exclusions import Exclusions
from kbpublic.cut.imported import Imported
from kbpublic.cut.patterns import Pattern, PatternList, parse_pattern, parse_patterns
from kbpublic.cut.renames import moved_out, namesakes, renamed_from
from kbpublic.cut.strays import misplaced_namesakes, stray_ignore_files
from kbpublic.cut.zones import HARD_ZONES, past_language, zone_of
from kbpublic.slice.model import PUBLIC

IGNORE_FILE = "knowledge/public-kb.ignore"

_MATCHES_NOTHING = "matches no file. Correct the line, or remove it."
_NAMES_IN_A_MESSAGE = 5
# No file has this name, so only a line for all of them matches it.
_ANY = "\x02.md"
_COMMENT_THAT_NAMES_A_FILE = regex(r"#\S+\.\w+")
_FOR_ROOT = regex(r"(\w[\w.-]*):\s*(.*)")


@dataclass(frozen=True)
class IgnoreFile:
    root: str
    patterns: PatternList
    reach: tuple["_Names", ...] = ()
    path: str = IGNORE_FILE

    def covered(self, pattern: Pattern) -> Iterator[tuple[Root, str]]:
        """What a line matches, in all the roots that the file applies to."""
        return ((names.root, path) for names in self.reach for path in names.covered(pattern))


@dataclass(frozen=True)
class _Names:
    """A root's paths, indexed so that long ignore files stay quick."""

    root: Root

    def covered(self, pattern: Pattern) -> Iterator[str]:
        for name in sorted(pattern.names) if pattern.names else [None]:
            yield from filter(pattern.covers, self._by_name.get(name, ()))

    @cached_property
    def _by_name(self) -> dict[str | None, list[str]]:
        """Each path under the name of its file and of each of its folders, and all under None."""
        by_name: dict[str | None, list[str]] = defaultdict(list)
        for entry in self.root.source.entries:
            for name in (None, *fold(entry.path).split("/")):
                by_name[name].append(entry.path)
        return by_name


@dataclass(frozen=True)
class Policy:
    root: Root
    settings: Settings
    ignore_files: tuple[IgnoreFile, ...]
    reopen: PatternList
    ship: PatternList
    audience: Audience = AUDIENCES[PUBLIC]
    accepted: frozenset[Entry] = frozenset()
    imported: Imported = field(default_factory=Imported)

    @cached_property
    def is_opt_in(self) -> bool:
        is_own = not self.root.is_primary and is_opt_in(self.root.source)
        return is_own or self.settings.publish == OPT_IN

    @cached_property
    def key(self) -> str:
        """Names all that the writer's rules read beside the file itself."""
        doubts = sorted((each.path, each.hash) for each in self.accepted if each.rule == DOUBT)
        return name_for(self.settings, self.is_opt_in, self.audience, self.scopes, doubts)

    @cached_property
    def exclusions(self) -> Exclusions:
        """A root that is published beside the primary keeps those of its own mkdocs.yml."""
        root = self.root
        project = self.settings.project if root.is_primary else read_project(root.source)
        return Exclusions(project, root.source.layout)

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Those that the site declares, its own first."""
        project = self.settings.project
        declared = project.design.language_names if project else {}
        return tuple(declared or filter(None, [self.settings.site.language]))

    def ignoring(self, path: str) -> tuple[str, Pattern] | None:
        """The root whose ignore file withholds the path, and the line."""
        for file in self.ignore_files:
            patterns = self._for_audience[file.path] if self.opens(path) else file.patterns
            if pattern := patterns.excluding(path):
                return file.root, pattern
        return None

    def closed_zone(self, path: str) -> str | None:
        plain = past_language(path, self.languages)
        zone = zone_of(plain)
        is_reopened = zone and (any(map(self.reopen.excluding, (path, plain))) or self.opens(path))
        return zone if not is_reopened or zone_of(plain, HARD_ZONES) else None

    @cached_property
    def contour_rows(self) -> list[Row]:
        return read_rows(self.root, self.audience.contour_map)

    @cached_property
    def scopes(self) -> dict[str, str]:
        """The scopes that the audience gets, each with its name there. Of two rows, a no wins."""
        refused = {row.scope for row in self.contour_rows if not row.folder}
        return {
            row.scope: row.folder
            for row in self.contour_rows
            if row.folder and row.scope not in refused and not self.is_ignored_scope(row.scope)
        }

    def is_ignored_scope(self, scope: str) -> bool:
        any_page = f"{PROJECTS}{scope}/{_ANY}"
        return any(patterns.excluding(any_page) for patterns in self._for_audience.values())

    def opens(self, path: str) -> bool:
        """Whether the audience gets the path's folder, though the public does not."""
        return fold(path).startswith(self.audience.folders) or (
            bool(self.audience.contour_map) and scope_of(path) in self.scopes
        )

    @cached_property
    def _for_audience(self) -> dict[str, PatternList]:
        """Without the lines, such as `work/`, that only repeat what the public may not have."""
        opened = (*self.audience.folders, f"{PROJECTS}\x02/")

        def repeats_zone(line: Pattern) -> bool:
            elsewhere = line.under or line.covers(f"{KNOWLEDGE}\x02/{_ANY}")
            return not elsewhere and any(line.covers(folder + _ANY) for folder in opened)

        return {
            file.path: PatternList(
                line for line in file.patterns.patterns if not repeats_zone(line)
            )
            for file in self.ignore_files
        }

    def is_open(self, path: str) -> bool:
        """Whether a file is there that no zone, name or line withholds."""
        is_closed = self.closed_zone(path) or housekeeping_kind(path) or self.ignoring(path)
        is_closed = is_closed or self.exclusions.key_for(path)
        return not is_closed and self.root.source.find(path) is not None

    @cached_property
    def history(self) -> History | None:
        return self.root.source.history()

    @cached_property
    def renamed(self) -> dict[str, tuple[str, Pattern]]:
        """The paths that a rename took from under a line that matches nothing now."""
        return {
            path: (file.root, line)
            for file in self.ignore_files
            for line in file.patterns.patterns
            if _may_withhold(line) and not self._is_in_use(file, line)
            for path in self._formerly_covered(file, line)
            if self.is_open(path)
        }

    @cached_property
    def has_whole_history(self) -> bool:
        return self.history is not None and not self.history.repo.is_shallow()

    def _is_in_use(self, file: IgnoreFile, line: Pattern) -> bool:
        """Litter stays behind when a pull renames a folder. A `.gitkeep` is there on purpose."""
        return any(
            path not in root.source.ignored
            and (path.endswith("keep") or not housekeeping_kind(path))
            for root, path in file.covered(line)
            if root is self.root
        )

    def _formerly_covered(self, file: IgnoreFile, line: Pattern) -> set[str]:
        found = renamed_from(line, file.patterns, self.history) if self.history else None
        if found is None and not any(file.covered(line)):
            return namesakes(line, self.root.source, self.has_whole_history)
        return found or set()


def read_policies(canons: Canons) -> list[Policy]:
    """One for each published root, the primary's first."""
    settings = canons.settings
    names = tuple(map(_Names, canons.published))
    files = [_ignore_file(own.root, names if own.root.is_primary else (own,)) for own in names]
    audience = AUDIENCES[canons.audience]
    accepted = frozenset(read_entries(canons.primary)[1])
    first = [files[0]]
    if audience.ignore_file:
        lines = canons.primary.control_text(audience.ignore_file) or ""
        patterns = PatternList(parse_patterns(lines, under=PROJECTS.removeprefix(KNOWLEDGE)))
        first.insert(0, IgnoreFile(canons.primary.id, patterns, names, audience.ignore_file))
    return [
        Policy(
            root,
            settings,
            (*first,) if root.is_primary else (*first, own),
            _entries_for(root, settings.reopen, anchored=True),
            _entries_for(root, settings.ship, anchored=False),
            audience if root.is_primary else AUDIENCES[PUBLIC],
            accepted,
            Imported(read_imports(root), canons.addressee),
        )
        for root, own in zip(canons.published, files, strict=True)
    ]


def policy_findings(policies: Sequence[Policy]) -> Iterator[Finding]:
    """Lines that do not do what their author thinks."""
    primary, published = policies[0], [policy.root.id for policy in policies]
    for entry in (*primary.settings.reopen, *primary.settings.ship):
        if (addressed := _FOR_ROOT.fullmatch(entry)) and addressed[1].casefold() not in published:
            message = f"`{entry}` has no effect: no published root has the id `{addressed[1]}`."
            yield warning("settings", primary.root.id, SETTINGS_FILE, message)
    for policy in policies:
        source, proper = policy.root.source, IGNORE_FILE
        stray = next(stray_ignore_files(source, proper), None)
        if not stray and (second := policy.audience.ignore_file):
            stray, proper = next(misplaced_namesakes(source, second), None), second
        if stray:
            raise ControlFileError(
                f"{policy.root.name_of(stray)} in {policy.root.source.label} withholds nothing: "
                f"the ignore file is {policy.root.name_of(proper)}. Move its lines there, "
                "and remove it."
            )
        for file in policy.ignore_files:
            if file.root == policy.root.id:
                yield from _line_findings(policy, file, policies)
        yield from _unlisted_scopes(policy)
        yield from _moved_out_findings(policy)
        yield from _clone_findings(policy)
        for pattern in policy.reopen.patterns:
            if problem := _reopen_problem(pattern, policy):
                message = f"`reopen` entry `{pattern.typed}` {problem}"
                yield warning("reopen", policies[0].root.id, SETTINGS_FILE, message)


def _unlisted_scopes(policy: Policy) -> Iterator[Finding]:
    if path := policy.audience.contour_map:
        scopes = {scope for e in policy.root.source.entries if (scope := scope_of(e.path))}
        for scope in sorted(scopes - {row.scope for row in policy.contour_rows}):
            if not policy.is_ignored_scope(scope) and not scope.startswith("."):
                message = f"{PROJECTS}{scope}/ is withheld: this map has no row for it. Add one."
                yield warning("unlisted-scope", policy.root.id, path, message)


def _line_findings(
    owner: Policy, file: IgnoreFile, policies: Sequence[Policy]
) -> Iterator[Finding]:
    by_id = {policy.root.id: policy for policy in policies}
    renamed: dict[int, list[str]] = defaultdict(list)
    for policy in policies:
        for path, (root, line) in sorted(policy.renamed.items()):
            if root == file.root and line in file.patterns.patterns:
                renamed[line.line].append(path if policy is owner else f"{policy.root.id}:{path}")
    for line in file.patterns.patterns:
        if paths := renamed.get(line.line):
            more = len(paths) - _NAMES_IN_A_MESSAGE
            problem: str | None = (
                "seems to name an old path. Withheld in its place: "
                f"{', '.join(paths[:_NAMES_IN_A_MESSAGE])}{f' and {more} more' if more > 0 else ''}"
                ". Put the new path in the line, or remove the line to publish. A clone without "
                "the history may not know."
            )
        else:
            covered = ((by_id[root.id], path) for root, path in file.covered(line))
            problem = _ignore_problem(line, file.patterns, covered)
            if problem == _MATCHES_NOTHING and not owner.has_whole_history:
                problem += " Without the whole git history, what it covered may ship renamed."
        if problem:
            yield warning("ignore", file.root, file.path, f"`{line.typed}` {problem}", line.line)


def _moved_out_findings(policy: Policy) -> Iterator[Finding]:
    for file in policy.ignore_files:
        if any(map(_may_withhold, file.patterns.patterns)) and policy.history:
            for line, path in moved_out(file.patterns, policy.history):
                if policy.is_open(path) and path not in policy.renamed:
                    message = (
                        f"{path} was moved out of `{line.typed}` ({file.path}:{line.line}), "
                        "which no longer withholds it. If it is private, add its new path there."
                    )
                    yield warning("ignore", policy.root.id, path, message)


def _clone_findings(policy: Policy) -> Iterator[Finding]:
    """What makes this clone withhold other files than a fresh one."""
    root = policy.root
    for path in sorted(filter(policy.is_open, root.source.ignored_only_here())):
        message = (
            "Git tracks it, and only this clone ignores it (see `git check-ignore -v --no-index`), "
            f"so other clones and CI will publish it. List it in {IGNORE_FILE}."
        )
        yield warning("ignore", root.id, path, message)
    lines = policy.ignore_files[-1].patterns.patterns
    # The hook reads only what is staged, so there a missing file's content is not known.
    steers = {
        IGNORE_FILE: any(map(_may_withhold, lines)),
        IMPORTS_FILE: bool(policy.imported.private),
    }
    if root.is_primary:
        steers[SETTINGS_FILE] = replace(policy.settings, site=Settings().site) != Settings()
        steers |= dict.fromkeys(root.source.layout.mkdocs_paths, True)
    for path, counts in steers.items():
        if (counts or root.source.find(path) is None) and root.source.is_left_out_of_git(path):
            message = (
                "Git does not track this file, so other clones and CI publish without it. Commit "
                f"it: `git add -f {path}`."
            )
            yield warning("ignore" if path == IGNORE_FILE else "settings", root.id, path, message)


def _may_withhold(line: Pattern) -> bool:
    is_comment = line.may_be_comment and not _COMMENT_THAT_NAMES_A_FILE.fullmatch(line.typed)
    return not (line.negated or line.repeats_zone or is_comment)


def _ignore_file(root: Root, reach: tuple[_Names, ...]) -> IgnoreFile:
    text = root.control_text(IGNORE_FILE)
    folder = root.source.layout.folder or f"/{root.path.name}/"
    return IgnoreFile(
        root.id,
        PatternList(
            parse_patterns(
                text or "",
                folder=folder,
                beside=root.source.layout.beside,
                is_nested=_is_nested(root),
            )
        ),
        reach,
    )


def _is_nested(root: Root) -> bool:
    """Whether a pages' folder of another name holds a `knowledge/`."""
    return root.source.layout.folder != KNOWLEDGE and any(
        fold(entry.path).startswith(KNOWLEDGE * 2) for entry in root.source.entries
    )


def _entries_for(root: Root, entries: tuple[str, ...], anchored: bool) -> PatternList:
    patterns = []
    for entry in entries:
        addressed = _FOR_ROOT.fullmatch(entry)
        if addressed[1].casefold() == root.id if addressed else root.is_primary:
            typed = addressed[2] if addressed else entry
            patterns.append(
                parse_pattern(
                    typed,
                    opens=True,
                    anchored=anchored,
                    folder=root.source.layout.folder,
                    beside=root.source.layout.beside,
                    is_nested=_is_nested(root),
                )
            )
    return PatternList(patterns)


def _ignore_problem(
    pattern: Pattern, file: PatternList, covered: Iterator[tuple[Policy, str]]
) -> str | None:
    problem = _MATCHES_NOTHING
    if not pattern.negated:
        is_fine = pattern.repeats_zone or pattern.may_be_comment or next(covered, None)
        return None if is_fine else problem
    if zone_of(KNOWLEDGE + pattern.typed.lstrip("!/")):
        problem = "cannot reopen a zone."
    for policy, path in covered:
        if policy.closed_zone(path):
            problem = f"cannot reopen a zone. Move the page, or see `reopen` in {SETTINGS_FILE}."
        elif excluding := file.excluding(path):
            problem = f"has no effect: line {excluding.line} still withholds what it names."
        else:
            return None
    return problem


def _reopen_problem(pattern: Pattern, policy: Policy) -> str | None:
    paths = [entry.path for entry in policy.root.source.entries if pattern.covers(entry.path)]
    if not paths:
        return f"matches no file of `{policy.root.id}`. Correct it, or remove it."
    soft = [
        path for path in paths if not zone_of(past_language(path, policy.languages), HARD_ZONES)
    ]
    if not soft:
        return "names a hard zone, which no setting reopens. Move the pages instead."
    ignoring = [policy.ignoring(path) for path in soft]
    if all(ignoring) and ignoring[0]:
        return f"has no effect: line {ignoring[0][1].line} of {IGNORE_FILE} withholds it too."
    return None
