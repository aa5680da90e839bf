"""The MCP server over canons: start-up, policy, search, files, routing and the card."""

import hashlib
import os

import pytest
from mcp.shared.exceptions import MCPError

from kbpublic.canon.resolver import Request
from kbpublic.mcp.contract import Answer, Arguments, Tool
from kbpublic.mcp.errors import safe_error
from kbpublic.mcp.scope import Scope
from mcp_client import agent_of, kbpublic_without, moved_away
from support import Canon, prose, run, spawn, tree

SEARCH, READ, HOT = "search_project_knowledge", "read_knowledge_file", "read_hot_context"
ROUTE, CARD = "route_context", "get_continuity_card"
CHANGE, ISSUE = "get_project_change_context", "get_project_issue_context"

LONG_PAGE = "# Log\n\n" + "".join(f"## Day {n}\n\n{prose(n, 100)}\n\n" for n in range(80))
HOT_FILE = "# Hot\n\nOpen part.\n\n<!-- public-cut -->\n\n" + f"{prose(99, 9)}\n" * 400
DRILL = "## Restore drill\n\n| Step | Time |\n|---|---|\n| Mount the tape | 5 min |"
GUIDE = "# Deploy guide\n" + "".join(f"Deploy step {n}.\n" for n in range(60))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("canons")


@pytest.fixture(scope="module")
def mine(folder):
    files = {
        "/agent-notes.md": HOT_FILE,
        "/README.md": "The canon's own readme.\n",
        "backups.md": f"---\ntags: [ops]\n---\n# Backups\n\n{DRILL}\n\n## Costs\n\nLow.\n",
        "shared.md": "# Shared\n\nMy version.\n",
        "log.md": LONG_PAGE,
        "Заметки/ёлка #1 100%.md": "# Ёлка\n\n## Игрушки\n\nГирлянды лежат на антресоли.\n",
        "personal/diary.md": "# Diary\n\nA private zeppelin.\n",
        "windows.md": "# Окна\r\n\r\nТекст.\r\n".encode("utf-16"),
        "logo.png": b"\x89PNG\r\n\x1a\n\0",
        "public-kb.ignore": "log.md\n",
        ".revisions/old.md": "old\n",
        "backups.md.bak": "old\n",
        "work/local/knowledge-roots-index-v1.md": (
            "".join(f"{name}/ => group\n" for name in ("ops", "web", "db", "net", "dead"))
            + "ops/ => nobody\nbackups.md => user\n"
        ),
        **{f"kites/{n}.md": f"# Kite {n}\n\nA kite. {prose(n, 150)}\n" for n in range(14)},
    }
    return Canon(folder / "mine", files).commit()


@pytest.fixture(scope="module")
def agent(folder, mine):
    files = {
        "/agent-notes.md": "The group's hot file.\n",
        "shared.md": "# Shared\n\nTheir version.\n",
        "only-theirs.md": f"# Theirs\n\n{prose(50, 300)} kite\n",
        **{f"{name}/guide.md": GUIDE + name for name in ("ops", "web", "db", "net")},
    }
    group = Canon(folder / "group", files)
    with agent_of("--canon", mine.path, "--root", f"group={group.path}") as agent:
        yield agent


def search(agent, query, **arguments):
    return agent.call(SEARCH, project_id="personal", query=query, **arguments)


