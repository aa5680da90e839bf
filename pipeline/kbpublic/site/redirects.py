"""Sends the reader of an old address on to a page. A redirect is a plain file, in no list."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from kbpublic.base.paths import KNOWLEDGE, fold, folders_above, is_markdown, parents
from kbpublic.base.pure import in_memory
from kbpublic.markdown.pointers import Pointer, moved_to
from kbpublic.markdown.targets import PathSet, Target
from kbpublic.site.addresses import INDEX_FILE
from kbpublic.site.old_addresses import old_place
from kbpublic.site.raw_html import escape
from kbpublic.site.tree import Node, Tree
from kbpublic.slice.design import is_link
from kbpublic.slice.model import Slice

# The script keeps the reader's own #fragment, which a refresh loses.
_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="robots" content="noindex">
<title>{title}</title>
<noscript><meta http-equiv="refresh" content="0; url={href}"></noscript>
<p><a href="{href}">{title}</a></p>
<script>
const to = new URL(document.links[0].href);
to.hash = location.hash || to.hash;
location.replace(to);
</script>
</html>
"""
_moved_to = in_memory(moved_to)


@dataclass(frozen=True)
class Redirect:
    """`place` is a folder, or an `.html` file. `to` is a page, or an address on another site."""

    place: str
    to: Node | str
    fragment: str = ""


def redirect_files(
    redirects: Iterable[Redirect], taken: Iterable[str], language: str
) -> dict[str, bytes]:
    """Makes the files, by their place. `taken` has the site's other files, which go first."""
    used, files = set(map(fold, taken)), {}
    folders = folders_above(used)
    for each in redirects:
        place = each.place + (INDEX_FILE if each.place.endswith("/") or not each.place else "")
        above = [*parents(fold(place))]
        if used.isdisjoint((fold(place), *above)) and fold(place) not in folders:
            used.add(fold(place))
            folders.update(above)
            href = title = each.to if isinstance(each.to, str) else ""
            if isinstance(each.to, Node):
                href = ("../" * len(above) or "./") + each.to.url
                title = each.to.title or href
            href += f"#{quote(each.fragment)}" if each.fragment else ""
            page = _PAGE.format(language=language or "en", title=escape(title), href=escape(href))
            files[place] = page.encode()
    return files


def mapped_redirects(pairs: Iterable[tuple[str, str]], tree: Tree) -> Iterator[Redirect]:
    """Those of `mkdocs.yml`."""
    for old, new in pairs:
        path, _, fragment = (new, "", "") if new in tree.pages else new.partition("#")
        page = tree.pages.get(path) or tree.folders.get(fold(path))
        if (place := old_place(old)) and (page or is_link(new)):
            yield Redirect(place, page, fragment) if page else Redirect(place, new)


def moved_pages(public: Slice) -> Mapping[str, Target]:
    """The stubs whose real page is in the slice, each with that page."""
    pages = {path: _moved_to(file.text) for path, file in public.files.items() if is_markdown(path)}
    if not any(pages.values()):
        return {}
    real = PathSet(path for path, pointer in pages.items() if pointer is None)
    return {
        stub: Target(path, pointer.fragment)
        for stub, pointer in pages.items()
        if pointer
        and (path := next(filter(None, map(real.file, _paths(pointer, public.at_top))), None))
        and pointer.root in public.files[path].roots
    }


def _paths(pointer: Pointer, at_top: bool) -> tuple[str, ...]:
    return (pointer.path.removeprefix(KNOWLEDGE),) if at_top else pointer.paths
