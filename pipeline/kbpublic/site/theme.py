"""Renders one page at a time with the theme, as `mkdocs build` would with our plugin.

MkDocs's own config and pages take longer to load than a rebuild takes to render. The templates get
plain objects in their place, and tests compare the result with a plain `mkdocs build`.
"""

import gzip
import io
import marshal
from collections.abc import Iterator, MutableMapping
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

import yaml
from jinja2 import Environment, FileSystemLoader, Template
from mkdocs.utils.templates import script_tag_filter, url_filter

import kbpublic_theme
from kbpublic.base.pure import cached_under
from kbpublic.base.workers import Job
from kbpublic.site.assemble import Site
from kbpublic.site.look import material_folder
from kbpublic.site.navigation import short
from kbpublic.site.tree import Node

if TYPE_CHECKING:
    from mkdocs.config.defaults import MkDocsConfig

# MkDocs requires a name, so base.yml gives this one.
UNSET_NAME = "kbpublic"
_NOT_FOUND, _SITEMAP = "404.html", "sitemap.xml"
MADE_FILES = (_NOT_FOUND, _SITEMAP, f"{_SITEMAP}.gz")

_THEME = Path(kbpublic_theme.__file__).parent
_FIRST_OF_1980 = 315532800


class Theme:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._config = SimpleNamespace(
            site_name=UNSET_NAME,
            site_url=None,
            site_description=None,
            theme=dict(_theme_settings()),
            extra={},
            extra_css=[],
            extra_javascript=[],
        )
        configure(self._config, site)

    def page(self, node: Node) -> bytes:
        top = self._config.site_url
        page = SimpleNamespace(
            node=node,
            title=node.title,
            url=node.url,
            canonical_url=top and urljoin(top, node.url),
            content=self._site.body(node),
        )
        html = self._render("main.html", self._site.edition(node), page=page)
        page.content = None  # The templates' cycles hold the page until a collection.
        return html

    def made_file(self, name: str) -> bytes:
        if name in (_NOT_FOUND, _SITEMAP):
            return self._render(name, self._site)
        packed = io.BytesIO()
        with gzip.GzipFile(name, "wb", fileobj=packed, mtime=_FIRST_OF_1980) as stream:
            stream.write(self.made_file(_SITEMAP))
        return packed.getvalue()

    def _render(self, name: str, site: Site, page: SimpleNamespace | None = None) -> bytes:
        path, template = urlsplit(self._config.site_url or "").path, _templates().get_template(name)
        base_url = page.node.to_top.removesuffix("/") if page else path or "/"
        html = template.render(
            config=self._config, page=page, base_url=base_url, site=site, site_path=path
        )
        return html.encode("utf-8", "xmlcharrefreplace")


def configure(config: "MkDocsConfig | SimpleNamespace", site: Site) -> None:
    if config.site_name == UNSET_NAME:
        config.site_name = site.settings.name or site.strings["site_name"]
    config.site_url = config.site_url or site.settings.url or None
    config.site_description = site.design.description or config.site_description
    config.theme["favicon"] = site.look.favicon or config.theme["favicon"]
    config.theme["logo"] = site.look.logo or config.theme.get("logo")
    config.extra_css = [*site.look.stylesheets, *config.extra_css]
    light = site.design.light
    colours = {"primary": light.primary or "custom", "accent": light.accent or "custom"}
    config.theme["palette"] = {"scheme": "default", **colours}


def prepare_templates(env: Environment) -> None:
    # MkDocs leaves escaping off, and titles are the authors' text.
    env.autoescape = env.trim_blocks = env.lstrip_blocks = True
    env.filters["short"] = short


@cache
def assets() -> dict[str, bytes]:
    """Material's scripts stay out: they hold its search, and loaders that call other hosts."""
    kinds = ((material_folder(), "*.css"), (_THEME, "[!.]*.*"))
    return {
        file.relative_to(top).as_posix(): file.read_bytes()
        for top, pattern in kinds
        for file in sorted((top / "assets").rglob(pattern))
    }


@cache
def _theme_settings() -> dict[str, Any]:
    material, own = (
        yaml.safe_load((folder / "mkdocs_theme.yml").read_bytes())
        for folder in (material_folder(), _THEME)
    )
    return {**material, **own}


@cache
def _templates() -> Environment:
    environment = Environment(loader=_Loader([_THEME, material_folder()]), auto_reload=False)
    environment.filters.update(url=url_filter, script_tag=script_tag_filter)
    prepare_templates(environment)
    return environment


class _Loader(FileSystemLoader):
    """Keeps each compiled template in the cache, under its source."""

    def load(
        self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> Template:
        source, file, _ = self.get_source(environment, name)

        def compiled(_: list[Job]) -> Iterator[bytes]:
            yield marshal.dumps(environment.compile(source, name, file))

        [code] = cached_under("compiled-templates", [(name, file, source)], compiled)
        # Every include copies the globals, and Jinja's own ChainMap is slow at that.
        return Template.from_code(environment, marshal.loads(code), dict(globals or {}))
