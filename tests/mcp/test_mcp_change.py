"""`get_project_change_context`, on real commits."""

import gc

import pytest

from kbpublic.base import pure
from kbpublic.base.git import Repo
from kbpublic.base.interpreter import collect_garbage_rarely
from kbpublic.canon.resolver import Request
from kbpublic.mcp import server
from kbpublic.mcp.scope import Scope
from mcp_client import agent_of, moved_away
from support import Canon, prose

CHANGE = "get_project_change_context"
RECORD = "# ADR 001: Use tapes\n\n**Status:** {}\n\n## Decision\n\nTapes.\n"


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    files = {"adr/001-tapes.md": RECORD.format("Proposed"), "home.md": "# Home\n"}
    canon = Canon(tmp_path_factory.mktemp("history") / "mine", files).commit("Start")
    canon.git("tag", "start")
    return canon


@pytest.fixture(scope="module")
def agent(mine):
    with agent_of("--canon", mine.path, "--project", "notes") as agent:
        yield agent


def change(agent, change_id="HEAD", **arguments):
    return agent.call(CHANGE, project_id="notes", change_id=change_id, **arguments)


def by_name(answer, key):
    return {file["path"].removeprefix("knowledge/"): file[key] for file in answer["files"]}


def test_a_commit_has_its_message_diff_records_and_what_is_public(agent, mine):
    files = {
        "adr/001-tapes.md": RECORD.format("Accepted"),
        "personal/дневник 1.md": "Личное.\n",
        "marked.md": "НЕ ПУБЛИКОВАТЬ\n",
        "half.md": "Open. [Data](data.csv)\n\n<!-- public-cut -->\n",
        "data.csv": "a,b\n",
        "/scripts/sync.py": "pass\n",
    }
    mine.write(files).commit("Принять ленты\n\nThey are cheap.")
    answer = change(agent)
    assert answer["message"] == "Принять ленты\n\nThey are cheap."
    assert answer["source"]["revision"] == answer["head"] == mine.git("rev-parse", "HEAD")
    assert by_name(answer, "public") == {
        "adr/001-tapes.md": True,
        "data.csv": True,
        "half.md": True,
        "marked.md": False,
        "personal/дневник 1.md": False,
        "scripts/sync.py": False,
    }
    assert by_name(answer, "verdict")["half.md"] == "truncate"
    diffs = by_name(answer, "diff")
    assert "-**Status:** Proposed\n+**Status:** Accepted\n" in diffs["adr/001-tapes.md"]
    assert diffs["personal/дневник 1.md"] == "@@ -0,0 +1 @@\n+Личное.\n"
    (record,) = answer["decision_records"]
    assert (record["number"], record["status_before"], record["status"]) == (
        1,
        "proposed",
        "accepted",
    )
    assert set(by_name(change(agent, detail="summary"), "diff").values()) == {""}


def test_the_first_commit_adds_every_file(agent):
    answer = change(agent, "start")
    assert answer["base"] is None
    assert by_name(answer, "status") == {"adr/001-tapes.md": "added", "home.md": "added"}


def test_a_commit_is_judged_by_its_own_rules_and_by_todays(agent, mine):
    mine.write({"work/open/a.md": "A.\n", "public-kb.toml": 'reopen = ["work/open/"]\n'}).commit()
    mine.file("public-kb.toml").unlink()
    answer = change(agent)
    assert by_name(answer, "public")["work/open/a.md"] is True
    assert by_name(answer, "public_now")["work/open/a.md"] is False

    mine.write({"b.md": "B.\n", "public-kb.toml": "broken ["}).commit()
    mine.file("public-kb.toml").unlink()
    mine.commit()
    answer = change(agent, "HEAD^")
    assert (by_name(answer, "public")["b.md"], by_name(answer, "public_now")["b.md"]) == (
        False,
        True,
    )


def test_every_kind_of_file_change_gets_its_own_diff_or_a_reason(agent, mine):
    old = {name: f"{prose(name, 30)}\n" for name in ("k/gone.md", "k/moves.md", "k/link.md")}
    mine.write({**old, "k/wide.md": "Раз\r\n".encode("utf-16")}).commit()
    mine.file("k/gone.md").unlink()
    mine.file("k/moves.md").rename(mine.file("k/moved.md"))
    mine.file("k/link.md").unlink()
    mine.file("k/link.md").symlink_to("../home.md")
    new = {
        "/.env": "NAME=value\n",
        "k/a.png": b"\x89PNG\0",
        "k/patch.md": "diff --git a/x b/x\n",
        "k/wide.md": "Два\r\n".encode("utf-16"),
        "k/windows.md": "Старый текст\r\n".encode("cp1251"),
        "mirrors.push": "an address\n",
    }
    mine.write(new).commit()
    answer = change(agent)
    assert {name: diff for name, diff in by_name(answer, "diff").items() if diff} == {
        "k/gone.md": f"@@ -1 +0,0 @@\n-{old['k/gone.md']}",
        "k/patch.md": "@@ -0,0 +1 @@\n+diff --git a/x b/x\n",
        "k/wide.md": "@@ -1 +1 @@\n-Раз\n+Два\n",
        "k/windows.md": "@@ -0,0 +1 @@\n+Старый текст\n",
    }
    omitted = {name for name, why in by_name(answer, "diff_omitted").items() if why}
    assert omitted == {".env", "k/a.png", "k/link.md", "k/moved.md", "mirrors.push"}
    assert by_name(answer, "old_path")["k/moved.md"] == "knowledge/k/moves.md"
    assert by_name(answer, "public")["k/gone.md"] is False


