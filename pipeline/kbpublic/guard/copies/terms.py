"""`org-term`: finds new public text with a name from the organisation's unpublished text alone."""

import re
from collections.abc import Iterator

from kbpublic.base.findings import Finding
from kbpublic.base.pure import cached_map
from kbpublic.guard.checked import CheckedFile, passage_hash
from kbpublic.guard.context import Rule, Scope
from kbpublic.guard.copies.findings import accept_hint
from kbpublic.guard.copies.literals import number_of, possible_names
from kbpublic.guard.copies.organisation import Organisation
from kbpublic.guard.detectors.secrets import find_secrets


def organisations_names(rule: Rule, scope: Scope) -> Iterator[Finding]:
    context = scope.context
    ours = [
        file
        for file in scope.files
        if file.root == context.canons.primary.id and not context.is_reviewed(file.path)
    ]
    for org in context.organisations if ours else ():
        twins = org.twins(ours)
        own = [file for file in ours if file not in twins]
        used = dict(zip(own, cached_map(_numbers, [(file.text,) for file in own]), strict=True))
        telling = _telling(scope, org, set[int]().union(*used.values()))
        for file, numbers in used.items():
            names = {} if telling.isdisjoint(numbers) else _names(file.text)
            found = [names[number] for number in names if number in telling]
            secrets = find_secrets(file.text) if found else []
            for name in found:
                if not any(name in secret.passage for secret in secrets):
                    yield _finding(rule, scope, org, file, name)


def _numbers(text: str) -> list[int]:
    """For the cache, which must not get the names: a key or a password can pass for one."""
    return [*_names(text)]


def _names(text: str) -> dict[int, str]:
    return {number_of(name): name for name in sorted(possible_names(text))}


def _telling(scope: Scope, org: Organisation, names: set[int]) -> set[int]:
    """Those that the organisation has and would not publish, and that were not ours already."""
    context = scope.context
    for file in scope.replaced:
        names -= _names(file.text).keys()
    held = {path: names.intersection(found.names) for path, found in org.files.items()}
    names = set[int]().union(*held.values())
    for path in held:
        if not names.isdisjoint(held[path]):
            names = names.difference(*(text.names for text in org.public_texts([path]).values()))
    if names:
        before = scope.earlier() if scope.earlier else ()
        known = (*before, *context.already_public())
        names = names.difference(*(text.names for text in known))
    return names - context.history(org).origins({*names}).ours if names else names


def _finding(rule: Rule, scope: Scope, org: Organisation, file: CheckedFile, name: str) -> Finding:
    whole = re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", file.text)
    at = whole.start() if whole else file.text.find(name)
    message = (
        f"It names `{name}`, which `{org.id}` has only in text that it does not publish. "
        f"Remove it, or {accept_hint(file.path, rule.name)}"
    )
    severity, passage = rule.severity(scope), passage_hash(name.lower())
    return Finding(
        rule.name, severity, file.root, file.path, file.line_at(at), message, None, passage
    )
