"""Renders one page at a time with MkDocs and the theme, as `mkdocs build` would with our plugin."""

import gzip
import io
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jinja2 import BytecodeCache, Environment
from jinja2.bccache import Bucket
from mkdocs.commands.build import get_context
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.structure.nav import Navigation
from mkdocs.utils import get_theme_dir

import kbpublic_theme
from kbpublic.base.cache import key_of, load, store
from kbpublic.base.errors import KbError
from kbpublic.base.pure import recalled
from kbpublic.site.assemble import Site
from kbpublic.site.plugin import UNSET_NAME, SitePage, configure, prepare_templates
from kbpublic.site.tree import Node

_NOT_FOUND, _SITEMAP = "404.html", "sitemap.xml"
MADE_FILES = (_NOT_FOUND, _SITEMAP, f"{_SITEMAP}.gz")

_THEME = Path(kbpublic_theme.__file__).parent
_FIRST_OF_1980 = 315532800


class Theme:
    def __init__(self, site: Site) -> None:
        def configured() -> MkDocsConfig:
            configure(config := _new_config(), site)
            return config

        self._site = site
        self._config = recalled(
            "configs", ascii((site.settings, site.design, vars(site.look))), configured
        )
        self._environment = recalled("environment", None, lambda: _environment(self._config))

    def page(self, node: Node) -> bytes:
        page = SitePage(node, self._site, self._config)
        page.content = self._site.body(node)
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

    def _render(self, template: str, site: Site, page: SitePage | None = None) -> bytes:
        path = urlsplit(self._config.site_url or "").path
        context: Any = get_context(Navigation([], []), [], self._config, page, path or "/")
        html = self._environment.get_template(template).render(context, site=site, site_path=path)
        return html.encode("utf-8", "xmlcharrefreplace")


@cache
def assets() -> dict[str, bytes]:
    """Material's scripts stay out: they hold its search, and loaders that call other hosts."""
    kinds = ((Path(get_theme_dir("material")), "*.css"), (_THEME, "[!.]*.*"))
    return {
        file.relative_to(top).as_posix(): file.read_bytes()
        for top, pattern in kinds
        for file in sorted((top / "assets").rglob(pattern))
    }


def _environment(config: MkDocsConfig) -> Environment:
    """It takes only the theme's folders from the config, so it serves every site."""
    environment = config.theme.get_env()
    environment.bytecode_cache = _CompiledTemplates()
    # Every include copies the globals, and Jinja's own ChainMap is slow at that.
    vars(environment)["make_globals"] = lambda own: environment.globals | (own or {})
    prepare_templates(environment)
    return environment


class _CompiledTemplates(BytecodeCache):
    """Jinja checks that a template's source is still the one that was compiled."""

    def load_bytecode(self, bucket: Bucket) -> None:
        for code in load("templates", [key_of([bucket.key])]).values():
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        fresh = {key_of([bucket.key]): bucket.bytecode_to_string()}
        store("templates", fresh, fresh)


def _new_config() -> MkDocsConfig:
    try:
        with _quiet_mkdocs():
            return load_config(
                io.StringIO(f"site_name: {UNSET_NAME}\ntheme: kbpublic\nplugins: []"),
                # MkDocs wants two folders, neither inside the other. We read and write neither.
                docs_dir=str(_THEME / "partials"),
                site_dir=str(_THEME / "site"),
            )
    except MkDocsException as problem:
        raise KbError(
            f"MkDocs could not build the site: {problem.message} Reinstall kbpublic, so that its "
            "theme is registered."
        ) from problem


@contextmanager
def _quiet_mkdocs() -> Iterator[None]:
    """MkDocs logs each error that it also raises, and Material prints a banner on import."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    logger, handler = logging.getLogger("mkdocs"), logging.NullHandler()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
