"""TOML front matter, which the cut, the site, search and decision records read alike."""

import pytest

from kbpublic.site.render import render_page
from support import run

BLOCK = '+++\ntitle = "Zebra queues"\nstatus = "accepted"\ntags = ["ops"]\nweight = 3\n+++\n'


def page(canon):
    (file,) = canon.out.glob("site/**/0001-a/index.html")
    return file.read_text(encoding="utf-8")


@pytest.mark.parametrize("mistake", ["", "author = no quotes\n"])
def test_the_title_is_used_and_the_block_is_not_shown(canon, mistake):
    text = BLOCK.replace("weight", f"{mistake}weight") + "\nWe queue.\n"
    canon.write({"adr/0001-a.md": text}).build()
    assert "<title>Zebra queues" in page(canon)
    assert "+++" not in page(canon)
    assert "weight = 3" not in page(canon)
    assert render_page("knowledge/a.md", text).tags == ("ops",)

    (record,) = run("adr", canon.file("adr"), "--json").json["records"]
    assert (record["title"], record["status"]) == ("Zebra queues", "accepted")
    (hit,) = canon.run("search", "zebra").json["results"]
    assert hit["title"] == "Zebra queues"
    assert "+++" not in str(hit)


@pytest.mark.parametrize(
    "inside",
    [
        "draft = true",
        '"Draft" = true',
        "draft: true",
        'publish = """no"""',
        "title = no quotes\nprivate = yes",
        "draft = true\ndraft = false",
        "draft = false\n[params]\ndraft = true",
        'published = "false',
        f"a = {'[' * 300}\ncontour = 'u'",
    ],
)
def test_a_flag_withholds_in_valid_and_invalid_toml(canon, inside):
    canon.write({"a.md": f"+++\n{inside}\n+++\nText.\n"})
    assert canon.run("explain", "a.md").json["rule"] == "front-matter"


def test_an_unclosed_block_with_a_flag_is_unreadable(canon):
    answer = canon.write({"a.md": "+++\ndraft = true\n\nText.\n"}).run("explain", "a.md").json
    assert answer["rule"] == "unreadable"
    assert "`+++`" in answer["reason"]


def test_prose_between_pluses_is_shown():
    assert "Good news." in str(render_page("knowledge/a.md", "+++\nGood news.\n+++\n").pieces)
