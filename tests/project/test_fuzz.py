"""Properties of the parsers that we wrote. KBPUBLIC_FUZZ=20000 tries that many new inputs each."""

import contextlib
import os
import pickle
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbpublic.adr.folder import log_of
from kbpublic.adr.read import read_record
from kbpublic.base.errors import UnreadableError
from kbpublic.canon.maps import parse_mappings
from kbpublic.cut.flags import withholding_flag
from kbpublic.cut.mark import find_marks
from kbpublic.cut.marker import find_marker
from kbpublic.cut.patterns import PatternList, parse_patterns
from kbpublic.cut.relink import Relinker
from kbpublic.cut.text import Text
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.front_matter import find_block, read_front_matter
from kbpublic.site.render import render_page

AT_LENGTH = int(os.environ.get("KBPUBLIC_FUZZ", "0"))
fuzz = settings(
    max_examples=AT_LENGTH or 200,
    derandomize=not AT_LENGTH,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
one_of = st.sampled_from
# What `decode` can return.
CHARACTER = st.characters(codec="utf-8", exclude_characters="\0\r")
WORD = st.text("abcxyzабвйё", min_size=1, max_size=6)


def soup(*pieces, size=30):
    piece = st.one_of(one_of(pieces), one_of(pieces[::-1]), one_of("\n\n "), CHARACTER)
    return st.lists(piece, max_size=size).map("".join)


MARKDOWN = soup(
    *"[]()!`<>\\|\"'*_~: \t#-&\xa0\u2028\x0c",
    *("\n\n", "```", "~~~", "> ", "- ", "1. ", "- [x] ", "    ", "---\n", "|-|-|\n", "> [!NOTE]\n"),
    *("<!--", "-->", "<!-- section:a -->", "<!-- public-cut -->", "`<!-- public-cut -->`"),
    *("[a]", "[a]: ", "[^a]", "[^a]: ", "[^b]:", "](", "](gone.md)", "](here.md)", "gone.md", "a"),
    *("<a href='gone.md'>", "<img src=gone.md>", "</a>", "<div>", "<b>", "<table>", "<pre>", "<x>"),
    *("http://a.example/", "www.", "a@b.co", "&#", "%", "title: ", "ADR 1", "- " * 12, ">" * 70),
)


def cut(source):
    """A page's way through the cut, where all is public but `gone.md`."""
    relinker = Relinker("page.md", lambda target: "gone" not in target.path)
    return Text(source[: find_marker(source)]).settled(relinker.edits).content


def every_token(tokens):
    for token in tokens:
        yield token
        yield from every_token(token.children or ())


@fuzz
@given(
    MARKDOWN,
    one_of(["<!-- public-cut -->", "  <!--PUBLIC_CUT-->", "<!— public cut: ниже личное —>"]),
    MARKDOWN,
)
def test_text_below_a_marker_changes_nothing(above, marker, below):
    page = f"{above}\n{marker}\n"
    assert cut(f"{page}{below}SECRET") == cut(page)


@fuzz
@given(MARKDOWN)
def test_cutting_twice_equals_cutting_once(source):
    once = cut(source)
    assert cut(once) == once


@fuzz
@given(MARKDOWN)
def test_a_reader_gets_no_private_link_and_no_comment(source):
    for token in every_token(parse_page(cut(source))[1]):
        assert (token.attrs.get("href") or token.attrs.get("src")) != "gone.md"
        if token.type.startswith("html"):
            # A marker in backticks on its own line is a quotation, wherever a span began.
            assert not re.search("<!--(?! section:a -->| public-cut -->)", token.content)


def same(text):
    """A pair is what the author wrote, and what must be published."""
    return text, text


INLINE = st.one_of(
    WORD.map(same),
    one_of(["`<!-- a -->`", "``[a](gone.md)``", "*a*", "<b>"]).map(same),
    one_of(["[a](here.md 'b')", "![a](https://a.example/gone.md)", "\\[a](b)", "[c]"]).map(same),
    MARKDOWN.map(lambda inside: re.sub("-|\n|cut", "", inside)).map(
        lambda inside: (f"a<!-- SECRET {inside} -->b", "ab")
    ),
    st.builds(
        lambda form, label: (form.format(label), label),
        one_of(["[{}](gone.md)", '![{}](<my gone.md> "SECRET")', "<a href='gone.md'>{}</a>"]),
        WORD,
    ),
)


@st.composite
def blocks(draw):
    """A paragraph, heading, table, fence or definition, at any depth of quotes and lists."""
    parts = draw(st.lists(INLINE, min_size=1, max_size=4))
    written, published = (" ".join(side) for side in zip(*parts, strict=True))
    form = draw(
        one_of(
            [
                "a {}",
                "`<!-- public-cut -->` {}",
                "## {}",
                "| a |\n|---|\n| a {} |",
                "fence",
                "definition",
            ]
        )
    )
    if form == "fence":
        pair = same(f"~~~\n{written}\n~~~")
    elif form == "definition":
        return "[unused]: https://a.example/SECRET\n\n", "\n"
    else:
        pair = form.format(written), form.format(published)
    for opening in draw(st.lists(one_of(["> ", "- ", "1. "]), max_size=14)):
        indent = opening if opening == "> " else " " * len(opening)
        pair = [opening + side.replace("\n", f"\n{indent}") for side in pair]
    return tuple(f"{side}\n\n" for side in pair)


@fuzz
@given(st.lists(blocks(), min_size=1, max_size=4))
def test_comments_and_private_targets_go_and_all_else_stays_byte_for_byte(pairs):
    written, published = ("".join(side) for side in zip(*pairs, strict=True))
    assert cut(written) == published


@fuzz
@given(MARKDOWN)
def test_any_page_renders_and_its_result_pickles(source):
    find_marks(source)
    document = render_page("knowledge/adr/001-a.md", source)
    assert pickle.loads(pickle.dumps(document)) == document


YAML = soup(
    *"[]{}:,#'\"|>&*!?%@\t-",
    *(
        "---\n",
        "...\n",
        "```\n",
        "+++\n",
        "title: ",
        "tags:\n  - ",
        "draft: ",
        "a: b\n",
        "? ",
        "  ",
    ),
    *("!!python/object ", "<<: ", "&a ", "*a", '"\\ud800"', '"\\U99999999"', "\x85", "status: "),
    size=12,
)


@fuzz
@given(one_of(["---\n", "\n--- \n", "+++\n", ""]), YAML, one_of(["\n---\n", "\n...\n", ""]), YAML)
def test_front_matter_is_split_off_or_refused_with_a_line(opening, inside, closing, body):
    text = opening + inside + closing + body
    render_page("knowledge/adr/001-a.md", text)
    try:
        front = read_front_matter(text)
        withholding_flag(text)
    except UnreadableError as problem:
        assert 1 <= problem.line <= len(text.splitlines()) + 2
    else:
        assert front.end == (find_block(text).end if find_block(text) else 0)
        assert read_front_matter(text[: front.end]) == front


@fuzz
@given(
    st.lists(one_of(["title: A", "tags: [a, b]", "a:\n  - b", "# c", "", "b: [", "x"]), max_size=4),
    one_of(["draft: true", 'Publish: "no"', "private:true", "contour: u # mine", "public : off"]),
    st.integers(0, 4),
    one_of(["\n---\n", "\n...\n", "\n"]),
    MARKDOWN,
)
def test_a_private_flag_withholds_or_blocks_whatever_surrounds_it(lines, flag, at, closing, body):
    text = "---\n" + "\n".join([*lines[:at], flag, *lines[at:]]) + closing + body
    with contextlib.suppress(UnreadableError):
        assert withholding_flag(text)


RECORD = soup(
    *"|:*[]()`-,#²٣",
    *("# ", "## ", "- ", "Status", "Статус", "Date", "Related", "Supersedes", "Superseded by "),
    *("accepted", "Заменён", "Decision", "ADR 001", "ADR-2", "0002", "9" * 5000, "2024-02-30"),
    *("5 марта 2024", "31.04.0000", "[a](002-b.md)", "[[2]]", "[[²]]", "|-|-|\n", "---\n", "```\n"),
    *("<!--", "~~", ": ", "\n\n", "\nStatus: ", "\nDate: ", "\nRelated: ", "\n## Status\n"),
    *("\nSupersedes: ADR 002", "\nExtends: [a](001-a.md)", "\nStatus: superseded by 001"),
)


@fuzz
@given(RECORD, RECORD)
def test_any_records_make_a_log_whose_relations_hold_both_ways(one, other):
    records = log_of({"adr/001-a.md": f"# A\n{one}", "adr/002-b.md": f"# B\n{other}"}).records
    assert len(records) == 2
    for path, record in records.items():
        for kind, inverse in (("supersedes", "superseded_by"), ("extends", "extended_by")):
            assert all(path in records[to].to_json()[inverse] for to in record.paths(kind))


@fuzz
@given(
    one_of(["{}: {}", "**{}:** {}", "- {}: {}", "| {} | {} |", "## {}\n\n{}"]),
    one_of([("Status", "Accepted", "Date"), ("Статус", "Принято", "Дата")]),
    st.dates().filter(lambda day: 1990 < day.year < 2090) | st.just("2024-02-29"),
    MARKDOWN,
)
def test_a_header_is_read_whatever_the_body_holds(form, words, day, body):
    status, value, date = words
    header = f"{form.format(status, value)}\n{form.format(date, day)}"
    text = f"# ADR 007: Title\n\n{header}\n\n## Context\n\n{body}"
    record = log_of({"adr/007-a.md": text}).records["adr/007-a.md"]
    assert (record.number, record.title, record.status) == (7, "Title", "accepted")
    assert str(record.date) == str(day)
    assert read_record("adr/007-a.md", text.replace("\n", "\r\n")) == read_record(
        "adr/007-a.md", text
    )


LINES = soup(*'#`"/\\*![]?-', "=>", "⇒", "group", "a/b.md", "**", "knowledge/", "[z-a]", size=12)


@fuzz
@given(
    LINES,
    st.lists(WORD | one_of(["my plan", "C#", "100%", "a?"]), min_size=1, max_size=3).map("/".join),
    one_of(["{} => {}", "  {}=>{}\t", "- `{}` => `{}`", '"{}" ⇒ {}  # why', "{}\xa0=>\xa0{}"]),
    LINES,
)
def test_a_registry_line_is_read_whatever_surrounds_it(above, path, form, below):
    line = above.count("\n") + 2
    mappings = parse_mappings(f"{above}\n{form.format(path, 'group')}\n{below}")
    assert [(each.left, each.right) for each in mappings if each.line == line] == [(path, "group")]


@fuzz
@given(LINES, WORD)
def test_the_last_ignore_line_withholds_whatever_stands_above_it(above, name):
    assert PatternList(parse_patterns(f"{above}\n{name}/")).excluding(f"knowledge/{name}/a.md")


@fuzz
@given(
    soup(*'ab/ .\\*#"', "knowledge/", "[a]", size=5), st.lists(one_of("ab"), min_size=1, max_size=3)
)
def test_the_index_of_an_ignore_file_loses_no_match(line, names):
    path = "/".join(["knowledge", *names])
    patterns = [pattern for pattern in parse_patterns(line) if not pattern.negated]
    assert bool(PatternList(patterns).excluding(path)) == any(p.covers(path) for p in patterns)
