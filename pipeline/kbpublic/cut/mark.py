"""«НЕ ПУБЛИКОВАТЬ» and "DO NOT PUBLISH": a mark near the top, ordinary words elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbpublic.base.paths import nfc
from kbpublic.base.regex import regex
from kbpublic.cut.marker import code_spans_of_line
from kbpublic.cut.marker_words import is_only_a_ban
from kbpublic.markdown.front_matter import find_block

LINES_AFTER_FIRST = 10

_GAP = r"(?:[\s>*_~\-\u00ad\u200b-\u200d\u2060\ufeff]|&nbsp;|</?\w{1,6}>)*+"
# A Latin letter can stand in for its Cyrillic twin.
_SPELLINGS = (
    ("[нh]", "[еe]", "п", "[уy]", *"бли", "[кk]", "[оo]", "[вb]", "[аa]", "[тt]", "ь"),
    tuple("donotpublish"),
)
# A gap holds tags. To start again inside each of a run of them would take quadratic time.
_NO_TAG_END = r"(?!_{0,5}>)"
_PHRASE = regex(
    rf"(?<![^\W\d_])(?=[нhd]{_NO_TAG_END})"
    rf"(?:{'|'.join(_GAP.join(letters) for letters in _SPELLINGS)})(?![^\W\d_])",
    re.IGNORECASE,
)
# Part of both phrases, and ten times quicker to look for: the engine skips to its first letter.
_SIGN_OF_PHRASE = regex(rf"[бБbB]{_NO_TAG_END}(?i:{_GAP}[лl]{_GAP}[иi]{_GAP}[кks]{_GAP}[оoh])")
_ORNAMENT = regex(
    r"(?:</?\w[^<>]*+>|\[![a-z]+\]|\[[ x]\]|:[a-z_]+:|&#?\w+;|\d+[.)]|\d\ufe0f?\u20e3|ℹ|[\W_])*+",
    re.IGNORECASE,
)
QUOTED = regex(r"""«[^«»]*+»|"[^"]*+"|[“„][^“”„]*+[”“]|(?<!\w)['‘][^'‘’]*+['’](?!\w)""")
_TAG = regex(r"</?\w[^<>]*+>")
_YAML_QUOTES = regex(r"""(?:^|(?<=[:\[,-]))\s*["']|["']\s*(?=$|[,\]#])""")
_FENCE = regex(r"[\s>]*(?:```|~~~)")
_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Marks:
    """`line` withholds the file. `too_low` are lines that look like a mark and are not one."""

    line: int | None = None
    too_low: tuple[int, ...] = ()


def find_marks(text: str) -> Marks:
    text = nfc(text)
    if not (_SIGN_OF_PHRASE.search(text) and _PHRASE.search(text)):
        return Marks()
    lines = text.split("\n")
    front = find_block(text)
    body = text.count("\n", 0, front.end) if front and front.closed else 0
    near_top: set[int] = set()
    first_lines: set[int] = set()
    for window in _windows(text, lines, body):
        first_lines.update(window[:1])
        near_top.update(window)

    too_low = []
    in_fence = False
    for index, line in enumerate(lines):
        in_fence ^= index >= body and bool(_FENCE.match(line))
        # Rewrapping can put a line end between the words.
        wrapped = f"{line} {lines[index + 1]}" if index + 1 < len(lines) else line
        phrase = _PHRASE.search(wrapped)
        if phrase is None or phrase.start() >= len(line):
            continue
        line = wrapped if phrase.end() > len(line) else line
        shouted = not in_fence and _is_shouted(
            _YAML_QUOTES.sub(" ", line) if index < body else line
        )
        if index in first_lines or (index in near_top and (shouted or _opens(line))):
            return Marks(index + 1)
        if shouted and index < body:
            return Marks(index + 1)
        if shouted or (not in_fence and line.startswith("#") and is_only_a_ban(_unquoted(line))):
            too_low.append(index + 1)
    return Marks(None, tuple(too_low))


def top_lines(text: str, lines: list[str], body: int) -> set[int]:
    """The indexes of the lines near the top. `body` is the first one after the front matter."""
    return {index for window in _windows(text, lines, body) for index in window}


def _windows(text: str, lines: list[str], body: int) -> Iterator[list[int]]:
    """The top of the file, of its body, and of its body as it reads without comments."""
    uncommented = _COMMENT.sub(lambda comment: "\0\n" * comment[0].count("\n") + "\0", text)
    visible = [
        index
        for index, line in enumerate(uncommented.split("\n"))
        if index >= body and ("\0" not in line or line.strip("\0 \t"))
    ]
    for indexes in (range(len(lines)), range(body, len(lines)), visible):
        first = next(
            (n for n, i in enumerate(indexes) if lines[i].strip().strip("\u200b\ufeff")), 0
        )
        yield list(indexes[first : first + 1 + LINES_AFTER_FIRST])


def _unquoted(line: str) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in code_spans_of_line(line, 0, len(line)):
        pieces += (line[position:start], " quoted ")
        position = end
    return QUOTED.sub(" quoted ", _TAG.sub(" ", "".join(pieces) + line[position:]))


def _opens(line: str) -> bool:
    """A line that starts by quoting the phrase and goes on talks about the mark."""
    if _PHRASE.match(_after_ornament(_unquoted(line))):
        return True
    rest = _after_ornament(line)
    phrase = _PHRASE.match(rest)
    return phrase is not None and not _after_ornament(rest[phrase.end() :])


def _after_ornament(line: str) -> str:
    ornament = _ORNAMENT.match(line)
    return line[ornament.end() :] if ornament else line


def _is_shouted(line: str) -> bool:
    phrases = _PHRASE.finditer(_unquoted(line))
    return any(phrase[0].replace("&nbsp;", "").isupper() for phrase in phrases)
