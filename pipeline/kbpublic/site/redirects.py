"""Sends the reader of an old address on to a page. A redirect is a plain file, in no list."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown, parents
from kbpublic.markdown.pointers import Pointer, moved_to
from kbpublic.markdown.targets import PathSet, Target
from kbpublic.site.addresses import INDEX_FILE
from kbpublic.site.raw_html import escape
from kbpublic.site.tree import Node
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


@dataclass(frozen=True)
class Redirect:
    place: str
    to: Node
    fragment: str = ""


def redirect_files(
    redirects: Iterable[Redirect], taken: Iterable[str], language: str
) -> dict[str, bytes]:
    """Makes the files, by their place. `taken` has the site's other files, which go first."""
    used, files = set(map(fold, taken)), {}
    for each in redirects:
        place = each.place + INDEX_FILE
        if used.isdisjoint(map(fold, (place, *parents(place)))):
            href = "../" * each.place.count("/") + each.to.url
            href += f"#{quote(each.fragment)}" if each.fragment else ""
            page = _PAGE.format(
                language=language or "en", title=escape(each.to.title), href=escape(href)
            )
            files[place] = page.encode()
    return files


def moved_pages(public: Slice) -> Mapping[str, Target]:
    """The stubs whose real page is in the slice, each with that page."""
    pages = {path: moved_to(file.text) for path, file in public.files.items() if is_markdown(path)}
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
