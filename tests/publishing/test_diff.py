import shutil

import pytest
from markdown_it import MarkdownIt

from mirrors import Mirror, publish
from support import prose, run


@pytest.fixture
def mirror(tmp_path, canon):
    mirror = Mirror(tmp_path / "mirror.git")
    publish(canon.write({"a.md": "# A\n\nKept\nWithdrawn\n", "b.md": "# B\n"}).commit(), mirror)
    canon.write({"a.md": "# A\n\nKept\nFresh\n", "b.md": "DO NOT PUBLISH\n", "z.md": "# Z\n"})
    return mirror


def diff(canon, *args):
    return run("diff", "--canon", canon.path, *args)


def lists(result):
    return [result.json[key] for key in ("added", "changed", "removed")]


EXPECTED = [["knowledge/z.md"], ["knowledge/a.md"], ["knowledge/b.md"]]


def test_new_pages_come_first_and_only_added_lines_are_shown(canon, mirror):
    before = mirror.refs()
    assert lists(canon.run("diff", "--remote", mirror.path)) == EXPECTED
    for form in ([], ["--markdown"]):
        result = diff(canon, "--remote", mirror.path, *form)
        places = [result.out.index(text) for text in ("z.md", "b.md", "a.md", "+ Fresh")]
        assert (result.code, places) == (0, sorted(places))
        assert "Withdrawn" not in result.out
        assert "Kept" not in result.out
        assert ("State:" in result.out) == (not form)
    assert mirror.refs() == before


def test_the_mirror_comes_from_the_list_else_from_a_public_root(canon, mirror):
    result = canon.run("diff")
    assert result.code == 2
    assert all(way in result.err for way in ("--remote", "public-kb.push", "--root public="))

    clone = mirror.clone()
    clone.write({"index-page.md": "\ufeff# Notes\r\n\r\nA public page.\r\n"})
    assert lists(canon.run("diff", "--root", f"public={clone.path}")) == EXPECTED
    clone.file("/kb-public.json").unlink()
    assert lists(canon.run("diff", "--root", f"public={clone.path}")) == EXPECTED

    canon.write({"public-kb.push": "../mirror.git\n"})
    assert str(mirror.path) in canon.run("diff", "--root", f"public={clone.path}").json["against"]
    shutil.rmtree(mirror.path)
    assert canon.run("diff").code == 2


def test_an_empty_mirror(canon, tmp_path):
    result = canon.run("diff", "--remote", Mirror(tmp_path / "empty.git").path)
    assert lists(result) == [["knowledge/index-page.md"], [], []]


def test_a_new_page_that_the_organisation_holds_is_flagged(canon, org, mirror):
    org.write({"Z.md": "# Z\n", "a.md": "# A\n"})
    args = ("--remote", mirror.path, "--root", f"group={org.path}")
    assert canon.run("diff", *args).json["organisation_holds"] == {"knowledge/z.md": ["group"]}
    for form in ([], ["--markdown"]):
        assert diff(canon, *args, *form).out.count("organisation holds") == 1


def test_a_warning_stands_beside_its_page(canon, mirror):
    passage = prose(1, 60)
    canon.write({"personal/diary.md": passage, "z.md": f"# Z\n\n{passage} [a](gone.md)\n"})
    remote = ("--remote", mirror.path)
    for out in (diff(canon, *remote).out, run("publish", *remote, cwd=canon.path).out):
        assert "  knowledge/z.md  (warnings: private-copy)\n" in out
    assert "z.md` **Warnings:** `private-copy`" in diff(canon, *remote, "--markdown").out


def test_the_lines_of_a_blocked_page_are_not_shown(canon, mirror):
    canon.write({"public-kb.toml": 'deny_terms = ["Falcon"]', "a.md": "# A\n\nFalcon flies\n"})
    for form in ([], ["--markdown"], ["--json"]):
        result = diff(canon, "--remote", mirror.path, *form)
        assert result.code == 1
        assert "knowledge/a.md" in result.out
        assert "flies" not in result.text


def test_text_stays_text_in_markdown(canon, mirror):
    name = "`<img src=x>` **b** [l](u).md"
    canon.write({name: "# X\n", "a.md": "````\n<script>x</script>\n# Big\n\x1b[2J\n````\n"})
    summary = diff(canon, "--remote", mirror.path, "--markdown").out
    page = MarkdownIt().render(summary)
    assert "<code>knowledge/`&lt;img src=x&gt;` **b** [l](u).md</code>" in page
    assert "+ &lt;script&gt;x&lt;/script&gt;\n+ # Big" in page
    assert not [tag for tag in ("<img", "<script", "<h1", "<a ", "\x1b") if tag in page]


def test_a_summary_stays_within_what_github_takes(canon, mirror):
    canon.write({"a.md": "word " * 220_000})
    summary = diff(canon, "--remote", mirror.path, "--markdown").out
    assert len(summary.encode()) < 2**20
    assert "knowledge/z.md" in summary
    assert "too long" in summary
