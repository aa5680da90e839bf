"""One awkward canon, built once through the command line, and what its site must show."""

import gzip
import sys
from urllib.parse import unquote

import pytest

from browser import PHONE, Tab, serve
from kbpublic.slice.model import DEFAULT_MERMAID_URL
from site_checks import ParsedPage, dead_links
from support import KBPUBLIC, PROJECT, Canon, copy_tree, run, spawn, tree

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">{}</svg>'
SETTINGS = """
[site]
name = "Notes <b>& more"
language = "ru"
repo_url = "https://github.com/example/kb-public"
"""
ATTACHMENTS = {
    "files/plan.svg": SVG.format('<rect width="9" height="9"/>'),
    "files/active.svg": SVG.format("<script>window.ran = 1</script>"),
    "files/page.html": "<script>window.ran = 1</script>",
    "files/app.js": "window.ran = 1",
    "files/feed.xml": "<a/>",
    "files/model.dwg": b"\0\1",
    "clash/data.json": "{}",
}
PAGES = {
    "/agent-notes.md": "# Hot notes\n\nOpen.\n\n<!-- public-cut -->\n",
    "/scripts/kb-public-root/README.md": "# Welcome\n\nThe front page.\n",
    "/scripts/kb-public-root/LICENSE": "MIT\n",
    "adr/README.md": "# Решения\n\nЖурнал решений.\n",
    "adr/001-first.md": (
        "# Первое\n\n[P1](#решение-принципы)\n\n## Контекст\n\n"
        + "Абзац.\n\n" * 60
        + "## Решение (принципы)\n\n<a name='old'></a>\n\n"
        + "Абзац.\n\n" * 60
    ),
    "adr/002-second.md": "# Второе\n\n[Принципы](001-first.md#решение-принципы)\n",
    "templates/runbook.md": (
        "# Runbook: <title> (template)\n\n## Step <slug>\n\n## <script>window.ran = 1</script>\n\n"
        "**Still** renders. [scope]({scope}/README.md)\n\n</div></article><div><table><b>\n"
    ),
    "steer.md": "---\ntitle: A <i>title\ntemplate: 404.html\nhide: [navigation]\n---\nBody.\n",
    "diagram.md": "# Diagram\n\n```mermaid\ngraph TD; A-->B\n```\n",
    "links.md": (
        "# Links\n\n[case](ADR/001-First.md#Контекст) [root](/knowledge/adr/001-first.md#old)\n"
        "[folder](templates/) [stale](adr/002-second.md#gone) [odd](<a b %23 100%25 ё.md>)\n"
        "[run](javascript:alert(1)) [data](data:text/html,x) <a href=' jAvA&#9;script:x'>raw</a>\n"
        "![plan](files/plan.svg) ![far](https://example.com/far.png)\n"
        "[![badge](https://example.com/b.svg)](https://example.com/ci)\n\n"
        + " ".join(f"[file]({name})" for name in ATTACHMENTS)
    ),
    "a b # 100% ё.md": "# Odd name\n",
    "clash/README.md": "# From README\n",
    "clash/index.md": "# From index\n",
    "clash.md": "# From beside\n",
    "clash-2.md": "# Own name\n",
    "clash/data.json.md": "# About data\n",
    "guide.md": "# Guide\n",
    "guide/part.md": "# Part\n",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = {**PAGES, **ATTACHMENTS, "public-kb.toml": SETTINGS}
    canon = Canon(tmp_path_factory.mktemp("site") / "mine", files).commit()
    return canon, canon.build()


@pytest.fixture(scope="module")
def site(built):
    return built[0].out / "site"


@pytest.fixture(scope="module")
def home(site):
    with serve(site) as url:
        yield url


def read(site, place):
    return (site / place / "index.html").read_text(encoding="utf-8")


def article(site, place):
    return ParsedPage(read(site, place).partition("<article")[2].partition("</article>")[0])


def test_no_link_or_anchor_is_dead(site):
    assert dead_links(site) == []


def test_the_checker_sees_dead_links(tmp_path):
    (tmp_path / "index.html").write_text('<a id=a href="#a"><a href="#b"><a href=/><img src=x>')
    assert {link for _, link in dead_links(tmp_path)} == {"#b", "/", "x"}


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("", "The front page."),
        ("agent-notes", "Hot notes"),
        ("knowledge/adr", "Журнал решений. В этом разделе Первое"),
        ("knowledge/templates", "Runbook: <title> (template)"),
        ("knowledge/a b # 100% ё", "Odd name"),
        ("knowledge/guide", "Guide В этом разделе Part"),
        ("knowledge/clash", "From README"),
        ("knowledge/clash/index", "From index"),
        ("knowledge/clash-2", "Own name"),
        ("knowledge/clash-3", "From beside"),
        ("knowledge/clash/data.json", "About data"),
        ("knowledge/steer", "A <i>title Body."),
    ],
)
def test_each_page_is_at_its_url_with_no_badge_for_the_only_root(site, place, text):
    assert text in article(site, place).text
    assert "kb-root" not in read(site, place)


def test_each_clash_is_a_warning(built):
    assert {finding["path"] for finding in built[1].findings("url-clash")} == {
        "knowledge/clash.md",
        "knowledge/clash/index.md",
        "knowledge/clash/data.json",
    }


def test_a_placeholder_in_a_title_is_shown_as_typed(site):
    page = ParsedPage(read(site, "knowledge/templates/runbook"))
    assert "Runbook: <title> (template) · Notes <b>& more" in page.text
    assert "Still renders. scope" in page.text
    assert [tag for tag, _ in page.tags].count("title") == 1
    for name, content in tree(site).items():
        if name.endswith(".html"):
            for typed in ("<slug>", "<script>window.ran", "<b>& more", "<i>title", "{scope}"):
                assert typed.encode() not in content, name


