"""Pages in any folder, with the settings at the top."""

import json

import pytest

from mirrors import Mirror
from support import Canon, prose, run, tree

PNG = b"\x89PNG\r\n\x1a\n"
ASKS = "---\npublish: true\n---\n"


def laid_out(path, content, files, settings=""):
    """Names start at the top. `{}` in one stands for the pages' folder."""
    canon = Canon(path)
    canon.file("").rmdir()
    folder = "" if content == "." else f"{content}/"
    files = {"public-kb.toml": f'content = "{content}"\n{settings}'} | files
    return canon.write({"/" + name.format(folder): text for name, text in files.items()})


@pytest.mark.parametrize("content", [".", "docs", "site/pages"])
def test_the_settings_name_the_folder(tmp_path, content):
    folder = "" if content == "." else f"{content}/"
    files = {
        "{}index.md": f"# Home\n\n[a](/{folder}guide/a.md) [b](/guide/a.md) [x](personal/x.md)\n",
        "{}guide/a.md": "# A\n\n![p](../p.png) [up](../)\n",
        "{}p.png": PNG,
        "public-kb.ignore": f"{folder}drafts/\nold.md\n",
        "agent-notes.md": "SECRET\n",
        ".obsidian/a.md": "SECRET\n",
        **dict.fromkeys(
            ["{}personal/x.md", "{}work/x.md", "{}drafts/x.md", "{}old.md"], "SECRET\n"
        ),
        **({"knowledge/a.md": "SECRET\n", "README.md": "SECRET\n"} if folder else {}),
    }
    canon = laid_out(tmp_path / "mine", content, files).commit()
    result = canon.build()
    assert set(canon.slice()) == {"index.md", "guide/a.md", "p.png"}
    assert b"SECRET" not in canon.public_bytes()
    site = tree(canon.out / "site")
    assert {"guide/a/index.html", "p.png"} <= set(site)
    assert site["index.html"].count(b'<a href="./guide/a/"') >= 2
    [link] = result.findings("private-reference")
    assert link["path"] == f"{folder}index.md" and f" {folder}personal/x.md" in link["message"]
    assert "knowledge/" not in result.text
    for typed in (f"{folder}drafts/x.md", "drafts/x.md"):
        said = canon.run("explain", typed).json
        assert (said["path"], said["file"]) == (f"{folder}drafts/x.md", "public-kb.ignore")
    assert f"kb://personal/{folder}guide/a.md" in canon.run("search", "up").out


def test_output_among_the_pages_is_not_read(tmp_path):
    canon = laid_out(tmp_path / "mine", ".", {"a.md": "[f](org.fingerprints)\n"})
    canon.write({"/org.fingerprints": "Lies at the top too.\n"})
    counts = [run("cut", "--json", cwd=canon.path).json for _ in range(2)]
    assert counts[0] == counts[1] and counts[0]["published"] == 1


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"knowledge/public-kb.toml": ""}, "two settings files"),
        ({"docs/public-kb.toml": ""}, "wrong place"),
        ({"docs/public-kb.ignore": "a.md"}, "wrong place"),
        ({"kbpublic.ignore": "a.md"}, "the ignore file is public-kb.ignore"),
        ({"public-kb.toml": "version = 1"}, "`content` must name"),
        ({"public-kb.toml": 'content = "../x"'}, "inside the canon"),
        ({"public-kb.toml": 'content = "doc"'}, "Correct `content`"),
        ({"public-kb.toml": 'content = "docs"\npublish = "some"'}, "opt-in"),
    ],
)
def test_unclear_settings_stop_the_cut(tmp_path, files, said):
    canon = laid_out(tmp_path / "mine", "docs", {"docs/a.md": "# A\n"} | files)
    assert said in canon.cut(code=2).err


