"""Findings as GitHub Actions annotations."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from kbpublic.base.findings import Finding
from kbpublic.base.git import top_of
from kbpublic.canon.resolver import Canons
from kbpublic.cli.terminal import log

# GitHub shows ten of each severity for a step, and the summary has the rest.
_SHOWN = 10


def annotate(canons: Canons, findings: Iterable[Finding]) -> None:
    """Prints annotations. The runner reads stderr too, so stdout stays one JSON document."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    shown = {"error": 0, "warning": 0}
    for finding in findings:
        shown[finding.severity] += 1
        if finding.severity == "warning" and shown["warning"] > _SHOWN:
            continue
        ours = finding.path is not None and finding.root == canons.primary.id
        properties = {
            "file": _in_repository(canons.primary.path, finding.file or "") if ours else None,
            "line": finding.line if ours else None,
            "endLine": finding.end_line if ours else None,
            "title": finding.rule,
        }
        listed = ",".join(f"{key}={_property(str(v))}" for key, v in properties.items() if v)
        place = "" if ours or not finding.path else f"{finding.root}:{finding.file}: "
        log(f"::{finding.severity} {listed}::{_data(place + finding.message)}")


def _in_repository(canon: Path, path: str) -> str:
    folder = canon.relative_to(top_of(canon) or canon).as_posix()
    return posixpath.normpath(f"{folder}/{path}")


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
