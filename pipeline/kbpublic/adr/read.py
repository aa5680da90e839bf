"""One file as a record, without looking at any other."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbpublic.adr import names
from kbpublic.adr.citations import find_citations
from kbpublic.adr.dates import find_date
from kbpublic.adr.fields import Field
from kbpublic.adr.labels import RELATIONS, STATUS
from kbpublic.adr.lines import plain, read_body
from kbpublic.adr.mentions import withheld_numbers
from kbpublic.adr.model import TYPED, Declared, Reference, Status
from kbpublic.adr.names import Name, series_of
from kbpublic.adr.outline import Outline, read_outline
from kbpublic.adr.relations import field_references
from kbpublic.adr.statements import statements
from kbpublic.adr.status import read_status
from kbpublic.base.regex import regex
from kbpublic.markdown.dialects import DEFAULT_DIALECT

__all__ = ["Declared", "read_mentions", "read_record"]

_ADR_TITLE = regex(
    rf"\[?(?P<series>{names.SERIES}|(?i:adr|адр))[\s_‑–#№-]{{0,3}}(?P<number>[0-9]{{1,5}})"
    r"(?![\w-]\d|\w)\]?[\s:.—–|-]*"
)
_NUMBERED_TITLE = regex(
    r"\[?(?P<series>)(?P<number>[0-9]{1,5})"
    r"(?:[.:)\]]\s+|\s+[—–-]\s+|(?<=0\d\d)[\s-]+|(?<=0\d{3})[\s-]+)"
)
_AFTER_ID = regex(r"(?:[:.]| [—–-]) ")
_OPENS_AS_ADR = regex(r"^#{1,2} (?:ADR|АДР)[ _#№-]{0,2}\d", re.M)
_NO_STATUS = "Its status was not understood; open it with a word such as Accepted."
_NO_SUCCESSOR = "Its successor was not understood; name it as in `Superseded by ADR 12`."
# "Accepted · 2024-03-05", "**Approved for the pilot on 2024-03-05.**"
_STATUS_LINE = regex(
    rf"\**{STATUS.pattern}(?: (?:on|by|for|in)(?: \w+){{0,4}})?[ *·,(—–-]+\d{{4}}-\d\d"
)
_OWN_NUMBER = regex(r"^\D*\d\S*")
_MAY_REFER = regex(r"\]|\.md|<a|(?i:adr)|АДР")


def read_record(
    path: str, text: str, top: str | None = None, dialect: str = DEFAULT_DIALECT
) -> Declared | None:
    """None if it is no record. `top` names the folder that `path` starts at, if that is a log."""
    name = names.read_name(path)
    in_log = _in_log(path, top)
    if not (name.is_serial or name.says_adr or in_log or _OPENS_AS_ADR.search(text[:500])):
        return None
    if name.is_housekeeping or names.NO_RECORDS_INSIDE.search(path):
        return None

    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    lines, definitions = read_body(text, dialect)
    outline = read_outline(text, lines)
    titles = [outline.title, *(field.value for field in outline.named("title"))]
    title = plain(next(filter(None, titles), ""))
    unlabelled = [each for each in outline.named("note")[:1] if _STATUS_LINE.match(each.value)]
    stated = read_status(outline.named("status") or unlabelled)
    if not _is_record(name, title, stated.status, outline, in_log, _directly_in_log(path, top)):
        return None

    own_id = f"{name.series}-{name.label}"
    if name.series and title.startswith(own_id) and (gap := _AFTER_ID.match(title, len(own_id))):
        title = title[gap.end() :]
    prefix = _ADR_TITLE.match(title) or _NUMBERED_TITLE.match(title)
    label = name.label or (prefix["number"] if prefix and not name.date else "")
    if prefix and outline.title:
        # After renumbering, the title's old number is no mention of another record.
        lines[outline.title_index] = title[prefix.end() :]
    heading = outline.title.removeprefix(prefix[0] if prefix else "")
    fields = _own_fields(outline, heading, stated.status, int(label or 0))
    references = _references(fields, lines, definitions, names.own_prefix(path))
    replaced = any(each.kind == "superseded_by" and not each.partial for each in references)
    if stated.status == "unknown" and stated.line:
        references.append(Reference(None, stated.line, unread=_NO_STATUS))
    if stated.status == "superseded" and not replaced:  # "Superseded", and below: "See ADR 5".
        in_status = {field.line for field in outline.named("status")}
        named = [each for each in references if each.kind == "related" and each.line in in_status]
        references += (replace(each, kind=None, unread=_NO_SUCCESSOR) for each in named)
    is_unclear = not stated.line or stated.status == "rejected"  # «Отменено ADR 12».
    withheld = withheld_numbers(text)
    dates = (find_date(plain(f.value)) for f in outline.named("date") + outline.named("created"))
    return Declared(
        path=path,
        number=int(label) if label else None,
        label=label,
        title=title[prefix.end() if prefix else 0 :] or name.title or names.stem(path),
        status="superseded" if replaced and is_unclear else stated.status,
        qualifier=stated.qualifier,
        status_line=stated.line,
        date=next(filter(None, dates), None) or stated.date or name.date,
        references=tuple(each for each in references if each.number not in withheld),
        series=name.series or (series_of(prefix["series"]) if prefix and not name.date else ""),
        withheld=withheld,
    )


def _own_fields(outline: Outline, heading: str, status: Status, number: int) -> list[Field]:
    """The fields without the record's own number. The title is one: "Rye (supersedes ADR 3)"."""
    fields = [each for each in outline.fields if each.name not in ("number", "title")]
    fields.append(Field("title", "", heading, outline.title_index + 1))
    fields += (replace(f, value=_OWN_NUMBER.sub("", f.value)) for f in outline.named("number"))
    return [replace(each, status=status, number=number) for each in fields]


