"""The site's search box in Chromium, and the files that the site offers to programs."""

import json
import os
import random
import re
from urllib.parse import quote, unquote

import pytest
from benchmarks import search as benchmark

from browser import PHONE, Tab, serve
from kbpublic.search.forms import finished_terms, near_terms, noun_terms, respellings
from kbpublic.search.terms import WORD, query_words, word_terms
from support import Canon, prose, run, shared, tree

WITHHELD = ("zonedquokka", "markedquokka", "belowquokka", "commentquokka", "titlequokka")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    org = Canon(folder / "team", {"fleet.md": "# Fleet\n\nEach walrus has a boat.\n"})
    mine = Canon(
        folder / "mine",
        {
            "public-kb.toml": '[site]\nlanguage = "en"\n',
            "zoo.md": f"# Zoo\n\n{prose(1, 900)}\n\n## Уход за моржами\n\nFeed the walrus daily.\n",
            "adr/001-pool.md": "# ADR 001: A walrus pool\n\nStatus: Accepted\n\nTags: #water\n",
            "odd #1?.md": "# <img src=x onerror=alert(1)> gecko\n\nA <script>alert(2)</script>\n",
            "personal/diary.md": "# Diary\n\nzonedquokka\n",
            "marked.md": "DO NOT PUBLISH\n\nmarkedquokka\n",
            "half.md": "# Half\n\n<!-- section:commentquokka -->\nOpen.\n"
            '[diary](personal/diary.md "titlequokka")\n\n<!-- public-cut -->\nbelowquokka\n',
            **{f"herd/{n}.md": f"# Herd {n}\n\nA yak grazes.\n" for n in range(12)},
        },
    )
    mine.build("--root", f"org={org.path}", "--publish-root", "org")
    return mine.out


@pytest.fixture(scope="module")
def home(built):
    with serve(built / "site") as url:
        yield url


@pytest.fixture
def tab(browser):
    tab = Tab(browser)
    tab.page.on("dialog", lambda dialog: tab.errors.append("a script ran"))
    yield tab
    tab.context.close()
    assert (tab.errors, tab.foreign_requests) == ([], [])


def titles(page, query):
    page.wait_for_function(
        "query => document.querySelector('#kb-results')?.dataset.query === query", arg=query.strip()
    )
    return page.locator(".kb-result > strong").all_text_contents()


def test_the_keyboard_alone_reaches_the_matching_section(tab, home):
    page, requested = tab.page, []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(home + "knowledge/herd/3/", wait_until="networkidle")
    assert not [url for url in requested if "search" in url]

    page.keyboard.press("/")
    page.keyboard.type("морж feed")
    assert titles(page, "морж feed") == ["Zoo"]
    assert page.text_content(".kb-result-section") == "Уход за моржами"
    assert page.locator(".kb-result mark").all_text_contents() == ["моржами", "Feed"]
    page.keyboard.press("Escape")
    assert page.is_hidden(".kb-search-panel")
    assert "q=" not in page.url

    page.keyboard.press("/")
    page.keyboard.type("walrus")
    order = titles(page, "walrus")
    for _ in range(order.index("Zoo") + 2):
        page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowUp" if order[-1] != "Zoo" else "ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(home + "knowledge/zoo/#" + quote("уход-за-моржами"))
    assert page.locator(":target").text_content() == "Уход за моржами"


def test_results_carry_labels_and_a_filter_that_can_be_shared(tab, home):
    page = tab.page
    page.goto(home + "?q=walrus")
    assert len(titles(page, "walrus")) == 3
    badges = page.locator(".kb-result").first.locator(".kb-result-badges span")
    assert badges.all_text_contents() == ["Accepted", "personal"]
    page.click(".kb-search-roots button[value=org]")
    page.wait_for_selector("button[value=org][aria-pressed=true]")
    assert page.url == home + "?q=walrus&in=org"
    page.goto(home + "?q=walrus&in=ORG")
    assert titles(page, "walrus") == ["Fleet"]
    page.fill(".kb-search input", "yak")
    assert titles(page, "yak") == []
    assert re.search(r"org.*\b12\b", page.text_content(".kb-search-status"))


def test_show_more_keeps_the_keyboard_in_the_results(tab, home):
    page = tab.page
    page.goto(home + "?q=yak")
    titles(page, "yak")
    assert page.get_by_role("status").text_content() == "Pages found: 12"
    page.keyboard.press("Tab")
    page.locator(".kb-search-more").press("Enter")
    page.wait_for_selector(".kb-search input:focus[aria-activedescendant=kb-result-8]")
    assert page.locator(".kb-result").count() == 12


