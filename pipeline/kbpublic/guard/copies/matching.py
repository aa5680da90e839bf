"""Finding the passages of our files in a root's files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, pairwise

from kbpublic.base.cache import name_for
from kbpublic.base.documents import is_document
from kbpublic.base.pure import sift
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.alignment import Anchor, alignments
from kbpublic.guard.copies.fingerprints import Fingerprint, Token, fingerprint_ahead
from kbpublic.guard.copies.words import SHINGLE

RUN_WORDS = 25
MATCHED_IN_RUN = 20
GAP_WORDS = 8
HALF_FILE_WORDS = 15
BOILERPLATE_FILES = 3
# An edited passage: its length in the source, and its matching words.
EDITED_WORDS = 28
MATCHED_IN_EDITED = 18
# A pair or a literal tells if it is not exempt, and no more than this many files have it.
RARE_FILES = 6
TELLING_PAIRS = 5
TELLING_LITERALS = 4
_PAIRS_WITHIN = 80
_LINES_APART = 3
_REPEATS = 8


@dataclass
class Exempt:
    """The text that is no copy in one file. `shingles` has a fingerprint's numbers of any kind."""

    shingles: set[int] = field(default_factory=set)
    digests: set[str | None] = field(default_factory=set)

    @property
    def key(self) -> str:
        if not self.shingles and not self.digests:
            return ""
        return name_for(sorted(self.shingles), sorted(map(str, self.digests)))

    def add(self, found: Fingerprint) -> None:
        self.shingles.update(*found.numbers)
        self.digests.add(found.digest)

    def update(self, tokens: Collection[Token]) -> None:
        self.shingles.update(token for token in tokens if isinstance(token, int))
        self.digests.update(token for token in tokens if isinstance(token, str))


@dataclass(frozen=True)
class Copy:
    """Words `start` to `end` of the file, of which `matched` are in the file `source`.

    With `of_literals`, these count literals. Where the match is not by shingles, `evidence` has the
    pairs or literals that tell.
    """

    file: CheckedFile
    source: str
    start: int
    end: int
    matched: int
    whole_file: bool = False
    boilerplate: bool = False
    of_literals: bool = False
    evidence: frozenset[int] = frozenset()


def find_copies(
    files: Mapping[CheckedFile, Exempt],
    sources: Mapping[str, Fingerprint],
    is_old_version: Callable[[str], bool],
    exempt: Callable[[], Iterable[Fingerprint]],
    closely: bool = False,
) -> list[Copy]:
    """`exempt` gives text that is never a copy. It is costly, so it is asked only on a match.

    `closely` also looks for edited passages, addresses and code in what the shingles leave.
    What one file matches never depends on the other files.
    """
    if not files or not sources:
        return []
    # Documents are kept as exports and drafts of one text, which does not make it common.
    old = {path for path in sources if is_document(path) or is_old_version(path)}

    @cache
    def indexes(*some: CheckedFile) -> tuple[_Index, _CloseIndex]:
        fingerprint_ahead(file.text for file in some if not file.is_binary)
        ours = {file: files[file] for file in some}
        return _Index(ours, sources, old), _CloseIndex(ours, sources if closely else {}, old)

    def match(some: list[CheckedFile]) -> list[bool]:
        index, close = indexes(*some)
        return [bool(index.copies(f, files[f]) or close.copies(f, files[f], [])) for f in some]

    given = name_for(closely, sorted(old), [(path, each.key) for path, each in sources.items()])
    keys = [file.key + own.key for file, own in files.items()]
    if not (matching := sift("copies", given, files, keys, match)):
        return []
    index, close = indexes(*matching)
    for found in exempt():
        index.forget(found)
        close.forget(found)
    exact = {file: index.copies(file, files[file]) for file in matching}
    return [
        copy
        for file, found in exact.items()
        for copy in (*found, *close.copies(file, files[file], found))
    ]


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
        old: set[str],
    ) -> None:
        wanted = _worth_finding(files, sources)
        self._sources = sources
        self._by_digest: dict[str, str] = {}
        self._holders: dict[int, list[str]] = defaultdict(list)
        self._common: set[int] = set()
        for is_old, path in sorted((path in old, path) for path in sources):
            digest, shingles = sources[path].digest, sources[path].shingles
            if digest and self._by_digest.setdefault(digest, path) == path and wanted:
                self._add(path, wanted.intersection(shingles), counts=not is_old)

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
        shingles = file.fingerprint.shingles
        shared = (self._holders.keys() & shingles) - own.shingles
        positions = (
            [at for at, shingle in enumerate(shingles) if shingle in shared] if shared else []
        )
        digest = file.fingerprint.digest
        equal = self._by_digest.get(digest or "") if digest not in own.digests else None
        if equal and (file.is_binary or 2 * len(positions) >= len(shingles)):
            return [Copy(file, equal, 0, len(file.words), len(file.words), whole_file=True)]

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


