"""Keep the import names of release 0.1.0 working. An old name gives the very same object.

When a module or a public name moves, add a line here. Nothing in the package imports an old name.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# Released module: where it is now. A package takes its modules along.
MODULES = {
    "tracker.errors": "mcp.errors",
    **{
        name: f"{package}.{name.rpartition('.')[2]}"
        for package, names in {
            "base": "cache decoding documents errors files findings git interpreter limits "
            "output paging paths reading workers",
            "guard.commits": "guard.history",
            "guard.copies": "guard.fingerprints guard.words",
            "guard.detectors": "guard.deny_terms guard.hit guard.machine_paths "
            "guard.references guard.secrets",
            "mcp": "tracker",
            "publishing": "continuity preflight",
        }.items()
        for name in names.split()
    },
    "adr.declared": "adr.model",
    "cut.explain": "cut.queries",
    "guard.locating": "guard.commits.repository",
    "guard.redaction": "guard.detectors.secrets",
    "guard.renames": "guard.copies.renames",
    "markdown.titles": "markdown.slugs",
    "mcp.sections": "mcp.parts",
    "search.typos": "search.forms",
    "site.svg": "site.attachments",
    "adr.spots": "adr.citations",
    "canon.library": "library.collection",
    "guard.committing": "guard.commits.repository",
    "guard.content": "guard.rules",
    "guard.files": "guard.checked",
    "guard.copy_findings": "guard.copies.findings",
    "guard.install": "starter.hook",
    "guard.org_copy": "guard.copies.org",
    "guard.private_copy": "guard.copies.private",
    "memo": "base.cache",
    "site.finished_pages": "site.page_cache",
    "guard.suspect": "guard.checked",
}

# Module of today: {a released name that it lacks: "module", or "module:name" if renamed}.
NAMES = {
    "adr.citations": {
        "Spot": "adr.citations:Citation",
        "find_spots": "adr.citations:find_citations",
    },
    "adr.dates": {"Spelled": "adr.dates:ParsedDate"},
    "adr.status": {"Stated": "adr.status:StatusEntry"},
    "site.attachments": {"disarm": "site.attachments:make_inert"},
    "mcp.errors": {"TrackerError": "mcp.errors:ToolError"},
    "site.tree": {"grow_tree": "site.tree:build_tree"},
    "base.cache": {"remembered": "base.pure:cached_map"},
    "cut.links": {"LinkJudge": "cut.links:LinkChecker"},
    "guard.checked": {"Suspect": "guard.checked:CheckedFile"},
    "guard.copies": {"Own": "guard.copies.matching:Exempt"}
    | dict.fromkeys(("Copy", "find_copies"), "guard.copies.matching"),
}


class _Alias(SourceFileLoader):
    """Answers an import with the module that `path` names."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(self.path)


class _WithOldNames(SourceFileLoader):
    """Loads a module as usual, and lets it look in NAMES for what it lacks."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = self._moved

    def _moved(self, name: str) -> object:
        names = NAMES[self.name.removeprefix("kbpublic.")]
        if not (place := names.get(name)):
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        module, _, new_name = place.partition(":")
        return getattr(import_module(f"kbpublic.{module}"), new_name or name)


class Finder:
    """Serves both tables, from `sys.meta_path`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top, _, inner = name.partition(".")
        if top != "kbpublic":
            return None
        for old, new in MODULES.items():
            if f"{inner}.".startswith(f"{old}."):
                return ModuleSpec(name, _Alias(name, f"kbpublic.{new}{inner.removeprefix(old)}"))
        if inner in NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return None
