"""Naming remotes, refusing private ones, and what of the user's git reaches a mirror."""

import base64
import http.server
import os
import subprocess
import threading

import pytest

from mirrors import Mirror, publish, write_script
from support import Canon, prose, run, spawn, tree

PAGE = "knowledge/index-page.md"


@pytest.fixture
def user_config(tmp_path, monkeypatch):
    def configure(text):
        identity = "[user]\nname = Private Name\nemail = private@example.com\n"
        (tmp_path / "gitconfig").write_text(identity + text)
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))

    return configure


def refusal(canon, remote, *args):
    result = canon.run("publish", "--remote", remote, "--push", "--allow-removals", *args)
    assert result.code == 2, result.text
    return result.json["remotes"][0]["error"]


def test_one_failing_remote_does_not_stop_the_others(canon, mirror, tmp_path):
    spaced = Mirror(tmp_path / "второе зеркало.git")
    listed = (
        "# Mirrors\r\ngone ../gone.git\r\n\r\nfirst\t../mirror.git  # ours\r\n"
        f'"..\\второе зеркало.git"\r\nagain = {mirror.path.as_uri()}\r\n'
    )
    result = canon.write({"public-kb.push": listed.encode("utf-16")}).run("publish", "--push")
    assert result.code == 2
    assert [r["result"] for r in result.json["remotes"]] == ["failed", "published", "published"]
    assert set(mirror.files()) == set(spaced.files()) == {"kb-public.json", PAGE}


def test_a_named_remote_replaces_the_list(canon, mirror, tmp_path):
    trial = Mirror(tmp_path / "trial.git")
    canon.write({"public-kb.push": "real ../mirror.git\n"})
    command = ("publish", "--canon", canon.path, "--push", "--remote")
    assert run(*command, "trial.git", cwd=tmp_path).code == 0
    assert (trial.commits(), mirror.refs()) == (1, "")
    assert run(*command, "real").code == 0
    assert mirror.commits() == 1


def test_no_remote(canon):
    result = canon.run("publish")
    assert result.code == 2
    assert "public-kb.push" in result.err


@pytest.mark.parametrize(
    "address",
    [
        "--upload-pack=touch ran",
        "ext::touch ran",
        "ssh://-oProxyCommand=x/y",
        "ftp://127.0.0.1/y",
        " ",
    ],
)
def test_an_address_is_never_an_option_or_a_command(canon, address):
    result = run("publish", f"--remote={address}", "--push", cwd=canon.path)
    assert (result.code, result.out) == (2, "")
    assert "--remote" in result.err
    if address.strip():
        listed = canon.write({"public-kb.push": f"# x\nname {address}\n"}).run("publish")
        assert "Line 2 of knowledge/public-kb.push" in listed.err
    assert not canon.file("/ran").exists()


@pytest.mark.parametrize("branch", ["--force", "+main", "a:b", "a b", "a..b", "*", "", "HEAD"])
def test_a_branch_is_only_a_branch(canon, mirror, branch):
    result = canon.run("publish", "--remote", mirror.path, f"--branch={branch}", "--push")
    assert (result.code, mirror.refs()) == (2, "")
    assert "--branch" in result.err


def test_nothing_of_the_user_reaches_the_commit(canon, mirror, tmp_path, user_config, monkeypatch):
    head = canon.commit("A private message").git("rev-parse", "HEAD")
    for hook in ("pre-commit", "commit-msg", "pre-push"):
        write_script(tmp_path / "template" / "hooks" / hook, "exit 1")
    (tmp_path / "attributes").write_text("*.md filter=upper\n")
    user_config(
        f"[core]\nhooksPath = {tmp_path}/template/hooks\nautocrlf = true\n"
        f"attributesFile = {tmp_path}/attributes\n[init]\ntemplateDir = {tmp_path}/template\n"
        "[commit]\ngpgSign = true\n[push]\ngpgSign = true\npushOption = private\n"
        "[i18n]\ncommitEncoding = cp1251\n[safe]\nbareRepository = explicit\n"
    )
    with monkeypatch.context() as patch:
        for name, value in {
            "GIT_AUTHOR_NAME": "Private Name",
            "GIT_COMMITTER_EMAIL": "private@example.com",
            "GIT_AUTHOR_DATE": "2001-01-01T00:00:00+0300",
            "GIT_NAMESPACE": "private",
            "GIT_DEFAULT_HASH": "sha256",
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(canon.path / ".git" / "objects"),
            "TZ": "MSK-3",
        }.items():
            patch.setenv(name, value)
        publish(canon, mirror)
    _, author, committer, *message = mirror.git("cat-file", "commit", "main").decode().splitlines()
    for line in (author, committer):
        assert line.split()[1:3] + line.split()[4:] == [
            "kbpublic",
            "<kbpublic@noreply.invalid>",
            "+0000",
        ]
    assert message == ["", "Update the public knowledge base"]
    assert mirror.files()[PAGE] == canon.file("index-page.md").read_bytes()
    assert head.encode() not in mirror.git("cat-file", "--batch-all-objects", "--batch-check")


def test_the_users_ssh_command_is_used(canon, mirror, tmp_path):
    ssh = write_script(tmp_path / "ssh", 'for last; do :; done; exec sh -c "$last"')
    canon.git("config", "core.sshCommand", ssh)
    assert canon.run("publish", "--remote", f"git@localhost:{mirror.path}", "--push").code == 0
    assert PAGE in mirror.files()


