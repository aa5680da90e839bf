"""Draws the panel under a record's title: whether it holds, and how it relates to others."""

from kbpublic.adr.model import NOT_IN_EFFECT, Kind, Record, Relation
from kbpublic.site.decisions.view import DecisionView
from kbpublic.site.folding import folded_list
from kbpublic.site.navigation import short
from kbpublic.site.raw_html import escape

# In the order of their weight for a reader, with how many stay unfolded.
_UNFOLDED: dict[Kind, int] = {
    "superseded_by": 6,
    "supersedes": 6,
    "extended_by": 6,
    "extends": 6,
    "related": 5,
    "mentioned_in": 2,
}
_LONGEST_NOTE = 140


def record_panel(view: DecisionView, path: str) -> str:
    record = view.records[path]
    return (
        '<div class="kb-record" data-search-exclude>'
        f"{_facts(view, record)}{_banner(view, record)}{_relations(view, record)}</div>\n"
    )


def _facts(view: DecisionView, record: Record) -> str:
    facts = [view.badge(record)]
    if record.qualifier:
        facts.append(f"<span>{escape(short(record.qualifier, _LONGEST_NOTE))}</span>")
    if record.date:
        facts.append(f"<time>{escape(record.date)}</time>")
    log = view.href(view.urls[record.path], view.log_url)
    facts.append(f'<a href="{log}">{view.strings["all_decisions"]}</a>')
    return f'<div class="kb-standing">{" ".join(facts)}</div>'


def _banner(view: DecisionView, record: Record) -> str:
    if not record.in_force and record.status != "superseded":
        return ""
    words = view.strings
    items = [_item(view, record, Relation("superseded_by", path)) for path in record.in_force]
    now = words["now_in_force"] if items else words["no_successor"]
    if items and all(view.records[path].status in NOT_IN_EFFECT for path in record.in_force):
        now = words["successor_pending"]
    return (
        f'<div class="kb-banner" role="note"><strong>{words["is_superseded"]}</strong> {now}'
        f"{folded_list(items, _UNFOLDED['superseded_by'], words)}</div>"
    )


def _relations(view: DecisionView, record: Record) -> str:
    rows = []
    for kind, unfolded in _UNFOLDED.items():
        if items := [_item(view, record, each) for each in record.relations if each.kind == kind]:
            listed = folded_list(items, unfolded, view.strings)
            rows.append(f'<dt>{view.strings[kind]}</dt><dd data-kind="{kind}">{listed}</dd>')
    return f'<dl class="kb-relations">{"".join(rows)}</dl>' if rows else ""


def _item(view: DecisionView, record: Record, relation: Relation) -> str:
    other = view.records[relation.path]
    notes = [view.strings["in_part"]] if relation.partial else []
    if relation.note:
        notes.append(escape(short(relation.note, _LONGEST_NOTE)))
    note = f" <small>{' · '.join(notes)}</small>" if notes else ""
    return f"{view.link(view.urls[record.path], other)} {view.badge(other)}{note}"
