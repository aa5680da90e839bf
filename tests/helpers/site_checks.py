"""Reads a built site as a browser would find it, with none of the product's code."""

from html.parser import HTMLParser
from urllib.parse import quote, unquote, urljoin, urlsplit

from support import tree

_TOP = "https://site.invalid/kb-public/"


class ParsedPage(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.ids, self.links, self.tags, self._text = set(), [], [], []
        self.feed(html)

    @property
    def text(self):
        return " ".join("".join(self._text).split())

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        self.ids.add(attributes.get("id"))
        self.links += [attributes[name] for name in ("href", "src") if name in attributes]

    def handle_data(self, data):
        self._text.append(data)


def dead_links(site):
    """Each `(page, link)` whose file or anchor is missing when the site is under a sub-path."""
    files = tree(site)
    pages = {
        name: ParsedPage(content.decode())
        for name, content in files.items()
        if name.endswith(".html")
    }
    assert pages, f"{site} holds no page"
    return [
        (name, link)
        for name, page in pages.items()
        for link in set(page.links)
        if not _lands(urljoin(_TOP + quote(name), link), files, pages)
    ]


def _lands(url, files, pages):
    address = urlsplit(url)
    if address.netloc != urlsplit(_TOP).netloc:
        return True
    name = unquote(address.path).removeprefix(urlsplit(_TOP).path)
    if not name or name.endswith("/"):
        name += "index.html"
    if name in pages and address.fragment:
        return unquote(address.fragment) in pages[name].ids
    return name in files


def part(site, place, opening, closing):
    """What a page holds between two pieces of its HTML."""
    html = (site / place / "index.html").read_text(encoding="utf-8")
    assert opening in html, f"{place} has no {opening}"
    return ParsedPage(html.partition(opening)[2].partition(closing)[0])
