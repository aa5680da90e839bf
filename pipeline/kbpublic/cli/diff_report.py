"""A difference for a person: newly public pages first, then removed ones, then changed ones."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from kbpublic.base.paths import KNOWLEDGE
from kbpublic.canon.resolver import Canons
from kbpublic.cli.terminal import printable, say
from kbpublic.publish.difference import Difference
from kbpublic.session import Review

HISTORY_REMINDER = (
    "The mirror's git history keeps removed pages. If one must never have been public, rewrite "
    "that history too."
)
# GitHub drops a job summary of more than 1 MiB whole.
_SUMMARY_BYTES = 900_000


@dataclass(frozen=True)
class Report:
    """`holders` has the organisation roots that hold a newly public path, `warnings` rule names."""

    difference: Difference
    holders: Mapping[str, list[str]]
    warnings: Mapping[str, list[str]]
    lines: Mapping[str, list[str]] = field(default_factory=dict)
    name: Callable[[str], str] = str

    def sections(self) -> Iterator[tuple[str, str, list[str]]]:
        for title, colour, paths in (
            ("Newly public", "green", self.difference.added),
            ("Removed", "red", self.difference.removed),
            ("Changed", "yellow", self.difference.changed),
        ):
            if paths:
                yield f"{title} ({len(paths):,})", colour, paths

    def flags(self, path: str) -> Iterator[tuple[str, list[str]]]:
        for label, names in (
            ("the organisation holds this page", self.holders),
            ("warnings", self.warnings),
        ):
            if path in names:
                yield label, names[path]


def namer(review: Review) -> Callable[[str], str]:
    """From a slice's path to the name that its owner knows. A removed one was the primary's."""

    def name(path: str) -> str:
        shipped = review.cut.shipped.get(path)
        return review.canons.name_of(shipped.file.root if shipped else None, path)

    return name


def holders_of(canons: Canons, added: list[str]) -> dict[str, list[str]]:
    """Finds the organisation roots with each path. A build cannot tell who copied from whom."""
    return {
        path: roots
        for path in added
        if path.startswith(KNOWLEDGE)
        if (roots := [root.id for root in canons.organisations if root.source.find(path)])
    }


def warnings_of(review: Review) -> dict[str, list[str]]:
    """Lists the rules that warn, by slice path, so that a new leak stands out from old ones."""
    rules = defaultdict(set)
    for finding in review.findings:
        if finding.severity == "warning" and finding.rule != "broken-link":
            rules[finding.root, finding.path].add(finding.rule)
    return {
        path: sorted(found)
        for path, shipped in review.cut.shipped.items()
        if (found := rules.get((shipped.file.root, shipped.file.path)))
    }


def print_report(report: Report) -> None:
    for title, colour, paths in report.sections():
        say(title, colour, bold=True)
        for path in paths:
            flags = (f"  ({label}: {', '.join(names)})" for label, names in report.flags(path))
            say(f"  {report.name(path)}{''.join(flags)}")
            for line in report.lines.get(path, ()):
                say(f"    + {line}")
        if paths is report.difference.removed:
            say(f"  {HISTORY_REMINDER}")


def as_markdown(report: Report, against: str, remarks: list[str]) -> str:
    blocks = ["## What becomes public", f"Compared with {_code(against)}.", *remarks]
    room = _SUMMARY_BYTES
    for block in _markdown_blocks(report):
        room -= len(block.encode()) + 2
        if room < 0:
            blocks.append("The rest is too long for a summary. `kbpublic diff` shows it all.")
            break
        blocks.append(block)
    return "\n\n".join(blocks)


def _markdown_blocks(report: Report) -> Iterator[str]:
    for title, _, paths in report.sections():
        yield f"### {title}"
        for path in paths:
            flags = (
                f" **{label.capitalize()}:** {', '.join(map(_code, names))}"
                for label, names in report.flags(path)
            )
            yield f"- {_code(report.name(path))}{''.join(flags)}"
            if lines := report.lines.get(path):
                body = "".join(f"  + {printable(line)}\n" for line in lines)
                fence = _backticks(body, 3)
                yield f"  {fence}diff\n{body}  {fence}"
        if paths is report.difference.removed:
            yield HISTORY_REMINDER


def _code(text: str) -> str:
    ticks = _backticks(text, 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{printable(text)}{padding}{ticks}"


def _backticks(text: str, fewest: int) -> str:
    """More than the text holds in a row, so that it cannot close them."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
