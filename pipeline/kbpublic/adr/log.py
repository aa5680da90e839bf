"""All records together: references resolved, inverses filled in, problems found."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import product

from kbpublic.adr import model
from kbpublic.adr.lookup import Lookup
from kbpublic.adr.model import INVERSE, TYPED, Declared, Kind, Record, Reference, Relation
from kbpublic.adr.scope import echoes
from kbpublic.adr.succession import chain_ends, components
from kbpublic.base.findings import Finding, in_reading_order, warning

_NAMED_IN_A_MESSAGE = 5


class DecisionLog:
    """`pages` are the `read_mentions` of the other pages, and `roots` those of every page."""

    def __init__(
        self,
        declared: Iterable[Declared],
        pages: Mapping[str, Iterable[Reference]] | None = None,
        roots: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        self.findings: list[Finding] = []
        self._dates = self._settle_dates(found := list(declared))
        self._declared = {each.path: each for each in sorted(found, key=self._place)}
        self._rank = {path: rank for rank, path in enumerate(self._declared)}
        self._lookup = Lookup(self._declared.values(), pages or (), roots or {})
        self._own: dict[str, dict[tuple[Kind, str], Relation]] = defaultdict(dict)
        self._derived: dict[str, dict[tuple[Kind, str], Relation]] = defaultdict(dict)
        for implied, record in product((False, True), self._declared.values()):
            self._connect(record.path, (r for r in record.references if r.implied == implied))
        for path, references in sorted((pages or {}).items()):
            self._connect(path, references)

        relations = {path: self._relations(path) for path in self._declared}
        successors = {path: self._successors(path, relations[path]) for path in relations}
        ends = chain_ends(successors)
        self.records = {
            path: self._record(each, relations[path], ends[path] if successors[path] else None)
            for path, each in self._declared.items()
        }
        self._check_numbers()
        self._check_cycles(relations)
        self._check_statuses(successors)
        self.findings = in_reading_order(set(self.findings))

    def by_number(
        self, page_path: str, number: int, width: int = 0, series: str = ""
    ) -> Record | None:
        """What a bare "ADR 012" means on a page: its folder's record, else the only such one."""
        if page_path in self._declared and number in self._declared[page_path].withheld:
            return None
        found = self._lookup.numbered(page_path, number, width, series)
        return self.records[found[0]] if len(found) == 1 else None

    def _settle_dates(self, records: list[Declared]) -> dict[str, str | None]:
        """`03/04/2024` is read as its folder's other dates are, such as `25/04/2024`."""
        day_first: dict[str, set[bool]] = defaultdict(set)
        dated = {record.path: record.date for record in records if record.date}
        for path, date in dated.items():
            if not (date.day_first and date.month_first):
                day_first[posixpath.dirname(path)].add(bool(date.day_first))
        dates = {path: date.certain for path, date in dated.items()}
        for path, date in dated.items():
            if not date.certain and len(habit := day_first[posixpath.dirname(path)]) == 1:
                dates[path] = date.day_first if True in habit else date.month_first
            elif not date.certain:
                message = f"Its date is {date.day_first} or {date.month_first}; write one of these."
                self._warn("ambiguous-date", path, message)
        return dates

    def _place(self, record: Declared) -> tuple[str, str, bool, int, str, str]:
        folder, number = posixpath.dirname(record.path), record.number
        date = "" if number else self._dates.get(record.path) or "9999"
        return folder, record.series, number is None, number or 0, date, record.path

    def _connect(self, page: str, references: Iterable[Reference]) -> None:
        missing: dict[tuple[str, int | None], tuple[Reference, list[str]]] = {}
        for reference in references:
            if not reference.href and reference.number is None:
                self._warn("unread", page, reference.unread, reference.line)
            elif len(found := self._lookup.candidates(page, reference)) == 1:
                self._add(page, found[0], reference)
            elif page in self._declared and not reference.implied:
                missing.setdefault((reference.href, reference.number), (reference, found))
        for each in missing.values():
            self._report(page, *each)

    def _add(self, page: str, target: str, reference: Reference) -> None:
        kind, known = reference.kind, (self._own[page], self._derived[page])
        is_typed = reference.implied and any((k, target) in side for k in TYPED for side in known)
        if is_typed or target == page or target not in self._declared:
            return
        if reference.unread:
            self._warn("unread", page, reference.unread, reference.line)
        if kind is None:
            self._derived[target]["mentioned_in", page] = Relation("mentioned_in", page)
            return
        first = self._own[page].get((kind, target), Relation(kind, target))
        partial = first.partial or self._is_partial(page, target, reference)
        note = first.note or reference.note
        self._own[page][kind, target] = Relation(kind, target, partial, note)
        self._derived[target][INVERSE[kind], page] = Relation(INVERSE[kind], page, partial)

    def _is_partial(self, page: str, target: str, reference: Reference) -> bool:
        """The words in "ADR 3 (retries)" are a scope if they are not its title and it holds."""
        older = self._declared[target if reference.kind == "supersedes" else page]
        if reference.partial or not reference.aside or older.status != "accepted":
            return reference.partial
        title = f"{self._declared[target].title} {posixpath.basename(target)}"
        return not echoes(reference.aside, title)

    def _report(self, page: str, reference: Reference, found: list[str]) -> None:
        what = reference.href or f"ADR {reference.number}"
        if reference.number is not None and reference.number == self._declared[page].number:
            return
        if found:
            message = f"{what} could be {_some(found)}; link to the file that is meant."
            self._warn("ambiguous-reference", page, message, reference.line)
        elif self._lookup.expects_record(page, reference):
            message = f"{what} is not a record here; correct it, or say whose record it is."
            self._warn("dangling-reference", page, message, reference.line)

    def _relations(self, path: str) -> list[Relation]:
        """Strongest first; a record's own in the order that it gives them."""
        merged = dict(self._own[path])
        for key, derived in self._derived[path].items():
            own = merged.get(key, derived)
            merged[key] = replace(own, partial=own.partial or derived.partial)
        return sorted(merged.values(), key=lambda relation: model.KINDS.index(relation.kind))

    def _successors(self, path: str, relations: list[Relation]) -> list[str]:
        later = [each for each in relations if each.kind == "superseded_by"]
        in_effect = [r for r in later if self._declared[r.path].status not in model.NOT_IN_EFFECT]
        whole = [each for each in in_effect if not each.partial]
        if self._declared[path].status == "superseded":
            # It says itself that it no longer holds, so the best pointer is better than none.
            alive = [each for each in later if self._declared[each.path].status != "rejected"]
            whole = whole or in_effect or alive
        return [each.path for each in whole]

    def _record(
        self, record: Declared, relations: list[Relation], ends: Iterable[str] | None
    ) -> Record:
        strongest: dict[str, Relation] = {}
        also = []
        for relation in relations:
            first = strongest.setdefault(relation.path, relation)
            if first is not relation:
                strongest[relation.path] = replace(first, note=first.note or relation.note)
                own = (relation.kind, relation.path) in self._own[record.path]
                if own or relation.kind not in ("related", "mentioned_in"):
                    also.append(relation)
        retired = ("superseded", "deprecated")
        in_force = [end for end in ends or () if self._declared[end].status not in retired]
        return Record(
            path=record.path,
            number=record.number,
            label=record.label,
            title=record.title,
            status=record.status,
            qualifier=record.qualifier,
            date=self._dates.get(record.path),
            relations=tuple(strongest.values()),
            in_force=tuple(sorted(in_force, key=self._rank.__getitem__)),
            also=tuple(also),
            series=record.series,
            replaced=ends is not None,
        )

    def _check_numbers(self) -> None:
        for path, record in self._declared.items():
            twins = self._lookup.numbered(path, record.number) if record.number is not None else []
            if twins and twins[0] != path:
                message = f"{twins[0]} has the number {record.label} too; renumber one of them."
                self._warn("duplicate-number", path, message)

    def _check_cycles(self, relations: Mapping[str, list[Relation]]) -> None:
        for kind, verb in (("supersedes", "supersede"), ("extends", "extend")):
            whole = {path: [r for r in own if not r.partial] for path, own in relations.items()}
            edges = {path: [r.path for r in own if r.kind == kind] for path, own in whole.items()}
            for cycle in components(edges):
                if len(cycle) > 1:
                    cycle.sort(key=self._rank.__getitem__)
                    message = f"These records {verb} each other in a cycle: {_some(cycle, 'and')}."
                    self._warn("cycle", cycle[0], f"{message} Remove the link that is wrong.")

    def _check_statuses(self, successors: Mapping[str, list[str]]) -> None:
        for path, record in self.records.items():
            later = (*successors[path], *record.in_force) if record.status == "accepted" else ()
            if accepted := [each for each in later if self.records[each].status == "accepted"]:
                message = f"It is still Accepted, though {accepted[0]} replaces it in full; "
                message += "mark it Superseded, or write `Partly supersedes` there."
                self._warn("stale-status", path, message, self._declared[path].status_line)

    def _warn(self, rule: str, path: str, message: str, line: int | None = None) -> None:
        self.findings.append(warning(f"adr-{rule}", None, path, message, line))


def _some(paths: list[str], joiner: str = "or") -> str:
    named, more = paths[:_NAMED_IN_A_MESSAGE], len(paths) - _NAMED_IN_A_MESSAGE
    named += [f"{more:,} more"] if more > 0 else []
    return f"{', '.join(named[:-1])} {joiner} {named[-1]}"
