"""What is wrong with the way the roots are set up."""

from collections.abc import Iterator

from kbpublic.base.findings import Finding, error, warning
from kbpublic.canon.maps import REGISTRY_FILE, read_map, registry_hints
from kbpublic.canon.resolver import Canons, root_problem
from kbpublic.canon.settings import SETTINGS_FILE


def root_findings(canons: Canons) -> Iterator[Finding]:
    for root in canons.read_only:
        if problem := root_problem(root):
            yield error("missing-root", root.id, None, problem)
    for key in ("require_roots", "publish_roots"):
        for name in getattr(canons.settings, key):
            found = canons.get(name)
            if found is None or (found.compared_only and key == "publish_roots"):
                message = f"`{key}` names `{name}`, which is not mounted. Pass --root {name}=DIR."
                yield error("missing-root", canons.primary.id, SETTINGS_FILE, message)


def map_findings(canons: Canons) -> Iterator[Finding]:
    for path in (canons.config.scope_map, canons.config.scope_aliases, REGISTRY_FILE):
        yield from read_map(canons, path).findings
    for hint in registry_hints(canons):
        root = canons.get(hint.root)
        if root is None:
            problem = f"names the root `{hint.root}`, which is not mounted"
        elif (
            not root.is_sealed
            and root_problem(root) is None
            and not any(hint.covers(entry.path) for entry in root.source.entries)
        ):
            problem = f"names {hint.path}, which `{root.id}` does not have"
        else:
            continue
        message = f"The line {problem}. Correct or remove it."
        yield warning("registry", canons.primary.id, REGISTRY_FILE, message, hint.line)
