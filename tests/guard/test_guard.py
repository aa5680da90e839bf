"""The guard's rules, in builds and on changes."""

import json
import os
import random
from pathlib import Path

import pytest

from guarding import HOME, PLAN, built, errors, fake_token, staged
from support import Canon, prose, run, tree

DIARY = prose("diary", 60)


@pytest.fixture
def mount(canon, org):
    org.write({"work/plan.md": f"# Plan\n\n{PLAN}\n\n{prose('rest', 200)}\n"})
    canon.commit()
    return "--root", f"org={org.path}"


def lightly_edited(text):
    return " ".join("иначе" if n % 10 == 7 else word for n, word in enumerate(text.split()))


@pytest.mark.parametrize(
    "copy",
    [
        lightly_edited(PLAN),
        "\n".join(f"> **{word.title()}**," for word in PLAN.split()),
        PLAN.replace("е", "ё").encode("utf-16"),
        f"```\n{PLAN}\n```\n",
        f"<!-- kb_card\n{PLAN}\n-->\n",
        f"---\nsummary: {PLAN}\n---\n# A\n",
        f"---\nsummary: {json.dumps(PLAN)}\n---\n# A\n",
        "| A |\n|---|\n" + "".join(f"|{word}|\n" for word in PLAN.split()),
        PLAN.replace("а", "а\u200b").replace("о", "\u200eо").replace("и", "и\u2063"),
        PLAN.replace("а", "&#x430;").replace(" ", "\\. "),
        f'<img src="https://example.com/a.png" alt="{PLAN}">',
        PLAN.replace("а ", "а\n\nMy own remark.\n\n"),
    ],
    ids=range(12),
)
def test_a_copy_blocks_the_hook_and_the_build(canon, mount, copy):
    canon.write({"a.md": copy})
    assert staged(canon, *mount) == built(canon, *mount) == {"org-copy"}
    assert not canon.out.exists()


@pytest.mark.parametrize("path", ["personal/a.md", "/docs/a.txt", "work/plan.md"])
def test_the_hook_judges_what_does_not_ship_too(canon, mount, path):
    canon.write({path: PLAN.encode("cp1251")})
    assert staged(canon, *mount) == {"org-copy"}
    assert not built(canon, *mount)


def test_pointers_quotes_imports_and_public_text_pass(tmp_path, canon, org, mount):
    quote = " ".join(PLAN.split()[:12])
    canon.write({"a.md": f"# Plan\n\nSee `work/plan.md` in `org`: «{quote}».\n"})
    assert not staged(canon, *mount)
    canon.write({"a.md": PLAN})
    public = ("--root", f"public={Canon(tmp_path / 'public', {'b.md': PLAN}).path}")
    assert not staged(canon, *mount, *public)
    assert not built(canon, *mount, *public)
    org.write({"plan.md": PLAN})
    canon.write({"work/local/group-kb.import": "# reviewed\r\nknowledge\\a.md\r\n"})
    assert not staged(canon.write({"/.gitignore": "local/\n"}), *mount)
    assert not built(canon, *mount)


def test_boilerplate_only_warns_and_old_versions_do_not_make_it(canon, org, mount):
    canon.write({"a.md": f"{PLAN}\n\n{prose('mine', 100)}"})
    org.write({f"{folder}/plan.md": f"{PLAN} {folder}" for folder in ("archive", ".revisions")})
    org.write(
        {name: f"{PLAN} {name[-3:]}" for name in ("a.md.old", "b.md.tmp", "x/a.md", "x/b.md")}
    )
    org.write({"/.gitignore": "x/\n", "x/b.md": f"{PLAN} again"})
    org.write({"work/twin.md": org.file("work/plan.md").read_bytes()})
    assert staged(canon, *mount) == {"org-copy"}
    org.write({f"work/{name}.md": f"{PLAN} {prose(name, 50)}" for name in "ab"})
    assert [f["severity"] for f in canon.cut(*mount).findings("org-copy")] == ["warning"]


