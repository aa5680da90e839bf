"""The Makefile, in a copy of the checkout whose Python and tools are stand-ins."""

import os
import shlex
import shutil
import sys

import pytest

from support import KBPUBLIC, PROJECT, require, spawn, tree

VARIABLES = ("CANON", "ORG", "CONFIG", "PUBLISH", "OUT", "PORT")
EXAMPLE = ["build", "--config=examples/agent-notes.toml", "--publish-root=org"]
TOOLS = ("pip", "python", "kbpublic", "pytest", "ruff", "mypy", "lint-imports")

# Logs its name and arguments, fails when FAIL names it, and makes a venv of copies of itself.
STAND_IN = f"""#!/bin/sh
name=${{0##*/}}
printf '%s\\0' "$name" "$@" "" >> calls
if [ "$2" = venv ]; then
    mkdir -p "$3/bin"
    for tool in {" ".join(TOOLS)}; do cp "$0" "$3/bin/$tool"; done
fi
[ "$name" != "$FAIL" ]
"""


class Checkout:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        for name in ("Makefile", "pyproject.toml", "constraints.txt"):
            shutil.copy2(PROJECT / name, path / name)
        self.script("base-python", STAND_IN)

    def script(self, name, text):
        (self.path / name).write_text(text)
        (self.path / name).chmod(0o755)

    def make(self, *args, **env):
        (self.path / "calls").write_text("")
        return spawn("make", *args, cwd=self.path, env={"PYTHON": "./base-python", **env})

    def calls(self, tool=None):
        """The commands that the last `make` ran, or the arguments that it gave one tool."""
        log = (self.path / "calls").read_text(encoding="utf-8")
        calls = [call.split("\0") for call in log.split("\0\0") if call]
        return [call[1:] for call in calls if call[0] == tool] if tool else calls

    def installs(self):
        return [args[-4:] for args in self.calls("python")]

    def use_the_real_command(self):
        assert self.make("public").code == 0
        self.script(".venv/bin/kbpublic", f'#!/bin/sh\nexec {shlex.join(KBPUBLIC)} "$@"\n')


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    require(shutil.which("make"), "make is not installed")
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    return Checkout(tmp_path / "a checkout")


def test_with_nothing_named_it_builds_the_example_and_says_so(checkout):
    checkout.use_the_real_command()
    shutil.copytree(PROJECT / "examples", checkout.path / "examples")
    result = checkout.make("public")
    assert result.code == 0, result.text
    assert "uses the example" in result.out
    site = checkout.path / "dist/site/knowledge"
    assert (site / "worlds/backups/index.html").is_file()
    assert (site / "handbook/on-call/index.html").is_file()


def test_it_builds_the_users_canons(checkout, canon, org, tmp_path):
    checkout.use_the_real_command()
    mine = canon.path.rename(tmp_path / "мои $notes")
    team = org.path.rename(tmp_path / "team's a=b")
    out = tmp_path / "the output"
    result = checkout.make("public", f"CANON={mine}", f"ORG={team}", "PUBLISH=org", f"OUT={out}")
    assert result.code == 0, result.text
    assert list(tree(out / "public-kb/knowledge")) == ["handbook.md", "index-page.md"]


@pytest.mark.parametrize(
    ("variables", "flags"),
    [
        (["CANON=a"], ["--canon=a"]),
        (["CONFIG=a.toml"], ["--config=a.toml"]),
        (["CANON=a", "ORG=b"], ["--canon=a", "--root=org=b"]),
        (["CANON=a", "CONFIG=c", "OUT=d"], ["--canon=a", "--config=c", "--out=d"]),
        (["CONFIG=c", "PUBLISH=x y"], ["--config=c", "--publish-root=x", "--publish-root=y"]),
        (["CONFIG=c", "PUBLISH=x,y"], ["--config=c", "--publish-root=x", "--publish-root=y"]),
        (["CONFIG=c", "PUBLISH=*"], ["--config=c", "--publish-root=*"]),
    ],
)
def test_variables_become_flags(checkout, variables, flags):
    result = checkout.make("public", *variables)
    assert checkout.calls("kbpublic") == [["build", *flags]]
    assert "example" not in result.text


def test_out_alone_moves_the_example(checkout):
    checkout.make("public", "OUT=d")
    assert checkout.calls("kbpublic") == [[*EXAMPLE, "--out=d"]]


