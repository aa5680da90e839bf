"""Marks, flags and hidden content in attachments and embedded pictures."""

import base64
import io
import json
from urllib.parse import quote
from xml.etree import ElementTree

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import OxmlElement
from openpyxl.comments import Comment
from PIL import Image
from pypdf import PdfWriter
from pypdf.annotations import Text

from guarding import built, fake_token, staged
from office_files import MAKERS, make_pdf, saved

MARK, ASIDE = "DO NOT PUBLISH", "walrus"


def attach(canon, name, content):
    return canon.write({"a.md": f"# A\n\n[File]({name})\n", name: content})


def shipped(canon, name):
    file = canon.out / "public-kb" / "knowledge" / name
    return file.read_text("utf-8", "replace") if file.exists() else None


def photo(**tags):
    exif = Image.Exif()
    exif.update({315: ASIDE} if not tags else {305: tags["software"]})
    return saved(lambda file: Image.new("RGB", (4, 4)).save(file, "JPEG", exif=exif))


def word(change):
    made = docx.Document()
    for number in range(30):
        made.add_paragraph(f"Line {number}")
    change(made)
    return saved(made.save)


def deck(change):
    made = pptx.Presentation()
    change(made.slides.add_slide(made.slide_layouts[0]))
    return saved(made.save)


def book(change):
    made = openpyxl.Workbook()
    made.create_sheet("Second").append(["a", ASIDE])
    change(made["Second"])
    return saved(made.save)


def pdf(change):
    made = PdfWriter(io.BytesIO(make_pdf("Plain")), full=True)
    change(made)
    return saved(made.write)


def notebook(source):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": source.splitlines(True)}]})


PRIVATE = {
    **{f"top.{kind}": make(MARK) for kind, make in MAKERS.items()},
    "footer.docx": word(lambda d: d.sections[0].footer.add_paragraph(MARK)),
    "header.docx": word(lambda d: d.sections[0].header.add_paragraph("CONFIDENTIAL")),
    "title.docx": word(lambda d: setattr(d.core_properties, "title", MARK)),
    "marker.docx": word(lambda d: d.add_paragraph("<!-- public-cut -->")),
    "footer.xlsx": book(lambda s: setattr(s.oddFooter.center, "text", MARK)),
    "title.pdf": pdf(lambda p: p.add_metadata({"/Title": MARK})),
    **{f"flag.{kind}": "---\npublish: false\n---\nText\n" for kind in ("mdx", "Rmd", "txt")},
    "flag.ipynb": notebook("---\npublish: false\n---\n"),
}
PLAIN = {
    **{f"plain.{kind}": make("Plain words") for kind, make in MAKERS.items()},
    "notes.pptx": deck(lambda slide: slide.notes_slide),
    "chart.docx": word(lambda d: d.add_picture(io.BytesIO(photo(software="Plotter")))),
    "data.yml": "---\nprivate: true\n",
}
HIDING = {
    "1.docx": ("comments", word(lambda d: d.add_comment(d.paragraphs[0].runs, ASIDE))),
    "2.docx": ("tracked", word(lambda d: d.paragraphs[0]._p.append(OxmlElement("w:del")))),
    "3.docx": (
        "hidden text",
        word(lambda d: setattr(d.paragraphs[0].runs[0].font, "hidden", True)),
    ),
    "4.docx": ("pictures", word(lambda d: d.add_picture(io.BytesIO(photo())))),
    "1.pptx": ("notes", deck(lambda s: setattr(s.notes_slide.notes_text_frame, "text", ASIDE))),
    "2.pptx": ("hidden slides", deck(lambda s: s.element.set("show", "0"))),
    "1.xlsx": ("hidden sheets", book(lambda s: setattr(s, "sheet_state", "veryHidden"))),
    "2.xlsx": ("columns", book(lambda s: s.column_dimensions.group("A", "C", hidden=True))),
    "3.xlsx": ("comments", book(lambda s: setattr(s["A1"], "comment", Comment(ASIDE, "Me")))),
    "1.pdf": ("annot", pdf(lambda p: p.add_annotation(0, Text(rect=(0, 0, 9, 9), text=ASIDE)))),
}


def attach_all(canon, files):
    return canon.write({"a.md": "# A\n\n" + "".join(f"[File]({n})\n" for n in files), **files})


def test_marks_and_flags_hold_in_attachments(canon):
    result = attach_all(canon, PRIVATE | PLAIN).cut()
    (copy,) = result.findings("private-copy")
    assert copy["path"] == "knowledge/chart.docx"  # It has the text of the marked ones.
    warned = {f["path"] for f in result.json["findings"] if f != copy}
    assert {name for name in PRIVATE | PLAIN if shipped(canon, name)} == set(PLAIN)
    assert warned - {"knowledge/a.md"} == {f"knowledge/{name}" for name in PRIVATE}


