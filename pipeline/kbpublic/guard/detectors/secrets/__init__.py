"""Keys, tokens and passwords: Kingfisher's rules, and ours for what people write in notes."""

from dataclasses import replace

from kbpublic.base.findings import Finding
from kbpublic.guard.detectors.hit import Hit
from kbpublic.guard.detectors.secrets.kingfisher import known_keys, warm_up
from kbpublic.guard.detectors.secrets.labels import labelled_secrets
from kbpublic.guard.detectors.secrets.shapes import shaped_secrets

__all__ = ["find_secrets", "warm_up", "without_secrets"]


def find_secrets(text: str) -> list[Hit]:
    """One hit for each secret, in reading order."""
    if not text.strip():
        return []
    ours = [*shaped_secrets(text), *labelled_secrets(text)]
    hits: list[Hit] = []
    # The sort is stable: where both find a secret, Kingfisher's more exact name wins.
    for hit in sorted([*known_keys(text), *ours], key=lambda hit: hit.start):
        if not hits or hit.start >= hits[-1].end:
            hits.append(hit)
    return hits


def without_secrets(findings: list[Finding]) -> list[Finding]:
    """Hides secrets in messages: the cut's quote link targets, and a target can hold one."""
    hidden = {message: _hidden(message) for message in {finding.message for finding in findings}}
    return [replace(finding, message=hidden[finding.message]) for finding in findings]


def _hidden(text: str) -> str:
    for hit in reversed(find_secrets(text)):
        text = f"{text[: hit.start]}***{text[hit.end :]}"
    return text
