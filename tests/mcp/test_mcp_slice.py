"""With `--slice`, the server has the slice and nothing else."""

import pytest

from mcp_client import agent_of
from support import Canon
from trackers import github_stand_in


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sliced")
    files = {
        "/agent-notes.md": "# Hot\n\nOpen part.\n\n<!-- public-cut -->\n\nA zeppelin.\n",
        "/scripts/kb-public-root/README.md": "# Front\n\nThe doormat.\n",
        "README.md": "# Home\n\nA kite.\n",
        "personal/diary.md": "A zeppelin.\n",
        "work/local/knowledge-roots-index-v1.md": "README.md => user\n",
    }
    group = Canon(folder / "group", {"handbook.md": "# Handbook\n\nA kite rota.\n"})
    canon = Canon(folder / "mine", files).commit("Hide the zeppelin")
    canon.out = canon.path / "dist"
    canon.cut("--root", f"group={group.path}", "--publish-root", "group")
    return canon


@pytest.fixture(scope="module")
def tracker():
    with github_stand_in() as tracker:
        yield tracker


@pytest.fixture(scope="module")
def agent(mine, tracker):
    """Started inside the canon, which the environment names too, as it does a tracker."""
    env = {
        "AGENT_NOTES_CANON_PATH": str(mine.path),
        "GITEA_BASE_URL": tracker.url,
        "PROJECT_CONTEXT_REPO_MAP": '{"public": "team/notes"}',
    }
    with agent_of("--slice", "dist/public-kb", env=env, cwd=mine.path) as agent:
        yield agent


def search(agent, query):
    return agent.call("search_project_knowledge", project_id="public", query=query)["results"]


def test_the_slice_is_searched_routed_and_read(agent):
    results = [*search(agent, "kite"), *search(agent, "doormat")]
    assert len(results) == 3
    for result in results:
        opened = agent.call("read_knowledge_file", file_path=result["source"]["url"])
        assert (opened["path"], opened["source"]["system"]) == (result["path"], "slice")
        assert opened["source"]["revision"] == result["source"]["revision"]
    assert agent.call("read_knowledge_file", file_path="handbook.md")["root"] == "group"
    routed = agent.call("route_context", query="kite")
    assert [block["root"] for block in routed["blocks"]] == ["personal", "group"]
    assert routed["hints"] == []


def test_nothing_private_is_in_reach(agent, tracker):
    assert search(agent, "zeppelin") == []
    assert agent.call("read_hot_context")["content"].strip() == "# Hot\n\nOpen part."
    private = {"file_path": "personal/diary.md", "knowledge_root_id": "personal"}
    assert agent.code("read_knowledge_file", **private) == "NOT_FOUND"
    assert agent.code("read_knowledge_file", file_path="../../../agent-notes.md") == "DENIED"
    assert agent.code("search_project_knowledge", project_id="personal", query="kite") == "DENIED"
    assert agent.code("get_continuity_card") == "DENIED"
    change = {"project_id": "public", "change_id": "HEAD"}
    assert agent.code("get_project_change_context", **change) == "DENIED"
    issue = {"project_id": "public", "issue_key": "1"}
    assert agent.code("get_project_issue_context", **issue) == "NOT_CONFIGURED"
    assert tracker.requests == []


def test_only_what_the_manifest_lists_is_served(agent, mine):
    mine.write({"/dist/public-kb/knowledge/stray.md": "A gazebo.\n"})
    assert search(agent, "gazebo") == []
    for path in ("stray.md", "kb-public.json"):
        assert agent.code("read_knowledge_file", file_path=path) == "NOT_FOUND"

    page = mine.file("/dist/public-kb/knowledge/README.md")
    published = page.read_bytes()
    page.write_bytes(b"A zeppelin.\n")
    code = agent.code("read_knowledge_file", file_path="README.md")
    page.write_bytes(published)
    assert code == "UNAVAILABLE"


def test_a_slice_without_top_files_still_routes_to_the_primary_first(canon, org):
    canon.write({"kites.md": "A kite.\n"})
    org.write({"a.md": "A kite.\n"})
    canon.cut("--root", f"group={org.path}", "--publish-root", "group")
    with agent_of("--slice", canon.out / "public-kb") as agent:
        routed = agent.call("route_context", query="kite")
        assert [block["root"] for block in routed["blocks"]] == ["personal", "group"]
        assert agent.code("read_hot_context") == "NOT_FOUND"
