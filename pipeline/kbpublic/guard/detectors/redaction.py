"""The cut's findings quote link targets, and a target can hold a secret."""

from dataclasses import replace

from kbpublic.base.findings import Finding
from kbpublic.guard.detectors.secrets import find_secrets


def without_secrets(findings: list[Finding]) -> list[Finding]:
    hidden = {message: _hidden(message) for message in {finding.message for finding in findings}}
    return [replace(finding, message=hidden[finding.message]) for finding in findings]


def _hidden(text: str) -> str:
    for hit in reversed(find_secrets(text)):
        text = f"{text[: hit.start]}***{text[hit.end :]}"
    return text
