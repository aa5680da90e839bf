"""Near-miss markers, comments in every syntax, and the names of withheld pages."""

import string

import pytest

from kbpublic.cut.marker import find_marker
from kbpublic.markdown.front_matter import read_front_matter

TOP = "# Page\n\nOpen.\n\n"
PRIVATE = {"personal/loan.md": "# L\n", "personal/Long Trip.md": "# T\n", "personal/both.md": "b\n"}


def cut_pages(canon, sources, **others):
    """Returns what each source publishes, and the rules and lines of its warnings."""
    pages = {f"p{number}.md": source for number, source in enumerate(sources)}
    result = canon.write(pages | PRIVATE | {"topics/both.md": "# B\n"} | others).cut()
    published = canon.slice()
    rules = ("near-marker", "doubtful-comment", "unclosed-comment")
    found = [finding for rule in rules for finding in result.findings(rule)]
    return {
        source: (
            published[name].decode(),
            [(f["rule"], f["line"]) for f in found if f["path"] == f"knowledge/{name}"],
        )
        for name, source in pages.items()
    }


def test_every_single_slip_in_the_marker_cuts():
    marker, slips = "<!-- public-cut -->", set()
    for at in range(len(marker) + 1):
        head, tail = marker[:at], marker[at:]
        slips |= {head + tail[1:], head + tail[1::-1] + tail[2:]}
        for key in string.printable[:97] + "сж—":
            slips |= {head + key + tail, head + key + tail[1:]}
    places = {slip: find_marker(f"Open.\n\n{slip}\nzebra\n") for slip in slips}
    assert [slip for slip, place in places.items() if place not in range(7, 13)] == []


def test_a_near_miss_marker_cuts_and_warns(canon):
    markers = [
        "&lt;!-- public-cut --&gt;",
        "<!-- private-cut -->",
        "<!-- publish-cut -->",
        "<!-- do not publish below this line -->",
        "<!-- DO NOT PUBLSH ANYTHING BELOW -->",
        "<!-- cut here, private below -->",
        "<!-- the rest of this page is private -->",
        "<!-- end of public part -->",
        "<!-- ниже не публиковать -->",
        "<!-- ниже личное: public-cut -->",
        "%% всё, что ниже, не для публикации %%",
        "%% public-cut %%",
        "[//]: # (public-cut)",
        '[comment]: <> "private below"',
        "{/* public-cut */}",
        "{# public-cut #}",
        "{% comment %}public-cut{% endcomment %}",
        "--- public-cut ---",
        "(public-cut)",
        "**public-cut**",
        "Do not publish the rest.",
        "<!-- cut -->",
        "<!-- do not publish the next paragraph -->",
        "<!-- следующий раздел не публиковать -->",
        "**Do not publish below this line.**",
    ]
    sources = [f"{TOP}{marker}\nzebra\n" for marker in markers]
    assert cut_pages(canon, sources) == dict.fromkeys(sources, (TOP, [("near-marker", 5)]))


@pytest.mark.parametrize(
    "text",
    [
        "<!-- TODO: do not publish yet -->",
        "<!-- do not publish until the table below is done -->",
        "<!-- Do not publish. Below is a draft -->",
        "<!-- public but not indexed -->",
        "<!-- the code below is not private -->",
        "<!-- end of public API -->",
        "<!-- section:public-cut -->",
        "## The marker {#public-cut}",
        "## public-cut",
        "Use `%% public-cut %%` or <code>&lt;!-- public-cut --&gt;</code>.",
        "Everything below the marker is private.",
        "notes --> public-cut --> site",
    ],
)
def test_talk_is_no_marker(text):
    assert find_marker(f"{TOP}{text}\n\nMore.\n") is None


def test_a_plain_comment_goes_silently(canon):
    expected = {
        "a %%zebra%%b\n": "a b\n",
        "100%% a %%zebra%%b\n": "100%% a b\n",
        "a\n\n%%\nzebra\n\n```mermaid\n%% zebra\n```\n%%\nb\n": "a\n\nb\n",
        "a\n[//]: # (zebra\nzebra)\n> b\n> [comment]: <> (zebra (c))\n": "a\n> b\n> \n",
        "!!! note\n\n    a\n\n    <!-- zebra -->\n    b\n": "!!! note\n\n    a\n\n    b\n",
        "<details>\n\n    a %%zebra%%\n\n</details>\n": "<details>\n\n    a \n\n</details>\n",
        "a <!-- zebra --> b\n\n```\nA --> B\n```\n": "a  b\n\n```\nA --> B\n```\n",
        "<!-- zebra -->\na --> b\n": "a --> b\n",
        "---\n# zebra\n\ntitle: a\n---\nb\n": "---\n\ntitle: a\n---\nb\n",
        '+++\n# zebra\na = "b # c" # zebra\n+++\n': '+++\na = "b # c"\n+++\n',
    }
    assert cut_pages(canon, expected) == {source: (text, []) for source, text in expected.items()}


