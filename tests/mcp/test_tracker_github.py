"""`get_project_issue_context` against a stand-in for GitHub, and the tracker's settings."""

import secrets
import socket
import threading
import time
from email.utils import formatdate

import pytest

from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.tracker.rate_limit import RateLimit
from kbpublic.mcp.tracker.settings import Flags, tracker_settings
from mcp_client import agent_of
from support import Canon, prose, run
from trackers import github_stand_in

ISSUE = "get_project_issue_context"
ISSUES = "/repos/team/notes/issues"
TOKEN = secrets.token_hex(20)


@pytest.fixture(autouse=True)
def no_tracker_in_the_environment(monkeypatch):
    for name in ("GITEA_BASE_URL", "PROJECT_CONTEXT_REPO_MAP"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def github():
    with github_stand_in() as github:
        yield github


def agent_for(github, canon, *args, **more_env):
    flags = ("--tracker=github", f"--tracker-url={github.url}", "--tracker-repo=team/notes")
    env = {"GITHUB_TOKEN": f"{TOKEN}\n", "GITEA_TOKEN": "not-for-github", **more_env}
    return agent_of("--canon", canon.path, *flags, *args, env=env)


@pytest.fixture(scope="module")
def agent(github, tmp_path_factory):
    with agent_for(github, Canon(tmp_path_factory.mktemp("canon"), {"a.md": "A.\n"})) as agent:
        yield agent


def read(agent, key):
    return agent.call(ISSUE, project_id="personal", issue_key=key)


def failure(agent, key):
    error = agent.error(ISSUE, project_id="personal", issue_key=key)
    assert TOKEN not in f"{error} {agent.log()}"
    return error


def test_an_issue_has_one_shape(agent, github):
    labels = [{"id": 1, "name": "bug"}, "urgent"]
    body = f"Первая.\r\nIt fails with {TOKEN}"
    github.add_issue(1, ["Yes."], body=body, labels=labels, user=None, pull_request={})
    issue = read(agent, "Team/Notes#1")
    assert (issue["issue_key"], issue["title"], issue["state"]) == ("1", "A title", "open")
    assert (issue["labels"], issue["author"]) == (["bug", "urgent"], None)
    assert issue["body"] == "Первая.\nIt fails with [token]"
    assert issue["is_pull_request"]
    assert [(each["author"], each["body"]) for each in issue["comments"]] == [("ann", "Yes.")]
    assert issue["source"]["revision"] == "2026-03-05T12:00:00Z"
    assert github.requests[-1][1]["Authorization"] == f"Bearer {TOKEN}"


def test_comments_are_gathered_from_every_linked_page(agent, github):
    texts = [f"Comment {n}" for n in range(205)]
    github.add_issue(2, texts)
    pages = agent.pages(ISSUE, project_id="personal", issue_key=2, detail="full")
    assert (pages[0]["returned"], pages[0]["remaining"], pages[0]["body"]) == (30, 175, "")
    assert [comment["body"] for page in pages for comment in page["comments"]] == texts


def test_long_texts_come_whole_in_bounded_pages(agent, github):
    body, long = prose(1, 700), prose(2, 400)
    github.add_issue(3, ["First.", long, "Last."], body=body)
    pages = agent.pages(ISSUE, project_id="personal", issue_key="3", detail="summary")
    assert "".join(page["body"] for page in pages) == body
    comments = [comment for page in pages for comment in page["comments"]]
    assert "".join(comment["body"] for comment in comments) == f"First.{long}Last."
    assert [comment["part"] for comment in comments] == [1, 1, 2, 3, 1]
    for page in pages:
        assert len(page["body"]) + sum(len(each["body"]) for each in page["comments"]) <= 2000


def test_a_bad_or_denied_call_makes_no_request(agent, github):
    github.requests.clear()
    for key in ("", "0", "one", "1/comments", "../../other/issues/1", "1?state=all", "١"):
        assert failure(agent, key)["code"] == "INVALID_INPUT", key
    assert failure(agent, "team/other#1")["code"] == "DENIED"
    assert agent.code(ISSUE, project_id="other", issue_key="1") == "DENIED"
    assert github.requests == []


@pytest.mark.parametrize(
    ("status", "document", "code"),
    [
        (404, {"message": "Not Found"}, "NOT_FOUND"),
        (410, {"message": "This issue was deleted"}, "NOT_FOUND"),
        (401, {"message": f"Bad credentials: {TOKEN}"}, "UNAUTHORIZED"),
        (403, {"message": "Resource not accessible by personal access token"}, "UNAUTHORIZED"),
        (500, {"message": TOKEN}, "UPSTREAM_ERROR"),
        (504, {"message": "Server Error"}, "TIMEOUT"),
        (200, b"<html>Sign in</html>", "UPSTREAM_ERROR"),
        (200, {"number": 4, "title": None}, "UPSTREAM_ERROR"),
    ],
)
def test_each_failure_has_its_code(agent, github, status, document, code):
    github.add_issue(4)
    github.replies[f"{ISSUES}/4"] = (status, {}, document)
    assert failure(agent, "4")["code"] == code


def test_a_reply_that_breaks_off_or_never_ends_is_an_error(agent, github):
    github.add_issue(5)
    comments = f"{ISSUES}/5/comments?per_page=100"
    github.replies[comments] = (200, {"Content-Length": 99}, b"[")
    assert failure(agent, "5")["code"] == "UPSTREAM_ERROR"
    github.replies[comments] = (200, {"Link": f'<{github.url}{comments}>; rel="next"'}, [])
    assert "100 pages" in failure(agent, "5")["message"]


def test_the_token_goes_to_no_other_origin(agent, github):
    with github_stand_in() as other:
        github.replies[f"{ISSUES}/6"] = (301, {"Location": f"{other.url}{ISSUES}/6"}, {})
        assert failure(agent, "6")["code"] == "UPSTREAM_ERROR"
        github.add_issue(7, ["x"] * 101)
        headers = github.replies[f"{ISSUES}/7/comments?per_page=100"][1]
        headers["Link"] = headers["Link"].replace(github.url, other.url)
        assert read(agent, "7")["comment_count"] == 101
        assert other.requests == []


def test_a_renamed_repository_is_followed_and_a_transferred_issue_is_not(agent, github):
    listing = "issues?per_page=1&limit=1"
    github.add_issue(8, ["Still here."], repository="/repositories/42")
    github.add_issue(9, repository="/repos/team/payroll")
    github.replies |= {
        f"{ISSUES}/8": (301, {"Location": f"{github.url}/repositories/42/issues/8"}, {}),
        f"{ISSUES}/9": (301, {"Location": f"{github.url}/repos/team/payroll/issues/9"}, {}),
        f"/repos/team/notes/{listing}": (301, {"Location": f"/repositories/42/{listing}"}, {}),
        f"/repositories/42/{listing}": (200, {}, []),
    }
    assert read(agent, "8")["comments"][0]["body"] == "Still here."
    assert failure(agent, "9")["code"] == "DENIED"


def test_a_silent_tracker_times_out_and_a_limited_one_is_left_alone(canon):
    with github_stand_in() as github, agent_for(github, canon, "--tracker-timeout=2") as agent:
        github.replies[f"{ISSUES}/1"] = "hang"
        assert failure(agent, "1")["code"] == "TIMEOUT"
        github.replies[f"{ISSUES}/2"] = (403, {"Retry-After": 900}, {})
        error = failure(agent, "2")
        assert (error["code"], error["retry_after"]) == ("RATE_LIMITED", 900)
        assert failure(agent, "3")["code"] == "RATE_LIMITED"
        assert len(github.requests) == 2


def test_the_wait_is_the_one_that_github_documents(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_000_000)
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1000300"}
    secondary = b'{"message": "You have exceeded a secondary rate limit."}'

    def wait(limit, *reply):
        with pytest.raises(ToolError) as raised:
            limit.observe(*reply)
        return raised.value.retry_after

    assert wait(RateLimit(), 403, spent, b"") == 300
    assert wait(RateLimit(), 429, {**spent, "retry-after": "7"}, b"") == 7
    assert wait(RateLimit(), 429, {"retry-after": formatdate(1_000_020, usegmt=True)}, b"") == 20
    limit = RateLimit()
    assert [wait(limit, 403, {}, secondary) for _ in range(3)] == [60, 120, 240]
    limit.observe(200, spent, b"")
    assert wait(limit, 429, {"retry-after": "soon"}, b"") == 60


@pytest.mark.parametrize(
    ("flags", "kind", "api"),
    [
        (Flags("github", None, "a/b"), "github", "https://api.github.com"),
        (Flags(None, "https://github.com/", "a/b.git"), "github", "https://api.github.com"),
        (
            Flags("github", "https://gh.example/api/v3", "a/b"),
            "github",
            "https://gh.example/api/v3",
        ),
        (Flags(None, None, "a/b"), "gitea", "https://tea.example/git/api/v1"),
    ],
)
def test_the_api_address_follows_from_the_settings(monkeypatch, flags, kind, api):
    monkeypatch.setenv("GITEA_BASE_URL", "https://tea.example/git/")
    settings = tracker_settings(flags, "personal")
    assert (settings.kind, settings.api, settings.repository) == (kind, api, "a/b")
    assert tracker_settings(Flags(), "personal") is None


@pytest.mark.parametrize(
    ("flags", "fix"),
    [
        ("--tracker=github", "--tracker-repo"),
        ("--tracker-repo=a/b", "--tracker github"),
        ("--tracker=github --tracker-repo=a/..", "OWNER/NAME"),
        ("--tracker-repo=a/b --tracker-url=https://git.example", "--tracker gitea"),
        ("--tracker-repo=a/b --tracker-url=git.example", "https://HOST"),
        ("--tracker-repo=a/b --tracker-url=https://me:{token}@git.example", "no user, password"),
    ],
)
def test_half_a_tracker_stops_the_start(canon, flags, fix):
    result = run("mcp", "--canon", canon.path, *flags.format(token=TOKEN).split())
    assert result.code == 2
    assert fix in result.err
    assert TOKEN not in result.err


def test_a_later_page_costs_one_request_and_notices_a_change(agent, github):
    asked = {"project_id": "personal", "issue_key": 200}
    github.add_issue(200, [f"Comment {n}" for n in range(200)])
    github.requests.clear()
    pages = agent.pages(ISSUE, **asked)
    assert (len(pages), len(github.requests)) == (20, 22)
    github.add_issue(200, ["Another."] * 200, updated_at="2026-03-06T12:00:00Z")
    assert "changed" in agent.error(ISSUE, **asked, cursor=pages[0]["next_cursor"])["message"]


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_socks_proxy_that_does_not_work_is_named(github, canon, scheme):
    with socket.create_server(("127.0.0.1", 0)) as proxy:

        def hang_up():
            with proxy.accept()[0] as connection:
                connection.recv(100)

        if scheme == "socks5":
            threading.Thread(target=hang_up, daemon=True).start()
        address = f"{scheme}://ann:{TOKEN}@127.0.0.1:{proxy.getsockname()[1]}"
        env = {"all_proxy": address, "http_proxy": "", "no_proxy": ""}
        with agent_for(github, canon, **env) as agent:
            error = failure(agent, 1)
    assert error["code"] == "UPSTREAM_ERROR"
    assert "proxy" in error["message"]
