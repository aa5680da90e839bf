"""Bounded answers: how much each level of detail gives, and cursors to the rest."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from kbpublic.base.errors import InputError
from kbpublic.base.regex import regex

Detail = Literal["summary", "standard", "full"]

_CURSOR = regex(r"([0-9]{1,12})-([0-9a-f]{12})")


@dataclass(frozen=True)
class Window:
    """A part of `total` things. `fingerprint` ties its cursor to that very list."""

    start: int
    end: int
    total: int
    fingerprint: str

    def to_json(self) -> dict[str, object]:
        remaining = self.total - self.end
        return {
            "truncated": remaining > 0,
            "returned": self.end - self.start,
            "remaining": remaining,
            "next_cursor": f"{self.end}-{self.fingerprint}" if remaining else None,
        }


def window(total: int, size: int, cursor: str | None, identity: object) -> Window:
    """`identity`: whatever must stay the same for a cursor to skip and repeat nothing."""
    fingerprint = hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]
    start = 0
    if cursor:
        given = _CURSOR.fullmatch(cursor)
        if not given or given[2] != fingerprint or int(given[1]) > total:
            raise InputError(
                "The cursor is from another request, or the results have changed since. "
                "Ask again without it."
            )
        start = int(given[1])
    return Window(start, min(total, start + size), total, fingerprint)
