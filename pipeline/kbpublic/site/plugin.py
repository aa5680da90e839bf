"""The `kbpublic` MkDocs plugin: builds the slice in `docs_dir` from its manifest."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.utils import get_theme_dir

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_files
from kbpublic.base.paths import disk_name
from kbpublic.site.addresses import INDEX_FILE
from kbpublic.site.assemble import Site, assemble_site
from kbpublic.site.navigation import short
from kbpublic.site.own_config import configured
from kbpublic.site.tree import Node
from kbpublic.slice.manifest import MANIFEST
from kbpublic.slice.store import read_slice

log = get_plugin_logger(__name__)

# MkDocs requires a name, so base.yml gives this one.
UNSET_NAME = "kbpublic"


class _PageFile(File):
    """At a place that we chose. MkDocs's own exclusions do not apply to it."""

    def __init__(self, source: str, place: str, config: MkDocsConfig) -> None:
        super().__init__(
            source, None, config.site_dir, True, dest_uri=place, inclusion=InclusionLevel.NOT_IN_NAV
        )
        self.content_bytes = b""
        self.abs_dest_path = f"{config.site_dir}/{disk_name(place)}"

    def is_documentation_page(self) -> bool:
        return True


class SitePage(Page):
    """Never shows MkDocs the Markdown, so front matter such as `template:` steers nothing."""

    def __init__(self, node: Node, site: Site, config: MkDocsConfig) -> None:
        # No slice holds a dot file, so a folder's made-up source name is free.
        source = node.source or f"{node.place}.folder.md"
        super().__init__(node.title, _PageFile(source, node.place + INDEX_FILE, config), config)
        self.node = node
        self._site = site
        # MkDocs stamps sitemap.xml.gz with this date, which is today's unless set.
        self.update_date = "1980-01-01"

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = self._site.body(self.node)


class SitePlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    site: Site | None = None

    def on_config(self, config: MkDocsConfig) -> None:
        site = self.site = self.site or _read_site(config)
        configure(config, site)
        # MkDocs is about to walk `docs_dir`, symlinks and a mirror's `.git` included.
        # Walking a file finds nothing.
        self._docs_dir, config.docs_dir = config.docs_dir, str(Path(config.docs_dir, MANIFEST))

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        assert self.site
        config.docs_dir = self._docs_dir
        material = get_theme_dir("material")
        kept = [file for file in files if file.src_dir != material or _is_stylesheet(file)]
        pages = (SitePage(node, self.site, config).file for node in self.site.nodes())
        return Files([*kept, *pages])

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        prepare_templates(env)
        env.globals.update(site=self.site, site_path=urlsplit(config.site_url or "").path)

    def on_page_context(self, context: Any, /, *, page: Page, **_: Any) -> None:
        if self.site and isinstance(page, SitePage):
            context["site"] = self.site.edition(page.node)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        # Not as MkDocs files: those are keyed by source, which a page shares with its Markdown.
        assert self.site
        write_files(Path(config.site_dir), self.site.plain_files.items())


def configure(config: MkDocsConfig, site: Site) -> None:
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


def _read_site(config: MkDocsConfig) -> Site:
    try:
        public, unused = configured(read_slice(Path(config.docs_dir)), config)
        site = assemble_site(public, log.debug)
    except KbError as problem:
        raise PluginError(str(problem)) from None
    if unused:
        log.warning(f"These settings have no effect: {', '.join(unused)}.")
    for finding in site.findings:
        # Not a MkDocs warning: the site is whole, and `--strict` should pass.
        log.info(f"{finding.rule}: {finding.path} {finding.message}")
    return site


def _is_stylesheet(file: File) -> bool:
    """Material's scripts stay out: they hold its search, and loaders that call other hosts."""
    return file.src_uri.endswith(".css")
