"""`kbpublic hook install`, tried with real commits."""

import re
import shlex
import sys

import pytest

from support import Canon, prose, run, spawn

LEAK = {"organization/plan.md": "# Plan\n\nThe team's plan.\n"}
EDIT = {"page.md": "# Page\n\nMy own words.\n"}


def install(canon, *args, code=0):
    result = run("hook", "install", "--json", *args, cwd=canon.path)
    assert result.code == code, result.text
    return result


def commit(canon, files):
    canon.write(files).git("add", "-A")
    return spawn("git", "commit", "-m", "Edit", cwd=canon.path)


def assert_guarded(canon):
    result = commit(canon, LEAK)
    assert result.code != 0
    assert "org-zone" in result.text


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    file.chmod(0o755)
    return file


def test_the_hook_passes_an_edit_and_blocks_a_leak(canon):
    assert install(canon).json["changed"]
    again = install(canon).json
    assert (again["changed"], again["earlier_hook"]) == (False, None)
    assert commit(canon, EDIT).code == 0
    assert_guarded(canon)


@pytest.mark.parametrize(
    "earlier",
    [
        '#!/bin/sh\nexec "$(dirname "$0")/$(basename "$0").d/job"\n',
        f"#!{sys.executable}\nimport subprocess\nexit(subprocess.call(__file__ + '.d/job'))\n",
    ],
    ids=["sh", "python"],
)
def test_an_earlier_hook_keeps_its_name_its_neighbours_and_its_veto(canon, earlier):
    hooks = canon.path / ".git/hooks"
    script(hooks / "pre-commit", earlier)
    script(hooks / "pre-commit.d/job", "#!/bin/sh\necho Vetoed; exit 1\n")
    install(canon)
    install(canon)
    vetoed = commit(canon, EDIT)
    assert vetoed.code != 0
    assert vetoed.text.count("Vetoed") == 1
    script(hooks / "pre-commit.d/job", "#!/bin/sh\nexit 0\n")
    assert_guarded(canon)


def test_hooks_path_is_respected_and_the_hook_is_never_committed(canon):
    canon.git("config", "core.hooksPath", "my hooks")
    script(canon.path / "my hooks/pre-commit", "#!/bin/sh\nexit 0\n")
    install(canon)
    assert_guarded(canon)
    assert "hooks" not in canon.git("ls-files")


def test_a_hook_installed_from_a_worktree_guards_the_repository(canon, tmp_path):
    canon.commit().git("worktree", "add", "-q", tmp_path / "other")
    assert run("hook", "install", "--canon", tmp_path / "other").code == 0
    assert_guarded(canon)


def test_roots_are_carried_as_absolute_quoted_paths(canon, tmp_path):
    passage = " ".join(f"слово{chr(0x430 + n % 30)}{chr(0x430 + n // 30)}" for n in range(60))
    team = Canon(tmp_path / "it's $HOME `команды`", {"plan.md": passage}).commit()
    install(canon.commit(), "--root", f"group=../{team.path.name}")
    assert "org-copy" in commit(canon, {"mine.md": passage}).text


def test_the_config_of_the_environment_is_carried(canon, tmp_path, monkeypatch):
    (tmp_path / "notes.toml").write_text("[knowledge]\n")
    monkeypatch.setenv("AGENT_NOTES_CONFIG", "../notes.toml")
    assert (tmp_path / "notes.toml").as_posix() in install(canon).json["command"]


@pytest.mark.parametrize("interpreter_stays", [False, True])
def test_the_hook_fails_closed(canon, tmp_path, monkeypatch, interpreter_stays):
    if interpreter_stays:
        script(tmp_path / "python", f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    install(canon)
    result = commit(canon, EDIT)
    assert result.code != 0
    assert "kbpublic is gone" in result.text


def test_the_frameworks_hook_stays_and_runs_ours(canon, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "store"))
    canon.write({"/.pre-commit-config.yaml": "repos: []\n"}).commit()
    assert spawn(sys.executable, "-m", "pre_commit", "install", cwd=canon.path).code == 0
    theirs = canon.file("/.git/hooks/pre-commit").read_bytes()
    assert "kbpublic-check" in install(canon).out
    assert canon.file("/.git/hooks/pre-commit").read_bytes() == theirs
    assert_guarded(canon)


def test_a_tracked_hook_is_left_alone(canon):
    script(canon.path / ".githooks/pre-commit", "#!/bin/sh\n")
    canon.commit().git("config", "core.hooksPath", ".githooks")
    assert "kbpublic check --staged" in install(canon, code=2).text
    assert canon.git("status", "--porcelain", "--ignored") == ""


def test_hooks_of_all_repositories_are_left_alone(canon, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    canon.git("config", "--global", "core.hooksPath", tmp_path / "common")
    assert "All your repositories" in install(canon, code=2).text
    assert not (tmp_path / "common").exists()


@pytest.mark.parametrize("args", [("--root", "group=absent"), ("--config", "x"), ("--canon", "..")])
def test_a_mistake_installs_nothing(canon, args):
    install(canon, *args, code=2)
    assert not canon.file("/.git/hooks/pre-commit").exists()


@pytest.mark.parametrize("flag", ["--root", "--config"])
def test_the_accept_command_of_a_finding_works_as_printed(tmp_path, canon, org, flag):
    org.write({"work/plan.md": prose("plan", 60)})
    config = tmp_path / "my roots.toml"
    config.write_text(
        '[knowledge]\nprimary = "mine"\n[[knowledge.read_only]]\nid = "org"\npath = "team"\n'
    )
    install(canon.commit(), flag, config if flag == "--config" else f"org={org.path}")
    page = f"{prose('plan', 60)}\n\n/home/" + "mpetrova/notes\n"
    result = commit(canon, {"моя заметка.md": page})
    for rule in ("org-copy", "machine-path"):
        assert result.code != 0
        hint = re.search(f"kbpublic (accept .* --rule {rule} .*)", result.text)[1]
        assert run(*shlex.split(hint), cwd=canon.path).code == 0
        result = commit(canon, {})
    assert result.code == 0, result.text