def test_the_tools_are_read_only_and_say_which_project_they_serve(agent):
    tools = agent.tools()
    assert list(tools) == [SEARCH, CHANGE, ISSUE, ROUTE, READ, HOT, CARD]
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    bounds = {"truncated", "returned", "remaining", "next_cursor", "source"}
    assert all(bounds <= set(tool.output_schema["required"]) for tool in tools.values())
    assert "`personal`" in tools[SEARCH].input_schema["properties"]["project_id"]["description"]
    with pytest.raises(MCPError, match="Unknown tool"):
        agent.raw("write_knowledge_file")


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        (SEARCH, {"query": "kite"}, "project_id"),
        (SEARCH, {"project_id": "personal", "query": " "}, "query"),
        (SEARCH, {"project_id": "personal", "query": "k" * 1001}, "1000"),
        (SEARCH, {"project_id": "personal", "query": "kite", "detail": "all"}, "summary"),
        (SEARCH, {"project_id": "personal", "query": "kite", "top_k": 0}, "top_k"),
        (SEARCH, {"project_id": "personal", "query": "kite", "cursor": "3-x"}, "cursor"),
        (SEARCH, {"project_id": "personal", "query": "kite", "canon_path": "x"}, "canon_path"),
        (ROUTE, {"query": ["kite"]}, "query"),
        (ROUTE, {"query": "kite", "max_chars": 0}, "max_chars"),
        (READ, {}, "file_path"),
        (READ, {"file_path": "log.md", "cursor": "next"}, "cursor"),
        (
            READ,
            {"file_path": "kb://group/knowledge/shared.md", "knowledge_root_id": "user"},
            "root",
        ),
        (HOT, {"knowledge_root_id": "group"}, "knowledge_root_id"),
        (CARD, {"park": True}, "park"),
    ],
)
def test_invalid_input_names_the_fault(agent, tool, arguments, named):
    error = agent.error(tool, **arguments)
    assert error["code"] == "INVALID_INPUT"
    assert named in error["message"]


def test_a_denied_call_reaches_no_provider(agent, mine):
    with moved_away(mine.path):
        for tool, rest in ((SEARCH, {"query": "kite"}), (CHANGE, {"change_id": "HEAD"})):
            assert agent.code(tool, project_id="group", **rest) == "DENIED"
            assert agent.code(tool, project_id="personal", **rest) == "UNAVAILABLE"
        assert agent.code(READ, file_path="../README.md") == "DENIED"
        assert agent.code(READ, file_path="backups.md") == "UNAVAILABLE"
    assert f"({mine.path}, from --canon) is missing" in agent.log()


def test_search_gives_what_the_command_gives(agent, mine, folder):
    answer = search(agent, "kite", detail="full", top_k=None, cursor=None)
    expected = mine.run("search", "kite", "--detail=full", f"--root=group={folder}/group").json
    for result in (*answer["results"], *expected["results"]):
        del result["source"]["retrieved_at"]
    assert answer == {**expected, "project_id": "personal", "source": answer["source"]}
    assert answer["returned"] == 10


def test_search_pages_through_every_result_once(agent):
    pages = agent.pages(SEARCH, project_id="Personal", query="kite", detail="summary", top_k=50)
    paths = [result["path"] for page in pages for result in page["results"]]
    assert [page["returned"] for page in pages] == [3] * 5
    assert len(set(paths)) == 15
    assert search(agent, "xylophone")["results"] == []


@pytest.mark.parametrize("query", ["гирлянда", "zeppelin", "their version", "open part"])
def test_a_result_opens_by_its_url_or_its_path(agent, query):
    result = search(agent, query)["results"][0]
    by_url = agent.call(READ, file_path=result["source"]["url"])
    by_path = agent.call(READ, file_path=result["path"], knowledge_root_id=result["roots"][0])
    assert by_url["content"] == by_path["content"]
    assert (by_url["path"], [by_url["root"]]) == (result["path"], result["roots"])
    assert by_url["source"]["revision"] == result["source"]["revision"]


@pytest.mark.parametrize(
    "typed",
    [
        "personal/diary.md",
        "knowledge/personal/diary.md",
        r".\Personal\Diary.md",
        "kites/../personal/diary.md#diary",
    ],
)
def test_a_path_is_read_as_people_type_it(agent, typed):
    assert agent.call(READ, file_path=typed)["content"] == "# Diary\n\nA private zeppelin.\n"


def test_another_root_is_read_only_when_it_is_named(agent):
    assert "My version" in agent.call(READ, file_path="shared.md")["content"]
    theirs = agent.call(READ, file_path="shared.md", knowledge_root_id="Group")
    assert "Their version" in theirs["content"]
    error = agent.error(READ, file_path="only-theirs.md")
    assert error["code"] == "NOT_FOUND"
    assert "kb://group/knowledge/only-theirs.md" in error["message"]
    assert agent.code(READ, file_path="shared.md", knowledge_root_id="org") == "NOT_FOUND"
    assert agent.code(READ, file_path="kb://group/agent-notes.md") == "NOT_FOUND"


