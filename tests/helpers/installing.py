"""Dependencies for a new virtual environment, with no download."""

import tomllib
from importlib import metadata

from packaging.requirements import Requirement

from support import PROJECT

PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))


def borrow(requirements, folder):
    """Link these installed distributions, and all that they require, into a folder."""
    folder.mkdir(exist_ok=True)
    pending, seen = [Requirement(text) for text in requirements], set()
    while pending:
        wanted = pending.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        found = metadata.distribution(wanted.name)
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (folder / top).exists():
                (folder / top).symlink_to(found.locate_file(top))
        pending += [
            needed
            for needed in map(Requirement, found.requires or [])
            if not needed.marker
            or any(needed.marker.evaluate({"extra": extra}) for extra in ("", *wanted.extras))
        ]
    return folder
