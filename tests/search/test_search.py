"""`kbpublic search`, over canons and over a slice."""

import os
import sqlite3
import subprocess
from pathlib import Path

import pytest

from support import KBPUBLIC, prose, run, spawn, tree


def find(canon, query, *args):
    result = canon.run("search", *args, "--", query)
    assert result.code == 0, result.text
    return result.json


def paths(canon, query, *args):
    return [r["path"].removeprefix("knowledge/") for r in find(canon, query, *args)["results"]]


def indexes():
    return list(Path(os.environ["KBPUBLIC_CACHE_DIR"]).glob("search/*.sqlite"))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Этикетки для маркетплейсов", "этикетка маркетплейса"),
        ("Корень доверия", "корня"),
        ("Список ошибок", "ошибка списка"),
        ("Настройка", "настроек"),
        ("Сигнал и запись", "сигналы записей"),
        ("Running the migrations", "migration runs"),
        ("Тёплый ёжик", "теплого ежика"),
        ("За\u0301мок и пере\u00adнос", "замок перенос"),
        ("Краткии\u0306 обзор", "краткий"),
        ("A café", "cafe"),
        ("Call `route_context` first", "route_context"),
        ("Call `route_context` first", "context"),
        ("The IdeCommand class", "idecommand"),
        ("The IdeCommand class", "command"),
        ("Camera DS-2CD2083G2-IU", "ds-2cd2083g2-iu"),
        ("See ADR 012", "adr 12"),
        ("База 1С", "1c"),
        ("Written in C#", "c#"),
        ("A zettelkasten overlay", "zetelkasten"),
        ("A zettelkasten overlay", "ezttelkasten"),
        ("Measuring things", "measurng"),
        ("Психоакустика", "психоакустека"),
        ("Психоакустика", "психоак"),
        ("知识库的搜索", "搜索"),
        ("<details><summary>Folded</summary>\n\nkiwi\n</details>", "folded kiwi"),
        ("```sh\nkubectl drain\n```", "kubectl"),
        ("---\ntags: [orchard]\n---\nText", "orchards"),
        ("---\nticket: {id: KB-4711}\n---\nText", "kb-4711"),
    ],
)
def test_a_page_is_found_as_people_type(canon, text, query):
    canon.write({"wanted.md": text, "other.md": "# Other\n\nPlain C and nothing else.\n"})
    first, *rest = find(canon, query)["results"]
    assert (first["path"], first["score"]) == ("knowledge/wanted.md", 1)
    assert not rest


def test_titles_names_and_headings_outrank_running_text(canon):
    filler = prose(1, 80)
    canon.write(
        {
            "body.md": f"# One\n\n{filler} walrus\n",
            "heading.md": f"# Two\n\n## Walrus\n\n{filler}\n",
            "title.md": f"# Walrus\n\n{filler}\n",
            "walrus.md": f"# Four\n\n{filler}\n",
        }
    )
    assert paths(canon, "walrus") == ["title.md", "walrus.md", "heading.md", "body.md"]


def test_a_result_quotes_its_section_and_scores_the_share_of_words(canon):
    text = f"# Zoo\n\n{prose(1, 300)}\n\n## Уход\n\n{prose(2, 300)} feed the walrus {prose(3, 300)}"
    canon.write({"zoo.md": text, "farm.md": "# Farm\n\nFeed the hens.\n"})
    zoo, farm = find(canon, "feed walrus qqqq xxxx")["results"]
    assert (zoo["title"], zoo["heading"], zoo["score"], farm["score"]) == ("Zoo", "Уход", 0.5, 0.25)
    assert "feed the walrus" in zoo["snippet"]
    assert zoo["source"]["url"] == "kb://personal/knowledge/zoo.md#%D1%83%D1%85%D0%BE%D0%B4"
    assert set(zoo["source"]) == {"system", "url", "revision", "retrieved_at"}


