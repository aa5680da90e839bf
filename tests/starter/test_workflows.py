"""The three workflows: linted, and their scripts run here."""

import io
import shutil
import tarfile

import pytest

from actions_runner import HOST_KEY, PAGES_URL, SOURCE, GitHub, read_workflow
from mirrors import Mirror, write_script
from support import PROJECT, Canon, copy_tree, prose, require, run, spawn, tree

WORKFLOW = ".github/workflows/kbpublic.yml"
OUR_WORKFLOW = ".github/workflows/ci.yml"
ORG = {"vars.ORG_REPOSITORY": "team/kb", "secrets.ORG_TOKEN": "stand-in"}
ZEROS = "0" * 40


@pytest.fixture(scope="module")
def workflows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workflows")
    kinds = {"canon": [], "mirror": ["--mirror"], "pinned": ["--source", SOURCE]}
    for name, flags in kinds.items():
        assert run("init", folder / name, *flags).code == 0
    return {name: folder / name / WORKFLOW for name in kinds} | {"ours": PROJECT / OUR_WORKFLOW}


@pytest.fixture
def github(canon, org, tmp_path):
    require(shutil.which("make"), "make is not installed")
    canon.commit()
    run("init", canon.path)
    canon.commit("Add the workflow")
    github = GitHub(tmp_path / "github", canon.path)
    github.repositories["team/kb"] = org.commit().path
    return github


def head(canon):
    return canon.git("rev-parse", "HEAD")


def base_of(github, **event):
    done = github.run(until="base", **event)
    assert not done.failed, done.log
    return done.context["steps.base.outputs.commit"]


def test_actionlint_and_shellcheck_find_nothing(workflows):
    for tool in ("actionlint", "shellcheck"):
        require(shutil.which(tool), f"{tool} is not on PATH; .ci/run installs it")
    for command in (["actionlint", *workflows.values()], ["shellcheck", PROJECT / ".ci/run"]):
        result = spawn(*command)
        assert (result.code, result.text) == (0, "")


@pytest.mark.parametrize("name", ["canon", "mirror", "ours"])
def test_no_job_has_more_than_it_needs(workflows, name):
    workflow = read_workflow(workflows[name])
    assert workflow["permissions"] == {}
    for job in workflow["jobs"].values():
        actions = [step.get("uses", "").partition("@")[0] for step in job["steps"]]
        if "actions/deploy-pages" in actions:
            assert job["permissions"] == {"pages": "write", "id-token": "write"}
            assert actions == ["actions/deploy-pages"], "so that it can be run again"
            assert "secrets." not in str([job, workflow.get("env")])
        else:
            assert set(job["permissions"].values()) == {"read"}
        for action, step in zip(actions, job["steps"], strict=True):
            assert "${{" not in step.get("run", "")
            if action == "actions/checkout":
                assert step["with"]["persist-credentials"] is False


def test_a_push_deploys_the_public_part_of_both_canons(github, canon, org):
    canon.write(
        {
            "public-kb.toml": 'require_roots = ["group"]\npublish_roots = ["group"]\n',
            "personal/diary.md": "# Diary\n\nUnspeakable.\n",
            "Что дальше?.md": "# Дальше\n",
        }
    ).commit(date="2026-05-06T12:00:00Z")
    github.context |= ORG | {"vars.ORG_ID": "group"}
    done = github.run()
    assert not done.failed, done.log
    assert done.log.count(f"pip install --quiet {SOURCE}\n") == 2
    assert "compared the text with group" in done.log

    (archive,) = done.artifacts["public-kb"].values()
    with tarfile.open(fileobj=io.BytesIO(archive)) as packed:
        assert {file.name for file in packed if file.isfile()} == {
            "./kb-public.json",
            "./knowledge/handbook.md",
            "./knowledge/index-page.md",
            "./knowledge/Что дальше?.md",
        }
    assert b'"2026-03-04"' in archive and b'"2026-05-06"' in archive
    second_job = b"".join(tree(done.workspaces["site"]).values())
    assert b"Unspeakable" not in second_job and b"diary" not in second_job
    assert b"How the team works." in done.deployed["knowledge/handbook/index.html"]
    assert f"{PAGES_URL}/knowledge/handbook/".encode() in done.deployed["sitemap.xml"]


def test_a_blocked_copy_stays_blocked_in_the_next_run(github, canon, org):
    # At the same path, where a build alone takes it for a page that both canons share.
    page = {"plan.md": f"# Plan\n\n{prose(1, 80)}\n"}
    org.write(page).commit()
    github.context |= ORG
    github.passed = [head(canon)]
    canon.write(page).commit()
    canon.write({"later.md": "# Later\n"}).commit()
    done = github.run()
    assert (done.failed, done.artifacts) == ("Guard the new commits", {})
    assert "::error file=knowledge/plan.md" in done.log


