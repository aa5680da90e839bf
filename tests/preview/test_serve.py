"""`kbpublic serve`. A request that follows a change never waits for it here: the preview must."""

import json
import mimetypes
import os
import shutil
import signal
import socket
import threading
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from browser import Tab, chromium
from kbpublic.canon.resolver import Request
from kbpublic.preview import inputs as inputs_module
from kbpublic.preview import watch
from kbpublic.preview.answers import BuiltSite, answer
from kbpublic.preview.events import Events
from kbpublic.preview.inputs import Inputs
from kbpublic.preview.stage import Stage
from kbpublic.preview.watch import follow
from kbpublic.session import Session
from kbpublic.slice.model import SiteSettings, Slice
from previews import PATIENCE, Preview
from support import Canon, prose, run, tree

PAGES = {
    "public-kb.toml": '[site]\nurl = "https://example.com/kb/"\n',
    "Заметка 1.md": "# Заметка\n\nОткрыто.\n\n<!-- public-cut -->\n\nUnspeakable.\n",
    "personal/diary.md": "# Diary\n\nUnspeakable.\n",
    "plan.md": "# Plan\n\nZanzibar: [figures](assets/plan.csv), [demo](assets/demo.html).\n",
    "assets/plan.csv": "a,b\n",
    "assets/demo.html": "<script>alert(1)</script>\n",
}
PLAN = "/knowledge/plan/"


@pytest.fixture(scope="module")
def unchanging(tmp_path_factory):
    with Preview(Canon(tmp_path_factory.mktemp("serve") / "canon", PAGES)) as preview:
        yield preview.ready()


def test_it_serves_what_a_build_would_publish(unchanging):
    unchanging.canon.build()
    site = tree(unchanging.canon.out / "site")
    assert "knowledge/Заметка 1/index.html" in site
    for name, content in site.items():
        assert unchanging.file(name) == (200, content), name
    assert unchanging.get(PLAN).headers["Cache-Control"] == "no-store"
    assert unchanging.on_disk() == b""
    assert not (unchanging.canon.path / "dist").exists()