def test_the_hook_and_publish_work_beside_a_root_of_another_layout(tmp_path, org):
    theirs = prose(1, 60)
    org.write({"plan.md": theirs}).commit(date="2026-01-01T12:00:00Z")
    canon = laid_out(tmp_path / "mine", "docs", {"docs/a.md": "# A\n"}).commit()
    root = ("--root", f"org={org.path}")
    canon.write({"/docs/b.md": f"# B\n\n{theirs}\n"}).git("add", "-A")
    [copy] = run("check", "--staged", "--json", *root, cwd=canon.path).findings("org-copy")
    assert (copy["path"], copy["match"]["path"]) == ("docs/b.md", "knowledge/plan.md")
    assert canon.run("accept", "docs/b.md", "--reason", "Agreed", *root).code == 0
    assert 'path = "docs/b.md"' in canon.file("/public-kb.accepted").read_text()

    mirror = Mirror(tmp_path / "mirror.git")
    own = {"/docs/old.md": "Old\n", "/agent-notes.md": "Old\n", "/src/a.py": ""}
    mirror.edit(own)
    publish = ("publish", "--remote", mirror.path, "--push", "--allow-removals", *root)
    assert "docs/b.md" in canon.run(*publish).out and len(mirror.files()) == len(own)
    assert canon.commit().run(*publish).code == 0
    assert {"knowledge/b.md", *(name[1:] for name in own)} <= set(mirror.files())
    assert canon.run("retract", "docs/b.md", "--remote", mirror.path, "--push").code == 0
    assert "knowledge/b.md" not in mirror.files()
    assert json.loads(mirror.files()["kb-public.json"])["at_top"]


def test_an_export_lands_in_the_other_roots_own_folder(canon, tmp_path):
    other = laid_out(tmp_path / "team", "docs", {"docs/b.md": "# B\n"}).commit()
    canon.write({"a.md": "# A\n"}).commit()
    done = canon.run("export", "a.md", "--to", "org", "--root", f"org={other.path}", "--write").json
    assert other.git("diff", "--name-only", "main", done["branch"]) == "docs/a.md"


def test_opt_in_ships_only_pages_that_ask(canon):
    pages = {
        "public-kb.toml": 'publish = "opt-in"\n',
        "a.md": ASKS,
        "garden.md": "---\ndg-publish: true\n---\n",
        "silent.md": "SECRET\n",
        "broken.md": "---\na: [\n---\nSECRET\n",
        "META/a.json": "{}",
        "Templates/day.md": "---\npublish: true\ndate: {{date}}\n---\n",
        "doubt.md": f"{ASKS}# Loan\n\nNot for publication.\n",
    }
    result = canon.write(pages).commit().cut()
    assert set(canon.slice()) == {"a.md", "garden.md"}
    assert "kbpublic accept" in result.findings("doubt")[0]["message"]
    canon.run("accept", "--all", "--reason", "Read")
    assert canon.cut().findings("doubt")
    canon.run("accept", "doubt.md", "--reason", "Read")
    assert not canon.cut().findings("stale-accept") and "doubt.md" in canon.slice()
    canon.write({"doubt.md": pages["doubt.md"] + "\nConfidential\n"}).cut()
    assert "doubt.md" not in canon.slice()


def test_a_published_root_keeps_its_own_opt_in(canon, tmp_path):
    files = {"open.md": ASKS, "silent.md": "SECRET\n"}
    other = laid_out(tmp_path / "vault", ".", files, 'publish = "opt-in"')
    canon.write({"a.md": "[it](kb://org/open.md)\n"})
    canon.cut("--root", f"org={other.path}", "--publish-root", "org")
    assert canon.slice()["a.md"] == b"[it](open.md)\n" and b"SECRET" not in canon.public_bytes()


@pytest.mark.parametrize(
    ("files", "settings", "count"),
    [
        (
            {
                ".obsidian/templates.json": '{"folder": "Forms"}',
                "Forms/a.md": "---\npublish: true\nd: {{date}}\n---\n",
                "a.md": ASKS,
                "b.md": "",
            },
            ['content = "."', 'dialect = "obsidian"', 'publish = "opt-in"'],
            "1 of 3 pages",
        ),
        (
            {
                "mkdocs.yml": "docs_dir: src\nx: !!python/name:a.b\nexclude_docs: |\n  b.md\n",
                "src/a.md": "",
                "src/b.md": "",
            },
            ['content = "src"', 'dialect = "mkdocs"', 'mkdocs = "mkdocs.yml"'],
            "1 of 2 pages",
        ),
        ({"README.md": "", "notes/a.md": ""}, ['content = "."'], "2 of 2 pages"),
    ],
)
def test_init_recognises_what_is_there(tmp_path, files, settings, count):
    canon = Canon(tmp_path / "mine").write({f"/{name}": text for name, text in files.items()})
    canon.file("").rmdir()
    done = run("init", canon.path, "--json").json
    assert count in done["notes"][0]
    assert not [name for name in done["created"] if name.endswith(".md") or "knowledge" in name]
    assert set(settings) <= set(canon.file("/public-kb.toml").read_text().splitlines())
    assert run("init", canon.path, "--json").json["created"] == []
    canon.cut()
