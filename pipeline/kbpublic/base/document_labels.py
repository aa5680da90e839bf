"""What a document says about itself beside its text: title, headers, footers and watermarks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from kbpublic.base.documents import package
from kbpublic.base.paths import suffix
from kbpublic.base.regex import regex

_PROPERTIES = ("title", "subject", "keywords", "category", "contentStatus", "description")
_SHEET_MARGIN = regex(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)\b[^>]*>([^<]+)")
_MARGIN_CODE = regex(r'&(?:"[^"]*"|K[\dA-Fa-f+-]{6}|\d+|[A-Z])')
_MARGIN_LINES = 4


def document_labels(path: str, data: bytes) -> list[str]:
    """Gives what can be read of them. The guard reports a document that is damaged."""
    labels: list[str] = []
    # Each library has its own many errors for a damaged file.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        labels.extend(_pdf(data) if suffix(path) == ".pdf" else _office(path, data))
    return [label for label in dict.fromkeys(map(str.strip, labels)) if label]


def paragraphs(element: ElementTree.Element) -> Iterator[str]:
    for paragraph in element.iterfind(".//{*}p"):
        yield "".join(
            node.text or "" if node.tag.endswith("}t") else "\n"
            for node in paragraph.iter()
            if node.tag.endswith(("}t", "}br", "}tab"))
        )


def _office(path: str, data: bytes) -> Iterator[str]:
    with zipfile.ZipFile(package(data)) as archive:
        for name in archive.namelist():
            if name == "docProps/core.xml":
                properties = ElementTree.fromstring(archive.read(name))
                yield from (properties.findtext(f"{{*}}{key}", "") for key in _PROPERTIES)
            elif re.fullmatch(r"word/(?:header|footer)\d*\.xml", name):
                margin = ElementTree.fromstring(archive.read(name))
                yield from paragraphs(margin)
                yield from (art.get("string", "") for art in margin.iterfind(".//{*}textpath"))
            elif name == "xl/workbook.xml":
                sheets = ElementTree.fromstring(archive.read(name)).iterfind(".//{*}sheet")
                yield from (sheet.get("name", "") for sheet in sheets)
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                for found in _SHEET_MARGIN.findall(archive.read(name)):
                    codes = ElementTree.fromstring(b"<m>%b</m>" % found).text or ""
                    for section in re.split("&[LCR]", codes):
                        yield _MARGIN_CODE.sub("", section)
    if suffix(path) == ".pptx":
        yield from _slides(data)


def _slides(data: bytes) -> Iterator[str]:
    """The title slide, every footer, and what the layouts in use draw behind the slides."""
    import pptx

    slides = list(pptx.Presentation(package(data)).slides)
    layouts = {slide.slide_layout.part: slide.slide_layout for slide in slides}.values()
    for page in (*slides, *layouts, *(layout.slide_master for layout in layouts)):
        for shape in ElementTree.fromstring(page.part.blob).iterfind(".//{*}sp"):
            holder = shape.find(".//{*}ph")
            is_footer = holder is not None and holder.get("type") in ("ftr", "hdr")
            is_backdrop = holder is None and not isinstance(page, pptx.slide.Slide)
            if page is slides[0] or is_footer or is_backdrop:
                yield from paragraphs(shape)


def _pdf(data: bytes) -> Iterator[str]:
    """A page's margins and its watermark are drawn first or last. A cover may have neither."""
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(data))
    if about := reader.metadata:
        yield from (str(value or "") for value in (about.title, about.subject, about.keywords))
    for page in reader.pages[:2]:
        lines = [line for line in page.extract_text().split("\n") if line.strip()]
        yield from (*lines[:_MARGIN_LINES], *lines[-_MARGIN_LINES:])
        for note in (reference.get_object() for reference in page.annotations or ()):
            if note.get("/Subtype") in ("/Watermark", "/Stamp", "/FreeText"):
                yield str(note.get("/Contents", ""))
