"""One file as a record, without looking at any other."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbpublic.adr.citations import find_citations
from kbpublic.adr.dates import ParsedDate, find_date
from kbpublic.adr.fields import Field, Outline, read_outline
from kbpublic.adr.labels import RELATIONS, STATUS
from kbpublic.adr.lines import plain, read_body
from kbpublic.adr.mentions import withheld_numbers
from kbpublic.adr.model import Declared, Reference
from kbpublic.adr.names import (
    SERIES,
    Name,
    holds_no_records,
    is_log_folder,
    read_name,
    series_of,
    stem,
)
from kbpublic.adr.relations import NO_RELATION, field_references, names_nothing, stated_relations
from kbpublic.adr.status import StatusEntry, read_status
from kbpublic.base.regex import regex
from kbpublic.markdown.dialects import DEFAULT_DIALECT

__all__ = ["Declared", "read_mentions", "read_record"]

_ADR_TITLE = regex(
    rf"\[?(?P<series>{SERIES}|(?i:adr|адр))[\s_‑–#№-]{{0,3}}(?P<number>[0-9]{{1,5}})"
    r"(?![\w-]\d|\w)\]?[\s:.—–|-]*"
)
_NUMBERED_TITLE = regex(
    r"\[?(?P<series>)(?P<number>[0-9]{1,5})"
    r"(?:[.:)\]]\s+|\s+[—–-]\s+|(?<=0\d\d)[\s-]+|(?<=0\d{3})[\s-]+)"
)
_OPENS_AS_ADR = regex(r"^#{1,2} (?:ADR|АДР)[ _#№-]{0,2}\d", re.M)
_NO_STATUS = "Its status was not understood; open it with a word such as Accepted."
_THEN_A_DATE = regex(r"[ ·,(—–-]+\d{4}-\d\d")
_MAY_REFER = regex(r"\]|\.md|<a|(?i:adr)|АДР")


def read_record(
    path: str, text: str, top: str | None = None, dialect: str = DEFAULT_DIALECT
) -> Declared | None:
    """None if the file is not a record.

    `top` is the name of the folder that `path` starts at, if the user gave it as a log.
    """
    name = read_name(path)
    in_log = _in_log(path, top)
    folder = [top or "", *path.split("/")][-2]
    if not (name.is_serial or name.says_adr or in_log or _OPENS_AS_ADR.search(text[:500])):
        return None
    if name.is_housekeeping or holds_no_records(path):
        return None

    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    lines, definitions = read_body(text, dialect)
    outline = read_outline(text, lines)
    titles = [outline.title, *(field.value for field in outline.named("title"))]
    title = plain(next(filter(None, titles), ""))
    stated = read_status(outline.named("status") or _unlabelled_status(outline))
    if not _is_record(name, title, stated, outline, in_log, is_log_folder(folder)):
        return None

    prefix = _ADR_TITLE.match(title) or _NUMBERED_TITLE.match(title)
    label = name.label or (prefix["number"] if prefix and not name.date else "")
    if prefix and outline.title:
        # After renumbering, the title's old number is no mention of another record.
        lines[outline.title_index] = title[prefix.end() :]
    # A title may declare a relation too: "Use rye (supersedes ADR 3)".
    heading = outline.title.removeprefix(prefix[0] if prefix else "")
    fields = [each for each in outline.fields if each.name not in ("number", "title")]
    fields.append(Field("note", "", heading, outline.title_index + 1))
    is_gone = stated.status == "superseded"
    references = [each for f in fields for each in field_references(f, definitions, is_gone)]
    unread = [(field.line, NO_RELATION) for field in fields if names_nothing(field, definitions)]
    if stated.status == "unknown" and stated.line:
        unread.append((stated.line, _NO_STATUS))
    references += stated_relations(lines, definitions)
    replaced = any(each.kind == "superseded_by" and not each.partial for each in references)
    references += _mentions(lines, definitions)
    withheld = withheld_numbers(text)
    return Declared(
        path=path,
        number=int(label) if label else None,
        label=label,
        title=title[prefix.end() if prefix else 0 :] or _title_from(name) or stem(path),
        status="superseded"
        if replaced and (not stated.line or stated.status == "rejected")
        else stated.status,
        qualifier=stated.qualifier,
        status_line=stated.line,
        date=_date(outline) or stated.date or name.date,
        references=tuple(each for each in references if each.number not in withheld),
        series=name.series or (series_of(prefix["series"]) if prefix and not name.date else ""),
        unread=tuple(unread),
        withheld=withheld,
    )


def looks_like_record(path: str, top: str | None) -> bool:
    name = read_name(path)
    is_named = name.is_serial and (name.says_adr or _in_log(path, top))
    return is_named and not (name.is_housekeeping or holds_no_records(path))


def _in_log(path: str, top: str | None) -> bool:
    folders = [top or "", *path.split("/")[:-1]]
    return any(map(is_log_folder, folders)) or (top is not None and len(folders) == 1)


def read_mentions(text: str, dialect: str = DEFAULT_DIALECT) -> list[Reference]:
    """What a page that is not a record links to or mentions."""
    withheld = withheld_numbers(text)
    return [each for each in _mentions(*read_body(text, dialect)) if each.number not in withheld]


def _is_record(
    name: Name,
    title: str,
    stated: StatusEntry,
    outline: Outline,
    in_log: bool,
    beside_records: bool,
) -> bool:
    has_status = stated.status != "unknown"
    decides = "decision" in outline.sections
    says_adr = bool(_ADR_TITLE.match(title))
    if not name.is_serial:
        if says_adr:
            return has_status or decides
        return (has_status and (decides or (name.says_adr and "context" in outline.sections))) or (
            beside_records and len(outline.sections) == 2
        )
    if says_adr or (name.says_adr and title and name.label):
        return True
    if in_log:
        titled = bool(title) and (beside_records or bool(_NUMBERED_TITLE.match(title)))
        is_labelled = any(field.name in ("status", *RELATIONS) for field in outline.fields)
        return is_labelled or decides or (titled and len(name.label) > 2)
    # Elsewhere a number or a date may be a chapter's, a ticket's or a meeting's.
    if (
        len(name.label) > 2
        and not name.series
        and stated.status in ("proposed", "accepted", "superseded")
    ):
        return True
    return decides and (has_status or (len(name.label) > 2 and "context" in outline.sections))


def _unlabelled_status(outline: Outline) -> list[Field]:
    """A header line such as "Accepted · 2024-03-05"."""
    return [
        each
        for each in outline.named("note")[:1]
        if (word := STATUS.match(each.value)) and _THEN_A_DATE.match(each.value, word.end())
    ]


def _title_from(name: Name) -> str:
    words = " ".join(re.sub("[-_]", " ", name.rest).split())
    return words[:1].upper() + words[1:]


def _date(outline: Outline) -> ParsedDate | None:
    fields = outline.named("date") + outline.named("created")
    return next(filter(None, (find_date(plain(field.value)) for field in fields)), None)


def _mentions(lines: list[str], definitions: dict[str, str]) -> Iterator[Reference]:
    seen: set[tuple[str, int | None, str]] = set()
    for number, line in enumerate(lines, 1):
        for cited in find_citations(line, definitions) if _MAY_REFER.search(line) else ():
            if cited.is_ours and (key := (cited.href, cited.number, cited.series)) not in seen:
                seen.add(key)
                width = sum(map(str.isdigit, line[cited.start : cited.end])) if cited.number else 0
                yield replace(cited.reference(None, number), width=width)
