"""Draws the decision log: a table, the graph, and filters, which are CSS and need no script."""

from collections import Counter
from collections.abc import Sequence

from kbpublic.adr.model import NOT_IN_EFFECT, STATUSES, Kind, Record
from kbpublic.site.decisions.graph import draw_graph
from kbpublic.site.decisions.view import DecisionView
from kbpublic.site.raw_html import escape

_IN_TABLE: tuple[Kind, ...] = ("superseded_by", "supersedes", "extended_by", "extends")
_MAX_IN_CELL = 8


def log_page(view: DecisionView) -> str:
    words = view.strings
    if not view.records:
        return f"<p>{words['no_decisions']}</p>\n<p>{words['what_is_a_record']}</p>\n"
    counts = Counter(record.status for record in view.in_order)
    statuses = [(s, words[f"status_{s}"], counts[s]) for s in STATUSES if counts[s]]
    in_root = Counter(root for path in view.records for root in view.roots.get(path, ()))
    roots = [(f"r{n}", escape(root), in_root[root]) for n, root in enumerate(view.root_ids)]
    return (
        f'<div class="kb-log" data-search-exclude><style>{_filter_rules(view)}</style>'
        f'<p class="kb-jump"><a href="#__graph">{words["graph"]} ↓</a> '
        f'<a href="{view.href(view.log_url, view.index_url)}">JSON</a></p>'
        f'<form class="kb-filters">{_choices(view, "status", statuses)}'
        f"{_choices(view, 'root', roots) if len(roots) > 1 else ''}</form>"
        f'{_table(view)}<p class="kb-no-match">{words["no_match"]}</p>'
        f'<h2 id="__graph">{words["graph"]}</h2>{draw_graph(view)}</div>\n'
    )


def _choices(view: DecisionView, name: str, choices: Sequence[tuple[str, str, int]]) -> str:
    labels = "".join(
        f'<label class="kb-{value}"><input type="radio" name="{name}" value="{value}"'
        f"{' checked' if value == 'all' else ''}>{label} <small>{count}</small></label>"
        for value, label, count in [("all", view.strings["all"], len(view.records)), *choices]
    )
    return (
        f'<div role="radiogroup" aria-labelledby="__{name}">'
        f'<span id="__{name}">{view.strings[name]}</span>{labels}</div>'
    )


def _filter_rules(view: DecisionView) -> str:
    def chosen(*values: str) -> str:
        return ".kb-log" + "".join(f":has([value={value}]:checked)" for value in values)

    statuses = sorted({record.status for record in view.in_order})
    roots = {root: f"r{position}" for position, root in enumerate(view.root_ids)}
    rules = [
        f"{chosen(value)} .kb-entry:not(.kb-{value}){{--kb-row:none;--kb-node:.22;--kb-arcs:0}}"
        for value in (*statuses, *roots.values())
    ]
    met = {(r.status, root) for r in view.in_order for root in view.roots.get(r.path, ())}
    rules += [
        f"{chosen(status, value)}{{--kb-no-match:block}}"
        for status in statuses
        for root, value in roots.items()
        if (status, root) not in met
    ]
    return "".join(rules)


def _table(view: DecisionView) -> str:
    words = view.strings
    columns = [words["decision"], words["status"], words["date"]]
    if len(view.root_ids) > 1:
        columns.append(words["root"])
    html = ['<table class="kb-records"><thead><tr>']
    html += [f"<th>{column}</th>" for column in columns]
    html.append("</tr></thead>")
    for folder, records in view.folders.items():
        html.append("<tbody>")
        if len(view.folders) > 1:
            # It has its records' classes, so that a filter that leaves none of them hides it.
            names = {name for record in records for name in view.filter_classes(record).split()}
            html.append(
                f'<tr class="{" ".join(sorted(names))}">'
                f'<th colspan="{len(columns)}" scope="rowgroup">{escape(folder)}/</th></tr>'
            )
        html += [_row(view, record) for record in records]
        html.append("</tbody>")
    return "".join(html) + "</table>"


def _row(view: DecisionView, record: Record) -> str:
    changes = " · ".join(filter(None, (_changes(view, record, kind) for kind in _IN_TABLE)))
    cells = [
        view.link(view.log_url, record) + (f"<small>{changes}</small>" if changes else ""),
        view.badge(record),
        f"<time>{escape(record.date)}</time>" if record.date else "",
    ]
    if len(view.root_ids) > 1:
        cells.append(escape(", ".join(view.roots.get(record.path, ()))))
    return f'<tr class="{view.filter_classes(record)}"><td>{"</td><td>".join(cells)}</td></tr>\n'


def _changes(view: DecisionView, record: Record, kind: Kind) -> str:
    relations = [relation for relation in record.relations if relation.kind == kind]
    links = []
    for relation in relations[:_MAX_IN_CELL]:
        other = view.records[relation.path]
        notes = [view.strings["in_part"]] if relation.partial else []
        if kind == "superseded_by" and other.status in NOT_IN_EFFECT:
            notes.append(view.strings[f"status_{other.status}"].lower())
        links.append(
            f'<a href="{view.href(view.log_url, view.urls[other.path])}">'
            f"{escape(view.short_name(other))}</a>" + (f" ({', '.join(notes)})" if notes else "")
        )
    if len(relations) > _MAX_IN_CELL:
        links.append("…")
    return f"{view.strings[kind]} {', '.join(links)}" if links else ""
