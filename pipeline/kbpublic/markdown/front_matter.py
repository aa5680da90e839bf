"""Reads YAML and TOML front matter. A block that could hide `publish: false` is an error."""

import re
import tomllib
from dataclasses import dataclass, field
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from kbpublic.base import limits
from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex

PRIVACY_KEYS = "contour|draft|private|publish|published|public|черновик|публиковать"

_OPENING = regex(r"\s*^---+[^\S\n]*(?:yaml[^\S\n]*)?\n", re.MULTILINE)
_CLOSING = regex(r"^(?:---+|\.\.\.)[^\S\n]*$\n?", re.MULTILINE)
# YAML is often pasted between the rules with its own `---`, or with its code fence.
_DOUBLED_OPENING = regex(r"---[^\S\n]*\n((?:(?!---|```).+\n){1,99}+)(?=---)")
_ONE_FENCE = regex(r"```\w*\n[^`]*+```\s*")
_KEY_LINE = regex(r"""(?:#.*\n)*[ \t]*["']?\w[\w.-]*(?: \w+){0,2}["']? ?:(?:\s|$)""")
_KEY = r"""^[ \t{]*["']?(%s)["']?[ \t]*[:=]"""
_KNOWN_KEY = regex(_KEY % f"{PRIVACY_KEYS}|title|tags|date", re.I | re.M)
_PRIVACY_KEY = regex(_KEY % PRIVACY_KEYS, re.I | re.M)
_HEADING = regex(r"[ \t]*\n\s*+#{1,6} |#{1,6} .*\n[ \t]*\n")
_UNSPACED_FLAG = regex(rf"^({PRIVACY_KEYS})[ \t]*(?::(?=\S)|:[^\S \n]+|=)", re.I | re.M)
_TOML_BLOCK = regex(r"\s*+\+\+\+[ \t]*\n(.*?)(?:^(\+{3,}[ \t]*\n?)|\Z)", re.DOTALL | re.M)
_TOML_KEY = regex(r"""\A\s*+\Z|^[ \t]*+[\w."'-]++[ \t]*=""", re.M)
_TOML_FLAG = regex(_PRIVACY_KEY.pattern + r"""[ \t]*["']*([^"'#\n]*)""", re.I | re.M)
_LOADER: type[yaml.BaseLoader] = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_DEPTH = 50


@dataclass(frozen=True)
class Block:
    """Where the YAML or TOML lies in a page. `end` is where the body starts."""

    source: slice
    end: int
    closed: bool
    fence: str = "---"


@dataclass(frozen=True)
class FrontMatter:
    """Every scalar in `meta` is a string, so `012` and `no` stay as typed."""

    meta: dict[str, Any] = field(default_factory=dict)
    end: int = 0

    def get(self, key: str) -> Any:
        return next((value for name, value in self.meta.items() if name.lower() == key), None)


def find_block(text: str) -> Block | None:
    """None for a page without front matter, also one that merely opens with a rule."""
    if toml := _TOML_BLOCK.match(text):
        block = Block(slice(*toml.span(1)), toml.end(), bool(toml[2]), "+++")
        has_keys = block.closed and _TOML_KEY.search(toml[1])
        inside = toml[1] if block.closed else _top(toml[1]).split("```")[0]
        return block if has_keys or _PRIVACY_KEY.search(inside) else None
    opening = _OPENING.match(text)
    if not opening:
        return None
    start = opening.end()
    if (doubled := _DOUBLED_OPENING.match(text, start)) and _PRIVACY_KEY.search(doubled[1]):
        start = doubled.start(1)
    closing = _CLOSING.search(text, start)
    if closing:
        block = Block(slice(start, closing.start()), closing.end(), closed=True)
        inside = text[start : closing.start()]
    else:
        block = Block(slice(start, None), len(text), closed=False)
        inside = _top(text[start:])
    opens_with_key = _KEY_LINE.match(inside)
    # Under a rule and a heading, a `Date:` line is the page's own text.
    telling = _PRIVACY_KEY if _HEADING.match(inside) else _KNOWN_KEY
    outside_code = inside if closing and _ONE_FENCE.fullmatch(inside) else inside.split("```")[0]
    return block if opens_with_key or telling.search(outside_code) else None


def _top(unclosed: str) -> str:
    return "\n".join(unclosed[: limits.FRONT_MATTER_BYTES].split("\n", 20)[:20])


def body_start(text: str) -> int:
    block = find_block(text)
    return block.end if block and block.closed else 0


def front_source(text: str) -> str:
    """Unread, for a quick look whether it can hold a key."""
    block = find_block(text)
    return text[block.source] if block else ""


