"""Translations: on the site, and withheld with their originals."""

import re

import pytest

from browser import Tab, chromium, serve
from site_checks import dead_links
from support import Canon

RU = "# Резервные копии\n\nКопии через restic, и [личное-дело.md](personal/личное-дело.md).\n"
EN = "# Backups\n\nHow to make copies, in many more words than that, with restic.\n"


def part(site, place, opening, closing):
    html = (site / place / "index.html").read_text(encoding="utf-8")
    return html.split(opening)[1].split(closing)[0]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {"a.md": RU + "\n```\n[not published]\n```\n", "a.en.md": EN + "\n[not published]\n"}
    files |= {"guide/b.md": RU, "en/guide/b.md": EN, "only.md": RU, "only.js.md": RU}
    canon = Canon(tmp_path_factory.mktemp("languages") / "kb", files)
    canon.build()
    return canon.out / "site"


@pytest.mark.parametrize(("russian", "english"), [("a/", "a.en/"), ("guide/b/", "en/guide/b/")])
def test_a_pair_has_a_switch_and_its_own_interface(site, russian, english):
    for place, language, word in ((russian, "ru", "Поиск"), (english, "en", "Search")):
        html = (site / "knowledge" / place / "index.html").read_text(encoding="utf-8")
        assert f'<html lang="{language}"' in html
        assert f'placeholder="{word}"' in html
        alternates = re.findall(r'alternate" hreflang="(\w+)" href="[./]*knowledge/([^"]*)', html)
        assert dict(alternates) == {"ru": russian, "en": english}
        switch = part(site, f"knowledge/{place}", '<nav class="kb-languages"', "</nav>")
        assert re.findall(r">(\w+)</a>", switch) == ["English", "Русский"]


def test_a_menu_has_its_own_language_and_what_is_not_translated(site):
    for place, other in (("a.en", "a"), ("a", "a.en")):
        menu = part(site, f"knowledge/{place}", 'class="kb-nav"', "</nav>")
        assert "knowledge/only/" in menu
        assert f"knowledge/{other}/" not in menu
    assert 'rel="alternate" hreflang' not in part(site, "knowledge/only", "<head>", "</head>")
    assert not dead_links(site)


def test_not_published_reads_in_the_pages_language(site):
    russian = part(site, "knowledge/a", "<article", "</article>")
    assert re.findall(r"\[\w+ \w+\]", russian) == ["[не опубликовано]", "[not published]"]
    assert "[not published]" in part(site, "knowledge/a.en", "<article", "</article>")
    assert "опубликовано" not in (site / "knowledge/a.md").read_text(encoding="utf-8")


def test_search_prefers_the_readers_language(site):
    with chromium() as browser, serve(site) as home:
        page = Tab(browser).page
        for place, title, said in (("a.en", "Backups", "Pages"), ("a", "Резервные", "Найдено")):
            page.goto(f"{home}knowledge/{place}/?q=restic")
            assert page.locator(".kb-result strong").first.inner_text().startswith(title)
            assert page.locator(".kb-search-status").inner_text().startswith(said)


def test_a_translation_is_withheld_with_its_original(tmp_path):
    draft, allowed = "---\ndraft: true\n---\nText\n", "---\npublish: true\n---\nText\n"
    doubted = ["a.en.md", "A.pt-BR.md", "en/a.md", "en/personal/p.md", "i.de.md", "m.en.md"]
    doubted += ["en/g/s.md"]
    shipped = ["index.js.md", "node.go.md", "setup.py.md", "hr/a.md", "o.md", "o.en.md", "x.en.md"]
    files = dict.fromkeys([*doubted, *shipped, "personal/p.md", "i.md"], "Text\n")
    files |= dict.fromkeys(
        ["a.md", "index.md", "node.md", "setup.md", "o.de.md", "ru/g/s.md"], draft
    )
    marked = "Text\n\n<!-- public-cut -->\nMore\n"
    files |= {"m.md": marked, "m.de.md": marked, "a.fr.md": allowed, "public-kb.ignore": "/i.md"}
    canon = Canon(tmp_path / "kb", files)
    warned = [each["path"] for each in canon.cut().findings("doubt")]
    assert sorted(warned) == sorted(f"knowledge/{name}" for name in doubted)
    assert set(canon.slice()) == {*shipped, "m.md", "m.de.md", "a.fr.md"}


