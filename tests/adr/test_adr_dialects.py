"""Decision records as different people and tools write them."""

import pytest

from kbpublic.adr.mentions import find_mentions
from support import run

OLD, OTHER, THIS = "0001-old.md", "0002-other.md", "0003-this.md"
TYPED = ("supersedes", "superseded_by", "extends", "extended_by")


@pytest.fixture
def read(tmp_path):
    """The third record of a log, given its text."""

    def read(text):
        for name in (OLD, OTHER):
            (tmp_path / name).write_text("# Plain\n\nStatus: accepted\n")
        title = "" if text.startswith(("---", "+++", "# ", "Title")) else "# 3. Use queues\n\n"
        (tmp_path / THIS).write_bytes(f"{title}{text}\n\n## Context\n\nWe must.\n".encode())
        return run("adr", tmp_path, "--json").json["records"][2]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "**Status:** Accepted  \n**Date:** 2024-03-05",
        "**Status**: Accepted\n**Date**: 2024-03-05",
        "__Status:__ `ACCEPTED`\n*Date:* 2024-03-05",
        "**Status** Accepted\n\n**Date** 2024-03-05",
        "**Status: Accepted**\n\n**Date: 2024-03-05**",
        "Status: accepted\ndate: 2024-03-05",
        "Статус — принято\nДата — 05.03.2024",
        "* Status: accepted <!-- optional -->\n* Deciders: us\n* Date: 2024-03-05",
        "> **Status:** ✅ Accepted\n> **Date:** 2024-03-05",
        "**Status:** Accepted · **Date:** 2024-03-05 · **Owner:** us",
        "Date: 2024-03-05 | Status: Approved",
        "Date: 2024-03-05 Status: Accepted",
        "Status: Accepted<br>Date: 2024-03-05",
        "**Статус:** Accepted · **2024-03-05** · Core **2.1.2**",
        "**Status:** Accepted (2024-06-01)\n**Date:** 2024-03-05; updated 2024-07-01",
        "**Updated:** 2025-01-01\n**Status:** Accepted\n**Created:** 2024-03-05",
        "| Field | Value |\n|---|---|\n| **Status** | Accepted |\n| **Date** | 2024-03-05 |",
        "| Status | Accepted |\n|:--|:--|\n| Date | 2024-03-05 |",
        "| Date | Author | Status |\n|---|---|---|\n| 2024-03-05 | us | Accepted |",
        "Status | Accepted\n--- | ---\nDate | 2024-03-05",
        "Date: 2024-03-05\n\n## Status\n\nAccepted",
        "## Status\nAccepted on 5 March 2024",
        "## 1. Статус\n\n**Принято**\n\n## 2. Дата\n\n5 марта 2024 г.",
        "### Status: Accepted\n### Date: 2024-03-05",
        "**Status**\n\nAccepted\n\n**Date**\n\n2024-03-05",
        "## Metadata\n\n- Status: Accepted\n- Date: 2024-03-05",
        "## Status\n\n- 2024-03-05: Proposed\n- 2024-04-01: Accepted",
        "## Status\n\n| Date | Status |\n|-|-|\n| 2024-04-01 | Accepted |\n| 2024-03-05 | Draft |",
        "Date: 2024-03-05\n\n## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded",
        "Date: 2024-03-05\n\n## Status\n\nAccepted\n\nRejected options are below.",
        "Date: 2024-03-05\n\n## Status\n\n![accepted](https://example.com/badge.svg)",
        "Status: ~~Proposed~~ Accepted\nDate: 2024-03-05",
        "Status: Proposed → Accepted\nDate: 2024-03-05",
        "Status: :white_check_mark: Accepted\nDate: 2024-03-05",
        "Title\n=====\n\nDate: 2024-03-05\n\nStatus\n------\n\nAccepted",
        "# Use queues\n\n# Status\n\nAccepted\n\n# Date\n\n2024-03-05",
        '---\nStatus: "accepted"\ndate: 2024-03-05T10:00:00Z\n---\n# Use queues',
        "---\ntitle: Queues: yes\nstatus: accepted\ndate: 2024-03-05\n---",
        "---\n  title: Queues\n  adr:\n    created: 05-Mar-2024\n    status: accepted\n---",
        '+++\ntitle = "Queues"\nstatus = "accepted"\ndate = 2024-03-05\n+++',
        "**Статус / Status:** Принято\n**Дата / Date:** 05.03.2024",
        "## Status and date {#status}\n\nAccepted, 2024-03-05",
        "| **Status** | Accepted | **Date** | 2024-03-05 |\n|-|-|-|-|",
        "<b>Status:</b> Accepted<br><b>Date:</b> 2024-03-05",
        "## Summary\n\nShort.\n\n**Status:** Accepted\n**Date:** 2024-03-05",
        "Date: 2024-03-05\n\n## Summary\n\n### Decision\n\nQueues.\n\n### Status\n\nDecided.",
        "Status: Accepted\nDate: 2024-03-05\n\n## Summary\n\nStatus: Draft\n\n### Status\n\nDraft",
        "Accepted · 2024-03-05 · @us",
        "**Approved for the pilot, 2024-03-05.** Queues hold the orders.",
        "Status: Proposed 2024-03-05; accepted 2024-04-01",
    ],
)
def test_header_dialects(read, text):
    record = read(text)
    assert (record["status"], record["date"]) == ("accepted", "2024-03-05")


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("Pending", "proposed"),
        ("На рассмотрении", "proposed"),
        ("Proposed — черновик для обсуждения", "proposed"),
        ("Proposed (will be accepted after review)", "proposed"),
        ("Accepted (one part) · Proposed (another)", "accepted"),
        ("Утверждён", "accepted"),
        ("Partly superseded", "accepted"),
        ("Superseded in part by ADR 2", "accepted"),
        ("Accepted; may be superseded by ADR 2", "accepted"),
        ("Accepted, superseded by ADR 2", "superseded"),
        ("Superceded", "superseded"),
        ("Заменён", "superseded"),
        ("on-hold", "deferred"),
        ("Conditional hold", "deferred"),
        ("Reviewed and accepted", "accepted"),
        ("Rejected and closed", "rejected"),
        ("Not accepted", "rejected"),
        ("Отклонено", "rejected"),
        ("Устарело", "deprecated"),
        ("[DRAFT]", "draft"),
        ("{proposed | rejected | accepted | deprecated}", "unknown"),
        ("Proposed | **Accepted** | Deprecated", "accepted"),
        ("Provisionally accepted", "accepted"),
        ("Not yet accepted", "proposed"),
        ("Accepted (2024-01-01), Deprecated (2024-06-01)", "deprecated"),
        ("![Status](https://badges.invalid/badge/status-rejected-red)", "rejected"),
        ("November 25, 2024. Accepted.", "accepted"),
        ("User-approved", "accepted"),
        ("Pre-approved", "unknown"),
        ("已采纳（2024-03-05）", "accepted"),
        ("Propuesta", "proposed"),
        ("Propuesta rechazada", "unknown"),
        ("Ask the team", "unknown"),
    ],
)
def test_status_words(read, words, status):
    assert read(f"Status: {words}")["status"] == status