def key_line(text: str, key: str) -> int:
    """The line of a key in the front matter, or 1."""
    place = re.search(rf"""^[^\w\n]*{re.escape(key)}["']?\s*[:=]""", text, re.I | re.M)
    return text.count("\n", 0, place.start()) + 1 if place else 1


def read_front_matter(text: str) -> FrontMatter:
    block = find_block(text)
    if block is None:
        return FrontMatter()
    first_line = text.count("\n", 0, block.source.start)
    if not block.closed:
        raise UnreadableError(
            f"its front matter is not closed; end it with a `{block.fence}` line", first_line
        )
    source = text[block.source]
    if block.fence == "+++":
        return FrontMatter(_read_toml(source), block.end)
    if len(source.encode()) > limits.FRONT_MATTER_BYTES:
        raise UnreadableError(
            "its front matter is over the limit of 64 KB; move the text into the page", first_line
        )
    meta, _ = frontmatter.parse(f"---\n{source}---\n", handler=_StrictHandler(first_line))
    return FrontMatter(dict(meta), block.end)


def _read_toml(source: str) -> dict[str, Any]:
    """Reads a block with a mistake line by line. A privacy flag counts on any line, as typed."""
    lines = reversed(source[: limits.FRONT_MATTER_BYTES].split("\n"))  # The first of two wins.
    meta = _toml(source) or {key: value for line in lines for key, value in _toml(line).items()}
    flags: dict[str, list[str]] = {}
    for key, value in _TOML_FLAG.findall(source):
        flags.setdefault(key, []).append(value)
    return meta | flags


def _toml(source: str) -> Any:
    # How deep tomllib can go depends on the caller's stack, and the result must not.
    if len(source) > limits.FRONT_MATTER_BYTES or sum(map(source.count, "[{.")) > 2 * _MAX_DEPTH:
        return {}
    try:
        return _as_strings(tomllib.loads(source))
    except ValueError:
        return {}


def _as_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_strings(each) for key, each in value.items()}
    return list(map(_as_strings, value)) if isinstance(value, list) else str(value)


def _likely_fix(source: str) -> str:
    if source.startswith("```"):
        return "remove the code fence around it"
    if ":\u00a0" in source:
        return "replace the no-break space after `:` with a plain one"
    if re.search(r"^ *\t", source, re.MULTILINE):
        return "indent with spaces, not tabs"
    return "put a space after each key's `:`, and quotes around a value with `:`, `#` or brackets"


class _StrictHandler(YAMLHandler):
    """python-frontmatter alone takes the last of repeated keys and expands aliases."""

    def __init__(self, first_line: int) -> None:
        super().__init__()
        self._first_line = first_line

    def load(self, fm: str, **kwargs: object) -> Any:
        source = _UNSPACED_FLAG.sub(r"\1: ", fm.removeprefix("\n"))
        try:
            self._check_events(source)
            meta = yaml.load(source, Loader=_LOADER)
        except yaml.YAMLError as problem:
            mark = getattr(problem, "problem_mark", None)
            raise self._broken(
                f"is not valid YAML; {_likely_fix(source)}", mark.line if mark else 0
            ) from None
        if meta is not None and not isinstance(meta, dict):
            raise self._broken(f"is not a list of `key: value` lines; {_likely_fix(source)}", 0)
        return meta or {}

    def _check_events(self, source: str) -> None:
        # For each open collection: the keys seen (None in a list), and how many nodes it has.
        keys: list[set[str] | None] = []
        counts: list[int] = []
        for event in yaml.parse(source, Loader=_LOADER):
            line = event.start_mark.line if event.start_mark else 0
            if isinstance(event, yaml.AliasEvent):
                raise self._broken("uses a YAML alias; write the value out, or quote it", line)
            if isinstance(event, yaml.CollectionEndEvent):
                keys.pop()
                counts.pop()
            elif isinstance(event, yaml.NodeEvent) and keys:
                seen = keys[-1]
                if seen is not None and counts[-1] % 2 == 0 and isinstance(event, yaml.ScalarEvent):
                    if event.value.lower() in seen:
                        raise self._broken("repeats a key; keep one of the two", line)
                    seen.add(event.value.lower())
                counts[-1] += 1
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(set() if isinstance(event, yaml.MappingStartEvent) else None)
                counts.append(0)
                if len(keys) > _MAX_DEPTH:
                    raise self._broken(f"is nested over {_MAX_DEPTH} deep; flatten it", line)

    def _broken(self, problem: str, line: int) -> UnreadableError:
        return UnreadableError(f"its front matter {problem}", self._first_line + line + 1)
