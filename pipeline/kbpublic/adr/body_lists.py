"""Lists of records in the body, which has no known heading to vouch for them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbpublic.adr import labels
from kbpublic.adr.fields import (
    BULLET,
    LIST_LINE,
    LISTS,
    REMARK,
    RUN_IN,
    Field,
    fields_of,
    items_of,
    opens_with_record,
    unbulleted,
)
from kbpublic.adr.model import TYPED
from kbpublic.base.regex import regex

_RELATION_TO = regex(r"(?i)[\d. ]*(?:relation(?:ship)? (?:to|with)|связь с|отношение к) ")
_PARTICIPLE = regex(r"\w+(?:ed|ые) ")
_LABEL = regex(r"[^:]{1,50}+(?::|$)")


def section_lists(title: str, lines: list[str], start: int) -> Iterator[Field]:
    """`lines` are those under the heading, which has the index `start`."""
    if _RELATION_TO.match(title):
        yield Field(REMARK, "", title, start + 1)
    if any(map(_may_be_list, lines)):
        yield from lists_among(fields_of(items_of([title, "", *lines], start - 1)))
    if labels.OVER_RECORDS.search(title) and not labels.field_of(title):
        # Bullets that open with a record count. Under "Superseded ADRs" all do, with a warning.
        hint = f"{change[0]}: " if (change := labels.CHANGE.search(title)) else ""
        takes_all = change and change.start() == 0 and _PARTICIPLE.match(title)
        for line, item in items_of(lines, start + 1):
            text = unbulleted(item)
            if takes_all or (BULLET.match(item) and opens_with_record(text)):
                yield Field(REMARK if hint else "links", "", hint + text, line, is_item=not hint)


def lists_among(fields: Iterable[Field]) -> Iterator[Field]:
    for each in fields:
        if each.name in (REMARK, *LISTS):
            yield each
        elif each.name in TYPED:  # Here, "Supersedes:" may be said of one point, or be an example.
            yield Field(REMARK, "", f"{each.label}: {each.value}", each.line)
        elif _hints_at_list(each.value):
            yield replace(each, name=REMARK, value=each.value.partition(":")[2])


def _may_be_list(line: str) -> bool:
    """A quick look, as most sections have none."""
    name = labels.field_of(found[0]) if (found := _LABEL.match(line)) else None
    is_known = name in ("links", *labels.RELATIONS) or LIST_LINE.match(line) or RUN_IN.match(line)
    return bool(is_known) or _hints_at_list(line)


def _hints_at_list(line: str) -> bool:
    """As "Cross-links:" does."""
    label, colon, _ = line[:40].partition(":")
    return bool(colon and len(label.split()) <= 4 and labels.OVER_RECORDS.search(label))