def test_an_attachment_is_not_run(unchanging):
    response = unchanging.get("/knowledge/assets/demo.html.txt", "HEAD")
    assert response.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_types_do_not_come_from_the_system(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")  # As a Windows registry may.
    kinds = {"a.js": "javascript", "a.md": "markdown", "a.txt": "plain"}
    site = BuiltSite(Slice(SiteSettings(), {}), dict.fromkeys(kinds, b""), [])
    for name, kind in kinds.items():
        assert answer(site, f"/{name}").content_type == f"text/{kind}"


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
        assert "Rebuilding: plan.md changed" in preview.log
        change({"public-kb.toml": 'deny_terms = ["Zanzibar"]\n'}, "No preview")
        preview.until(lambda: "deny-term: 1 error" in preview.log)
        assert preview.get("/knowledge/assets/plan.csv").status == 503
        assert b"plan" not in preview.get("/").body

        change({"plan.md": "DO NOT PUBLISH\n\n" + PAGES["plan.md"]}, "404")
        assert preview.get("/knowledge/assets/plan.csv").status == 404
        assert (tab.errors, tab.foreign_requests) == ([], [])


@pytest.mark.slow
def test_more_tabs_than_connections_and_a_page_from_the_browsers_cache_reload(canon):
    with Preview(canon.write(PAGES)) as preview, chromium() as browser:
        tab, url = Tab(browser), preview.ready().url + PLAN[1:]
        pages = [tab.page, *(tab.context.new_page() for _ in range(6))]
        for page in pages:
            page.goto(url)
        tab.page.goto(preview.url)
        with tab.page.expect_event("load", timeout=PATIENCE * 1000):
            canon.write({"plan.md": "# Plan\n\nAn afterthought.\n"})
        tab.back()
        for page in pages:
            page.get_by_text("An afterthought.").first.wait_for(timeout=PATIENCE * 1000)


@pytest.mark.slow
def test_a_reload_does_not_cancel_a_click(canon):
    with Preview(canon.write(PAGES)) as preview, chromium() as browser:
        page, url, held = Tab(browser).page, preview.ready().url + PLAN[1:], []
        page.goto(preview.url)
        page.route(url, lambda route: held.append(route))
        with page.expect_request(url):
            page.evaluate("url => { setTimeout(() => (location.href = url)) }", url)
        canon.write({"plan.md": "# Plan\n\nAn afterthought.\n"})
        assert preview.get(PLAN).status == 200
        page.wait_for_timeout(300)
        held[0].continue_()
        page.get_by_text("An afterthought.").first.wait_for(timeout=PATIENCE * 1000)
        assert page.url == url


def test_it_follows_every_root_and_recovers(canon, org):
    config = canon.path.with_name("roots.toml")
    config.write_text("")
    canon.write(PAGES | {"unreadable.md": b"\xff\xfd"})
    with Preview(canon, "--config", config, inside=True) as preview:

        def status(path=PLAN):
            return preview.get(path).status

        assert preview.ready().get("/").status == 503
        canon.file("unreadable.md").unlink()
        assert status() == 200
        for name in ("/.gitignore", "/.git/info/exclude", "public-kb.ignore"):
            canon.write({name: "plan.md\n"})
            assert status() == status("/knowledge/plan.md") == 404, name
            assert status("/knowledge/assets/plan.csv") == 404
            canon.write({name: ""})
            assert status() == 200

        canon.write({"public-kb.toml": 'publish_roots = ["org"]\n'})
        assert status() == 503
        preview.until(lambda: "`org`, which is not mounted" in preview.log)
        config.write_text('[[knowledge.read_only]]\nid = "org"\npath = "team"\n')
        assert status("/knowledge/handbook/") == 200
        org.write({"new/page.md": "# New\n"})
        assert status("/knowledge/new/page/") == 200

        away = org.path.rename(org.path.with_name("away"))
        assert status() == 503
        away.rename(org.path)
        assert status() == 200
        shutil.copytree(canon.path, away)
        shutil.rmtree(canon.path)
        assert status() == 503
        away.rename(canon.path)
        assert status() == 200


def test_a_look_sees_all_that_a_review_reads_and_nothing_else(canon, org, tmp_path, monkeypatch):
    # As on a drive whose clock stands still.
    monkeypatch.setattr(inputs_module, "_stamp", lambda status: status.st_mode)
    canon.write(PAGES).commit()
    org.write({"/docs/deep/guide.txt": "A guide.\n"}).commit()
    excludes = tmp_path / "excludes"
    inputs = Inputs(Request(str(canon.path)))
    assert inputs.look()
    changes = {
        "a page": lambda: canon.write({"plan.md": PAGES["plan.md"].upper()}),
        "a commit": canon.commit,
        "an empty commit": canon.commit,
        "a branch": lambda: canon.git("switch", "-c", "other"),
        "git's settings": lambda: canon.git("config", "core.excludesFile", excludes),
        "the excludes that they name": lambda: excludes.write_text("plan.md"),
        "an include": lambda: canon.git("config", "include.path", "../../included"),
        "the file that it names": lambda: (canon.path.parent / "included").write_text("[core]"),
        "a stray control file": lambda: canon.write({"/notes/public-kb.ignore": ""}),
        "its end": lambda: canon.file("/notes/public-kb.ignore").unlink(),
        "remembered roots": lambda: canon.run("roots", "--remember", f"--root=org={org.path}"),
        "a remembered root": lambda: org.write({"new.md": "# New\n"}),
        "an editor's backup there": lambda: org.write({"new.md~": "# Old\n"}),
        "text beside its pages": lambda: org.write({"/docs/deep/guide.txt": "Another.\n"}),
        "settings": lambda: canon.write({"public-kb.toml": 'mkdocs = "mkdocs.yml"'}),
        "a new mkdocs.yml": lambda: canon.write({"/mkdocs.yml": "site_name: A"}),
        "mkdocs.yml": lambda: canon.write({"/mkdocs.yml": "site_name: B"}),
        "its pages": lambda: canon.write({"/docs/a/b/page.md": "# Page\n"}),
    }
    for kind, change in changes.items():
        change()
        assert inputs.look(), kind
        assert not inputs.look(), kind
    canon.out = canon.path / "dist"
    canon.cut()
    canon.write({".plan.md.swp": "", "plan.md~": "", "/src/deep/code.py": ""})
    canon.git("hash-object", "-w", "knowledge/plan.md~")
    assert inputs.look() == set()


def test_events_tell_of_a_save_by_rename_also_in_a_replaced_canon(canon):
    inputs, wake = Inputs(Request(str(canon.path))), threading.Event()
    with closing(Events(inputs.concerns, wake)) as events:
        for number in range(2):
            inputs.look()
            events.watch(inputs.to_watch())
            page, draft = canon.file("index-page.md"), canon.file("draft~")
            draft.write_text(prose(number, 5), encoding="utf-8")
            draft.replace(page)
            while str(page) not in (paths := events.take()):
                assert wake.wait(PATIENCE)
                wake.clear()
            assert inputs.look_at(paths) == {str(page)}
            shutil.copytree(canon.path.rename(canon.path.with_name(f"old{number}")), canon.path)


def test_a_review_of_files_that_changed_meanwhile_is_never_shown(canon):
    canon.write(PAGES)
    session, stage = Session(canon.path), Stage()

    def review_then_withhold():
        review = session.review()
        canon.write({"plan.md": "DO NOT PUBLISH\n"})
        return review

    def review_a_passing_file():
        canon.write({"passing.md": "# Passing\n"})
        review = session.review()
        canon.file("passing.md").unlink()
        return review

    reviews = iter([review_then_withhold, review_a_passing_file, session.review])
    request = Request(os.fspath(canon.path))
    with closing(follow(request, stage, lambda _: next(reviews)(), set, bool)) as outcomes:
        files = next(outcomes).site.files
    assert "knowledge/index-page/index.html" in files
    assert not [name for name in files if "plan" in name or "passing" in name]


def test_a_review_that_missed_a_folder_is_repeated(canon, tmp_path):
    canon.write(PAGES | {"guides/a.md": "# A\n"})
    session = Session(canon.path)

    def review_while_it_is_away():
        away = canon.file("guides").rename(tmp_path / "away")
        review = session.review()
        away.rename(canon.file("guides"))
        return review

    reviews = iter([review_while_it_is_away, session.review])
    request = Request(os.fspath(canon.path))
    with closing(follow(request, Stage(), lambda _: next(reviews)(), set, bool)) as outcomes:
        assert "knowledge/guides/a.md" in next(outcomes).site.public.files


def test_only_an_edit_of_known_pages_spares_a_new_listing(canon, tmp_path):
    canon.write(PAGES)
    (tmp_path / "outside.md").write_text("# Outside\n")
    request, given = Request(os.fspath(canon.path)), []

    def review(known):
        given.append(known)
        return Session.of(known or request).review()

    def link_out():
        canon.file("new.md").unlink()
        canon.file("new.md").symlink_to(tmp_path / "outside.md")

    steps = [
        (lambda: canon.write({"plan.md": "DO NOT PUBLISH\n"}), True, set()),
        (lambda: canon.write({"new.md": "# New\n"}), False, {"new"}),
        (lambda: canon.write({"plan.md": "# Plan\n"}), True, {"new", "plan"}),
        (lambda: canon.write({"plan.md": "# Plans\n", ".gitignore": "plan.md"}), False, {"new"}),
        (lambda: canon.write({"plan.md": "# Still ignored\n"}), True, {"new"}),
        (link_out, False, set()),
    ]
    with closing(follow(request, Stage(), review, set, bool)) as outcomes:
        next(outcomes)
        for change, is_spared, public in steps:
            change()
            files = next(outcomes).site.public.files
            assert (given[-1] is not None) == is_spared
            assert {name for name in ("new", "plan") if f"knowledge/{name}.md" in files} == public


def test_garbage_is_collected_also_while_saves_never_pause(canon, monkeypatch):
    collections = []
    monkeypatch.setattr(watch, "_MOST_UNCOLLECTED", 2)
    monkeypatch.setattr(watch, "_collect_garbage", lambda: collections.append(None))
    request, stage, session = Request(os.fspath(canon.path)), Stage(), Session(canon.path)
    with closing(follow(request, stage, lambda _: session.review(), set, bool)) as outcomes:
        for number in range(3):
            canon.write({"plan.md": prose(number, 5)})
            next(outcomes)
    assert collections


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
