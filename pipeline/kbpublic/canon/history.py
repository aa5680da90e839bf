"""The files that came to a canon and left it, commit by commit, and which of them were moves."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby, pairwise
from posixpath import basename

from kbpublic.base.errors import UnreadableError
from kbpublic.base.git.repo import SUBMODULE, Repo
from kbpublic.base.paths import KNOWLEDGE, fold
from kbpublic.base.regex import regex
from kbpublic.canon.source import Source

# The share of the shorter file's word pairs that the other has too.
_ALIKE = 0.3
# Of a file in another commit, more is asked: this `likeness`, where equal files have 1.
_ALIKE_APART = 0.6
_WORD = regex(rb"[\w\x80-\xff]+")


@dataclass
class Version:
    read: Callable[[], bytes]

    @cached_property
    def word_pairs(self) -> frozenset[int]:
        try:
            return frozenset(map(hash, pairwise([b"", *_WORD.findall(self.read())])))
        except UnreadableError:
            return frozenset()

    def likeness(self, other: "Version") -> float:
        """Zero for unrelated files. Git compares lines, and cannot see an untracked file."""
        ours, theirs = self.word_pairs, other.word_pairs
        common = len(ours & theirs)
        is_alike = common and common >= _ALIKE * min(len(ours), len(theirs))
        return 2 * common / (len(ours) + len(theirs)) if is_alike else 0


@dataclass
class Step:
    """One commit, or all that is not committed yet."""

    added: dict[str, Version] = field(default_factory=dict)
    removed: dict[str, Version] = field(default_factory=dict)
    commit: str = ""


@dataclass
class History:
    """How `source` came about: the commits up to `head`, then what differs from that.

    `prefix` is the canon's folder in the repository, or None if git runs in that folder.
    `news` selects the commits that are recent enough to tell of.
    """

    source: Source
    repo: Repo
    prefix: str | None
    head: str
    news: str | None

    @property
    def stamp(self) -> list[str]:
        """Names its commits. The head does not in a shallow clone, which a fetch can deepen."""
        within_reach = self.repo.commit_ids(self.head) if self.repo.is_shallow() else []
        return [self.head, *within_reach]

    @cached_property
    def steps(self) -> list[Step]:
        """The oldest first."""
        return [*self._commits(self.head), self._uncommitted]

    @cached_property
    def recent_steps(self) -> list[Step]:
        return [*(self._commits(self.news) if self.news else ()), self._uncommitted]

    def had_folder(self, folder: str, step: int) -> bool:
        """Whether a folder, which ends in `/`, was there before one of `steps`."""
        paths = {entry.path for entry in self.source.entries if entry.path.startswith(folder)}
        for later in reversed(self.steps[step:]):
            paths -= later.added.keys()
            paths.update(path for path in later.removed if path.startswith(folder))
        return bool(paths) or folder == KNOWLEDGE

    def _commits(self, selection: str) -> Iterator[Step]:
        deltas = self.repo.comings_and_goings(selection, self.prefix)
        for name, commit in groupby(deltas, lambda delta: delta.heading):
            step = Step(commit=name)
            for delta in commit:
                side, at = (step.added, -1) if delta.status == "A" else (step.removed, 0)
                path = self.source.layout.path(delta.names[-1])
                if path.startswith(KNOWLEDGE) and delta.modes[at] != SUBMODULE:
                    side[path] = Version(partial(self.repo.blob, delta.blobs[at]))
            yield step

    @cached_property
    def _uncommitted(self) -> Step:
        prefix = self.prefix or ""
        old = {
            self.source.layout.path(item.name.removeprefix(prefix)): item.blob
            for item in self.repo.tree(self.head)
            if item.name.startswith(prefix) and item.mode != SUBMODULE
        }
        new = {entry.path: entry for entry in self.source.entries}
        return Step(
            {path: Version(partial(self.source.read, new[path])) for path in _only_in(new, old)},
            {path: Version(partial(self.repo.blob, old[path])) for path in _only_in(old, new)},
        )


def successors(steps: list[Step], at: int, path: str) -> list[tuple[int, str]]:
    """What became of a path that a step removed: each new path, with the step that added it.

    A move can lie in two commits, as `git commit -a` takes the removal alone.
    """
    old, added = steps[at].removed[path], steps[at].added
    namesakes = [(at, new) for new in added if fold(basename(new)) == fold(basename(path))]
    # Pages that came together are siblings, however alike.
    around = [n for n in (at - 1, at + 1) if 0 <= n < len(steps) and path not in steps[n].added]

    def likest(places: Iterable[tuple[int, str]], least: float = 0) -> list[tuple[int, str]]:
        scores = {(n, new): old.likeness(steps[n].added[new]) for n, new in places}
        best = max(scores.values(), default=0)
        return [place for place, score in scores.items() if score == best > least]

    return (
        likest(namesakes)
        or likest((at, new) for new in added) + namesakes
        or likest(((n, new) for n in around for new in steps[n].added), _ALIKE_APART)
    )


def _only_in(files: Mapping[str, object], others: Iterable[str]) -> list[str]:
    return sorted(path for path in files.keys() - others if path.startswith(KNOWLEDGE))
