"""No relation is invented, and what was not understood is said."""

import json

from support import Canon, run, tree

TYPED = ("supersedes", "superseded_by", "extends", "extended_by")


def record(more="", status="Accepted"):
    return f"# A choice\n\n**Status:** {status}\n{more}\n\n## Decision\n\nWe chose.\n"


def by_name(records):
    return {each["path"].rpartition("/")[2].removesuffix(".md"): each for each in records}


def read(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    result = run("adr", folder, "--json")
    return by_name(result.json["records"]), result


def test_a_removed_link_keeps_its_number_and_resolves_to_nothing(canon):
    links = [
        "[ADR 003](../work/x/adr/003-a.md)",
        "[ADR 003: Falcon](003-absent.md)",
        "[003](../work/x/adr/003-a.md)",
        "ADR [003](../work/x/adr/003-a.md)",
        "[**Falcon**](../work/x/adr/003-a.md)",
        "[3. Falcon](../work/plans/003-plan.md)",
        "[Falcon][ref]",
        '<a href="../work/x/adr/003-a.md">ADR 003 Falcon</a>',
        "[[work/x/adr/003-a|Falcon]]",
        "[ADR 3, Falcon](kb://org/adr/003-falcon.md)",
        "[our notes on ADR 003](../work/notes.md)",
        "[003](../work/notes.md)",
        "[Falcon](003-absent.html)",
        "[docs/adr/003](../work/notes.md)",
        "[`003-b`](../work/notes.md)",
        # The number beside the link is the withheld record's too.
        "ADR 003 ([Falcon](../work/x/adr/003-a.md))",
        "003 — [Falcon](../work/x/adr/003-a.md)",
    ]
    files = {
        f"adr/{number}-x.md": record(f"Supersedes: {link}, ADR 002\n\n[ref]: 003-gone.md")
        for number, link in enumerate(links, 100)
    }
    files |= dict.fromkeys(["adr/002-c.md", "adr/003-b.md", "work/x/adr/003-a.md"], record())
    files |= {"work/plans/003-plan.md": record(), "work/notes.md": "# Notes\n"}
    files["adr/100-x.md"] += "\nADR 003 was slow.\n"
    canon.write(files | {"page.md": f"# Page\n\nSee {links[-2].replace('../', '')}.\n"}).build()
    assert not [
        name for name, content in tree(canon.out / "public-kb").items() if b"Falcon" in content
    ]
    assert (
        b"Supersedes: ADR 003 [not published], "
        in tree(canon.out)["public-kb/knowledge/adr/104-x.md"]
    )
    index = json.loads((canon.out / "site/decisions/index.json").read_bytes())
    for found in map(by_name, (index["records"], canon.run("adr").json["records"])):
        assert [
            p for kind in (*TYPED, "related", "mentioned_in") for p in found["003-b"][kind]
        ] == []
        assert len(found["002-c"]["superseded_by"]) == len(links)
    assert b"__backlinks" not in tree(canon.out)["site/knowledge/adr/003-b/index.html"]


def test_a_removed_link_leaves_no_pronoun_that_means_another_record(canon):
    lines = [
        "Related: ADR 1 (superseded by [this](../work/plan.md))",
        "Related: ADR 1 (superseded [here](../work/plan.md))",
        "Related: ADR 1: this ADR replaces [its rule](../work/plan.md)",
        "[The decision](../work/plan.md) supersedes ADR 1",
        "\n## Context\n\n[This ADR](../work/plan.md) supersedes ADR 1.",
    ]
    files = {f"adr/{n}-b.md": record(line) for n, line in enumerate(lines, 100)}
    files |= {"adr/001-a.md": record(), "work/plan.md": "# A plan\n"}
    canon.write(files | {"page.md": "# Page\n\nRead [this](work/plan.md).\n"}).build()
    alone = run("adr", canon.out / "public-kb", "--json")
    for result in (canon.run("adr"), alone):
        assert by_name(result.json["records"])["001-a"]["superseded_by"] == []
    assert b"Read this.\n" in tree(canon.out)["public-kb/knowledge/page.md"]


def test_a_vaults_link_to_a_withheld_record_keeps_its_number(canon):
    files = {"adr/001-a.md": record("Related: [[008-x|Falcon]]"), "work/adr/008-x.md": record()}
    canon.write(files | {"public-kb.toml": 'dialect = "obsidian"\n'}).build()
    assert (
        b"Related: ADR 008 [not published]\n" in tree(canon.out)["public-kb/knowledge/adr/001-a.md"]
    )


def test_numbers_resolve_in_their_own_root(tmp_path):
    def log(name):
        return {f"adr/001-{name}.md": record(), f"adr/002-{name}.md": record("Supersedes: ADR 001")}

    mine = Canon(tmp_path / "mine", log("mine") | {"adr/003-x.md": record("Extends: ADR 004")})
    team = Canon(tmp_path / "team", log("team") | {"adr/004-x.md": record()})
    roots = ("--root", f"org={team.path}", "--publish-root", "org")
    mine.build(*roots)
    result = mine.run("adr", *roots)
    index = json.loads((mine.out / "site/decisions/index.json").read_bytes())
    for found in map(by_name, (index["records"], result.json["records"])):
        for name in ("mine", "team"):
            assert found[f"002-{name}"]["supersedes"] == [f"knowledge/adr/001-{name}.md"]
        assert found["003-x"]["extends"] == []
    assert [each["path"] for each in result.findings("adr-dangling-reference")] == [
        "knowledge/adr/003-x.md"
    ]


def test_numbers_resolve_in_their_own_series(tmp_path):
    table = "# Title\n\n| | |\n|-|-|\n| Date | 2024-03-05 |\n| Status | Approved |\n"
    found, result = read(
        tmp_path,
        {
            "BK-ADR-0001-rye.md": table,
            "ADR-OVEN-0001-wood.md": table,
            "ADR-OVEN-0002-gas.md": table + "| Supersedes | ADR 1 |\n| Extends | BK-ADR-0001 |\n",
            "DEC-001-salt.md": table,
            "DEC-002-less.md": table + "| Extends | DEC-001 |\n| Supersedes | MCP-ADR-0001 |\n",
            "BK-ADR-0000-template.md": table,
        },
    )
    assert [each["series"] for each in found.values()] == ["BK", "DEC", "DEC", "OVEN", "OVEN"]
    gas, less = found["ADR-OVEN-0002-gas"], found["DEC-002-less"]
    assert (gas["number"], gas["status"], gas["date"]) == (2, "accepted", "2024-03-05")
    assert (gas["supersedes"], gas["extends"]) == (
        ["ADR-OVEN-0001-wood.md"],
        ["BK-ADR-0001-rye.md"],
    )
    assert (less["supersedes"], less["extends"]) == ([], ["DEC-001-salt.md"])
    assert [each["rule"] for each in result.json["findings"]] == ["adr-stale-status"]


def test_a_record_may_call_its_neighbours_as_their_files_do(canon):
    own = "---\nrepo: shop\nrelated: [shop#ADR-001, mill#ADR-002]\n---\n"
    lost = "Related: [`v01`](b.md)\nSupersedes: [D-002: Falcon](../work/a.md), [on D-001](b.md)"
    files = dict.fromkeys(["adr/D-001-a.md", "adr/D-002-a.md", "adr/v01.md"], record()) | {
        "adr/D-003-a.md": record("Supersedes the `v2` rule of D-001. Beside: D-2, E-002"),
        "adr/D-004-a.md": own + record(),
        "adr/D-005-a.md": record(lost),
        "adr/D-006-a.md": record("Supersedes: [D-002]\n\n[D-002]: https://a.example/D-002"),
        "adr/D-007-a.md": record("Supersedes: D-2"),
        "adr/v02.md": "# Less salt\n\nStatus: weighed\n\n## Links\n\n- `v01` (too dear)\n",
        "adr/glossary.md": "# Words\n\n## Status\n\nHow far a record has come.\n",
        "work/a.md": "# Notes\n",
    }
    result = canon.write(files).run("adr")
    found = by_name(result.json["records"])
    assert [each["path"][14:] for each in result.findings("adr-dangling-reference")] == [
        "D-007-a.md"
    ]
    first = found["D-001-a"]
    assert first["superseded_by"] == first["partial"] == ["knowledge/adr/D-003-a.md"]
    assert (first["related"], first["mentioned_in"]) == (["knowledge/adr/D-004-a.md"], [])
    assert found["D-002-a"]["related"] == found["D-002-a"]["superseded_by"] == []
    assert "glossary" not in found
    assert found["v01"]["related"] == ["knowledge/adr/v02.md"]


def test_a_label_types_every_record_that_it_names(tmp_path):
    one, two = "[ADR 1](001-a.md)", "[ADR 2](002-a.md)"
    # The kind, its targets, and those of them that are partial.
    cases = {
        "Supersedes: ADR 1 for performance reasons": ("supersedes", "1", ""),
        "Supersedes: ADR 1, as part of the migration": ("supersedes", "1", ""),
        "Supersedes: ADR 1 (the single point of failure)": ("supersedes", "1", ""),
        "Заменяет: ADR 1 по итогам ревью": ("supersedes", "1", ""),
        "Formally supersedes: the old ADR 1": ("supersedes", "1", ""),
        "Supersedes: ADR 1, as required by ADR 2": ("supersedes", "1", ""),
        "Supersedes: ADR 1, because of ADR 2": ("supersedes", "1", ""),
        "Supersedes: the wiki page, as agreed in ADR 1": ("supersedes", "", ""),
        "Possibly supersedes: ADR 1": ("supersedes", "", ""),
        "Не заменяет: ADR 1": ("supersedes", "", ""),
        f"Частично заменяет: правило о соли в {one}": ("supersedes", "1", "1"),
        f"Узко заменяет: правило о соли в {one}; схему {two}": ("supersedes", "12", "12"),
        "Supersedes: ADR 1 and the salt rule of ADR 2": ("supersedes", "12", "2"),
        f"Extends: the schedule of {one} and the list of {two}": ("extends", "12", ""),
        "Также уточняет: график из ADR 1, список из ADR 2": ("extends", "12", ""),
        "Supersedes: ADR 1 ([text](https://example.com/001-theirs.md))": ("supersedes", "", ""),
        f"Supersedes: ADR 1 ({one})": ("supersedes", "1", ""),
        "Supersedes: ADR 1 for the bridge and its ports": ("supersedes", "1", "1"),
        "Supersedes: ADR 1 for the two reasons below": ("supersedes", "1", ""),
        "Supersedes: ADR 1 on the open-spec side": ("supersedes", "1", "1"),
        "Supersedes: ADR 1 (Old) as far as billing goes": ("supersedes", "1", "1"),
        "Supersedes: ADR 1, for mobile clients": ("supersedes", "1", "1"),
        "Supersedes: ADR 1 retry policy, ADR 2 Phase 4": ("supersedes", "12", "12"),
        "Заменяет: ADR 1 для мобильных клиентов": ("supersedes", "1", "1"),
        "Supersedes: ADR 1; its file format stays": ("supersedes", "1", "1"),
        "Supersedes: ADR 1, kept for history": ("supersedes", "1", ""),
        "Supersedes: ADR 1 for speed, ADR 2 in its entirety": ("supersedes", "12", ""),
        "Supersedes: ADR 1 on 5 March 2024 to simplify the build": ("supersedes", "1", ""),
        "Supersedes: ADR-001/ADR-002": ("supersedes", "12", ""),
        "Supersedes ADR 1's list; retains its form and ADR 2's names": ("supersedes", "1", "1"),
        "Supersedes ADR 1's limit and refines ADR 2": ("extends", "2", "1"),
        "Amends ADR 1 (the limit). Amended by ADR 2": ("extended_by", "2", ""),
        "\nNaming is superseded by ADR 1.": ("superseded_by", "1", "1"),
        "\nThe wiki was replaced by ADR 1.": ("superseded_by", "", ""),
        "Supersedes ADR 1, itself superseded by ADR 2": ("superseded_by", "", ""),
        "Supersedes: ADR 1, decisions 2 and 3": ("supersedes", "1", "1"),
        "Supersedes: ADR 1 **D-36**": ("supersedes", "1", "1"),
        "\n## Решение\n\nЭто решение уточняет ADR 1 и ADR 2.": ("extends", "12", ""),
        "Supersedes: ADR 1, decision 3": ("supersedes", "1", "1"),
        "Supersedes: ADR 1/2 (Both old)": ("supersedes", "12", ""),
        "Supersedes: ADR 1; §3 also ADR 2": ("supersedes", "12", "2"),
        'Supersedes the "salt (fine)" clause of ADR 1': ("supersedes", "1", "1"),
        "Supersedes the rye (dark) and oven rules of ADR 1": ("supersedes", "1", "1"),
        "Supersedes the wiki, as agreed in ADR 1": ("supersedes", "", ""),
        "\n| Resolves | A review; amends ADR 1 |\n|-|-|": ("extends", "1", ""),
        "Retires: ADR 1 | ADR 2": ("supersedes", "12", ""),
        "Reversed by: ADR 1": ("superseded_by", "1", ""),
        "Уточнены: ADR 1": ("extended_by", "1", ""),
        "**Supersedes.** ADR 1": ("supersedes", "1", ""),
        "Supersedes: ADR 1 (the same repo layout)": ("supersedes", "1", "1"),
        "Supersedes: ADR 1 (Storage section)": ("supersedes", "1", "1"),
        "Supersedes: ADR 1 — its salt rule": ("supersedes", "1", "1"),
        "Supersedes: ADR 1; the names survive": ("supersedes", "1", "1"),
        "Amends: ADR 1, which is not replaced; ADR 2": ("extends", "12", ""),
        "\n## Supersession\n\nSupersedes ADR 1. See ADR 2.": ("supersedes", "1", ""),
        "\n## Context\n\nThis amends\nADR 1 and\nADR 2.": ("extends", "12", ""),
        "\n## Context\n\nThis ADR amends ADR 1\n- ADR 2 is old": ("extends", "1", ""),
        "\n## Options\n\nSupersedes ADR 1.": ("supersedes", "", ""),
        "\n## Options\n\n### A queue\n\nThis supersedes ADR 1.": ("supersedes", "", ""),
        "\n## Options\n\n## Decision\n\nThis supersedes ADR 1.": ("supersedes", "1", ""),
        "Supersedes: ADR 1 and ADR 2 for mobile": ("supersedes", "12", "12"),
        "Supersedes: ADR 1 and ADR 2 for speed": ("supersedes", "12", ""),
        "Supersedes decision 2 of ADR 1": ("supersedes", "1", "1"),
        "Decision 2 is superseded by ADR 1, and decision 3 by ADR 2": ("superseded_by", "12", "12"),
        "Amended by ADR 1: less salt, and by ADR 2": ("extended_by", "12", ""),
        "Amended by ADR 1, and prompted by ADR 2": ("extended_by", "1", ""),
        "Amended by ADR 1, prompted by a fire and by ADR 2": ("extended_by", "1", ""),
        "Amended: 2024-03-05 by ADR 1": ("extended_by", "1", ""),
        "Widened by ADR 1": ("extended_by", "1", ""),
        "Уточняет график ADR 1, использует список ADR 2": ("extends", "1", ""),
        "\n## Dependencies\n\n| Supersedes | ADR 1 |\n|-|-|": ("supersedes", "1", ""),
        "Related: runbook 001 (dumps), 002 (drills), ADR 3": ("related", "3", ""),
        "Related: ADR 1, миграция 002": ("related", "1", ""),
        "Related: decision 001, also 002": ("related", "12", ""),
        "Основание: ADR 1": ("related", "1", ""),
        "Date: 2024-03-05. Amends ADR 1": ("extends", "1", ""),
        "Date: 2024-03-05 (the day of ADR 1)": ("related", "1", ""),
        "Source: amends ADR 1; found in a review": ("extends", "1", ""),
        "Alternatives: supersede ADR 1": ("supersedes", "", ""),
        "Amendment: ADR 1 Less salt": ("extended_by", "1", ""),
        "No amendment: ADR 1 holds": ("extended_by", "", ""),
        "Amended 2024-03-05 (at the end), by ADR 1": ("extended_by", "1", ""),
        "While proposed it was revised. It supersedes ADR 1 in part": ("supersedes", "1", "1"),
        "This record adds a queue and supersedes ADR 1": ("supersedes", "1", ""),
        "ADR 2 chose rye. It supersedes ADR 1": ("supersedes", "", ""),
        "ADR 2 adds a queue and supersedes ADR 1": ("supersedes", "", ""),
        "Beside: ADR 1 (its\nRye is the rule this ADR amends), ADR 2": ("extends", "1", ""),
        "The rule this ADR supersedes), ADR 2": ("supersedes", "", ""),
        "Beside: the rule this ADR supersedes; ADR 2": ("supersedes", "", ""),
        "Beside: the rule this ADR supersedes and ADR 2": ("supersedes", "", ""),
        "ADR 1 supersedes this decision": ("superseded_by", "1", ""),
        "Related: ADR 1 (amended here), ADR 2 (which this ADR extends)": ("extends", "12", ""),
        "Related: ADR 1: this ADR replaces its salt rule": ("supersedes", "1", "1"),
        "Related: ADR 1: this ADR replaces the cron job": ("supersedes", "", ""),
        "Related: ADR 1. This ADR supersedes (in part) the wiki": ("supersedes", "", ""),
        "Related: ADR 1. The wiki is replaced by this ADR": ("supersedes", "", ""),
        "Related: ADR 1; this ADR supersedes: nothing": ("supersedes", "", ""),
        "Related: ADR 1 (replaces this cron job)": ("superseded_by", "", ""),
        "Заменяет: ADR 1 («только шесть таблиц»)": ("supersedes", "1", ""),
        "Supersedes the stub example in ADR 1": ("supersedes", "1", "1"),
        "Task: T1 | **Supersedes (in part):** ADR 1": ("supersedes", "1", "1"),
        "Amends: ADR 1, whose limit is raised, and ADR 2": ("extends", "12", ""),
        "Amends: ADR 1; closes the gap in ADR 2": ("extends", "1", ""),
        f"Amends: ADR 1 ({'a remark, ' * 40}), ADR 2": ("extends", "12", ""),
        "See the plan, §2.3. Amends ADR 1": ("extends", "1", ""),
        "Builds on ADR 1 and reverses its salt rule": ("supersedes", "1", "1"),
        'She said "Go on." Extends ADR 1': ("extends", "1", ""),
        "Keeps ADR 1 but supersedes ADR 2": ("supersedes", "2", ""),
        "Does not supersede ADR 1, but amends ADR 2": ("extends", "2", ""),
        "Supersedes (in part) ADR 1": ("supersedes", "1", "1"),
        "Supersedes the salt rule (ADR 1)": ("supersedes", "1", "1"),
        "Supersedes the rule that salt is free in ADR 1": ("supersedes", "1", "1"),
        "Supersedes: ADR 1, keeping the format of ADR 2": ("supersedes", "1", ""),
        "Superseded by: see ADR 1": ("superseded_by", "1", ""),
        "Superseded by: — (see ADR 1)": ("superseded_by", "", ""),
        "Amends / supersedes: ADR 1": ("supersedes", "", ""),
        "Related: ADR 1 (its salt rule is superseded)": ("supersedes", "1", "1"),
        "Related: ADR 1 (its salt rule was superseded)": ("supersedes", "", ""),
        "Amends: ADR 1 — rye, oats (superseded by ADR 2)": ("superseded_by", "", ""),
        "Amends: ADR 1 — rye, superseded by ADR 2": ("superseded_by", "", ""),
        "Supersedes the wiki (replaced by ADR 2)": ("superseded_by", "", ""),
        "Supersedes: none (extends ADR 2)": ("extends", "2", ""),
        "Extends ADR 1, consistent with ADR 2, and sits on top of ADR 3": ("extends", "1", ""),
        "Amends: ADR 1 — less salt. ADR 2 — no sugar. ADR 3 stays": ("extends", "12", ""),
        "Accepted (decisions 2 and 7 superseded by ADR 1)": ("superseded_by", "1", "1"),
        "Supersedes: ADR 1 which is old; ADR 2": ("supersedes", "12", ""),
        "Supersedes the rule of ADR 1 that failed, and part of ADR 2": ("supersedes", "12", "12"),
        "Supersedes ADR 1, as agreed in ADR 2, and ADR 3": ("supersedes", "1", ""),
        "Scope: supersedes ADR 1": ("supersedes", "1", ""),
        "Related: ADR 1 (rye). Supersedes ADR 2": ("supersedes", "2", ""),
        "Related: ADR 1: Rye and oats (superseded by this ADR)": ("supersedes", "1", ""),
        "\n## Consequences\n\n- Amends ADR 1: less salt": ("extends", "1", ""),
        "\n## Context\n\n- Supersedes ADR 1": ("supersedes", "", ""),
        "\n## Options\n\n### A queue\n\n- Supersedes ADR 1": ("supersedes", "", ""),
        "Supersedes in full: ADR 1": ("supersedes", "1", ""),
        "Supersedes ADR 1 and only ADR 2's names": ("supersedes", "12", "2"),
        "Supersedes ADR 1 and section 2 of ADR 2": ("supersedes", "12", "2"),
        "Supersedes the per-tenant key of ADR 1": ("supersedes", "1", "1"),
        "For mobile clients, this ADR supersedes ADR 1": ("supersedes", "1", "1"),
        "For these reasons, this ADR supersedes ADR 1": ("supersedes", "1", ""),
        "Where it conflicts with ADR 1, this ADR supersedes it": ("supersedes", "1", "1"),
        "ADR 1 supersedes §2 of this ADR": ("superseded_by", "1", "1"),
        "Update: ADR 1 replaces the salt section below": ("superseded_by", "1", "1"),
        "ADR 1 replaces the old queue described below": ("superseded_by", "", ""),
        "This ADR supersedes the following:\n\n- ADR 1\n- ADR 2": ("supersedes", "12", ""),
        "Supersedes: ADR 1 ([not published]), ADR 2": ("supersedes", "2", ""),
        "\n## Decision\n\nThis narrowly supersedes ADR 1.": ("supersedes", "1", "1"),
        "\n## Affected ADRs\n\n- ADR 1 — superseded by this ADR": ("supersedes", "1", ""),
        "An amendment to ADR 1": ("extends", "1", ""),
        "Amended ADRs: ADR 1": ("extended_by", "", ""),
        "Supersedes: docs/adr/001, ADR-002-a": ("supersedes", "12", ""),
        "Supersedes: shop/docs/adr/001; shop repo: ADR 2": ("supersedes", "", ""),
        "Supersedes: [it](../adr/001-a.md), [one](../../shop/adr/002-a.md)": (
            "supersedes",
            "1",
            "",
        ),
        "\n## Follow-up ADRs\n\n- Supersede ADR 1 once the pilot ends": ("supersedes", "", ""),
        "\n## Options\n\n### Signed links\n\n- Replaces ADR 1": ("supersedes", "", ""),
        "\n## Options\n\n### A queue\n\n**Supersedes:** ADR 1": ("supersedes", "", ""),
        "\n## History\n\n### ADR 2\n\nSuperseded by: ADR 1": ("superseded_by", "", ""),
        "The no-salt clause is partly superseded by ADR 1": ("superseded_by", "1", "1"),
        "Changes ADR 1 (less salt)": ("extends", "1", ""),
        "Schema changes in ADR 1 are slow": ("extends", "", ""),
        "Supersedes: ADR 1; ADR 2 adds a queue": ("supersedes", "1", ""),
        "Amends ADR 1 and leaves `rye`, oats, and ADR 2 alone": ("extends", "1", ""),
        "Updates:\n- ADR 1": ("extends", "1", ""),
        "Supersedes: ADR 1 Logging, ADR 2 Secrets in a vault": ("supersedes", "12", ""),
        "Supersedes: ADR 1の一部": ("supersedes", "1", "1"),
        "\n## Updates\n\n- 2024-03-05: the queue moved in ADR 1": ("extends", "", ""),
        "Supersedes: なし（ADR 1を参照）": ("supersedes", "", ""),
        "Remplace : aucun, voir ADR 1": ("supersedes", "", ""),
        "Supersedes: ADR 001–003": ("supersedes", "123", ""),
        "Supersedes: ADR-001 through ADR-003": ("supersedes", "123", ""),
        f"Extends: {one}–[ADR 3](003-a.md)": ("extends", "123", ""),
    }
    files = {f"{n}-b.md": record(line) for n, line in enumerate(cases, 100)}
    found, _ = read(tmp_path, files | {f"00{n}-a.md": record() for n in (1, 2, 3)})
    for n, (line, (kind, *expected)) in enumerate(cases.items(), 100):
        got = ["".join(path[2] for path in found[f"{n}-b"][key]) for key in (kind, "partial")]
        assert got == expected, line


def test_every_record_that_the_header_or_a_list_of_links_names_is_related(tmp_path):
    body = "\n## Context\n\nADR 3 is prose.\n\n"
    cases = {
        "Beside: [ADR 1](001-a.md)": "1",
        "\n| Context | ADR 1, a plan | ADR 2 |\n|-|-|-|": "12",
        "Related: ADR 1 (as amended by ADR 2)": "12",
        "Не заменяет: учёт (ADR-001/002)": "12",
        "Scope: ADR 1 through ADR 3": "123",
        "Amends: ADR 1 §2; ADR 1 holds for the rest": "",
        "\n## Status and scope\n\nAccepted\n\n### Notes\n\n- ADR 1\n\n## Options\n\nADR 2": "1",
        body + "## References and notes\n\n### Ours\n\n- ADR 1": "1",
        body + "Related ADRs:\n\n- ADR 1\n\nADR 3 is more prose.\n\n**See also:** ADR 2": "12",
        body + "## Links between services\n\nADR 1": "",
        body + "## Evidence and references\n\n- ADR 1\n\n## Affected ADRs\n\n- ADR 2": "12",
        body + "- [Rye](001-a.md)\n- [Salt](002-a.md) was dear": "1",
        body + "[Previous: Rye](001-a.md) | [Salt](002-a.md)": "",
        body + "## Magic links\n\nStatus: Rejected\n\nThe mail of ADR 1 is slow.": "",
        body + "**Cross-links:** a plan, ADR 1 (rye)\n\nOur links rot, says ADR 2: mend them.": "1",
        body + "Refs: ADR 1\n\nSee also ADR 2.": "12",
        "\n**Context**\n\nADR 3 is prose.\n\n**See also:** ADR 1": "1",
        "- A line\n" * 70 + "- Beside: ADR 1": "1",
        "Phase: build (dark rye, 0001)\nScale: 2,002 shops\nMigration: 0003": "1",
        "Number: 0200. 001 is taken, and this follows ADR 2": "12",
        "Migration: 001\nRelated tickets: 002": "",
        "Renumbered from ADR 1. Not related to ADR 2.\nID: ADR 3": "",
        "[← Back](001-a.md) | [On →](002-a.md)\nNext: ADR 3": "",
        "Updated: 2024-03-05, the list moved to ADR 1": "",
        "Not related to ADR 1, ADR 2 or the wiki. Beside ADR 3": "3",
        body + "## Referencias\n\n- ADR 1\n\n## 관련 ADR\n\n- ADR 2의 규칙": "12",
        body + "## Relationship to ADR 1\n\nA follow-up.": "1",
        "Source: MCP ADR 1, ADR 2 in the billing repo, ADR 003 [not published]; see ADR 3": "",
    }
    files = {f"{n}-b.md": record(line) for n, line in enumerate(cases, 100)}
    files["200-b.md"] = "---\nstatus: draft\nreview: {status: done, by: ADR 1}\njob: '002'\n---\n"
    found, result = read(tmp_path, files | {f"00{n}-a.md": record() for n in (1, 2, 3)})
    for n, (line, expected) in enumerate(cases.items(), 100):
        assert "".join(path[2] for path in found[f"{n}-b"]["related"]) == expected, line
    assert (found["200-b"]["status"], found["200-b"]["related"]) == ("draft", ["001-a.md"])
    assert result.findings("adr-unread") == []


def test_words_in_brackets_are_a_scope_if_they_are_no_title_and_the_record_holds(tmp_path):
    # The line, the older record's status, and whether the supersession is partial.
    cases = [
        ("Supersedes: ADR {} (retry policy)", "Accepted", True),
        ("Заменяет: ADR {} (порядок повторов)", "Accepted", True),
        ("Supersedes: ADR {} (retry policy)", "Superseded", False),
        ("Supersedes: ADR {} (in-memory caching)", "Accepted", False),
        ("Supersedes: ADR {} (no checks)", "Accepted", False),
        ("Supersedes: ADR {} (see below)", "Accepted", False),
        ("Supersedes: ADR {} (withdrawn last week)", "Accepted", False),
        ("Supersedes: ADR {} (Redis)", "Accepted", False),
        ("Supersedes: ADR {} (for performance reasons)", "Accepted", False),
        ("Supersedes: ADR {} (since March 2024)", "Accepted", False),
    ]
    files = {}
    for n, (line, status, _) in enumerate(cases, 100):
        files[f"{n}-a.md"] = record(status=status).replace(
            "A choice", "A cache in memory, no checks"
        )
        files[f"{n + 100}-b.md"] = record(line.format(n))
    found, _ = read(tmp_path, files)
    for n, (line, _, partial) in enumerate(cases, 100):
        older = found[f"{n}-a"]
        assert older["superseded_by"] == [f"{n + 100}-b.md"], line
        assert older["standing"] == ("accepted" if partial else "superseded"), line
        assert bool(older["partial"]) == partial, line


def test_a_proposal_says_what_it_would_supersede(tmp_path):
    proposal = record("Would supersede ADR 1 and amend ADR 2", "Proposed")
    found, _ = read(tmp_path, {"001-a.md": record(), "002-a.md": record(), "003-b.md": proposal})
    assert (found["003-b"]["supersedes"], found["003-b"]["extends"]) == (["001-a.md"], ["002-a.md"])
    assert found["001-a"]["standing"] == "accepted"


def test_a_newer_records_verb_in_a_status_is_about_a_part_of_this_one(tmp_path):
    cases = {
        "Accepted. ADR 200 replaces the salt rule": "superseded_by",
        "Accepted; [ADR 200](200-a.md) later amends its list": "extended_by",
        "Accepted. ADR 1 replaces the old queue": "related",
        "Accepted. If approved, ADR 200 replaces the salt rule": "related",
        "Accepted. ADR 200 supersedes nothing": "related",
        "Rejected. ADR 200 replaces the queue instead": "related",
        "Accepted. Beside ADR 200 — amends the list": "related",
        "Proposed. If it fails, ADR 200 will supersede this ADR": "related",
    }
    files = {f"{n}-b.md": record(status=status) for n, status in enumerate(cases, 100)}
    found, _ = read(tmp_path, files | {"001-a.md": record(), "200-a.md": record()})
    for n, (status, kind) in enumerate(cases.items(), 100):
        each = found[f"{n}-b"]
        assert [key for key in (*TYPED, "related") if each[key]] == [kind], status
        assert each["standing"] == each["status"], status


def test_a_lost_link_beside_chinese_words_names_no_other_record(canon):
    files = dict.fromkeys(["adr/0009-a.md", "work/adr/0009-b.md"], record())
    files["adr/0010-c.md"] = record("见[0009](../work/adr/0009-b.md)的规则\nSupersedes: ADR 9")
    files["page.md"] = "# Page\n\n见[0009](work/adr/0009-b.md)的规则，ADR-0009很重要\n"
    namesake = by_name(canon.write(files).run("adr").json["records"])["0009-a"]
    assert not any(namesake[kind] for kind in (*TYPED, "related", "mentioned_in"))


def test_a_log_without_numbers_reports_each_page_that_it_does_not_read(canon):
    page = "# Less salt\n\nWe use less.\n"
    files = dict.fromkeys(
        ["decisions/salt.md", "decisions/CONTRIBUTING.md", "adr/terms.md", "a.md"], page
    )
    files |= dict.fromkeys(["adr/core/MASTER_12_SALT.md", "adr/core/notes.md"], page)
    result = canon.write(files | {"adr/DEC-001.md": "# DEC-001: Rye\n"}).run("adr")
    assert [each["path"] for each in result.findings("adr-unread")] == [
        "knowledge/adr/core/MASTER_12_SALT.md",
        "knowledge/decisions/salt.md",
    ]
    assert [each["title"] for each in result.json["records"]] == ["Rye"]


def test_a_title_may_declare_a_relation(tmp_path):
    cases = {
        "ADR 100: Use rye (supersedes ADR 1)": ["001-a.md"],
        "ADR 101: Why nothing supersedes ADR 1": [],
        "ADR 102: Rye replaces the wheat that ADR 1 bought": [],
    }
    files = {f"{title[4:7]}-b.md": record().replace("A choice", title) for title in cases}
    found, _ = read(tmp_path, files | {"001-a.md": record()})
    assert {title: found[f"{title[4:7]}-b"]["supersedes"] for title in cases} == cases


def test_the_last_word_on_a_status_counts(tmp_path):
    cases = {
        "Accepted, later replaced by ADR 4": ("superseded", ["004-a.md"]),
        "Принято, позже заменено ADR 4": ("superseded", ["004-a.md"]),
        "Accepted, now deprecated": ("deprecated", []),
        "Отменено ADR 4": ("superseded", ["004-a.md"]),
        "Accepted — superseded in production by ADR 4": ("accepted", []),
        "İmplemented": ("accepted", []),
        "Отменено": ("rejected", []),
        "Accepted (replaced ADR 4)": ("accepted", []),
        "Accepted (deprecated calls are gone)": ("accepted", []),
    }
    files = {f"{n}-b.md": record(status=status) for n, status in enumerate(cases, 100)}
    files["004-a.md"] = "# A\n\n## Status\n\nAccepted\n\nAmended by [2. B](100-b.md)\n"
    found, _ = read(tmp_path, files)
    for n, (status, expected) in enumerate(cases.items(), 100):
        assert (found[f"{n}-b"]["status"], found[f"{n}-b"]["in_force"]) == expected, status
    assert (found["004-a"]["qualifier"], found["004-a"]["extended_by"]) == ("", ["100-b.md"])


def test_what_was_not_understood_is_a_warning_that_stops_no_build(canon):
    files = {
        "adr/001-a.md": record("Supersedes: N/A\nSuperseded by: null\nAuthors: us"),
        "adr/002-a.md": record(status="Ask the team"),
        "adr/003-a.md": record("Overrules: ADR 1"),
        "adr/004-a.md": record("Supersedes: the first one"),
        "adr/005-a.md": "Some words.\n",
        "adr/006-a.md": record(status="Accepted. Replaces the queue with ADR 1"),
        "adr/007-a.md": record(status="Accepted. Amends ADR 2 and overrules ADR 1"),
        "adr/008-a.md": record("Number: 0008\nSupersedes: ADR 1 §2; ADR 1 holds for the rest"),
        "adr/009-a.md": record("Amends: ADR 1 (and ADR 2)"),
        "adr/010-a.md": record(status="Accepted, put on ice for a year by ADR 1"),
        "adr/011-a.md": record(status="Accepted; ADR 1 supersedes the salt rule"),
        # Plain verbs, pages that are no records, and pairs that the other record types are clear.
        "adr/012-a.md": record("Uses: ADR 1\nOverrules: [a plan](../plan.md)\nReworks: ADR 13"),
        "adr/013-a.md": record("Amended by: ADR 12"),
        "adr/014-a.md": record("\n## Context\n\nSupersedes the salt note in ADR 1."),
        "plan.md": "# A plan\n",
    }
    canon.write(files).build("--strict")
    found = [
        (each["path"][14:17], each["line"]) for each in canon.run("adr").findings("adr-unread")
    ]
    lines = {"002": 3, "003": 4, "004": 4, "005": None, "006": 3, "007": 3, "009": 4, "010": 3}
    assert found == [*lines.items(), ("011", 3), ("014", 7)]


def test_what_is_denied_or_said_of_something_else_supersedes_nothing(tmp_path):
    lines = [
        "Related: ADR 1 (isn't superseded by this ADR)",
        "Related: ADR 1 (cannot be superseded by this ADR)",
        "Related: ADR 1 (extended rather than superseded by this ADR)",
        "Note: won’t be superseded by ADR 1",
        "Related: ADR 1, and the old wiki page (superseded by this ADR)",
        "Related: ADR 1 (rye); RFC 12 (superseded by this ADR)",
        "Rejected option: supersedes ADR 1",
        "Future work: replaces ADR 1",
        "Related: ADR 1, supersedes ADR 2",
        "Related: ADR 1 (we considered having it superseded by this ADR)",
        "Related: ADR 1 chose rye; the spreadsheet is replaced by this ADR",
        "\n## Related\n\n| ADR | Note |\n|--|--|\n| ADR 1 | Supersedes ADR 2 |",
        "\n## Related\n\n|a|b|c|\n|-|-|-|\n| 2024-03-05 | ADR 1 old | Replaced by ADR 2 |",
        "Issue: #12 (superseded by ADR 1)",
        "\n## Related\n\n### ADR 1\n\nSuperseded by ADR 2.",
        "\n## Related\n\n- ADR 1\n  - Status: Superseded\n  - Superseded by ADR 2",
        "\n## Related\n\n| ADR | Note |\n|--|--|\n| ADR 1 | Retires (old) cron |",
    ]
    texts = [
        *map(record, lines),
        f"---\nrelated:\n- id: ADR 1\n  supersedes: ADR 2\n---\n{record()}",
        f"---\nalternatives:\n  queue:\n    replaces: ADR 1\n---\n{record()}",
    ]
    files = {f"{n}-b.md": text for n, text in enumerate(texts, 100)}
    found, _ = read(tmp_path, files | {"001-a.md": record(), "002-a.md": record()})
    for name, text in files.items():
        each = found[name.removesuffix(".md")]
        assert not any(each[kind] for kind in TYPED), text
        assert (each["status"], each["related"][0]) == ("accepted", "001-a.md"), text


def test_a_verb_of_an_unclear_subject_only_relates_and_warns(tmp_path):
    lines = [
        "Billing: replaces ADR 1",
        "Billing — replaces ADR 1",
        "\n## Status\n\nBilling: replaces ADR 1",
        "\n## Related\n\n- ADR 2: the queue. Supersedes ADR 1.",
        "\n## Related\n\n- ADR 1 (supersedes)",
        "\n## Status\n\nAccepted. The old wiki, superseded by ADR 1, is gone.",
        "\n## Status\n\nSuperseded\n\nSee ADR 1",
        "\n## Related\n\n- ADR 1 (amended)",
        "\n## Decision\n\n### Polling\n\n**Superseded by:** ADR 1",
        "\n## Superseded decisions\n\n- ADR 1",
        "Identity: ADR 1 replaces the allowlist",
        "Status: Accepted (Consolidates ADR 1)",
        "\n## Updates\n\nThe queue moved in ADR 1.",
        "\n## Заменяемые решения\n\nВсё о соли из ADR 1.",
        "\n## Status\n\nAccepted. ADR 1의 규칙을 대체한다.",
        "Replaces the rules of [the wiki](https://a.example), oats and a line of ADR 1",
    ]
    files = {f"{n}-b.md": record(line) for n, line in enumerate(lines, 100)}
    found, result = read(tmp_path, files | {"001-a.md": record(), "002-a.md": record()})
    assert (found["001-a"]["related"], found["001-a"]["superseded_by"]) == (list(files), [])
    assert [each["path"] for each in result.findings("adr-unread")] == list(files)


def test_a_label_reaches_past_a_measure_and_a_wrapped_remark(tmp_path):
    lines = [
        "Amends: the layout of ADR 1 and the 256-bit key of ADR 2",
        "- Amends: ADR 1 (its rule, a\n  newline on save: one more edit), ADR 2",
    ]
    files = {f"{n}-b.md": record(line) for n, line in enumerate(lines, 100)}
    files["200-c.md"] = record("\n## Decision\n\nSupersede decision 001.")
    found, _ = read(tmp_path, files | {"001-a.md": record(), "002-a.md": record()})
    assert found["100-b"]["extends"] == found["101-b"]["extends"] == ["001-a.md", "002-a.md"]
    assert found["200-c"]["supersedes"] == ["001-a.md"]


def test_front_matter_may_list_types_and_targets(tmp_path):
    front = """---
relations:
- {type: supersedes, target: ADR-001}
- {type: supersedes, target: 2, scope: the salt rule}
- {relation: amends, target: 003-a.md}
- {type: informs, target: ADR 4}
---
"""
    files = {f"00{n}-a.md": record() for n in (1, 2, 3, 4)} | {"005-b.md": front + record()}
    found = read(tmp_path, files)[0]["005-b"]
    keys = ("supersedes", "partial", "extends", "related")
    assert ["".join(path[2] for path in found[key]) for key in keys] == ["12", "2", "3", "4"]


def test_a_list_of_links_still_declares_the_records_own_relations(tmp_path):
    files = {
        "003-b.md": record("\n## Links\n\n- ADR 1\n  - Its tables\n- Supersedes ADR 2"),
        "004-b.md": record("Related: ADR 1, amends ADR 2", status="stable"),
        "005-b.md": record("Связано: ADR 1; верхнеуровневые ADR-0003, ADR-0002"),
        "006-b.md": record("Supersedes: `org:adr/002-a.md`, org:002-a.md"),
    }
    found, _ = read(tmp_path, files | {"001-a.md": record(), "002-a.md": record()})
    assert found["003-b"]["supersedes"] == found["004-b"]["extends"] == ["002-a.md"]
    assert found["004-b"]["status"] == "accepted"
    assert found["002-a"]["superseded_by"] == ["003-b.md"]
    assert found["002-a"]["related"] == found["002-a"]["mentioned_in"] == []
