"""One vault with every kind of link, embed and markup, built once."""

import re

import pytest

from site_checks import ParsedPage, dead_links, part
from support import Canon, copy_tree, shared

SETTINGS = {"public-kb.toml": 'dialect = "obsidian"\n'}
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg"/>'
WITHHELD = "---\npublish: false\naliases: [Cover name]\n---\n# Hidden title\n\nHidden words.\n"
GUIDE = """---
aliases:
  - Manual
---
Opening of the guide. ^first

## Setup: why & how?

Setup words, with [[Twin]] and ![[pic.svg]].[^1] %% A hidden aside. %%

### Notes

Notes of the setup.

```mermaid
graph TD
```

## Use

### Notes

- One item
- Other item ^item
  - Its child

| Cell |
|---|
| In a table |
^table

> A quotation

^quote

![[pic.svg]]^pic

## About [[Twin|the twin]]

[^1]: A footnote. ![[Top]]

<!-- public-cut -->

## Hidden heading

Hidden words. ^below
"""
LINKS = {
    "[[guide]]": "[guide](../lib/Guide.md)",
    "[[Guide.md|the *label*]]": "[the *label*](../lib/Guide.md)",
    "[[Manual]]": "[Manual](../lib/Guide.md)",
    "[[Guide#Setup why how]]": "[Guide > Setup why how](../lib/Guide.md#setup-why--how)",
    "[[Guide#Use#Notes|x]]": "[x](../lib/Guide.md#notes-1)",
    "[[Guide#About Twin the twin|x]]": "[x](../lib/Guide.md#about-the-twin)",
    "[[Guide#^first]]": "[Guide](../lib/Guide.md#%5Efirst)",
    "[[Guide#^pic]]": "[Guide](../lib/Guide.md#%5Epic)",
    "$M = [[a, b]]$": "$M = [[a, b]]$",
    "[[#Own]]": "[Own](links.md#own)",
    "[[Twin]]": "[Twin](Twin.md)",
    "[[lib/Twin]]": "[lib/Twin](../lib/Twin.md)",
    "[[Top]]": "[Top](../Top.md)",
    "[[./Top]]": "[./Top](Top.md)",
    "[[v1.2 (old)]]": "[v1.2 (old)](../v1.2%20%28old%29.md)",
    "![[pic.svg#icon|Alt|100x145]]": r"![Alt\|100x145](../files/pic.svg)",
    r"[[Top\|in a cell]]": "[in a cell](../Top.md)",
    '[a](Guide#Use "t")': '[a](../lib/Guide.md#use "t")',
    "![a|100](pic.svg)": "![a|100](../files/pic.svg)",
    "[a](Top.md)": "[a](Top.md)",
    "[[1]](https://example.com/)": "[[1]](https://example.com/)",
    r"`[[Top]]` \[\[Top]]": r"`[[Top]]` \[\[Top]]",
    "<div>[[Top]]</div>": '<div><a href="../Top.md">Top</a></div>',
    "[[Plan]]": "[not published]",
    "[[docs/Plan|Plan]]": "[not published]",
    "[[Plan|our aims]]": "our aims",
    "[aims](Plan)": "aims",
    "![[Plan]]": "[not published]",
    "[[Cover name]]": "[not published]",
    "[[Nowhere]]": "[not published]",
    "[[Guide#Hidden heading]]": "[not published]",
    "![[Guide#^below]]": "[not published]",
    "![[scan.svg|100]]": "[not published]",
    "![[scan.svg|A scan|100]]": "A scan",
    "![[Board.canvas]]": "[not published]",
}
MARKUP = """## First section

> [!tip] A *title*
> | Cell |
> |---|

> [!FAQ]- Folded
> > [!my-own]+
lazy words

==Marked **well**== and a == b, ~one~
next line^[Said aside.] #topic/sub, #2024, a#b, \\#plain, `#code`

- [?] A task

![[pic.svg|100x145]] ![[paper.pdf#page=3]] ![[talk.mp3]] ![[film.mp4|300]]
"""
VAULT = {
    **SETTINGS,
    "lib/Guide.md": GUIDE,
    "docs/links.md": "# Own\n\n" + "\n\n".join(LINKS) + "\n",
    "docs/Plan.md": WITHHELD,
    **dict.fromkeys(("a/Plan.md", "docs/Twin.md", "lib/Twin.md", "Top.md", "docs/Top.md"), "Hi.\n"),
    "v1.2 (old).md": '---\nup: [[Top]]\nsee: "[[Top]], [[Cover name]]"\nscan: "[[id.svg]]"\n---\n',
    **dict.fromkeys(("files/pic.svg", "files/id.svg", "personal/scan.svg"), PICTURE),
    "files/paper.pdf": b"%PDF-1.4\n\0",
    **dict.fromkeys(("files/talk.mp3", "files/film.mp4"), b"\0\1"),
    "Board.canvas": '{"nodes": [{"text": "Hidden words."}]}',
    "markup.md": MARKUP,
    "deep/er/section.md": "Before ![[Guide#Setup why how]] after\n",
    "whole.md": "![[Guide]]\n\n![[Guide]]\n",
    "blocks.md": "".join(f"![[Guide#^{name}]]\n" for name in ("first", "item", "table", "quote")),
    "ping.md": "Ping words.\n\n![[pong]]\n",
    "pong.md": "Pong words.\n\n![[ping]]\n",
    "bomb.md": "".join(f"## H{n}\n\n" + f"![[#H{n + 1}]]\n" * 9 + "\n" for n in range(12)),
    "adr/001-old.md": '---\nstatus: superseded\nsuperseded_by: "[[New way]]"\n---\n# Old\n',
    "adr/002-new.md": "---\naliases: New way\n---\n# New\n\nStatus: accepted\n",
}


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    canon = Canon(tmp_path_factory.mktemp("obsidian") / "vault", VAULT)
    canon.result = canon.build()
    return canon