def test_an_open_tab_follows_a_new_publication(tab, canon):
    canon.write({"z.md": "# Last\n\nwalrus\n"}).build()
    with serve(canon.out / "site") as home:
        tab.page.goto(home + "?q=walrus")
        assert titles(tab.page, "walrus") == ["Last"]
        canon.write({"a.md": "# First\n\nnarwhal\n"}).build()
        # The server dates files to the second, which two quick builds may share.
        os.utime(canon.out / "site/search/index.json", (2**32, 2**32))
        tab.page.fill(".kb-search input", "narwhal")
        assert titles(tab.page, "narwhal") == ["First"]


def test_a_result_unfolds_and_marks_its_passage_and_back_returns(tab, canon):
    folded = "<details><summary>More</summary>\n\nThe narwhal sleeps.\n\n</details>\n"
    canon.write({"a.md": f"# Sea\n\n{folded}"}).build()
    with serve(canon.out / "site") as home:
        page = tab.page
        page.goto(home + "?q=narwhal+qwzxqwzx")
        assert titles(page, "narwhal qwzxqwzx") == ["Sea"]
        assert "No page has “qwzxqwzx”" in page.text_content(".kb-search-panel")
        page.click(".kb-result")
        assert page.wait_for_selector("details[open] mark").text_content() == "narwhal"
        tab.back()
        assert titles(page, "narwhal qwzxqwzx") == ["Sea"]


def test_a_phone_shows_every_result_within_its_width(browser, home):
    tab = Tab(browser, PHONE, has_touch=True)
    page = tab.page
    page.goto(home)
    page.tap(".kb-search input")
    page.keyboard.type("yak")
    assert len(titles(page, "yak")) == 8
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.tap(".kb-search-more")
    page.tap("#kb-result-11")
    page.wait_for_url(re.compile(r"/knowledge/herd/\d+/$"))
    tab.context.close()


def test_queries_and_pages_stay_text(tab, home):
    page = tab.page
    page.goto(home)
    for query, message in {
        '"gecko" AND -(': "Pages found",
        "<script>alert(2)</script>": "Pages found",
        "constructor __proto__": "Nothing found",
        "🦭": "at least one letter",
        "x" * 1001: "limit of 1,000",
        "": "Type to search",
        "gecko": "Pages found: 1",
    }.items():
        page.fill(".kb-search input", query)
        found = titles(page, query)
        assert message in page.text_content(".kb-search-status"), query
        assert page.locator(".kb-search script, .kb-search img").count() == 0
    assert "gecko" in found[0]
    assert "<script>alert(2)</script>" in page.text_content(".kb-result-text")
    page.click(".kb-result")
    page.wait_for_url(home + quote("knowledge/odd #1?/"))


def test_each_failure_is_told_and_tried_again(tab, home):
    page = tab.page

    def status(words):
        page.wait_for_selector(f".kb-search-status:has-text('{words}')")
        return page.locator(".kb-result").count()

    def refuse(pattern):
        page.route(pattern, lambda route: route.fulfill(status=503))

    for pattern in ("**/search/index.json", "**/search/terms/*", "**/box.css"):
        refuse(pattern)
        page.goto(home + "?q=yak")
        assert status("could not be loaded") == 0
        page.unroute(pattern)
        page.keyboard.press("Enter")
        assert status("Pages found: 12") == 8

    refuse("**/search/text/*")
    page.click(".kb-search-more")
    assert status("Show more") == 8
    page.unroute("**/search/text/*")
    page.click(".kb-search-more")
    assert status("Pages found: 12") == 12

    hanging = []
    page.route("**/search/text/*", lambda route: hanging.append(route))
    with page.expect_request("**/search/text/*"):
        page.fill(".kb-search input", "gecko")
    assert status("Searching") == 0
    page.unroute("**/search/text/*")
    page.fill(".kb-search input", "yak")
    assert status("Pages found: 12") == 8


def test_back_returns_to_the_same_place_in_a_longer_list(tab, home):
    page = tab.page
    page.goto(home + "?q=yak")
    page.click(".kb-search-more")
    page.click("#kb-result-10")
    page.wait_for_selector("article mark")
    # The second time the page is built anew, as without the back/forward cache.
    for come_back in (tab.back, page.reload):
        come_back()
        page.wait_for_selector("#kb-result-10[aria-selected=true]")
        assert page.locator(".kb-result").count() == 12


