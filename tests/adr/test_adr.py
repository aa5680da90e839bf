"""`kbpublic adr`: what is a record, how records connect, and what is reported."""

import json
import sys
import unicodedata

import pytest

from support import PROJECT, run, shared, spawn


def record(status="Accepted", more="", title="A choice"):
    return f"# {title}\n\n**Status:** {status}\n{more}\n\n## Decision\n\nWe chose.\n"


@pytest.fixture
def adr(tmp_path):
    def adr(files, *args):
        for name, content in files.items():
            file = tmp_path / "log" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return run("adr", tmp_path / "log", *(args or ["--json"]))

    return adr


def records(result):
    assert result.code == 0, result.text
    return {each["path"]: each for each in result.json["records"]}


def warned(result):
    return [(f["rule"], f["path"]) for f in result.json["findings"]]


def test_two_files_with_one_number(adr):
    result = adr(
        {
            "0023-a.md": record(),
            "0023-b.md": record(),
            "0024-linked.md": record(more="Extends: [0023](0023-b.md)"),
            "0025-bare.md": record(more="Supersedes: ADR 0023"),
        }
    )
    found = records(result)
    assert found["0023-a.md"]["number"] == found["0023-b.md"]["number"] == 23
    assert found["0024-linked.md"]["extends"] == ["0023-b.md"]
    assert found["0025-bare.md"]["supersedes"] == found["0023-a.md"]["mentioned_in"] == []
    assert warned(result) == [
        ("adr-ambiguous-reference", "0025-bare.md"),
        ("adr-duplicate-number", "0023-b.md"),
    ]


@pytest.mark.parametrize(
    "words",
    [
        "MCP ADR 014",
        "**ADR 014** в репозитории X",
        "[ADR 014](https://example.com/other/blob/main/docs/adr/014-ours.md)",
    ],
)
def test_another_repositorys_record_is_not_ours(adr, words):
    text = record(more=f"Related: {words}") + f"\nSee {words}.\n"
    result = adr({"014-ours.md": record(), "015-b.md": text, "notes.md": words})
    ours = records(result)["014-ours.md"]
    assert ours["related"] == ours["mentioned_in"] == warned(result) == []


def test_more_zeros_than_the_log_uses_mean_another_log(adr):
    pages = {"ours.md": "See ADR 009.", "paper.md": "See ADR-0009."}
    result = adr({"adr/009-a.md": record() + "\nAs in ADR 0105.\n"} | pages)
    assert (records(result)["adr/009-a.md"]["mentioned_in"], warned(result)) == (["ours.md"], [])


def test_a_dated_file_name_is_not_a_number(adr):
    found = records(adr({"20200926-b.md": record(), "2020-01-02-z.md": record()}))
    assert [(r["number"], r["date"]) for r in found.values()] == [
        (None, "2020-01-02"),
        (None, "2020-09-26"),
    ]


def test_what_lies_beside_records_is_not_one(adr):
    others = ["README.md", "index.md", "template.md", "0000-adr-template.md", "snippets/0001-a.md"]
    files = dict.fromkeys(others, record())
    files |= {
        "0002-intro.md": "A paragraph to include.\n",
        "0003-empty.md": "",
        "0004-a.png": b"\0",
    }
    files |= {"0005-use-a-template-engine.md": record(), "use-queues.md": record()}
    assert list(records(adr(files))) == ["0005-use-a-template-engine.md", "use-queues.md"]


def test_numbered_pages_of_a_canon_are_not_records(canon):
    canon.write(
        {
            "guide/01-start.md": "# 1. Start\n\nStatus: draft\n",
            "meetings/2026-01-05-sync.md": "# Sync\n\n## Decisions\n\nLunch.\n",
            "decisions/001-short.md": "# Use queues\n\nBecause they wait.\n",
            "notes/ADR-7-cache.md": "# Cache\n",
        }
    )
    assert list(records(canon.run("adr"))) == [
        "knowledge/decisions/001-short.md",
        "knowledge/notes/ADR-7-cache.md",
    ]


