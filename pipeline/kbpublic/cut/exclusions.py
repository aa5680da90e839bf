"""What a canon's `mkdocs.yml` keeps off the site."""

import re
from contextlib import suppress

from pathspec import GitIgnoreSpec

from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, fold
from kbpublic.canon.layout import Layout
from kbpublic.canon.project import Project

# MkDocs starts `exclude_docs` with this.
_ALWAYS = {"exclude_docs": "/templates/\n"}


class Exclusions:
    def __init__(self, project: Project | None, layout: Layout) -> None:
        self._project, self._layout = project, layout
        self.has_top = bool(layout.beside)
        texts = project.excluded if project else ()
        self._specs = {key: _spec(_ALWAYS.get(key, "") + text) for key, text in texts}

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


def _spec(text: str) -> GitIgnoreSpec:
    """A line that withholds also counts without a comment, a `./` or Windows's separators."""
    lines = []
    for line in map(str.strip, fold(text).splitlines()):
        meant = re.sub(r"^\./", "/", re.split(r"\s+#", line)[0].replace("\\", "/"))
        for spelling in [line] if line.startswith("!") else dict.fromkeys([line, meant]):
            with suppress(ValueError, re.error):
                GitIgnoreSpec.from_lines([spelling])
                lines.append(spelling)
    return GitIgnoreSpec.from_lines(lines)
