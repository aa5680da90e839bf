"""Turns what a detector finds in a text into findings, and tells new ones from old."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from kbpublic.base.findings import Finding, Severity, error
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.guard.checked import CheckedFile, passage_hash
from kbpublic.guard.context import Finder, Rule, Scope
from kbpublic.guard.copies.findings import accept_hint
from kbpublic.guard.detectors.hit import Detector, Hit, with_hits
from kbpublic.guard.detectors.references import WithheldNames
from kbpublic.guard.detectors.secrets import Secrets


def secrets(rule: Rule, scope: Scope) -> Iterator[Finding]:
    return _findings(rule, scope, Secrets(), "Remove it, and revoke it.")


def paths(rule: Rule, scope: Scope) -> Iterator[Finding]:
    advice = "Use a relative path or a placeholder."
    return _findings(rule, scope, scope.context.machine_paths, advice)


def withheld_names(rule: Rule, scope: Scope) -> Iterator[Finding]:
    names = WithheldNames(scope.context.canons, scope.cut, scope.context.organisations)
    return _findings(rule, scope, names, "Its name is public.")


def deny_terms(rule: Rule, scope: Scope) -> Iterator[Finding]:
    canons, terms = scope.context.canons, scope.context.deny_terms
    if canons.settings.deny_terms:
        yield from _findings(rule, scope, terms, "Remove it.", in_names=True)
    labels = [*asdict(canons.settings.site).values(), *(root.id for root in canons.published)]
    for hit in terms.find("\n".join(labels)) if scope.with_manifest else ():
        message = f"A [site] value or a published root's id holds {hit.what}. Change it."
        yield error(rule.name, canons.primary.id, SETTINGS_FILE, message)


def in_organisation(find: Finder) -> Finder:
    """Limits a finder to the organisation's repository. An owner may keep such things in his."""
    return lambda rule, scope: find(rule, scope) if scope.context.in_organisation else ()


@dataclass(frozen=True)
class _Detection:
    file: CheckedFile
    hit: Hit
    line_text: str
    in_name: bool = False

    @property
    def core(self) -> str:
        return self.hit.core or self.hit.passage

    def finding(self, rule: str, severity: Severity, advice: str) -> Finding:
        file, hit = self.file, self.hit
        severity = "warning" if hit.doubtful else severity
        message = f"{'Its name' if self.in_name else 'It'} holds {hit.what}. {advice}"
        if severity == "error":
            message += f" If it may stay, {accept_hint(file.path, rule)}"
        line = None if self.in_name else file.line_at(hit.start)
        passage = passage_hash(hit.passage)
        return Finding(rule, severity, file.root, file.path, line, message, None, passage)


def _findings(
    rule: Rule, scope: Scope, detector: Detector, advice: str, in_names: bool = False
) -> Iterator[Finding]:
    """What was there before a change stays old when its line is edited, rewrapped or moved."""
    now = list(_detections(detector, scope.files, in_names))
    old = list(_detections(detector, scope.replaced if now else (), in_names))
    grown = Counter(d.hit.passage for d in now) - Counter(d.hit.passage for d in old)
    grown_cores = Counter(d.core for d in now) - Counter(d.core for d in old)
    old_lines = {(d.hit.passage, d.line_text) for d in old}
    for found in now:
        if found.hit.passage in grown and (found.hit.passage, found.line_text) not in old_lines:
            severity = rule.severity(scope) if found.core in grown_cores else rule.in_old_text
            yield found.finding(rule.name, severity, advice)


def _detections(
    detector: Detector, files: Sequence[CheckedFile], in_names: bool
) -> Iterator[_Detection]:
    texts = [file.text for file in files]
    holding = with_hits(detector, texts)
    for file, text in zip(files, texts, strict=True):
        for hit in detector.find(file.path)[:1] if in_names else ():
            yield _Detection(file, hit, file.path, in_name=True)
        for hit in detector.find(text) if text in holding else ():
            yield _Detection(file, hit, _around(text, hit))


def _around(text: str, hit: Hit) -> str:
    left = text[max(0, hit.start - 200) : hit.start].rpartition("\n")[2]
    return " ".join((left + text[hit.start : hit.start + 400].partition("\n")[0]).split())