def test_the_base_is_the_last_commit_that_passed(github, canon):
    before_workflow, first = canon.git("rev-parse", "HEAD^"), head(canon)
    second = head(canon.commit("Second"))
    third = head(canon.commit("Third"))
    assert base_of(github) == before_workflow
    github.passed = None  # GitHub does not answer.
    assert base_of(github) == before_workflow
    github.passed = [second, first]
    assert base_of(github) == second
    github.passed = [third, second, first]  # A manual run.
    assert base_of(github) == third

    canon.git("reset", "-q", "--hard", first)
    canon.commit("Forced")
    assert base_of(github) == first
    canon.git("checkout", "-q", "--orphan", "squashed")
    canon.commit("Squashed").git("branch", "-M", "main")
    assert base_of(github) == ZEROS


def test_a_starter_canon_passes_its_first_push(tmp_path):
    run("init", tmp_path / "new", "--source", SOURCE)
    github = GitHub(tmp_path / "github", Canon(tmp_path / "new").commit().path)
    github.context = {"vars.DEPLOY_PAGES": "false"}
    done = github.run()
    assert not done.failed, done.log
    assert done.context["steps.base.outputs.commit"] == ZEROS
    assert f"pip install --quiet {SOURCE}" in done.log
    assert "::warning::ORG_REPOSITORY is not set" in done.log
    assert (list(done.artifacts), done.deployed) == (["public-kb"], None)


def test_a_branch_is_judged_against_its_target_and_not_deployed(github, canon):
    canon.git("branch", "release")
    canon.git("checkout", "-q", "-b", "idea")
    canon.write({"idea.md": "# Idea\n"}).commit()
    assert base_of(github, ref="refs/heads/idea") == "refs/remotes/origin/main"
    done = github.run(ref="refs/pull/7/merge", base_ref="release")
    assert (done.failed, done.deployed) == (None, None), done.log
    assert done.context["steps.base.outputs.commit"] == "refs/remotes/origin/release"
    assert "Read 1 changed file" in done.log


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ({"vars.ORG_REPOSITORY": "team/kb"}, "no secret ORG_TOKEN"),
        ({"secrets.ORG_TOKEN": "stand-in"}, "ORG_REPOSITORY is not"),
        ({"secrets.KBPUBLIC_KEY": "stand-in"}, "There is no org.fingerprints"),
        ({"github.event.pull_request.head.repo.full_name": "you/notes"}, "A fork's pull request"),
        (ORG | {"vars.ORG_ID": 'a"b'}, "ORG_ID may hold only"),
        ({"vars.KBPUBLIC_SOURCE": ""}, "Set the repository variable KBPUBLIC_SOURCE"),
        ({"vars.KBPUBLIC_SOURCE": "kbpublic"}, "Set the repository variable KBPUBLIC_SOURCE"),
    ],
)
def test_a_half_made_set_up_stops_with_the_fix(github, context, message):
    github.context |= context
    done = github.run()
    assert done.failed and message in done.log
    assert "pip install" not in done.log


def test_fingerprints_guard_and_a_deploy_key_updates_the_mirror(github, canon, org, monkeypatch):
    key, plan = prose("key", 8), prose(1, 80)
    org.write({"work/plan.md": plan}).commit()
    with monkeypatch.context() as patch:
        patch.setenv("KBPUBLIC_KEY", key)
        run("fingerprints", "--root", f"org={org.path}", "--out", canon.path / "org.fingerprints")
    canon.write({"public-kb.toml": 'require_roots = ["org"]\n'}).commit()
    assert "no secret KBPUBLIC_KEY" in github.run().log

    (github.folder / "me").mkdir()
    mirror = Mirror(github.folder / "me/public.git")
    github.context |= {
        "secrets.KBPUBLIC_KEY": key,
        "secrets.MIRROR_DEPLOY_KEY": "stand\r\nin",
        "vars.MIRROR_REPOSITORY": "me/public",
        "vars.DEPLOY_PAGES": "false",
    }
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(github.folder / "none"))  # A runner has no name.
    assert github.run(ref="refs/heads/idea", jobs=["mirror"]).workspaces == {}
    done = github.run()
    assert not done.failed, done.log
    pushed = spawn("git", "ls-tree", "-r", "--name-only", "main", cwd=mirror.path).out.split()
    assert pushed == ["kb-public.json", "knowledge/index-page.md"]
    assert "StrictHostKeyChecking=yes" in (done.folder / "ssh-arguments").read_text()
    assert (done.folder / "ssh-files").read_bytes() == f"stand\nin\n{HOST_KEY}\n".encode()
    assert not list(done.temp.glob("ssh.*"))

    canon.git("config", "user.name", "Test")
    canon.git("config", "user.email", "test@example.com")
    canon.write({"a.md": plan}).commit()
    done = github.run()
    assert (done.failed, list(done.workspaces)) == ("Guard the new commits", ["slice"])


@pytest.mark.parametrize(
    ("line", "wanted"), [("retelling=true", True), ("# retelling=true", False)]
)
def test_the_extra_is_installed_when_the_setting_is_on(github, canon, line, wanted):
    canon.write({"public-kb.toml": f"{line}\r\n".encode("utf-16")}).commit()
    log = github.run(until="base").log
    assert (f"kbpublic[retelling] @ {SOURCE}" in log, "huggingface" in log) == (wanted, wanted)


