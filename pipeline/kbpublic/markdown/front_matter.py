"""Front matter, read strictly: a block that could hide `publish: false` is an error."""

import re
from dataclasses import dataclass, field
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from kbpublic import limits
from kbpublic.errors import UnreadableError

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
    return block if opens_with_key or telling.search(inside.split("```")[0]) else None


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
                "is not valid YAML; put a value that holds `:`, `#` or brackets in quotes",
                mark.line if mark else 0,
            ) from None
        if meta is not None and not isinstance(meta, dict):
            raise self._broken("is not a list of `key: value` lines; correct or remove it", 0)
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
