"""Runs a workflow's own scripts on real repositories. Stand-ins play GitHub's part."""

import os
import re
import shlex
import shutil
import sys
from collections import defaultdict

import yaml

from mirrors import write_script
from support import spawn, tree

SOURCE = "git+https://example.com/team/kbpublic@v1"
PAGES_URL = "https://example.github.io/notes"
HOST_KEY = "github.com ssh-ed25519 stand-in"

# Notes its arguments and the files beside its key, and serves repositories from GitHub's folder.
_SSH = """cd {folder}
echo "$*" > ssh-arguments
cat "$2" "${{2%/*}}/hosts" > ssh-files
for command; do :; done
cd .. && exec sh -c "git ${{command#git-}}"
"""
_TOKEN = re.compile(r"'[^']*'|[A-Za-z_][\w.-]*|\|\||&&")
_KEYWORDS = {"||": "or", "&&": "and", "format": "str.format"}
_SHELLS = {"bash": ["bash", "--noprofile", "--norc", "-eo", "pipefail"], "python": [sys.executable]}


def read_workflow(file):
    return yaml.safe_load(file.read_text(encoding="utf-8"))


def evaluate(expression, context):
    def as_python(token):
        return token[0] if token[0][0] == "'" else _KEYWORDS.get(token[0], repr(context[token[0]]))

    value = eval(f"({_TOKEN.sub(as_python, expression)})")
    return str(value).lower() if isinstance(value, bool) else value


class _StopError(Exception):
    pass


class GitHub:
    """`context` holds variables and secrets; `passed` the commits of good runs, newest first."""

    def __init__(self, folder, repository, workflow=".github/workflows/kbpublic.yml"):
        self.folder, self.workflow = folder, workflow
        self.repositories = {"me/notes": repository}
        self.context = {"vars.KBPUBLIC_SOURCE": SOURCE}
        self.passed = []
        self.runs = 0

    def run(self, ref="refs/heads/main", base_ref="", until=None, jobs=None):
        self.runs += 1
        return Run(self, self.folder / f"run {self.runs}", ref, base_ref, until).start(jobs)


class Run:
    def __init__(self, github, folder, ref, base_ref, until):
        self.github, self.folder, self.until = github, folder, until
        self.repository = github.repositories["me/notes"]
        self.context = defaultdict(str, github.context)
        self.context["github.repository"] = "me/notes"
        self.context |= {"github.ref": ref, "github.event.repository.default_branch": "main"}
        self.env = {
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "GITHUB_ACTIONS": "true",
            "GITHUB_REF": ref,
            "GITHUB_BASE_REF": base_ref,
            "GITHUB_REPOSITORY": "me/notes",
            "GITHUB_WORKFLOW_REF": f"me/notes/{github.workflow}@{ref}",
        }
        self.log, self.failed, self.deployed = "", None, None
        self.artifacts, self.workspaces = {}, {}
        python = shlex.quote(sys.executable)
        write_script(folder / "bin/kbpublic", f'exec {python} -P -m kbpublic "$@"')
        write_script(folder / "bin/pip", 'echo "pip $*"')
        listing = "exit 1" if github.passed is None else f"printf '%s\\n' {' '.join(github.passed)}"
        write_script(folder / "bin/gh", f'[ "$1" != api ] || exec echo "{HOST_KEY}"; {listing}')
        write_script(folder / "bin/ssh", _SSH.format(folder=shlex.quote(str(folder))))

    def start(self, only):
        workflow = read_workflow(self.repository / self.github.workflow)
        skipped = set()
        try:
            for name, job in workflow["jobs"].items():
                if job.get("needs") in skipped or not self._wanted(job):
                    skipped.add(name)
                elif only is None or name in only:
                    self._job(name, job, workflow.get("env", {}) | job.get("env", {}))
        except _StopError:
            pass
        return self

    def _wanted(self, part):
        return evaluate(part.get("if", "'true'"), self.context) == "true"

    def _filled(self, values):
        def fill(text):
            return re.sub(r"\$\{\{(.*?)\}\}", lambda found: evaluate(found[1], self.context), text)

        return {key: fill(str(value)) for key, value in values.items()}

    def _job(self, name, job, env):
        self.workspace = self.workspaces[name] = self.folder / name / "work"
        self.temp = self.folder / name / "temp"
        self.workspace.mkdir(parents=True)
        self.temp.mkdir()
        self.context |= {"github.workspace": str(self.workspace), "runner.temp": str(self.temp)}
        for step in job["steps"]:
            if not self._wanted(step):
                continue
            if "run" in step:
                self._script(step, self._filled(env | step.get("env", {})))
            else:
                action = step["uses"].partition("/")[2].partition("@")[0].replace("-", "_")
                getattr(self, f"_{action}")(self._filled(step.get("with", {})))
            if self.until and self.until in (step.get("id"), step.get("name")):
                raise _StopError

    def _script(self, step, env):
        script, output = self.temp / "script", self.temp / "output"
        script.write_text(step["run"])
        output.write_text("")
        result = spawn(
            *_SHELLS[step.get("shell", "bash")],
            script,
            cwd=self.workspace / step.get("working-directory", "."),
            env=self.env | env | {"GITHUB_OUTPUT": str(output), "RUNNER_TEMP": str(self.temp)},
        )
        self.log += result.text
        if result.code:
            self.failed = step["name"]
            raise _StopError
        for key, _, value in (line.partition("=") for line in output.read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{key}"] = value

    def _checkout(self, inputs):
        origin = self.github.repositories[inputs.get("repository", "me/notes")]
        depth = [] if inputs.get("fetch-depth") == "0" else ["--depth=1"]
        target = self.workspace / inputs.get("path", ".")
        assert spawn("git", "clone", "-q", *depth, origin.as_uri(), target).code == 0

    def _setup_python(self, inputs):
        """For `make`, which would install into .venv what these tests already run."""
        if (self.workspace / "pyproject.toml").exists():
            venv = self.workspace / ".venv"
            shutil.copytree(self.folder / "bin", venv / "bin")
            (venv / ".installed-base").touch()

    def _cache(self, inputs):
        self.log += f"cache {inputs['path']}\n"

    def _configure_pages(self, inputs):
        self.context["steps.pages.outputs.base_url"] = PAGES_URL

    def _upload_artifact(self, inputs):
        file = self.workspace / inputs["path"]
        self.artifacts[inputs["name"]] = {file.name: file.read_bytes()}

    def _download_artifact(self, inputs):
        for name, content in self.artifacts[inputs["name"]].items():
            (self.workspace / name).write_bytes(content)

    def _upload_pages_artifact(self, inputs):
        files = tree(self.workspace / inputs["path"])
        assert not [name for name in files if "/." in f"/{name}"], "the action drops hidden files"
        assert "github-pages" not in self.artifacts, "Pages refuses two artifacts of one name"
        self.artifacts["github-pages"] = files

    def _deploy_pages(self, inputs):
        self.deployed = self.artifacts["github-pages"]
