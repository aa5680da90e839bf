"""What readers expect of a site: descriptions, a feed, and the roots of what is listed."""

from xml.etree import ElementTree

import pytest

from kbpublic.site.assemble import assemble_site
from kbpublic.slice.model import PublicFile, SiteSettings, Slice
from site_checks import ParsedPage, part
from support import Canon

ATOM = {"": "http://www.w3.org/2005/Atom"}
URL = "https://example.com/kb/"
GIVEN = 'Say "hi" & <script>go</script>'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")
    org = Canon(folder / "org", {"a/theirs.md": "# Theirs\n\nTags: #ops\n\n`given.md`\n"}).commit()
    pages = {
        "public-kb.toml": f'[site]\nurl = "{URL}"\n',
        "README.md": "# Notes\n",
        "top.md": "# Top\n\nEach project has a `README.md` and an `index.md`.\n",
        "b/index.md": "# The only index\n",
        "b/beside.md": "# Beside\n\n`index.md`\n",
        "a/opening.md": "# Opening\n\n```\ncode\n```\n\nOne **bold** <!-- hush -->word.\n\n"
        "<!-- public-cut -->\n\nhush\n",
        "a/long.md": "# Long\n\n" + "Seven words stand in this short line. " * 9,
    } | {f"c/d/e/{n}.md": "# Leaf\n" for n in range(2)}
    mine = Canon(folder / "mine", pages | {"c/other.md": "# Other\n"}).commit()
    mine.write({"a/given.md": f"---\ndescription: '{GIVEN}'\n---\n# A & B\n\nText.\n"})
    mine.commit(date="2026-05-06T12:00:00Z")
    mine.build("--root", f"org={org.path}", "--publish-root", "org")
    return mine.out / "site"


def meta(site, place):
    tags = part(site, place, "<head>", "</head>").tags
    return {a.get("name") or a.get("property"): a.get("content") for _, a in tags}


@pytest.mark.parametrize(
    ("place", "description"),
    [
        ("knowledge/a/given", GIVEN),
        ("knowledge/a/opening", "One bold word."),
        ("knowledge/a/long", "Seven words stand in this short line. " * 4 + "Seven…"),
        ("tags/ops", "#ops"),
    ],
)
def test_a_page_describes_itself(site, place, description):
    found = meta(site, place)
    assert found["description"] == found["og:description"] == description
    assert found["og:url"] == f"{URL}{place}/"


def test_every_page_has_social_tags_and_links_to_the_feed(site):
    for file in site.rglob("index.html"):
        found = meta(site, file.parent)
        assert all(found[key] for key in ("description", "og:title", "og:type", "twitter:card"))
        tags = ParsedPage(file.read_text("utf-8")).tags
        (feed,) = (a["href"] for _, a in tags if a.get("type") == "application/atom+xml")
        assert (file.parent / feed).resolve() == (site / "feed.xml").resolve()


def test_the_feed_has_the_newest_page_first(site):
    feed = ElementTree.parse(site / "feed.xml").getroot()
    first = feed.find("entry", ATOM)
    assert {child.tag.partition("}")[2]: child.text or child.attrib for child in first} == {
        "id": f"{URL}knowledge/a/given/",
        "title": "A & B",
        "updated": "2026-05-06T00:00:00Z",
        "link": {"href": f"{URL}knowledge/a/given/"},
        "summary": GIVEN,
        "category": {"term": "personal"},
    }
    assert feed.findtext("updated", namespaces=ATOM) == "2026-05-06T00:00:00Z"
    assert feed.find("link[@rel='self']", ATOM).get("href") == f"{URL}feed.xml"
    assert feed.findtext("author/name", namespaces=ATOM)
    # The date of a page with a private part would tell when that part changed.
    assert "Opening" not in [title.text for title in feed.findall("entry/title", ATOM)]


def test_the_feed_is_valid_with_no_address_odd_text_and_its_name_taken():
    page = PublicFile("feed.xml.md", b"# Bell\x07\n", ("personal",), "2026-01-02")
    site = assemble_site(Slice(SiteSettings(), {page.path: page}), lambda _: None)
    entry = ElementTree.fromstring(site.plain_files["feed-2.xml"]).find("entry", ATOM)
    assert entry.findtext("id", namespaces=ATOM).startswith("urn:uuid:")
    assert entry.find("link", ATOM).get("href") == "./feed.xml/"


@pytest.mark.parametrize(
    ("place", "opening", "closing", "text"),
    [
        ("knowledge/a", 'class="kb-listing">', "</ul>", "theirs.md org"),
        ("knowledge/a", 'class="kb-listing">', "</ul>", "given.md personal"),
        ("tags/ops", 'class="kb-listing">', "</ul>", "theirs.md org"),
        ("knowledge/a/given", 'id="__backlinks">', "</nav>", "Theirs org"),
        ("knowledge/a/given", 'class="kb-facts">', "</p>", "personal"),
        ("knowledge/c/d/e/0", 'class="kb-nav"', "</nav>", "Show all 2 in c"),
    ],
)
def test_lists_say_where_their_pages_are_from(site, place, opening, closing, text):
    assert text in part(site, place, opening, closing).text


def test_a_common_file_name_is_not_linked_by_guess(site):
    assert part(site, "knowledge/top", "<p>Each", "</p>").links == []
    assert part(site, "knowledge/b/beside", "</h1>", "</p>").links == ["../../../knowledge/b/"]