def html_of(canon, place, top="knowledge"):
    page = (canon.out / "site" / top / place / "index.html").read_text(encoding="utf-8")
    return page.partition("<article")[2].partition("</article>")[0]


def test_links_resolve_as_in_obsidian_and_name_nothing_withheld(vault):
    written = vault.slice()["docs/links.md"].decode().strip().split("\n\n")[1:]
    assert dict(zip(LINKS, written, strict=True)) == LINKS
    assert b"Hidden" not in vault.public_bytes()
    assert dead_links(vault.out / "site") == []


def test_a_dropped_link_is_reported_at_its_own_line(vault):
    lines = [f["line"] for f in vault.result.findings("private-reference") if "links" in f["path"]]
    assert min(lines) == 3 + 2 * list(LINKS).index("[[Plan]]")


def test_properties_stay_yaml_and_ship_no_file(vault):
    assert vault.slice()["v1.2 (old).md"].decode().split("\n")[1:4] == [
        'up: "[Top](Top.md)"',
        'see: "[Top](Top.md), [not published]"',
        'scan: "[not published]"',
    ]
    assert "files/id.svg" not in vault.slice()


def test_an_embedded_section_keeps_its_own_links_and_pictures(vault):
    page = ParsedPage(html_of(vault, "deep/er/section"))
    assert re.search("Before.*Setup words.*Notes of the setup.*after", page.text)
    assert "One item" not in page.text
    assert {"lib/Twin/", "files/pic.svg"} <= {
        link.partition("knowledge/")[2] for link in page.links
    }
    assert "diagrams.js" in (vault.out / "site/knowledge/deep/er/section/index.html").read_text(
        "utf-8"
    )


def test_embedded_blocks_and_notes_show_no_id_and_repeat_no_anchor(vault):
    text = ParsedPage(html_of(vault, "blocks")).text
    assert re.search("Opening of the guide.*Other item.*Its child.*In a table.*A quotation", text)
    assert not re.search(r"\^|One item|Setup", text)
    whole = html_of(vault, "whole")
    assert whole.count("A footnote.") == 2
    assert 'id="use"' not in whole


def test_cycles_and_blow_ups_end(vault):
    text = html_of(vault, "ping")
    assert (text.count("Ping words."), text.count("Pong words.")) == (1, 1)
    assert len(html_of(vault, "bomb")) < 2_000_000


@pytest.mark.parametrize(
    "expected",
    [
        '<div class="admonition tip"><p class="admonition-title">A <em>title</em></p>\n<table>',
        '<details class="question"><summary>Folded</summary>',
        '<details class="note" open=""><summary>My own</summary>\n<p>lazy words</p>\n</details>',
        "<mark>Marked <strong>well</strong></mark> and a == b, ~one~<br>",
        "<p>Said aside.",
        '<span class="kb-tag">#topic/sub</span></a>, #2024, a#b, #plain, <code>#code</code>',
        "checked> A task",
        'width="100" height="145">',
        '<object data="../../knowledge/files/paper.pdf#page=3"',
        '<audio src="../../knowledge/files/talk.mp3"',
        'width="300"></video>',
        ">markup</h1>",
    ],
)
def test_markup(vault, expected):
    assert expected in html_of(vault, "markup")


def test_links_and_tags_feed_backlinks_tag_pages_and_decision_records(vault):
    site = vault.out / "site"
    assert (
        "../../../knowledge/whole/"
        in part(site, "knowledge/lib/Guide", 'class="kb-backlinks', "</article>").links
    )
    assert "topic/sub" in html_of(vault, "tags", top="")
    records = vault.run("adr").json["records"]
    assert "002-new.md" in str(records[0]["superseded_by"])


def test_the_real_vault_has_every_page_and_picture_and_no_raw_syntax(tmp_path):
    canon = Canon(tmp_path / "vault", {"/public-kb.toml": 'content = "."\ndialect = "obsidian"\n'})
    copy_tree(shared("corpora/vault"), canon.path)
    canon.build()
    pages = [name for name in canon.slice() if name.endswith(".md")]
    assert len(pages) == len(list(canon.path.rglob("*.md")))
    assert dead_links(canon.out / "site") == []
    raw, pictures = [], set()
    for file in (canon.out / "site").rglob("index.html"):
        html = re.sub(r"<(code|head|script)\b.*?</\1>", "", file.read_text("utf-8"), flags=re.S)
        raw += re.findall(r"\[\[.{0,20}|\[!\w+\]|==\w.*?==|\s\^[\w-]+<|\]\(.{0,20}", html)
        pictures.update(re.findall(r'(?:src|href)="[^"]*Attachments/([^"]+)', html))
    # The vault escapes these three.
    assert sorted(found[:7] for found in raw) == ["[[Three", "[[Wikil", "[[doubl"]
    assert len(pictures) == sum(name.startswith("Attachments/") for name in canon.slice()) > 100
