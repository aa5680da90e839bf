"""Finding a keyword first, so that no pattern has to scan the whole text."""

from collections.abc import Iterator


def lower_in_place(text: str) -> str:
    """Offsets stay as they are."""
    return text.replace("İ", "i").lower()  # The one letter whose lower case is longer.


def places(lowered: str, keyword: str) -> Iterator[int]:
    at = lowered.find(keyword)
    while at >= 0:
        yield at
        at = lowered.find(keyword, at + len(keyword))
