"""`kbpublic init`, and the files that it makes, put to work."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from support import PROJECT, Canon, require, run, spawn, tree

WORKFLOW = ".github/workflows/kbpublic.yml"
SET_UP = [
    "knowledge/public-kb.ignore",
    "knowledge/public-kb.toml",
    ".gitignore",
    ".pre-commit-config.yaml",
    "Makefile",
    WORKFLOW,
]
COMMIT = "0123456789abcdef0123456789abcdef01234567"
GIT = {"vcs_info": {"vcs": "git", "commit_id": COMMIT}}


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def off_path(on_path, monkeypatch):
    folders = [f for f in os.get_exec_path() if not Path(f, "kbpublic").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def init(folder, *flags):
    result = run("init", folder, "--json", *flags)
    assert result.code == 0, result.text
    return result.json


def notes(report):
    return "\n".join(report["notes"])


def test_the_starter_builds_with_no_finding(tmp_path):
    folder = tmp_path / "new" / "мои заметки"
    report = init(folder)
    assert sorted(report["created"]) == sorted(tree(folder))
    canon = Canon(folder).commit()
    assert canon.build("--strict").json["findings"] == []
    assert list(canon.manifest()["files"]) == [
        "README.md",
        "agent-notes.md",
        "knowledge/welcome.md",
    ]
    assert b"stays private" not in canon.public_bytes()
    assert b"Journal" not in canon.public_bytes()


def test_a_second_run_changes_nothing(tmp_path):
    first = run("init", cwd=tmp_path)
    assert "made  Makefile" in first.out and "git init" in first.out
    before = tree(tmp_path)
    again = run("init", cwd=tmp_path)
    assert "Nothing was added" in again.out and "kept  Makefile" in again.out
    assert tree(tmp_path) == before


def test_an_existing_canon_gets_its_set_up_and_publishes_the_same(canon):
    before = canon.cut().json["findings"], canon.public_bytes()
    assert init(canon.path)["created"] == SET_UP
    assert (canon.cut().json["findings"], canon.public_bytes()) == before


def test_a_hot_file_alone_is_an_existing_canon(tmp_path):
    (tmp_path / "agent-notes.md").write_text("# Mine\n")
    assert init(tmp_path)["created"] == SET_UP


def test_every_suggested_setting_is_valid(canon, org):
    init(canon.path)
    text = canon.file("public-kb.toml").read_text()
    head, _, settings = text.partition("version = 1\n")
    canon.write({"public-kb.toml": head + settings.replace("\n# ", "\n")})
    canon.cut("--root", f"org={org.path}")
    assert canon.manifest()["site"]["name"] == "My notes"


@pytest.mark.parametrize(
    "theirs",
    [
        *SET_UP,
        "makefile",
        "GNUmakefile",
        "knowledge/Public-KB.toml",
        "knowledge/public-kb.ignore.txt",
        ".pre-commit-config.yml",
        ".GitHub/Workflows/kbpublic.yaml",
    ],
)
def test_a_file_of_the_users_is_kept_under_any_of_its_names(canon, theirs):
    canon.write({f"/{theirs}": "# mine\n"})
    report = init(canon.path)
    assert report["kept"] == [theirs]
    assert len(report["created"]) == len(SET_UP) - 1
    assert (canon.path / theirs).read_text() == "# mine\n"


def test_a_folder_in_another_case_is_used(tmp_path):
    (tmp_path / "Knowledge").mkdir()
    (tmp_path / "Knowledge/a.md").write_text("# A\n")
    assert "Knowledge/public-kb.toml" in init(tmp_path)["created"]
    assert "knowledge" not in os.listdir(tmp_path)  # noqa: PTH208


def test_nothing_is_written_through_a_link(tmp_path):
    folder, outside = tmp_path / "canon", tmp_path / "outside"
    folder.mkdir()
    outside.mkdir()
    (folder / "Makefile").symlink_to(outside / "not-yet")
    (folder / "knowledge").symlink_to(outside)
    (folder / ".github").write_text("a file")
    report = init(folder)
    assert list(outside.iterdir()) == []
    assert report["created"] == [".gitignore", ".pre-commit-config.yaml"]
    assert "knowledge/public-kb.toml was not made: knowledge is a link" in notes(report)
    assert f"{WORKFLOW} was not made: .github is" in notes(report)


def test_it_says_what_the_users_own_files_lack(canon):
    canon.write(
        {
            "/Makefile": "all:\n",
            "/.pre-commit-config.yaml": "repos: []\n",
            "/.github/workflows/docs.yml": "- uses: actions/deploy-pages@v4\n",
        }
    )
    said = notes(init(canon.path))
    assert "`public: ; kbpublic build`" in said
    assert "`kbpublic hook install`" in said
    assert "docs.yml deploys Pages too" in said
    assert "publishes at each push" in said
    assert "lies inside the repository" in notes(init(canon.path / "inner"))


def test_a_renamed_workflow_is_not_made_again(canon):
    init(canon.path)
    (canon.path / WORKFLOW).rename(canon.path / ".github/workflows/site.yml")
    assert init(canon.path)["created"] == []


def test_a_mirror_gets_its_workflow_alone(canon):
    canon.cut()
    mirror = canon.out / "public-kb"
    refused = run("init", mirror)
    assert refused.code == 2 and "--mirror" in refused.err
    assert init(mirror, "--mirror")["created"] == [WORKFLOW]


def test_a_wrong_folder_is_refused(canon):
    canon.write({"personal/a.md": "# A\n"})
    before = tree(canon.path)
    for args, message in [
        ([canon.file("index-page.md")], "is not a folder"),
        ([canon.file("new")], "would be published"),
        ([canon.path, "--mirror"], "is a private canon"),
        ([""], "DIR is empty"),
    ]:
        result = run("init", *args, cwd=canon.path)
        assert result.code == 2 and message in result.err
    assert tree(canon.path) == before


@pytest.mark.parametrize(
    ("given", "source"),
    [
        ("git+https://example.com/a/b.git@v1", "git+https://example.com/a/b.git@v1"),
        ("https://example.com/a/b", "git+https://example.com/a/b"),
        ("https://example.com/k-1-py3-none-any.whl", "https://example.com/k-1-py3-none-any.whl"),
    ],
)
def test_the_source_comes_from_the_flag(tmp_path, given, source):
    init(tmp_path, "--source", given)
    assert f"vars.KBPUBLIC_SOURCE || '{source}' }}}}" in (tmp_path / WORKFLOW).read_text()


@pytest.mark.parametrize(
    "given",
    [
        "kbpublic",
        "",
        "../kbpublic",
        "git+file:///srv/kbpublic",
        "http://example.com/a/b",
        "https://localhost/a/b",
        "https://me:hunter2@example.com/a/b",
        "https://example.com/k.whl?key=hunter2",
        "https://example.com/a' }}",
    ],
)
def test_an_unfit_source_is_refused_and_not_repeated(tmp_path, given):
    result = run("init", tmp_path, "--source", given)
    assert result.code == 2 and "--source takes" in result.err
    assert "hunter2" not in result.text
    assert tree(tmp_path) == {}


@pytest.mark.parametrize(
    ("record", "source"),
    [
        ({"url": "https://example.com/a/b", **GIT}, f"git+https://example.com/a/b@{COMMIT}"),
        ({"url": "https://me:pw@example.com/a/b", **GIT}, f"git+https://example.com/a/b@{COMMIT}"),
        ({"url": "https://example.com/k.zip", "archive_info": {}}, "https://example.com/k.zip"),
        ({"url": "ssh://git@example.com/a/b", **GIT}, None),
        ({"url": "file:///srv/kbpublic", **GIT}, None),
        ({"url": "file:///srv/kbpublic", "dir_info": {"editable": True}}, None),
        ([], None),
    ],
)
def test_the_source_comes_from_how_this_copy_was_installed(tmp_path, monkeypatch, record, source):
    installed = tmp_path / "packages/kbpublic-9.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: kbpublic\nVersion: 9\n")
    (installed / "direct_url.json").write_text(json.dumps(record))
    monkeypatch.syspath_prepend(installed.parent)
    report = init(tmp_path / "canon")
    default = f" || '{source}'" if source else ""
    assert f"vars.KBPUBLIC_SOURCE{default} }}}}" in (tmp_path / "canon" / WORKFLOW).read_text()
    assert (source or "repository variable KBPUBLIC_SOURCE") in notes(report)


def test_make_works_at_once_and_nothing_local_can_be_committed(canon, org, off_path):
    require(shutil.which("make"), "make is not installed")
    canon.write({"/.gitignore": "*.tmp\n"})
    init(canon.path)
    team = org.path.rename(org.path.with_name("team's $kb"))
    result = spawn("make", "public", f"ORG={team}", "PUBLISH=org", cwd=canon.path)
    assert result.code == 0, result.text
    assert (canon.path / "dist/site/knowledge/handbook/index.html").is_file()
    committed = canon.commit().git("ls-files").splitlines()
    assert sorted(committed) == sorted([*SET_UP, "knowledge/index-page.md"])
    for path in (PROJECT, canon.path, sys.prefix):
        assert str(path) not in canon.git("show")

    assert "ORG is set but empty" in spawn("make", "public", "ORG=", cwd=canon.path).err
    shutil.rmtree(canon.path / ".kbpublic-bin")
    assert "kbpublic is not on PATH" in spawn("make", "check", cwd=canon.path).err


def test_the_pre_commit_config_works_at_once(tmp_path, off_path):
    init(tmp_path / "new")
    canon, env = Canon(tmp_path / "new"), {"PRE_COMMIT_HOME": str(tmp_path / "store")}
    assert spawn(sys.executable, "-m", "pre_commit", "install", cwd=canon.path, env=env).code == 0

    def commit(files):
        canon.write(files).git("add", "-A")
        return spawn("git", "commit", "-m", "Edit", cwd=canon.path, env=env)

    passed = commit({})
    assert passed.code == 0 and "Passed" in passed.text, passed.text
    blocked = commit({"organization/plan.md": "# Plan\n"})
    assert blocked.code != 0 and "org-zone" in blocked.text
