"""Single pages, from Markdown to the HTML of their article."""

import pickle

import pytest

from kbpublic.site.assemble import assemble_site
from kbpublic.site.attachments import as_picture
from kbpublic.site.render import render_page
from kbpublic.slice.model import PublicFile, SiteSettings, Slice
from site_checks import ParsedPage
from support import run


def assemble(pages, **settings):
    files = {path: PublicFile(path, text.encode(), ("personal",)) for path, text in pages.items()}
    return assemble_site(Slice(SiteSettings(**settings), files), lambda _: None)


def html(text):
    site = assemble({"knowledge/a.md": text}, language="en")
    return site.linker.body(site.tree.pages["knowledge/a.md"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [x] done", '<input aria-label="Done" type="checkbox" disabled checked> done'),
        ("- [x] <b>done</b>", '<input aria-label="Done" type="checkbox" disabled="" checked="">'),
        ("3. three", '<ol start="3">'),
        ("a | b\n-|-:\n1 | 2", '<td align="right">2</td>'),
        ("> [!WARNING]\n> Hot", '<p class="admonition-title">Warning</p>'),
        ("a[^n]\n\n[^n]: note", '<li id="fn:1"><p>note <a href="#fnref:1:1">'),
        ("```python\nimport os\n```", '<span class="kn">import</span>'),
        ("```nonesuch\n<a>\n```", "<code>&lt;a&gt;\n</code>"),
        ("See https://example.com/a.", '<a href="https://example.com/a">'),
        ("See www.example.com/a, then", '<a href="http://www.example.com/a">'),
        ("me@example.com", '<a href="mailto:me@example.com">'),
        ("README.md, foo.py, example.com @", "<p>README.md, foo.py, example.com @</p>"),
        ("<kbd>K</kbd><br/>", "<kbd>K</kbd><br>"),
        ("<details>\n<summary>S</summary>\n\n*in*\n\n</details>", "<em>in</em></p>\n</details>"),
        ("<title>\n**bold**", "&lt;title&gt;\n<strong>bold</strong>"),
        ("<script>\n\n## Next", '<h2 id="next">'),
        ("FROM <table> or <b>, not </div>", "FROM &lt;table&gt; or &lt;b&gt;, not &lt;/div&gt;"),
        ("<li><table><div><li>", "<li><div></div></li><li></li>"),
        ("<div onclick=x style=y class=md-header>a", "<div>a</div>"),
        ("<img src=x onerror=y alt='<alt>'>", "&lt;alt&gt;"),
        ("<a href='https://e.com/?a&copy=1'>a", '<a href="https://e.com/?a&amp;copy=1">a</a>'),
        ("<a id='Якорь'></a>[up](#якорь)", '<a href="#%D0%AF%D0%BA%D0%BE%D1%80%D1%8C">'),
        ("# A\n# A\n[second](#a-1)", '<a href="#a-1">second'),
        ("<b>\ufdd00\ufdd0</b> <http://e.com/%EF%B7%90>", "<b>\ufffd0\ufffd</b>"),
    ],
)
def test_markdown_reads_as_on_github(text, expected):
    assert expected in html(text)


def test_kept_comments_stay_out():
    page = html(
        "<!-- section:kept -->\n# A <!-- markdownlint-kept -->\n<!-- kb_card\n\nkept: 1\n-->\n"
        "<div><!-- /section:kept --></div>\n\n![a <!-- section:kept -->](x.png) `<!-- code -->`"
    )
    assert "kept" not in page
    assert "&lt;!-- code --&gt;" in page


@pytest.mark.parametrize(
    "opening", ["> ", "- ", "[", "![", "*a ", "<div>", "<b>", "<!--", "<a href=", "<table><td>"]
)
def test_deep_nesting_loses_no_text(opening):
    text = ParsedPage(html(opening * 2000 + "core\n\nafter\n")).text
    assert "core" in text
    assert "after" in text


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: 012\n---\n# Heading", "012"),
        ("---\ntitle: [a]\n---\n# The `code` *way*", "The code way"),
        ("## Only top\n### Below", "Only top"),
        ("## One\n## Two", "file-name"),
        ("", "file-name"),
    ],
)
def test_titles(text, title):
    document = render_page("knowledge/file-name.md", text)
    assert document.title == title
    assert pickle.loads(pickle.dumps(document)) == document


