"""How a command finds its roots and settings."""

import pytest

from support import Canon, run

CONFIG = """
version = 1
[knowledge]
primary = "Mine"
[knowledge.roots]
mine = "mine"
group = "team"
[[knowledge.read_only]]
id = "GROUP"
path = "team"
[workspace]
default_scope = "mixed"
[status]
port = 1
"""


@pytest.fixture
def config(tmp_path, canon, org):
    file = tmp_path / "agent-notes.toml"
    file.write_bytes(CONFIG.replace("\n", "\r\n").encode("utf-16"))
    return file


def roots(*args, cwd=None):
    listed = run("roots", "--json", *args, cwd=cwd).json["roots"]
    return [(root["id"], root["role"], root["source"]) for root in listed]


def test_the_chain_in_order(canon, config, monkeypatch):
    def source(*args):
        return roots(*args, cwd=canon.path)[0][2]

    assert source() == "working folder"
    canon.write({"/.cascade-ide/agent-notes.md": "Notes.\n", "/agent-notes.md": "Notes.\n"})
    assert source() == ".cascade-ide"
    for name, value in (
        ("AGENT_NOTES_FILE", canon.file("/agent-notes.md")),
        ("AGENT_NOTES_CANON_PATH", canon.path),
        ("AGENT_NOTES_CONFIG", config),
    ):
        monkeypatch.setenv(name, str(value))
        assert source() == name
    assert source("--config", config) == "--config"
    assert source("--config", config, "--canon", ".") == "--canon"


@pytest.mark.parametrize(
    "name", ["AGENT_NOTES_CONFIG", "AGENT_NOTES_CANON_PATH", "AGENT_NOTES_FILE"]
)
def test_a_wrong_source_ends_the_chain(canon, monkeypatch, name):
    monkeypatch.setenv(name, "nowhere")
    result = run("roots", cwd=canon.path)
    assert result.code == 2
    assert "nowhere" in result.err


def test_nothing_named_is_an_error(tmp_path, canon):
    assert run("cut", cwd=tmp_path).code == 2
    assert run("cut", "--canon", "", cwd=canon.path).code == 2


def test_the_config_supplies_read_only_roots_beside_canon(tmp_path, config, org):
    group = ("group", "read-only", "--config")
    assert roots("--config", config) == [("mine", "primary", "--config"), group]
    other = Canon(tmp_path / "other", {"a.md": "Text.\n"})
    assert roots("--config", config, "--canon", other.path)[1:] == [group]
    assert roots("--config", config, "--canon", org.path) == [("group", "primary", "--canon")]


@pytest.mark.parametrize("folder", ["missing", "empty"])
def test_a_missing_or_empty_root_is_an_error(tmp_path, canon, folder):
    Canon(tmp_path / "empty", {".gitkeep": ""})
    mount = ("--root", f"org={tmp_path / folder}")
    assert folder in canon.cut(*mount, code=2).err
    result = canon.run("roots", *mount)
    assert (result.code, len(result.findings("missing-root"))) == (2, 1)


def test_a_root_inside_another_is_refused(canon):
    inner = Canon(canon.file("team"), {"a.md": "Theirs.\n"})
    assert "Move it out" in canon.cut("--root", f"org={inner.path}", code=2).err


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[knowledge]\nprimary = "D:\\my\\notes"', "`/`"),
        ('[knowledge]\nprimary = "D:\\temp\\notes"', "`/`"),
        ("version = 2", "version"),
        ('[knowledge]\nprimary = "mine"\n[[knowledge.readonly]]\nid = "a"', "read_only"),
        ('[knowledge]\nprimary = "mine"\n[[knowledge.read_only]]\nid = "a"', "path"),
        ("[workspace]", "primary"),
    ],
)
def test_a_bad_config_names_the_fix(config, text, named):
    config.write_text(text)
    result = run("roots", "--config", config)
    assert result.code == 2
    assert named in result.err


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('publish_root = ["a"]', "publish_roots"),
        ('reopen = "work/"', "list"),
        ('hot_is_public = "false"', "true or false"),
        ('[site]\nname = "a"\ndeny_terms = ["b"]', "above"),
        ('[site]\nurl = "javascript:alert(1)"', "http"),
        ('legacy_encoding = "klingon"', "cp1251"),
        ('require_roots = ["group"]', "--root group="),
    ],
)
def test_bad_settings_name_the_file_and_the_fix(canon, text, named):
    message = canon.write({"public-kb.toml": text}).cut(code=2).err
    assert "public-kb.toml" in message
    assert named in message


@pytest.mark.parametrize(
    ("workspace", "scope"),
    [("d:\\Projects\\App\\src", "app"), ("D:/projects/application", "portal"), ("/other", "mixed")],
)
def test_the_scope_is_the_longest_prefix_then_its_alias(canon, config, workspace, scope):
    scopes = "# Map\nD:/projects => p\nD:\\projects\\app\\ => app\n"
    canon.write(
        {
            "work/local/workspace-scope-map-v1.md": scopes,
            "work/local/scope-alias-map-v1.md": "P => portal\n",
        }
    )
    assert (
        run("roots", "--config", config, "--workspace", workspace, "--json").json["scope"] == scope
    )


def test_registry_lines_that_lead_nowhere_warn(canon, config):
    registry = (
        "Format: `path => root_id`\n# old.md => group\nhandbook.md => Group\n"
        "index-page.md => user\ngone/ => group\nhandbook.md => nobody\n"
    )
    canon.write({"work/local/knowledge-roots-index-v1.md": registry})
    result = run("roots", "--config", config, "--json")
    assert result.code == 0
    assert [finding["line"] for finding in result.findings("registry")] == [5, 6]


def test_a_misspelt_primary_gets_a_suggestion(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('[knowledge]\nprimary = "persnal"\n[knowledge.roots]\npersonal = "notes"\n')
    result = run("roots", "--config", config)
    assert result.code == 2
    assert "did you mean `personal`" in result.err