def test_only_the_records_own_status_counts(adr):
    example = "```markdown\n## Status\n\nRejected\n```\n\n## Статус реализации\n\nDeferred\n"
    found = records(
        adr(
            {
                "001-a.md": f"# ADR 001: A\n\n{example}",
                "002-b.md": f"# ADR 002: B\n\n{example}\n## Статус\n\nПринято\n",
            }
        )
    )
    assert [each["status"] for each in found.values()] == ["unknown", "accepted"]


@pytest.mark.parametrize(
    "newer", [record("Proposed", "Supersedes: 001"), record(more="Supersedes: part C of ADR 001")]
)
def test_a_proposal_or_a_part_leaves_the_older_record_in_force(adr, newer):
    result = adr({"001-old.md": record(), "002-new.md": newer})
    old, new = records(result).values()
    assert (old["status"], old["in_force"], warned(result)) == ("accepted", [], [])
    assert (old["superseded_by"], new["supersedes"]) == (["002-new.md"], ["001-old.md"])


def test_plain_text_with_a_table_of_bare_numbers(adr):
    related = [f"{number:04}-x.md" for number in (45, 127, 166, 172, 173, 175, 177, 182)]
    files = dict.fromkeys([*related, "0184-x.md"], record())
    files["0183-intercom.md"] = shared("background/cockpit-intercom-adr.txt").read_bytes()
    found = records(adr(files))["0183-intercom.md"]
    assert (found["status"], found["date"], found["related"]) == ("proposed", "2026-07-25", related)


@pytest.mark.parametrize("hidden", ["adr/002-falcon.md", "personal/adr/002-falcon.md"])
def test_a_withheld_record_leaves_no_trace(canon, hidden):
    mark = "" if "personal" in hidden else "НЕ ПУБЛИКОВАТЬ\n\n"
    canon.write(
        {
            "adr/001-open.md": record(more=f"Related: [002](../{hidden})"),
            hidden: mark + record("Rejected", "Supersedes: ADR 001", "Buy Falcon"),
        }
    )
    result = canon.run("adr")
    (found,) = records(result).values()
    assert found["related"] == found["superseded_by"] == found["mentioned_in"] == []
    for text in (result.text, run("adr", "--canon", canon.path).text):
        assert "falcon" not in text.lower()
        assert "rejected" not in text.lower()


def test_numbers_are_per_folder_and_the_file_name_wins(adr):
    result = adr(
        {
            "a/001-x.md": record(title="ADR 7: Renamed"),
            "a/002-y.md": record(more="Extends: ADR 1\nSupersedes: ADR 3"),
            "b/001-x.md": record(),
            "b/003-z.md": record(),
            "notes.md": "ADR 1 and ADR 3, and [y](a/002-y.md).",
        }
    )
    found = records(result)
    assert (found["a/001-x.md"]["number"], found["a/001-x.md"]["title"]) == (1, "Renamed")
    assert found["a/002-y.md"]["extends"] == ["a/001-x.md"]
    assert found["a/002-y.md"]["supersedes"] == []
    assert [path for path in found if "notes.md" in found[path]["mentioned_in"]] == [
        "a/002-y.md",
        "b/003-z.md",
    ]
    assert warned(result) == [("adr-dangling-reference", "a/002-y.md")]


def test_a_long_chain_leads_to_the_record_in_force(adr):
    files = {f"{n:04}-x.md": record(f"Superseded by ADR {n + 1}") for n in range(1, 1500)}
    result = adr(files | {"1500-x.md": record()})
    assert records(result)["0001-x.md"]["in_force"] == ["1500-x.md"]
    assert warned(result) == []


def test_a_cycle_is_reported_and_leads_nowhere(adr):
    follows = {1: 2, 2: 3, 3: 4, 4: 2}
    result = adr({f"00{n}-x.md": record(f"Superseded by ADR {follows[n]}") for n in follows})
    assert [each["in_force"] for each in records(result).values()] == [[]] * 4
    assert warned(result) == [("adr-cycle", "002-x.md")]


