"""Finds what a slice would bring back. The mirror is the memory, since a clone may have none."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kbpublic.base.paths import is_markdown
from kbpublic.publish.addresses import wishes
from kbpublic.publish.branch import Branch
from kbpublic.publish.stops import OVERWRITE, Stop
from kbpublic.slice.manifest import path_hash
from kbpublic.slice.model import Slice

_RUN = 6
_WORD = re.compile(r"\w+")


class Piece(NamedTuple):
    """A run of words, which counts in any file; or a file itself, a short line or binary data."""

    path: str
    text: str


@dataclass
class Withdrawal:
    """When the mirror last lost a piece, in how many commits it did, and from which files."""

    time: int = 0
    count: int = 0
    paths: set[str] = field(default_factory=set)


# Given withdrawn pieces and the paths that have them now: those that were put back on purpose.
Restored = Callable[[Mapping[Piece, Withdrawal], Collection[str]], set[Piece]]


def pieces(path: str, content: bytes, unless_in: bytes | None = None) -> set[Piece]:
    """Splits a file, or only the lines that another version of it lacks."""
    found = {Piece(path, "")} if unless_in is None else set()
    if b"\0" in content:
        return found | {Piece(path, hashlib.sha256(content).hexdigest())}
    for line in set(content.splitlines()).difference((unless_in or b"").splitlines()):
        words = _WORD.findall(line.decode("utf-8", "replace"))
        if 0 < len(words) < _RUN:
            found.add(Piece(path, " ".join(words)))
        found.update(Piece("", " ".join(words[n : n + _RUN])) for n in range(len(words) - _RUN + 1))
    return found


def retracted_stop(branch: Branch, published: Mapping[str, bytes], public: Slice) -> Iterator[Stop]:
    """Knows a retracted file by its path, or under another name by most of its content."""
    coming = {p: f.content for p, f in public.files.items() if f.content != published.get(p)}
    same = {path for path in coming.keys() - published if path_hash(path) in branch.retracted}
    asked = wishes(map(public.files.__getitem__, coming), public) if branch.retracted else ()
    if paths := sorted({wish.page for wish in asked if wish.places & branch.retracted} - same):
        message = (
            "Their front matter names an address that was taken off the mirror with `kbpublic "
            f"retract`. Remove it in the canon, or publish it again with {OVERWRITE}."
        )
        yield Stop("revived", message, paths, OVERWRITE)
    if paths := sorted(same.union(_renamed(branch, published, coming))):
        message = (
            "These were taken off the mirror with `kbpublic retract`. Withhold or delete them in "
            f"the canon, or publish them again with {OVERWRITE}."
        )
        yield Stop("revived", message, paths, OVERWRITE)


def _renamed(
    branch: Branch, published: Mapping[str, bytes], coming: Mapping[str, bytes]
) -> Iterator[str]:
    gone = [
        _telling(branch.blob(loss.old))
        for loss in (branch.losses() if coming and branch.retracted else ())
        if loss.new is None and path_hash(loss.path) in branch.retracted
    ]
    for content in published.values() if gone else ():
        still_public = _telling(content)
        gone = [each - still_public for each in gone]
    for path, content in coming.items() if any(gone) else ():
        held = _telling(content)
        if any(2 * len(each & held) > len(each) for each in gone):
            yield path


def _telling(content: bytes) -> set[Piece]:
    """The pieces that tell a file under any name: runs of words, or the hash of binary data."""
    return {p for p in pieces("any", content) if not p.path or (p.text and b"\0" in content)}


def revived_stop(
    branch: Branch,
    published: Mapping[str, bytes],
    public: Slice,
    restored: Restored | None,
    told: Collection[str],
) -> Iterator[Stop]:
    """`told` are the paths that another stop names already."""
    coming = {
        path: pieces(path, file.content, published.get(path))
        for path, file in sorted(public.files.items())
        if branch.manifest and path not in told and file.content != published.get(path)
    }
    withdrawn = _withdrawals(branch, coming)
    for path, content in published.items() if withdrawn else ():
        for piece in pieces(path, content) & withdrawn.keys():
            del withdrawn[piece]
    if withdrawn and restored:
        for piece in restored(withdrawn, _holding(coming, withdrawn)):
            del withdrawn[piece]
    if paths := _holding(coming, withdrawn):
        message = (
            "These would bring back a page or text that was withdrawn from the mirror, and the "
            "canon's history does not show that it was restored since. Pull the canons and check "
            f"out the newest branch, or publish it again with {OVERWRITE}."
        )
        yield Stop("revived", message, paths, OVERWRITE)


def _holding(coming: Mapping[str, set[Piece]], wanted: Iterable[Piece]) -> list[str]:
    among = set(wanted)
    return [path for path, found in coming.items() if not found.isdisjoint(among)]


def _withdrawals(branch: Branch, coming: Mapping[str, set[Piece]]) -> dict[Piece, Withdrawal]:
    wanted = {piece for found in coming.values() for piece in found}
    withdrawn: dict[Piece, Withdrawal] = {}
    for loss in branch.losses() if wanted else ():
        if is_markdown(loss.path) or loss.path in coming:
            old, new = branch.blob(loss.old), branch.blob(loss.new) if loss.new else None
            lost = pieces(loss.path, old, new) & wanted
            # The rest of an edited line is still there.
            for piece in lost - pieces(loss.path, new) if lost and new else lost:
                withdrawal = withdrawn.setdefault(piece, Withdrawal())
                withdrawal.time = max(withdrawal.time, loss.time)
                withdrawal.count += 1
                withdrawal.paths.add(loss.path)
    return withdrawn
