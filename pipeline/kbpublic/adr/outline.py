"""Where a record keeps its fields: the front matter, the header, some sections, lists of links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from kbpublic.adr import labels
from kbpublic.adr.body_lists import lists_among, section_lists
from kbpublic.adr.fields import (
    LISTS,
    REMARK,
    RUN_IN,
    SECTIONS,
    Field,
    fields_of,
    items_of,
    labelled,
    opens_with_record,
)
from kbpublic.adr.labels import RELATIONS, field_of
from kbpublic.adr.lines import heading
from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex
from kbpublic.markdown.front_matter import body_start, key_line, read_front_matter

_HEADER_LINES = 60
_TARGET_KEY = regex("(?i)target|id|adr|ref|to|path|file|number|title")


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
        is_own = top in ("header", *SECTIONS) or name in LISTS
        into, section = outline.fields if is_own else summary, lines[start + 1 : end]
        if name in SECTIONS and (is_own or top == "summary"):
            into += fields_of(items_of([value, *section], start), name, label)
        elif name == top and name in ("header", "summary"):
            into += _header(lines, start + 1, end, outline)
        elif is_own:  # A subsection of the status or the links.
            items = items_of([words, "", *section], start - 1)
            if top in LISTS and opens_with_record(words):
                outline.fields += (Field(REMARK, "", said, line) for line, said in items[1:])
                del items[1:]
            fields = fields_of(items, top if top in LISTS else "note")
            outline.fields += (f for f in fields if f.name in ("note", "links", REMARK, *RELATIONS))
        else:
            outline.fields += section_lists(words, section, start)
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
    own = f"{front.meta.get('repo')}#"  # `shop#ADR-3` is another repository's, but not in the shop.
    for key, written in _scalars(front.meta):
        value = written.removeprefix(own)
        found = labelled(key.replace("_", " "), value, 1) if key else Field(REMARK, "", value, 1)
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


def _header(lines: list[str], start: int, end: int, outline: Outline) -> Iterator[Field]:
    start = next((index for index in range(start, end) if lines[index]), end)
    # Where no section ends the header, its length must.
    items = items_of(lines[start : end if end < len(lines) else start + _HEADER_LINES], start)
    # A heading may lack its `#`, or run into its paragraph.
    names = [field_of(found[1] if (found := RUN_IN.match(text)) else text) for _, text in items]
    sections = {at: name for at, name in enumerate(names) if name in ("context", "decision")}
    outline.sections.update(sections.values())
    last = min(sections, default=len(items))
    yield from fields_of(items[:last])
    yield from lists_among(fields_of(items[last:]))