def test_serve_takes_the_same_roots_and_a_port(checkout):
    assert "uses the example" in checkout.make("serve").out
    assert checkout.calls("kbpublic") == [["serve", *EXAMPLE[1:]]]
    checkout.make("serve", "CANON=a b", "ORG=c", "PORT=0")
    assert checkout.calls("kbpublic") == [["serve", "--canon=a b", "--root=org=c", "--port=0"]]
    assert "CANON is set but empty" in checkout.make("serve", "CANON=").err


@pytest.mark.parametrize("in_environment", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Мои  заметки",
        'it\'s "ours"',
        "$HOME $$ ${x} $(",
        "$(shell touch ran) $(error expanded)",
        "`touch ran`; touch ran",
        r"D:\notes\#1, 100% *",
        "--help",
    ],
)
def test_values_stay_text(checkout, text, in_environment):
    values = dict.fromkeys(("CANON", "CONFIG", "ORG", "OUT"), text)
    if in_environment:
        result = checkout.make("public", **values)
    else:
        result = checkout.make("public", *(f"{name}={text}" for name in values))
    assert result.code == 0, result.text
    assert checkout.calls("kbpublic") == [
        ["build", f"--canon={text}", f"--config={text}", f"--root=org={text}", f"--out={text}"]
    ]
    assert not (checkout.path / "ran").exists()


@pytest.mark.parametrize(
    "name", ["AGENT_NOTES_CONFIG", "AGENT_NOTES_CANON_PATH", "AGENT_NOTES_FILE"]
)
def test_a_canon_named_in_the_environment_is_left_to_the_resolver(checkout, name):
    checkout.make("public", "ORG=b", **{name: "mine"})
    assert checkout.calls("kbpublic") == [["build", "--root=org=b"]]


@pytest.mark.parametrize("name", VARIABLES)
def test_an_empty_variable_is_an_error_before_any_work(checkout, name):
    for result in (checkout.make("public", f"{name}="), checkout.make("public", **{name: ""})):
        assert result.code == 2
        assert f"{name} is set but empty" in result.err
    assert not (checkout.path / ".venv").exists()


@pytest.mark.parametrize("name", ["ORG", "PUBLISH"])
def test_the_users_roots_never_mix_with_the_example(checkout, name):
    result = checkout.make("public", f"{name}=org")
    assert result.code == 2
    assert f"{name} needs your own canon" in result.err
    assert checkout.calls() == []


@pytest.mark.parametrize(
    ("target", "tool"),
    [
        ("public", "kbpublic"),
        ("serve", "kbpublic"),
        ("test", "pytest"),
        ("lint", "ruff"),
        ("lint", "mypy"),
        ("lint", "lint-imports"),
    ],
)
def test_a_failing_tool_fails_its_target(checkout, target, tool):
    assert checkout.make(target).code == 0
    assert checkout.make(target, FAIL=tool).code == 2


def test_each_target_installs_what_it_needs_once(checkout):
    checkout.make("public")
    assert ["-m", "venv", ".venv"] in checkout.calls("base-python")
    assert checkout.installs() == [["-c", "constraints.txt", "-e", "."]]
    checkout.make("test")
    assert checkout.calls("base-python") == []
    assert checkout.installs() == [["-c", "constraints.txt", "-e", ".[dev]"]]
    checkout.make("public", "test")
    assert checkout.calls() == [["kbpublic", *EXAMPLE], ["pytest", "-n", "2", "-m", "not slow"]]


@pytest.mark.parametrize("name", ["pyproject.toml", "constraints.txt"])
def test_changed_dependencies_are_installed(checkout, name):
    checkout.make("public")
    later = (checkout.path / ".venv/.installed-base").stat().st_mtime + 1
    os.utime(checkout.path / name, (later, later))
    checkout.make("public")
    assert len(checkout.installs()) == 1


def test_a_failed_install_is_tried_again(checkout):
    assert checkout.make("public", FAIL="python").code == 2
    assert checkout.calls("kbpublic") == []
    assert checkout.make("public").code == 0
    assert len(checkout.installs()) == 1


@pytest.mark.parametrize("python", ["./old-python", "./no-such-python"])
def test_an_unfit_python_is_named(checkout, python):
    old = '"import sys; sys.version_info = (3, 10, 13); $2"'
    checkout.script("old-python", f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -c {old}\n")
    result = checkout.make("public", f"PYTHON={python}")
    assert result.code == 2
    assert f"needs Python 3.11 or newer, and {python} is" in result.err
    assert not (checkout.path / ".venv").exists()


def test_plain_make_lists_the_targets_and_variables(checkout):
    result = checkout.make()
    assert all(
        word in result.out for word in ("make public", "make serve", "make test", *VARIABLES)
    )
    assert checkout.calls() == []
