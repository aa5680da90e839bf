"""What a detector finds in a text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Hit:
    """`start` and `end` are offsets in the text. `passage` identifies the hit and is never printed.

    `what` is safe to print, as in "a GitHub token". A `doubtful` hit only ever warns. `core` is
    the part that gives something away, where that is less than the passage.
    """

    start: int
    end: int
    passage: str = field(repr=False)
    what: str
    doubtful: bool = False
    core: str = field(default="", repr=False)