def test_a_doubtful_comment_goes_with_a_warning(canon):
    comments = [
        "<!--\n```mermaid\nA --> B\nB --> zebra\n```\n\nzebra\n-->",
        "<!-- A --> zebra -->",
        "<!-- a <!-- b --> zebra -->",
        "<!--\n<!-- a -->\nzebra\n\n<!-- b --> zebra\n\nzebra -->",
        "<!--\nA --> B\n\nc <!-- d --> zebra\n\nzebra\n-->",
        "<!-- A --> B\n\n<!-- d -->\nzebra\n-->",
        "<!— zebra —>",
        "%%\n100%% zebra\n%%",
        "{# zebra #}",
        "{/* zebra */}",
        "{{/* zebra */}}",
        "{% comment %}\n\nzebra\n\n{% endcomment %}",
        "{>> zebra <<}",
        "<? zebra ?>",
        "<div hidden><div>a</div>\n\nzebra</div>",
        '<span style="display: none">zebra</span>',
        "    <!-- zebra -->",
    ]
    sources = [f"{TOP}{comment}\n\nEnd.\n" for comment in comments]
    expected = (f"{TOP}\nEnd.\n", [("doubtful-comment", 5)])
    assert cut_pages(canon, sources) == dict.fromkeys(sources, expected)


def test_a_bare_opening_and_a_later_arrow_warn(canon):
    source = "Type <!-- to open.\n\nOne.\n\nTwo.\n\nSo a --> b.\n"
    assert cut_pages(canon, [source]) == {source: ("Type  b.\n", [("doubtful-comment", 1)])}


def test_what_an_editor_shows_stays(canon):
    sources = [
        "It is 100%% sure, and 50%% done.\n",
        "Use %% or `%%`.\n\n```mermaid\n%% a\nA --> B\n%% b\n```\n",
        '<pre class="mermaid">\n%% a\n%% b\n</pre>\n',
        "## A {#a}\n\n## B {#b .c}\n\n(?<!-) and a -> b, `#}`\n",
        "!!! note\n    ```html\n    <!-- a -->\n\n    [b](personal/loan.md)\n    ```\n",
        "Code:\n\n    <p>a</p>\n    <!-- b -->\n",
        '<p title="a hidden b" aria-hidden="true">c</p>\n',
        "[[both]] [[topics/both#None|b]] [[missing]] ![[pic.png]] `[[loan]]` [[personal]]\n",
    ]
    found = cut_pages(canon, sources, **{"pic.png": b"\x89PNG\r\n\x1a\n"})
    assert found == {source: (source, []) for source in sources}


def test_front_matter_loses_its_comments_and_keeps_its_values(canon):
    clean = (
        "---\nя: 'a # b'{0}\nurl: http://a.example/#b{0}\npublish:true\n"
        "c: |{0}\n  # d\n{1}e: [f,{0}\n  g]\n{1}---\n"
    )
    source = clean.format("  # zebra", "# zebra <!--\n")
    assert cut_pages(canon, [source]) == {source: (clean.format("", ""), [])}
    assert read_front_matter(source).meta == read_front_matter(clean.format("", "")).meta


def test_a_withheld_page_loses_its_name_and_title(canon):
    expected = {
        '[Trip]: personal/Long Trip.md "Title"\n': "Trip\n",
        'a\n  [Trip]: <personal/Long Trip.md>\n  "Title"\n': "a\n  Trip\n",
        "[[personal/loan|a note]] [[Loan#Sum]]\n": "a note [not published]\n",
        "![[long trip]] [[personal/gone]]\n": "[not published] [not published]\n",
        "| a |\n|-|\n| [[loan\\|b]] |\n": "| a |\n|-|\n| b |\n",
        '---\nsee: "[[personal/loan|a note]]"\n---\n': '---\nsee: "a note"\n---\n',
        "!!! note\n\n    [a](personal/loan.md)\n": "!!! note\n\n    a\n",
        "[[#Sum|a]]\n<!-- public-cut -->\n## Sum\n": "a\n",
    }
    assert cut_pages(canon, expected) == {source: (text, []) for source, text in expected.items()}