def test_each_kind_of_hidden_content_is_named_and_not_quoted(canon):
    result = attach_all(canon, {name: data for name, (_, data) in HIDING.items()}).cut(code=1)
    found = {f["path"]: f["message"] for f in result.findings("hidden-content")}
    assert [
        n for n, (kind, _) in HIDING.items() if kind not in found.get(f"knowledge/{n}", "")
    ] == []
    assert ASIDE not in json.dumps(result.json)


def test_hidden_content_stays_accepted_until_it_changes(canon):
    def commented(remark, more):
        return word(lambda d: (d.add_comment(d.paragraphs[0].runs, remark), d.add_paragraph(more)))

    attach(canon.commit(), "b.docx", commented("One", "Text"))
    assert staged(canon) == built(canon) == {"hidden-content"}
    assert canon.run("accept", "b.docx", "--reason", "Read").code == 0
    canon.commit().write({"b.docx": commented("One", "Other text")})
    assert staged(canon) == built(canon) == set()
    canon.write({"b.docx": commented("Two", "Other text")})
    assert staged(canon) == built(canon) == {"hidden-content"}


def test_comments_leave_other_markdown(canon):
    text = f"# B\n\nKept <!-- {ASIDE} --> `{{/* code */}}`\n"
    files = {"b.mdx": f"{text}\n{{/* {ASIDE} */}}\n", "b.qmd": text, "b.ipynb": notebook(text)}
    files["b.html"] = text
    attach_all(canon, files).cut()
    for name in files:
        assert ASIDE not in shipped(canon, name)
        assert "Kept  `{/* code */}`" in shipped(canon, name)


def test_text_lost_to_an_open_comment_is_reported(canon):
    result = attach(canon, "b.qmd", f"# B\n\n<!-- {ASIDE}\n\nMore\n").cut()
    assert [f["path"] for f in result.findings("doubtful-comment")] == ["knowledge/b.qmd"]


def test_editor_data_leaves_an_svg(canon):
    drawing = '<text x="1" xml:space="preserve">a <![CDATA[<!-- b -->]]></text></svg>'
    svg = (
        f'<!-- {ASIDE} --><svg xmlns="http://www.w3.org/2000/svg" xmlns:s="urn:sodipodi"\n'
        f' s:docname="{ASIDE}" content="&lt;mxfile {ASIDE}>" data-name="{ASIDE}">'
        f"<s:view><s:guide/>{ASIDE}</s:view><?plantuml {ASIDE}?><style>/* {ASIDE} */</style>"
    )
    attach(canon, "b.svg", svg + drawing).cut()
    clean = shipped(canon, "b.svg")
    assert clean == f'<svg xmlns="http://www.w3.org/2000/svg"><style></style>{drawing}'
    assert ElementTree.fromstring(clean)[1].text == "a <!-- b -->"


def test_embedded_pictures_lose_their_metadata(canon):
    uri = "data:image/jpeg;base64,"
    line, wrapped = base64.b64encode(photo()).decode(), base64.encodebytes(photo()).decode()
    svg = f'<svg><!-- {ASIDE} --><image href="{uri}{wrapped.replace(chr(10), "&#10;")}"/></svg>'
    page = f'![a]({uri}{line})\n\n<img src="{uri}{wrapped}">\n\n![b](b.svg)\n'
    canon.write({"a.md": f"{page}![c](data:image/svg+xml,{quote(svg)})\n", "b.svg": svg}).cut()
    text = shipped(canon, "a.md") + shipped(canon, "b.svg")
    pictures = [base64.b64decode(p.split('"')[0].split(")")[0]) for p in text.split(uri)[1:]]
    assert [dict(Image.open(io.BytesIO(p)).getexif()) for p in pictures] == [{}] * 3
    assert ASIDE not in text


def test_a_mention_that_ships_a_file_warns_until_a_link_does(canon):
    canon.write({"a.md": "# A\n\nNever share `data/clients.csv`.\n", "data/clients.csv": "a,b\n"})
    (finding,) = canon.cut().findings("shipped-by-mention")
    assert (finding["path"], finding["line"]) == ("knowledge/a.md", 3)
    assert shipped(canon, "data/clients.csv")
    assert not canon.write({"b.md": "[Data](data/clients.csv)"}).cut().json["findings"]


@pytest.mark.parametrize(
    ("length", "end", "code"), [(15, "...", 0), (15, "…", 0), (15, ".", 1), (36, "...", 1)]
)
def test_a_sample_token_only_warns(canon, length, end, code):
    value = fake_token()[4:][:length]
    canon.write({"a.md": f'curl -H "Authorization: Bearer {value}{end}"\n'})
    assert len(canon.cut(code=code).findings("secret")) == 1
