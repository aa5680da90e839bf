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
    if record.status not in (record.standing, "unknown"):
        said = view.strings[f"status_{record.status}"]
        facts.append(f"<span>{view.strings['own_status']} {said}</span>")
    if record.qualifier:
        facts.append(f"<span>{escape(short(record.qualifier, _LONGEST_NOTE))}</span>")
    if record.date:
        facts.append(f"<time>{escape(record.date)}</time>")
    log = view.href(view.urls[record.path], view.log_url)
    facts.append(f'<a href="{log}">{view.strings["all_decisions"]}</a>')
    return f'<div class="kb-standing">{" ".join(facts)}</div>'


def _banner(view: DecisionView, record: Record) -> str:
    if not record.in_force and record.standing != "superseded":
        return ""
    words = view.strings
    items = [_item(view, record, Relation("superseded_by", path)) for path in record.in_force]
    standings = {view.records[path].standing for path in record.in_force}
    if standings == {"accepted"}:
        now = words["now_in_force"]
    elif standings.issubset(NOT_IN_EFFECT):
        now = words["successor_pending" if items else "no_successor"]
    else:
        now = f"{words['superseded_by']}:"
    return (
        f'<div class="kb-banner" role="note"><strong>{words["is_superseded"]}</strong> {now}'
        f"{folded_list(items, _UNFOLDED['superseded_by'], words)}</div>"
    )


def _relations(view: DecisionView, record: Record) -> str:
    rows = []
    headed = view.headed(record)
    for kind, unfolded in _UNFOLDED.items():
        for key in (key for key in headed if headed[key][0].kind == kind):
            items = [_item(view, record, each) for each in headed[key]]
            listed = folded_list(items, unfolded, view.strings)
            rows.append(f'<dt>{view.strings[key]}</dt><dd data-kind="{kind}">{listed}</dd>')
    return f'<dl class="kb-relations">{"".join(rows)}</dl>' if rows else ""


def _item(view: DecisionView, record: Record, relation: Relation) -> str:
    other = view.records[relation.path]
    notes = [view.strings["in_part"]] if relation.partial else []
    if relation.note:
        notes.append(escape(short(relation.note, _LONGEST_NOTE)))
    note = f" <small>{' · '.join(notes)}</small>" if notes else ""
    return f"{view.link(view.urls[record.path], other)} {view.badge(other)}{note}"
