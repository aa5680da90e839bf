"""Decision records on the site: the panel, the banner, the log and the graph."""

import json
import re
import statistics

import pytest

from browser import PHONE, Tab, serve
from site_checks import ParsedPage, dead_links, part
from support import Canon, copy_tree, run, shared, tree


def record(title, status, *lines):
    return f"# {title}\n\n**Status:** {status}  \n" + "  \n".join(lines) + "\n"


MINE = {
    "adr/README.md": "# Our decisions\n\nStart at ADR 003.\n",
    "paper.md": "# Paper\n\nCompare ADR-0003 with ADR-003.\n",
    "adr/001-files.md": record("ADR 001: Files", "Superseded", "**Date:** 2025-01-02"),
    "adr/002-months.md": record("Months", "Superseded", "**Supersedes:** [001](001-files.md)"),
    "adr/003-topics.md": record("Topics", "Accepted", "**Supersedes:** [002](002-months.md)"),
    "adr/004-wiki.md": record(
        "Wiki `<script>window.ran = 1</script>`",
        "Proposed",
        "**Supersedes:** [003](003-topics.md)",
        "**Related:** [009](009-salaries.md), [005](005-kept.md) (`<i>a & c`)",
        "\n## Context\n\nSee ADR 001, **ADR** 002, `ADR 003` and [ADR 001](003-topics.md).",
        "\nNot ours: **MCP** ADR 002, «ADR 001 в репозитории `tools`», ADR 004, ADR 009, ADR 023.",
    ),
    "adr/005-kept.md": record("Kept", "Accepted"),
    "adr/006-hen.md": record("Hen", "Superseded", "**Supersedes:** [007](007-egg.md)"),
    "adr/007-egg.md": record("Egg", "Superseded", "**Supersedes:** [006](006-hen.md)"),
    "adr/008-early.md": record("Early", "Superseded by ADR 004"),
    "adr/009-salaries.md": "---\ndraft: true\n---\n" + record("Salary bands", "Rejected"),
    "adr/023-one.md": record("One twin", "Accepted"),
    "adr/023-two.md": record("Other twin", "Accepted"),
}
THEIRS = {"team/adr/001-train.md": record("Train", "Deprecated")}
STANDINGS = {
    "adr/001-a.md": record("Stale", "Accepted"),
    "adr/002-b.md": record("New", "Accepted", "Supersedes: ADR 001"),
    "adr/003-c.md": record("Part", "Accepted", "Partly supersedes: ADR 002"),
    "adr/004-d.md": record("Idea", "Proposed", "Supersedes: ADR 003"),
    "adr/005-e.md": record("Kept", "Accepted"),
    "adr/006-f.md": record("No", "Rejected", "Supersedes: 005"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decisions")
    mine, team = Canon(folder / "mine", MINE), Canon(folder / "team", THEIRS)
    mine.build("--root", f"org={team.path}", "--publish-root", "org")
    return mine.out / "site"


def adr(site, name, opening, closing):
    return part(site, f"knowledge/adr/{name}", opening, closing)


def related(site, name, kind):
    links = adr(site, name, f'data-kind="{kind}">', "</dd>").links
    return {link.split("/")[-2][:3] for link in links}


def test_no_link_is_dead(site):
    assert dead_links(site) == []


def test_a_record_shows_its_standing_under_its_title(site):
    assert adr(site, "001-files", "</h1>", "</div>").text == "Superseded 2025-01-02 All decisions"
    assert related(site, "001-files", "superseded_by") == {"002"}


def test_the_banner_skips_to_the_end_of_a_chain_and_survives_a_cycle(site):
    banner = adr(site, "001-files", 'role="note">', "</div>")
    assert banner.links == ["../../../knowledge/adr/003-topics/"]
    assert "No record on this site" in adr(site, "006-hen", 'role="note">', "</div>").text


def test_a_proposal_shows_on_the_record_that_it_would_replace_but_raises_no_banner(site):
    assert "Proposed" in adr(site, "003-topics", 'data-kind="superseded_by">', "</dd>").text
    assert b"kb-banner" not in (site / "knowledge/adr/003-topics/index.html").read_bytes()
    assert "Replacement proposed in 004" in part(site, "decisions", "<table", "</table>").text


def test_a_banner_does_not_call_a_proposal_in_force(site):
    assert "not yet in force:004" in adr(site, "008-early", 'role="note">', "</div>").text


def test_a_number_in_prose_is_a_link_only_to_one_record_of_ours(site):
    ours = adr(site, "004-wiki", "<p>See", "</p>")
    assert [link.split("/")[-2][:3] for link in ours.links] == ["001", "002", "003", "003"]
    assert ours.text == "ADR 001, ADR 002, ADR 003 and ADR 001."
    assert adr(site, "004-wiki", "<p>Not ours", "</p>").links == []
    assert len(part(site, "knowledge/paper", "<p>Compare", "</p>").links) == 1
    assert "Our decisions" in adr(site, "003-topics", 'id="__backlinks">', "</nav>").text


def test_a_withheld_record_leaves_no_trace_and_titles_stay_text(site):
    for name, content in tree(site).items():
        assert not re.search(b"Salary|salaries", content), name
        assert not (name.endswith(".html") and re.search(b"<script>window.ran|<i>a", content)), name
    assert "Rejected" not in part(site, "decisions", "<article", "</article>").text
    assert "<i>a & c" in adr(site, "004-wiki", 'data-kind="related">', "</dd>").text


def test_the_index_lists_every_record_with_its_address(site):
    index = json.loads((site / "decisions/index.json").read_bytes())
    records = {entry["path"].removeprefix("knowledge/"): entry for entry in index["records"]}
    assert index["format"] == 1
    assert records.keys() == {*MINE, *THEIRS} - {"paper.md", "adr/README.md", "adr/009-salaries.md"}
    assert records["adr/001-files.md"]["in_force"] == ["knowledge/adr/003-topics.md"]
    assert records["team/adr/001-train.md"]["roots"] == ["org"]
    assert all((site / entry["url"] / "index.html").is_file() for entry in index["records"])


def test_rows_counts_cards_and_the_graph_agree_on_what_holds(canon):
    canon.write(STANDINGS).build()
    site = canon.out / "site"
    log = (site / "decisions/index.html").read_text(encoding="utf-8")
    expected = ["superseded", "accepted", "accepted", "proposed", "accepted", "rejected"]
    for tag in ("tr", "g"):
        assert re.findall(rf'<{tag} class="kb-entry kb-(\w+)', log) == expected
    assert "In force <small>3</small>" in log
    assert adr(site, "001-a", "</h1>", "</div>").text.startswith(
        "Superseded Its own page says: Acc"
    )
    table = part(site, "decisions", "<table", "</table>").text
    assert ("Replacement rejected in 006" in table, "Superseded by 006" in table) == (True, False)
    assert re.findall(r"kb-arrow kb-(\w+)", log) == ["supersedes", "supersedes_partial"]
    assert len(set(re.findall(r'<path class="kb-(supersedes\w*)', log))) == 4


def test_the_logs_warnings_do_not_stop_a_strict_build(canon):
    canon.write({name: text for name, text in MINE.items() if "twin" in text}).build("--strict")


def test_a_slice_without_records_says_so(canon):
    canon.build()
    site = canon.out / "site"
    assert "No decision records" in part(site, "decisions", "<article", "</article>").text
    assert json.loads((site / "decisions/index.json").read_bytes())["records"] == []


def test_a_reader_without_scripts_follows_the_graph_the_banner_and_the_panel(browser, site):
    page = Tab(browser, java_script_enabled=False).page
    with serve(site) as home:
        page.goto(home)
        page.click(".kb-views >> text=Decisions")
        page.click(".kb-graph text:has-text('Files')")
        page.wait_for_url("**/001-files/")
        page.click(".kb-banner a")
        page.wait_for_url("**/003-topics/")
        page.click("[data-kind=supersedes] a")
        page.wait_for_url("**/002-months/")
        page.click("text=All decisions")

        def shown():
            return page.locator(".kb-records td:first-child > a:visible").all_inner_texts()

        page.check("[value=accepted]")
        assert shown() == ["003 Topics", "005 Kept", "023 One twin", "023 Other twin"]
        assert not page.is_visible(".kb-no-match")
        page.click(".kb-filters label:has-text('org')")
        assert (shown(), page.is_visible(".kb-no-match")) == ([], True)
        assert page.locator("label:has(:checked) small:visible").all_inner_texts() == ["0", "0"]
        page.check("[name=status][value=all]")
        assert shown() == ["001 Train"]


def test_the_keyboard_lights_and_opens_a_record_on_a_phone(browser, site):
    tab = Tab(browser, PHONE)
    page = tab.page
    with serve(site) as home:
        page.goto(home + "decisions/")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        lit = """() => [...document.querySelectorAll('.kb-bands path')]
            .flatMap((band, row) => getComputedStyle(band).display == 'none' ? [] : [row])"""
        assert page.evaluate(lit) == []
        page.focus(".kb-graph a >> nth=0")
        page.keyboard.press("Tab")
        assert page.evaluate(lit) == [1]
        page.keyboard.press("Enter")
        page.wait_for_url("**/002-months/")
    assert (tab.errors, tab.foreign_requests) == ([], [])


def test_the_real_records_show_their_relations(tmp_path):
    copy_tree(shared("corpora/kb-public/knowledge/adr"), tmp_path / "mine/knowledge/adr")
    assert run("build", "--canon", tmp_path / "mine", "--out", tmp_path / "out").code == 0
    site = tmp_path / "out/site"
    name = {page.name[:3]: page.name for page in (site / "knowledge/adr").glob("*/")}
    assert related(site, name["012"], "extended_by") == {"013"}
    assert related(site, name["012"], "related") >= {"001", "003", "008", "011"}
    assert "017" in related(site, name["013"], "extended_by")
    body = adr(site, name["017"], "<article", "</article>")
    assert "ADR 016" in body.text
    assert not any(name["016"] in link for link in body.links if not link.startswith("http"))


def test_a_thousand_links_give_a_log_of_modest_size(tmp_path):
    copy_tree(shared("corpora/adr/cascade-ide"), tmp_path / "mine/knowledge/adr")
    run("cut", "--canon", tmp_path / "mine", "--out", tmp_path / "out")
    assert run("site", tmp_path / "out/public-kb", "--out", tmp_path / "out").code == 0
    log = (tmp_path / "out/site/decisions/index.html").read_text(encoding="utf-8")
    graph = ParsedPage(re.split('<svg class="kb-graph"|</article>', log)[1])
    assert len(set(graph.links)) == 163
    assert len(log.encode()) < 400_000
    pages = (tmp_path / "out/site/knowledge").rglob("index.html")
    assert statistics.median(page.stat().st_size for page in pages) < 45_000
