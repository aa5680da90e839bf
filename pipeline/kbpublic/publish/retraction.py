"""Takes files off a mirror, with their translations, addresses and own attachments."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from kbpublic.base.errors import KbError
from kbpublic.base.languages import originals, version_of
from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.scan import scan
from kbpublic.markdown.targets import local_target
from kbpublic.publish.addresses import Wish, place_hash, wishes, without_redirects, without_wish
from kbpublic.publish.branch import Branch
from kbpublic.publish.difference import Difference
from kbpublic.publish.run import Outcome
from kbpublic.slice.design import site_path
from kbpublic.slice.manifest import MANIFEST, Manifest, is_slice_path, path_hash
from kbpublic.slice.model import PublicFile


@dataclass(frozen=True)
class Retraction:
    """`wanted` has the slice paths that each typed path can mean, the likeliest first."""

    wanted: Mapping[str, Sequence[str]]
    push: bool

    def prepare(self, branch: Branch, outcome: Outcome, _overtaken: bool) -> str | None:
        outcome.branch, manifest = branch.name, branch.manifest
        # A mirror that was kept by hand gets no manifest from here: that would be to adopt it.
        listed = set(manifest.files if manifest else filter(is_slice_path, branch.kinds))
        old_names = manifest.old_names if manifest else set()
        pages = _pages(branch, listed)
        asked = list(wishes(pages.values(), manifest)) if manifest else []
        named, places = self._named(branch, listed | old_names, asked)
        languages = manifest.languages if manifest else ()
        named |= _translations(named - old_names, listed, languages)
        named |= _translations(named & old_names, old_names, languages)
        uses = {path: set(_references(page)) for path, page in pages.items()}
        kept = {page: used for page, used in uses.items() if page not in named}
        unused = set().union(*uses.values()).difference(*kept.values())
        gone = {
            path
            for path in listed
            if path in named
            or (fold(path) in unused and path.startswith(KNOWLEDGE) and not is_markdown(path))
        }
        # An address that a page leaves would pass to whoever else asks for it.
        places = (places | _places_of(named, manifest)) & _in_use(asked, manifest)
        dropped = [wish for wish in asked if wish.places & places and wish.page not in gone]
        edited: dict[str, PublicFile] = {}
        for wish in dropped:
            edited[wish.page] = without_wish(edited.get(wish.page, pages[wish.page]), wish)
        outcome.difference = Difference([], sorted(edited), sorted(gone))
        folded = set(map(fold, gone))
        linking = ", ".join(sorted(page for page, used in kept.items() if used & folded))
        outcome.notes = [f"These stay, and still name what goes: {linking}."] if linking else []
        maps = manifest.design.redirects if manifest else ()
        redirects = {wish.typed for wish in dropped} | (named & old_names)
        if redirects := redirects | {old for old, _ in maps if place_hash(old) in places}:
            going = ", ".join(sorted(redirects))
            outcome.notes.append(f"These old names go, and their pages stay: {going}.")
        if earlier := ", ".join(sorted(named - listed - old_names)):
            outcome.notes.append(
                f"These were off the mirror already: {earlier}. If one was renamed, retract its "
                "new path too."
            )
        after = manifest and replace(
            manifest,
            files={
                path: replace(
                    entry,
                    sha256=edited[path].sha256 if path in edited else entry.sha256,
                    formerly=tuple(p for p in entry.formerly if p not in named),
                )
                for path, entry in manifest.files.items()
                if path not in gone
            },
            retracted=manifest.retracted.union(map(path_hash, named), places),
            design=without_redirects(manifest.design, places),
        )
        if not gone and after == manifest and branch.exists:
            outcome.result, outcome.commit = "unchanged", branch.tip
            return None
        if not self.push:
            outcome.result = "ready"
            return None
        writes = {path: page.content for path, page in edited.items()}
        return branch.commit(writes | ({MANIFEST: after.dump()} if after else {}), gone)

    def _named(
        self, branch: Branch, listed: Collection[str], asked: Collection[Wish]
    ) -> tuple[set[str], set[str]]:
        """Paths, and hashes of places. Only what is or was public, so the mirror learns no name."""
        former = {loss.path for loss in branch.losses()} - branch.kinds.keys()
        in_use = _in_use(asked, branch.manifest)
        named: set[str] = set()
        places: set[str] = set()
        for typed, meanings in self.wanted.items():
            matches = (_at(place, paths) for paths in (listed, former) for place in meanings)
            found = next(filter(None, matches), [])
            meant = {place_hash(typed), *_places_of(meanings, branch.manifest)}
            if not found and meant & in_use:
                places |= meant
                # A permalink is no old name: the page itself is served there.
                found = [w.page for w in asked if w.key == "permalink" and w.places & meant]
            elif not found and branch.retracted.isdisjoint((*map(path_hash, meanings), *meant)):
                raise KbError(
                    f"No published file is at {typed} on `{branch.name}`, so nothing was "
                    "retracted. Give the path that it has on the mirror, or check --branch."
                )
            named.update(found)
        return named, places


def _pages(branch: Branch, listed: Collection[str]) -> dict[str, PublicFile]:
    entries = branch.manifest.files if branch.manifest else {}
    found = branch.read([p for p in listed if is_markdown(p) and branch.kinds.get(p) == "file"])
    return {
        path: PublicFile(
            path,
            data.decode("utf-8", "replace").replace("\r\n", "\n").encode(),
            (),
            dialect=entries[path].dialect if entries else DEFAULT_DIALECT,
        )
        for path, data in found.items()
    }


def _places_of(paths: Iterable[str], manifest: Manifest | None) -> set[str]:
    if manifest is None:
        return set()
    return {place_hash(site_path(p, manifest.at_top, manifest.design.has_top)) for p in paths}


def _in_use(asked: Iterable[Wish], manifest: Manifest | None) -> set[str]:
    mapped = {place_hash(old) for old, _ in manifest.design.redirects} if manifest else set()
    return mapped.union(*(wish.places for wish in asked)) - {""}


def _translations(named: set[str], among: set[str], declared: Sequence[str]) -> set[str]:
    """Those that the cut would withhold with these pages."""
    versions: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for path in filter(is_markdown, named | among):
        language, original = version_of(path, declared) or ("", fold(path))
        versions[original].setdefault(language, []).append(path)
    return {
        path
        for group in versions.values()
        for language, paths in group.items()
        if any(named.intersection(group[each]) for each in originals(language, group, declared))
        for path in paths
    }


def _at(place: str, paths: Collection[str]) -> list[str]:
    """The file, or the files of the folder."""
    start = f"{fold(place)}/"
    return [path for path in paths if f"{fold(path)}/".startswith(start)]


def _references(page: PublicFile) -> Iterator[str]:
    """The folded paths that a page links to, or names in a code span."""
    text = page.text
    found = scan(text, page.dialect)
    targets = (local_target(page.path, href) for link in found.links for href in link.hrefs)
    yield from (fold(target.path) for target in targets if target)
    for start, end in found.code_spans:
        if "/" in (named := fold(text[start:end].strip("`").strip().replace("\\", "/"))):
            yield KNOWLEDGE + named.removeprefix(KNOWLEDGE)
