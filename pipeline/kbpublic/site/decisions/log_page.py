"""Draws the decision log: a table, the graph, and filters, which are CSS and need no script."""

from collections.abc import Mapping

from kbpublic.adr.model import NOT_IN_EFFECT, STATUSES, Kind, Record, Relation
from kbpublic.site.decisions.graph import draw_graph
from kbpublic.site.decisions.view import DecisionView
from kbpublic.site.raw_html import escape

_IN_TABLE: tuple[Kind, ...] = ("superseded_by", "supersedes", "extended_by", "extends")
_MAX_IN_CELL = 8

# A filter's choices: the label and the records' paths, by value.
_Choices = Mapping[str, tuple[str, set[str]]]


def log_page(view: DecisionView) -> str:
    words = view.strings
    if not view.records:
        return f"<p>{words['no_decisions']}</p>\n<p>{words['what_is_a_record']}</p>\n"
    statuses, roots = _statuses(view), _roots(view)
    return (
        f'<div class="kb-log" data-search-exclude><style>{_filter_rules(statuses, roots)}</style>'
        f'<p class="kb-jump"><a href="#__graph">{words["graph"]} ↓</a> '
        f'<a href="{view.href(view.log_url, view.index_url)}">JSON</a></p>'
        f'<form class="kb-filters">{_choices(view, "status", statuses, roots)}'
        f"{_choices(view, 'root', roots, statuses) if roots else ''}</form>"
        f'{_table(view)}<p class="kb-no-match">{words["no_match"]}</p>'
        f'<h2 id="__graph">{words["graph"]}</h2>{draw_graph(view)}</div>\n'
    )


def _statuses(view: DecisionView) -> _Choices:
    """What is in force comes first, and is offered even if nothing is."""
    labels = {"accepted": view.strings["in_force"]}
    labels |= {each: view.strings[f"status_{each}"] for each in STATUSES if each != "accepted"}
    choices = {
        status: (label, {each.path for each in view.in_order if each.standing == status})
        for status, label in labels.items()
    }
    return {status: each for status, each in choices.items() if each[1] or status == "accepted"}


def _roots(view: DecisionView) -> _Choices:
    return {
        f"r{n}": (escape(root), {path for path in view.records if root in view.roots.get(path, ())})
        for n, root in enumerate(view.root_ids)
        if len(view.root_ids) > 1
    }


def _choices(view: DecisionView, name: str, choices: _Choices, others: _Choices) -> str:
    """A choice has a count for each choice of the other filter. CSS shows the true one."""
    every = {"all": (view.strings["all"], set(view.records))}
    labels = "".join(
        f'<label class="kb-{value}"><input type="radio" name="{name}" value="{value}"'
        f"{' checked' if value == 'all' else ''}>{label} <small>{len(paths)}</small>"
        + "".join(
            f'<small data-with="{other}">{len(paths & theirs)}</small>'
            for other, (_, theirs) in others.items()
        )
        + "</label>"
        for value, (label, paths) in {**every, **choices}.items()
    )
    return (
        f'<div role="radiogroup" aria-labelledby="__{name}">'
        f'<span id="__{name}">{view.strings[name]}</span>{labels}</div>'
    )


def _filter_rules(statuses: _Choices, roots: _Choices) -> str:
    def chosen(*values: str) -> str:
        return ".kb-log" + "".join(f":has([value={value}]:checked)" for value in values)

    rules = [
        f"{chosen(value)} .kb-entry:not(.kb-{value}){{--kb-row:none;--kb-node:.22;--kb-arcs:0}}"
        f"{chosen(value)} [data-with={value}]{{display:inline}}"
        f"{chosen(value)} label:has([data-with={value}]) small:first-of-type{{display:none}}"
        for value in (*statuses, *roots)
    ]
    empty = [(status,) for status, (_, paths) in statuses.items() if not paths]
    pairs = [(s, r) for s in statuses for r in roots if statuses[s][1].isdisjoint(roots[r][1])]
    rules += [f"{chosen(*values)}{{--kb-no-match:block}}" for values in (*empty, *pairs)]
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
    changes = " · ".join(
        _changes(view, key, relations)
        for kind in _IN_TABLE
        for key, relations in view.headed(record).items()
        if relations[0].kind == kind
    )
    cells = [
        view.link(view.log_url, record) + (f"<small>{changes}</small>" if changes else ""),
        view.badge(record),
        f"<time>{escape(record.date)}</time>" if record.date else "",
    ]
    if len(view.root_ids) > 1:
        cells.append(escape(", ".join(view.roots.get(record.path, ()))))
    return f'<tr class="{view.filter_classes(record)}"><td>{"</td><td>".join(cells)}</td></tr>\n'


def _changes(view: DecisionView, key: str, relations: list[Relation]) -> str:
    links = []
    for relation in relations[:_MAX_IN_CELL]:
        other = view.records[relation.path]
        notes = [view.strings["in_part"]] if relation.partial else []
        if key == "extended_by" and other.status in NOT_IN_EFFECT:
            notes.append(view.strings[f"status_{other.status}"].lower())
        links.append(
            f'<a href="{view.href(view.log_url, view.urls[other.path])}">'
            f"{escape(view.short_name(other))}</a>" + (f" ({', '.join(notes)})" if notes else "")
        )
    if len(relations) > _MAX_IN_CELL:
        links.append("…")
    return f"{view.strings[key]} {', '.join(links)}"
