"""Trackers on loopback: a stand-in for GitHub's replies, and a real Gitea."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from support import require, spawn


class _Replies(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        reply = self.server.replies.get(self.path, (404, {}, {"message": "Not Found"}))
        if reply == "hang":
            self.server.closing.wait()
            return
        status, headers, document = reply
        body = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class GitHubStandIn(ThreadingHTTPServer):
    """`replies` holds (status, headers, document) or "hang" for each path with its query."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Replies)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests = {}, []
        self.closing = threading.Event()

    def add_issue(self, number, comments=(), repository="/repos/team/notes", **fields):
        """With comments in pages of 100, linked as GitHub links them."""
        page_url = f"https://github.example/team/notes/issues/{number}"
        common = {
            "user": {"login": "ann", "id": 1},
            "created_at": "2026-03-04T12:00:00Z",
            "updated_at": "2026-03-05T12:00:00Z",
        }
        issue = {"number": number, "title": "A title", "state": "open", "body": None, "labels": []}
        path = f"{repository}/issues/{number}"
        self.replies[path] = (200, {}, {**common, **issue, "html_url": page_url, **fields})
        posts = [
            {**common, "id": n, "body": text, "html_url": f"{page_url}#issuecomment-{n}"}
            for n, text in enumerate(comments)
        ]
        for page, start in enumerate(range(0, len(posts) or 1, 100), 1):
            query = "per_page=100" + (f"&page={page}" if page > 1 else "")
            link = f'<{self.url}{path}/comments?per_page=100&page={page + 1}>; rel="next"'
            headers = {"Link": link} if start + 100 < len(posts) else {}
            self.replies[f"{path}/comments?{query}"] = (200, headers, posts[start : start + 100])


@contextmanager
def github_stand_in():
    with GitHubStandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


_GITEA_SETTINGS = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[time]
DEFAULT_UI_LOCATION = Asia/Tokyo
[cron.update_checker]
ENABLED = false
"""


@contextmanager
def real_gitea(folder):
    """Gives a client of its API for the user `team`, and a token that can only read issues."""
    require(shutil.which("gitea"), "gitea is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "app.ini").write_text(_GITEA_SETTINGS.format(port=port))
    gitea = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    env = {"HOME": str(folder), "GIT_CONFIG_GLOBAL": str(folder / "gitconfig")}
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen([*gitea, "web"], stdout=log, stderr=log, env=os.environ | env) as process,
        httpx2.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False, timeout=60
        ) as api,
    ):
        try:
            _wait_for(api, process, folder / "log")
            password = secrets.token_hex(12)
            user = ["--username=team", f"--password={password}", "--email=team@example.com"]
            made = spawn(
                *gitea, "admin", "user", "create", *user, "--must-change-password=false", env=env
            )
            assert made.code == 0, made.text
            full, reading = (
                api.post(
                    "/users/team/tokens",
                    json={"name": scope, "scopes": [scope]},
                    auth=("team", password),
                ).json()["sha1"]
                for scope in ("all", "read:issue")
            )
            api.headers["Authorization"] = f"token {full}"
            yield api, reading
        finally:
            process.kill()


def _wait_for(api, process, log):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if api.get("/version").is_success:
                return
        time.sleep(0.1)
    raise AssertionError(f"Gitea did not start:\n{log.read_text(errors='replace')}")
