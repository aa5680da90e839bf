"""An SVG without what its editor keeps in it. Nothing that draws is touched."""

import re
from collections.abc import Iterator

from kbpublic.base.regex import regex
from kbpublic.cut.images import element_end, svg_metadata_spans
from kbpublic.cut.text import Edit, Text

_MARKUP = regex(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
    r"|(?P<aside><!--.*?(?:-->|\Z)|<\?(?!xml(?:-stylesheet)?\s).*?(?:\?>|\Z)"
    r"|<desc>Created (?:with|using) [^<]*+</desc>)"
    r"""|<(?P<name>[^\W\d][\w.:-]*+)(?P<attributes>(?:[^"'<>]++|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL,
)
_ATTRIBUTE = regex(r"""(?<!\s)\s++([\w.:-]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")
_DRAWING_PREFIX = regex(
    r"""xmlns:([\w.-]+)\s*=\s*["']http://www\.w3\.org/(?:2000/svg|1999/x(?:link|html)|1998/Math)"""
)
_CSS = regex(r"""url\([^()]*+\)|"[^"\n]*+"|'[^'\n]*+'|(/\*(?:(?!\]\]>).)*?\*/)""", re.DOTALL)
# Where draw.io keeps the diagram's source, and who saved it.
_SOURCE_ATTRIBUTES = ("content", "host", "agent", "modified", "etag")


def editor_data_edits(text: Text) -> list[Edit]:
    svg = text.content
    return text.removals(svg_metadata_spans(svg)) or [
        edit for span in _editor_data(svg) for edit in text.removals([span])
    ]


def _editor_data(svg: str) -> Iterator[tuple[int, int]]:
    """A browser draws only a few namespaces, so all the others are some editor's."""
    drawing = {"", "xml", "xmlns", "svg", "xlink", *_DRAWING_PREFIX.findall(svg)}
    in_tags = set(re.findall(r"<([\w.-]+):", svg))
    selected = set(re.findall(r"\[\s*(data-[\w-]+)", svg))
    has_script = "<script" in svg
    at = html_end = 0
    while found := _MARKUP.search(svg, at):
        at = found.end()
        if found["aside"]:
            yield found.span()
        if not found["name"]:
            continue
        prefix, _, tag = found["name"].rpartition(":")
        if prefix not in drawing and at > html_end:
            at = element_end(svg, found["name"], found.end("name"))
            yield found.start(), at
            continue
        if tag == "foreignObject":  # In HTML, the text of an unknown element is shown.
            html_end = max(html_end, element_end(svg, found["name"], found.end("name")))
        elif tag == "style":
            rules = _CSS.finditer(svg, at, element_end(svg, found["name"], found.end("name")))
            yield from (comment.span() for comment in rules if comment[1])
        for attribute in _ATTRIBUTE.finditer(svg, *found.span("attributes")):
            prefix, _, name = attribute[1].rpartition(":")
            if (
                prefix not in drawing
                or (prefix == "xmlns" and name not in drawing and name not in in_tags)
                or (tag == "svg" and attribute[1] in _SOURCE_ATTRIBUTES)
                or (name.startswith("data-") and name not in selected and not has_script)
            ):
                yield attribute.span()
