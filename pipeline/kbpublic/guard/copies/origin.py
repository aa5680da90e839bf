"""Tells from both histories who had a text first: the owner, or an organisation."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property

from kbpublic.base.errors import ControlFileError
from kbpublic.base.paths import fold
from kbpublic.canon.resolver import Canons
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.queries import RootAlone
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.fingerprints import Token, file_fingerprint
from kbpublic.guard.copies.organisation import Organisation, twins_in
from kbpublic.guard.copies.timeline import Stamp, Timeline


@dataclass
class Origins:
    """Of a token in none of these, history cannot tell. `tied`: both have it, in no clear order."""

    ours: set[Token] = field(default_factory=set)
    theirs: set[Token] = field(default_factory=set)
    tied: set[Token] = field(default_factory=set)


class History:
    """The primary's history beside one organisation's. It tells nothing unless both are whole."""

    def __init__(self, canons: Canons, ours: Timeline | None, org: Organisation) -> None:
        self._canons, self._ours, self._org = canons, ours, org

    def unchanged(self, files: Collection[CheckedFile]) -> set[CheckedFile]:
        """The files of which history can say nothing against us, without a search of it."""
        if not files or self._baseline is None:
            return set(files)
        with suppress(ControlFileError):
            return twins_in(self._baseline, files)
        return set()

    def old_part(self, path: str, tokens: set[Token]) -> set[Token]:
        """As `unchanged`, for the tokens of one file."""
        return (
            tokens & _public_tokens(self._baseline, path) if tokens and self._baseline else tokens
        )

    def origins(self, tokens: set[Token]) -> Origins:
        told = Origins()
        if self._ours is None or self._start is None:
            return told
        ours = self._first_shipped(self._ours, tokens)
        told.ours = {token for token, stamp in ours.items() if stamp.latest < self._start}
        compare = cache(_lead)
        for token, theirs in self._org.first_seen(tokens - told.ours).items():
            lead = compare(ours[token], theirs) if token in ours else -1
            if lead > 0:
                told.ours.add(token)
            elif ours.get(token) != self._line[0]:
                (told.theirs if lead else told.tied).add(token)
        return told

    def earlier(self, pairs: Sequence[tuple[set[Token], set[Token]]]) -> list[bool]:
        """For each text of ours and one of theirs, whether ours shipped before they had theirs."""
        if self._ours is None or self._start is None or not pairs:
            return [False] * len(pairs)
        from statistics import median_low  # Slow to load, and the hook has no use for it.

        start = self._start
        shipped = self._first_shipped(self._ours, {token for ours, _ in pairs for token in ours})
        seen = self._org.first_seen(token for _, theirs in pairs for token in theirs)

        def is_earlier(ours: set[Token], theirs: set[Token]) -> bool:
            # By most of each text, since an edit renews a few tokens. In doubt, theirs is old.
            since = median_low(seen[t].earliest if t in seen else start for t in theirs)
            return 2 * sum(t in shipped and shipped[t].latest < since for t in ours) > len(ours)

        return [bool(theirs) and is_earlier(ours, theirs) for ours, theirs in pairs]

    @cached_property
    def _start(self) -> int | None:
        return self._org.start if self._line else None

    @cached_property
    def _line(self) -> list[Stamp]:
        """Our own commits. The first has what the canon began with, which may be from anywhere."""
        stamps = self._ours.stamps if self._ours else []
        return [stamp for stamp in stamps if not stamp.merged_in] or stamps

    @cached_property
    def _baseline(self) -> RootAlone | None:
        """The canon as it last was before the organisation's began, or else as it began."""
        if self._ours is None or self._start is None:
            return None
        before = [stamp for stamp in self._line if stamp.latest < self._start]
        return RootAlone(self._canons, self._ours.root_at((before or self._line[:1])[-1]), None)

    def _first_shipped(self, timeline: Timeline, tokens: set[Token]) -> dict[Token, Stamp]:
        """The commit that first had each token in text that would ship."""
        wanted, holders = set(tokens), set[str]()
        first: dict[Token, Stamp] = {}
        for stamp, gains in timeline.additions():
            holders |= {path for path, gain in gains.items() if not wanted.isdisjoint(gain.tokens)}
            steers = not {SETTINGS_FILE, IGNORE_FILE}.isdisjoint(map(fold, gains))
            if asked := set(holders) if steers else holders & gains.keys():
                alone = RootAlone(self._canons, timeline.root_at(stamp), None)
                found = {token for path in asked for token in wanted & _public_tokens(alone, path)}
                first |= dict.fromkeys(found, stamp)
                wanted -= found
                # A file that would ship whole has nothing more to give until it gains more.
                holders -= {path for path in asked if _ships_whole(alone, path)}
            if not wanted:
                break
        return first


def _lead(ours: Stamp, theirs: Stamp) -> float:
    """Positive if we had it first, negative if they did, and zero in doubt."""
    if ours.commit == theirs.commit:  # One side merged it from the other.
        return theirs.merged_in - ours.merged_in or theirs.arrived - ours.arrived
    if ours.authored == theirs.authored:  # A cherry-pick keeps the author's date.
        return theirs.committed - ours.committed
    if ours.latest < theirs.earliest:
        return 1
    # Between our two dates lies doubt: a rebase keeps the text, and an amendment adds to it.
    return -1 if ours.earliest > theirs.earliest else 0


def _public_tokens(alone: RootAlone, path: str) -> set[Token]:
    with suppress(ControlFileError):  # Then nothing would ship.
        if content := alone.public_content(path):
            return file_fingerprint(path, content).tokens
    return set()


def _ships_whole(alone: RootAlone, path: str) -> bool:
    with suppress(ControlFileError):
        return alone.would_ship_whole(path)
    return False
