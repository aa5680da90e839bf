"""A canon's own mkdocs.yml: its pages, its menu and its looks."""

import sys

import pytest

from guarding import fake_token
from mirrors import Mirror
from support import PROJECT, Canon, run, spawn, tree

SVG = '<svg xmlns="http://www.w3.org/2000/svg"/>'
SETTINGS = 'mkdocs = "mkdocs.yml"\ndeny_terms = ["Falcon"]\n'
CONFIG = """\ufeff# SECRET comment
site_name: !ENV [NAME, Ours]
copyright: '&copy; 2026 <b>Us</b> &lt;i&gt;'
hooks: [hook.py]
x: !!python/object/apply:os.getcwd []
theme:
  logo: logo.svg
  favicon: personal/SECRET.svg
  palette: {primary: deep purple}
  features: [navigation.tabs]
extra_css: [css/a.css, css/c.scss, 'https://cdn.example/a.css']
extra:
  social:
    - {icon: fontawesome/brands/github, link: 'https://example.org/us'}
    - {icon: ../../x, link: 'javascript:alert(1)'}
exclude_docs: |
  excluded.md  # why
  knowledge/old.md
  ../knowledge/older.md
  docs/three.md
draft_docs: Drafts/
nav:
  - index.md
  - <Guide>:
    - Zed: guide/z.md
    - Canon: ../knowledge/a.md
    - SECRET flag: flagged.md
    - SECRET heading: part.md#secret
    - Upper heading: part.md#part
    - Bad: 'javascript:alert(1)'
  - SECRET section:
    - SECRET zone: personal/a.md
    - SECRET old: knowledge/old.md
""".replace("\n", "\r\n")
CSS = """/* SECRET */ @import "b.css"; @import url(//cdn.example/x.css);
a { color: red; background: u\\72l(../personal/SECRET.svg) }
b { background: image-set("https://cdn.example/a.png" 1x); mask: url(../../knowledge/p.svg) }
i { --u: "x"; background: image-set(var(--u) 1x) }
"""
WITHHELD = ("personal/a.md", "work/a.md", "excluded.md", "drafts/a.md", ".hidden/a.md", "a.md~")
WITHHELD += ("guide/one.md", "two.md", "knowledge/copy.md", "templates/a.md", "personal copy/a.md")


def own(path, files=None):
    return Canon(
        path,
        {
            "public-kb.toml": SETTINGS,
            "public-kb.ignore": "guide/one.md\ndocs/two.md\nknowledge/index.md\n",
            "/mkdocs.yml": CONFIG,
            "/scripts/kb-public-root/README.md": "# Front\n",
            "a.md": "# Canon page\n\n[home](../docs/index.md)\n",
            "old.md": "# SECRET\n",
            "older.md": "# SECRET\n",
            "/docs/three.md": "# SECRET\n",
            "/docs/part.md": "# Part\n\n<!-- public-cut -->\n\n## SECRET\n",
            "/docs/css/c.scss": "/* SECRET */\n",
            "index.md": "# SECRET\n",
            "p.svg": SVG,
            "/docs/index.md": "# Welcome\n\n[a](knowledge/a.md) [z](/guide/z.md)\n",
            "/docs/guide/z.md": "# Z\n\n[a](../knowledge/a.md) [b](../../knowledge/a.md)\n",
            "/docs/omitted.md": "# Omitted\n",
            "/docs/flagged.md": "---\npublish: false\n---\n# SECRET\n",
            "/docs/logo.svg": SVG,
            "/docs/personal/SECRET.svg": SVG,
            "/docs/css/a.css": CSS,
            "/docs/css/b.css": "p { font: url(f.woff2) }",
            "/docs/css/f.woff2": b"wOF2\0\0",
            **{f"/docs/{name}": "# SECRET\n" for name in WITHHELD},
            **(files or {}),
        },
    ).commit()


def test_the_site_is_the_files_own_and_nothing_withheld_reaches_it(tmp_path):
    canon = own(tmp_path / "canon")
    [warning] = canon.build().findings("mkdocs")
    assert warning["path"] == "mkdocs.yml"
    assert all(key in warning["message"] for key in ("hooks", "theme.favicon", "extra_css", "nav"))
    site = tree(canon.out / "site")
    for name, content in (site | tree(canon.out / "public-kb")).items():
        for word in (b"SECRET", b"cdn.example", b"javascript:alert"):
            assert word not in name.encode() + content, name
    home, page = site["index.html"].decode(), site["guide/z/index.html"].decode()
    for part in ("Welcome", "Ours", "&lt;Guide&gt;", "© 2026 Us &lt;i&gt;", 'src="logo.svg"'):
        assert part in home
    for part in ('primary="deep-purple"', "kb-top-tabs", "https://example.org/us", "omitted/"):
        assert part in home
    assert '<a href="./knowledge/a/">a</a> <a href="./guide/z/">z</a>' in home
    assert '<a href="../../knowledge/a/">a</a> <a href="../../knowledge/a/">b</a>' in page
    assert page.index(">Zed<") < page.index(">Canon<") < page.index(">Upper heading<")
    assert '<a href="../../">home</a>' in site["knowledge/a/index.html"].decode()
    css = site["css/a.css"].decode()
    assert all(part in css for part in ('"b.css"', "color: red", "url(../knowledge/p.svg)"))
    assert "image-set" not in css
    assert b"url(f.woff2.bin)" in site["css/b.css"]
    assert run("site", canon.out / "public-kb", "--out", tmp_path / "again").code == 0
    assert tree(tmp_path / "again/site") == site
    assert "exclude_docs" in canon.run("explain", "docs/excluded.md").out