def test_no_path_leaves_the_knowledge(agent, mine, folder):
    for path in (
        "../README.md",
        r"kites\..\..\README.md",
        "../../group/knowledge/shared.md",
        "kb://personal/knowledge/%2E%2E/%2E%2E/group/knowledge/shared.md",
        str(mine.file("backups.md")),
        r"C:\notes\a.md",
    ):
        assert agent.code(READ, file_path=path) == "DENIED", path
    (folder / "outside.md").write_text("An outside gazebo.\n")
    mine.file("link.md").symlink_to(folder / "outside.md")
    mine.file("linked").symlink_to(folder)
    for path in (
        "link.md",
        "linked/outside.md",
        "README.md",
        ".git/config",
        "public-kb.ignore",
        ".revisions/old.md",
        "backups.md.bak",
        "kites",
        "a\0.md",
    ):
        assert agent.code(READ, file_path=path) == "NOT_FOUND", path
    assert search(agent, "gazebo")["results"] == []


def test_text_is_read_however_it_was_saved_and_a_picture_is_not(agent, mine):
    assert agent.call(READ, file_path="windows.md")["content"] == "# Окна\n\nТекст.\n"
    assert agent.code(READ, file_path="logo.png") == "UNREADABLE"
    mine.write({os.fsdecode(b"caf\xe9.md"): "An espresso.\n", "empty.md": ""})
    url = search(agent, "espresso")["results"][0]["source"]["url"]
    assert agent.call(READ, file_path=url)["content"] == "An espresso.\n"
    assert agent.call(READ, file_path="empty.md")["content"] == ""


def test_a_long_file_comes_in_pages_and_a_cited_section_is_one_jump_away(agent):
    pages = agent.pages(READ, file_path="log.md")
    assert len(pages) == 3
    assert "".join(page["content"] for page in pages) == LONG_PAGE
    assert pages[1]["first_line"] == pages[0]["content"].count("\n") + 1
    digest = hashlib.sha256(LONG_PAGE.encode()).hexdigest()
    assert pages[2]["source"]["revision"] == f"sha256:{digest}"

    url = "kb://personal/knowledge/log.md#day-70"
    jump = agent.call(READ, file_path=url)["section_cursor"]
    assert agent.call(READ, file_path=url, cursor=jump)["content"].startswith("## Day 70\n")


def test_an_edit_is_seen_at_once_and_ends_a_cursor(agent, mine):
    mine.write({"fresh.md": "x" * 30_000})
    cursor = agent.call(READ, file_path="fresh.md")["next_cursor"]
    mine.write({"fresh.md": "A quokka. " * 3000})
    assert agent.code(READ, file_path="fresh.md", cursor=cursor) == "INVALID_INPUT"
    assert search(agent, "quokka")["returned"] == 1


def test_the_hot_context_is_the_primarys_alone(agent, mine):
    pages = agent.pages(HOT)
    assert len(pages) == 2
    assert "".join(page["content"] for page in pages) == HOT_FILE
    with moved_away(mine.file("/agent-notes.md")):
        assert agent.code(HOT) == "NOT_FOUND"


def test_a_block_is_a_section_as_it_is_written(agent):
    answer = agent.call(ROUTE, query="mount tape")
    (block,) = answer["blocks"]
    assert (block["root"], block["text"], block["excerpt"]) == ("personal", DRILL, False)
    assert block["source"]["url"] == "kb://personal/knowledge/backups.md#restore-drill"
    assert [(h["root"], h["path"]) for h in answer["hints"]] == [("personal", block["path"])]
    nothing = agent.call(ROUTE, query="xylophone")
    assert (nothing["blocks"], nothing["hints"], nothing["used_chars"]) == ([], [], 0)


