"""The names under which today's pages were public before they were renamed.

Git cannot say what was published. So a name counts only if the cut's rules let the page out on the
eve of its rename, and today's rules would too. Whatever cannot be judged stays private.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from posixpath import basename

from kbpublic.base import cache
from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.git.repo import SUBMODULE, Repo
from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown
from kbpublic.canon.history import History, Step, successors
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import read_settings
from kbpublic.canon.snapshot import Snapshot
from kbpublic.canon.source import Source
from kbpublic.cut.candidate import Candidate, candidates
from kbpublic.cut.flags import NO
from kbpublic.cut.opt_in import not_opted_in
from kbpublic.cut.policy import Policy, read_policies
from kbpublic.cut.rules import CONTENT_RULES, PATH_RULES, first_withholding
from kbpublic.cut.translations import Translations
from kbpublic.markdown.front_matter import read_front_matter

# A page that is less like the removed one is another page. Equal pages have 1.
_SAME_PAGE = 0.4
_CACHE = "old-names"
_WORKFLOWS = ".github/workflows/"


def old_names(
    canons: Canons, policy: Policy, pages: Collection[Candidate], taken: Collection[str]
) -> dict[str, Candidate]:
    """Maps each old path to its page, among one root's `pages`. `taken` are folded paths."""
    history = policy.history
    if history is None:
        return {}
    current = {file.path: file for file in pages if file.policy is policy}
    try:
        renamed = {
            (at, old): current[new]
            for (at, old), new in _renames(history.steps).items()
            if at and new in current and fold(old) not in taken and _keeps_names(current[new])
        }
        was_public = set(_Past(canons, policy.root, history).public(renamed)) if renamed else set()
        names = [policy.root.name_of(old) for _, old in was_public]
        ignored = history.repo.ignored(names, tracked_too=True) if names else []
    except KbError:  # A partial clone, say, which lacks the old files.
        return {}
    return {
        old: file
        for (at, old), file in sorted(renamed.items(), key=lambda item: item[0])
        if (at, old) in was_public
        and policy.root.name_of(old) not in ignored
        and _would_be_public(policy, file, old, history.steps[at])
    }


def _keeps_names(file: Candidate) -> bool:
    return str(read_front_matter(file.writing).get("redirect_from")).lower() not in NO


def _would_be_public(policy: Policy, file: Candidate, old: str, step: Step) -> bool:
    """By today's settings, since the canon may be older than they are."""
    text = policy.root.readable_text(old, step.removed[old].read()) if policy.is_opt_in else ""
    then = Candidate(policy, replace(file.entry, path=old), text or "")
    return first_withholding((*PATH_RULES, not_opted_in), then) is None


def _renames(steps: list[Step]) -> dict[tuple[int, str], str]:
    """For each step and page that it removed, the page's path today."""
    found: dict[tuple[int, str], str] = {}
    earlier: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for at, moves in _moves_by_step(steps):
        leaving = {old: earlier.pop(old, []) for old in steps[at].removed}
        for old, new in moves.items():
            earlier[new] += [*leaving[old], (at, old)]
    for new, names in earlier.items():
        found |= dict.fromkeys(names, new)
    return found


def _moves_by_step(steps: list[Step]) -> Iterator[tuple[int, dict[str, str]]]:
    """Reading the files is slow, so what lies between commits is cached."""
    removing = [at for at, step in enumerate(steps) if any(map(is_markdown, step.removed))]
    near = {at: steps[max(at - 1, 0) : at + 2] for at in removing}
    keys = {
        at: cache.key_of(["moves", *(f"{s.commit}{[*s.added, *s.removed]}" for s in around)])
        for at, around in near.items()
        if all(step.commit for step in around)
    }
    known = cache.load(_CACHE, keys.values()) if keys else {}
    fresh = {}
    for at in removing:
        moves = json.loads(known[keys[at]]) if keys.get(at) in known else _moves(steps, at)
        if at in keys and keys[at] not in known:
            fresh[keys[at]] = json.dumps(moves).encode()
        yield at, moves
    if fresh:
        cache.store(_CACHE, fresh, keys.values())


def _moves(steps: list[Step], at: int) -> dict[str, str]:
    unchanged = defaultdict(list)
    for path, version in steps[at].added.items():
        unchanged[version.word_pairs].append((at, path))
    moves = {}
    for old, version in steps[at].removed.items():
        if is_markdown(old) and version.word_pairs:
            same = unchanged.get(version.word_pairs, [])
            places = same if len(same) == 1 else successors(steps, at, old)
            alike = {
                new for n, new in places if version.likeness(steps[n].added[new]) >= _SAME_PAGE
            }
            if len(alike) == 1:
                moves[old] = alike.pop()
    return moves


