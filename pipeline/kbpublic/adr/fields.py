"""Lines as labelled values, whether they are plain, bold, a list or a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from kbpublic.adr import labels
from kbpublic.adr.citations import find_citations
from kbpublic.adr.labels import RELATIONS, field_of
from kbpublic.adr.lines import cells
from kbpublic.adr.model import Status
from kbpublic.adr.names import Prefix
from kbpublic.base.regex import regex

BULLET = regex(r"[\s>]*+(?:[-*+•]\s+|\d{1,2}[.)]\s+)")
_LABELLED = regex(r"([^:\[\]|]{1,80}+):(?!//)(?:\*\*|__|[*_](?=\s))?(.*)")
_BOLD_LABEL = regex(r"(?:\*\*|__)([^*_]{1,80}+)(?:\*\*|__)[\s—–-]*+(.*)")
_DASHED_LABEL = regex(r"(\w{1,20}) [—–-] (.*)")
_NEXT_FIELD = regex(
    r"<br ?/?>|\s[·|•]\s(?=[*_]{0,2}\w[\w ]{1,24}(?:\(in part\))?[*_]{0,2}:)"
    r"|\s(?=\*\*\w[\w ]{1,24}(?::\*\*|\*\*:))|"
    r"(?:[,;.]|(?<=\d{4}-\d\d-\d\d))\s(?=(?:Date|Status|Дата|Статус):)"
)
_RULE = regex(r"[\s|:*_=-]*$")
_ENDS_EMPTY = regex(r":[*_ ]{0,4}[—–-]\s*$")
# A line that is a list by itself: "See also ADR 3", or nothing but links, unless they turn pages.
LIST_LINE = regex(
    r"[\W_]*(?:See also|Relate[ds] to|См\. также) (?=\S)(?!.*:(?!//))"
    r"|(?!.*(?:[←→]|\[«\s|\s»\]|\[(?i:prev|next|back\b|назад|далее)))[^\w\[]*+"
    r"(?:(?:\[[^\[\]]*+\]\([^()]*+\)|\[\[[^\[\]]*+\]\])[^\w\[]*+)++$"
)
RUN_IN = regex(r"\*\*([^*.]{1,40})\.\*\* ")
LISTS = ("links", "related")
# What a list says about one of its records, and not about the record that holds the list.
REMARK = "remark"
SECTIONS = ("status", "date", "created", "title", "links", *RELATIONS)


@dataclass(frozen=True)
class Field:
    """`name` is a key of FIELDS or RELATIONS, REMARK, or `note` for a line with no known label.

    An item has its section's label. `status` and `number` are its record's, and `prefix` is what
    that record's file has before the number, if that is not "ADR".
    """

    name: str
    label: str
    value: str
    line: int
    is_item: bool = False
    status: Status = "unknown"
    number: int = 0
    prefix: Prefix = None

    @property
    def is_superseded(self) -> bool:
        return self.status == "superseded"


def items_of(lines: list[str], start: int) -> list[tuple[int, str]]:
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
    if not bare or BULLET.match(line) or bare.startswith("|") or _ENDS_EMPTY.search(previous[-9:]):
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


def fields_of(items: list[tuple[int, str]], name: str = "note", label: str = "") -> Iterator[Field]:
    """What has no known label of its own gets `name` and `label`, which are its section's."""
    index = 0
    while index < len(items):
        number, text = items[index]
        index += 1
        row, own = cells(text), field_of(text)
        below = cells(items[index][1]) if index < len(items) else []
        if name == "note" and below and _names_columns(row):
            index += 1
            yield from (labelled(*pair, number + 2) for pair in zip(row, below, strict=False))
        elif len(row) > 1 and (name == "note" or _is_label(row[0], name)):
            pairs = zip_longest(row[::2], row[1::2], fillvalue="")
            yield from (labelled(*pair, number) for pair in pairs if not _names_columns(row))
        elif name == "note" and LIST_LINE.match(text):
            yield Field("links", "", text, number, is_item=True)
        elif row:
            yield Field(name, label, text, number, is_item=True)
        elif own in SECTIONS and own != name and (name != "status" or ":" in text):
            # A label on a line of its own: its values are the list, the table or the line below.
            first = index
            while index < len(items) and _belongs(text, items[index][1], index == first):
                index += 1
            yield Field("note", "", text, number)
            yield from fields_of(items[first:index], own, text)
        else:
            for part in _NEXT_FIELD.split(unbulleted(text)):
                pair = _split(part.strip())
                is_known = pair and pair[1].strip() and _is_label(pair[0], name)
                item = Field(name, label, part, number, is_item=True)
                yield labelled(*pair, number) if pair and is_known else item
            if name in LISTS and opens_with_record(unbulleted(text)):
                while index < len(items) and _indent(items[index][1]) > _indent(text):
                    yield Field(REMARK, "", items[index][1], items[index][0])
                    index += 1


def opens_with_record(text: str) -> bool:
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
    if BULLET.match(label):
        return _indent(item) > _indent(label)
    return bool(cells(item) or BULLET.match(item)) or (first and not _split(item))


def unbulleted(text: str) -> str:
    return text[bullet.end() if (bullet := BULLET.match(text)) else 0 :].strip(" \t>")


def labelled(label: str, value: str, number: int) -> Field:
    if (name := field_of(label)) and value.strip():
        return Field(name, label, value.strip(), number)
    return Field("note", "", f"{label}: {value}", number)
