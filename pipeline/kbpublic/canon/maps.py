"""The primary's `left => right` files: the scope map, its aliases and the roots registry."""

from dataclasses import dataclass

from kbpublic.base.decoding import decode
from kbpublic.base.errors import UnreadableError
from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, fold, nfc
from kbpublic.base.regex import regex
from kbpublic.canon.resolver import Canons

REGISTRY_FILE = "knowledge/work/local/knowledge-roots-index-v1.md"

_ARROW = regex(r"=>|⇒")
_BULLET = regex(r"^[-*+]\s+")
_NAME = regex(r"\w[\w.-]*")
_QUOTES = "`\"'“”«»"


@dataclass(frozen=True)
class Mapping:
    left: str
    right: str
    line: int


@dataclass(frozen=True)
class MapFile:
    """These files lie in a zone and are only hints, so a bad one warns and stops nothing."""

    path: str
    mappings: tuple[Mapping, ...] = ()
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Hint:
    """A registry line. `path` starts with `knowledge/`, and ends with `/` for a prefix."""

    path: str
    root: str
    line: int

    def covers(self, path: str) -> bool:
        own, other = fold(self.path), fold(path)
        return other.startswith(own) if own.endswith("/") else other == own


def parse_mappings(text: str) -> tuple[Mapping, ...]:
    mappings = []
    for number, line in enumerate(text.split("\n"), 1):
        sides = _ARROW.split(_BULLET.sub("", line.strip()))
        if len(sides) != 2 or sides[0].startswith("#"):
            continue
        left, right = (side.strip().strip(_QUOTES) for side in (sides[0], sides[1].split("#")[0]))
        # Prose that explains the format quotes it in backticks, or has more words on the right.
        if left and "`" not in left and _NAME.fullmatch(right):
            mappings.append(Mapping(nfc(left).replace("\\", "/"), right, number))
    return tuple(mappings)


def read_map(canons: Canons, path: str) -> MapFile:
    path = _under_knowledge(path)
    primary = canons.primary
    entry = primary.source.find(path)
    if entry is None:
        return MapFile(path)
    try:
        text = decode(primary.source.read(entry), primary.encoding)
    except UnreadableError as problem:
        skipped = warning(
            "unreadable", primary.id, entry.path, f"Skipped: {problem}.", problem.line
        )
        return MapFile(entry.path, findings=(skipped,))
    return MapFile(entry.path, parse_mappings(text))


def registry_hints(canons: Canons) -> list[Hint]:
    return [
        Hint(
            _under_knowledge(mapping.left),
            canons.primary.id if mapping.right.casefold() == "user" else mapping.right.casefold(),
            mapping.line,
        )
        for mapping in read_map(canons, REGISTRY_FILE).mappings
    ]


def scope_of(canons: Canons, workspace: str) -> str | None:
    here = _segments(workspace)
    matches = [
        (len(prefix), mapping.right)
        for mapping in read_map(canons, canons.config.scope_map).mappings
        if here[: len(prefix := _segments(mapping.left))] == prefix
    ]
    scope = max(matches, key=lambda match: match[0])[1] if matches else canons.config.default_scope
    aliases = read_map(canons, canons.config.scope_aliases).mappings
    return next((a.right for a in aliases if scope and fold(a.left) == fold(scope)), scope)


def _segments(path: str) -> list[str]:
    return [part for part in fold(path).replace("\\", "/").split("/") if part not in ("", ".")]


def _under_knowledge(path: str) -> str:
    path = path.replace("\\", "/").removeprefix("./").lstrip("/")
    return KNOWLEDGE + (path[len(KNOWLEDGE) :] if fold(path).startswith(KNOWLEDGE) else path)
