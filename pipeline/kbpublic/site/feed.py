"""Makes the Atom feed (RFC 4287) of the pages that changed last."""

import uuid
from xml.etree.ElementTree import Element, SubElement, tostring

from kbpublic.base.regex import regex
from kbpublic.site.tree import Tree
from kbpublic.slice.model import SiteSettings

_MOST_ENTRIES = 50
# Atom requires a date even of a feed with no entry, and the clock would make builds differ.
_NEVER = "1970-01-01"
_NOT_IN_XML = regex("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def atom_feed(tree: Tree, settings: SiteSettings, name: str, place: str) -> bytes:
    """Lists the newest pages. One that the slice gives no date is left out."""
    dated = [page for page in tree.nodes() if page.document and page.updated]
    dated.sort(key=lambda page: page.updated or "", reverse=True)

    def fill(element: Element, title: str, url: str, day: str | None) -> Element:
        # An id must be absolute. A link need not be.
        urn = uuid.uuid5(uuid.NAMESPACE_URL, f"{name}/{url}").urn
        SubElement(element, "id").text = settings.url + url if settings.url else urn
        SubElement(element, "title").text = title
        SubElement(element, "updated").text = f"{day or _NEVER}T00:00:00Z"
        return element

    top = settings.url or "./"
    feed = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", "xml:lang": settings.language})
    fill(feed, name, place, dated[0].updated if dated else None)
    SubElement(SubElement(feed, "author"), "name").text = name
    SubElement(feed, "link", href=top)
    SubElement(feed, "link", href=top + place, rel="self")
    for page in dated[:_MOST_ENTRIES]:
        entry = fill(SubElement(feed, "entry"), page.title or name, page.url, page.updated)
        SubElement(entry, "link", href=top + page.url)
        if page.description:
            SubElement(entry, "summary").text = page.description
        for root in tree.labels(page):
            SubElement(entry, "category", term=root)
    text = _NOT_IN_XML.sub("", tostring(feed, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()
