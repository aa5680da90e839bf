"""A clone remembers its roots, and the hooks do what they seem to."""

import shutil
import sys

import pytest

from guarding import blocked, commit, fake_token
from kbpublic.session import Session
from support import PROJECT, prose, run, spawn

PLAN = prose("plan", 80)
SEEDED = f"# Guide\n\n{prose('guide', 120)}\n"


def install(canon, *args):
    result = run("hook", "install", *args, cwd=canon.path)
    assert result.code == 0, result.text


@pytest.fixture
def mount(canon, org):
    canon.write({"guide.md": SEEDED}).commit()
    org.write({"work/plan.md": PLAN, "guide.md": SEEDED, "theirs.md": "# Theirs\n"}).commit()
    return "--root", f"org={org.path}"


@pytest.fixture
def pasted(canon, mount):
    install(canon, *mount)
    return canon.write({"copy.md": PLAN}).commit(date="2026-04-04T12:00:00Z")


def test_every_command_that_guards_compares_and_says_so(pasted, tmp_path):
    pasted.git("init", "-q", "--bare", mirror := tmp_path / "mirror.git")
    for command in (
        ["publish", "--push", "--remote", mirror],
        ["diff", "--remote", mirror],
        ["cut", "--out", pasted.out],
        ["check"],
        ["check", "--since", "HEAD~"],
    ):
        result = pasted.run(*command)
        assert result.code == 1 and result.findings("org-copy"), result.text
        assert result.err.count("this clone remembers: org") == 1
    assert not pasted.git("ls-remote", mirror)
    assert "remembers" in pasted.run("status").err
    assert Session(pasted.path).review().blocked
    assert "work/plan.md" not in pasted.run("search", PLAN.split()[0]).out
    assert pasted.run("accept", "copy.md", "--reason", "Cleared").code == 0
    assert pasted.run("check").code == 0


def test_a_worktree_has_them_too(pasted, tmp_path):
    pasted.git("worktree", "add", "-q", tmp_path / "side")
    assert run("check", cwd=tmp_path / "side").code == 1


def test_a_root_that_has_gone_is_never_clean_until_forgotten(pasted, org):
    shutil.rmtree(org.path)
    for flags in ([], ["--staged"]):
        result = pasted.run("check", *flags)
        assert result.code == 2 and "roots --forget" in result.err
    assert pasted.run("roots", "--forget").code == 0
    assert pasted.run("check").code == commit(pasted.write({"a.md": "Mine.\n"})).code == 0


def test_a_damaged_file_is_never_clean(pasted):
    pasted.write({"/.git/kbpublic/roots.json": "[]"})
    assert pasted.run("check").code == 2


def test_publishing_is_never_inherited(canon, mount):
    install(canon, *mount, "--publish-root", "org")
    canon.cut()
    assert b"Theirs" not in canon.public_bytes()
    canon.cut("--publish-root", "org", code=2)
    canon.write({"public-kb.toml": 'publish_roots = ["org"]\n'})
    assert "only compared" in canon.cut(code=2).err
    assert commit(canon).code == 0


def test_a_config_is_remembered_with_its_later_edits(canon, mount, tmp_path, monkeypatch):
    config, bare = tmp_path / "roots.toml", tmp_path / "bare.toml"
    bare.write_text('[knowledge]\nprimary = "mine"\n')
    config.write_text('[[knowledge.read_only]]\nid = "org"\npath = "team"\n')
    assert canon.run("roots", "--remember", "--config", bare).code == 2
    assert canon.run("roots", "--remember", "--config", config).code == 0
    config.write_text(config.read_text().replace('"org"', '"group"'))
    monkeypatch.setenv("AGENT_NOTES_CONFIG", str(bare))
    install(canon)
    assert canon.run("roots").json["roots"][1]["source"] == "remembered"
    for flags in ([], ["--staged"]):
        assert canon.run("check", *flags).json["compared_with"] == ["group"]


def test_the_organisations_clone_is_not_compared_with_itself(org, mount):
    install(org, *mount)
    result = org.run("check")
    assert (result.code, result.json["compared_with"]) == (0, [])


def test_an_old_hook_tells_until_its_roots_are_forgotten(pasted, org):
    pasted.file("/.git/kbpublic/roots.json").unlink()
    hook = pasted.file("/.git/hooks/pre-commit")
    hook.write_text(hook.read_text().replace("--staged", f"--staged --root org={org.path}"))
    assert pasted.run("check").code == 1
    assert "still compared" in pasted.run("roots", "--forget").err
    assert pasted.run("check").code == 0


def test_a_merge_that_brings_a_copy_is_seen_and_an_earlier_hook_stays(canon, mount):
    canon.write({"/.git/hooks/pre-merge-commit": "#!/bin/sh\necho Earlier\n"})
    canon.file("/.git/hooks/pre-merge-commit").chmod(0o755)
    install(canon, *mount)
    canon.git("switch", "-qc", "side")
    canon.write({"copy.md": PLAN}).commit(date="2026-04-04T12:00:00Z").git("switch", "-q", "main")
    result = spawn("git", "merge", "--no-ff", "-m", "Merge", "side", cwd=canon.path)
    assert blocked(result, "org-copy")
    assert result.text.count("Earlier") == 1


def test_the_framework_can_resolve_the_hooks_shell_on_windows(pasted):
    from identify.identify import parse_shebang_from_file

    assert parse_shebang_from_file(str(pasted.file("/.git/hooks/pre-commit"))) == ("sh",)


def test_the_framework_outside_a_commit(canon, mount, tmp_path):
    template = PROJECT / "pipeline/kbpublic/starter/templates/pre-commit-config.yaml"
    config = template.read_text().replace("exec kbpublic", f"exec {sys.executable} -m kbpublic")
    canon.write({"/.pre-commit-config.yaml": config}).commit()

    def framework(*args):
        env = {"PRE_COMMIT_HOME": str(tmp_path / "store")}
        return spawn(sys.executable, "-m", "pre_commit", "run", *args, cwd=canon.path, env=env)

    assert "compared no text" in framework().text
    canon.run("roots", "--remember", *mount)
    clean = framework("--all-files")
    assert clean.code == 0 and "remembers: org" in clean.text, clean.text
    canon.write({"a.md": f"Token: {fake_token()}\n"}).commit()
    assert blocked(framework("--all-files"), "secret")
    assert blocked(framework("--from-ref", "HEAD~", "--to-ref", "HEAD"), "secret")
    assert framework("--from-ref", "HEAD~2", "--to-ref", "HEAD~").code == 0


def test_the_hint_for_publishing_a_remembered_root_works(canon, org, mount):
    install(canon, *mount)
    said = run("cut", "--out", canon.out, cwd=canon.path).text
    assert "--root org=DIR --publish-root org" in said
    canon.cut(*mount, "--publish-root", "org")
    assert "theirs.md" in canon.slice()


def test_the_organisations_clone_builds_while_it_remembers_the_personal_canon(canon, org, mount):
    install(org, "--root", f"personal={canon.path}")
    org.cut()
    assert "guide.md" in org.slice()
