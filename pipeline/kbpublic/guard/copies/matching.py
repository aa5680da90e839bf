"""Finding the passages of our files in a root's files."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

from kbpublic.base.documents import is_document
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.fingerprints import Fingerprint, Token
from kbpublic.guard.copies.words import SHINGLE

RUN_WORDS = 25
MATCHED_IN_RUN = 20
GAP_WORDS = 8
HALF_FILE_WORDS = 15
BOILERPLATE_FILES = 3


@dataclass
class Exempt:
    """The text that is no copy in one file."""

    shingles: set[int] = field(default_factory=set)
    digests: set[str | None] = field(default_factory=set)

    def add(self, found: Fingerprint) -> None:
        self.shingles.update(found.shingles)
        self.digests.add(found.digest)

    def update(self, tokens: Collection[Token]) -> None:
        self.shingles.update(token for token in tokens if isinstance(token, int))
        self.digests.update(token for token in tokens if isinstance(token, str))


@dataclass(frozen=True)
class Copy:
    """Words `start` to `end` of the file, of which `matched` are in the file `source`."""

    file: CheckedFile
    source: str
    start: int
    end: int
    matched: int
    whole_file: bool = False
    boilerplate: bool = False


def find_copies(
    files: Mapping[CheckedFile, Exempt],
    sources: Mapping[str, Fingerprint],
    is_old_version: Callable[[str], bool],
    exempt: Callable[[], Iterable[Fingerprint]],
) -> list[Copy]:
    """`exempt` gives text that is never a copy. It is costly, so it is asked only on a match."""
    index = _Index(files, sources, is_old_version)
    matching = [file for file, own in files.items() if index.copies(file, own)]
    for found in exempt() if matching else ():
        index.forget(found)
    return [copy for file in matching for copy in index.copies(file, files[file])]


def _worth_finding(
    files: Mapping[CheckedFile, Exempt], sources: Mapping[str, Fingerprint]
) -> set[int]:
    """Our shingles that could be copies. Only the smaller side is ever held as a set."""
    theirs = [found.shingles for found in sources.values()]
    ours = sum(len(file.fingerprint.shingles) for file in files)
    pool = set(chain.from_iterable(theirs)) if sum(map(len, theirs)) < ours else None
    wanted: set[int] = set()
    for file, own in files.items():
        shingles = file.fingerprint.shingles
        wanted |= (set(shingles) if pool is None else pool.intersection(shingles)) - own.shingles
    return wanted


class _Index:
    def __init__(
        self,
        files: Mapping[CheckedFile, Exempt],
        sources: Mapping[str, Fingerprint],
        is_old_version: Callable[[str], bool],
    ) -> None:
        wanted = _worth_finding(files, sources)
        self._sources = sources
        self._by_digest: dict[str, str] = {}
        self._holders: dict[int, list[str]] = defaultdict(list)
        self._common: set[int] = set()
        digests = {file.fingerprint.digest for file in files}
        # Documents are kept as exports and drafts of one text, which does not make it common.
        related = [
            (is_document(path) or is_old_version(path), path)
            for path, found in sources.items()
            if found.digest in digests or not wanted.isdisjoint(found.shingles)
        ]
        for is_old, path in sorted(related):
            digest = sources[path].digest
            if digest and self._by_digest.setdefault(digest, path) == path:
                self._add(path, wanted.intersection(sources[path].shingles), counts=not is_old)

    def _add(self, path: str, shingles: set[int], counts: bool) -> None:
        for shingle in shingles - self._common:
            holders = self._holders[shingle]
            holders.append(path)
            if counts and len(holders) == BOILERPLATE_FILES:
                self._common.add(shingle)

    def forget(self, exempt: Fingerprint) -> None:
        self._by_digest.pop(exempt.digest or "", None)
        for shingle in self._holders.keys() & exempt.shingles:
            del self._holders[shingle]

    def copies(self, file: CheckedFile, own: Exempt) -> list[Copy]:
        shingles, size = file.fingerprint.shingles, len(file.words)
        shared = (self._holders.keys() & shingles) - own.shingles
        positions = (
            [at for at, shingle in enumerate(shingles) if shingle in shared] if shared else []
        )
        digest = file.fingerprint.digest
        equal = self._by_digest.get(digest or "") if digest not in own.digests else None
        if equal and (file.is_binary or 2 * len(positions) >= len(shingles)):
            return [Copy(file, equal, 0, size, size, whole_file=True)]

        common = [at for at in positions if shingles[at] in self._common]
        rare: dict[str, list[int]] = defaultdict(list)
        for at in positions:
            if shingles[at] not in self._common:
                for path in self._holders[shingles[at]]:
                    rare[path].append(at)
        found = [
            copy
            for path, telling in rare.items()
            if _covered(telling) > 2 * SHINGLE
            for copy in self._from_one_file(file, path, telling, common)
        ]
        found += (
            _copy(file, self._holders[shingles[run[0]]][0], run, boilerplate=True)
            for run in _long_runs(common)
        )
        return _without_overlaps(found)

    def _from_one_file(
        self, file: CheckedFile, path: str, telling: list[int], common: list[int]
    ) -> Iterator[Copy]:
        theirs, ours = self._sources[path].shingles, file.fingerprint.shingles
        held = set(theirs) if common else set()
        positions = sorted([*telling, *(at for at in common if ours[at] in held)])
        runs = _long_runs(positions)
        shorter_file = min(len(ours), len(theirs) // self._sources[path].readings) + SHINGLE - 1
        distinct = sorted({ours[at]: at for at in positions}.values())
        if not runs and _covered(distinct) >= max(HALF_FILE_WORDS, shorter_file / 2):
            runs = [positions]
        for run in runs:
            own_words = _covered([at for at in run if ours[at] not in self._common])
            boilerplate = own_words < min(RUN_WORDS, _covered(run) / 2)
            yield _copy(file, path, run, boilerplate)


def _copy(file: CheckedFile, path: str, run: list[int], boilerplate: bool) -> Copy:
    return Copy(file, path, run[0], run[-1] + SHINGLE, _covered(run), boilerplate=boilerplate)


def _covered(positions: Sequence[int]) -> int:
    """How many words the shingles at these sorted positions cover."""
    steps = (min(SHINGLE, b - a) for a, b in pairwise(positions))
    return SHINGLE + sum(steps) if positions else 0


def _long_runs(positions: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for at in positions:
        if runs and at - (runs[-1][-1] + SHINGLE) <= GAP_WORDS:
            runs[-1].append(at)
        else:
            runs.append([at])
    return [
        run
        for run in runs
        if run[-1] + SHINGLE - run[0] >= RUN_WORDS and _covered(run) >= MATCHED_IN_RUN
    ]


def _without_overlaps(copies: list[Copy]) -> list[Copy]:
    """One passage that several files hold is one finding."""
    kept: list[Copy] = []
    claimed: set[int] = set()
    for copy in sorted(copies, key=lambda copy: (copy.boilerplate, -copy.matched, copy.source)):
        words = range(copy.start, copy.end)
        if len(words) - len(claimed.intersection(words)) >= min(HALF_FILE_WORDS, len(words)):
            kept.append(copy)
            claimed.update(words)
    return kept
