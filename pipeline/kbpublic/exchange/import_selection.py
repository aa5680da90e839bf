"""Finds the files that an import names: typed paths or the list's lines, and their attachments."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from urllib.parse import unquote

from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.paths import KNOWLEDGE, fold, from_disk, nfc
from kbpublic.canon.housekeeping import housekeeping_kind
from kbpublic.canon.imports import IMPORT_LIST, Import
from kbpublic.canon.resolver import PUBLIC_ID, Canons, Root
from kbpublic.canon.source import Entry, canon_path
from kbpublic.canon.typed_paths import meanings
from kbpublic.cut.attachments import references
from kbpublic.cut.candidate import candidates
from kbpublic.cut.patterns import PatternList, parse_pattern, parse_patterns
from kbpublic.cut.policy import read_policies
from kbpublic.cut.text import Text
from kbpublic.cut.vault_names import VaultNames
from kbpublic.markdown.dialects import DIALECTS
from kbpublic.markdown.targets import local_target

_SCHEME = "kb://"


def selected(
    canons: Canons, typed: Sequence[str], known: Sequence[Import]
) -> tuple[dict[str, set[str]], list[str]]:
    """Paths by the id of their root, and notes on the lines of the list that name nothing."""
    if not typed:
        return _listed(canons, known)
    found: dict[str, set[str]] = defaultdict(set)
    for each in typed:
        root, path = _split(canons, from_disk(each).strip())
        found[root.id] |= _named(root, path)
    return found, []


def attachments(source: Canons, paths: Collection[str]) -> set[str]:
    """What the pages use, by path or by name. `source` comes from `alone`."""
    files = candidates(read_policies(source)[0])
    names, used = VaultNames(files, {}), set()
    for page in (file for file in files if file.is_page and file.path in paths):
        with suppress(UnreadableError):  # The page's own import reports it.
            text = Text(page.text, dialect=page.dialect)
            used |= {reference.path for reference in references(page.path, text)}
            by_name = [link.hrefs[0] for link in text.scan.wikilinks]
            if DIALECTS[page.dialect].links_by_name:
                by_name += (unquote(href) for link in text.scan.links for href in link.hrefs)
            found = (names.find(page, nfc(name).partition("#")[0].strip()) for name in by_name)
            used |= {file.path for file in found if file and not file.is_page}
    entries = filter(None, map(source.primary.source.find, used))
    return {entry.path for entry in entries if _is_importable(entry)}


def _split(canons: Canons, typed: str) -> tuple[Root, str]:
    if typed.lower().startswith(_SCHEME):
        name, _, path = typed[len(_SCHEME) :].replace("\\", "/").partition("/")
        target = local_target("page.md", path)
        path = target.path if target and path else path
    else:
        name, _, path = typed.partition(":")
    if not path:
        raise KbError(f"`{typed}` names no root and path. Write ID:PATH, as in org:adr/001-a.md.")
    return _with_text(canons.named(name, f"`{typed}`")), path


def _with_text(root: Root) -> Root:
    if root.is_primary:
        raise KbError(f"`{root.id}` is the primary. Import from a read-only root.")
    if root.is_sealed:
        raise KbError(
            f"`{root.id}` is a fingerprint file, which has no text to import. Mount its clone "
            f"with --root {root.id}=DIR."
        )
    return root


def _named(root: Root, typed: str) -> set[str]:
    """A file, else a folder, else a pattern."""
    entries = list(filter(_is_importable, root.source.entries))
    from_top, from_pages = meanings(typed.lstrip("/\\") or ".")
    for path in (canon_path(from_pages), root.source.layout.path(from_top), canon_path(from_top)):
        if entry := root.source.find(path):
            if not _is_importable(entry):
                raise KbError(
                    f"{root.id}:{entry.path} cannot be imported: only pages and attachments under "
                    "knowledge/ can, and no control file, dot file, backup or symlink."
                )
            return {entry.path}
        folder = fold(f"{path.removesuffix('/.')}/")
        if within := {entry.path for entry in entries if fold(entry.path).startswith(folder)}:
            return within
    pattern = parse_pattern(typed, opens=True, anchored=True)
    if matching := {entry.path for entry in entries if pattern.covers(entry.path)}:
        return matching
    raise KbError(
        f"`{root.id}` has no file {typed}. Give its path from {root.name_of(KNOWLEDGE) or './'}."
    )


def _listed(canons: Canons, known: Sequence[Import]) -> tuple[dict[str, set[str]], list[str]]:
    """A file that several roots have comes from the one that gave it before, or else the first."""
    lines = parse_patterns(
        canons.primary.control_text(IMPORT_LIST) or "", opens=True, anchored=True
    )
    name_of_list = canons.primary.name_of(IMPORT_LIST)
    if not lines:
        raise KbError(f"Nothing to import. Give ID:PATH, or list paths in {name_of_list}.")
    roots = [root for root in canons.read_only if root.id != PUBLIC_ID]
    if not roots:
        raise KbError("No root is mounted to import from. Pass --root org=DIR or --config FILE.")
    patterns, before = PatternList(lines), {(each.root, each.source) for each in known}
    holders: dict[str, str] = {}
    for root in [root for root in roots if not root.is_sealed] or [_with_text(roots[0])]:
        for entry in filter(_is_importable, root.source.entries):
            is_first = entry.path not in holders or (root.id, entry.path) in before
            if is_first and patterns.excluding(entry.path):
                holders[entry.path] = root.id
    found: dict[str, set[str]] = defaultdict(set)
    for path, name in holders.items():
        found[name].add(path)
    return found, [
        f"{name_of_list}:{line.line}: `{line.typed}` matches no file to import."
        for line in lines
        if not line.negated and not any(map(line.covers, holders))
    ]


def _is_importable(entry: Entry) -> bool:
    is_knowledge = entry.path.startswith(KNOWLEDGE) and not housekeeping_kind(entry.path)
    return is_knowledge and entry.kind == "file"
