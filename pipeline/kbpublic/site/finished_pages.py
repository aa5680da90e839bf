"""Pages as their templates left them, kept for the next build.

A page's key holds all that the templates can show on it: the site's shape, and the page's own
parts. Whoever makes a template show something else adds it here; `test_cache.py` watches for that.
"""

from pathlib import Path

import kbpublic_theme
from kbpublic.base.memo import Shelf, key_of
from kbpublic.site.assemble import Site
from kbpublic.site.tree import Node


class FinishedPages:
    def __init__(self, site: Site) -> None:
        shape = key_of([ascii(_shape(site)), ascii(_templates())]).hex()
        self._keys = {node: key_of([shape, *_own_parts(site, node)]) for node in site.nodes()}
        self._shelf = Shelf("pages")
        found = self._shelf.load(self._keys.values())
        self.known = {node: found[key] for node, key in self._keys.items() if key in found}
        # Given no page at all, MkDocs would stamp the sitemap with today's date.
        self.known.pop(site.tree.home, None)

    def keep(self, fresh: dict[Node, bytes]) -> None:
        pages = {self._keys[node]: html for node, html in fresh.items()}
        self._shelf.store(pages, self._keys.values())


def _shape(site: Site) -> object:
    nodes = [
        (node.place, node.name, node.title, node.source, node.document and node.document.tags)
        for node in site.nodes()
    ]
    return site.settings, nodes, site.places, site.markdown_places, list(site.decisions.records)


def _own_parts(site: Site, node: Node) -> list[str]:
    text = node.document
    facts = (node.place, node.roots, node.updated, text and (text.shows_title, text.has_diagram))
    contents = (f"{head.level} {head.anchor} {head.text}" for head in (text.toc if text else ()))
    return [repr(facts), site.body(node), site.backlinks.html(node), *contents]


def _templates() -> list[bytes]:
    theme = Path(kbpublic_theme.__file__).parent
    files = [theme / "mkdocs_theme.yml", *sorted(theme.rglob("*.html"))]
    return [file.read_bytes() for file in files]
