"""`kbpublic serve`, as a process of its own on a port that it picks."""

import http.client
import json
import mimetypes
import os
import re
import signal
import socket
import subprocess
import threading
import time
from urllib.parse import quote, urlsplit

import pytest

from browser import Tab, chromium
from kbpublic.preview.answers import answer
from kbpublic.preview.server import serving
from kbpublic.preview.stage import BuiltSite, Stage
from kbpublic.slice.model import SiteSettings, Slice
from support import KBPUBLIC, Canon, run, tree

PATIENCE = 60
RELOAD_SCRIPT = re.compile(rb"<script>\n\(async \(\) => \{\n  for \(;;\).*?</script>", re.DOTALL)
PAGES = {
    "public-kb.toml": '[site]\nurl = "https://example.com/kb/"\n',
    "Заметка 1.md": "# Заметка\n\nОткрыто.\n\n<!-- public-cut -->\n\nUnspeakable.\n",
    "personal/diary.md": "# Diary\n\nUnspeakable.\n",
    "plan.md": "# Plan\n\nZanzibar: [figures](assets/plan.csv), [demo](assets/demo.html).\n",
    "assets/plan.csv": "a,b\n",
    "assets/demo.html": "<script>alert(1)</script>\n",
}
PLAN = "/knowledge/plan/"


