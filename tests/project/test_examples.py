"""The example canons show every rule of the cut, as their README says they do."""

import json
import re

import pytest

from support import PROJECT, run, tree

EXAMPLES = PROJECT / "examples"
BOTH = ("--config", EXAMPLES / "agent-notes.toml", "--publish-root", "org")
ROUTER = "knowledge/index-knowledge-router-v1.md"

# The README's table is the list of cases, so that it cannot go stale.
WITHHELD = re.findall(
    r"^\| `([a-z-]+)` \| (personal|org) \| `([^`]+)` \|",
    (EXAMPLES / "README.md").read_text(encoding="utf-8"),
    re.MULTILINE,
)


def canon_path(name):
    return name if name == "agent-notes.md" else f"knowledge/{name}"


def source(root, path):
    return (EXAMPLES / root / path).read_text(encoding="utf-8")


def cut(out, *roots):
    result = run("cut", *roots, "--out", out, "--json")
    assert result.code == 0, result.text
    files = {path: content.decode() for path, content in tree(out / "public-kb").items()}
    return files, result.json


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return cut(tmp_path_factory.mktemp("example") / "dist", *BOTH)


@pytest.fixture
def published(both):
    return both[0]


def test_the_readme_shows_every_rule():
    assert {rule for rule, _, _ in WITHHELD} == {
        "hard-zone",
        "zone",
        "housekeeping",
        "ignore",
        "mark",
        "front-matter",
        "no-marker",
        "unreferenced",
    }


@pytest.mark.parametrize(("rule", "root", "name"), WITHHELD)
def test_each_file_is_withheld_by_the_rule_it_shows(rule, root, name):
    # Only the primary's hot file is a candidate.
    roots = ("--canon", EXAMPLES / root) if rule == "no-marker" else BOTH
    result = run("explain", canon_path(name), *roots, "--json")
    assert result.code == 0, result.text
    assert (result.json["verdict"], result.json["rule"]) == ("withhold", rule)
    assert (EXAMPLES / root / canon_path(name)).is_file()


def test_no_withheld_file_is_in_the_slice(published):
    withheld = {canon_path(name) for rule, _, name in WITHHELD if rule != "no-marker"}
    assert not withheld & published.keys()


@pytest.mark.parametrize(
    ("path", "roots"),
    [
        ("README.md", ["personal"]),
        ("LICENSE", ["personal"]),
        ("knowledge/META/topics.json", ["personal"]),
        ("knowledge/adr/003-page-per-topic.md", ["personal"]),
        ("knowledge/assets/three-copies.svg", ["personal"]),
        ("knowledge/temp/README.md", ["personal"]),
        ("knowledge/templates/work/project-card.md", ["personal"]),
        ("knowledge/work/projects/open/linkcheck.md", ["personal"]),
        ("knowledge/handbook/adr/002-release-on-merge.md", ["org"]),
        ("knowledge/handbook/on-call.md", ["org"]),
        ("knowledge/glossary.md", ["personal", "org"]),
    ],
)
def test_published_files_carry_their_roots(published, path, roots):
    assert json.loads(published["kb-public.json"])["files"][path]["roots"] == roots


def test_the_slice_has_the_public_readme(published):
    assert published["README.md"] == source("personal", "scripts/kb-public-root/README.md")


@pytest.mark.parametrize(
    ("path", "kept", "gone"),
    [
        ("agent-notes.md", "<!-- /section:language -->", "стоматолог"),
        (ROUTER, "## Releases and on-call", "Plans for the move"),
        (ROUTER, "section:route-team", "route-home"),
        ("knowledge/worlds/backups/README.md", "## Schedule", "started clicking"),
        ("knowledge/worlds/backups/README.md", "## Pruning", "Warranty"),
        ("knowledge/worlds/backups/README.md", "The third copy is swapped", "offsite.md"),
        ("knowledge/worlds/backups/README.md", "(restore-drill.md#", "spare disk lives"),
    ],
)
def test_parts_of_pages_are_withheld(published, path, kept, gone):
    assert gone in source("personal", path)
    assert gone not in published[path]
    assert kept in published[path]


def test_the_only_warnings_are_about_the_link_that_is_there_to_be_cut(both):
    paths = {finding["path"] for finding in both[1]["findings"]}
    assert paths <= {"knowledge/worlds/backups/README.md"}, both[1]["findings"]


@pytest.mark.parametrize(
    "roots",
    [("--canon", EXAMPLES / "personal"), ("--config", EXAMPLES / "agent-notes.toml")],
    ids=["alone", "mounted"],
)
def test_the_team_stays_private_unless_it_is_published(tmp_path, roots):
    files, _ = cut(tmp_path / "dist", *roots)
    assert "knowledge/glossary.md" in files
    assert "handbook" not in "".join([*files, *files.values()])


def test_the_roots_are_healthy_and_the_scope_map_works():
    result = run("roots", *BOTH, "--workspace", "/path/to/team/api", "--json")
    assert [(root["id"], root["role"]) for root in result.json["roots"]] == [
        ("personal", "primary"),
        ("org", "read-only"),
    ]
    assert result.json["scope"] == "team"
    assert result.json["findings"] == []
