"""An organisation's answers to the guard, recorded in a fingerprint file.

The content is JSON. `tokens` has each number and digest once, and a text's numbers of each kind
are places in that list, each as the step from the one before.
"""

import hashlib
import json
import time
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import fold
from kbpublic.canon.resolver import Root
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.envelope import unseal
from kbpublic.guard.copies.fingerprints import Fingerprint, Token, fingerprint
from kbpublic.guard.copies.organisation import Organisation
from kbpublic.guard.copies.timeline import Stamp
from kbpublic.guard.copies.words import words_of

_FRESH_DAYS = 30
_DAY = 24 * 60 * 60
_WRITE_AGAIN = "Pull the organisation's canon, and run `kbpublic fingerprints` again."
# Shingles use Python's hash of a tuple, and words our own rules. A change in either shows here.
_PROBE = (
    "# Ёлка, Straße &amp; 東京\n\nOne **two** [three](a/b.md) four_five 6.7 <b>eight</b> nine-ten "
    "https://example.com/x c/d.txt ﬁ\\u0430 за\u0301мок so\u00adft it's the end. OPS-12"
)

_Value = TypeVar("_Value")


def record(org: Organisation, shipping: Collection[CheckedFile]) -> bytes:
    """`shipping` is the organisation's own cut, which has every file that can be a twin."""
    places: dict[Token, int] = {}

    def steps_to(numbers: Iterable[int]) -> list[int]:
        at = [places.setdefault(number, len(places)) for number in numbers]
        return [b - a for a, b in pairwise([0, *at])]

    def packed(found: Fingerprint) -> list[object]:
        steps = list(map(steps_to, found.numbers))
        if found.digest:
            places.setdefault(found.digest, len(places))
        return [found.digest, steps, found.problem, found.readings]

    files = {path: packed(found) for path, found in org.files.items()}
    # The guard asks only about text that the organisation still has.
    first = org.first_seen(places)
    public = {path: packed(found) for path, found in org.public_texts(org.paths).items()}
    stamps = {stamp: n for n, stamp in enumerate(dict.fromkeys(first.values()))}
    content = {
        "written": int(time.time()),
        "probe": _probe(),
        "start": org.start,
        "paths": org.paths,
        "files": files,
        "public": public,
        "old_versions": list(filter(org.is_old_version, org.files)),
        "twins": {file.path: _source_digest(file) for file in org.twins(shipping)},
        "tokens": list(places),
        "stamps": list(stamps),
        "first_seen": [stamps[first[token]] if token in first else None for token in places],
    }
    return json.dumps(content, separators=(",", ":")).encode()


class Recorded:
    """An organisation's canon as its fingerprint file tells of it."""

    def __init__(self, root: Root) -> None:
        self.id, self._file = root.id, root.path
        self._content = content = json.loads(unseal(root.path))
        if content["probe"] != _probe():
            raise KbError(
                f"{root.path} was written by a kbpublic or a Python that hashes text differently, "
                "so no copy would be found. Write it again with the versions that read it."
            )
        self.start: int | None = content["start"]
        self.paths: list[str] = content["paths"]
        self._old_versions = set(content["old_versions"])

    @cached_property
    def files(self) -> dict[str, Fingerprint]:
        return {path: self._unpacked(found) for path, found in self._content["files"].items()}

    def is_old_version(self, path: str) -> bool:
        return path in self._old_versions

    def public_texts(self, paths: Collection[str]) -> dict[str, Fingerprint]:
        public = self._content["public"]
        return {path: self._unpacked(found) for path in paths if (found := self._at(public, path))}

    def twins(self, files: Collection[CheckedFile]) -> set[CheckedFile]:
        known = ((file, self._at(self._content["twins"], file.path)) for file in files)
        return {file for file, digest in known if digest and digest == _source_digest(file)}

    def first_seen(self, tokens: Iterable[Token]) -> dict[Token, Stamp]:
        wanted, stamps = set(tokens), [Stamp(*stamp) for stamp in self._content["stamps"]]
        pairs = zip(self._content["tokens"], self._content["first_seen"], strict=True)
        return {token: stamps[n] for token, n in pairs if n is not None and token in wanted}

    def warnings(self) -> Iterator[Finding]:
        days = (time.time() - self._content["written"]) / _DAY
        if days > _FRESH_DAYS:
            message = (
                f"{self._file.name} is {int(days)} days old, and no newer text was compared. "
                f"{_WRITE_AGAIN}"
            )
            yield warning("stale-fingerprints", self.id, None, message)

    def _at(self, by_path: Mapping[str, _Value], path: str) -> _Value | None:
        """As a clone finds a file: by its exact path, or else in any case."""
        return by_path.get(self._spellings.get(path) or self._spellings.get(fold(path), ""))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {fold(path): path for path in self.paths} | {path: path for path in self.paths}

    def _unpacked(self, packed: list[Any]) -> Fingerprint:
        digest, steps, problem, readings = packed
        token = self._content["tokens"].__getitem__
        shingles, *rest = (array("q", map(token, accumulate(kind))) for kind in steps)
        return Fingerprint(digest, shingles, problem, readings, *rest)


def _probe() -> list[object]:
    found = fingerprint(_PROBE, words_of(_PROBE))  # With its words, it is computed here and now.
    return [found.digest, *map(list, found.numbers)]


def _source_digest(file: CheckedFile) -> str | None:
    if file.candidate is None:
        return None
    content = file.candidate.content
    data = content if isinstance(content, bytes) else content.encode("utf-8", "surrogatepass")
    return hashlib.sha256(data).hexdigest()
