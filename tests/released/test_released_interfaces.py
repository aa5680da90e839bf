"""Commands, flags, exit codes, JSON keys, MCP tools and plugin options: the release's, or more."""

import json
from importlib.metadata import entry_points

import click

from kbpublic.cli.main import kbpublic
from mirrors import Mirror
from support import Canon, prose, run


def flags(command=kbpublic, prefix="kbpublic"):
    yield prefix
    for parameter in command.params:
        is_option = isinstance(parameter, click.Option)
        for name in [*parameter.opts, *parameter.secondary_opts] if is_option else ["ARGUMENT"]:
            usage = f"{prefix} {name}"
            yield f"{usage} (a switch)" if is_option and parameter.is_flag else f"{usage} VALUE"
            yield from (f"{usage} {choice}" for choice in getattr(parameter.type, "choices", ()))
            if parameter.multiple:
                yield f"{usage} (repeated)"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from flags(command.get_command(context, name), f"{prefix} {name}")


def all_flags():
    return list(flags())


def test_every_command_and_flag_is_there(release):
    released = set(release.call(all_flags))
    assert "kbpublic hook install --root (repeated)" in released
    assert released - set(flags()) == set()


def plugin_options():
    points = [p for p in entry_points(group="mkdocs.plugins") if p.dist.name == "kbpublic"]
    options = [f"theme {point.name}" for point in entry_points(group="mkdocs.themes")]
    for point in points:
        plugin = point.load()()
        assert plugin.load_config({}) == ([], [])
        options += [point.name, *(f"{point.name} {k}={v!r}" for k, v in plugin.config.items())]
    return options


def test_every_plugin_option_is_there_with_its_default(release):
    released = set(release.call(plugin_options))
    assert {"theme kbpublic", "kbpublic", "kbpublic-adr log_dir='decisions'"} <= released
    assert released - set(plugin_options()) == set()


def keys(value, place):
    """Every key, with the type of its value. A list's items count as one."""
    if value is not None:
        yield f"{place}: {type(value).__name__}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{place}.{key}"
            yield from keys(inner, f"{place}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, f"{place}[]")


def answers(folder):
    """The exit code and the JSON keys of every command, on canons that fill the lists."""
    record = "# {}. {}\n\nDate: 2026-01-0{}\n\n## Status\n\n{}\n\n## Context\n\nBackups.\n"
    plan = prose("plan", 80)
    org = Canon(
        folder / "team", {"plan.md": f"# Plan\n\n{plan}\n", "new.md": "# Theirs\n"}
    ).commit()
    files = {
        "page.md": "# Backups\n\nSee [this](gone.md) on backups.\n",
        "old.md": "# Old\n",
        "personal/diary.md": "# Diary\n",
        "work/local/knowledge-roots-index-v1.md": "work/org/ => nobody\n",
        "work/local/workspace-scope-map-v1.md": "/projects/app => portal\n",
        "adr/0001-tape.md": record.format(1, "Tape", 1, "Superseded by [2](0002-disk.md)"),
        "adr/0002-disk.md": record.format(2, "Disk", 2, "Accepted\n\nSupersedes [1](0001-tape.md)"),
        "adr/0003-cloud.md": record.format(3, "Cloud", 3, "Superseded by ADR-0009"),
    }
    canon, mirror, out = (
        Canon(folder / "mine", files).commit(),
        Mirror(folder / "m.git"),
        folder / "out",
    )
    roots, remote = ("--canon", canon.path, "--root", f"org={org.path}"), ("--remote", mirror.path)
    found = []

    def ask(label, *args):
        result = run(*args, "--json", cwd=canon.path)
        assert result.code < 2, result.text
        found.extend([f"{label} exits with {result.code}", *keys(result.json, label)])

    ask("init", "init", folder / "fresh")
    ask("init again", "init", folder / "fresh")
    ask("init mirror", "init", "--mirror", mirror.clone().path)
    ask("roots", "roots", *roots, "--workspace", "/projects/app")
    ask("cut", "cut", *roots, "--out", out, "--zip")
    ask("site", "site", out / "public-kb", "--out", folder / "site")
    ask("build", "build", *roots, "--out", out)
    for file in ("report.json", "public-kb/kb-public.json", "site/decisions/index.json"):
        found.extend(keys(json.loads((out / file).read_bytes()), file))
    ask("explain", "explain", "personal/diary.md", *roots)
    ask("adr", "adr", *roots)
    ask("adr folder", "adr", canon.file("adr"))
    ask("search", "search", "backups", "--top-k", "1", *roots)
    ask("search slice", "search", "backupz", "--slice", out / "public-kb")
    ask("dry run", "publish", *roots, *remote)
    ask("publish", "publish", *roots, *remote, "--push")
    ask("status", "status", *roots, "--log", "--note", "Ask legal")
    canon.write({"page.md": "# Backups\n\nChanged.\n", "new.md": "# New\n"}).file("old.md").unlink()
    mirror.edit({"page.md": "# Edited there\n"})
    ask("diff", "diff", *roots, *remote)
    ask("uncommitted", "publish", *roots, *remote, "--push")
    ask("edited", "publish", *roots, *remote, "--push", "--allow-dirty")
    canon.write({"copy.md": f"# Copy\n\n{plan}\n"}).git("add", "-A")
    ask("blocked", "build", *roots, "--out", out)
    ask("check", "check", *roots)
    ask("staged", "check", "--staged", *roots)
    canon.commit()
    ask("since", "check", "--since", "HEAD~", *roots)
    ask("accept", "accept", "copy.md", "--reason", "Cleared", *roots)
    ask("hook", "hook", "install", *roots)
    return found


def test_every_exit_code_and_json_key_is_there(release, tmp_path):
    released = set(release.call(answers, tmp_path / "then"))
    assert {
        "blocked exits with 1",
        "check.findings[].match.words: int",
        "edited.remotes[].stops[].flag: str",
        "report.json.withheld_files[].rule: str",
        "status.pulse.last_publication.commit: str",
    } <= released
    assert sorted(released - set(answers(tmp_path / "now"))) == []


def test_every_mcp_tool_takes_and_gives_what_it_did(release, canon):
    from mcp_client import agent_of
    from trackers import github_stand_in

    def tools(env):
        with github_stand_in() as tracker:
            url = f"http://127.0.0.1:{tracker.server_port}"
            flags = ("--tracker", "github", "--tracker-url", url, "--tracker-repo", "team/notes")
            with agent_of("--canon", canon.path, *flags, env=env) as agent:
                return agent.tools()

    then, now = tools(release.env), tools(None)
    assert len(then) >= 6
    assert then.keys() <= now.keys()
    for name, old in then.items():
        new = now[name]
        assert old.input_schema["properties"].keys() <= new.input_schema["properties"].keys()
        assert set(new.input_schema.get("required", ())) <= set(
            old.input_schema.get("required", ())
        )
        assert old.output_schema["properties"].keys() <= new.output_schema["properties"].keys()
