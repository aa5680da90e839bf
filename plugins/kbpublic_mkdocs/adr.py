"""The `kbpublic-adr` plugin: the panel, the log and the graph in an ordinary MkDocs project."""

import posixpath
from importlib import resources
from typing import Any

from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from kbpublic.adr.log import DecisionLog
from kbpublic.adr.read import read_record
from kbpublic.base.decoding import decode
from kbpublic.base.errors import UnreadableError
from kbpublic.site.decisions.log_page import log_page
from kbpublic.site.decisions.panel import record_panel
from kbpublic.site.decisions.view import INDEX_NAME, DecisionView
from kbpublic.site.strings import strings_for

log = get_plugin_logger(__name__)

_STYLESHEET = "assets/kbpublic/decisions.css"


class AdrConfig(Config):  # type: ignore[no-untyped-call]
    log_dir = config_options.Type(str, default="decisions")
    language = config_options.Type(str, default="")
    warn = config_options.Type(bool, default=False)


class AdrPlugin(BasePlugin[AdrConfig]):  # type: ignore[no-untyped-call]
    _view: DecisionView | None = None
    _log_source = ""

    # Last, so that it sees the pages that other plugins add or remove.
    @event_priority(-90)
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        if "kbpublic" in config.plugins:
            return
        folder = posixpath.normpath(self.config.log_dir.replace("\\", "/").strip("/"))
        if folder.split("/")[0] == "..":
            raise PluginError("kbpublic-adr: log_dir must be a folder inside docs_dir.")
        strings = strings_for(self.config.language or _theme_language(config))
        # Drafts too stay out, which `mkdocs serve` shows and `mkdocs build` does not.
        pages = {file.src_uri: file for file in files.documentation_pages()}
        decisions = DecisionLog(
            [found for path, file in pages.items() if (found := read_record(path, _text(file)))]
        )
        for finding in decisions.findings:
            # A MkDocs warning fails a `--strict` build.
            report = log.warning if self.config.warn and finding.rule != "adr-unread" else log.info
            report(f"{finding.rule}: {finding.path} {finding.message}")

        log_file = _log_file(files, config, folder, strings["decisions"])
        self._log_source = log_file.src_uri
        index = posixpath.normpath(f"{folder}/{INDEX_NAME}")
        if files.get_file_from_path(index):
            index = posixpath.join(posixpath.dirname(index), f"kbpublic-{INDEX_NAME}")
        index_file = File.generated(config, index, content=b"")
        self._view = DecisionView(
            decisions.records,
            urls={path: _url(pages[path]) for path in decisions.records},
            log_url=_url(log_file),
            index_url=index_file.url,
            strings=strings,
            # Material's instant navigation assigns to every `href`, which SVG does not allow.
            svg_href="xlink:href" if _navigates_instantly(config) else "href",
        )
        index_file.content_bytes = self._view.index_json()
        files.append(index_file)
        # A project restyles the plugin by having its own file at this path.
        if not files.get_file_from_path(_STYLESHEET):
            css = resources.files("kbpublic_theme").joinpath(_STYLESHEET).read_bytes()
            files.append(File.generated(config, _STYLESHEET, content=css))

    def on_page_content(
        self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        view, path = self._view, page.file.src_uri
        if view is None or (path != self._log_source and path not in view.records):
            return html
        # In the body, since not every theme reads `extra_css`.
        style = f'<link rel="stylesheet" href="{view.href(_url(page.file), _STYLESHEET)}">'
        if path == self._log_source:
            return html + style + log_page(view)
        title, end, rest = html.partition("</h1>")
        panel = style + record_panel(view, path)
        return title + end + panel + rest if end else panel + html


def _theme_language(config: MkDocsConfig) -> str:
    """Material has `language`; the other themes have `locale`."""
    return str(config.theme.get("language") or config.theme.locale.language)


def _navigates_instantly(config: MkDocsConfig) -> bool:
    return "navigation.instant" in (config.theme.get("features") or ())


def _text(file: File) -> str:
    try:
        return decode(file.content_bytes)
    except UnreadableError:
        # MkDocs itself reports such a page.
        return ""


def _url(file: File) -> str:
    return file.url.removeprefix("./")


def _log_file(files: Files, config: MkDocsConfig, folder: str, title: str) -> File:
    """The project's own page at the log's address, else a new one."""
    made = File.generated(
        config,
        posixpath.normpath(f"{folder}/index.md"),
        content=f"# {title}\n",
        inclusion=InclusionLevel.INCLUDED,
    )
    for file in files.documentation_pages():
        if file.dest_uri == made.dest_uri:
            return file
    if excluded := files.get_file_from_path(made.src_uri):
        files.remove(excluded)
    files.append(made)
    if config.nav and not _lists(config.nav, made.src_uri):
        config.nav.append({title: made.src_uri})
    return made


def _lists(nav: Any, path: str) -> bool:
    if isinstance(nav, dict | list):
        return any(_lists(item, path) for item in (nav.values() if isinstance(nav, dict) else nav))
    return bool(nav == path)
