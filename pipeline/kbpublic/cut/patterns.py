"""Git's path patterns, relative to `knowledge/`, forgiving what people type."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, fold, nfc, parents
from kbpublic.base.regex import regex
from kbpublic.cut.typed_lines import meant_paths
from kbpublic.cut.zones import HARD_ZONES, SOFT_ZONES

# pathspec lets a pattern match everything below a folder, so that `!folder/` would bring back
# files that git keeps out. With this last segment on pattern and path, it matches one level only.
_END = "/\x01"
_PREFIX = regex(r"(?:\./|/)*knowledge/+|(?:\./)+")
_SITE = SITE_FOLDER.removeprefix(KNOWLEDGE)
_NOT_LITERAL = regex(r"[*?\[\\]")
_COMMENT = regex(r"\s#")
_MOST_COMMENT_STARTS = 8
_BACKSLASH_AS_SEPARATOR = regex(r"\\(?![ \[\]])|\\$")
# pathspec lacks these. Names are folded, so the letters are small.
_CLASSES = dict.fromkeys(("alpha", "lower", "upper"), "a-zа-яё") | {
    "alnum": "0-9a-zа-яё",
    "digit": "0-9",
    "xdigit": "0-9a-f",
    "space": " \t",
    "blank": " \t",
    "punct": "#-.:-@_`{-~!",
}
_POSIX_CLASS = regex(rf"\[:({'|'.join(_CLASSES)}):\]")


@dataclass(frozen=True)
class _Reading:
    regex: re.Pattern[str]
    folders_only: bool


@dataclass(frozen=True)
class Pattern:
    """`names`: what a match must be called, so that long lists stay quick. None with a wildcard."""

    typed: str
    line: int
    negated: bool
    repeats_zone: bool
    readings: tuple[_Reading, ...]
    names: frozenset[str] | None
    # The folder under `knowledge/` at which it starts.
    under: str = ""
    # What it may call the second folder of pages. The empty name starts a line inside that folder.
    beside: tuple[str, ...] = ()

    @property
    def may_be_comment(self) -> bool:
        return self.typed.startswith("#")

    def matches(self, name: str, is_folder: bool) -> bool:
        if not name.startswith(self.under):
            return False
        forms = {name.removeprefix(self.under), name}
        if self.beside and f"{name}/".startswith(_SITE):
            forms = {(start + name[len(_SITE) :]).rstrip("/") for start in self.beside} - {""}
        return any(
            (is_folder or not reading.folders_only) and reading.regex.search(form + _END)
            for form in forms
            for reading in self.readings
        )

    def covers(self, path: str) -> bool:
        """Whether it matches a canon path or a folder above it."""
        return any(self.matches(*level) for level in _levels(path))


def parse_pattern(
    typed: str,
    line: int = 0,
    *,
    opens: bool = False,
    anchored: bool = False,
    under: str = "",
    folder: str = KNOWLEDGE,
    beside: str = "",
    is_nested: bool = False,
) -> Pattern:
    """A line that withholds gets every reading it can have; one that `opens` gets a single one.

    In an `anchored` one, a bare name is one file, not that name in every folder. `folder` is the
    pages' own, which a line may start with, and so it may with `beside`, a second one. With
    `is_nested`, it holds a `knowledge/` of the owner's, which is then what a line means by that.
    """
    typed = nfc(typed).strip().strip("\u200b\ufeff")
    negated = typed.startswith("!")
    whole = fold(typed.removeprefix("!")).strip()
    text = whole
    if is_nested:
        text = re.sub(r"^[./\\]*(?=knowledge[/\\])", KNOWLEDGE, whole)
    if (opens or negated) and folder[:1] not in ("", "/"):
        text = re.sub(rf"^(?:\./|/)*{re.escape(fold(folder))}(?=.)", KNOWLEDGE, text)
    # A name can hold ` #` too, so any of them may be the one that starts the comment.
    starts = islice(_COMMENT.finditer(text), _MOST_COMMENT_STARTS)
    bare = [_unquoted(each) for each in (*(text[: start.start()] for start in starts), text)]
    usual = _forgiven(bare[0])
    repeats_zone = not under and f"{usual.strip('/')}/" in HARD_ZONES + SOFT_ZONES
    if repeats_zone or anchored or (opens and usual.endswith("/")):
        usual = "/" + usual.lstrip("/")
    spellings = {usual}
    if not (negated or opens or repeats_zone):
        spellings |= {whole, *map(_forgiven, bare), *map(_literal, (text, *bare))}
        if not whole.startswith("#"):
            meant = meant_paths(bare[0], fold(folder)) - {bare[0]}
            spellings |= {*map(_forgiven, meant), *map(_literal, meant)}
    readings = tuple(filter(None, map(_compile, sorted(spellings))))
    names = frozenset(spelling.rstrip("/").rpartition("/")[2] for spelling in spellings)
    is_literal = not any(map(_NOT_LITERAL.search, names))
    starts_at: tuple[str, ...] = ()
    if beside:
        names |= {_SITE.rstrip("/")}
        is_elsewhere = opens or bare[0].lstrip("./").startswith(KNOWLEDGE)
        starts_at = (fold(beside), *(() if is_elsewhere else ("", f"../{fold(beside)}")))
    return Pattern(
        typed,
        line,
        negated,
        repeats_zone,
        readings,
        names if is_literal else None,
        under,
        starts_at,
    )


def parse_patterns(
    text: str,
    *,
    opens: bool = False,
    anchored: bool = False,
    under: str = "",
    folder: str = KNOWLEDGE,
    beside: str = "",
    is_nested: bool = False,
) -> list[Pattern]:
    """A comment that spells out a name, as `#inbox.md` does, withholds that file. It opens none."""
    return [
        parse_pattern(
            line,
            number,
            opens=opens,
            anchored=anchored,
            under=under,
            folder=folder,
            beside=beside,
            is_nested=is_nested,
        )
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not (line.lstrip().startswith("#") and (opens or set(line) & set("*?")))
    ]


class PatternList:
    """The last matching line decides, and nothing under an excluded folder comes back."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.patterns = list(patterns)
        self._decided: dict[tuple[str, bool], Pattern | None] = {}
        self._by_name: dict[str | None, list[int]] = defaultdict(list)
        for index, pattern in enumerate(self.patterns):
            for name in pattern.names or (None,):
                self._by_name[name].append(index)

    def excluding(self, path: str) -> Pattern | None:
        for level in _levels(path) if self.patterns else ():
            if level not in self._decided:
                last = self._last_match(*level)
                self._decided[level] = last if last and not last.negated else None
            if pattern := self._decided[level]:
                return pattern
        return None

    def _last_match(self, path: str, is_folder: bool) -> Pattern | None:
        named = self._by_name.get(path.rpartition("/")[2], [])
        likely = (self.patterns[n] for n in sorted(named + self._by_name[None], reverse=True))
        return next((pattern for pattern in likely if pattern.matches(path, is_folder)), None)


