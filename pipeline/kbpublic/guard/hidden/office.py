"""What docx, pptx and xlsx files hide, each as its kind and its content."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from kbpublic.base.document_labels import paragraphs
from kbpublic.base.documents import package
from kbpublic.base.regex import regex
from kbpublic.guard.hidden.pictures import picture_metadata

Found = Iterator[tuple[str, str]]

_COMMENTS = regex(r"\w+/(?:threadedC|c)omments[^.]*\.xml")
_TRACKED = regex(r"ins|del|moveFrom|moveTo|cellIns|cellDel|\w+PrChange")
_HIDDEN_CELLS = regex(rb"""hidden=["'](?:1|true)|state=["'](?:veryH|h)idden""")
_OFF = ("0", "false", "off")
_NOT_NOTES = ("sldNum", "sldImg", "hdr", "ftr", "dt")


def hidden_in_office(data: bytes) -> Found:
    with zipfile.ZipFile(package(data)) as archive:
        names = archive.namelist()
        styles = archive.read("word/styles.xml") if "word/styles.xml" in names else b""
        hidden_styles = _hidden_styles(fromstring(styles)) if b"vanish" in styles else set()
        hides_cells = False
        for name in names:
            part = archive.read(name)
            if "media/" in name:
                yield from picture_metadata(part)
            elif _COMMENTS.fullmatch(name):
                for node in fromstring(part).iter():
                    if _name(node) in ("comment", "cm", "threadedComment"):
                        yield "comments", _text(node)
            elif re.fullmatch(r"word/(?!styles|numbering|settings)[^/]+\.xml", name):
                yield from _in_word(fromstring(part), hidden_styles)
            elif re.fullmatch(r"ppt/slides/[^/]+\.xml", name):
                yield from _in_slide(fromstring(part))
            elif re.fullmatch(r"ppt/notesSlides/[^/]+\.xml", name):
                yield from _in_notes(fromstring(part))
            elif name.startswith("xl/revisions/revisionLog"):
                yield "tracked changes", _text(fromstring(part))
            elif name.startswith(("xl/workbook", "xl/worksheets/")):
                hides_cells = hides_cells or bool(_HIDDEN_CELLS.search(part))
    if hides_cells:
        yield from _in_workbook(data)


def _name(node: Element) -> str:
    return node.tag.rpartition("}")[2]


def _text(node: Element) -> str:
    return "".join(node.itertext())


def _attribute(node: Element | None, name: str) -> str:
    attributes = () if node is None else node.items()
    return next((value for key, value in attributes if key.endswith(f"}}{name}")), "")


def _vanishes(node: Element) -> bool | None:
    """None where a run or a style leaves it to the style that it is based on."""
    switch = node.find("{*}rPr/{*}vanish")
    return None if switch is None else _attribute(switch, "val") not in _OFF


def _hidden_styles(root: Element) -> set[str]:
    styles = {_attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
    hidden = {name for name, style in styles.items() if _vanishes(style)}
    while heirs := {
        name
        for name, style in styles.items()
        if _vanishes(style) is None and _attribute(style.find("{*}basedOn"), "val") in hidden
    }.difference(hidden):
        hidden |= heirs
    return hidden


def _in_word(root: Element, hidden_styles: set[str]) -> Found:
    for node in root.iter():
        if _TRACKED.fullmatch(_name(node)):
            yield "tracked changes", f"{_name(node)} {_text(node)}"
    for paragraph in root.iterfind(".//{*}p"):
        around = _attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        hidden: list[str] = []
        for run in paragraph.iterfind(".//{*}r"):
            styles = {around, _attribute(run.find("{*}rPr/{*}rStyle"), "val")}
            if _vanishes(run) or (_vanishes(run) is None and styles & hidden_styles):
                hidden += map(_text, run.iterfind("{*}t"))
        yield "hidden text", "".join(hidden)


def _in_slide(slide: Element) -> Found:
    if slide.get("show") in _OFF:
        yield "hidden slides", "\n".join(["slide", *paragraphs(slide)])
    for shape in slide.iterfind(".//{*}cNvPr[@hidden]/../.."):
        if shape[0][0].get("hidden") not in _OFF:
            yield "hidden text", "\n".join(paragraphs(shape))


def _in_notes(page: Element) -> Found:
    for shape in page.iterfind(".//{*}sp"):
        holder = shape.find(".//{*}ph")
        if holder is None or holder.get("type") not in _NOT_NOTES:
            yield "speaker notes", "\n".join(paragraphs(shape))


def _in_workbook(data: bytes) -> Found:
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(data)).worksheets:
        rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
        columns = [(c.min or 0, c.max or 0) for c in sheet.column_dimensions.values() if c.hidden]
        if sheet.sheet_state != "visible":
            yield "hidden sheets", sheet.title
        # `iter_rows` would make every cell up to the last one that has a format.
        for (row, column), cell in sheet._cells.items():
            if cell.value is None:
                continue
            value = str(getattr(cell.value, "text", cell.value))
            if sheet.sheet_state != "visible":
                yield "hidden sheets", value
            elif row in rows or any(first <= column <= last for first, last in columns):
                yield "hidden rows or columns", value