def test_no_root_and_no_output_may_lie_in_the_sites_folder(tmp_path):
    canon = own(tmp_path / "canon", {"/docs/org/knowledge/a.md": "# Theirs\n"})
    assert "lies under docs/" in canon.cut("--root", f"org={canon.path}/docs/org", code=2).text
    assert canon.run("cut", "--out", canon.path / "docs/out").code == 2


def test_opt_in_holds_for_the_sites_folder(tmp_path):
    files = {"public-kb.toml": SETTINGS + 'publish = "opt-in"\n'}
    canon = own(tmp_path / "canon", files | {"/docs/yes.md": "---\npublish: true\n---\n"})
    canon.cut()
    assert [path for path in canon.slice() if path.endswith(".md")] == ["@site/yes.md"]


def test_the_hook_cuts_again_when_the_file_changes(tmp_path):
    canon = own(tmp_path / "canon", {"/docs/excluded.md": f"token {fake_token()}\n"})
    config = CONFIG.replace("excluded.md", "none.md").replace("Zed", "Falcon")
    canon.write({"/mkdocs.yml": config}).git("add", "-A")
    for result in (canon.run("check", "--staged"), canon.cut(code=1)):
        found = {
            (f["rule"], f["path"]) for f in result.json["findings"] if f["severity"] == "error"
        }
        assert found == {("secret", "docs/excluded.md"), ("deny-term", "mkdocs.yml")}


def test_a_file_that_cannot_be_trusted_stops_the_cut(tmp_path):
    canon = own(tmp_path / "canon")
    for text in ("a: [", "", "INHERIT: ../x.yml", "exclude_docs: !ENV X", "docs_dir: /x", None):
        canon.file("/mkdocs.yml").write_text(text) if text is not None else canon.git(
            "rm", "-f", "mkdocs.yml"
        )
        assert "mkdocs.yml" in canon.cut(code=2).text
    for text in (":\n  a.md\n  b.md\n", ": >\n  a.md\n  b.md\n", ": a.md\nexclude_docs: b.md\n"):
        canon.write({"/mkdocs.yml": f"exclude_docs{text}"})
        assert "`exclude_docs`" in canon.cut(code=2).text
    canon.write({"/mkdocs.yml": "plugins: [search, exclude: {glob: [a.md]}]"})
    assert "`exclude` hides pages" in canon.cut(code=2).text
    canon.write({"/mkdocs.yml": "INHERIT: a/base.yml\n", "/a/base.yml": "exclude_docs: om*\n"})
    canon.cut()
    assert "@site/index.md" in canon.slice()
    assert "@site/omitted.md" not in canon.slice()


def test_another_docs_dir_keeps_its_exclusions_and_must_be_committed(tmp_path):
    config = "exclude_docs: >\n  pages/no.md\nplugins: [i18n: {languages: [locale: en]}]\n"
    files = {"/public-kb.toml": f'content = "web/pages"\n{SETTINGS}', "/mkdocs.yml": config}
    pages = ("docs/a", "web/b", "web/pages/yes", "web/pages/no", "web/en/personal/c")
    canon = Canon(tmp_path / "canon", files | {f"/{name}.md": "# Page\n" for name in pages})
    canon.commit().write({"/mkdocs.yml": f"{config}docs_dir: web\n"})
    canon.cut()
    assert {path for path in canon.slice() if path.endswith(".md")} == {"@site/b.md", "yes.md"}
    stopped = canon.run("publish", "--remote", Mirror(tmp_path / "mirror.git").path, "--push")
    assert stopped.code == 1
    assert "uncommitted" in stopped.out


