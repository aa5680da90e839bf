"""Applies the `mkdocs.yml` of a plain `mkdocs build` to the slice that it builds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig

from kbpublic.base.paths import fold
from kbpublic.markdown.targets import PathSet, local_target
from kbpublic.slice.design import Design, MenuItem, site_path
from kbpublic.slice.model import Slice
from kbpublic.slice.project import project_of

_FAVICON = "assets/kbpublic/favicon.svg"
_THEME_KEYS = ("features", "logo", "favicon")
# The cut reads their maps from the canon's own file.
_OF_THE_CUT = ("redirects", "i18n")


def configured(public: Slice, config: MkDocsConfig) -> tuple[Slice, list[str]]:
    """Returns the slice without what the file excludes, and the settings that have no effect."""
    public = replace(
        public, files={p: f for p, f in public.files.items() if _ships(public, p, config)}
    )
    project, paths = project_of(_values(config)), _Paths(public)
    asked = replace(
        project.design,
        nav=tuple(paths.menu(project.design.nav)),
        logo=paths.of(project.design.logo),
        favicon=paths.of(project.design.favicon),
        stylesheets=(*public.design.stylesheets, *filter(None, map(paths.of, config.extra_css))),
    )
    unused = [*project.without_effect, *paths.unknown]
    unused += [f"plugins.{name}" for name in _OF_THE_CUT if name in config.plugins]
    # What is not in the slice may lie in the theme's `custom_dir`, and MkDocs serves it from there.
    others = [each for each in config.extra_css if not paths.of(each)]
    config.extra_css = [each for each in others if "//" in each or _in_theme(config, each)]
    unused += [f"extra_css ({each})" for each in others if each not in config.extra_css]
    for key in ("logo", "favicon"):
        typed = config.theme.get(key)
        if typed and not getattr(asked, key) and "//" not in typed and not _in_theme(config, typed):
            unused.append(f"theme.{key}")
            config.theme[key] = _FAVICON
    given = {key: value for key, value in vars(asked).items() if value != getattr(Design(), key)}
    site = replace(public.site, repo_url=project.site.repo_url or public.site.repo_url)
    site = replace(site, language=project.site.language or site.language)
    return replace(public, site=site, design=replace(public.design, **given)), unused


def _ships(public: Slice, path: str, config: MkDocsConfig) -> bool:
    names = {path, site_path(path, public.at_top, public.design.has_top)}
    specs = filter(None, (config.exclude_docs, config.draft_docs))
    return not any(spec.match_file(n) or spec.match_file(fold(n)) for spec in specs for n in names)


def _values(config: MkDocsConfig) -> dict[str, Any]:
    keys = ("site_description", "copyright", "repo_url", "repo_name", "nav")
    theme = {key: config.theme.get(key) for key in _THEME_KEYS}
    typed = [each["theme"] for each in config.user_configs if isinstance(each.get("theme"), dict)]
    for each in typed:
        theme |= {key: each[key] for key in ("palette", "language") if key in each}
    social = {"social": config.extra.get("social")}
    return {key: config[key] for key in keys} | {"theme": theme, "extra": social}


def _in_theme(config: MkDocsConfig, name: str) -> bool:
    return any(Path(folder, name).is_file() for folder in config.theme.dirs)


class _Paths:
    def __init__(self, public: Slice) -> None:
        self._public = public
        self._paths = PathSet(self._on_site(path) for path in public.files)
        self.unknown: set[str] = set()

    def of(self, typed: str) -> str:
        """A path may start at the slice's top or at the site's."""
        target = local_target("index.md", typed) if typed else None
        path = self._on_site(target.path) if target else ""
        return self._paths.file(path) or self._paths.folder(path) or ""

    def menu(self, items: Iterable[MenuItem]) -> Iterator[MenuItem]:
        for item in items:
            if not item.path:
                yield replace(item, children=tuple(self.menu(item.children)))
            elif path := self.of(item.path):
                yield replace(item, path=path, fragment=item.path.partition("#")[2])
            else:
                self.unknown.add("nav (an entry that names no page of the site)")

    def _on_site(self, path: str) -> str:
        return site_path(path, self._public.at_top, self._public.design.has_top)
