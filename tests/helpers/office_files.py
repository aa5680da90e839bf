"""Documents as their own libraries write them, each with one given text."""

import io

import docx
import openpyxl
import pptx
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def make_docx(text):
    document = docx.Document()
    document.add_paragraph(text)
    return saved(document.save)


def make_pptx(text):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = text
    return saved(deck.save)


def make_xlsx(text):
    book = openpyxl.Workbook()
    book.active["B2"] = text
    return saved(book.save)


def make_pdf(text, password=None):
    """ASCII text only: the font is one that every reader has built in."""
    writer = PdfWriter()
    page = writer.add_blank_page(600, 200)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = _dictionary({"/F1": _dictionary({k: NameObject(v) for k, v in font.items()})})
    page[NameObject("/Resources")] = _dictionary({"/Font": fonts})
    content = DecodedStreamObject()
    content.set_data(f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET".encode("ascii"))
    page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    return saved(writer.write)


def _dictionary(items):
    return DictionaryObject({NameObject(key): value for key, value in items.items()})


MAKERS = {"docx": make_docx, "pptx": make_pptx, "xlsx": make_xlsx, "pdf": make_pdf}
