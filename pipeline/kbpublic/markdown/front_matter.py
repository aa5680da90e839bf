"""Front matter, read strictly: a block that could hide `publish: false` is an error."""

import re
from dataclasses import dataclass, field
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from kbpublic.base import limits
from kbpublic.base.errors import UnreadableError

PRIVACY_KEYS = (
    "contour",
    "draft",
    "private",
    "publish",
    "published",
    "public",
    "черновик",
    "публиковать",
)

_OPENING = re.compile(r"\s*^---+[^\S\n]*(?:yaml[^\S\n]*)?\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[^\S\n]*$\n?", re.MULTILINE)
# YAML is often pasted between the rules with its own `---`, or with its code fence.
_DOUBLED_OPENING = re.compile(r"---[^\S\n]*\n((?:(?!---|```).+\n){1,99}+)(?=---)")
_ONE_FENCE = re.compile(r"```\w*\n[^`]*+```\s*")
_KEY_LINE = re.compile(r"""(?:#.*\n)*[ \t]*["']?\w[\w.-]*(?: \w+){0,2}["']? ?:(?:\s|$)""")
_KNOWN_KEYS = "|".join((*PRIVACY_KEYS, "title", "tags", "date"))
_KNOWN_KEY = re.compile(rf"""^[ \t{{]*["']?(?:{_KNOWN_KEYS})["']?[ \t]*[:=]""", re.I | re.M)
_PRIVACY_KEY = re.compile(
    rf"""^[ \t{{]*["']?(?:{"|".join(PRIVACY_KEYS)})["']?[ \t]*[:=]""", re.I | re.M
)
_HEADING = re.compile(r"[ \t]*\n\s*+#{1,6} |#{1,6} .*\n[ \t]*\n")
_UNSPACED_FLAG = re.compile(
    rf"^({'|'.join(PRIVACY_KEYS)})[ \t]*(?::(?=\S)|:[^\S \n]+|=)", re.I | re.M
)
_LOADER: type[yaml.BaseLoader] = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_DEPTH = 50


@dataclass(frozen=True)
class Block:
    """Where the YAML lies in a page. `end` is where the body starts."""

    yaml_start: int
    yaml_end: int
    end: int
    closed: bool


@dataclass(frozen=True)
class FrontMatter:
    """Every scalar in `meta` is a string, so `012` and `no` stay as typed."""

    meta: dict[str, Any] = field(default_factory=dict)
    end: int = 0

    def get(self, key: str) -> Any:
        return next((value for name, value in self.meta.items() if name.lower() == key), None)


def find_block(text: str) -> Block | None:
    """None for a page without front matter, also one that merely opens with a rule."""
    opening = _OPENING.match(text)
    if not opening:
        return None
    start = opening.end()
    if (doubled := _DOUBLED_OPENING.match(text, start)) and _PRIVACY_KEY.search(doubled[1]):
        start = doubled.start(1)
    closing = _CLOSING.search(text, start)
    if closing:
        block = Block(start, closing.start(), closing.end(), closed=True)
        inside = text[start : closing.start()]
    else:
        block = Block(start, len(text), len(text), closed=False)
        inside = "\n".join(text[start : start + limits.FRONT_MATTER_BYTES].split("\n", 20)[:20])
    opens_with_key = _KEY_LINE.match(inside)
    # Under a rule and a heading, a `Date:` line is the page's own text.
    telling = _PRIVACY_KEY if _HEADING.match(inside) else _KNOWN_KEY
    outside_code = inside if closing and _ONE_FENCE.fullmatch(inside) else inside.split("```")[0]
    return block if opens_with_key or telling.search(outside_code) else None


def read_front_matter(text: str) -> FrontMatter:
    block = find_block(text)
    if block is None:
        return FrontMatter()
    first_line = text.count("\n", 0, block.yaml_start)
    if not block.closed:
        raise UnreadableError(
            "its front matter is not closed; end it with a `---` line", first_line
        )
    source = text[block.yaml_start : block.yaml_end]
    if len(source.encode()) > limits.FRONT_MATTER_BYTES:
        raise UnreadableError(
            "its front matter is over the limit of 64 KB; move the text into the page", first_line
        )
    meta, _ = frontmatter.parse(f"---\n{source}---\n", handler=_StrictHandler(first_line))
    return FrontMatter(dict(meta), block.end)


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
