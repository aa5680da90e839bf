"""`hidden-content`: finds what a shipped document holds and its reader does not see at once."""

import warnings
from collections.abc import Iterator

from kbpublic.base.documents import is_document
from kbpublic.base.findings import Finding
from kbpublic.base.paths import suffix
from kbpublic.guard.checked import CheckedFile, passage_hash
from kbpublic.guard.context import Rule, Scope
from kbpublic.guard.copies.findings import accept_hint

_FIXES = {
    "comments": "Delete them",
    "tracked changes": "Accept or reject them",
    "hidden text": "Show it or delete it",
    "hidden sheets": "Show them or delete them",
    "hidden rows or columns": "Show them or delete them",
    "hidden slides": "Show them or delete them",
    "speaker notes": "Delete them",
    "annotations": "Delete them, or export it without comments",
    "pictures with metadata": "Insert copies that have none",
}


def hidden_content(rule: Rule, scope: Scope) -> Iterator[Finding]:
    """One finding for each kind, named by a hash of all that the file hides of that kind."""
    for file in scope.files:
        found = _hidden(file, scope)
        before = [_hidden(old, scope) for old in scope.replaced if found and old.path == file.path]
        for kind, passage in found.items():
            if all(old.get(kind) != passage for old in before):
                message = (
                    f"It holds {kind}, which anyone who downloads it can read. {_FIXES[kind]}. "
                    f"If that may stay, {accept_hint(file.path, rule.name)}"
                )
                severity = rule.severity(scope)
                yield Finding(
                    rule.name, severity, file.root, file.path, None, message, passage=passage
                )


def _hidden(file: CheckedFile, scope: Scope) -> dict[str, str]:
    if not isinstance(file.content, bytes) or not is_document(file.path):
        return {}
    # Slow to load, and most changes have no document.
    from kbpublic.guard.hidden.office import hidden_in_office
    from kbpublic.guard.hidden.pdf import hidden_in_pdf

    find = hidden_in_pdf if suffix(file.path) == ".pdf" else hidden_in_office
    found: dict[str, list[str]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            for kind, content in find(file.content):
                if content.strip():
                    found.setdefault(kind, []).append(content)
    # Each library has its own many errors for a damaged file.
    except Exception:
        if file in scope.files:
            problem = file.problem or "a part of it is damaged; save it again"
            scope.context.note_unread(file.root, file.path, problem)
    return {kind: passage_hash("\0".join([kind, *sorted(found[kind])])) for kind in found}
