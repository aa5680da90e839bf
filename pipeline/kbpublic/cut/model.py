"""What a cut gives: the slice, and the private account of how it came about."""

from dataclasses import dataclass

from kbpublic.base.findings import Finding
from kbpublic.cut.candidate import Candidate, Decision
from kbpublic.cut.text import Text
from kbpublic.slice.model import Slice, encoded


@dataclass(frozen=True)
class Shipped:
    """One root's version of a path, as it would be public."""

    file: Candidate
    content: Text | bytes

    def encoded(self) -> bytes:
        return encoded(self.content.content) if isinstance(self.content, Text) else self.content


@dataclass(frozen=True)
class Cut:
    public: Slice
    shipped: dict[str, Shipped]
    decisions: dict[Candidate, Decision]
    findings: list[Finding]

    @property
    def public_paths(self) -> set[str]:
        """Also those of the pages that a quick cut skipped."""
        decided = self.decisions.items()
        return {file.public_path for file, made in decided if made.verdict != "withhold"}

    @property
    def withheld(self) -> list[Candidate]:
        return [file for file, made in self.decisions.items() if made.verdict == "withhold"]