def get(port, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


class Preview:
    def __init__(self, canon, *flags):
        self.canon = canon
        self.temp = canon.path.with_name("temp")
        self.temp.mkdir()
        self._log = canon.path.with_name("log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*KBPUBLIC, "serve", "--canon", canon.path, "--port", "0", *flags],
                env={**os.environ, "TMPDIR": str(self.temp)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self.process.kill()
        self.process.communicate()

    def ready(self):
        found = re.search(r"http://127\.0\.0\.1:\d+/", self.process.stdout.readline())
        assert found, self.log
        self.url, self.port = found[0], urlsplit(found[0]).port
        return self

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def get(self, path, method="GET", **headers):
        return get(self.port, path, method, **headers)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline and self.process.poll() is None, self.log
            time.sleep(0.05)

    def until_status(self, path, status):
        self.until(lambda: self.get(path).status == status)

    def on_disk(self):
        return b"".join(tree(self.temp).values())


@pytest.fixture(scope="module")
def unchanging(tmp_path_factory):
    with Preview(Canon(tmp_path_factory.mktemp("serve") / "canon", PAGES)) as preview:
        yield preview.ready()


def test_it_serves_what_a_build_would_publish(unchanging):
    unchanging.canon.build()
    site = tree(unchanging.canon.out / "site")
    assert "knowledge/Заметка 1/index.html" in site
    for name, content in site.items():
        response = unchanging.get(quote(f"/{name}".removesuffix("index.html")))
        assert RELOAD_SCRIPT.sub(b"", response.body) == content, name
        assert (response.status, response.headers["Cache-Control"]) == (200, "no-store")
    assert b"Unspeakable" not in unchanging.on_disk()
    assert not (unchanging.canon.path / "dist").exists()


def test_an_attachment_is_not_run(unchanging):
    response = unchanging.get("/knowledge/assets/demo.html.txt", "HEAD")
    assert response.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert response.headers["X-Content-Type-Options"] == "nosniff"


@pytest.fixture
def staged(tmp_path):
    """A stage that shows three files, with no build."""
    folder = tmp_path / "build"
    folder.mkdir()
    files = {name: folder / name for name in ("a.js", "a.md", "a.txt")}
    for file in files.values():
        file.write_text("Текст", encoding="utf-8")
    stage = Stage(tmp_path)
    stage.show(BuiltSite(Slice(SiteSettings(), {}), folder, files, []))
    return stage


def test_types_do_not_come_from_the_system(staged, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")  # As a Windows registry may.
    with serving(staged, 0) as url:
        for name, kind in {"a.js": "javascript", "a.md": "markdown", "a.txt": "plain"}.items():
            response = get(urlsplit(url).port, f"/{name}")
            assert response.headers["Content-Type"] == f"text/{kind}; charset=utf-8"


def test_a_build_is_not_deleted_under_a_request(staged):
    swap = threading.Thread(target=staged.show, args=(None,))
    with staged.shown() as site:
        swap.start()
        swap.join(0.1)
        assert answer(site, "/a.txt").body.decode() == "Текст"
    swap.join()
    assert not site.folder.exists()


@pytest.mark.parametrize(
    "path",
    [
        "/knowledge/personal/diary/",
        "/knowledge/PLAN/",
        "/assets/",
        "/report.json",
        "/../slice/kb-public.json",
        "/%2e%2e/slice/kb-public.json",
        "/..%5cslice%5ckb-public.json",
        "/%00",
        "/%ff",
    ],
)
def test_anything_else_is_the_sites_404_page(unchanging, path):
    response = unchanging.get(path)
    assert (response.status, response.body) == (404, unchanging.get("/404.html").body)


@pytest.mark.parametrize(
    ("path", "location"),
    [("/knowledge/plan?q=a", f"{PLAN}?q=a"), ("/kb/", "/"), (f"/kb{PLAN}", PLAN)],
)
def test_a_folder_or_the_published_sub_path_redirects(unchanging, path, location):
    assert unchanging.get(path).headers["Location"] == location


def test_only_this_machines_names_are_answered(unchanging):
    assert unchanging.get("/", Host=f"localhost:{unchanging.port}").status == 200
    for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com:80", ""):
        assert unchanging.get("/", Host=host).status == 403


def test_a_busy_port_is_named(unchanging):
    result = run("serve", "--canon", unchanging.canon.path, "--port", unchanging.port)
    assert result.code == 2
    assert f"Cannot listen on port {unchanging.port}" in result.err


def test_a_missing_canon_ends_it_at_once(tmp_path):
    result = run("serve", "--canon", tmp_path / "none", "--port", "0")
    assert result.code == 2 and "is missing" in result.err


def test_a_browser_follows_a_page_that_becomes_private_or_blocked(canon):
    with Preview(canon.write(PAGES)) as preview, chromium() as browser:
        tab = Tab(browser)
        tab.page.goto(preview.ready().url + PLAN[1:])

        def change(files, expected):
            canon.write(files)
            tab.page.get_by_text(expected).first.wait_for(timeout=PATIENCE * 1000)

        change({"plan.md": PAGES["plan.md"] + "\nAn afterthought.\n"}, "An afterthought.")
        change({"public-kb.toml": 'deny_terms = ["Zanzibar"]\n'}, "No preview")
        preview.until(lambda: "deny-term: 1 error" in preview.log)
        assert preview.get("/knowledge/assets/plan.csv").status == 503
        assert b"plan" not in preview.get("/").body
        assert preview.on_disk() == b""

        change({"plan.md": "DO NOT PUBLISH\n\n" + PAGES["plan.md"]}, "404")
        assert preview.get("/knowledge/assets/plan.csv").status == 404
        assert b"zanzibar" not in preview.on_disk().lower()
        assert (tab.errors, tab.foreign_requests) == ([], [])


def test_it_follows_every_root_and_recovers(canon, org):
    config = canon.path.with_name("roots.toml")
    config.write_text("")
    canon.write(PAGES | {"unreadable.md": b"\xff\xfd"})
    with Preview(canon, "--config", config) as preview:
        assert preview.ready().get("/").status == 503
        canon.file("unreadable.md").unlink()
        preview.until_status(PLAN, 200)
        canon.write({"/.gitignore": "plan.md\n"})
        preview.until_status(PLAN, 404)
        assert b"zanzibar" not in preview.on_disk().lower()

        canon.write({"public-kb.toml": 'publish_roots = ["org"]\n'})
        preview.until(lambda: "`org`, which is not mounted" in preview.log)
        assert preview.get("/").status == 503
        config.write_text('[[knowledge.read_only]]\nid = "org"\npath = "team"\n')
        preview.until_status("/knowledge/handbook/", 200)
        org.write({"new/page.md": "# New\n"})
        preview.until_status("/knowledge/new/page/", 200)

        away = org.path.rename(org.path.with_name("away"))
        preview.until_status("/", 503)
        away.rename(org.path)
        preview.until_status("/", 200)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly(canon, number):
    with Preview(canon, "--json") as preview:
        document = "".join(preview.process.stdout.readline() for _ in "123")
        port = urlsplit(json.loads(document)["url"]).port
        with socket.create_connection(("127.0.0.1", port)):  # A browser's idle connection.
            preview.process.send_signal(number)
            assert preview.process.wait(PATIENCE) == 0
        assert "Traceback" not in preview.log
        assert list(preview.temp.iterdir()) == []


def test_a_signal_during_a_build_leaves_nothing(canon):
    with Preview(canon) as preview:
        preview.until(lambda: "Building" in preview.log)
        preview.process.terminate()
        assert preview.process.wait(PATIENCE) == 0
        assert list(preview.temp.iterdir()) == []
