"""Who a slice is for. Each audience is a row of data for the one cut."""

import re
from dataclasses import dataclass

from kbpublic.base.regex import regex
from kbpublic.markdown.front_matter import body_start
from kbpublic.slice.model import GROUP, PUBLIC

PROJECTS = "knowledge/work/projects/"

_CONTOUR = regex(r"""^["']?contour["']?[ \t]*[:=].*(?:\n[ \t]*- .*)*""", re.I | re.M)


@dataclass(frozen=True)
class Audience:
    """What an audience gets of the primary, beyond the public slice."""

    # Values of `contour` that let a page through.
    contours: tuple[str, ...] = ()
    # Folders that it gets whole.
    folders: tuple[str, ...] = ()
    # The page that says which scopes of `work/projects/` it gets, and under which names.
    contour_map: str | None = None
    # A second ignore file, whose paths start at `work/projects/`.
    ignore_file: str | None = None

    def as_it_reads(self, text: str) -> str:
        """Spells its own contour as the public one, so that the same rules judge all the rest."""
        if not self.contours:
            return text
        own, body = re.compile(rf"\b(?:{'|'.join(self.contours)})\b", re.I), body_start(text)
        return _CONTOUR.sub(lambda field: own.sub("o", field[0]), text[:body]) + text[body:]


AUDIENCES = {
    PUBLIC: Audience(),
    GROUP: Audience(
        contours=("g", "group"),
        folders=("knowledge/work/org/",),
        contour_map="knowledge/work/org/scope-contour-map-v1.md",
        ignore_file="knowledge/group-kb.ignore",
    ),
}