def test_the_owner_finds_withheld_text_in_every_root_but_one_hot_file(canon, org):
    canon.write(
        {
            "/agent-notes.md": "Hot\n<!-- public-cut -->\nwalrus\n",
            "personal/diary.md": "walrus",
            "same.md": "walrus\nhere\n",
            "differs.md": "walrus mine",
            ".revisions/old.md": "walrus",
            "same.md.bak": "walrus",
            "public-kb.push": "walrus",
            "/README.md": "walrus",
        }
    )
    org.write(
        {
            "/agent-notes.md": "walrus",
            "work/plan.md": "walrus",
            "same.md": "\ufeffwalrus\r\nhere\r\n",
            "differs.md": "walrus theirs",
        }
    )
    before = tree(org.path)
    mount = ("--root", f"org={org.path}", "--detail", "full")

    def found(*args):
        results = find(canon, "walrus", *mount, *args)["results"]
        return sorted((r["path"].removeprefix("knowledge/"), *r["roots"]) for r in results)

    theirs = [("differs.md", "org"), ("same.md", "personal", "org"), ("work/plan.md", "org")]
    mine = [("agent-notes.md",), ("differs.md",), ("personal/diary.md",)]
    assert found() == sorted(theirs + [(*row, "personal") for row in mine])
    assert found("--in", "ORG") == theirs
    assert tree(org.path) == before
    unknown = canon.run("search", "walrus", "--in", "team")
    assert unknown.code == 2
    assert "personal" in unknown.err


def test_a_symlink_is_not_followed(canon, tmp_path):
    (tmp_path / "outside.md").write_text("walrus")
    canon.write({"a.md": "text"}).file("link.md").symlink_to(tmp_path / "outside.md")
    assert paths(canon, "walrus") == []


def test_the_registry_lifts_and_never_hides(canon, org):
    canon.write({"a.md": "walrus one"})
    org.write({"b.md": "walrus two", "work/org/c.md": "walrus six"})
    mount = ("--root", f"group={org.path}")
    assert paths(canon, "walrus", *mount) == ["a.md", "b.md", "work/org/c.md"]
    canon.write({"work/local/knowledge-roots-index-v1.md": "work/org/ => group\na.md => group\n"})
    assert paths(canon, "walrus", *mount) == ["work/org/c.md", "a.md", "b.md"]


def test_a_slice_holds_no_withheld_word(canon, monkeypatch):
    canon.write({"a.md": "walrus\n<!-- public-cut -->\nnarwhal\n", "personal/b.md": "narwhal"})
    assert len(paths(canon, "narwhal")) == 2
    canon.cut()
    monkeypatch.setenv("AGENT_NOTES_CANON_PATH", str(canon.path))

    def in_slice(query):
        return run("search", query, "--slice", canon.out / "public-kb", "--json", cwd=canon.path)

    assert in_slice("narwhal").json["results"] == []
    assert [r["roots"] for r in in_slice("walrus").json["results"]] == [["personal"]]
    assert canon.run("search", "walrus", "--slice", canon.out / "public-kb").code == 2


@pytest.mark.parametrize(
    ("detail", "count", "length"), [("summary", 3, 200), ("standard", 5, 600), ("full", 10, 1200)]
)
def test_answers_are_bounded_and_cursors_give_each_page_once(canon, detail, count, length):
    canon.write({f"{n}.md": f"{prose(n, 300)} walrus {prose(-n, 300)}" for n in range(1, 12)})
    canon.write({"long.md": f"# {'Т' * 5000}\n\nwalrus{'!' * 5000}"})
    seen, cursor = [], ()
    while True:
        answer = find(canon, "walrus", "--detail", detail, "--top-k", 50, *cursor)
        assert answer["returned"] == len(answer["results"]) == min(count, 12 - len(seen))
        seen += answer["results"]
        assert (answer["remaining"], answer["truncated"]) == (12 - len(seen), len(seen) < 12)
        if not answer["next_cursor"]:
            break
        cursor = ("--cursor", answer["next_cursor"])
    assert len({result["path"] for result in seen}) == 12
    for result in seen:
        assert "walrus" in result["snippet"]
        assert length / 2 < len(result["snippet"]) <= length
        assert len(result["title"]) <= 200
    assert find(canon, "walrus", "--detail", detail, "--top-k", 2)["returned"] == 2
    assert canon.run("search", "walrus one", *cursor).code == 2


@pytest.mark.parametrize(
    "query",
    [
        '"walrus',
        "walrus AND NOT (x OR",
        "walrus* ^a:b NEAR/2",
        "<script>walrus</script>",
        "-walrus",
    ],
)
def test_a_query_is_only_text(canon, query):
    canon.write({"a.md": "walrus"})
    assert paths(canon, query)[0] == "a.md"


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        ([" "], 2, "empty"),
        (["🦭 !?"], 0, "no letters or digits"),
        (["я" * 1001], 2, "1,000 characters"),
        ([prose(1, 140)], 0, ""),
        (["walrus", "--top-k", "0"], 2, "at least one"),
        (["walrus", "--cursor", "nonsense"], 2, "cursor"),
    ],
)
def test_an_odd_request_gets_a_clear_message(canon, args, code, message):
    result = canon.write({"a.md": "walrus"}).run("search", *args)
    assert result.code == code
    assert message in result.err


