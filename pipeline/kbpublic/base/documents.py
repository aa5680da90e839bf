"""The text of docx, pptx, xlsx and pdf files. Their libraries are imported on use."""

import io
import logging
import warnings
import zipfile
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from kbpublic.base import limits
from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import suffix
from kbpublic.base.regex import regex

# Deleted but tracked text counts: it is in the file for anyone to read.
_WORD_TEXT = ("}t", "}delText")
_WORD_SIGNS = {"p": "\n", "tab": "\n", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The libraries pass over comments, charts, diagrams and a sheet's text boxes.
_SIDE_PART = regex(
    r"(?:(?:ppt|xl)/(?:comments/?|drawings/drawing)|\w+/(?:charts/chart|diagrams/data))[^/]*\.xml"
)


def is_document(path: str) -> bool:
    return suffix(path) in _READERS


def document_text(path: str, data: bytes) -> str:
    pieces, length = [], 0
    try:
        with warnings.catch_warnings(action="ignore"):
            for piece in _READERS[suffix(path)](data):
                pieces.append(piece)
                length += len(piece) + 1
                if length > limits.MARKDOWN_BYTES:
                    megabytes = limits.MARKDOWN_BYTES // limits.MEGABYTE
                    raise UnreadableError(f"its text is over the limit of {megabytes} MB; split it")
    except ImportError:
        raise UnreadableError(
            "a library that reads it is missing; install kbpublic again"
        ) from None
    except UnreadableError:
        raise
    # Each library has its own many errors for a damaged file.
    except Exception:
        raise UnreadableError(
            "it is damaged or has a password; save it again without one"
        ) from None
    text = "\n".join(pieces).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text.encode("utf-8", "replace").decode()


def package(data: bytes) -> io.BytesIO:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.ATTACHMENT_BYTES:
            megabytes = limits.ATTACHMENT_BYTES // limits.MEGABYTE
            raise UnreadableError(f"unpacked, it is over the limit of {megabytes} MB; split it")
    return io.BytesIO(data)


def _side_text(data: bytes) -> Iterator[str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in filter(_SIDE_PART.fullmatch, archive.namelist()):
            for node in ElementTree.fromstring(archive.read(name)).iter():
                # A paragraph, a comment, or a chart's label or value.
                if node.tag.endswith(("}p", "}text", "}v")):
                    runs = node.iterfind(".//{*}t") if len(node) else [node]
                    yield "".join(run.text or "" for run in runs)


def _docx(data: bytes) -> Iterator[str]:
    """From the XML, since python-docx's paragraphs leave out tables, text boxes and notes."""
    import docx
    from docx.oxml.parser import parse_xml

    for part in docx.Document(package(data)).part.package.iter_parts():
        if "wordprocessingml" in part.content_type and part.content_type.endswith("+xml"):
            text = "".join(
                (node.text or "")
                if node.tag.endswith(_WORD_TEXT)
                else _WORD_SIGNS.get(node.tag.rpartition("}")[2], "")
                for node in parse_xml(part.blob).iter("{*}*")
            )
            yield from filter(None, text.split("\n"))
    yield from _side_text(data)


def _pptx(data: bytes) -> Iterator[str]:
    import pptx

    for slide in pptx.Presentation(package(data)).slides:
        for page in (slide, slide.notes_slide) if slide.has_notes_slide else (slide,):
            for paragraph in page.element.iter("{*}p"):
                runs = paragraph.iter("{*}t", "{*}br")
                yield "".join(run.text or "" for run in runs).replace("\v", "\n")
    yield from _side_text(data)


def _xlsx(data: bytes) -> Iterator[str]:
    import openpyxl

    for sheet in openpyxl.load_workbook(package(data), read_only=True, data_only=True).worksheets:
        yield sheet.title
        # A sheet can claim a million empty rows, or too few.
        sheet.reset_dimensions()
        for row in sheet.iter_rows(values_only=True):
            if cells := [str(cell) for cell in row if cell is not None]:
                yield "\t".join(cells)
    yield from _side_text(data)


def _pdf(data: bytes) -> Iterator[str]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    has_text = has_images = False
    for page in pypdf.PdfReader(io.BytesIO(data)).pages:
        text = page.extract_text()
        has_text = has_text or bool(text.strip())
        has_images = has_images or (not has_text and len(page.images) > 0)
        yield text
    if has_images and not has_text:
        raise UnreadableError("it holds only pictures, as a scan does; save it with a text layer")


_READERS: dict[str, Callable[[bytes], Iterator[str]]] = {
    ".docx": _docx,
    ".pptx": _pptx,
    ".xlsx": _xlsx,
    ".pdf": _pdf,
}
