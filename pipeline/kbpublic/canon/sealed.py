"""A root that is mounted as a fingerprint file, and so has no files to read."""

from pathlib import Path

from kbpublic.base.errors import UnreadableError
from kbpublic.canon.source import Entry, Source

# With a NUL, git takes the file for binary and never converts its line ends.
SIGNATURE = b"kbpublic fingerprints\0"


class Sealed(Source):
    """Only the guard opens it. To every other reader it is empty."""

    def __init__(self, file: Path) -> None:
        self.label = str(file)

    @property
    def entries(self) -> list[Entry]:
        return []

    @property
    def ignored(self) -> frozenset[str]:
        return frozenset()

    def _bytes(self, entry: Entry) -> bytes:
        raise UnreadableError("a fingerprint file holds no text")


def has_signature(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(SIGNATURE)) == SIGNATURE
