"""`kbpublic-adr` alone, in ordinary MkDocs projects."""

import json
import sys

import pytest

from browser import Tab, serve
from site_checks import ParsedPage, dead_links
from support import spawn

RECORDS = {
    "0001-old one.md": "# Old & grey\n\nStatus: Superseded\n\n## Context\n\nText.\n",
    "0002-new.md": "\ufeff# New\r\n\r\nStatus: Accepted\r\n\r\nSupersedes: ADR 0001\r\n",
    "0003-a.md": "# Twin\n\nStatus: Proposed\n",
    "0003-b.md": "# Twin\n\nStatus: Proposed\n",
}


def mkdocs(project, config, pages):
    for name, text in {"index.md": "# Home\n", **pages}.items():
        (project / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "docs" / name).write_bytes(text.encode())
    config = {"site_name": "Docs", "plugins": ["kbpublic-adr"], **config}
    (project / "mkdocs.yml").write_text(json.dumps(config))
    return spawn(sys.executable, "-m", "mkdocs", "build", "--strict", cwd=project)


def inside(folder):
    return {f"{folder}/{name}": text for name, text in RECORDS.items()}


def read(project, name):
    return ParsedPage((project / "site" / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("theme", "directory_urls", "folder", "own_page"),
    [
        ("mkdocs", True, "adr", None),
        ("mkdocs", False, "decisions", "decisions/README.md"),
        ("material", True, "decisions", "decisions/index.md"),
        ("material", False, "decisions", None),
        ("readthedocs", True, "adr", "decisions.md"),
    ],
)
def test_it_works_in_any_project(tmp_path, theme, directory_urls, folder, own_page):
    config = {
        "theme": theme,
        "use_directory_urls": directory_urls,
        "site_url": "https://site.invalid/kb-public/",
    }
    own = {own_page: "# Ours\n\nHow we decide.\n"} if own_page else {}
    result = mkdocs(tmp_path, config, inside(folder) | own)
    assert result.code == 0, result.text
    assert dead_links(tmp_path / "site") == []

    old = read(tmp_path, f"{folder}/0001-old one" + ("/index.html" if directory_urls else ".html"))
    assert "Now in force:0002 New Accepted" in old.text
    assert any(link.endswith("decisions.css") for link in old.links)
    log = read(tmp_path, "decisions/index.html")
    assert "Old & grey · Superseded" in log.text
    assert ("How we decide." in log.text) == bool(own_page)
    assert any(link.startswith("decisions/") for link in read(tmp_path, "index.html").links)
    assert len(json.loads((tmp_path / "site/decisions/index.json").read_bytes())["records"]) == 4


def test_it_joins_a_written_nav_speaks_the_themes_language_and_skips_drafts(tmp_path):
    config = {
        "theme": {"name": "material", "language": "ru"},
        "nav": ["index.md"],
        "draft_docs": "0003-a.md",
        "exclude_docs": "0003-b.md",
        "plugins": [{"kbpublic-adr": {"log_dir": "about/log/"}}],
    }
    result = mkdocs(tmp_path, config, inside("adr"))
    assert result.code == 0, result.text
    assert "about/log/" in read(tmp_path, "index.html").links
    log = read(tmp_path, "about/log/index.html").text
    assert ("Принято" in log, "Twin" in log) == (True, False)


def test_instant_navigation_reaches_the_log_and_its_records(browser, tmp_path):
    (tmp_path / "site").mkdir()
    with serve(tmp_path / "site") as home:
        theme = {"name": "material", "font": False, "features": ["navigation.instant"]}
        plugins = [{"kbpublic-adr": {"warn": True}}]
        pages = {name: text for name, text in inside("adr").items() if "0003" not in name}
        pages["index.md"] = "# Home\n\n[The log](decisions/index.md)\n"
        pages["adr/0004-unread.md"] = "# Unread\n\nStatus: ask the team\n"
        result = mkdocs(tmp_path, {"theme": theme, "site_url": home, "plugins": plugins}, pages)
        assert result.code == 0, result.text
        tab = Tab(browser)
        page = tab.page
        page.goto(home, wait_until="networkidle")
        page.evaluate("window.stayed = true")
        page.click("text=The log")
        page.check("[value=accepted]")
        page.click(".kb-records a:visible >> nth=0")
        page.click("text=All decisions")
        page.wait_for_selector(".kb-graph")
        assert page.evaluate("window.stayed")
        page.click(".kb-graph text:has-text('New')")
        page.wait_for_url(f"{home}adr/0002-new/")
    assert tab.errors == []


def test_problems_fail_a_strict_build_only_on_request(tmp_path):
    result = mkdocs(tmp_path, {"plugins": [{"kbpublic-adr": {"warn": True}}]}, inside("adr"))
    assert (result.code, "0003-" in result.err) == (1, True)
