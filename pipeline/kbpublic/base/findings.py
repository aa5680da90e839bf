"""Something that the owner should know. A message never quotes a secret or withheld text."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Match:
    """The file that a copy came from."""

    root: str
    path: str
    words: int


@dataclass(frozen=True)
class Finding:
    """`passage` is a hash that names what was found, wherever in the file it moves."""

    rule: str
    severity: Severity
    root: str | None
    path: str | None
    line: int | None
    message: str
    end_line: int | None = None
    passage: str | None = None
    match: Match | None = None
    # The file as its owner knows it, where the layout has no `knowledge/`.
    name: str | None = None

    @property
    def file(self) -> str | None:
        return self.name or self.path

    def to_json(self) -> dict[str, object]:
        copy = {"end_line": self.end_line, "match": asdict(self.match)} if self.match else {}
        return {
            "rule": self.rule,
            "severity": self.severity,
            "root": self.root,
            "path": self.file,
            "line": self.line,
            "message": self.message,
            **copy,
        }


def warning(
    rule: str, root: str | None, path: str | None, message: str, line: int | None = None
) -> Finding:
    return Finding(rule, "warning", root, path, line, message)


def error(
    rule: str, root: str | None, path: str | None, message: str, line: int | None = None
) -> Finding:
    return Finding(rule, "error", root, path, line, message)


def blocks(findings: Iterable[Finding], strict: bool = False) -> bool:
    return any(strict or finding.severity == "error" for finding in findings)


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    """Errors first, then by rule and place, without repeats."""
    return sorted(
        dict.fromkeys(findings),
        key=lambda f: (f.severity, f.rule, f.root or "", f.path or "", f.line or 0, f.message),
    )
