"""The settings and ignore files as they apply to one root."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, fold
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE, Settings
from kbpublic.cut.patterns import Pattern, PatternList, parse_pattern, parse_patterns
from kbpublic.cut.zones import HARD_ZONES, zone_of

IGNORE_FILE = "knowledge/public-kb.ignore"

_LIKE_IGNORE_FILE = re.compile(r"/\.?public[-_.]?kb[-_.]?ignore(?:\.\w+)?$", re.IGNORECASE)
_FOR_ROOT = re.compile(r"(\w[\w.-]*):\s*(.*)")


@dataclass(frozen=True)
class IgnoreFile:
    root: str
    patterns: PatternList


@dataclass(frozen=True)
class Policy:
    root: Root
    settings: Settings
    ignore_files: tuple[IgnoreFile, ...]
    reopen: PatternList
    ship: PatternList

    def ignoring(self, path: str) -> tuple[str, Pattern] | None:
        """The root whose ignore file withholds the path, and the line."""
        for file in self.ignore_files:
            if pattern := file.patterns.excluding(path):
                return file.root, pattern
        return None

    def closed_zone(self, path: str) -> str | None:
        zone = zone_of(path)
        return zone if zone_of(path, HARD_ZONES) or not self.reopen.excluding(path) else None


def read_policies(canons: Canons) -> list[Policy]:
    """One for each published root, the primary's first."""
    settings = canons.settings
    files = [_ignore_file(root) for root in canons.published]
    return [
        Policy(
            root,
            settings,
            (files[0],) if root.is_primary else (files[0], own),
            _entries_for(root, settings.reopen, anchored=True),
            _entries_for(root, settings.ship, anchored=False),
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
        own = policy.ignore_files[-1]
        reach = policies if policy.root.is_primary else [policy]
        by_name = _paths_by_name(reach) if own.patterns.patterns else {}
        for pattern in own.patterns.patterns:
            names = sorted(pattern.names) if pattern.names else [None]
            paths = chain.from_iterable(by_name.get(name, ()) for name in names)
            if problem := _ignore_problem(pattern, own.patterns, paths):
                message = f"`{pattern.typed}` {problem}"
                yield warning("ignore", own.root, IGNORE_FILE, message, pattern.line)
        for path in _stray_ignore_files(policy.root):
            message = f"This file withholds nothing. Move its lines to {IGNORE_FILE}."
            yield warning("ignore", own.root, path, message)
        for pattern in policy.reopen.patterns:
            if problem := _reopen_problem(pattern, policy):
                message = f"`reopen` entry `{pattern.typed}` {problem}"
                yield warning("reopen", policies[0].root.id, SETTINGS_FILE, message)


def _paths_by_name(policies: Sequence[Policy]) -> dict[str | None, list[tuple[Policy, str]]]:
    """Each path under the name of its file and of each of its folders, and all under None."""
    by_name: dict[str | None, list[tuple[Policy, str]]] = defaultdict(list)
    for policy in policies:
        for entry in policy.root.source.entries:
            for name in (None, *fold(entry.path).split("/")):
                by_name[name].append((policy, entry.path))
    return by_name


def _ignore_file(root: Root) -> IgnoreFile:
    text = root.control_text(IGNORE_FILE)
    return IgnoreFile(root.id, PatternList(parse_patterns(text or "")))


def _stray_ignore_files(root: Root) -> Iterator[str]:
    if (root.path / (at_top := IGNORE_FILE.removeprefix(KNOWLEDGE))).is_file():
        yield at_top
    for entry in root.source.entries:
        stray = _LIKE_IGNORE_FILE.search(entry.path) and fold(entry.path) != IGNORE_FILE
        if stray and not zone_of(entry.path) and "/." not in posixpath.dirname(entry.path):
            yield entry.path


def _entries_for(root: Root, entries: tuple[str, ...], anchored: bool) -> PatternList:
    patterns = []
    for entry in entries:
        addressed = _FOR_ROOT.fullmatch(entry)
        if addressed[1].casefold() == root.id if addressed else root.is_primary:
            typed = addressed[2] if addressed else entry
            patterns.append(parse_pattern(typed, opens=True, anchored=anchored))
    return PatternList(patterns)


def _ignore_problem(
    pattern: Pattern, file: PatternList, paths: Iterable[tuple[Policy, str]]
) -> str | None:
    covered = ((policy, path) for policy, path in paths if pattern.covers(path))
    problem = "matches no file. Correct the line, or remove it."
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
    soft = [path for path in paths if not zone_of(path, HARD_ZONES)]
    if not soft:
        return "names a hard zone, which no setting reopens. Move the pages instead."
    ignoring = [policy.ignoring(path) for path in soft]
    if all(ignoring) and ignoring[0]:
        return f"has no effect: line {ignoring[0][1].line} of {IGNORE_FILE} withholds it too."
    return None
