"""The places where a sign of privacy counts, and the search of them."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, for_each_path, nfc
from kbpublic.base.regex import regex
from kbpublic.cut import flags
from kbpublic.cut.mark import top_lines
from kbpublic.cut.marker import find_bans
from kbpublic.cut.signs.fields import has_private_tag, refusing_key
from kbpublic.cut.signs.phrases import is_label, likely_phrases, names_private, says_private
from kbpublic.cut.signs.words import CONFLICTS, COPIES
from kbpublic.cut.spelling import WORD, letters
from kbpublic.cut.zones import zone_of
from kbpublic.markdown.front_matter import body_start

_LONGEST_LINE = 2000
_MOST_LINES = 300
_FENCE = regex(r"[\s>]*(?:```|~~~)")
_RULE = regex(r"\s*(?:--|\+\+|[—–]\W*$|[<=>]{7}|\{\s*$)")
_FIELD = regex(r"""\s*["']?[\w-]+["']? ?[:=]""")
_HALF_A_FIELD = regex(r"\w[^:]*+(?:: *+\w{0,4})?")
_ITEM = regex(r"\s*-\s|\s+\S")
_COPY_NUMBER = regex(r"(?<=[^\W\d])\d+$")


@dataclass(frozen=True)
class Sign:
    """`what` never quotes the page. A `contrary` one is a flag that `publish: true` contradicts."""

    what: str
    line: int | None = None
    contrary: bool = False


@dataclass(frozen=True)
class Line:
    """`under` opens the list that the line is an item of."""

    number: int
    text: str
    following: str
    under: str
    in_front_matter: bool
    like_front_matter: bool


@for_each_path
def signs_in_path(path: str) -> tuple[Sign, ...]:
    return tuple(_path_signs(path))


def _path_signs(path: str) -> Iterator[Sign]:
    *folders, name = path.removeprefix(SITE_FOLDER).removeprefix(KNOWLEDGE).split("/")
    if any(map(_names_private, (*folders, posixpath.splitext(name)[0]))):
        yield Sign("its name, or its folder's, says that it is private")
    # A whole canon can have been pasted inside this one.
    plain = f"/{KNOWLEDGE}{''.join(f'{_original(folder)}/' for folder in folders)}{name}"
    zone = zone_of(KNOWLEDGE + plain.rpartition(f"/{KNOWLEDGE}")[2])
    if zone not in (None, zone_of(path)):
        yield Sign(f"its folder looks like a copy of the private zone {zone}")


def signs_in_text(text: str, with_fields: bool) -> tuple[Sign, ...]:
    """Fields count in pages and documents. In data, `"private": true` is about something else."""
    return _signs(tuple(_top(nfc(text))), with_fields)


def ban_further_down(text: str) -> int | None:
    """Finds a comment such as `<!-- private -->` that is no sign for the whole page."""
    for start in find_bans(text):
        line = text.count("\n", 0, start) + 1
        if all(sign.line != line for sign in signs_in_text(text, with_fields=True)):
            return start
    return None


def _signs(top: tuple[Line, ...], with_fields: bool) -> tuple[Sign, ...]:
    phrases = likely_phrases("\n".join(line.text for line in top))
    signs = []
    for line in top:
        if phrases and says_private(line.text, line.following, phrases):
            signs.append(Sign("a phrase near its top says that it is private", line.number))
        elif with_fields and is_label(line.text):
            signs.append(Sign("a stamp near its top says that it is private", line.number))
        elif with_fields and has_private_tag(line.text, line.under):
            signs.append(Sign("a tag says that it is private", line.number))
        elif with_fields and (key := _refusing_key(line)):
            contrary = not line.in_front_matter and key in map(letters, flags.KEYS)
            signs.append(Sign("a line looks like a flag against publishing", line.number, contrary))
    return tuple(signs)


def _refusing_key(line: Line) -> str | None:
    key = refusing_key(line.text, line.like_front_matter)
    if key is None and line.like_front_matter and _HALF_A_FIELD.fullmatch(line.text):
        wrapped = refusing_key(f"{line.text} {line.following}", True)
        return None if refusing_key(line.following, True) else wrapped
    return key


def _top(text: str) -> Iterator[Line]:
    """The front matter, the lines where a mark counts, and the rest of a block of fields there."""
    lines = text.split("\n")
    body = text.count("\n", 0, body_start(text))
    near = {*range(body), *top_lines(text, lines, body)}
    first = next((n for n in range(body, len(lines)) if lines[n].strip()), 0)
    in_code = in_block = False
    under = ""
    for index in range(min(len(lines), max(near, default=0) + _MOST_LINES)):
        line = lines[index][:_LONGEST_LINE]
        if not line.strip():
            continue
        is_field = bool(_FIELD.match(line))
        if index not in near and index > max(near) and not in_block:
            return
        goes_on = in_block and (is_field or bool(_ITEM.match(line)) or bool(lines[index - 1]))
        in_block = bool(_RULE.match(line)) or goes_on or (is_field and index == first)
        if index >= body and _FENCE.match(line):
            # Front matter is often pasted with its code fence. Any other code is an example.
            in_code, in_block = not in_code and index != first and not in_block, index == first
        is_example = line.startswith(("    ", "\t")) and under.endswith(":") and not in_block
        under = under if _ITEM.match(line) and under.rstrip().endswith((":", "[")) else line
        if not in_code and not is_example and (index in near or in_block):
            following = lines[index + 1][:_LONGEST_LINE] if index + 1 < len(lines) else ""
            yield Line(index + 1, line, following, under, index < body, index < body or in_block)


@lru_cache(maxsize=4096)
def _names_private(name: str) -> bool:
    return names_private(name)


@lru_cache(maxsize=4096)
def _original(folder: str) -> str:
    """`personal` for `Personal copy 2`, `personal (1)` and `_personal`."""
    words = (_COPY_NUMBER.sub("", word) for word in WORD.findall(folder.partition(" (")[0]))
    own = takewhile(lambda word: word not in CONFLICTS, map(letters, words))
    return "-".join(word for word in own if word not in COPIES and not word.isdigit())