class _CloseIndex:
    """Finds passages by their rare word pairs, and lists by their rare literals."""

    def __init__(
        self,
        files: Mapping[CheckedFile, Exempt],
        sources: Mapping[str, Fingerprint],
        old: set[str],
    ) -> None:
        self._sources = sources
        self._exempt: set[int] = set()
        self._places: dict[str, dict[int, list[int]]] = {}
        wanted: set[int] = set()
        for file, own in files.items() if sources else ():
            wanted |= {*file.fingerprint.pairs, *file.fingerprint.literals} - own.shingles
        held = {
            path: shared
            for path, found in (sorted(sources.items()) if wanted else ())
            if (shared := wanted.intersection(chain(found.pairs, found.literals)))
        }
        current = sorted(sources.keys() - old)
        self._counting = set({sources[path].digest: path for path in current}.values())
        counts = Counter(chain.from_iterable(held.get(path, ()) for path in self._counting))
        common = {number for number, count in counts.items() if count > RARE_FILES}
        self._holders: dict[int, list[str]] = defaultdict(list)
        for path, shared in held.items():
            for number in shared - common:
                self._holders[number].append(path)

    def forget(self, exempt: Fingerprint) -> None:
        if self._holders:
            self._exempt.update(*exempt.numbers)

    def copies(self, file: CheckedFile, own: Exempt, exact: list[Copy]) -> list[Copy]:
        """Those beside the `exact` ones."""
        if not self._holders or any(copy.whole_file for copy in exact):
            return []
        claimed = {at for copy in exact for at in range(copy.start, copy.end)}
        edited = _without_overlaps(list(self._edited(file, own, claimed)))
        listed = _without_overlaps(list(self._listed(file, own, [*exact, *edited])))
        return [*edited, *listed]

    def _telling(
        self, numbers: Sequence[int], own: Exempt, claimed: set[int]
    ) -> dict[str, list[int]]:
        """For each source, the places of those of our numbers that point to it."""
        telling = (self._holders.keys() & numbers) - own.shingles - self._exempt
        places: dict[str, list[int]] = defaultdict(list)
        for at, number in enumerate(numbers if telling else ()):
            if number in telling and at not in claimed:
                for path in self._holders[number]:
                    places[path].append(at)
        return places

    def _edited(self, file: CheckedFile, own: Exempt, claimed: set[int]) -> Iterator[Copy]:
        pairs = file.fingerprint.pairs
        for path, places in self._telling(pairs, own, claimed).items():
            near: set[int] = set()
            for first, last in zip(places, places[TELLING_PAIRS - 1 :], strict=False):
                if last - first <= _PAIRS_WITHIN:
                    near.update(range(max(0, first - RUN_WORDS), min(len(pairs), last + RUN_WORDS)))
            if not near:
                continue
            telling = set(places)
            for run in alignments(self._anchors(file, own, path, sorted(near - claimed))):
                (start, their_start), (last, their_last) = run[0], run[-1]
                evidence = frozenset(pairs[at] for at, _ in run if at in telling)
                matched = len({at + step for at, _ in run for step in (0, 1)})
                if (
                    their_last + 2 - their_start >= EDITED_WORDS
                    and matched >= MATCHED_IN_EDITED
                    and len(evidence) >= TELLING_PAIRS
                ):
                    yield self._copy(file, path, range(start, last + 2), matched, evidence)

    def _anchors(self, file: CheckedFile, own: Exempt, path: str, near: list[int]) -> list[Anchor]:
        """The pairs that both have, but for those inside exempt text on either side."""
        ours, theirs = file.fingerprint, self._sources[path]
        if path not in self._places:
            self._places[path] = defaultdict(list)
            for at, pair in enumerate(theirs.pairs):
                self._places[path][pair].append(at)

        def is_free(text: Fingerprint, at: int) -> bool:
            around = text.shingles[max(0, at + 2 - SHINGLE) : at + 1]
            return own.shingles.isdisjoint(around) and self._exempt.isdisjoint(around)

        places = self._places[path]
        return [
            (at, their_at)
            for at in near
            if ours.pairs[at] in places and is_free(ours, at)
            for their_at in places[ours.pairs[at]][:_REPEATS]
            if is_free(theirs, their_at)
        ]

    def _listed(self, file: CheckedFile, own: Exempt, found: list[Copy]) -> Iterator[Copy]:
        """Literals on neighbouring lines, in any order."""
        literals = file.fingerprint.literals
        claimed = {at for copy in found for at in file.literals_among(copy.start, copy.end)}
        for path, places in self._telling(literals, own, claimed).items():
            runs = [places[:1]]
            for before, at in pairwise(places) if len(places) >= TELLING_LITERALS else ():
                if file.literal_lines[at] - file.literal_lines[before] > _LINES_APART:
                    runs.append([])
                runs[-1].append(at)
            for run in runs:
                if len(evidence := frozenset(literals[at] for at in run)) >= TELLING_LITERALS:
                    copy = self._copy(file, path, range(run[0], run[-1] + 1), len(run), evidence)
                    yield replace(copy, of_literals=True)

    def _copy(
        self, file: CheckedFile, path: str, span: range, matched: int, evidence: frozenset[int]
    ) -> Copy:
        held = Counter(chain.from_iterable(self._holders[number] for number in evidence))
        files = sum(2 * held[other] > len(evidence) for other in held.keys() & self._counting)
        common = files >= BOILERPLATE_FILES
        return Copy(file, path, span.start, span.stop, matched, False, common, evidence=evidence)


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
