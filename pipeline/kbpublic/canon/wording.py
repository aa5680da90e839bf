"""Puts findings in the names that their owner knows, in a layout without `knowledge/`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from kbpublic.base.findings import Finding
from kbpublic.base.paths import KNOWLEDGE
from kbpublic.base.regex import regex
from kbpublic.canon.layout import Layout
from kbpublic.canon.resolver import Canons

# A path up to its first space, and the root that is named before it.
_PATH = regex(rf"(?<![\w/.-])(?:(\w[\w.-]*):)?({KNOWLEDGE}[^\s`:,;)]*?)(?=\.?(?:[\s`:,;)]|$))")


def worded(canons: Canons, text: str, root: str | None = None) -> str:
    """For text of ours. `root` is whose a path is where the text does not say."""

    def named(found: re.Match[str]) -> str:
        is_control = found[2].startswith(f"{KNOWLEDGE}public-kb.")
        owner = found[1] or (None if is_control else root)
        name = canons.name_of(owner, found[2]) or "./"
        return f"{found[1]}:{name}" if found[1] else name

    return _PATH.sub(named, text)


def with_names(canons: Canons, findings: Iterable[Finding]) -> list[Finding]:
    if all(root.source.layout == Layout() for root in canons.roots):
        return list(findings)
    return [_with_names(canons, finding) for finding in findings]


def _with_names(canons: Canons, finding: Finding) -> Finding:
    match = finding.match
    parts = finding.message.split(match.path) if match else [finding.message]
    match = match and replace(match, path=canons.name_of(match.root, match.path))
    return replace(
        finding,
        name=finding.path and canons.name_of(finding.root, finding.path),
        message=(match.path if match else "").join(worded(canons, p, finding.root) for p in parts),
        match=match,
    )
