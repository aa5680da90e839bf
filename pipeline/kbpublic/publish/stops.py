"""Reasons not to publish, each with the flag that overrides it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

from kbpublic.base.paths import fold, folders_above, is_markdown, parents
from kbpublic.publish.difference import Difference, as_the_cut_saves
from kbpublic.publish.mirror import Mirror
from kbpublic.slice.manifest import MANIFEST, Manifest
from kbpublic.slice.model import Slice

OVERWRITE, ALLOW_REMOVALS, ALLOW_DIRTY = "--overwrite", "--allow-removals", "--allow-dirty"

_FEWEST_REMOVALS = 5
_REMOVABLE_SHARE = 5


@dataclass(frozen=True)
class Stop:
    """Nothing overrides a stop that has no `flag`."""

    rule: str
    message: str
    paths: list[str]
    flag: str | None

    def to_json(self) -> dict[str, object]:
        return asdict(self)


# The other cut may be the newer one, and this one would bring back a page that it withdrew.
OVERTAKEN = Stop(
    "overtaken",
    "Someone published a different cut meanwhile. Pull the canons and publish again, or replace "
    f"it with {OVERWRITE}.",
    [],
    OVERWRITE,
)


def find_stops(
    mirror: Mirror, published: Mapping[str, bytes], public: Slice, difference: Difference
) -> Iterator[Stop]:
    owned = mirror.owned(public)
    if edited := sorted(_edited(mirror, published, difference)):
        message = (
            "These were edited or deleted in the mirror. Make the same change in the canon, or "
            f"discard it with {OVERWRITE}."
        )
        yield Stop("edited", message, edited, OVERWRITE)
    if taken := [path for path in difference.added if path in mirror.kinds and path not in owned]:
        message = (
            "These would be newly public, but are files of the mirror's own. Rename one of each "
            f"pair, or replace the mirror's with {OVERWRITE}."
        )
        yield Stop("taken", message, taken, OVERWRITE)
    if clashing := sorted(_clashing(mirror, owned, public)):
        message = (
            "These are the mirror's own, and stand in the way of the slice: a submodule, a file "
            "where a folder must be or the reverse, or a name that differs only in case. Move "
            "them in the mirror, or rename the pages."
        )
        yield Stop("clash", message, clashing, None)
    pages = sum(map(is_markdown, published))
    removed = [path for path in difference.removed if is_markdown(path)]
    if len(removed) >= _FEWEST_REMOVALS and len(removed) * _REMOVABLE_SHARE > pages:
        message = (
            f"This would remove {len(removed):,} of the mirror's {pages:,} pages. Check that "
            f"every root is mounted and published, or go on with {ALLOW_REMOVALS}."
        )
        yield Stop("removals", message, removed, ALLOW_REMOVALS)


def find_revivals(earlier: Manifest | None, now: Manifest | None, public: Slice) -> Iterator[Stop]:
    """`earlier` is what this clone last published. A stale clone would undo all that came since."""
    if earlier is None or now is None:
        return
    before, since = ({path: e.sha256 for path, e in m.files.items()} for m in (earlier, now))
    if revived := [
        path
        for path, file in sorted(public.files.items())
        if before.get(path) == file.sha256 != since.get(path)
    ]:
        message = (
            "Someone withdrew or changed these since your last publish, and this would bring the "
            f"old text back. Pull the canons, or publish it again with {OVERWRITE}."
        )
        yield Stop("revived", message, revived, OVERWRITE)


def _edited(
    mirror: Mirror, published: Mapping[str, bytes], difference: Difference
) -> Iterator[str]:
    """An edit that the canon has too is no longer a difference, and so no stop."""
    listed = mirror.manifest.files if mirror.manifest else {}
    yield from (path for path in difference.added if path in listed)
    for path in (*difference.changed, *difference.removed):
        if path in listed:
            forms = (published[path], as_the_cut_saves(path, published[path]))
            if all(listed[path].verified(form) is None for form in forms):
                yield path


def _clashing(mirror: Mirror, owned: set[str], public: Slice) -> Iterator[str]:
    paths = {*public.files, MANIFEST}
    files = {fold(path) for path in paths}
    folders = folders_above(files)
    for path, kind in mirror.kinds.items():
        is_replaceable = kind != "submodule" if path in paths else kind == "file" and path in owned
        folded = fold(path)
        if not is_replaceable and (
            folded in files or folded in folders or not files.isdisjoint(parents(folded))
        ):
            yield path