def test_names_that_a_file_system_would_confuse_get_their_own_urls():
    names = ["a.md", "A.md", "a..md", "b?.md", "README.md", "readme.md", "index.html.md"]
    site = assemble({f"knowledge/{name}": "" for name in [*names, "x.js", "x.js.txt"]})
    assert len({place.lower() for place in site.places.values()}) == len(names) + 2
    assert site.places["knowledge/x.js.txt"] == "knowledge/x.js.txt"
    assert site.tree.pages["knowledge/b?.md"].url == "knowledge/b%3F/"
    assert [finding.rule for finding in site.findings] == ["url-clash"] * 4


def test_the_sidebar_does_not_grow_with_the_site():
    def longest(count):
        paths = [f"knowledge/{n:04}/a.md" for n in range(count)]
        paths += [f"knowledge/0000/{n:04}.md" for n in range(count)]
        site = assemble(dict.fromkeys(paths, ""))
        return max(site.navigation.sidebar(node).count("<a") for node in site.tree.nodes())

    assert longest(50) == longest(1000) < 50


def test_settings_have_defaults_and_bad_ones_are_ignored():
    assert assemble({"README.md": "Заметки про `kb-public`"}).settings.language == "ru"
    site = assemble({"README.md": "Notes"}, repo_url="javascript:x", url="https://example.com/kb")
    assert (site.settings.language, site.settings.repo_url) == ("en", "")
    assert site.settings.url == "https://example.com/kb/"
    assert [finding.rule for finding in site.findings] == ["site-setting"]


@pytest.mark.parametrize(
    ("key", "value", "is_valid"),
    [
        ("url", "http://[::1]:8000/kb", True),
        ("url", "https://[your-host]/kb", False),
        ("url", "/kb", False),
        ("repo_url", "HTTPS://example.com?repo=kb", True),
        ("repo_url", "https://me@example.com/kb", False),
        ("mermaid_url", "/assets/mermaid.js", True),
        ("mermaid_url", "example.com/mermaid.js", False),
        ("language", "en_GB", True),
        ("language", "de", False),
    ],
)
def test_the_cut_refuses_the_settings_that_the_site_ignores(canon, key, value, is_valid):
    canon.write({"a.md": "# A\n", "public-kb.toml": f'[site]\n{key} = "{value}"\n'})
    assert (run("cut", "--canon", canon.path, "--out", canon.out).code == 0) == is_valid
    assert (assemble({"README.md": "Notes"}, **{key: value}).findings == []) == is_valid


XHTML = "xmlns='http://www.w3.org/1999/xhtml'"


@pytest.mark.parametrize(
    ("inside", "is_picture"),
    [
        ("<path fill='url(#g)'/><use href='#g'/><a href='https://example.com'/>", True),
        (f"<foreignObject><div {XHTML}>draw.io label</div></foreignObject>", True),
        ("<style>@font-face{src:url('https://example.com/f.woff2')}</style>", True),
        ("<script>x</script>", False),
        ("<g onload='x'/>", False),
        ("<a href='java&#9;script:x'/>", False),
        ("<a><set attributeName='href' to='javascript:x'/></a>", False),
        (f"<foreignObject><embed {XHTML}/></foreignObject>", False),
        ("<image href='https://example.com/a.png'/>", False),
        ("<style>@import '//example.com/a.css';</style>", False),
        ("<g>", False),
    ],
)
def test_an_svg_is_shown_only_if_it_is_just_a_picture(inside, is_picture):
    picture = as_picture(f"<svg xmlns='http://www.w3.org/2000/svg'>{inside}</svg>".encode())
    assert (picture is not None) == is_picture
    assert b"woff2" not in (picture or b"")
