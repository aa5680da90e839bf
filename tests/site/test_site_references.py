"""Paths in backticks, backlinks and tags."""

import pickle
from urllib.parse import unquote

import pytest

from kbpublic.site.render import render_page
from site_checks import dead_links, part
from support import Canon

PATHS = {
    "`near.md`": "a/near/",
    "`./Near.md#part`": "a/near/#part",
    "`../b/far.md:12`": "b/far/",
    "`b\\far.md`": "b/far/",
    "`knowledge/b/far.md`": "b/far/",
    "`far.md`": "b/far/",
    "`заметка и ещё.md`": "b/заметка и ещё/",
    "`knowledge/b/`": "b/",
    "[`far.md`](near.md)": "a/near/",
    "<a href='near.md'>`far.md`</a>": "a/near/",
    "`twin.md`": None,
    "`both.md`": None,
    "`README.md`": None,
    "`docs/far.md`": None,
    "`b/`": None,
    "`cat far.md`": None,
    "`page.md`": None,
    "`personal/diary.md`": None,
    "[`far.md`](javascript:x)": None,
}
OTHERS = ["a/both", "both", "b/far", "b/twin", "c/twin", "README", "b/README", "b/заметка и ещё"]
ODD_TAGS = ["c++", "c#", "c", "../up", "<b>", "con", "index.html", "a b", "a-b", "я" * 80]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {f"{name}.md": "# Page\n" for name in [*OTHERS, "personal/diary"]}
    files["a/near.md"] = "# Near\n\n## Part\n"
    files["a/page.md"] = "# Source <i>\n\n" + "\n\n".join(f"P{n}: {t}" for n, t in enumerate(PATHS))
    files["hub.md"] = "# Hub\n\n**Tags:** #Бэкап #ops\n"
    files["odd.md"] = f"---\ntags: {[*ODD_TAGS, 'бэкап']}\n---\n# Odd\n"
    files |= {f"many/{n}.md": f"# Spoke {n}\n\n`hub.md` `hub.md`\n" for n in range(120)}
    canon = Canon(tmp_path_factory.mktemp("references") / "mine", files)
    canon.build()
    return canon.out / "site"


def test_no_link_is_dead(site):
    assert dead_links(site) == []


@pytest.mark.parametrize(("number", "typed"), list(enumerate(PATHS)))
def test_a_path_is_a_link_if_it_names_exactly_one_page(site, number, typed):
    links = part(site, "knowledge/a/page", f"<p>P{number}:", "</p>").links
    wanted = [f"../../../knowledge/{PATHS[typed]}"] if PATHS[typed] else []
    assert [unquote(link) for link in links] == wanted


def test_backlinks_name_each_page_once_and_stay_short(site):
    assert part(site, "knowledge/b/far", "Linked from</h2>", "</nav>").text == "Source <i>"
    hub = part(site, "knowledge/hub", "Linked from</h2>", "</nav>")
    assert len(hub.links) == len(set(hub.links)) == 100
    assert hub.text.endswith("and 20 more")
    assert b"Linked from" not in (site / "knowledge/b/twin/index.html").read_bytes()


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("**Tags:** #a #b/c, #A.", ("a", "b/c")),
        ("**Статус:** готово · **Теги**: #сеть #c#", ("сеть", "c#")),
        ("- tags: [on-call, long term]\n- status: active", ("on-call", "long term")),
        ("Date: today\nTags: php; php-8.4\nOwner: me", ("php", "php-8.4")),
        ("- tags: `a`, `b` `c`", ("a", "b", "c")),
        ("---\nTags: [a, '#b', {c: d}]\n---\nTags: #B #e", ("a", "b", "e")),
        ("---\nтеги: один, два\n---\n", ("один", "два")),
        ("Tags: are what git calls its named commits, mostly.", ()),
        ("Docker has tags: latest, stable", ()),
        ("- tags:\n- tags: —\n- tags: <topic>, {name}, none", ()),
        ("```\ntags: [a]\n```\n\n`tags: a, b`\n\n#a #b", ()),
    ],
)
def test_tags_are_read_as_people_write_them(text, tags):
    document = render_page("knowledge/a.md", text)
    assert document.tags == tags
    assert pickle.loads(pickle.dumps(document)) == document


def test_a_tag_leads_to_its_pages(site):
    line = part(site, "knowledge/hub", "Tags:</strong>", "</p>")
    assert [unquote(link) for link in line.links] == ["../../tags/бэкап/", "../../tags/ops/"]
    tagged = part(site, "tags/бэкап", "</h1>", "</article>")
    assert tagged.links == ["../../knowledge/hub/", "../../knowledge/odd/"]


def test_every_odd_tag_has_a_page_of_its_own(site):
    chips = part(site, "knowledge/odd", 'aria-label="Tags">', "</nav>")
    assert len(set(chips.links)) == len(ODD_TAGS) + 1
    for tag, link in zip(ODD_TAGS, chips.links, strict=False):
        place = unquote(link).removeprefix("../../")
        assert (site / place).resolve().parent == (site / "tags").resolve()
        assert part(site, place, "<h1>", "</h1>").text == f"#{tag}"
    assert not (site / "tags/con").exists()