class _Commit(Snapshot):
    """Has the history that was read already, where each commit would read its own."""

    steps: list[Step] | None = None

    def history(self) -> History | None:
        if (history := super().history()) and self.steps is not None:
            history.steps = self.steps
        return history


class _Past:
    """A root's earlier states, each beside the primary as it was at that time."""

    def __init__(self, canons: Canons, root: Root, history: History) -> None:
        self._canons, self._root, self._history = canons, root, history
        self._primary = history if root.is_primary else canons.primary.source.history()
        self._tops: dict[Path, tuple[Repo, str]] = {}
        self._has_workflow = any(canons.primary.path.glob(f"{_WORKFLOWS}kbpublic.y*ml"))

    def public(self, removals: Collection[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Of the pages that these steps removed, those that shipped until then."""
        by_step = defaultdict(list)
        for at, path in sorted(removals):
            by_step[at].append(path)
        folders = (str(self._root.path), str(self._canons.primary.path))
        whose = (self._root.id, *folders, str(self._has_workflow))
        keys = {
            at: cache.key_of(
                [
                    *whose,
                    self._eve(at),
                    self._primary_then(at) or "",
                    *paths,
                ]
            )
            for at, paths in by_step.items()
        }
        known = cache.load(_CACHE, keys.values())
        fresh = {
            key: json.dumps(self._shipping(at, by_step[at])).encode()
            for at, key in keys.items()
            if key not in known
        }
        cache.store(_CACHE, fresh, keys.values())
        known |= fresh
        return ((at, path) for at, key in keys.items() for path in json.loads(known[key]))

    def _eve(self, at: int) -> str:
        commit = self._history.steps[at].commit
        return f"{commit}^" if commit else self._history.head

    def _primary_then(self, at: int) -> str | None:
        """The primary's last commit before another root's step."""
        if self._root.is_primary:
            return None
        own, primary = self._times
        time = own.get(self._history.steps[at].commit, math.inf)
        return next((commit for commit, made in primary.items() if made <= time), None)

    @cached_property
    def _times(self) -> list[dict[str, int]]:
        return [_first_parents(each) if each else {} for each in (self._history, self._primary)]

    def _roots(self, at: int) -> Iterator[Root]:
        if self._primary and (commit := self._primary_then(at)):
            yield replace(self._canons.primary, source=self._source(self._primary, commit))
        elif not self._root.is_primary:
            return
        source = self._source(self._history, self._eve(at))
        source.steps = self._history.steps[:at]
        yield replace(self._root, source=source)

    def _source(self, history: History, commit: str) -> _Commit:
        if history.repo.folder not in self._tops:
            top, _, _, prefix = history.repo.places()
            self._tops[history.repo.folder] = Repo(top), history.prefix or prefix
        repo, prefix = self._tops[history.repo.folder]
        rows = [row for row in repo.tree(commit) if row.mode != SUBMODULE]
        return _Commit(repo, prefix, f"commit {commit}", rows, commit)

    def _shipping(self, at: int, paths: list[str]) -> list[str]:
        try:
            if not (roots := tuple(self._roots(at))):
                return []
            if self._has_workflow and not _is_set_up(roots[0].source):
                return []
            then = replace(self._canons, roots=roots).with_settings(read_settings(roots[0].source))
            policy, source = read_policies(then)[-1], roots[-1].source
            if policy.root.id != self._root.id:
                return []
            # A page's versions in other languages start with the same word.
            words = set(map(_first_word, paths))
            files = {f.path: f for f in candidates(policy) if _first_word(f.path) in words}
            ignored = source.gitignored(files)
            translations = Translations(files.values(), policy.languages)
        except (KbError, UnreadableError):
            return []

        def ships(file: Candidate) -> bool:
            rules = PATH_RULES + CONTENT_RULES
            return file.path not in ignored and not first_withholding(rules, file)

        there = (files[path] for path in paths if path in files)
        return [file.path for file in there if ships(file) and not translations.doubt(file, ships)]


def _is_set_up(source: Source) -> bool:
    """Before its first control file or workflow, a canon that a workflow deploys was just notes."""
    return any(
        entry.name.startswith(_WORKFLOWS) or fold(entry.path).startswith(f"{KNOWLEDGE}public-kb.")
        for entry in source.entries
    )


def _first_word(path: str) -> str:
    return fold(basename(path)).partition(".")[0]


def _first_parents(history: History) -> dict[str, int]:
    """Each commit's time, the newest first."""
    commits = {commit.id: commit for commit in history.repo.ancestry([history.head])}
    line = [commits[history.head]]
    while line[-1].parents:
        line.append(commits[line[-1].parents[0]])
    return {commit.id: commit.committed for commit in line}
