"""The `kbpublic` plugin: builds the slice in `docs_dir` from its manifest."""

from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.utils import get_theme_dir

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_files
from kbpublic.site.addresses import INDEX_FILE
from kbpublic.site.assemble import Site, assemble_site
from kbpublic.site.finished_pages import FinishedPages
from kbpublic.site.navigation import short
from kbpublic.site.tree import Node
from kbpublic.slice.manifest import MANIFEST
from kbpublic.slice.store import read_slice
from kbpublic_mkdocs.files import SitePage

log = get_plugin_logger(__name__)

# MkDocs requires a name, so base.yml gives this one.
_UNSET_NAME = "kbpublic"


class SitePlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    # `kbpublic site` sets it beforehand; under plain `mkdocs` it is read from `docs_dir`.
    site: Site | None = None
    # Only for `kbpublic site`: a project's own mkdocs.yml can change the pages in any way.
    finished: FinishedPages | None = None

    def on_config(self, config: MkDocsConfig) -> None:
        site = self.site = self.site or _read_site(Path(config.docs_dir))
        if config.site_name == _UNSET_NAME:
            config.site_name = site.settings.name or site.strings["site_name"]
        config.site_url = config.site_url or site.settings.url or None
        # MkDocs is about to walk `docs_dir`, symlinks and a mirror's `.git` included.
        # Walking a file finds nothing.
        self._docs_dir, config.docs_dir = config.docs_dir, str(Path(config.docs_dir, MANIFEST))

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        assert self.site
        config.docs_dir = self._docs_dir
        material = get_theme_dir("material")
        kept = [file for file in files if file.src_dir != material or _is_stylesheet(file)]
        self._fresh: dict[Node, bytes] = {}
        for node in self.site.nodes():
            if not (self.finished and node in self.finished.known):
                kept.append(SitePage(node, self.site, config).file)
        return Files(kept)

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        # MkDocs leaves escaping off, and titles are the authors' text.
        env.autoescape = env.trim_blocks = env.lstrip_blocks = True
        env.filters["short"] = short
        env.globals.update(site=self.site, site_path=urlsplit(config.site_url or "").path)

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> None:
        if self.finished and isinstance(page, SitePage):
            self._fresh[page.node] = output.encode("utf-8", "xmlcharrefreplace")

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        # Not as MkDocs files: those are keyed by source, which a page shares with its Markdown.
        assert self.site
        write_files(Path(config.site_dir), self.site.plain_files.items())
        if self.finished:
            pages = ((node.place + INDEX_FILE, html) for node, html in self.finished.known.items())
            write_files(Path(config.site_dir), pages)
            self.finished.keep(self._fresh)


def _read_site(slice_dir: Path) -> Site:
    try:
        site = assemble_site(read_slice(slice_dir), log.debug)
    except KbError as problem:
        raise PluginError(str(problem)) from None
    for finding in site.findings:
        # Not a MkDocs warning: the site is whole, and `--strict` should pass.
        log.info(f"{finding.rule}: {finding.path} {finding.message}")
    return site


def _is_stylesheet(file: File) -> bool:
    """Material's scripts stay out: they hold its search, and loaders that call other hosts."""
    return file.src_uri.endswith(".css")
