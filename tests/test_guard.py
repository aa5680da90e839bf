"""The guard's rules, in builds and on changes."""

import os
import random
from pathlib import Path

import pytest

from support import Canon, copy_tree, prose, run, shared, tree
from test_hook import fake_token

PLAN = prose("plan", 80)
DIARY = prose("diary", 60)
HOME = "C:\\Users\\" + "mpetrova\\notes.pdf"


@pytest.fixture
def mount(canon, org):
    org.write({"work/plan.md": f"# Plan\n\n{PLAN}\n\n{prose('rest', 200)}\n"})
    canon.commit()
    return "--root", f"org={org.path}"


def errors(result):
    found = {f["rule"] for f in result.json["findings"] if f["severity"] == "error"}
    assert result.code == bool(found)
    return found


def staged(canon, *args):
    canon.git("add", "-A")
    return errors(canon.run("check", "--staged", *args))


def built(canon, *args):
    return errors(canon.run("cut", "--out", canon.out, *args))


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
    ],
    ids=range(5),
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


def test_pointers_quotes_imports_and_public_text_pass(tmp_path, canon, mount):
    quote = " ".join(PLAN.split()[:12])
    canon.write({"a.md": f"# Plan\n\nSee `work/plan.md` in `org`: «{quote}».\n"})
    assert not staged(canon, *mount)
    canon.write({"a.md": PLAN})
    public = ("--root", f"public={Canon(tmp_path / 'public', {'b.md': PLAN}).path}")
    assert not staged(canon, *mount, *public)
    assert not built(canon, *mount, *public)
    canon.write({"work/local/group-kb.import": "# reviewed\r\nknowledge\\a.md\r\n"})
    assert not staged(canon.write({"/.gitignore": "local/\n"}), *mount)
    assert not built(canon, *mount)


def test_boilerplate_only_warns_and_old_versions_do_not_make_it(canon, org, mount):
    canon.write({"a.md": f"{PLAN}\n\n{prose('mine', 100)}"})
    org.write({f"{folder}/plan.md": f"{PLAN} {folder}" for folder in ("archive", ".revisions")})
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
    for file in (Path(os.environ["KBPUBLIC_CACHE_DIR"]) / "fingerprints").glob("[!.]*"):
        data = file.read_bytes()
        file.write_bytes(data[:-400] + bytes(400))
    before = tree(org.path)
    assert staged(canon, *mount) == {"org-copy"}
    assert tree(org.path) == before


def test_an_empty_change_does_not_claim_success(canon):
    result = run("check", "--staged", cwd=canon.path)
    assert "Read 0 staged files" in result.out
    assert "Nothing blocks" not in result.out


def test_the_real_corpus_beside_an_organisation_seeded_from_it(tmp_path):
    mine, team = Canon(tmp_path / "mine"), Canon(tmp_path / "team")
    for canon in (mine, team):
        copy_tree(shared("corpora/kb-public"), canon.path)
    copy_tree(shared("corpora/adr/cascade-ide"), team.file("work/projects/cascade-ide"))
    mount = ("--root", f"org={team.path}")
    assert len(mine.commit().cut(*mount).findings("machine-path")) >= 3
    pages = random.Random(1).sample(sorted(mine.file("worlds").rglob("*.md")), 20)
    for page in pages[:10]:
        page.write_bytes(page.read_bytes() + "\nЕщё одна мысль владельца.\n".encode())
    for page in pages[5:]:
        page.rename(page.with_stem(f"{page.stem}-moved"))
    assert not staged(mine, *mount)
    assert not built(mine.commit(), *mount)
