"""`get_project_issue_context` against a real Gitea, set up by the contract's variables."""

import json
from datetime import UTC, datetime

import pytest

from mcp_client import agent_of
from support import Canon
from trackers import real_gitea

ISSUE = "get_project_issue_context"
REQUIREMENT = "Резервные копии должны шифроваться до отправки."


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with real_gitea(tmp_path_factory.mktemp("gitea")) as (api, token):
        post(api, "/user/repos", name="notes", private=True)
        yield api, token


@pytest.fixture(scope="module")
def api(gitea):
    return gitea[0]


@pytest.fixture(scope="module")
def agent(gitea, tmp_path_factory):
    api, token = gitea
    files = {
        "backups.md": "# Копии\n\n## Шифрование\n\nРезервную копию шифруем ключом age.\n",
        "mail.md": "# Почта\n\nОтправка писем.\n",
    }
    canon = Canon(tmp_path_factory.mktemp("canon"), files)
    env = {
        "GITEA_BASE_URL": str(api.base_url.join("/")),
        "GITEA_TOKEN": token,
        "COWORK_MCP_ORG_UNIT": "lab",
        "COWORK_MCP_CUSTOMER": "us",
        "PROJECT_CONTEXT_REPO_MAP": json.dumps({"kb": "team/old", "lab/us/kb": "team/notes"}),
    }
    with agent_of("--canon", canon.path, "--project", "kb", env=env) as agent:
        yield agent


def post(api, path, **fields):
    return api.post(path, json=fields).raise_for_status().json()


def test_from_an_issue_to_its_requirement_to_the_cited_file(agent, api):
    label = post(api, "/repos/team/notes/labels", name="безопасность", color="#ff0000")
    made = post(
        api, "/repos/team/notes/issues", title="Копии", body=REQUIREMENT, labels=[label["id"]]
    )
    post(api, f"/repos/team/notes/issues/{made['number']}/comments", body="Agreed.")
    api.patch(f"/repos/team/notes/issues/{made['number']}", json={"state": "closed"})

    issue = agent.call(ISSUE, project_id="kb", issue_key=f"#{made['number']}")
    assert (issue["title"], issue["state"], issue["labels"]) == ("Копии", "closed", [label["name"]])
    assert [(each["author"], each["body"]) for each in issue["comments"]] == [("team", "Agreed.")]
    assert (issue["source"]["system"], issue["source"]["url"]) == ("gitea", made["html_url"])
    assert not issue["is_pull_request"]
    created = datetime.fromisoformat(made["created_at"]).astimezone(UTC)
    assert issue["created_at"] == f"{created:%Y-%m-%dT%H:%M:%SZ}"

    found = agent.call("search_project_knowledge", project_id="kb", query=issue["body"])
    cited = found["results"][0]["source"]
    opened = agent.call("read_knowledge_file", file_path=cited["url"])
    assert "шифруем ключом age" in opened["content"]
    assert opened["source"]["revision"] == cited["revision"]


def test_more_comments_than_giteas_page_size_come_once_each(agent, api):
    number = post(api, "/repos/team/notes/issues", title="Long")["number"]
    texts = [f"Comment {n}" for n in range(55)]
    for text in texts:
        post(api, f"/repos/team/notes/issues/{number}/comments", body=text)
    pages = agent.pages(ISSUE, project_id="kb", issue_key=number, detail="full")
    assert [page["returned"] for page in pages] == [30, 25]
    assert [comment["body"] for page in pages for comment in page["comments"]] == texts


def test_an_unknown_issue_is_not_found(agent):
    assert agent.code(ISSUE, project_id="kb", issue_key="999") == "NOT_FOUND"


def test_a_renamed_repository_is_followed(agent, api):
    number = post(api, "/repos/team/notes/issues", title="Moved along")["number"]
    api.patch("/repos/team/notes", json={"name": "renamed"}).raise_for_status()
    try:
        assert agent.call(ISSUE, project_id="kb", issue_key=number)["title"] == "Moved along"
    finally:
        api.patch("/repos/team/renamed", json={"name": "notes"})


def test_a_wrong_token_is_unauthorized(api, canon):
    flags = ("--tracker=gitea", f"--tracker-url={api.base_url}", "--tracker-repo=team/notes")
    with agent_of("--canon", canon.path, *flags, env={"GITEA_TOKEN": "0" * 40}) as agent:
        error = agent.error(ISSUE, project_id="personal", issue_key="1")
    assert error["code"] == "UNAUTHORIZED"
    assert "GITEA_TOKEN" in error["message"]