@pytest.mark.parametrize("folder", ["docs/", ""])
def test_what_init_writes_works_in_another_layout(tmp_path, monkeypatch, folder):
    require(shutil.which("make"), "make is not installed")
    key, plan = prose("key", 8), prose(1, 80)
    org, canon = Canon(tmp_path / "org"), Canon(tmp_path / "mine")
    for each in (org, canon):
        each.file("").rmdir()
    org.write({f"/{folder}plan.md": plan, "/public-kb.toml": f'content = "{folder or "."}"'})
    run("init", canon.write({f"/{folder}a.md": "# A\n"}).commit().path)
    with monkeypatch.context() as patch:
        patch.setenv("KBPUBLIC_KEY", key)
        root = f"org={org.commit(date='2026-01-01T12:00:00Z').path}"
        assert (
            run("fingerprints", "--root", root, "--out", canon.file("/org.fingerprints")).code == 0
        )
    github = GitHub(tmp_path / "github", canon.commit().path)
    (github.folder / "me").mkdir(parents=True)
    mirror = Mirror(github.folder / "me/public.git")
    github.context |= {"secrets.KBPUBLIC_KEY": key, "secrets.MIRROR_DEPLOY_KEY": "stand-in"}
    github.context["vars.MIRROR_REPOSITORY"] = "me/public"
    done = github.run()
    assert not done.failed, done.log
    assert "a/index.html" in done.deployed
    assert set(mirror.files()) == {"kb-public.json", "knowledge/a.md"}
    assert f"  {folder}a.md\n" in done.log and "knowledge/" not in done.log

    canon.write({f"/{folder}b.md": plan}).commit()
    log = github.run().log
    assert f"::error file={folder}b.md" in log and "org-copy" in log
    canon.write({"/public-kb.toml": f'content = "{folder or "."}"\nretelling = true'}).commit()
    assert "kbpublic[retelling]" in github.run(until="base").log


def test_a_required_root_cannot_be_absent(github, canon):
    canon.write({"public-kb.toml": 'require_roots = ["org"]\n'}).commit()
    done = github.run()
    assert done.failed == "Guard the new commits"
    assert "`require_roots`" in done.log


def test_the_mirror_deploys_its_slice_and_its_cname_alone(canon, tmp_path):
    mirror = Canon(tmp_path / "mirror")
    own = ("/mkdocs.yml", "/docs/own.md", "/dist/own.txt", "own.md", "/json.py")
    mirror.write(dict.fromkeys(own, "The mirror's own.\n") | {"/CNAME": "notes.example.com\n"})
    run("init", "--mirror", mirror.path)
    github = GitHub(tmp_path / "github", mirror.commit().path)
    assert "Run `kbpublic publish --push` first" in github.run().log

    canon.write({"public-kb.toml": '[site]\nurl = "https://notes.example.com/"\n'}).cut()
    copy_tree(canon.out / "public-kb", mirror.path)
    mirror.commit()
    assert github.run(ref="refs/heads/idea").workspaces == {}
    done = github.run()
    assert not done.failed, done.log
    assert f"::warning::Pages serves this site at {PAGES_URL}" in done.log
    canon.build()
    assert done.deployed == tree(canon.out / "site") | {"CNAME": b"notes.example.com\n"}


@pytest.fixture
def project(tmp_path):
    require(shutil.which("make"), "make is not installed")
    path = tmp_path / "project"
    for name in (".ci", ".github", "examples"):
        shutil.copytree(PROJECT / name, path / name)
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(PROJECT / name, path)
    return path


def test_this_repository_deploys_the_example(project, tmp_path):
    github = GitHub(tmp_path / "github", Canon(project).commit().path, OUR_WORKFLOW)
    done = github.run(jobs=["example", "deploy"])
    assert not done.failed, done.log
    assert f"{PAGES_URL}/knowledge/handbook/on-call/".encode() in done.deployed["sitemap.xml"]
    assert "report.json" not in done.deployed


def test_the_ci_script_installs_its_missing_tools_once(project, tmp_path):
    tools = tmp_path / "tools"
    write_script(tools / "make", 'echo "make $1 with $(command -v actionlint)"')
    for name in ("chromium", "shellcheck"):
        write_script(tools / name, "")
    for name in ("bash", "dirname", "mkdir", "ln", "cp"):
        (tools / name).symlink_to(shutil.which(name))

    def ci():
        return spawn(project / ".ci/run", env={"PATH": str(tools)})

    refused = ci()
    assert (refused.code, refused.out) == (2, "")
    assert "need actionlint" in refused.err and "micromamba" in refused.err

    install = f'to=$5/bin; mkdir -p "$to"; shift 8; for t; do cp {tools}/make "$to/$t"; done'
    write_script(tools / "micromamba", f'echo "$*"; {install}')
    made = [
        f"make {target} with {project}/.tools/bin/actionlint"
        for target in ("retelling", "lint", "test", "test-slow")
    ]
    asked, *rest = ci().out.splitlines()
    assert "--channel conda-forge actionlint" in asked and "shellcheck" not in asked
    assert rest == made == ci().out.splitlines()
