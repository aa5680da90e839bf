"""The release's addresses stay, and a mirror that is pinned to the release builds today's slice."""

import io
import json
import re
from urllib.parse import quote

import pytest
from PIL import Image

from support import Canon, run, shared, tree

HEADING = re.compile(r'<h[1-6] [^>]*?\bid="([^"]+)"')
ODD_PAGES = ["Заметки/Ёлка и ель.md", "a b/c+d (1).md", "100% sure.md", "v1.2/it's.md", "日本語.md"]


def odd_canon(path):
    picture = io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, "PNG")
    attachments = {
        "files/схема 1.png": picture.getvalue(),
        "files/plan.svg": '<svg xmlns="http://www.w3.org/2000/svg"><rect width="1"/></svg>',
        "files/a&b.csv": "a,b\n1,2\n",
    }
    links = "".join(f"- [link]({quote(name)})\n" for name in [*ODD_PAGES, *attachments])
    pages = {name: f"# Page {number}\n\n## Часть\n" for number, name in enumerate(ODD_PAGES)}
    others = {
        "README.md": f"---\ntags: [C++, заметки]\n---\n# Notes\n\n{links}",
        "index.md": "\ufeff# Beside the README\r\n",
        "topic.md": "# Beside a folder\n",
        "topic/README.md": "# The folder\n",
        "old.md": "# Старая страница\n\nОна сохранена давно.\n".encode("cp1251"),
        "public-kb.toml": 'legacy_encoding = "cp1251"\n[site]\nname = "Заметки"\nlanguage = "ru"\n',
    }
    return Canon(path, attachments | pages | others).commit().path


@pytest.fixture(scope="module", params=["example", "corpus", "odd"])
def built(request, release, tmp_path_factory):
    """The canon's flags, and a folder whose `now` is today's build."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "example":
        roots = ("--config", release.folder / "examples/agent-notes.toml", "--publish-root", "org")
    elif request.param == "corpus":
        roots = ("--canon", shared("corpora/kb-public"))
    else:
        roots = ("--canon", odd_canon(folder / "mine"))
    result = run("build", *roots, "--out", folder / "now")
    assert result.code == 0, result.text
    return roots, folder


def addresses(site):
    """Every file but the theme's and the search index's, which nobody links to."""
    return {name for name in tree(site) if not name.startswith(("assets/", "search/"))}


def test_the_release_builds_the_site_of_todays_slice(release, built):
    _, folder = built
    result = release.run("site", folder / "now/public-kb", "--out", folder / "pinned")
    assert result.code == 0, result.text
    listed = json.loads((folder / "now/public-kb/kb-public.json").read_bytes())["files"]
    pages = {name for name in listed if name.startswith("knowledge/") and name.endswith(".md")}
    assert pages
    assert pages <= addresses(folder / "pinned/site")


def test_the_released_addresses_are_there(release, built):
    roots, folder = built
    result = release.run("build", *roots, "--out", folder / "then")
    assert result.code == 0, result.text
    released = addresses(folder / "then/site")
    assert "knowledge/index.html" in released
    assert released - addresses(folder / "now/site") == set()
    for name in released:
        if name.endswith(".html"):
            then, now = (
                (folder / side / "site" / name).read_text("utf-8") for side in ("then", "now")
            )
            assert set(HEADING.findall(then)) <= set(HEADING.findall(now)), name


def test_the_release_makes_nothing_public_of_a_group_slice(release, canon, tmp_path):
    private = {"team.md": "---\ncontour: g\n---\nFor the team.\n", "work/org/a.md": "Ours.\n"}
    canon.write({"open.md": "# A\n"} | private).commit().cut("--audience", "group")
    group = (canon.out / "group-kb").rename(tmp_path / "group-kb")
    assert release.run("site", group, "--out", tmp_path / "site").code == 2
    assert release.run("cut", "--canon", group, "--out", tmp_path / "again").code == 0
    names = {path.name for path in (tmp_path / "again/public-kb").rglob("*.md")}
    assert names == {"open.md", "index-page.md"}
