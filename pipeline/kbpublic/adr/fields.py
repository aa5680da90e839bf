"""A record's labelled values, wherever its dialect keeps them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile, zip_longest
from typing import Any

from kbpublic.adr import labels
from kbpublic.adr.citations import find_citations
from kbpublic.adr.labels import RELATIONS, field_of
from kbpublic.adr.lines import cells, heading
from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex
from kbpublic.markdown.front_matter import body_start, key_line, read_front_matter

_HEADER_LINES = 60
_BULLET = regex(r"[\s>]*+(?:[-*+•]\s+|\d{1,2}[.)]\s+)")
_LABELLED = regex(r"([^:\[\]|]{1,80}+):(?!//)(?:\*\*|__|[*_](?=\s))?(.*)")
_BOLD_LABEL = regex(r"(?:\*\*|__)([^*_]{1,80}+)(?:\*\*|__)[\s—–-]*+(.*)")
_RUN_IN = regex(r"\*\*([^*.]{1,40})\.\*\* ")
_DASHED_LABEL = regex(r"(\w{1,20}) [—–-] (.*)")
_NEXT_FIELD = regex(
    r"<br ?/?>|\s[·|•]\s(?=[*_]{0,2}\w[\w ]{1,24}(?:\(in part\))?[*_]{0,2}:)"
    r"|\s(?=\*\*\w[\w ]{1,24}(?::\*\*|\*\*:))|[,;.]\s(?=(?:Date|Status|Дата|Статус):)"
)
_RULE = regex(r"[\s|:*_=-]*$")
_ENDS_EMPTY = regex(r":[*_ ]{0,4}[—–-]\s*$")
_SELF = regex(
    r"(?:(?<=[.!] )|^)[\s>*_-]{0,8}(?=[A-ZА-Я])(?!This (?!ADR|[dr]|super|amends))"
    + labels.THIS.pattern
)
_VERB_BULLET = regex(r"[-*] \W*(?:\w+ly )?(?:[A-Z]\w+s|[А-Я]\w+ет)\b")
_BARE_VERB = regex(r"\**Super[sc]ede(?:s \[?ADR\W?\d|s? (?:decision |ADR\W?)\d+\.)")
_WRAPPED = regex(r"(?![\s>]*(?:[-*+] |[#|]|$))")
_TARGET_KEY = regex("(?i)target|id|adr|ref|to|path|file|number|title")
_OPENS_LIST = regex(r"\W*(?:Related|See also|References|Связан|См\. также)")
LISTS = ("links", "related")
# What a list says about one of its records, and not about the record that holds the list.
REMARK = "remark"
_SECTIONS = ("status", "date", "created", "title", "links", *RELATIONS)


@dataclass(frozen=True)
class Field:
    """`name` is a key of FIELDS or RELATIONS, REMARK, or `note` for a line with no known label.

    An item has its section's label. `is_superseded` is whether its record's status says so.
    """

    name: str
    label: str
    value: str
    line: int
    is_item: bool = False
    is_superseded: bool = False


@dataclass
class Outline:
    title: str = ""
    title_index: int = 0
    sections: set[str] = field(default_factory=set)
    fields: list[Field] = field(default_factory=list)

    def named(self, name: str) -> list[Field]:
        return [each for each in self.fields if each.name == name]


def read_outline(text: str, lines: list[str]) -> Outline:
    outline = Outline(fields=list(_front_matter(text)))
    headings = [(n, *found) for n, line in enumerate(lines) if (found := heading(line))]
    ends = [*(n for n, _, _ in headings), len(lines)]
    outline.fields += _header(lines, 0, ends[0], outline)
    summary: list[Field] = []
    top, top_level = "", 7  # The outermost section. In the body, `### Status` is something else's.
    for (start, level, words), end in zip(headings, ends[1:], strict=True):
        label, _, value = words.partition(":")
        name = field_of(label) or "body"
        is_title = name in ("body", "header", "summary", "number") or (level == 1 and value.strip())
        is_first = not (outline.title or outline.sections or top == "body")
        if is_title and is_first and (level == 1 or start == ends[0]):
            outline.title, outline.title_index = words, start
            outline.fields += _header(lines, start + 1, end, outline)
            continue
        if level <= top_level or (name in ("context", "decision") and top != "summary"):
            top, top_level = name, level
        if name in ("context", "decision"):
            outline.sections.add(name)
        is_own = top in ("header", *_SECTIONS) or name in LISTS
        into = outline.fields if is_own else summary
        if name in _SECTIONS and (is_own or top == "summary"):
            into += _fields(_items([value, *lines[start + 1 : end]], start), name, label)
        elif name == top and name in ("header", "summary"):
            into += _header(lines, start + 1, end, outline)
        elif is_own or any(map(_OPENS_LIST.match, lines[start + 1 : end])):
            # A subsection of the status or the links, or a labelled list of links in the body.
            items = _items([words, "", *lines[start + 1 : end]], start - 1)
            if top in LISTS and _opens_with_record(words):
                outline.fields += (Field(REMARK, "", said, line) for line, said in items[1:])
                del items[1:]
            kept = ("note", "links", REMARK, *RELATIONS) if is_own else (REMARK, *LISTS)
            fields = _fields(items, top if top in LISTS else "note")
            outline.fields += (each for each in fields if each.name in kept)
    if not outline.named("status"):
        outline.fields += (each for each in summary if each.name in ("status", "date"))
    return outline


def _front_matter(text: str) -> Iterator[Field]:
    try:
        front = read_front_matter(text)
    except UnreadableError:
        # A value with a colon in it is no YAML, but its meaning is clear.
        lines = text[: body_start(text)].rstrip().split("\n")[:-1]
        yield from _header(lines, 1, len(lines), Outline())
        return
    for key, value in _scalars(front.meta):
        found = _field(key.replace("_", " "), value, 1) if key else Field(REMARK, "", value, 1)
        yield replace(found, line=key_line(text[: front.end], key)) if found.label else found


def _scalars(value: Any, key: str = "header") -> Iterator[tuple[str, str]]:
    """Each key and value. The key is empty where they are about something else."""
    if isinstance(value, list):
        yield from (pair for each in value for pair in _scalars(each, key))
    elif not isinstance(value, dict):
        yield key, str(value)
    else:
        name, entry = field_of(key), {str(inner): each for inner, each in value.items()}
        targets = [each for inner, each in entry.items() if _TARGET_KEY.fullmatch(inner)]
        if targets and name in ("links", *RELATIONS):  # `{type: amends, target: ADR 3}`.
            types = (str(each) for inner, each in entry.items() if re.match("type|kind|rel", inner))
            known = (each for each in types if field_of(each) or labels.CHANGE.search(each))
            label = next(known, key)
            in_part = " (in part)" if entry.get("scope") or entry.get("partial") else ""
            yield label + in_part, str(targets[0])
        for inner, each in entry.items():
            is_own = name in LISTS and not targets and field_of(inner) in RELATIONS
            yield from _scalars(each, inner if is_own or name == "header" else "")


def statements(lines: list[str]) -> Iterator[Field]:
    """What counts in the body: "This ADR supersedes ADR 3", and a bullet "Amends ADR 3"."""
    options, bullets = 0, False  # The level of the heading of options above, where "this" is one.
    for index, line in enumerate(lines):
        level, words = heading(line) or (0, "")
        if level:
            bullets = level > 1 and not (field_of(words) or find_citations(words, {}))
            if not options or level <= options:
                options = level if level > 1 and labels.OPTION.search(words) else 0
        if options or (line[:1] == ">" and index >= 12):
            continue
        starts = [each.end() for each in _SELF.finditer(line)]
        starts += [2] * bool(bullets and _VERB_BULLET.match(line))
        starts += [0] * bool(_BARE_VERB.match(line) and index and not lines[index - 1])
        for start in starts:
            below = takewhile(_WRAPPED.match, lines[index + 1 : index + 4])
            rest = " ".join(each[:300] for each in (line[start : start + 300], *below))
            verb = labels.RELATION.search(rest, 0, 80)
            if verb and labels.says_nothing(rest[: verb.start()]):
                yield Field("note", "", re.split(r"(?<=[^\d\s])\.\s", rest)[0], index + 1)


def _items(lines: list[str], start: int) -> list[tuple[int, str]]:
    """Lines with their numbers, where a wrapped line joins the one before."""
    items: list[tuple[int, list[str]]] = []
    previous = ""
    for number, line in enumerate(lines, start + 1):
        line = "" if _RULE.match(line) else line
        if previous and line and _wraps(previous, line):
            items[-1][1].append(line.strip(" \t>"))
        elif line:
            items.append((number, [line]))
        previous = line
    return [(number, " ".join(parts)) for number, parts in items]


def _wraps(previous: str, line: str) -> bool:
    bare = line.lstrip(" \t>")
    if not bare or _BULLET.match(line) or bare.startswith("|") or _ENDS_EMPTY.search(previous[-9:]):
        return False
    if len(cells(previous)) == 1 and bare.rstrip().endswith("|"):
        return True  # A table copied from a web page has a line for each cell.
    opens_with_verb = labels.RELATION.match(bare.lstrip("*_")) and bare[0] != bare[0].lower()
    label = (_split(bare) or ("",))[0]
    is_prose = line[0] == " " and bare[0].islower() and " " in label and not field_of(label)
    if cells(previous) or (label and not is_prose) or opens_with_verb:
        return False
    goes_on = previous[-1] == "," or previous.count("(") > previous.count(")")
    return goes_on or not bare[0].isupper() or line[0] == " " or bare.startswith("ADR")


def _split(line: str) -> tuple[str, str] | None:
    found = _LABELLED.match(line)
    if found and len(found[1].split()) <= 6 and not re.search(r"(?i)adr\W?\d|^\W*\d+$", found[1]):
        return found[1], found[2]
    found = _BOLD_LABEL.match(line) or _DASHED_LABEL.match(line)
    return (found[1], found[2]) if found and field_of(found[1]) else None


def _header(lines: list[str], start: int, end: int, outline: Outline) -> Iterator[Field]:
    start = next((index for index in range(start, end) if lines[index]), end)
    items = _items(lines[start : min(end, start + _HEADER_LINES)], start)
    # A heading may lack its `#`, or run into its paragraph.
    names = [field_of(found[1] if (found := _RUN_IN.match(text)) else text) for _, text in items]
    sections = {at: name for at, name in enumerate(names) if name in ("context", "decision")}
    outline.sections.update(sections.values())
    return _fields(items[: min(sections, default=None)])


def _fields(items: list[tuple[int, str]], name: str = "note", label: str = "") -> Iterator[Field]:
    """What has no known label of its own gets `name` and `label`, which are its section's."""
    index = 0
    while index < len(items):
        number, text = items[index]
        index += 1
        row, own = cells(text), field_of(text)
        below = cells(items[index][1]) if index < len(items) else []
        if name == "note" and below and _names_columns(row):
            index += 1
            yield from (_field(*pair, number + 2) for pair in zip(row, below, strict=False))
        elif len(row) > 1 and (name == "note" or _is_label(row[0], name)):
            pairs = zip_longest(row[::2], row[1::2], fillvalue="")
            yield from (_field(*pair, number) for pair in pairs if not _names_columns(row))
        elif row:
            yield Field(name, label, text, number, is_item=True)
        elif own in _SECTIONS and own != name and (name != "status" or ":" in text):
            # A label on a line of its own: its values are the list, the table or the line below.
            first = index
            while index < len(items) and _belongs(text, items[index][1], index == first):
                index += 1
            yield Field("note", "", text, number)
            yield from _fields(items[first:index], own, text)
        else:
            for part in _NEXT_FIELD.split(_unbulleted(text)):
                pair = _split(part.strip())
                is_known = pair and pair[1].strip() and _is_label(pair[0], name)
                item = Field(name, label, part, number, is_item=True)
                yield _field(*pair, number) if pair and is_known else item
            if name in LISTS and _opens_with_record(_unbulleted(text)):
                while index < len(items) and _indent(items[index][1]) > _indent(text):
                    yield Field(REMARK, "", items[index][1], items[index][0])
                    index += 1