def _levels(path: str) -> list[tuple[str, bool]]:
    if not path.startswith(KNOWLEDGE):
        return []
    name = fold(path.removeprefix(KNOWLEDGE))
    return [*((folder, True) for folder in parents(name)), (name, False)]


def _unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 2 and text[0] + text[-1] in ('""', "''", "``", "«»", "“”")
    return text[1:-1] if is_quoted else text


def _forgiven(text: str) -> str:
    return _anchored(_BACKSLASH_AS_SEPARATOR.sub("/", re.sub(r"^\\(?=[#!])", "", text)))


def _literal(text: str) -> str:
    return _anchored(re.sub(r"([\[\]])", r"\\\1", text.replace("\\", "/")))


def _anchored(pattern: str) -> str:
    pattern = re.sub("//+", "/", pattern)
    prefix = _PREFIX.match(pattern)
    return f"/{pattern[prefix.end() :] or '*'}" if prefix else pattern


def _compile(pattern: str) -> _Reading | None:
    # Slow to load, and many canons have no pattern.
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    body = _POSIX_CLASS.sub(lambda found: _CLASSES[found[1]], pattern).rstrip("/")
    if not body:
        return None
    if "/" not in body:
        body = f"**/{body}"
    if body.endswith("/**"):
        body += "/*"
    try:
        # `[[a]].md` is a fine pattern, and Python would print a warning about its expression.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            regex = GitIgnoreSpecPattern(f"/{body.lstrip('/')}{_END}").regex
    except (ValueError, re.error):
        return None
    return _Reading(regex, pattern.endswith("/")) if regex else None
