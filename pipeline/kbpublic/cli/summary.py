"""Findings and counts for a person: every kind of problem, without a flood."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from posixpath import basename

from kbpublic.base.findings import Finding, blocks
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.cli.terminal import counted, say
from kbpublic.cut.model import Cut

_SHOWN = {"error": 20, "warning": 2}


def print_findings(findings: Sequence[Finding], verbose: bool = False) -> None:
    """Prints findings by rule. They must come in reading order."""
    for (severity, rule), grouped in groupby(findings, lambda f: (f.severity, f.rule)):
        group = list(grouped)
        shown = (
            group if verbose or len(group) <= _SHOWN[severity] + 1 else group[: _SHOWN[severity]]
        )
        colour = "red" if severity == "error" else "yellow"
        say(f"{rule}: {counted(len(group), severity)}", colour, bold=True)
        for finding in shown:
            place = ":".join(str(p) for p in (finding.root, finding.file, finding.line) if p)
            if place:
                say(f"  {place}")
            say(f"    {finding.message}")
        if len(shown) < len(group):
            say(f"  and {len(group) - len(shown):,} more (--verbose lists them)")
    if findings:
        say()


def print_counts(canons: Canons, result: Cut) -> None:
    width = max(len(root.id) for root in canons.roots)
    for root in canons.roots:
        if not root.published:
            say(f"  {root.id:<{width}}  {not_published(root)}")
            continue
        made = [decision for file, decision in result.decisions.items() if file.root == root.id]
        rules = Counter(decision.rule for decision in made if decision.verdict == "withhold")
        truncated = sum(decision.verdict == "truncate" for decision in made)
        line = f"  {root.id:<{width}}  {len(made) - rules.total():,} published"
        line += f" ({truncated:,} in part)" if truncated else ""
        line += f", {rules.total():,} withheld"
        by_rule = ", ".join(f"{rule} {count:,}" for rule, count in rules.most_common())
        say(f"{line}: {by_rule}" if by_rule else line)


def blocked_by(findings: Sequence[Finding]) -> str:
    return f"Blocked by the {'errors' if blocks(findings) else 'warnings (--strict)'} above."


def not_published(root: Root | str) -> str:
    """A bare id stands for a clone that the command line mounted."""
    if isinstance(root, Root) and (root.compared_only or root.is_sealed):
        return (
            "read-only, not published (only compared with; to publish it, name its clone: "
            f"--root {root.id}=DIR --publish-root {root.id})"
        )
    name = root.id if isinstance(root, Root) else root
    return (
        f"read-only, not published (to publish it: --publish-root {name}, or "
        f'publish_roots = ["{name}"] in {basename(SETTINGS_FILE)})'
    )


def compared_with(canons: Canons) -> str:
    if not canons.organisations:
        return "No organisation root is configured, so the guard compared no text."
    return f"The guard compared the text with {', '.join(r.id for r in canons.organisations)}."