def test_a_mirror_keeps_its_own_docs_and_loses_a_retracted_title(tmp_path):
    canon, mirror = own(tmp_path / "canon"), Mirror(tmp_path / "mirror.git")
    mirror.edit({"/docs/own.md": b"Ours\n"})
    remote = ("--remote", mirror.path, "--push")
    canon.write({"/mkdocs.yml": CONFIG.replace("Zed", "Zeta")})
    stopped = canon.run("publish", *remote, "--overwrite")
    assert stopped.code == 1
    assert "mkdocs.yml" in stopped.out
    assert canon.commit().run("publish", *remote, "--overwrite").code == 0
    assert canon.run("retract", "docs/guide/z.md", *remote).code == 0
    files = mirror.files()
    assert "docs/own.md" in files
    assert "knowledge/@site/guide/z.md" not in files
    assert b"Zeta" not in files["kb-public.json"]
    assert b'"Canon"' in files["kb-public.json"]


@pytest.mark.parametrize("flat", [True, False])
def test_a_long_menu_keeps_pages_small(tmp_path, flat):
    entry = "{indent}- A title of the usual length {n}: index.md#a{n}\n"
    nav = "".join(
        ("" if flat or n % 20 else f"- Part {n}:\n")
        + entry.format(indent="" if flat else "  ", n=n)
        for n in range(1000)
    )
    files = {"public-kb.toml": SETTINGS, "/mkdocs.yml": f"nav:\n{nav}", "/docs/index.md": "# A\n"}
    canon = Canon(tmp_path / "canon", files)
    canon.build()
    home = (canon.out / "site/index.html").read_bytes()
    assert b"usual length 3<" in home
    assert len(home) < 12_000


def test_plain_mkdocs_gives_the_same_site_with_an_address_a_logo_and_styles(tmp_path):
    files = {
        "public-kb.toml": f'{SETTINGS}[site]\nurl = "https://example.org/kb"\n',
        "/docs/css/index.md": "# Beside the styles\n",
        "/docs/v1.2/a б%.md": "# Odd\n\n```mermaid\ngraph TD\n```\n",
    }
    canon = own(tmp_path / "canon", files)
    canon.build()
    (canon.out / "mkdocs.yml").write_text(
        f"INHERIT: {PROJECT.as_posix()}/plugins/kbpublic_mkdocs/base.yml\n"
        "docs_dir: public-kb\nsite_dir: plain\n"
    )
    result = spawn(sys.executable, "-m", "mkdocs", "build", cwd=canon.out)
    assert result.code == 0, result.text
    site = tree(canon.out / "site")
    assert b'"canonical" href="https://example.org/kb/css/"' in site["css/index.html"]
    assert tree(canon.out / "plain") == site


def test_no_page_or_attachment_is_lost_to_a_file_that_the_site_makes(tmp_path):
    record = "---\ntags: [rye]\n---\n# ADR 1: Rye\n\nStatus: Accepted\n\n[own](../llms.txt)\n"
    files = {f"/docs/{name}": "MINE\n" for name in ("decisions/README.md", "tags.md", "llms.txt")}
    files |= {"/public-kb.toml": 'content = "docs"\n', "/docs/decisions/0001-rye.md": record}
    canon = Canon(tmp_path / "canon", files)
    assert [each["path"] for each in canon.build().findings("url-clash")] == ["llms.txt"]
    site = tree(canon.out / "site")
    for name in ("decisions/index.html", "tags/index.html", "llms-2.txt"):
        assert b"MINE" in site[name]
    assert b"0001-rye/" in site["decision-log/index.html"]
    for name in (b"decision-log/", b"tag-index/rye/", b"llms-2.txt"):
        assert b"../../" + name in site["decisions/0001-rye/index.html"]


def test_plain_mkdocs_honours_its_file_or_warns(tmp_path):
    canon = Canon(tmp_path / "canon", {"a.md": "# A\n[b](b.md)\n", "b.md": "# SECRET\n"})
    canon.cut()
    (canon.out / "mkdocs.yml").write_text(
        f"INHERIT: {PROJECT.as_posix()}/plugins/kbpublic_mkdocs/base.yml\ndocs_dir: public-kb\n"
        "exclude_docs: b.md\nnav: [Mine: knowledge/a.md, SECRET: knowledge/b.md]\n"
        "theme: {palette: {primary: teal}, features: [toc.follow]}\n"
    )
    result = spawn(sys.executable, "-m", "mkdocs", "build", cwd=canon.out)
    assert result.code == 0, result.text
    assert "theme.features.toc.follow" in result.text
    site = tree(canon.out / "site")
    assert b">Mine<" in site["index.html"]
    assert b'primary="teal"' in site["index.html"]
    assert not [name for name, content in site.items() if b"SECRET" in content]


def test_a_docs_dir_at_the_top_says_that_it_gives_no_pages(canon):
    files = {"/mkdocs.yml": "site_name: N\ndocs_dir: .\n", "/top.md": "# Top\n"}
    [said] = (
        canon.write(files | {"public-kb.toml": 'mkdocs = "mkdocs.yml"'}).cut().findings("mkdocs")
    )
    assert "docs_dir" in said["message"] and b"top.md" not in canon.public_bytes()