def test_a_range_is_what_its_commits_changed_and_a_merge_what_it_brought(agent, mine):
    mine.git("switch", "-qc", "topic/ёж")
    mine.write({"one.md": "1\n"}).commit("One").write({"two.md": "2\n"}).commit("Two")
    mine.git("switch", "-q", "main")
    mine.write({"meanwhile.md": "3\n"}).commit()
    for dots in ("..", "..."):
        answer = change(agent, f"main{dots}topic/ёж")
        assert [commit["subject"] for commit in answer["commits"]] == ["Two", "One"]
        assert list(by_name(answer, "status")) == ["one.md", "two.md"]
    assert change(agent, "main..main")["files"] == []
    mine.git("merge", "-q", "-m", "Merge", "topic/ёж")
    merge = change(agent)
    assert (merge["message"], list(by_name(merge, "status"))) == ("Merge", ["one.md", "two.md"])


def test_a_large_change_comes_whole_in_bounded_pages(agent, mine):
    lines = [prose(n, 10) for n in range(300)]
    files = {f"many/{n:02}.md": f"Page {n}\n" for n in range(25)}
    mine.write({**files, "many/10.md": "\n".join(lines) + "\n"}).commit("Long. " * 2000)
    pages = agent.pages(CHANGE, project_id="notes", change_id="HEAD")
    assert all(len("".join(file["diff"] for file in page["files"])) <= 8000 for page in pages)
    listed = [file for page in pages for file in page["files"]]
    assert [file["path"] for file in listed if file["part"] == 1] == [
        f"knowledge/{n}" for n in files
    ]
    long = "".join(file["diff"] for file in listed if file["parts"] > 1)
    assert long.splitlines()[1:] == [f"+{line}" for line in lines]
    assert pages[0]["message_truncated"]
    stale = {"change_id": "start", "cursor": pages[0]["next_cursor"]}
    assert agent.code(CHANGE, project_id="notes", **stale) == "INVALID_INPUT"


def test_no_change_id_is_an_option_or_a_path(agent, mine):
    target = mine.path.parent / "written"
    for change_id in (
        f"--output={target}",
        "--all",
        "-p",
        "HEAD..--all",
        "HEAD --all",
        "HEAD:knowledge/home.md",
        ":/Start",
        "^HEAD",
        "..",
        "",
    ):
        assert agent.code(CHANGE, project_id="notes", change_id=change_id) == "INVALID_INPUT"
    assert not target.exists()


@pytest.mark.parametrize(
    "change_id", ["f" * 40, "nothing..HEAD", "HEAD~999", "HEAD@{999}", "HEAD^{tree}", "../.."]
)
def test_an_unknown_commit_is_not_found(agent, change_id):
    assert agent.code(CHANGE, project_id="notes", change_id=change_id) == "NOT_FOUND"


def test_a_canon_outside_git_has_no_commits(agent, mine):
    with moved_away(mine.path / ".git"):
        assert agent.code(CHANGE, project_id="notes", change_id="HEAD") == "NOT_FOUND"


def test_only_the_canons_folder_of_a_larger_shallow_repository_is_served(tmp_path):
    code = Canon(tmp_path / "code", {"/kb/knowledge/a.md": "A.\n"}).commit("Start")
    code.write({"/kb/knowledge/a.md": "B.\n"}).commit("Oldest in the clone")
    code.write({"/kb/knowledge/a.md": "C.\n", "/app.py": "outside\n"}).commit("Both")
    code.write({"/app.py": "outside again\n"}).commit("Only outside")
    code.git("clone", "-q", "--depth=3", code.path.as_uri(), tmp_path / "clone")
    with agent_of("--canon", tmp_path / "clone" / "kb", "--project", "notes") as agent:
        answer = change(agent, "HEAD~2..")
        assert by_name(answer, "public") == {"a.md": True}
        assert by_name(answer, "diff") == {"a.md": "@@ -1 +1 @@\n-B.\n+C.\n"}
        assert "outside" not in str(answer)
        assert agent.code(CHANGE, project_id="notes", change_id="HEAD") == "NOT_FOUND"
        assert "shallow" in agent.error(CHANGE, project_id="notes", change_id="HEAD~2")["message"]


def test_calls_pile_up_neither_pages_nor_git_processes(canon):
    scope, pages, repos = Scope("notes", Request(str(canon.path)), None), [], []
    tool = next(tool for tool in server.TOOLS if tool.name == CHANGE)
    asked = {"project_id": "notes", "change_id": "HEAD"}
    pure.forget()
    collect_garbage_rarely()
    for number in range(4):
        canon.write({"page.md": prose(number, 9)}).commit()
        assert not server._result(tool, scope, asked).is_error
        pages.append(sum(len(each.recent) + len(each.older) for each in pure._all.values()))
        repos.append([*map(type, gc.get_objects())].count(Repo))
    assert pages[-1] <= pages[-2] and repos[-1] <= repos[-2]
