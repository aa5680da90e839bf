"""What a canon's `mkdocs.yml` keeps off the site."""

import posixpath
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, fold, fold_text
from kbpublic.canon.layout import Layout
from kbpublic.canon.project import Project

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# MkDocs starts `exclude_docs` with this.
_ALWAYS = {"exclude_docs": "/templates/\n"}


class Exclusions:
    def __init__(self, project: Project | None, layout: Layout) -> None:
        self._project, self._layout = project, layout
        self.has_top = bool(layout.beside)
        texts = project.excluded if project else ()
        starts = {"./": "/", layout.docs: "/"}
        if self.has_top:
            locales = [each.locale for each in project.design.languages] if project else []
            to_canon = [f"../{KNOWLEDGE}", *(f"{locale}/{KNOWLEDGE}" for locale in locales)]
            to_canon.append(posixpath.relpath(f"/{layout.folder}", f"/{layout.docs}") + "/")
            starts |= dict.fromkeys(to_canon, f"/{KNOWLEDGE}")
        self._specs = {key: _spec(_ALWAYS.get(key, "") + text, starts) for key, text in texts}

    def key_for(self, path: str) -> str | None:
        """The setting that withholds a path. To it, the canon lies in `docs_dir/knowledge/`."""
        if not self._specs or not path.startswith(KNOWLEDGE):
            return None
        name, docs = fold(self._layout.name(path)), fold(self._layout.docs)
        is_canon = self.has_top and not path.startswith(SITE_FOLDER)
        name = fold(path) if is_canon else name.removeprefix(docs)
        return next((key for key, spec in self._specs.items() if spec.match_file(name)), None)

    def shadows_canon(self, path: str) -> bool:
        """Projects copy the canon into `docs_dir` to build it, and such a copy goes stale."""
        return self.has_top and canon_page(self._project, path) is not None


def canon_page(project: Project | None, path: str) -> str | None:
    """The canon's path for one under `knowledge/` in the site's folder, or in a language's."""
    locales = [f"{each.locale}/" for each in project.design.languages] if project else []
    for start in (f"{SITE_FOLDER}{locale}{KNOWLEDGE}" for locale in ("", *locales)):
        if fold(f"{path}/").startswith(fold(start)):
            return (KNOWLEDGE + path[len(start) :]).rstrip("/")
    return None


def _spec(text: str, starts: dict[str, str]) -> "GitIgnoreSpec":
    """A line that withholds also counts without a comment or Windows's separators.

    `starts` has the other ways in which it may start, each with what is meant.
    """
    from pathspec import GitIgnoreSpec  # Slow to load, and most canons have no mkdocs.yml.

    lines = []
    for line in map(str.strip, fold_text(text).splitlines()):
        bare = re.split(r"\s+#", line)[0].replace("\\", "/")
        path = bare.lstrip("/")
        meant = [
            start + path.removeprefix(fold(typed))
            for typed, start in starts.items()
            if typed and path.startswith(fold(typed)) and path != fold(typed)
        ]
        for spelling in [line] if line.startswith("!") else dict.fromkeys([line, bare, *meant]):
            with suppress(ValueError, re.error):
                GitIgnoreSpec.from_lines([spelling])
                lines.append(spelling)
    return GitIgnoreSpec.from_lines(lines)