def test_links_resolve_as_on_github(site):
    links = [
        unquote(link).removeprefix("../../") for link in article(site, "knowledge/links").links
    ]
    assert links[1:9] == [
        "knowledge/adr/001-first/#контекст",
        "knowledge/adr/001-first/#old",
        "knowledge/templates/",
        "knowledge/adr/002-second/",
        "knowledge/a b # 100% ё/",
        "knowledge/files/plan.svg",
        "https://example.com/far.png",
        "https://example.com/ci",
    ]
    assert "run data raw" in article(site, "knowledge/links").text


def test_no_attachment_can_run(site):
    assert sorted(tree(site / "knowledge/files")) == [
        "active.svg.txt",
        "app.js.txt",
        "feed.xml.txt",
        "model.dwg.bin",
        "page.html.txt",
        "plan.svg",
    ]


def test_only_our_own_scripts_ship(site):
    names = [name for name in tree(site) if name.endswith((".js", ".map"))]
    assert names
    assert [name for name in names if not name.startswith("assets/kbpublic/")] == []


def test_the_sitemap_has_dates_from_git_and_no_build_time(site):
    packed = (site / "sitemap.xml.gz").read_bytes()
    entry = b"<loc>knowledge/adr/001-first/</loc><lastmod>2026-03-04</lastmod>"
    assert entry in gzip.decompress(packed)
    assert int.from_bytes(packed[4:8], "little") == 315532800


def test_plain_mkdocs_gives_the_same_site(built, site, tmp_path):
    copy_tree(built[0].out / "public-kb", tmp_path / "slice")
    config = (PROJECT / "mkdocs.yml").read_text(encoding="utf-8")
    config = config.replace("plugins/", f"{PROJECT.as_posix()}/plugins/")
    (tmp_path / "mkdocs.yml").write_text(config.replace("dist/public-kb", "slice"), "utf-8")
    result = spawn(sys.executable, "-m", "mkdocs", "build", "--strict", cwd=tmp_path)
    assert result.code == 0, result.text
    assert tree(tmp_path / "dist/site") == tree(site)


def test_a_mirror_builds_the_same_site_inside_itself_under_an_ascii_locale(built, site, tmp_path):
    copy_tree(built[0].out / "public-kb", tmp_path)
    (tmp_path / "knowledge/unlisted.md").write_text("# Not in the manifest\n")
    (tmp_path / "mkdocs.yml").write_text("not: [valid")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = spawn(*KBPUBLIC, "site", ".", cwd=tmp_path, env=ascii_locale)
    assert result.code == 0, result.text
    assert "MkDocs" not in result.text
    assert tree(tmp_path / "dist/site") == tree(site)


def test_an_edited_slice_is_refused(built, tmp_path):
    copy_tree(built[0].out / "public-kb", tmp_path / "slice")
    (tmp_path / "slice/knowledge/guide.md").write_text("# Edited\n")
    result = run("site", tmp_path / "slice", "--out", tmp_path / "out")
    assert (result.code, "knowledge/guide.md" in result.err) == (2, True)


def test_a_reader_navigates_to_a_cyrillic_anchor(browser, home):
    tab = Tab(browser)
    page = tab.page
    page.goto(home)
    page.click(".kb-nav >> text=Решения")
    page.click(".kb-listing >> text=Второе")
    page.click("article >> text=Принципы")
    page.wait_for_url("**/001-first/#*")
    assert 40 < page.locator("h2:target").bounding_box()["y"] < 120
    assert page.inner_text(".kb-nav [aria-current]") == "Первое"
    page.click(".kb-toc >> text=Контекст")
    assert page.inner_text(":target").startswith("Контекст")
    page.click("article >> text=P1")
    assert page.inner_text(":target").startswith("Решение (принципы)")
    page.click(".kb-path >> text=Главная")
    page.wait_for_url(home)
    assert (tab.errors, tab.foreign_requests) == ([], [])


def test_a_phone_has_a_drawer_and_remembers_the_scheme(browser, home):
    page = Tab(browser, PHONE, color_scheme="dark").page
    page.goto(home)
    assert page.get_attribute("body", "data-md-color-scheme") == "slate"
    assert not page.is_visible(".kb-nav")
    page.click(".kb-scheme")
    page.click(".md-header [for=__drawer]")
    page.click(".kb-nav >> text=Решения")
    page.wait_for_url("**/adr/")
    assert page.get_attribute("body", "data-md-color-scheme") == "default"
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_pages_run_nothing_and_only_a_diagram_asks_another_host(browser, home):
    tab = Tab(browser)
    tab.page.goto(home + "knowledge/templates/runbook/")
    assert tab.page.evaluate("window.ran") is None
    assert tab.page.locator(".md-main__inner > .kb-toc, .md-container > .kb-footer").count() == 2
    tab.page.goto(home + "knowledge/links/")
    assert tab.page.evaluate("document.querySelector('article img').naturalWidth") == 40
    assert tab.foreign_requests == []
    tab.page.goto(home + "knowledge/diagram/")
    assert tab.page.is_visible("text=graph TD")
    assert (tab.errors, tab.foreign_requests) == ([], [DEFAULT_MERMAID_URL])


def test_the_404_page_finds_home_without_a_site_url(browser, home):
    page = Tab(browser).page
    assert page.goto(home + "no/such/page/").status == 404
    page.wait_for_selector(f"#home[href='{home}']")