def test_under_opt_in_only_accept_overrules_that_doubt(tmp_path):
    files = {"a.md": "Text\n", "a.en.md": "---\npublish: true\n---\nText\n"}
    canon = Canon(tmp_path / "kb", files | {"public-kb.toml": 'publish = "opt-in"'})
    assert canon.cut().findings("doubt")
    assert canon.run("accept", "knowledge/a.en.md", "--reason", "Reviewed").code == 0
    canon.cut()
    assert set(canon.slice()) == {"a.en.md"}


def test_the_maps_of_mkdocs_yml_give_names_menus_and_redirects(tmp_path):
    settings = """site_name: Notes
plugins:
  - redirects:
      redirect_maps: {old.md: "a.md#backups", away.md: "https://example.org/x", ../up.md: a.md}
  - i18n:
      docs_structure: folder
      languages:
        - {locale: en, name: English, default: true, nav: [Copies: a.md]}
        - {locale: it, name: Italiano, site_name: Appunti, nav: [Copie: it/a.md]}
"""
    files = {f"/docs/{name}.md": EN for name in ("index", "a", "only", "it/index", "it/a")}
    files |= {"/mkdocs.yml": settings, "public-kb.toml": 'mkdocs = "mkdocs.yml"', "k.md": EN}
    canon = Canon(tmp_path / "kb", files)
    canon.build()
    site = canon.out / "site"
    assert part(site, "it/a", '<html lang="', '"') == "it"
    assert part(site, "it/a", "<title>", "</title>") == "Backups · Appunti"
    assert part(site, "it/a", 'class="kb-name" href="', '"') == "../../it/"
    assert ">Copie<" in part(site, "it/a", 'class="kb-nav"', "</nav>")
    assert [part(site, place, "url=", '"') for place in ("old", "away", "it/only")] == [
        "../a/#backups",
        "https://example.org/x",
        "../../only/",
    ]
    assert not list(canon.out.rglob("up"))
    assert not dead_links(site)


def test_a_clone_withholds_the_translation_of_what_git_ignores(tmp_path):
    lines = "/knowledge/A.md\n/knowledge/plans/\nr.ru.md\n/knowledge/w/*\n!/knowledge/w/en/\n"
    doubted = ["a.en.md", "en/a.md", "en/plans/p.md", "r.en.md"]
    shipped = ["b.md", "b.en.md", "en/only.md", "w/en/let-in.md"]
    files = dict.fromkeys([*doubted, *shipped, "a.md", "plans/p.md"], "Text\n")
    laptop = Canon(tmp_path / "kb", files | {"/.gitignore": lines})
    laptop.write({"r.ru.md": "Text\n"}).commit().git("clone", "-q", ".", tmp_path / "ci")
    for canon in (laptop, Canon(tmp_path / "ci")):
        warned = [each["path"] for each in canon.cut().findings("doubt")]
        assert sorted(warned) == [f"knowledge/{name}" for name in doubted]
        assert set(canon.slice()) == set(shipped)


def test_zones_start_in_a_declared_languages_folder_and_are_a_doubt_in_another(tmp_path):
    settings = "site_name: N\nplugins:\n  - i18n: {languages: [{locale: en}, {locale: it}]}\n"
    closed = ["/docs/en/personal/a.md", "/docs/IT/work/a.md", "en/temp/a.md", "it/work/local/a.md"]
    shipped = ["de/work/allowed.md", "it/archive/open.md", "hr/work/a.md", "en/x/personal/a.md"]
    files = dict.fromkeys([*closed, *shipped], "---\npublish: true\n---\nText\n")
    files |= dict.fromkeys(["de/personal/d.md", "de/work/d.md", "de/work/d.csv"], "Text\n")
    toml = 'mkdocs = "mkdocs.yml"\nreopen = ["archive/open.md", "it/work/"]\nship = ["*.csv"]'
    canon = Canon(tmp_path / "kb", files | {"/mkdocs.yml": settings, "public-kb.toml": toml})
    assert len(canon.cut().findings("doubt")) == 3
    assert set(canon.slice()) == set(shipped)
    said = canon.run("explain", "docs/en/personal/a.md").json
    assert said["reason"] == "docs/en/personal/ is never published"
