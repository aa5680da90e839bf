"""Keeps the pages that the templates made, for the next build.

A page's key holds all that the templates can show on it: the site's shape, and the page's own
parts. Whoever makes a template show something else adds it here; `test_cache.py` watches for that.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

import kbpublic_theme
from kbpublic.base.cache import key_of, load, store
from kbpublic.base.files import write_files
from kbpublic.site.addresses import INDEX_FILE
from kbpublic.site.assemble import Site
from kbpublic.site.plugin import SitePage, SitePlugin
from kbpublic.site.tree import Node


class CachingPlugin(SitePlugin):  # type: ignore[no-untyped-call]
    """Only for `kbpublic site`: a project's own mkdocs.yml can change the pages in any way."""

    def __init__(self, site: Site) -> None:
        self.site = site
        labels = [site.tree.labels(node) for node in site.nodes()]
        shape = key_of([ascii((_shape(site), labels)), ascii(_templates())]).hex()
        self._keys = {node: key_of([shape, *_own_parts(site, node)]) for node in site.nodes()}
        found = load("pages", self._keys.values())
        self._cached = {node: found[key] for node, key in self._keys.items() if key in found}
        # Given no page at all, MkDocs would stamp the sitemap with today's date.
        self._cached.pop(site.tree.home, None)
        self._fresh: dict[bytes, bytes] = {}

    def to_render(self) -> list[Node]:
        return [node for node in self._keys if node not in self._cached]

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> None:
        assert isinstance(page, SitePage)
        self._fresh[self._keys[page.node]] = output.encode("utf-8", "xmlcharrefreplace")

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        super().on_post_build(config=config)
        pages = ((node.place + INDEX_FILE, html) for node, html in self._cached.items())
        write_files(Path(config.site_dir), pages)
        store("pages", self._fresh, self._keys.values())


def _shape(site: Site) -> object:
    nodes = [
        (node.place, node.name, node.title, node.source, node.document and node.document.tags)
        for node in site.nodes()
    ]
    languages = site.languages.names, [site.languages.of(node) for node in site.nodes()]
    return (
        languages,
        site.settings,
        site.design,
        nodes,
        site.places,
        site.markdown_places,
        list(site.decisions.records),
    )


def _own_parts(site: Site, node: Node) -> list[str]:
    text = node.document
    facts = (node.place, node.roots, node.updated, text and (text.shows_title, text.has_diagram))
    contents = (f"{head.level} {head.anchor} {head.text}" for head in (text.toc if text else ()))
    return [repr(facts), node.description, site.body(node), site.backlinks.html(node), *contents]


def _templates() -> list[bytes]:
    theme = Path(kbpublic_theme.__file__).parent
    files = [theme / "mkdocs_theme.yml", *sorted(theme.rglob("*.html"))]
    return [file.read_bytes() for file in files]