def test_files_are_read_however_they_were_saved(canon):
    text = "# Заметка\n\nМоржи плавают.\n"
    canon.write({f"{name}.md": text.encode(name) for name in ("utf-16", "cp1251", "utf-8-sig")})
    canon.write({"broken.md": f"---\ntitle: a\ntitle: b\n---\n{text}", "plain.txt": text})
    canon.write({"huge.md": b"x" * (10 * 1024 * 1024 + 1)})
    result = canon.run("search", "морж")
    assert result.json["returned"] == 5
    assert [file["path"] for file in result.json["unread"]] == ["knowledge/huge.md"]
    assert "huge.md" in result.err


def test_the_index_follows_edits_and_forgets_deleted_text(canon, tmp_path, monkeypatch):
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(tmp_path / "own-cache"))
    canon.write({"a.md": "walrus", "b.md": "narwhal"})
    assert paths(canon, "walrus") == ["a.md"]
    canon.write({"a.md": "beluga", "c.md": "walrus"}).file("b.md").unlink()
    assert [paths(canon, word) for word in ("walrus", "beluga", "narwhal")] == [
        ["c.md"],
        ["a.md"],
        [],
    ]
    (index,) = indexes()
    assert b"beluga" in index.read_bytes()
    assert b"arwhal" not in index.read_bytes()


def test_a_damaged_or_unwritable_cache_costs_only_time(canon, tmp_path, monkeypatch):
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(tmp_path / "own-cache"))
    assert paths(canon.write({"a.md": "walrus"}), "walrus") == ["a.md"]
    (index,) = indexes()
    assert index.stat().st_mode & 0o077 == 0
    for damaged in (b"not a database" * 99, index.read_bytes()[:9000]):
        index.write_bytes(damaged)
        assert paths(canon, "walrus") == ["a.md"]
    assert sqlite3.connect(index).execute("SELECT count(*) FROM words('walru')").fetchone() == (1,)
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(index / "under-a-file"))
    assert paths(canon, "walrus") == ["a.md"]


def test_several_processes_share_one_index(canon):
    canon.write({f"{n}.md": f"{prose(n, 300)} walrus" for n in range(60)})
    command = [*KBPUBLIC, "search", "walrus", "--canon", str(canon.path)]
    searches = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = {search.communicate()[0] for search in searches}
    assert [search.returncode for search in searches] == [0, 0, 0]
    assert len(outputs) == 1
    assert b"Found 60 of" in outputs.pop()


def test_a_russian_query_under_an_ascii_locale(canon):
    canon.write({"моржи.md": "Моржи \x1b[2J плавают."})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = spawn(*KBPUBLIC, "search", "моржей", "--canon", canon.path, env=ascii_only)
    assert "[personal] knowledge/моржи.md" in result.out
    assert "\x1b" not in result.out


def test_a_query_is_read_as_it_was_meant_and_a_change_is_said(canon):
    canon.write(
        {
            "phrase.md": "# One\n\nA code review helps optimization.\n",
            "apart.md": "# Two\n\nReview the code. Публикация.\n",
            "adr/012-rye.md": "# ADR 012: Rye\n\nStatus: Accepted\n",
            "far.md": "# Far\n\nĐường, كَتَبَ, день, сломанная, international, Laravel.\n"
            "Входящие, using.\n",
        }
    )
    assert paths(canon, '"code review"') == ["phrase.md"]
    for typed in ("optimiza", "optimizat", "optimizati"):
        assert paths(canon, typed) == ["phrase.md"]
    for typed in ("ADR012", "012", "АДР 12", "фвк 12"):
        assert paths(canon, typed)[0] == "adr/012-rye.md"
    for typed in ("duong", "كتب", "дня", "сломанна", "internationa", "входящ", "usi"):
        answer = find(canon, typed)
        assert ([r["title"] for r in answer["results"]], answer["notes"]) == (["Far"], []), typed
    assert paths(canon, "Дфкфмуд") == ["far.md"]
    assert find(canon, "ge,kbrfwbz")["notes"] == [
        {"kind": "respelled", "typed": "ge,kbrfwbz", "used": "публикация"}
    ]
    assert [note["kind"] for note in find(canon, "code qwzxqwzx")["notes"]] == ["missing"]
