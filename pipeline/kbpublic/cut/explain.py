"""Why one file is in or out of the slice."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.paths import KNOWLEDGE, from_disk, on_disk
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.source import canon_path
from kbpublic.cut.candidate import Decision, withhold
from kbpublic.cut.model import Cut


@dataclass(frozen=True)
class Explanation:
    root: str
    path: str
    decision: Decision

    @property
    def reason(self) -> str:
        made = self.decision
        place = f"{made.file}:{made.line}" if made.line else made.file
        return f"{made.reason} ({place})" if place else made.reason


def explain(canons: Canons, result: Cut, typed: str) -> Explanation:
    root, path = locate_file(canons, typed)
    decisions = {file.path: made for file, made in result.decisions.items() if file.root == root.id}
    if not root.published:
        reason = f"`{root.id}` is read-only; name it in `publish_roots` in {SETTINGS_FILE}"
        return Explanation(root.id, path, withhold("unpublished-root", reason))
    outside = withhold(
        "not-a-candidate",
        "only knowledge/, the primary's hot file and its scripts/kb-public-root/ README.md and "
        "LICENSE can be published, and nothing behind a symlink",
    )
    return Explanation(root.id, path, decisions.get(path, outside))


def locate_file(canons: Canons, typed: str) -> tuple[Root, str]:
    """A path from a canon's top, from its `knowledge/`, from the working folder, or `ID:PATH`."""
    name, _, rest = from_disk(typed).partition(":")
    named = canons.get(name) if rest else None
    roots = (named,) if named else canons.roots
    spelled = posixpath.normpath((rest if named else from_disk(typed)).replace("\\", "/"))
    absolute = Path(os.path.abspath(on_disk(Path(), spelled)))  # noqa: PTH100 (keeps symlinks)
    places = [(root, path) for path in (spelled, KNOWLEDGE + spelled) for root in roots]
    places += [
        (root, from_disk(form.relative_to(root.path).as_posix()))
        for form in (absolute, absolute.parent.resolve() / absolute.name)
        for root in roots
        if form.is_relative_to(root.path)
    ]
    for root, path in places:
        if entry := root.source.find(canon_path(path)):
            return root, entry.path
    for root, path in places:
        inside = not path.startswith(("/", "../")) and not Path(path).is_absolute()
        if inside and on_disk(root.path, path).is_file():
            return root, canon_path(path)
    raise KbError(
        f"No root has the file {typed}. Give its path from the canon's top, as in "
        "knowledge/adr/001-start.md."
    )