@pytest.mark.parametrize(
    "spelled",
    [
        *("2024/3/25", "2024.03.25", "20240325", "2024\u201103\u201125", "2024-Mar-25"),
        *("25.03.2024", "25.03.24", "25/03/2024", "3/25/2024", "25-03-2024", "25-Mar-24"),
        *("March 25, 2024", "Mar. 25th 2024", "Monday, 25th of March 2024"),
        *("25 марта 2024 года", "«25» марта 2024 г.", "25 мар. 2024"),
    ],
)
def test_date_spellings(read, spelled):
    assert read(f"Status: accepted\nDate: {spelled}")["date"] == "2024-03-25"


@pytest.mark.parametrize("spelled", ["YYYY-MM-DD", "2024-02-30", "March 2024", "03/04/2024"])
def test_no_date_is_guessed(read, spelled):
    assert read(f"Status: accepted\nDate: {spelled}")["date"] is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Supersedes: ADR-0001", {"supersedes": [OLD]}),
        ("Supersedes: 1, 2", {"supersedes": [OLD, OTHER]}),
        ("Supersedes ADRs: 0001 and 0002", {"supersedes": [OLD, OTHER]}),
        ("Replaces: `0001-old.md`", {"supersedes": [OLD]}),
        ("Supersedes: [[0001-old]]", {"supersedes": [OLD]}),
        ("Supersedes: [the old way][old]\n\n[old]: ./0001-old.md", {"supersedes": [OLD]}),
        ("Supersedes: [ADR 2](0001-old.md#why)", {"supersedes": [OLD]}),
        ("Supersedes: [ADR 1](/docs/adr/0001-old.md)", {"supersedes": [OLD]}),
        ("Supersedes: [ADR 1](../0001-old/)", {"supersedes": [OLD]}),
        ("Supersedes: ADR 1 (which followed ADR 2)", {"supersedes": [OLD]}),
        ("Supersedes: ADR 1; ADR 2 remains in force", {"supersedes": [OLD]}),
        ("Supersedes: ADR 1; ADR 2 explains why", {"supersedes": [OLD]}),
        ("Supersedes: ADR 1, but not ADR 2", {"supersedes": [OLD]}),
        ("Supersedes: ADR 1. See ADR 2.", {"supersedes": [OLD]}),
        ("Supersedes: ADR 1 (Old), ADR 2 (Other)", {"supersedes": [OLD, OTHER]}),
        ("Supersedes: ADR 1; amends ADR 2", {"supersedes": [OLD], "extends": [OTHER]}),
        ("- Supersedes:\n  - ADR 1\n- Deciders:\n  - authors of ADR 2", {"supersedes": [OLD]}),
        ("**Supersedes:**\n- ADR 1\n- ADR 2", {"supersedes": [OLD, OTHER]}),
        ("## Supersedes\n\n- [Old](0001-old.md)", {"supersedes": [OLD]}),
        ("Status: Accepted (supersedes ADR-0001)", {"supersedes": [OLD]}),
        ("Статус: Принято (апрель 2026, заменяет ADR-001)", {"supersedes": [OLD]}),
        ("## Status\n\nAccepted — 2026-05-28 (final). Supersedes ADR-0001.", {"supersedes": [OLD]}),
        ("## Status\n\nAccepted\nSupercedes [1. Old](0001-old.md)", {"supersedes": [OLD]}),
        ("## Links\n\n* Supersedes [Old](0001-old.md)\n* ADR 2", {"supersedes": [OLD]}),
        ("## Decision\n\nUse queues. This ADR supersedes\nADR 1.", {"supersedes": [OLD]}),
        ("---\nsupersedes: [1, ADR-0002]\n---\n# Queues", {"supersedes": [OLD, OTHER]}),
        ("---\nsuperseded-by: 0002-other\n---\n# Queues", {"superseded_by": [OTHER]}),
        ("---\nstatus: superseded by ADR-0002\n---\n# Queues", {"superseded_by": [OTHER]}),
        ("- Status: Superseded by 0002 (2026-10-01)", {"superseded_by": [OTHER]}),
        ("Status: Superseded on 2024-05-01 by ADR 2", {"superseded_by": [OTHER]}),
        ("Status: Superseded — see [Other](0002-other.md)", {"superseded_by": [OTHER]}),
        ("Status: Superseded by ADR 2 (superseded by ADR 1)", {"superseded_by": [OTHER]}),
        ("Status: Deprecated in favour of ADR 2", {"superseded_by": [OTHER]}),
        ("## Status\n\nSuperseded by\n[Other](0002-other.md)", {"superseded_by": [OTHER]}),
        ("## Status\n\nSuperseded by:\n\n- ADR 1\n- ADR 2", {"superseded_by": [OLD, OTHER]}),
        ("## Статус\n\nЗаменено решением ADR-002", {"superseded_by": [OTHER]}),
        ("| Status | Superseded |\n|-|-|\n| Superseded by | 0002 |", {"superseded_by": [OTHER]}),
        ("## Status\n\nAccepted\n\nAmends [1. Old](0001-old.md)", {"extends": [OLD]}),
        ("**Дополняет:** [001](0001-old.md) §2; [002](0002-other.md)", {"extends": [OLD, OTHER]}),
        ("## Links\n\n* Refined by [ADR-0002](0002-other.md)", {"extended_by": [OTHER]}),
        ("> **Superseded** by [ADR 2](0002-other.md).", {"superseded_by": [OTHER]}),
        ("> **Note:** This ADR is superseded by ADR 2.", {"superseded_by": [OTHER]}),
        ("Status: Superseded by ADR 2, which keeps only a part", {"superseded_by": [OTHER]}),
        ("Status: Proposed — supersedes ADR 1 if accepted", {"supersedes": [OLD]}),
        ("Supersedes: ADR 1 — Single point of entry", {"supersedes": [OLD]}),
        ("Заменяет собой: ADR-001", {"supersedes": [OLD]}),
        ("Status: Accepted (amended 2024-05-01 by ADR 2)", {"extended_by": [OTHER]}),
        ("Status: Accepted. Extends (does not replace) ADR 1.", {"extends": [OLD]}),
        ("## Related ADRs\n\n- ADR 1 (superseded by this ADR)", {"supersedes": [OLD]}),
        ("## Relationship to other ADRs\n\n- **Extends** ADR 2", {"extends": [OTHER]}),
        ("## Related\n\n| ADR | Role |\n|-|-|\n| ADR 1 | Supersedes |", {"supersedes": [OLD]}),
        ("## Связи\n\n| ADR | Роль |\n|-|-|\n| 0001 | заменён этим ADR |", {"supersedes": [OLD]}),
    ],
)
def test_relation_dialects(read, text, expected):
    record = read(text)
    assert {kind: record[kind] for kind in TYPED if record[kind]} == expected
    assert record["partial"] == []


