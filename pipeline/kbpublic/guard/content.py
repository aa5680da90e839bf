"""The rules that look for something in a text: secrets, machine paths, names."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from kbpublic.base.findings import Finding, Severity
from kbpublic.cut.model import Cut
from kbpublic.guard.checked import Suspect, passage_hash
from kbpublic.guard.context import Context
from kbpublic.guard.copies.findings import accept_hint
from kbpublic.guard.detectors.hit import Hit
from kbpublic.guard.detectors.references import WithheldNames
from kbpublic.guard.detectors.secrets import find_secrets


@dataclass(frozen=True)
class ContentRule:
    name: str
    find: Callable[[str], list[Hit]]
    in_old_text: Severity
    in_new_text: Severity
    advice: str


@dataclass(frozen=True)
class Sighting:
    rule: ContentRule
    suspect: Suspect
    hit: Hit
    line: int | None
    line_text: str
    in_name: bool = False

    def finding(self, is_new: bool) -> Finding:
        rule, path = self.rule, self.suspect.path
        severity = rule.in_new_text if is_new else rule.in_old_text
        message = f"{'Its name' if self.in_name else 'It'} holds {self.hit.what}. {rule.advice}"
        if self.hit.doubtful:
            severity = "warning"
        if severity == "error":
            message += f" If it may stay, {accept_hint(path, rule.name)}"
        passage = passage_hash(self.hit.passage)
        return Finding(
            rule.name, severity, self.suspect.root, path, self.line, message, None, passage
        )


def repository_rules(context: Context) -> list[ContentRule]:
    """What ADR 011 keeps out of the organisation's repository, shipped or not."""
    return [
        ContentRule("secret", find_secrets, "error", "error", "Remove it, and revoke it."),
        ContentRule(
            "machine-path",
            context.machine_paths.find,
            "warning",
            "error",
            "Use a relative path or a placeholder.",
        ),
    ]


def shipping_rules(context: Context, result: Cut) -> list[ContentRule]:
    withheld = WithheldNames(context.canons, result)
    return [
        *repository_rules(context),
        deny_term_rule(context),
        ContentRule(
            "private-reference", withheld.find, "warning", "warning", "Its name is public."
        ),
    ]


def deny_term_rule(context: Context) -> ContentRule:
    return ContentRule("deny-term", context.deny_terms.find, "error", "error", "Remove it.")


def sightings(rules: Sequence[ContentRule], suspects: Iterable[Suspect]) -> Iterator[Sighting]:
    for suspect in suspects:
        for rule in rules:
            if rule.name == "deny-term":
                for hit in rule.find(suspect.path)[:1]:
                    yield Sighting(rule, suspect, hit, None, suspect.path, in_name=True)
            for hit in rule.find(suspect.text) if suspect.text else ():
                line = suspect.line_at(hit.start)
                yield Sighting(rule, suspect, hit, line, _around(suspect.text, hit))


def changed_sightings(before: Iterable[Sighting], after: Iterable[Sighting]) -> list[Finding]:
    """What was there before stays old when its line is edited, rewrapped or moved."""
    old, now = list(before), list(after)
    grown = Counter(map(_identity, now)) - Counter(map(_identity, old))
    grown_cores = Counter(map(_core, now)) - Counter(map(_core, old))
    old_lines = {(_identity(seen), seen.line_text) for seen in old}
    return [
        seen.finding(is_new=_core(seen) in grown_cores)
        for seen in now
        if _identity(seen) in grown and (_identity(seen), seen.line_text) not in old_lines
    ]


def _identity(seen: Sighting) -> tuple[str, str]:
    return seen.rule.name, seen.hit.passage


def _core(seen: Sighting) -> tuple[str, str]:
    return seen.rule.name, seen.hit.core or seen.hit.passage


def _around(text: str, hit: Hit) -> str:
    left = text[max(0, hit.start - 200) : hit.start].rpartition("\n")[2]
    return " ".join((left + text[hit.start : hit.start + 400].partition("\n")[0]).split())
