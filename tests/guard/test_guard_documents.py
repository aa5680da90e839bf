"""The guard on docx, pptx, xlsx and pdf files."""

import io
import json
import sys
import textwrap

import docx
import openpyxl
import pptx
import pypdf
import pytest
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from guarding import HOME, blocked, built, commit, fake_token, install, staged
from support import prose

# A PDF's built-in fonts have no Cyrillic.
LATIN = str.maketrans("бвдклмнпрстаеиоу", "bvdklmnprstaeiou")
PLAN = prose("plan", 80).translate(LATIN)
KINDS = ("docx", "pptx", "xlsx", "pdf")


def document(kind, text):
    lines, file = textwrap.wrap(text), io.BytesIO()
    if kind == "docx":
        made = docx.Document()
        for line in lines:
            made.add_paragraph(line)
    elif kind == "pptx":
        made = pptx.Presentation()
        made.slides.add_slide(made.slide_layouts[1]).placeholders[1].text = "\n".join(lines)
    elif kind == "xlsx":
        made = openpyxl.Workbook()
        for line in lines:
            made.active.append([line])
    else:
        pdf_of(lines).write(file)
        return file.getvalue()
    made.save(file)
    return file.getvalue()


def pdf_of(lines):
    def dictionary(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(600, 800)
    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
    shown = " ".join(f"<{line.encode().hex()}> Tj T*" for line in lines)
    content = ContentStream(None, writer)
    content.set_data(f"BT /F 10 Tf 12 TL 20 780 Td {shown} ET".encode())
    page.replace_contents(content)
    return writer


def attached(name, content):
    return {"a.md": f"[Attachment]({name})\n", name: content}


def unread(result):
    return {f"{f['root']}:{f['path']}" for f in result.findings("not-compared")}


def hide_the_readers(patch):
    for library in ("docx", "pptx", "openpyxl", "pypdf"):
        patch.setitem(sys.modules, library, None)


@pytest.fixture
def mount(canon, org):
    canon.commit()
    return "--root", f"org={org.path}"


@pytest.mark.parametrize("kind", KINDS)
def test_text_from_the_organisations_document(canon, org, mount, kind):
    org.write({f"work/plan.{kind}": document(kind, PLAN)})
    canon.write({"a.md": f"# Mine\n\n{PLAN[:350]}\n"})
    assert staged(canon, *mount) == built(canon, *mount) == {"org-copy"}


@pytest.mark.parametrize("kind", KINDS)
def test_what_a_shipped_document_holds(canon, org, mount, kind):
    org.write({"work/plan.md": PLAN})
    canon.write({"public-kb.toml": 'deny_terms = ["Falcon"]'})
    canon.write(attached(f"b.{kind}", document(kind, f"{PLAN} {fake_token()} {HOME} Falcon")))
    assert staged(canon, *mount) == {"org-copy", "secret", "deny-term", "machine-path"}
    result = canon.cut(*mount, code=1)
    assert {(f["path"], f["line"]) for f in result.json["findings"]} == {
        (f"knowledge/b.{kind}", None)
    }
    assert "80 words of its text" in result.findings("org-copy")[0]["message"]
    assert result.findings("deny-term")[0]["message"].startswith("It holds")
    assert fake_token() not in json.dumps(result.json)
    assert canon.run("accept", f"b.{kind}", "--reason", "Cleared", *mount).code == 0
    assert staged(canon, *mount) == set()
    assert not canon.cut(*mount).json["findings"]


def test_a_commit_of_a_document_that_does_not_ship(canon, org, mount):
    install(canon, *mount)
    org.write({"work/plan.md": PLAN})
    assert blocked(commit(canon.write({"personal/b.docx": document("docx", PLAN)})), "org-copy")
    assert commit(canon.write({"personal/b.docx": document("docx", fake_token())})).code == 0


def test_exports_of_a_page_do_not_make_it_boilerplate(canon, org, mount):
    org.write({f"work/plan.{kind}": document(kind, PLAN) for kind in KINDS})
    org.write({"work/plan.md": PLAN})
    assert staged(canon.write({"a.md": PLAN}), *mount) == {"org-copy"}


def test_the_owner_edits_a_seeded_document(canon, org, mount):
    files = attached("b.docx", document("docx", PLAN))
    org.write(files)
    canon.write(files).commit().write({"b.docx": document("docx", f"{PLAN} One more thought.")})
    assert staged(canon, *mount) == built(canon, *mount) == set()


def test_text_from_a_personal_document(canon):
    canon.write({"personal/diary.docx": document("docx", PLAN)}).commit()
    assert staged(canon.write({"a.md": PLAN})) == {"private-copy"}


def test_a_ligature_hides_no_word(canon, org, mount):
    text = PLAN.replace("a", "fi").replace("o", "fl")
    org.write({"work/plan.docx": document("docx", text.replace("fi", "ﬁ").replace("fl", "ﬂ"))})
    assert staged(canon.write({"a.md": text}), *mount) == {"org-copy"}


def test_without_a_library_and_after_installing_it(canon, org, mount, monkeypatch):
    org.write({"work/plan.docx": document("docx", PLAN)})
    canon.write({"personal/c.pptx": document("pptx", "Mine.")}).commit()
    canon.write({"c.md": PLAN, **attached("b.pdf", document("pdf", fake_token()))}).git("add", "-A")
    with monkeypatch.context() as patch:
        hide_the_readers(patch)
        for result in (canon.cut(*mount), canon.run("check", "--staged", *mount)):
            assert unread(result) == {
                "org:knowledge/work/plan.docx",
                "personal:knowledge/b.pdf",
                "personal:knowledge/personal/c.pptx",
            }
            assert all("install kbpublic" in f["message"] for f in result.findings("not-compared"))
    assert staged(canon, *mount) == built(canon, *mount) == {"org-copy", "secret"}
    assert not unread(canon.cut(*mount, code=1))


@pytest.mark.parametrize("text", ["", PLAN], ids=["scan", "text"])
def test_an_equal_document_is_a_copy_with_or_without_a_library(
    canon, org, mount, monkeypatch, text
):
    org.write({"work/plan.pdf": (pdf := document("pdf", text))})
    canon.write(attached("b.pdf", pdf))
    with monkeypatch.context() as patch:
        hide_the_readers(patch)
        assert staged(canon, *mount) == {"org-copy"}
    assert canon.run("accept", "b.pdf", "--reason", "Cleared", *mount).code == 0
    hide_the_readers(monkeypatch)
    assert not canon.cut(*mount).findings("stale-accept")


def test_damaged_documents_are_named_every_time(canon, org, mount):
    org.write({"work/plan.docx": document("docx", PLAN)[:900], "work/~$plan.docx": b"\5Owner"})
    canon.write(attached("b.pdf", b"%PDF-1.7 and no more")).git("add", "-A")
    for result in (canon.cut(*mount), canon.cut(*mount), canon.run("check", "--staged", *mount)):
        assert unread(result) == {"org:knowledge/work/plan.docx", "personal:knowledge/b.pdf"}
    canon.cut(*mount, "--strict", code=1)
