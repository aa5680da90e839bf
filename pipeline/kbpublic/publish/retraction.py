"""Takes files off a mirror, with the attachments that only they use. It adds nothing."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from kbpublic.base.errors import KbError
from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.scan import scan
from kbpublic.markdown.targets import local_target
from kbpublic.publish.branch import Branch
from kbpublic.publish.difference import Difference
from kbpublic.publish.run import Outcome
from kbpublic.slice.manifest import MANIFEST, is_slice_path, path_hash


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
        named = set(self._named(branch, listed | old_names, branch.retracted))
        pages = [p for p in listed if is_markdown(p) and branch.kinds.get(p) == "file"]
        dialects = {p: entry.dialect for p, entry in manifest.files.items()} if manifest else {}
        uses = {
            page: set(_references(page, data, dialects.get(page, DEFAULT_DIALECT)))
            for page, data in branch.read(pages).items()
        }
        kept = {page: used for page, used in uses.items() if page not in named}
        unused = set().union(*uses.values()).difference(*kept.values())
        gone = {
            path
            for path in listed
            if path in named
            or (fold(path) in unused and path.startswith(KNOWLEDGE) and not is_markdown(path))
        }
        outcome.difference = Difference([], [], sorted(gone))
        folded = set(map(fold, gone))
        linking = ", ".join(sorted(page for page, used in kept.items() if used & folded))
        outcome.notes = [f"These stay, and still name what goes: {linking}."] if linking else []
        if redirects := ", ".join(sorted(named & old_names)):
            outcome.notes.append(f"These old names go, and their pages stay: {redirects}.")
        if earlier := ", ".join(sorted(named - listed - old_names)):
            outcome.notes.append(
                f"These were off the mirror already: {earlier}. If one was renamed, retract its "
                "new path too."
            )
        after = manifest and replace(
            manifest,
            files={
                path: replace(entry, formerly=tuple(p for p in entry.formerly if p not in named))
                for path, entry in manifest.files.items()
                if path not in gone
            },
            retracted=manifest.retracted.union(map(path_hash, named)),
        )
        if not gone and after == manifest and branch.exists:
            outcome.result, outcome.commit = "unchanged", branch.tip
            return None
        if not self.push:
            outcome.result = "ready"
            return None
        return branch.commit({MANIFEST: after.dump()} if after else {}, gone)

    def _named(
        self, branch: Branch, listed: Collection[str], retracted: Collection[str]
    ) -> Iterator[str]:
        """Only paths that are or were public, so that the mirror learns no new name."""
        former = {loss.path for loss in branch.losses()} - branch.kinds.keys()
        for typed, meanings in self.wanted.items():
            matches = (_at(place, paths) for paths in (listed, former) for place in meanings)
            found = next(filter(None, matches), [])
            if not found and not any(path_hash(place) in retracted for place in meanings):
                raise KbError(
                    f"No published file is at {typed} on `{branch.name}`, so nothing was "
                    "retracted. Give the path that it has on the mirror, or check --branch."
                )
            yield from found


def _at(place: str, paths: Collection[str]) -> list[str]:
    """The file, or the files of the folder."""
    start = f"{fold(place)}/"
    return [path for path in paths if f"{fold(path)}/".startswith(start)]


def _references(page: str, content: bytes, dialect: str) -> Iterator[str]:
    """The folded paths that a page links to, or names in a code span."""
    text = content.decode("utf-8", "replace").replace("\r\n", "\n")
    found = scan(text, dialect)
    targets = (local_target(page, href) for link in found.links for href in link.hrefs)
    yield from (fold(target.path) for target in targets if target)
    for start, end in found.code_spans:
        if "/" in (named := fold(text[start:end].strip("`").strip().replace("\\", "/"))):
            yield KNOWLEDGE + named.removeprefix(KNOWLEDGE)
