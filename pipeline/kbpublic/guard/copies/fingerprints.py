"""What the copy rules need to know of a file, cached until the file changes."""

import hashlib
import pickle
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from kbpublic.base import cache
from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import is_markdown
from kbpublic.base.pure import cached_call, cached_map, recalled
from kbpublic.base.reading import Extracted, extract_text, readings
from kbpublic.canon.resolver import Root
from kbpublic.canon.source import Entry
from kbpublic.guard.copies.literals import literals_of, names_of, numbered
from kbpublic.guard.copies.words import SHINGLE, pairs_of, shingles_of, words_of

# Below this, equal files are equal by chance: an empty file, a bare title.
_SHORTEST_COMPARED = 30

# A shingle, a word pair, a literal or a name, or the digest of a whole file.
Token = int | str


@dataclass(frozen=True)
class Fingerprint:
    """`digest` is the same for equal files, and None for a trivial one."""

    digest: str | None
    shingles: "array[int]"
    problem: str | None = None
    # How many readings of the file the shingles run through.
    readings: int = 1
    pairs: Sequence[int] = ()
    literals: Sequence[int] = ()
    names: Sequence[int] = ()

    @property
    def numbers(self) -> tuple[Sequence[int], ...]:
        return self.shingles, self.pairs, self.literals, self.names

    @cached_property
    def key(self) -> str:
        """Equal for fingerprints that compare alike."""
        whole = hashlib.sha256(
            ascii((self.digest, self.readings, *map(len, self.numbers))).encode()
        )
        for numbers in self.numbers:
            whole.update(numbers if isinstance(numbers, array) else array("q", numbers))
        return whole.hexdigest()

    @property
    def tokens(self) -> set[Token]:
        return set[Token](filter(None, [self.digest])).union(*self.numbers)


Extract = Callable[[Entry, str | bytes], Fingerprint]


def file_fingerprint(path: str, content: str | bytes) -> Fingerprint:
    if isinstance(content, str):
        return fingerprint(content)
    return binary_fingerprint(content, extract_text(path, content))


def binary_fingerprint(data: bytes, inside: Extracted) -> Fingerprint:
    """Hashes the bytes: a scan has no text, and another machine may lack the readers."""
    digest = _digest(data) if len(data) >= SHINGLE else None
    return replace(fingerprint(inside.text), digest=digest, problem=inside.problem)


def fingerprint(content: str, words: list[str] | None = None) -> Fingerprint:
    """`words` are the text's, where the caller has them."""
    return cached_call(_of_text, content) if words is None else _of_text(content, words)


def fingerprint_ahead(texts: Iterable[str]) -> None:
    """Takes many at once, from the cache or on several cores."""
    cached_map(_of_text, [(text,) for text in texts])


def _of_text(content: str, words: list[str] | None = None) -> Fingerprint:
    words = words_of(content) if words is None else words
    whole = " ".join(words) if len(words) >= SHINGLE else "".join(content.split())
    is_trivial = len(words) < SHINGLE and len(whole) < _SHORTEST_COMPARED
    return Fingerprint(
        None if is_trivial else _digest(whole.encode("utf-8", "replace")),
        shingles_of(words),
        pairs=pairs_of(words),
        literals=numbered(literal for _, literal in literals_of(content)),
        names=numbered(sorted(names_of(content))),
    )


def root_fingerprints(root: Root) -> dict[str, Fingerprint]:
    return cached_fingerprints(root, root.source.entries, _whole, "whole")


def _whole(entry: Entry, content: str | bytes) -> Fingerprint:
    return file_fingerprint(entry.path, content)


def cached_fingerprints(
    root: Root, entries: Iterable[Entry], extract: Extract, purpose: object, rules: str = ""
) -> dict[str, Fingerprint]:
    """`rules` names all that `extract` reads beside the file."""
    # One value for the whole root: the hook loads it faster than one for each file.
    name = cache.key_of(map(str, (root.path, type(root.source).__name__, root.encoding, purpose)))
    known = recalled("roots' fingerprints", name, lambda: _load(name))
    files = [entry for entry in entries if entry.kind != "symlink"]
    if extract is _whole:
        fingerprint_ahead(
            _pages(root, (e for e in files if (e.path, e.stamp + rules) not in known))
        )
    current: dict[tuple[str, str], Fingerprint] = {}
    unread: dict[str, Fingerprint] = {}
    for entry in files:
        key = (entry.path, entry.stamp + rules)
        try:
            found = known.get(key) or _of_all_readings(root, entry, extract)
        except UnreadableError as problem:
            found = Fingerprint(None, array("q"), str(problem))
        if found.problem:  # Never cached: it may be mended with no change to the file.
            unread[entry.path] = found
        else:
            current[key] = found
    if current.keys() != known.keys():
        cache.store("fingerprints", {name: pickle.dumps(current)}, [name])
        known.clear()
        known.update(current)
    return {path: found for (path, _), found in current.items()} | unread


def _load(name: bytes) -> dict[tuple[str, str], Fingerprint]:
    stored = cache.load("fingerprints", [name])
    return dict(pickle.loads(stored[name])) if stored else {}


def _pages(root: Root, entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        with suppress(UnreadableError):
            if is_markdown(entry.path) and isinstance(text := root.content(entry), str):
                yield text


def _of_all_readings(root: Root, entry: Entry, extract: Extract) -> Fingerprint:
    data = root.source.read(entry)
    contents: Sequence[str | bytes] = readings(entry.path, data, root.encoding) or [data]
    first, *others = (extract(entry, content) for content in contents)
    if not others:
        return first
    kinds = zip(*(found.numbers for found in (first, *others)), strict=True)
    shingles, *rest = (array("q", chain(*kind)) for kind in kinds)
    return Fingerprint(first.digest, shingles, first.problem, len(contents), *rest)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
