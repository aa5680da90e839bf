"""What the cut removes from a published page."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbpublic.cut.relink import Relinker
from kbpublic.cut.text import Text
from kbpublic.markdown.parser import shared_parser


def published(canon, content, path="worlds/page.md"):
    canon.write({path: content, "personal/a.md": "# Diary\n"}).cut()
    return canon.slice()[path].decode()


@pytest.mark.parametrize(
    "marker",
    [
        "<!-- public-cut -->",
        "<!-- public-cut: ниже личное -->",
        "<!--PUBLIC_CUT-->",
        "<!-- public cut -->",
        "<!-- public–cut -->",
        "<!— public-cut —>",
        "<!--\npublic-cut\n-->",
        "<!-- public-cut",
        "<!-- === ✂ public-cut ✂ === -->",
        "<\\!-- public\\_cut \\--\\>",
    ],
)
@pytest.mark.parametrize("above", ["Open.\n", "Open.\n\n      ", "Open `code` and ` ", "> - "])
def test_a_page_ends_at_its_marker(canon, above, marker):
    assert published(canon, f"{above}{marker} closed\nclosed\n") == above


def test_a_marker_between_two_other_code_spans_cuts(canon):
    assert published(canon, "a `b\nc` <!-- public-cut --> `d`\nclosed\n") == "a `b\nc` "


def test_a_marker_below_an_unclosed_fence_cuts_and_warns(canon):
    hot = "# Hot\n\n```sh\nls\n\n<!-- public-cut -->\nclosed\n\n```\ncode\n```\nclosed\n"
    result = canon.write({"/agent-notes.md": hot}).commit().cut()
    assert (canon.out / "public-kb/agent-notes.md").read_text() == "# Hot\n\n```sh\nls\n\n"
    assert [finding["line"] for finding in result.findings("marker-in-fence")] == [6]
    assert canon.manifest()["files"]["agent-notes.md"]["updated"] is None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a\n<!--\n```\nx\n```\n-->\nb\n", "a\nb\n"),
        ("a <!-- x\n\n```\n--> b\n\n<!-- y -->\nc\n", "a  b\n\nc\n"),
        ("a\n  <!-- x --> <!-- y -->\nb\n", "a\nb\n"),
        ("<!<!-- x -->-- y\n\nz -->a\n", "a\n"),
        ("a\n\n<!-- never closed\n\nx\n", "a\n\n"),
        ("<!-- section:open\n<!-- x -->\na\n", "a\n"),
        ("<div>\n`<!-- x -->`\n</div>\n", "<div>\n``\n</div>\n"),
        ("| a | b |\n|-|-|\n| ` | <!-- x --> ` |\n", "| a | b |\n|-|-|\n| ` |  ` |\n"),
        ("a\n\n[//]: # (x)\n[old]: https://example.com/x\n", "a\n\n"),
        (
            "[a]\n\n[a]: https://a.example\n[a]: https://x.example\n",
            "[a]\n\n[a]: https://a.example\n",
        ),
        ("a\n\n[^1]: x\n    x [b]\n\n[b]: https://x.example\n", "a\n\n\n"),
    ],
)
def test_hidden_text_goes(canon, source, expected):
    assert published(canon, source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "```html\n<!-- stays -->\n[a](../personal/a.md)\n```\n",
        "- item\n\n  ~~~\n  <!-- stays -->\n  ~~~\n",
        "`<!-- stays -->` and ``[a](gone.md)`` and \\[a](gone.md)\n",
        "<details>\nEnd it with `<!-- public-cut -->`.\n</details>\n\nMore.\n",
        "---\ntitle: On `<!-- public-cut -->`\n---\nMore.\n",
        "a\n[TODO]: rewrite gone.md\n[b]: ../index-page.md\n[c]: https://example.com/c.md\n",
        "<!-- section:a -->\n<!-- /section:a -->\n",
        "<!-- kb_card\nid: a\n-->\n<!-- markdownlint-disable -->\n",
        "[a](https://example.com) [b](../Index-Page.md#notes)\n",
        "[c](..) [d](/knowledge/index-page.md)\n",
        "[scope]({scope}/README.md) ![[index-page]]\n--8<-- 'a'\n",
        "a[^1]  \n\ttab\n\n[^1]: note\n\nitems[0](a + b)\n",
    ],
)
def test_everything_else_stays_byte_for_byte(canon, source):
    assert published(canon, source) == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('[notes](../personal/a.md "title")', "notes"),
        ('[notes][n]\n\n[n]: ../personal/a.md "title"', "notes\n\n"),
        ('![notes](../personal/a.md "title")', "notes"),
        ('<a title="title" href="../personal/a.md">notes</a>', "notes"),
        ("<IMG ALT='notes' SRC=../personal/a.md>", "notes"),
        ('> [notes](\n> <../personal/a.md>\n> "title")', "> notes"),
        ("[notes](../personal/my diary (old).md)", "notes"),
        ("[notes](..\\personal\\a.md)", "notes"),
        ("[notes](../../../outside.md) [notes](missing.md)", "notes notes"),
        ("[notes](file:///D:/notes/a.md) [notes](D:/notes/a.md)", "notes notes"),
        ("[notes](../work/{scope}/README.md)", "notes"),
        ("[**notes** [a]](../personal/)", "**notes** [a]"),
        ("[![notes](../personal/a.png)](https://example.com)", "[notes](https://example.com)"),
        ("[`personal/a.md`](../personal/a.md)", "[not published]"),
        ("[see A.md](../personal/a.md)", "[not published]"),
        ("[salary\\_plan](../personal/salary_plan.md)", "[not published]"),
        ("[Моя зарплата](<../personal/моя зарплата.md>)", "[not published]"),
        ("[![notes](../personal/a.png)](../personal/a.png)", "notes"),
        ('<a href="gone.png"><img src="gone.png" alt="notes"></a>', "notes"),
        ("[notes](salary.md:12)", "notes"),
        ('a\n[n]: ../personal/a.md "title"\nb', "a\nn\nb"),
        ("[n]: ../personal/мой дневник.md\n", "n\n"),
        ("[diary](../personal/diary.md)", "diary"),
        ("| a |\n|-|\n| b | [notes](../personal/a.md) |", "| a |\n|-|\n| b | notes |"),
        ("<!-- kb_card\nsee: [notes](../personal/a.md)\n-->", "<!-- kb_card\nsee: notes\n-->"),
        ("[notes](#title)\n<!-- public-cut -->\n## Title", "notes\n"),
    ],
)
def test_a_link_out_of_the_slice_keeps_only_its_words(canon, source, expected):
    assert published(canon, source) == expected


def test_no_target_or_title_reaches_the_site(canon):
    link = '../personal/zebra.md "giraffe"'
    page = f'[notes]({link}) ![notes]({link}) [notes][n]\n<a href="../personal/zebra.md">notes</a>'
    canon.write({"worlds/a.md": f"{page}\n\n[n]: {link}\n", "personal/zebra.md": "# Okapi\n"})
    canon.build()
    assert canon.slice()["worlds/a.md"].count(b"notes") == 4
    assert not [word for word in (b"zebra", b"giraffe", b"Okapi") if word in canon.public_bytes()]


def test_findings_give_the_line_in_the_source(canon):
    page = "<!--\nx\n-->\na <!-- y\n--> b\n[c](gone.md)\n\n[d](index-page.md#none)\n"
    result = canon.write({"a.md": page}).cut()
    assert [finding["line"] for finding in result.findings("broken-link")] == [6, 8]


def test_a_router_loses_the_sections_that_name_absent_pages(canon):
    def section(name, path):
        return f"<!-- section:{name} -->\n\n## {name}\n\n`{path}`\n<!-- /section:{name} -->\n\n"

    first = "# Router\n\n" + section("open", "knowledge/index-page.md")
    last = section("pattern", "knowledge/worlds/<slug>/README.md")
    closed = section("diary", "knowledge/personal/a.md") + section("x", "knowledge/my plan.md")
    assert published(canon, first + closed + last, "index-knowledge-router-v1.md") == first + last
    assert published(canon, first + closed, "other.md") == first + closed


def test_a_router_knows_a_zone_path_with_spaces(canon):
    kept = "## A\n\nNot knowledge/personal/ but README.md.\n\n"
    closed = "## B\n\nSee knowledge\\personal\\мой дневник.md.\n"
    assert published(canon, kept + closed, "index-knowledge-router.md") == kept


def test_a_comment_that_resembles_a_marker_warns(canon):
    result = canon.write(
        {"a.md": "a\n\n<!-- one day this page may need a public-cut -->\nb\n"}
    ).cut()
    assert [finding["line"] for finding in result.findings("not-a-marker")] == [3]


def test_text_below_a_marker_cannot_become_front_matter(canon):
    above = "---\n\nAfter a rule.\n"
    assert published(canon, f"{above}<!-- public-cut -->\ndraft: true\n---\n") == above


PIECES = [
    *"[]()!`<>\\|\"'*: \n\t#-",
    *(
        "\n\n",
        "```",
        "> ",
        "- ",
        "    ",
        "<!--",
        "-->",
        "[a]",
        "[a]: ",
        "[^a]",
        "[^a]: ",
        "](",
        "a",
    ),
    *(
        "](gone.md)",
        "gone.md",
        "|-|-|\n",
        "<a href='gone.md'>",
        "</a>",
        "<div>",
        "http://a.example/",
    ),
]


@settings(max_examples=1500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_the_renderer_finds_no_link_or_comment_that_the_cut_missed(source):
    check_nothing_is_missed(source, "github")


MKDOCS_PIECES = [
    *(
        "\n",
        "\n\n",
        "\n    ",
        "\n\n    ",
        "    ",
        "- ",
        "> ",
        ": ",
        "```",
        "`",
        "$",
        "$$",
        "a",
        "[",
    ),
    *("!!! note", '=== "a"', "<div markdown>", "</div>", "{ .a }", "](gone.md)", "<!-- a -->"),
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(MKDOCS_PIECES), min_size=6, max_size=20).map("".join))
def test_nor_does_it_among_formulas_and_the_blocks_of_mkdocs(source):
    check_nothing_is_missed(source, "mkdocs")


def check_nothing_is_missed(source, dialect):
    relinker = Relinker("page.md", lambda target: "gone" not in target.path)
    text = Text(source, dialect=dialect).settled(relinker.edits)
    assert len(text.source_lines or text.content.split("\n")) == text.content.count("\n") + 1
    for block in shared_parser(dialect).parse(text.content):
        for token in (block, *(block.children or ())):
            assert not str(token.attrs.get("href") or token.attrs.get("src")).startswith("gone")
            if token.type.startswith("html"):
                assert "<!--" not in token.content
