"""docx, pptx, xlsx and pdf in the owner's search and in the MCP server."""

import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import OxmlElement
from openpyxl.comments import Comment
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from kbpublic.base import limits
from mcp_client import agent_of, kbpublic_without
from office_files import MAKERS, make_docx, make_pdf, saved
from support import spawn

WORDS = {"docx": "walrus", "pptx": "narwhal", "xlsx": "beluga", "pdf": "manatee"}


@pytest.fixture
def office(canon):
    return canon.write(
        {f"files/a.{kind}": make(f"The {WORDS[kind]} report") for kind, make in MAKERS.items()}
    )


def found(canon, query):
    result = canon.run("search", query)
    assert result.code == 0, result.text
    return [each["path"] for each in result.json["results"] if each["score"] == 1]


def test_each_kind_is_searched_and_read(office):
    with agent_of("--canon", office.path) as agent:
        for kind, word in WORDS.items():
            assert found(office, word) == [f"knowledge/files/a.{kind}"]
            answer = agent.call("search_project_knowledge", project_id="personal", query=word)
            (cited,) = (result["source"] for result in answer["results"])
            opened = agent.call("read_knowledge_file", file_path=cited["url"])
            assert f"The {word} report" in opened["content"]
            assert opened["source"]["revision"] == cited["revision"]
            (block,) = agent.call("route_context", query=word)["blocks"]
            assert f"The {word} report" in block["text"]


def test_without_a_library_the_files_are_named_and_read_once_it_is_there(office):
    bare = kbpublic_without("docx", "pptx", "openpyxl", "pypdf")
    names = sorted(f"knowledge/files/a.{kind}" for kind in MAKERS)
    result = spawn(*bare, "search", "--canon", office.path, "--json", "walrus")
    assert (result.code, result.json["results"]) == (0, [])
    assert all(f"{name}: a library that reads it is missing" in result.err for name in names)

    with agent_of("--canon", office.path, command=bare) as agent:
        answer = agent.call("search_project_knowledge", project_id="personal", query="public")
        assert answer["returned"] == 1
        assert sorted(file["path"] for file in answer["unread"]) == names
        routed = agent.call("route_context", query="walrus")
        assert sorted(file["path"] for file in routed["unread"]) == names
        error = agent.error("read_knowledge_file", file_path="files/a.pdf")
        assert error["code"] == "UNREADABLE"
        assert "install kbpublic" in error["message"]
    assert found(office, "walrus") == ["knowledge/files/a.docx"]


def test_word_text_outside_plain_paragraphs_is_found(canon):
    document = docx.Document()
    split = document.add_paragraph("Инвен")
    split.add_run("таризация").bold = True
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "leftcell", "rightcell"
    document.sections[0].footer.paragraphs[0].text = "footnoted"
    document.add_comment(split.runs, "remarked")
    document.add_paragraph("before\tafter")
    hyphenated = document.add_paragraph("north")
    hyphenated.add_run().element.append(OxmlElement("w:noBreakHyphen"))
    hyphenated.add_run("west")
    canon.write({"Отчёт.DOCX": saved(document.save)})
    for word in (
        "инвентаризации",
        "leftcell",
        "rightcell",
        "footnoted",
        "remarked",
        "after",
        "west",
    ):
        assert found(canon, word) == ["knowledge/Отчёт.DOCX"], word


def test_slide_text_outside_plain_shapes_is_found(canon):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text_frame.paragraphs[0].text = "upper\vlower"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "grouped"
    slide.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "tabled"
    slide.notes_slide.notes_text_frame.text = "whispered"
    chart = CategoryChartData()
    chart.categories = ["charted"]
    chart.add_series("sales", [1])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, chart)
    canon.write({"deck.pptx": saved(deck.save)})
    for word in ("lower", "grouped", "tabled", "whispered", "charted"):
        assert found(canon, word) == ["knowledge/deck.pptx"], word


def test_every_sheet_and_comment_is_found(canon):
    book = openpyxl.Workbook()
    book.active.append(["смета", 40417])
    book.active["A1"].comment = Comment("remarked", "someone")
    hidden = book.create_sheet("reserve")
    hidden.sheet_state = "hidden"
    hidden["ZZ5000"] = "faraway"
    canon.write({"book.xlsx": saved(book.save)})
    for word in ("сметы", "40417", "remarked", "reserve", "faraway"):
        assert found(canon, word) == ["knowledge/book.xlsx"], word


def test_a_document_that_cannot_be_read_is_named_and_stops_nothing(canon):
    swollen = io.BytesIO()
    with zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(limits.ATTACHMENT_BYTES + 1))
    scan = saved(lambda stream: Image.new("RGB", (9, 9)).save(stream, "PDF"))
    bad = {
        **{f"empty.{kind}": (b"", "damaged") for kind in MAKERS},
        "cut-short.docx": (make_docx("text")[:3000], "damaged"),
        "locked.pdf": (make_pdf("text", "pw"), "password"),
        "scan.pdf": (scan, "only pictures"),
        "swollen.docx": (swollen.getvalue(), "limit of 100 MB"),
    }
    canon.write({name: content for name, (content, _) in bad.items()})
    canon.write({"no-printing.pdf": make_pdf("opens freely", ""), "~$open.docx": b"Word's lock"})
    result = canon.run("search", "freely")
    assert [each["path"] for each in result.json["results"]] == ["knowledge/no-printing.pdf"]
    reasons = {file["path"]: file["reason"] for file in result.json["unread"]}
    assert reasons.keys() == {f"knowledge/{name}" for name in bad}
    assert all(why in reasons[f"knowledge/{name}"] for name, (_, why) in bad.items())
    assert all(line.startswith("Not searched: ") for line in result.err.splitlines())
