"""Sources written for MkDocs with Material."""

import pytest

from kbpublic.site.assemble import assemble_site
from kbpublic.slice.model import PublicFile, SiteSettings, Slice
from site_checks import ParsedPage, dead_links, part
from support import Canon, copy_tree, run, shared, tree

SETTINGS = 'content = "docs"\ndialect = "mkdocs"\n'


def html(text):
    page = PublicFile("knowledge/a.md", text.encode(), ("personal",), None, "mkdocs")
    site = assemble_site(Slice(SiteSettings(), {page.path: page}), lambda _: None)
    return site.linker.body(site.tree.pages[page.path]).replace(">\n", ">")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("!!! note\n    a\n\n\n    b\nc", '-title">Note</p><p>a</p><p>b</p></div><p>c</p>'),
        ('!!! hint "A *b*"\n\n\ta', 'tip"><p class="admonition-title">A <em>b</em></p><p>a</p>'),
        ('!!! info inline end ""\n    a', '<div class="admonition info inline end"><p>a</p>'),
        ("!!! md-header\n    a", '<div class="admonition"><p'),
        ("- a\n\n    !!! bug\n\n        b\n- c", "Bug</p><p>b</p></div></li>"),
        ("!!! warning It's hot\n\n    a", "-title\">It's hot</p><p>a</p>"),
        ("A\nB\n:   c\n\n    d", "<dt>B</dt><dd><p>c</p><p>d</p>"),
        ("!!! Mind this!", "<p>!!! Mind this!</p>"),
        ("??? faq\n    a", '<details class="question"><summary>Faq</summary><p>a</p></details>'),
        ('???+ tip "T"\n    a', '<details class="tip" open=""><summary>T</summary>'),
        (
            '=== "A"\n    a\n\n=== "B"\n    b',
            'a</p></div><label><input type="radio" name="tabs-1">B',
        ),
        ('=== "A"\n    a\n===+ "B"\n    <b>b</b>', 'name="tabs-1">A</label>'),
        ('=== "A"\n    a\n\n===! "B"\n    b', 'name="tabs-2" checked>B'),
        ('=== "A"\n    === "B"\n        b\n=== "C"', 'name="tabs-1">C'),
        ("## A { #b onclick=x }", '<h2 id="b"><span id="a"></span>A<a'),
        ("## GET {id}", ">GET {id}<a"),
        ("## Café & a - b\n## Café & a - b", '<h2 id="cafe-a-b_1">'),
        ("## Обзор", '<h2 id="_1"><span id="обзор">'),
        ("a\n{: #b .md-header style=x }", '<p id="b">a</p>'),
        (
            "[a](//e.com){ .md-button .x href=javascript:x }",
            '"//e.com" class="md-button">a</a></p>',
        ),
        ("*a*{: .x } `b`{#c}", '<em>a</em> <code>b</code><span id="c"></span></p>'),
        ("A\n:   b\n\n    c", "<dl><dt>A</dt><dd><p>b</p><p>c</p></dd></dl>"),
        ('++ctrl+page-up+"<"++ C++', "<kbd>Ctrl</kbd>+<kbd>Page Up</kbd>+<kbd>&lt;</kbd> C++"),
        ('```py title="<a>.py"\nx\n```', '<span class="filename">&lt;a&gt;.py</span>'),
        ('``` { .py hl_lines="2-3" }\nx\nif\n```', '<span class="hll"><span class="k">if'),
        ('```linenums="9"\nx\ny\n```', '<span data-linenos="10 "></span>y'),
        ("`#!py x` `#!/bin/sh -e`", "<code>x</code> <code>#!/bin/sh -e</code>"),
        (
            '<div class="grid x" markdown>\n    - *a*\n</div>\n*b*',
            '"grid"><ul><li><em>a</em></li></ul></div>',
        ),
        ("<p markdown>*a*</p>", "<p><em>a</em></p>"),
        ("<details markdown>\n<summary>S</summary>\n*a*\n</details>", "</summary><p><em>a</em>"),
        ("<div>\n*a*\n</div>", "*a*"),
        (":material-check:{ .lg } :material-nonesuch:", "</svg></span> :material-nonesuch:"),
        (":fontawesome-brands-github: :smile:", "</svg></span> 😄"),
    ],
)
def test_markup(text, expected):
    assert expected in html(text)