def _references(
    fields: list[Field], lines: list[str], links: dict[str, str], prefix: names.Prefix
) -> list[Reference]:
    """What the fields name, then what the body declares, then what it mentions."""

    def of(found: Iterable[Field]) -> Iterator[Reference]:
        return (r for each in found for r in field_references(replace(each, prefix=prefix), links))

    in_body = (each for each in of(statements(lines)) if each.kind in TYPED or each.unread)
    return [*of(fields), *in_body, *_mentions(lines, links)]


def looks_like_record(path: str, top: str | None, beside_numbered: bool) -> bool:
    """In a log's folder with no numbered record any page does, and deeper one with a digit."""
    name = names.read_name(path)
    is_named = name.is_serial and (name.says_adr or _in_log(path, top))
    is_placed = _directly_in_log(path, top) or (name.has_digit and _in_log(path, None))
    is_guide = re.fullmatch("[A-Z]+", name.rest)  # CONTRIBUTING.md
    is_candidate = is_named or (is_placed and not (beside_numbered or is_guide))
    return is_candidate and not (name.is_housekeeping or names.NO_RECORDS_INSIDE.search(path))


def _in_log(path: str, top: str | None) -> bool:
    folders = [top or "", *path.split("/")[:-1]]
    return any(map(names.is_log_folder, folders)) or (top is not None and len(folders) == 1)


def _directly_in_log(path: str, top: str | None) -> bool:
    return names.is_log_folder([top or "", *path.split("/")][-2])


def read_mentions(text: str, dialect: str = DEFAULT_DIALECT) -> list[Reference]:
    """What a page that is not a record links to or mentions."""
    withheld = withheld_numbers(text)
    return [each for each in _mentions(*read_body(text, dialect)) if each.number not in withheld]


def _is_record(
    name: Name, title: str, status: Status, outline: Outline, in_log: bool, beside_records: bool
) -> bool:
    has_status, decides = status != "unknown", "decision" in outline.sections
    says_adr = bool(_ADR_TITLE.match(title))
    if not name.is_serial:
        has_body = decides or (name.says_adr and "context" in outline.sections)
        # A word that is no status will do for `v03.md`, but not for `glossary.md`.
        is_stated = has_status or decides or bool(outline.named("status") and name.has_digit)
        return is_stated if says_adr or beside_records else has_status and has_body
    if says_adr or (name.says_adr and title and name.label):
        return True
    if in_log:
        titled = bool(title) and (beside_records or bool(_NUMBERED_TITLE.match(title)))
        is_labelled = any(field.name in ("status", *RELATIONS) for field in outline.fields)
        return is_labelled or decides or (titled and (len(name.label) > 2 or bool(name.date)))
    # Elsewhere a number or a date may be a chapter's, a ticket's or a meeting's.
    is_long = len(name.label) > 2
    if is_long and not name.series and status in ("proposed", "accepted", "superseded"):
        return True
    return decides and (has_status or (is_long and "context" in outline.sections))


def _mentions(lines: list[str], definitions: dict[str, str]) -> Iterator[Reference]:
    seen: set[tuple[str, int | None, str]] = set()
    for number, line in enumerate(lines, 1):
        for cited in find_citations(line, definitions) if _MAY_REFER.search(line) else ():
            if cited.is_ours and (key := (cited.href, cited.number, cited.series)) not in seen:
                seen.add(key)
                width = sum(map(str.isdigit, line[cited.start : cited.end])) if cited.number else 0
                yield replace(cited.reference(None, number), width=width)