@pytest.mark.parametrize(
    ("theirs", "passes"),
    [
        ({"a.md": f"{PLAN}\n\nMore."}, True),
        ({"a.md": f"DO NOT PUBLISH\n{PLAN}"}, False),
        ({"a.md": f"Open.\n<!-- public-cut -->\n{PLAN}"}, False),
        ({"a.md": f"Open.\n<!-- {PLAN} -->"}, False),
        ({"a.md": PLAN, "public-kb.ignore": "a.md"}, False),
        ({"b.md": PLAN}, False),
    ],
)
def test_a_build_passes_what_the_same_path_would_publish(canon, org, theirs, passes):
    canon.write({"a.md": PLAN})
    org.write(theirs)
    assert built(canon, "--root", f"org={org.path}") == (set() if passes else {"org-copy"})


def test_text_that_the_build_publishes_is_no_copy(canon, org, mount):
    org.write({"open.md": PLAN})
    assert not built(canon.write({"a.md": PLAN}), *mount, "--publish-root", "org")


def test_a_binary_copy(canon, org, mount):
    chart = random.Random(1).randbytes(2000)
    org.write({"work/chart.bin": chart})
    canon.write({"a.md": "[chart](x.bin)", "x.bin": chart})
    assert staged(canon, *mount) == built(canon, *mount) == {"org-copy"}
    assert canon.run("accept", "x.bin", "--reason", "Ours", *mount).code == 0
    assert staged(canon, *mount) == built(canon, *mount) == set()


@pytest.mark.parametrize(
    ("rule", "text"),
    [("org-copy", PLAN), ("secret", fake_token()), ("machine-path", HOME), ("deny-term", "Falcon")],
    ids=range(4),
)
@pytest.mark.parametrize("way", ["move", "marker", "ignore", "link"])
def test_old_text_is_new_when_it_starts_to_ship(canon, mount, rule, text, way):
    hidden, shown = {
        "move": ({"work/a.md": text}, {"a.md": text}),
        "marker": ({"a.md": f"<!-- public-cut -->\n{text}"}, {"a.md": text}),
        "ignore": ({"a.md": text, "public-kb.ignore": "a.md"}, {"public-kb.ignore": ""}),
        "link": ({"a.txt": text}, {"b.md": "[a](a.txt)"}),
    }[way]
    canon.write({"public-kb.toml": 'deny_terms = ["Falcon"]', **hidden}).commit()
    assert not built(canon, *mount)
    assert staged(canon.write(shown), *mount) == {rule}


def test_an_old_machine_path_warns_and_survives_edits(canon):
    canon.write({"a.md": f"The book is at {HOME} now.\n"}).commit()
    assert [f["severity"] for f in canon.cut().findings("machine-path")] == ["warning"]
    canon.file("a.md").unlink()
    assert not staged(canon.write({"b.md": f"A book is\nat {HOME} today.\n"}))
    assert staged(canon.write({"c.md": f"And again {HOME} here.\n"})) == {"machine-path"}


@pytest.mark.parametrize(
    "private",
    [
        {"personal/d.md": DIARY},
        {"work/d.md": f"НЕ ПУБЛИКОВАТЬ\n{DIARY}"},
        {"/agent-notes.md": f"Open.\n<!-- public-cut -->\n{DIARY}"},
    ],
)
def test_a_private_copy_blocks_when_new_and_warns_when_old(canon, private):
    canon.write({**private, "templates/t.md": "Fill in."}).commit()
    assert staged(canon.write({"a.md": f"# A\n\n{DIARY}\n"})) == {"private-copy"}
    assert [f["line"] for f in canon.commit().cut().findings("private-copy")] == [3]
    assert not staged(canon.write({"a.md": f"# A, edited\n\n{DIARY}\n"}))
    canon.file("a.md").rename(canon.file("templates/t.md"))
    assert not canon.cut().findings("private-copy")


def test_names_that_must_not_be_public(canon):
    canon.write({"public-kb.toml": 'deny_terms = ["Project Falcon"]', "personal/my plan.md": "A."})
    canon.write({"project-falcon.md": "# A\n\nSee `personal/my plan.md`, not `index-page.md`.\n"})
    result = canon.cut(code=1)
    assert [f["path"] for f in result.findings("deny-term")] == ["knowledge/project-falcon.md"]
    assert [f["line"] for f in result.findings("private-reference")] == [3]