def _opens_with_record(text: str) -> bool:
    return any(each.start == 0 for each in find_citations(text[:300].lstrip("*_`"), {}, True))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_label(words: str, section: str) -> bool:
    """In a status section, "Superseded: 2024-05-01" is the status itself."""
    return field_of(words) not in (None, "superseded_by" if section == "status" else None)


def _names_columns(row: list[str]) -> bool:
    known = [field_of(cell) for cell in row if field_of(cell) and not re.search(r"\d", cell)]
    # `| Status | Superseded |` and `| Status | Accepted | Date | 2024-03-05 |` hold their values.
    beside = len(row) > 1 and known[:1] == ["status"] and labels.STATUS.fullmatch(row[1])
    return not beside and (len(known) > 1 or (len(row) > 2 and "status" in known))


def _belongs(label: str, item: str, first: bool) -> bool:
    if _BULLET.match(label):
        return _indent(item) > _indent(label)
    return bool(cells(item) or _BULLET.match(item)) or (first and not _split(item))


def _unbulleted(text: str) -> str:
    return text[bullet.end() if (bullet := _BULLET.match(text)) else 0 :].strip(" \t>")


def _field(label: str, value: str, number: int) -> Field:
    if (name := field_of(label)) and value.strip():
        return Field(name, label, value.strip(), number)
    return Field("note", "", f"{label}: {value}", number)