def test_a_replaced_record_that_still_says_accepted(adr):
    files = {"001-old.md": record(), "002-new.md": record(more="Supersedes: ADR 1")}
    result = adr(files)
    assert records(result)["001-old.md"]["in_force"] == ["002-new.md"]
    assert [(f["path"], f["line"]) for f in result.findings("adr-stale-status")] == [
        ("001-old.md", 3)
    ]
    assert adr(files, "--strict").code == 1


def test_a_finding_names_the_root_and_the_source_line(canon):
    canon.write({"adr/001-a.md": "<!--\na note\n-->\n" + record(more="Extends: ADR 9")})
    (finding,) = canon.run("adr").findings("adr-dangling-reference")
    assert (finding["root"], finding["line"]) == ("personal", 7)


def test_an_ambiguous_date_follows_its_folder_or_is_reported(adr):
    files = {f"{folder}/001-a.md": record(more="Date: 03/04/2024") for folder in "abc"}
    files |= {
        "a/002-b.md": record(more="Date: 25/04/2024"),
        "b/002-b.md": record(more="Date: 4/25/2024"),
    }
    result = adr(files)
    dates = [records(result)[f"{folder}/001-a.md"]["date"] for folder in "abc"]
    assert dates == ["2024-04-03", "2024-03-04", None]
    assert warned(result) == [("adr-ambiguous-date", "c/001-a.md")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_files_as_windows_saves_them(adr, encoding):
    text = "# ADR 2: Свой выбор\r\n\r\nСтатус:\xa0Заменён ADR 1\r\n"
    text = text if encoding == "cp1251" else unicodedata.normalize("NFD", text)
    files = {"001-a.md": record(), "002 выбор.md": text.encode(encoding)}
    found = records(adr(files, "--json", "--legacy-encoding", "cp1251"))["002 выбор.md"]
    assert (found["title"], found["in_force"]) == ("Свой выбор", ["001-a.md"])


def test_an_unreadable_file_is_named_and_the_rest_are_read(adr):
    result = adr({"001-a.md": record(), "002-b.md": "# Выбор".encode("cp1251")})
    assert (result.code, len(result.json["records"])) == (1, 1)
    (finding,) = result.findings("unreadable")
    assert finding["path"] == "002-b.md"
    assert "--legacy-encoding" in finding["message"]


def test_symlinks_are_not_followed(adr, tmp_path):
    adr({"001-a.md": record()})
    (tmp_path / "log" / "002-b.md").symlink_to("001-a.md")
    (tmp_path / "log" / "loop").symlink_to(".")
    assert list(records(adr({}))) == ["001-a.md"]


def test_bad_arguments(tmp_path):
    assert "not a folder" in run("adr", tmp_path / "absent").err
    assert run("adr", tmp_path, "--legacy-encoding", "hex").code == 2
    assert "Read 0 pages" in run("adr", tmp_path).out


def test_the_table(adr):
    files = {"001-a.md": record("Superseded by ADR 2", "Date: 2024-03-05", "Cron \x1b[2J")}
    out = adr(files | {"002-b.md": record()}, "-v").out
    assert "001  superseded  2024-03-05  Cron \\x1b[2J" in out
    assert "superseded by 002" in out
    assert "2 decision records: 1 accepted, 1 superseded" in out


def test_the_real_corpus():
    result = run("adr", "--canon", shared("corpora/kb-public"), "--json")
    found = {each["number"]: each for each in records(result).values()}

    def numbers(number, kind):
        return [n for n, each in found.items() if each["path"] in found[number][kind]]

    assert len(found) == 15
    assert (numbers(12, "extended_by"), numbers(12, "related")) == ([13], [1, 3, 8, 11])
    assert numbers(13, "extended_by") == [17]
    assert found[17]["path"] not in json.dumps(found[16])
    assert (found[8]["in_force"], numbers(8, "superseded_by")) == ([], [13])


def test_the_score_on_the_corpora():
    shared("expected/adr")
    result = spawn(sys.executable, "-m", "benchmarks.adr", cwd=PROJECT)
    assert result.code == 0, result.text
    assert "cascade-ide" in result.out