@pytest.mark.parametrize(
    "text",
    [
        "Supersedes: часть C [001](0001-old.md)",
        "Supersedes: the caching rules of ADR 1",
        "Supersedes: ADR 1 §3",
        "Supersedes: ADR 1 (storage only)",
        "Supersedes (in part): ADR 1",
        "Partially supersedes: ADR 1",
        "**Заменяет по размещению:** ADR 001",
        "Status: Accepted; one clause partially superseded by ADR 1",
        "Status: Accepted; the retry policy is superseded by ADR 1",
        "## Related\n\n- ADR 1 — partly superseded by this decision",
        "Status: Partially superseded by [ADR-0001](0001-old.md)",
        "## Статус\n\nПринято. Частично заменяет ADR-001.",
        "## Decision\n\nThis ADR in part supersedes [0001](0001-old.md).",
        "## Decision\n\nThis supersedes ADR-0001's wording.",
        "## Decision\n\n**Supersedes ADR-0001 §4.** Queues hold the orders.",
    ],
)
def test_partial_supersessions(read, text):
    record = read(text)
    assert record["partial"] == record["supersedes"] + record["superseded_by"] == [OLD]
    assert record["status"] != "superseded"
    assert record["in_force"] == []


@pytest.mark.parametrize(
    "text",
    [
        "Supersedes: none (additive, per ADR-0001)",
        "Supersedes: — (see ADR 1)",
        "Supersedes: the wiki page; see ADR 1",
        "Supersedes: —\nADR 1 gives the background.",
        "Supersedes:\nRelated: ADR 1",
        "Supersedes: ~~ADR 1~~",
        "Supersedes: RFC 0001",
        "Supersedes: #1",
        "Supersedes: version 1",
        "Replaces ticket: 1",
        "Supersedes: ADR 1 of the platform team",
        "## Related\n\n| ADR | Status |\n|-|-|\n| ADR 1 | Superseded |\n| ADR 2 | Заменён |",
        "## Related\n\n| ADR | Role |\n|-|-|\n| ADR 1 | replaces the cron job |",
        "## Related\n\n- ADR 1 (not superseded by this ADR)\n- ADR 2 (supersedes)",
        "Supersedes: MCP ADR 001/002",
        "Supersedes: ADR 1 in the billing repo",
        "Supersedes: [ADR 1](https://example.com/other/adr/0001-old.md)",
        "Supersedes: [ADR 1](../../other/adr/0001-old.md)",
        "Supersedes: billing-service `docs/adr/0001-old.md`",
        "Supersedes / Superseded by: ADR 1",
        "Superseded by: TBD, maybe ADR 2",
        "Status: Accepted\nSuperseded ADRs: ADR 1",
        "Status: Accepted (superseded ADR 1)",
        "Status: Accepted. Does not supersede ADR 1.",
        "Status: Accepted (would supersede ADR 1)",
        "Status: Accepted. ADR 2 supersedes ADR 1.",
        "Статус: Принято; не заменяет ADR 001",
        "Related: ADR 1 (superseded by ADR 2)",
        "Related: ADR 1, superseded by ADR 2",
        "Related: ADR 1; superseded by ADR 2",
        "## Links\n\n- ADR 1 — superseded by ADR 2",
        "## Links\n\n- The old plan was replaced by ADR 2",
        "## Related\n\n| ADR | Role |\n|-|-|\n| 0001 | superseded by ADR 2 |",
        "## Decision\n\nThis ADR does not supersede ADR 1.",
        "## Decision\n\nThis decision replaces the cron job, as ADR 1 asked.",
        "## Decision\n\nADR 1 was superseded by ADR 2.",
        "## Context\n\nSupersede ADR 1 or keep it?",
        "## Decision\n\n### Option A\n\n### Status\n\nSuperseded by ADR 2",
        "<!--\nSupersedes: ADR 1\n-->",
        "```\nSupersedes: ADR 1\n```",
        "    Supersedes: ADR 1",
        "Write `Superseded by [ADR 2](0002-other.md)` in old records.",
    ],
)
def test_no_supersession_is_invented(read, text):
    record = read(text)
    assert record["supersedes"] + record["superseded_by"] == []
    assert record["status"] != "superseded"