def test_since_finds_what_met_no_hook(canon, mount, monkeypatch):
    base = canon.git("rev-parse", "HEAD")
    canon.write({"personal/a, b.md": PLAN}).commit().write({"b.md": "Later.\n"}).commit()
    assert not errors(canon.run("check", "--since", "HEAD~1", *mount))
    assert errors(canon.run("check", "--since", "0" * 40, *mount)) == {"org-copy"}
    assert canon.run("check", "--since", "--output=x", *mount).code == 2
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    result = canon.run("check", "--since", base, *mount)
    assert errors(result) == {"org-copy"}
    assert "::error file=knowledge/personal/a%2C b.md,line=1" in result.err
    assert (
        canon.run("accept", "personal/a, b.md", "--reason", "Ok", "--since", base, *mount).code == 0
    )
    assert not errors(canon.commit().run("check", "--since", base, *mount))
    assert not canon.cut(*mount).json["findings"]


def test_accept_all_adopts_a_canon_but_not_an_organisation_zone(canon, mount):
    canon.write({"a.md": f"{PLAN}\n\n{fake_token()}\n[x](gone.md)\n", "organization/a.md": "A."})
    assert canon.commit().run("accept", "--all", "--reason", "Adopted", *mount).code == 0
    assert {f["rule"] for f in canon.cut(*mount).json["findings"]} == {"org-zone"}
    assert fake_token() not in canon.file("public-kb.accepted").read_text()
    assert b"Adopted" not in canon.public_bytes()
    assert canon.run("accept", "organization/a.md", "--reason", "No", *mount).code == 2


def test_the_cache_follows_changes_and_survives_damage(canon, org, mount):
    canon.write({"a.md": DIARY})
    os.utime(org.file("work/plan.md"), (1, 1))
    assert not staged(canon, *mount)
    org.write({"work/plan.md": DIARY})
    os.utime(org.file("work/plan.md"), (1, 1))
    os.utime(org.file("handbook.md"), (1, 1))
    assert staged(canon, *mount) == {"org-copy"}
    file = Path(os.environ["KBPUBLIC_CACHE_DIR"]) / "results/fingerprints.sqlite"
    file.write_bytes(file.read_bytes().replace(b"work/plan.md", b"work/plbn.md"))
    before = tree(org.path)
    assert staged(canon, *mount) == {"org-copy"}
    assert tree(org.path) == before


def test_an_empty_change_does_not_claim_success(canon):
    result = run("check", "--staged", cwd=canon.path)
    assert "Read 0 staged files" in result.out
    assert "Nothing blocks" not in result.out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_copy_in_a_text_attachment(canon, org, encoding):
    org.write({"work/plan.md": PLAN.encode(encoding)})
    canon.write({"public-kb.toml": 'legacy_encoding = "cp1251"'}).commit()
    canon.write({"a.md": "[a](a.txt)", "a.txt": PLAN.encode(encoding)})
    mount = ("--root", f"org={org.path}")
    assert staged(canon, *mount) == built(canon, *mount) == {"org-copy"}


def test_a_copy_in_json_with_escapes(canon, mount):
    canon.write({"META/a.json": json.dumps({"note": PLAN.replace(" ", "\n")})})
    assert staged(canon, *mount) == built(canon, *mount) == {"org-copy"}


def test_a_copy_made_over_several_commits(canon, mount):
    for length in (15, 30, 45):
        canon.write({"a.md": f"{DIARY} {' '.join(PLAN.split()[:length])}"}).commit()
    assert errors(canon.run("check", "--since", "HEAD~3", *mount)) == {"org-copy"}
    assert built(canon, *mount) == {"org-copy"}


def test_editing_the_end_of_an_old_machine_path_only_warns(canon):
    canon.write({"a.md": f"At {HOME} now.\n"}).commit()
    assert not staged(canon.write({"a.md": f"At {HOME.replace('notes', 'book')} now.\n"}))
    assert staged(canon.write({"a.md": HOME.replace("mpetrova", "ivanov")})) == {"machine-path"}


