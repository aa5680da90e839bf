"""Draws the records down a timeline, with their links as arcs in the margin. SVG, with no script.

A row keeps its height and its title at any count and on any screen: only the margin stretches.
Each record's group holds all of its own arcs, so CSS alone can light them.
"""

from collections import defaultdict
from collections.abc import Mapping

from kbpublic.adr.model import INVERSE, Record, Relation
from kbpublic.site.decisions.view import DecisionView
from kbpublic.site.navigation import short
from kbpublic.site.raw_html import escape

_ROW = 24
_MARGIN = "30%"
# The margin's width in its own units.
_SPAN = 1000
_LONGEST_BEND = 5 * _ROW
_LONGEST_TITLE = 90
# With more related pairs than this, they show only for the lit record.
_MAX_AT_REST = 1500
# Weakest first, which is the order of drawing.
_LINES = (
    "mentioned_in",
    "related",
    "supersedes_rejected",
    "supersedes_proposed",
    "extends",
    "supersedes_partial",
    "supersedes",
)
_WITH_ARROW = ("supersedes", "supersedes_partial", "extends")

# For each record: the records that it is joined to, and by which line.
_Links = Mapping[str, Mapping[str, str]]


def draw_graph(view: DecisionView) -> str:
    links = _links(view)
    rows: dict[str, int] = {}
    headings = []
    y = _ROW // 2
    for folder, records in view.folders.items():
        if len(view.folders) > 1:
            headings.append(
                f'<text class="kb-heading" x="{_MARGIN}" y="{y + 5}">{escape(folder)}/</text>'
            )
            y += _ROW
        for record in records:
            rows[record.path] = y
            y += _ROW
    height = y - _ROW // 2
    longest = max(
        (abs(rows[path] - rows[other]) for path in links for other in links[path]), default=0
    )
    nodes = "".join(
        _node(view, record, links[record.path], rows, max(longest, 6 * _ROW))
        for record in view.in_order
    )
    opacity = _related_opacity(links)
    return (
        f'{_legend(view, links)}<svg class="kb-graph" width="100%" height="{height}" role="group" '
        f'aria-labelledby="__graph" style="--kb-height:{height}px;--kb-haze:{opacity}">'
        f"{''.join(headings)}{nodes}</svg>"
    )


def _links(view: DecisionView) -> _Links:
    """Both ends of a pair get the same line: the strongest that either has."""
    links: dict[str, dict[str, str]] = defaultdict(dict)
    for record in view.in_order:
        for relation in record.relations:
            line = _line(view, record, relation)
            line = max(line, links[record.path].get(relation.path, line), key=_LINES.index)
            links[record.path][relation.path] = links[relation.path][record.path] = line
    return links


def _line(view: DecisionView, record: Record, relation: Relation) -> str:
    kind = INVERSE[relation.kind] if relation.kind.endswith("_by") else relation.kind
    effect = record.effect(relation, view.records[relation.path])
    if kind == "supersedes" and effect != "full":
        return f"supersedes_{effect}"
    return "related" if kind == "extends" and effect in ("proposed", "rejected") else kind


def _related_opacity(links: _Links) -> float:
    """How strongly related pairs show at rest: the more there are, the fainter."""
    pairs = sum(line == "related" for others in links.values() for line in others.values()) // 2
    return 0 if pairs > _MAX_AT_REST else round(min(0.2, 1.9 / (pairs + 1) ** 0.5), 3)


def _node(
    view: DecisionView,
    record: Record,
    others: Mapping[str, str],
    rows: Mapping[str, int],
    longest: int,
) -> str:
    """Everything in it is placed from the record's own row."""
    y = rows[record.path]
    arcs: dict[str, list[str]] = {line: [] for line in _LINES}
    bands = []
    for path, line in others.items():
        drop = rows[path] - y
        arcs[line].append(_arc(drop, longest))
        bands.append(f"M0 {drop}H1")
    paths = "".join(
        f'<path class="kb-{line}" d="{"".join(arcs[line])}"/>' for line in _LINES if arcs[line]
    )
    incoming = {_line(view, record, each) for each in record.relations if each.kind.endswith("_by")}
    arrow = next((line for line in _WITH_ARROW if line in incoming), None)
    stretched = 'height="1" preserveAspectRatio="none"'
    return (
        f'<g class="{view.filter_classes(record)}" transform="translate(0 {y})">'
        f'<svg class="kb-arcs" width="{_MARGIN}" viewBox="0 0 {_SPAN} 1" {stretched}>{paths}</svg>'
        f'<svg class="kb-bands" x="{_MARGIN}" viewBox="0 0 1 1" {stretched}>'
        f'<path d="{"".join(bands)}"/></svg>'
        # A click on the margin focuses it, which keeps the links lit while the reader scrolls.
        f'<rect y="-{_ROW // 2}" width="100%" height="{_ROW}" tabindex="-1"/>'
        f'<svg x="{_MARGIN}">'
        + (f'<path class="kb-arrow kb-{arrow}" d="M2 0l-8-4v8z"/>' if arrow else "")
        + f'<circle cx="7" r="5"/>'
        f'<a {view.svg_href}="{view.href(view.log_url, view.urls[record.path])}">'
        f"<title>{escape(_tooltip(view, record))}</title>"
        f'<text x="20" y="5"><tspan>{escape(record.name)}</tspan> '
        f"{escape(short(record.title, _LONGEST_TITLE))}</text></a></svg></g>\n"
    )


def _arc(drop: int, longest: int) -> str:
    """The longer, the further out. A long one runs straight between two bends.

    Both of its records draw it, and from the top, so that their dashes coincide.
    """
    top, bottom = sorted((0, drop))
    reach = round(0.98 * _SPAN * (abs(drop) / longest) ** 0.5)
    bend = min(_LONGEST_BEND, abs(drop) // 2)
    return f"M{_SPAN} {top}q-{reach} 0-{reach} {bend}V{bottom - bend}q0 {bend} {reach} {bend}"


def _tooltip(view: DecisionView, record: Record) -> str:
    """It names the linked records too, since in a long log most of them are off the screen."""
    status = view.strings[f"status_{record.standing}"]
    lines = [" · ".join(filter(None, (record.name, record.title, status, record.date)))]
    for key, relations in view.headed(record).items():
        part = f" ({view.strings['in_part']})"
        others = (view.short_name(view.records[r.path]) + part * r.partial for r in relations)
        lines.append(f"{view.strings[key]}: {short(', '.join(others))}")
    return "\n".join(lines)


def _legend(view: DecisionView, links: _Links) -> str:
    drawn = {line for others in links.values() for line in others.values()}
    keys = " ".join(
        f'<span class="kb-{line}">{view.strings[line]}</span>'
        for line in reversed(_LINES)
        if line in drawn
    )
    return f'<p class="kb-hint">{view.strings["graph_hint"]}</p><p class="kb-legend">{keys}</p>'