def test_enter_recovers_from_code_that_failed_to_load(tab, home):
    page = tab.page
    page.route("**/search/box.js", lambda route: route.abort())
    page.goto(home + "knowledge/zoo/")
    page.fill(".kb-search input", "gecko")
    page.wait_for_selector(".kb-search input:invalid")
    page.unroute("**/search/box.js")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert len(titles(page, "gecko")) == 1


def test_no_withheld_word_is_in_any_file_of_the_site(built):
    site = tree(built / "site")
    index = b"".join(content for name, content in site.items() if name.startswith("search/"))
    assert b"walru" in index
    for word in WITHHELD:
        assert not [name for name, content in site.items() if word[:9].encode() in content]


def test_programs_get_a_list_of_pages_and_their_markdown(built):
    site = tree(built / "site")
    listing = json.loads(site["search/documents.json"])
    pages = {page["path"]: page for page in listing["documents"]}
    assert listing["format"] == 1
    assert pages.keys() == tree(built / "public-kb").keys() - {"kb-public.json"}
    assert pages["knowledge/adr/001-pool.md"] == {
        "path": "knowledge/adr/001-pool.md",
        "url": "knowledge/adr/001-pool/",
        "markdown": "knowledge/adr/001-pool.md",
        "title": "ADR 001: A walrus pool",
        "roots": ["personal"],
        "tags": ["water"],
        "status": "accepted",
        "updated": None,
    }
    for page in pages.values():
        assert f'{page["markdown"]}">'.encode() in site[unquote(page["url"]) + "index.html"]
        assert f"]({page['markdown']})".encode() in site["llms.txt"]
    assert site["knowledge/zoo.md"] == (built / "public-kb/knowledge/zoo.md").read_bytes()
    assert site["knowledge/half.md"].startswith(b"# Half\n\nOpen.\n")


def test_the_browser_and_the_terminal_agree_on_every_term(tab, home):
    texts = [text.decode() for text in tree(shared("corpora/kb-public/knowledge/adr")).values()]
    chance = random.Random(5)
    letters = "abeinsyXZ019-._#+ абеёийнсяЯ\u0301\u00adéßİΣ搜索ǅ²ﬁ🦭Đб,ك\u064e"
    texts += ["".join(chance.choices(letters, k=chance.randint(1, 80))) for _ in range(2000)]
    typed = chance.sample(sorted({w.lower() for w in WORD.findall(texts[0])}), 60)
    nouns = sorted({word for text in texts for word in re.findall("[а-я]+", text)})
    tab.page.goto(home)
    found = tab.page.evaluate(
        """async ([texts, typed, nouns]) => {
          const { WORD, wordTerms, queryWords, nearTerms, nounTerms, finishedTerms, respellings } =
            await import("./assets/kbpublic/search/terms.js");
          return JSON.stringify([
            texts.map((text) => (text.match(WORD) ?? []).map(wordTerms)),
            texts.map((text) => queryWords(text).map((w) => [w.typed, w.term, w.parts])),
            typed.map(nearTerms),
            nouns.map(nounTerms),
            typed.map((word) => finishedTerms(word.slice(0, -2))),
            texts.slice(-2000).map((text) =>
              respellings([...text].slice(0, 4).join("").replaceAll("🦭", ""))),
          ]);
        }""",
        [texts, typed, nouns],
    )
    indexed, asked, near, forms, finished, respelled = json.loads(found)
    for text, in_page, in_query in zip(texts, indexed, asked, strict=True):
        assert in_page == [list(word_terms(word)) for word in WORD.findall(text)]
        assert in_query == [[w.typed, w.term, list(w.parts)] for w in query_words(text)]
    assert near == [sorted(near_terms(word)) for word in typed]
    assert forms == [noun_terms(word) for word in nouns]
    assert finished == [finished_terms(word[:-2]) for word in typed]
    assert respelled == [respellings(text[:4].replace("🦭", "")) for text in texts[-2000:]]


def test_the_real_corpus_answers_its_queries_in_both_places(browser, tmp_path):
    corpus = shared("corpora/kb-public")
    queries = benchmark.read_queries(shared("expected/queries.json"))
    assert run("build", "--canon", corpus, "--out", tmp_path).code == 0
    answers = [run("search", q.text, "--canon", corpus, "--json").json for q in queries]
    in_terminal = [[result["path"] for result in answer["results"]] for answer in answers]
    in_browser, downloads = benchmark.in_browser(browser, tmp_path / "site", queries)
    assert benchmark.score(queries, in_terminal).is_met
    assert benchmark.score(queries, in_browser).is_met
    assert [paths[0] for paths in in_browser] == [paths[0] for paths in in_terminal]
    assert max(downloads) <= benchmark.DOWNLOAD_TARGET