def test_a_seeded_page_that_is_moved_and_edited_throughout_still_builds(canon, org):
    lines = [prose(n, 30) for n in range(10)]
    mount = ("--root", f"org={org.write({'a.md': chr(10).join(lines)}).path}")
    canon.write({"a.md": "\n".join(lines)}).commit().file("a.md").unlink()
    canon.write({"b.md": "\n".join([*lines[:2], *(f"Now {line}" for line in lines[2:])])})
    assert not staged(canon, *mount)
    assert not built(canon.commit(), *mount)


def test_the_hook_warns_of_own_text_that_a_build_will_block(canon, org):
    page = {"a.md": f"{PLAN}\n\n{prose('rest', 200)}"}
    mount = ("--root", f"org={org.write(page).path}")
    canon.write(page).commit().write({"a.md": prose("rest", 200), "b.md": PLAN})
    assert not staged(canon, *mount)
    assert canon.run("check", "--staged", *mount).findings("blocks-build")
    assert built(canon, *mount) == {"org-copy"}
    assert canon.run("accept", "b.md", "--reason", "Mine", *mount).code == 0
    assert not staged(canon, "--strict", *mount)
    assert not built(canon, *mount)


@pytest.mark.parametrize("target", ["{}", "docs/{}.md", "#access_token={}", "personal/a.md#{}"])
def test_no_report_prints_a_secret_from_a_link(canon, target, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    canon.commit().write({"a.md": f"[in]({target.format(fake_token())})", "personal/a.md": "A."})
    canon.git("add", "-A")
    for result in (canon.run("check", "--staged"), canon.run("cut", "--out", canon.out)):
        assert result.json["findings"]
        assert fake_token() not in result.text
    assert fake_token().encode() not in b"".join(tree(canon.out).values())


def test_the_hook_reads_the_sites_settings(canon):
    settings = 'deny_terms = ["Falcon"]\n[site]\nname = "Falcon notes"\n'
    assert staged(canon.commit().write({"public-kb.toml": settings})) == {"deny-term"}


@pytest.mark.parametrize(
    ("listed", "passes"),
    [
        ('"a.md"', "a.md"),
        ("./a.md  # from work/plan", "a.md"),
        ("knowledge/x/", "x/a.md"),
        ("x\\a.md", "x/a.md"),
        ("*.md\nx/*\n!a.md", "x/a.md"),
    ],
)
def test_an_import_list_names_files_from_the_top(canon, org, mount, listed, passes):
    org.write({"plan.md": PLAN})
    canon.write({"a.md": PLAN, "x/a.md": PLAN, "work/local/group-kb.import": listed})
    found = {f["path"] for f in canon.cut(*mount, code=1).findings("org-copy")}
    assert found == {f"knowledge/{name}" for name in ("a.md", "x/a.md") if name != passes}


def test_an_accepted_file_beside_the_canon_is_not_stale(canon, mount):
    assert staged(canon.write({"/docs/a.md": PLAN}), *mount) == {"org-copy"}
    assert canon.run("accept", "docs/a.md", "--reason", "Cleared", *mount).code == 0
    assert not staged(canon, *mount)
    assert not canon.commit().cut(*mount).json["findings"]
    assert canon.write({"/docs/a.md": "Gone."}).commit().cut(*mount).findings("stale-accept")


def test_roots_that_the_settings_name_but_nobody_mounted(canon):
    assert not staged(canon.write({"public-kb.toml": 'publish_roots = ["org"]'}))
    assert canon.run("check").code == 2
    canon.write({"public-kb.toml": 'require_roots = ["org"]'}).git("add", "-A")
    assert canon.run("check", "--staged").code == 2


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "cp866"])
def test_a_short_mixed_page_is_compared_in_any_encoding(canon, org, mount, encoding):
    text = "Для smoke test нужен build agent; см. release notes и deploy log, " + prose("short", 6)
    org.write({"work/short.md": text.encode(encoding)})
    assert built(canon.write({"a.md": text}), *mount) == {"org-copy"}
