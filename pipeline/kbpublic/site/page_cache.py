"""Keeps the pages that the templates made, for the next build.

A page's key holds all that the templates can show on it, and no more, so that a new page renews
only its neighbours. Whoever makes a template show something else adds it here; `test_cache.py`
watches for that.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import kbpublic_theme
from kbpublic.base.cache import key_of, load, name_for, store
from kbpublic.base.pure import cached_under
from kbpublic.base.workers import Job
from kbpublic.site.assemble import Site
from kbpublic.site.tree import Node

_AT_ONCE = 200


def cached_pages(site: Site, render: Callable[[Node], bytes]) -> Iterator[tuple[Node, bytes]]:
    count = len(site.nodes())
    for keys in _keys(site):
        found = load("pages", keys.values())
        fresh = {key: render(node) for node, key in keys.items() if key not in found}
        store("pages", fresh, keys.values(), count)
        yield from ((node, found.get(key) or fresh[key]) for node, key in keys.items())


def _keys(site: Site) -> Iterator[dict[Node, bytes]]:
    """Most edits change nothing but one page's own text, and then the others keep their keys.

    A few pages at a time, so that the linker still has their HTML when they are rendered.
    """
    shared = name_for(_on_every_page(site))
    outline = name_for(shared, site.places, site.markdown_places, [*_all_but_the_texts(site)])
    jobs: dict[Job, Node] = {
        (outline, str(number), node.document.key if node.document else ""): node
        for number, node in enumerate(site.nodes())
    }

    def compute(missing: list[Job]) -> Iterator[bytes]:
        for node in map(jobs.__getitem__, missing):
            yield key_of([shared, *_own_parts(site.edition(node), node)])

    in_order = [*jobs]
    for start in range(0, len(jobs), _AT_ONCE):
        some = in_order[start : start + _AT_ONCE]
        keys = cached_under("page-keys", some, compute)
        yield {jobs[job]: key for job, key in zip(some, keys, strict=True)}


def _all_but_the_texts(site: Site) -> Iterator[object]:
    """It names what is left out, so that a new field of a document counts by itself."""
    left_out = {"packed_pieces", "toc", "index", "markdown", "key", "anchors"}
    for node in site.nodes():
        yield _entry(node), node.updated, node.parent and node.parent.place, site.languages.of(node)
        if text := node.document:
            yield [value for name, value in vars(text).items() if name not in left_out]
            yield sorted(text.anchors), [target.place for target in site.linker.targets[node]]


def _on_every_page(site: Site) -> object:
    theme = Path(kbpublic_theme.__file__).parent
    templates = [theme / "mkdocs_theme.yml", *sorted(theme.rglob("*.html"))]
    return (
        [file.read_bytes() for file in templates],
        site.settings,
        site.design,
        vars(site.look),
        site.languages.own,
        site.places.get("LICENSE"),
        site.feed_place,
        site.tree.has_several_roots,
    )


def _own_parts(site: Site, node: Node) -> list[str]:
    text, navigation, home = node.document, site.navigation, site.languages.home
    facts = (
        (_entry(node), node.view, node.updated, node.description, site.settings.language),
        (site.markdown_places.get(node.source or ""), node.source in site.decisions.records),
        (navigation.start.place, home(site.settings.language).place),
        [(above.place, above.title) for above in node.ancestors()],
        [(c.language, c.name, c.node.place, c.is_version) for c in site.languages.choices(node)],
        [n and (n[0].place, n[1]) for step in (-1, 1) for n in [navigation.neighbour(node, step)]],
        [_entry(listed) for listed in _listed(site, node)],
        text and (text.shows_title, text.has_diagram, text.tags),
        text and [(heading.level, heading.anchor, heading.text) for heading in text.toc],
        [len(site.tags.tagged[tag]) for tag in site.tags.in_order()] if node.view == "tags" else (),
    )
    blocks = (site.body(node), site.backlinks.html(node), navigation.sidebar(node))
    return [repr(facts), *blocks, navigation.tabs(node)]


def _listed(site: Site, node: Node) -> list[Node]:
    if node.view:
        return site.tags.in_order() if node.view == "tags" else site.tags.tagged.get(node, [])
    opened = node.subfolders if node.parent is None else ()
    return [*node.children, *(entry for folder in opened for entry in folder.children)]


def _entry(node: Node) -> object:
    counts = node.is_folder, bool(node.children), node.is_folder and node.page_count
    return node.place, node.name, node.title, node.source, node.roots, counts