@pytest.mark.parametrize("opening", ["!!! note", '=== "a"', "<div markdown>", "a\n: b"])
def test_deep_nesting_loses_no_text(opening):
    lines = [" " * 4 * depth + line for depth in range(100) for line in opening.split("\n")]
    text = ParsedPage(html("\n".join([*lines, " " * 400 + "core", "", "after"]))).text
    assert "core" in text
    assert "after" in text


def test_snippets_and_links_by_address(tmp_path):
    host = [
        '--8<-- "docs/parts/a.md"',
        '```py\n--8<-- "code.py:main"\n```',
        '!!! note\n\n    --8<-- "parts/lines.md:4:99"',
        "--8<--\nparts/lines.md:mid\nparts/lines.md:below\nhush.md\n--8<--",
        '--8<-- "../outside-hush.md"\n--8<-- "TOP-hush.md"\n--8<-- "https://e.com/hush.md"',
        ';--8<-- "escaped.md"',
        '<a href="../../parts/a#x">there</a> <img src="../../pic.svg" alt="pic">',
    ]
    files = {
        "guide/host.md": "\n\n".join(host),
        "parts/a.md": '---\nkey: 1\n---\n## X\n\n[Alpha](lines.md)\n\n--8<-- "guide/host.md"\n',
        "parts/lines.md": "one\n<!-- hush\n-->\nfour\n<!-- --8<-- [start:mid] -->\nsix\n"
        "<!-- --8<-- [end:mid] -->\neight\n<!-- public-cut -->\n--8<-- [start:below]\nhush\n",
        "code.py": "import os\n# --8<-- [start:main]\nmain()\n# --8<-- [end:main]\n",
        "hush.md": "DO NOT PUBLISH\n",
        "pic.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>",
    }
    canon = Canon(tmp_path / "project", {f"/docs/{name}": text for name, text in files.items()})
    canon.write(
        {"/public-kb.toml": SETTINGS, "/TOP-hush.md": "hush", "/../outside-hush.md": "hush"}
    )
    result = canon.build()

    page = part(canon.out / "site", "guide/host", '<h2 id="x">', "</article>")
    assert page.text == 'X Alpha main() Note four six eight six --8<-- "escaped.md" there'
    assert {"../../parts/lines/", "../../parts/a/#x", "../../pic.svg"} <= set(page.links)
    assert b"hush" not in canon.public_bytes()
    assert len(result.findings("broken-link")) == 5


def test_a_real_project_builds_whole(tmp_path):
    project = tmp_path / "ty"
    copy_tree(shared("corpora/mkdocs-ty"), project)
    (project / "public-kb.toml").write_text(SETTINGS)
    result = run("build", "--canon", project, "--out", tmp_path / "out", "--json")
    assert result.code == 0, result.text
    site, sources = tree(tmp_path / "out/site"), tree(project / "docs")

    pages = [name.removesuffix(".md") for name in sources if name.endswith(".md")]
    pictures = [name for name in sources if "screenshots/" in name or "benchmark" in name]
    assert (len(pages), len(pictures)) == (21, 15)
    assert dead_links(tmp_path / "out/site") == []
    shown = b"".join(content for name, content in site.items() if name.endswith(".html"))
    assert [name for name in pictures if name not in site or name.encode() not in shown] == []
    for page in pages:
        text = part(
            tmp_path / "out/site", page.removesuffix("index"), "<article", "</article>"
        ).text
        raw = ("!!! ", '=== "', "```", "{ width", "markdown=", "![", "++ctrl", "[not published]")
        assert [sign for sign in raw if sign in text] == [], page