@pytest.mark.parametrize(
    ("text", "related"),
    [
        ("**Связанные ADR:** 0001 (Устав), 0002 (Хранение)", [OLD, OTHER]),
        ("## Связь с другими ADR\n\n- ADR 1", [OLD]),
        ("---\nrelatedAdrs: [1]\n---\n# Queues", [OLD]),
        ("## Status\n\nAccepted\n\nIs a precondition of [2. Other](0002-other.md)", [OTHER]),
        ("Related: Parent ADR 1", [OLD]),
        ("Complements: ADR 1", [OLD]),
        ("---\nlinks: [{type: relates-to, target: 1}, {type: issue, id: 2}]\n---\n# Q", [OLD]),
        ("**Context.** ADR 1 chose polling.", []),
        ("Related: Platform ADR 1", []),
        ("Related: a plan (Platform ADR 1)", []),
        ("Related: `billing` ADR 1", []),
        ("Related issues: 1, 2", []),
    ],
)
def test_related_records(read, text, related):
    assert read(text)["related"] == related


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("See ADR 012, ADR-0013 and adr#14.", [12, 13, 14]),
        ("Связано с ADR 003, 008 и 011.", [3, 8, 11]),
        ("ADRs 1, 2 and 3 agree", [1, 2, 3]),
        ("ADR 0012, 2026-05-01", [12]),
        ("Under ADR 12, 30 servers moved", [12]),
        ("Per ADR 5 in this repo, and a follow-up ADR 6 in the log", [5, 6]),
        ("ADR 5 in the repo", [5]),
        ("见ADR-0005和 ADR 6의", [5, 6]),
        ("ADR 012 в этом репозитории", [12]),
        ("MCP ADR 014/015, but ADR 009", [9]),
        ("agent-notes-mcp ADR 015; like Cascade ADR 0021", []),
        ("ADR 016 в репозитории X", []),
        ("ADR 0105 в CascadeIDE", []),
        ("ADR 5 and 6 in the foo repo", []),
        ("In the foo repository, ADR 5", []),
        ("MADR 4, ADR 2.1, ADR-2024-05-01, docs/adr-5, ADR-007-name.md", []),
    ],
)
def test_mentions(text, numbers):
    found = find_mentions(text)
    assert [mention.number for mention in found] == numbers
    assert all(text[m.start : m.end].endswith(str(m.number)) for m in found)


@pytest.mark.parametrize(
    ("name", "text", "in_a_log"),
    [
        ("queues.md", "# Queues\n\n**Status:** current\n", True),
        ("queues.md", "# Queues\n\n## What we decided\n\nUse them.\n", True),
        (
            "queues.md",
            "# Queues\n\n**Context.** Orders.\n\n**Decision.** Use them.\n",
            True,
        ),
        ("2024-03-05-queues.md", "# Queues\n\nUse them.\n", True),
        ("how-to-write.md", "# How to write one\n\nCopy the template.\n", False),
    ],
)
def test_a_logs_own_folder_asks_less_of_a_record(tmp_path, name, text, in_a_log):
    for folder in ("decisions", "notes"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(text)
    records = run("adr", tmp_path, "--json").json["records"]
    assert [record["path"] for record in records] == [f"decisions/{name}"] * in_a_log