@pytest.fixture
def server(mirror, tmp_path, monkeypatch):
    """Serves the mirror through git's own HTTP program, to one password."""
    password = prose(1, 1).encode().hex()
    expected = "Basic " + base64.b64encode(f"me:{password}".encode()).decode()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            if self.headers["Authorization"] != expected:
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=kb\r\n\r\n")
                return
            path, _, query = self.path.partition("?")
            request = {
                "PATH_TRANSLATED": f"{tmp_path}{path}",
                "QUERY_STRING": query,
                "REQUEST_METHOD": self.command,
                "CONTENT_TYPE": self.headers["Content-Type"] or "",
                "REMOTE_USER": "me",
                "GIT_HTTP_EXPORT_ALL": "1",
            }
            reply = subprocess.check_output(
                ["git", "http-backend"], input=body, env=os.environ | request
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        do_POST = do_GET

        def log_message(self, *args):
            pass

    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mirror.edit({"old.md": "# Old\n"})
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{web.server_port}/mirror.git", password
        web.shutdown()


def test_credentials_work_and_are_never_shown_or_stored(
    canon, mirror, server, user_config, monkeypatch
):
    place, password = server
    assert canon.run("diff", "--remote", f"http://me:{password}@{place}").code == 0
    seen = ""
    for user in (f"me:{password}", password, f"me:{password}@x", f"me:{password}/x"):
        for command in (["publish", "--push"], ["publish", "--push", "--json"], ["diff"]):
            seen += run(*command, "--canon", canon.path, "--remote", f"http://{user}@{place}").text
    seen += canon.write({"public-kb.push": f"a b http://me:{password}@{place}"}).run("publish").text
    seen += str(tree(canon.path / ".git" / "kbpublic"))
    assert f"http://{place}" in seen
    assert password not in seen
    assert set(mirror.files()) == {"kb-public.json", PAGE}

    monkeypatch.setenv("GIT_TOKEN", password)
    user_config(
        '[credential]\nhelper = "!f() { echo username=me; echo password=$GIT_TOKEN; }; f"\n'
    )
    canon.write({"new.md": "# New\n"}).commit()
    assert canon.run("publish", "--remote", f"http://{place}", "--push").code == 0
    assert "knowledge/new.md" in mirror.files()


def test_a_canon_is_refused_by_its_path(canon, org, tmp_path):
    canon.commit()
    (tmp_path / "link").symlink_to(canon.path)
    for address in (canon.path, canon.path / ".git", canon.path.as_uri(), tmp_path / "link"):
        assert "private canon `personal`" in refusal(canon, address)
    assert "private canon `group`" in refusal(canon, org.path, "--root", f"group={org.path}")
    assert "private canon" in canon.run("diff", "--remote", canon.path).err


@pytest.mark.parametrize(
    "address",
    [
        "git@git.invalid:me/notes.git",
        "https://me@GIT.invalid/Me/notes/",
        "ssh://git@git.invalid:22/me/notes",
        "short:notes",
    ],
)
def test_a_canons_remote_is_refused_in_any_spelling(canon, address, user_config, monkeypatch):
    user_config('[url "https://git.invalid/me/"]\ninsteadOf = short:\n')
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    canon.commit().git("remote", "add", "origin", "https://git.invalid/me/notes.git")
    assert "the remote `origin`" in refusal(canon, address)


def test_a_clone_of_the_mirror_is_not_written_to(canon, mirror):
    clone = mirror.edit({"a.md": "# A\n"}).clone()
    before = tree(clone.path)
    mounted = ("--root", f"public={clone.path}", "--branch", "next")
    assert "read-only root `public`" in refusal(canon, clone.path, *mounted)
    assert tree(clone.path) == before
    assert "`main` checked out" in refusal(canon, clone.path)


def test_an_empty_remote_of_a_canon_is_refused(canon, org, mirror):
    org.commit().git("remote", "add", "backup", "../mirror.git")
    assert "`backup`" in refusal(canon, mirror.path, "--root", f"group={org.path}")
    assert mirror.refs() == ""


@pytest.mark.parametrize("branch", ["main", "elsewhere"])
def test_shared_history_is_refused(canon, mirror, branch):
    ahead = canon.path.with_name("ahead")
    spawn("git", "clone", "-q", canon.path, ahead)
    Canon(ahead).commit("Not pulled yet").git("push", "-q", mirror.path, f"HEAD:{branch}")
    before = mirror.refs()
    assert "shares history" in refusal(canon, mirror.path)
    assert mirror.refs() == before


def test_a_canon_that_is_not_mounted_is_refused_by_its_control_files(canon, mirror):
    mirror.edit({"public-kb.ignore": "drafts/\n", "drafts/a.md": "# Draft\n"})
    assert "only a private canon" in refusal(canon, mirror.path)


def test_a_canons_remote_that_is_the_mirror_is_allowed(canon, mirror):
    canon.git("remote", "add", "public", mirror.path)
    publish(canon, mirror)
    canon.git("remote", "rename", "public", "github")
    canon.git("fetch", "-q", "github")
    publish(canon.write({"a.md": "# A\n"}).commit(), mirror)
    assert mirror.commits() == 2


def test_a_canon_that_began_as_a_clone_of_the_mirror(mirror, tmp_path):
    mirror.edit({"a.md": "# A\n"})
    spawn("git", "clone", "-q", mirror.path, tmp_path / "seeded")
    seeded = Canon(tmp_path / "seeded", {"personal/a.md": "Private\n"}).commit()
    assert "--root public=DIR" in refusal(seeded, mirror.path)
    publish(seeded, mirror, "--root", f"public={mirror.clone().path}")
    publish(seeded, mirror)

    private = Mirror(tmp_path / "private.git")
    seeded.git("pull", "-q", "--no-rebase", "--no-edit")
    seeded.git("push", "-q", private.path, "main")
    assert "shares history" in refusal(seeded, private.path)