def test_routing_puts_the_primary_first_and_leaves_room_for_the_others(agent):
    pages = agent.pages(ROUTE, query="kite", max_chars=1000)
    assert [block["root"] for block in pages[0]["blocks"]] == ["personal"] * 3 + ["group"]
    paths = [block["path"] for page in pages for block in page["blocks"]]
    assert len(paths) == len(set(paths)) == 15


@pytest.mark.parametrize("budget", [1, 40, 300, 2000, 10**9])
def test_routing_stays_within_the_budget(agent, budget):
    answer = agent.call(ROUTE, query="deploy kite", max_chars=budget)
    texts = [block["text"] for block in answer["blocks"]] + [h["preview"] for h in answer["hints"]]
    assert 0 < len("".join(texts)) == answer["used_chars"] <= min(budget, 40_000)


def test_at_most_three_hints_of_24_lines(agent):
    hints = agent.call(ROUTE, query="deploy")["hints"]
    assert [hint["root"] for hint in hints] == ["group"] * 3
    assert all(hint["preview"].split("\n") == GUIDE.split("\n")[:24] for hint in hints)
    by_name = agent.call(ROUTE, query="group")["hints"]
    assert [hint["registry_path"] for hint in by_name] == [
        f"knowledge/{name}/" for name in ("ops", "web", "db")
    ]


def test_the_card_is_the_status_and_no_call_writes(agent, mine, folder):
    note = f"{prose(7, 1500)}."
    status = mine.run("status", "--park", "--note", note, f"--root=group={folder}/group").json
    before = tree(mine.path)
    pages = agent.pages(CARD)
    assert (pages[0]["state"], pages[0]["pulse"]) == ("parked", status["pulse"])
    assert [page["note"] for page in pages] == [note[:8000], note[8000:]]
    search(agent, "kite")
    agent.call(CHANGE, project_id="personal", change_id="HEAD")
    assert tree(mine.path) == before


def test_with_no_tracker_the_issue_tool_says_so(agent):
    assert agent.code(ISSUE, project_id="personal", issue_key="1") == "NOT_CONFIGURED"


def test_the_project_is_the_primarys_id_also_for_an_older_client(canon, tmp_path):
    config = tmp_path / "notes.toml"
    config.write_text('[knowledge]\nprimary = "anna"\n[knowledge.roots]\nanna = "mine"\n')
    canon.write({"ёж.md": "Колючий.\n"})
    env = {"AGENT_NOTES_CONFIG": str(config), "LC_ALL": "C", "PYTHONUTF8": "0"}
    with agent_of(env=env, mode="legacy") as agent:
        (result,) = agent.call(SEARCH, project_id="anna", query="колючий")["results"]
        assert result["path"] == "knowledge/ёж.md"
        assert agent.code(SEARCH, project_id="personal", query="колючий") == "DENIED"


def test_a_server_that_cannot_serve_does_not_start(canon, tmp_path):
    for args, reason in (
        (["--canon", tmp_path / "none"], "is missing"),
        (["--slice", canon.path], "is not a slice"),
        (["--slice", canon.path, "--canon", canon.path], "reads no canon"),
        (["--canon", canon.path, "--project", " "], "--project is empty"),
    ):
        result = run("mcp", *args)
        assert (result.code, result.out) == (2, "")
        assert reason in result.err


def test_without_the_extra_the_command_says_how_to_install_it(canon):
    bare = kbpublic_without("mcp", "httpx2", "pydantic")
    assert "--slice" in spawn(*bare, "mcp", "--help").out
    result = spawn(*bare, "mcp", "--canon", canon.path)
    assert result.code == 2
    assert 'pip install ".[mcp]"' in result.err


def test_an_answer_that_breaks_its_schema_is_not_passed_on(caplog):
    tool = Tool("t", "", Arguments, Answer, lambda scope: None, lambda *_: {"returned": "private"})
    with pytest.raises(ValueError, match="returned") as raised:
        tool.run(Scope("personal", Request(), None), {})
    envelope = safe_error(raised.value).to_json()
    assert envelope["error"]["code"] == "INTERNAL"
    assert "private" not in f"{envelope} {caplog.text}"
