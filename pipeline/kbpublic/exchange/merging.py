"""Merges a source's changes into the owner's text, or names his lines that conflict."""

from difflib import SequenceMatcher

from kbpublic.base.git.merging import merged_both_ways

Lines = tuple[int, int]


def merge(ours: str, base: str, theirs: str) -> tuple[str, list[Lines]]:
    """The merged text counts only where the list of conflicts is empty."""
    # Editors add and drop the last line end on their own.
    own, old, new = (text.removesuffix("\n") + "\n" for text in (ours, base, theirs))
    if new in (old, own):
        return ours, []
    if own == old:
        return theirs, []
    for_us, for_them = merged_both_ways(own, old, new)
    merged = for_us.split("\n")
    places = SequenceMatcher(None, merged, own.split("\n"), autojunk=False).get_opcodes()

    def own_line(at: int) -> int:
        _, start, _, own_start, own_end = next(place for place in places if at < place[2])
        return max(1, min(own_start + at - start + 1, own_end, own.count("\n")))

    differences = SequenceMatcher(None, merged, for_them.split("\n"), autojunk=False).get_opcodes()
    last = len(merged) - 1
    return for_us, [
        (own_line(min(start, last)), own_line(min(max(start, end - 1), last)))
        for kind, start, end, *_ in differences
        if kind != "equal"
    ]
