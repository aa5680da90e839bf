"""Knows, from the record alone, the imported text that its own canon withholds."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from kbpublic.base.paths import fold, fold_text
from kbpublic.base.regex import regex
from kbpublic.canon.imports import Import
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.text import Text

_WORD = regex(r"[^\W_]+")
_RUN = 5
# So many shared pieces are no chance, however much else a file has.
_TELLING = 20


def pieces(text: str) -> set[str]:
    """The words of each line, and each run of five words, which outlasts a rewrapping."""
    lines = [_WORD.findall(line) for line in fold_text(text).split("\n")]
    words = [word for line in lines for word in line]
    runs = (words[at : at + _RUN] for at in range(len(words) - _RUN + 1))
    return {" ".join(piece) for piece in (*lines, *runs) if piece}


class Imported:
    """A root's imports, as they count for a slice. `addressee` is the root that it is for."""

    def __init__(self, imports: Iterable[Import] = (), addressee: str | None = None) -> None:
        self.all = [
            replace(each, withheld="") if each.for_group and each.root == addressee else each
            for each in imports
        ]
        self.private = [each for each in self.all if each.has_private_part]

    def withheld_at(self, path: str, content: str | bytes) -> Import | None:
        """The withheld import that has this path or these bytes."""
        found = self._withheld.get(fold(path))
        if found is None and self._withheld and isinstance(content, bytes):
            return self._withheld.get(hashlib.sha256(content).hexdigest())
        return found

    def shown_by(self, path: str, text: Text, is_page: bool) -> Import | None:
        """The import of which this text is a version that would show a private part."""
        if not self.private:
            return None
        own = pieces(text.content)
        if own.isdisjoint(self._private_pieces):
            return None
        if is_page:
            own = pieces(text.settled(hidden_edits).content)
        shared = Counter(at for piece in own for at in self._holders.get(piece, ()))
        for at in sorted(
            {at for piece in own & self._private_pieces for at in self._holders[piece]}
        ):
            has_most = 2 * shared[at] > len(self._pieces[at])
            is_telling = 2 * shared[at] > len(own) or shared[at] >= _TELLING
            if fold(path) == fold(self.private[at].path) or (has_most and is_telling):
                return self.private[at]
        return None

    @cached_property
    def _withheld(self) -> dict[str, Import]:
        withheld = (each for each in self.private if each.withheld)
        return {key: each for each in withheld for key in (fold(each.path), each.sha256) if key}

    @cached_property
    def _pieces(self) -> list[set[str]]:
        return [pieces(each.text) | pieces(each.earlier) for each in self.private]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for at, own in enumerate(self._pieces):
            for piece in own:
                holders[piece].append(at)
        return holders

    @cached_property
    def _private_pieces(self) -> set[str]:
        return set(self._holders).difference(*(pieces(each.public_text) for each in self.all))
