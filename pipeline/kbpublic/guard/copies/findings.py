"""How a copy is told to its author: where, from where, how much, and the ways out."""

from kbpublic.base.findings import Finding, Match, Severity
from kbpublic.guard.copies.matching import BOILERPLATE_FILES, Copy


def accept_hint(path: str, rule: str) -> str:
    """Quotes that every shell takes. A name that they cannot hold safely is left to its owner."""
    plain = not any(char in path for char in '"$`\\!%')
    return f'run: kbpublic accept "{path if plain else "PATH"}" --rule {rule} --reason "…"'


def copy_finding(rule: str, severity: Severity, root: str, copy: Copy, ways_out: str) -> Finding:
    file = copy.file
    line_of, name, units = (
        (file.line_of_literal, file.name_literals, "addresses or code lines")
        if copy.of_literals
        else (file.line_of, file.name_passage, "words")
    )
    first, last = line_of(copy.start), line_of(max(copy.end - 1, 0))
    source = f"{root}:{copy.source}"
    if copy.whole_file:
        found = f"The whole file equals {source}."
    elif first is None:
        found = f"{copy.matched} {units} of its text match {source}."
    else:
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        found = f"{copy.matched} {units} on {lines} match {source}."
    if copy.boilerplate:
        severity = "warning"
        ways_out = (
            f"They are in {BOILERPLATE_FILES} or more of its files, so likely boilerplate. If so,"
        )
    return Finding(
        rule,
        severity,
        file.root,
        file.path,
        first,
        f"{found} {ways_out} {accept_hint(file.path, rule)}",
        end_line=last,
        passage=name(copy.start, copy.end),
        match=Match(root, copy.source, copy.matched),
    )


def overlap(one: Finding, other: Finding) -> bool:
    """Whether two findings are of one passage."""
    if (one.rule, one.path, one.severity) != (other.rule, other.path, other.severity):
        return False
    first, last = one.line or 0, one.end_line or one.line or 0
    return first <= (other.end_line or other.line or 0) and (other.line or 0) <= last
