"""Every file that users write, saved and named as people do, through every command."""

import codecs
import json
import re
import shutil
import unicodedata
from urllib.parse import quote, unquote, urljoin

import pytest

from support import KBPUBLIC, Canon, prose, run, spawn

CONFIG = "/../agent-notes.toml"
SETTINGS = "public-kb.toml"
REGISTRY = "work/local/knowledge-roots-index-v1.md"
SCOPE_MAP = "work/local/workspace-scope-map-v1.md"
HANDBOOK = prose("handbook", 60)
RECORD = (
    "---\ntitle: Выбор базы\n---\n# ADR 001: Выбор базы\n\nСтатус: Принято\nДата: 2024-03-05\n\n"
    "## Решение\n\nСм. [дневник](../personal/a.md) и [выше](#решение).\n<!-- скрыто -->\n\n"
    "<!-- public-cut -->\nТайное слово.\n"
)
FILES = {
    "adr/001-db.md": RECORD,
    "marked.md": "НЕ ПУБЛИКОВАТЬ\n\nТайное слово.\n",
    "draft.md": "---\ndraft: true\n---\nТайное слово.\n",
    "public-kb.ignore": "мой черновик/\n# пока нет\n",
    SETTINGS: 'reopen = ["work/свой/"]\ndeny_terms = ["Тайное слово"]\n[site]\nname = "Записи"\n',
    CONFIG: (
        '[knowledge]\nprimary = "мои записи"\n'
        '[[knowledge.read_only]]\nid = "group"\npath = "team"\n'
    ),
    REGISTRY: "свой устав.md => group\nнет.md => group\n",
    SCOPE_MAP: "/srv/мой проект => портал\n/srv => общее\n",
}
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "BOM twice": lambda text: codecs.BOM_UTF8 + text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


def nfd(text):
    return unicodedata.normalize("NFD", text)


def make_canon(folder):
    Canon(folder / "team", {"свой устав.md": f"# Устав\n\n{HANDBOOK}\n"})
    others = ("personal/a.md", "мой черновик/a.md", "work/свой/a.md")
    return Canon(folder / "мои записи", FILES | dict.fromkeys(others, "# Слово\n"))


@pytest.fixture
def notes(tmp_path):
    return make_canon(tmp_path)


def commands(canon):
    config = ("--config", canon.file(CONFIG).resolve(), "--json")
    return {
        "build": ("build", "--out", canon.out, *config),
        "search": ("search", "тайное", *config),
        "adr": ("adr", *config),
        "explain": ("explain", "мой черновик/a.md", *config),
        "roots": ("roots", "--workspace", "/srv/мой проект/src", *config),
        "check": ("check", "--staged", *config),
    }


def answers(canon, runner=run):
    """Each command's exit code and answer, less what is particular to a place or a moment."""
    canon.git("add", "-A")
    found = {}
    for name, command in commands(canon).items():
        result = runner(*command, cwd=canon.path)
        answer = result.err
        if result.code != 2:
            document = result.json
            for hit in document.get("results", ()):
                del hit["source"]
            answer = json.dumps(document, ensure_ascii=False)
        found[name] = result.code, answer.replace(str(canon.path.parent), "")
    return found | {"output": canon.public_bytes()}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = answers(make_canon(tmp_path_factory.mktemp("clean")))
    assert {found[name][0] for name in found if name != "output"} == {0}
    assert '"scope": "портал"' in found["roots"][1]
    assert found["roots"][1].count('"rule": "registry"') == 1
    assert '"rule": "ignore"' in found["explain"][1]
    assert '"status": "accepted"' in found["adr"][1]
    assert "knowledge/marked.md" in found["search"][1]
    assert "work/свой/a.md".encode() in found["output"]
    return found


@pytest.mark.parametrize("saved", SAVED)
def test_any_unicode_and_any_line_end_give_the_clean_result(notes, clean, saved):
    notes.write({name: SAVED[saved](text) for name, text in FILES.items()})
    assert answers(notes) == clean


def test_cp1251_gives_the_clean_result_once_the_settings_name_it(notes, clean):
    files = FILES | {SETTINGS: f'legacy_encoding = "cp1251"\n{FILES[SETTINGS]}'}
    notes.write({name: text.encode("cp1251") for name, text in files.items() if name != CONFIG})
    assert answers(notes) == clean


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le"])
@pytest.mark.parametrize("name", FILES)
def test_a_file_that_cannot_be_decoded_is_named_with_the_fix(notes, name, encoding):
    notes.write({name: FILES[name].encode(encoding)})
    is_hint = name in (REGISTRY, SCOPE_MAP)
    result = run(*commands(notes)["roots" if is_hint else "build"])
    assert result.code == (0 if is_hint else 1 if name.endswith(".md") else 2)
    assert name.rpartition("/")[2] in result.text
    assert "save it as utf-8" in result.text.lower()
    assert not notes.out.exists()


@pytest.mark.parametrize(
    ("pasted", "fix"),
    [
        ("---\ntitle: A\npublish: false", None),
        ("```yaml\npublish: false\n```", "code fence"),
        ("title:\u00a0A\npublish: false", "no-break space"),
        ("publish: false\ntags:\n\t- a", "tabs"),
    ],
)
def test_pasted_front_matter_still_withholds(canon, pasted, fix):
    answer = canon.write({"a.md": f"---\n{pasted}\n---\nText.\n"}).run("explain", "a.md").json
    assert answer["rule"] == ("unreadable" if fix else "front-matter")
    assert (fix or "publish") in answer["reason"]


@pytest.mark.parametrize("decomposed", ["on disk", "in the files"])
def test_a_name_matches_in_either_unicode_form(notes, clean, decomposed):
    if decomposed == "on disk":
        for name in ("мой черновик", "work/свой", "/../team/knowledge/свой устав.md"):
            shutil.move(notes.file(name), notes.file(nfd(name)))
    else:
        lists = ("public-kb.ignore", SETTINGS, REGISTRY, SCOPE_MAP)
        notes.write({name: nfd(FILES[name]) for name in lists})
    assert answers(notes) == clean


def test_an_ascii_locale_gives_the_clean_result(notes, clean):
    def under_ascii(*command, cwd):
        return spawn(*KBPUBLIC, *command, cwd=cwd, env=ASCII_LOCALE)

    assert answers(notes, under_ascii) == clean


NAMES = [
    *("my plan", "C# notes", "100%", "a%20b", "why?", nfd("мой йод"), "[x] (1)", "a&amp;b"),
    *("it's", 'say "hi"', "a+b=c", "-dash", ":colon", "star*", "😀", "Twin", "twin"),
]


def test_an_odd_name_is_one_page_in_every_command(canon, org):
    paths = [f"adr/{name}/{number:03}-{name}.md" for number, name in enumerate(NAMES, 1)]
    for number, path in enumerate(paths, 1):
        canon.write({path: f"# ADR {number:03}: Zebra\n\nStatus: accepted\n\nPage {number}.\n"})
    canon.write({"links.md": "".join(f"- [go]({quote(path)})\n" for path in paths)}).commit()
    expected = [unicodedata.normalize("NFC", f"knowledge/{path}") for path in paths]

    assert not canon.build().findings("broken-link")
    assert all(canon.manifest()["files"][path]["updated"] for path in expected)
    site = canon.out / "site"
    page = (site / "knowledge/links/index.html").read_text("utf-8")
    hrefs = re.findall(r'href="([^"]+)"[^>]*>go</a>', page)
    assert len(hrefs) == len(paths)
    for number, href in enumerate(hrefs, 1):
        place = unquote(urljoin("/knowledge/links/", href)).lstrip("/")
        assert f"Page {number}." in (site / place / "index.html").read_text("utf-8")
    assert {record["path"] for record in canon.run("adr").json["records"]} == set(expected)
    first = canon.run("search", "zebra", "--detail", "full").json
    rest = canon.run("search", "zebra", "--detail", "full", "--cursor", first["next_cursor"]).json
    assert {hit["path"] for hit in first["results"] + rest["results"]} == set(expected)
    assert [canon.run("explain", path).json["path"] for path in paths] == expected

    org.write({f"{n}.md": prose(n, 60) for n in range(len(paths))})
    canon.write({path: prose(n, 60) for n, path in enumerate(paths)}).git("add", "-A")
    blocked = canon.run("check", "--staged", "--root", f"group={org.path}").findings("org-copy")
    assert {finding["path"] for finding in blocked} == set(expected)


@pytest.mark.parametrize("line", ["x/{}", "{}", "x/{}  # see #2", '"{}" # later'])
def test_the_ignore_file_withholds_an_odd_name_as_typed(canon, line):
    names = [f"{name}.md" for name in (*NAMES, "#inbox", "bug #12", "[draft] plan")]
    lines = "\n".join(line.format(name) for name in names)
    canon.write({f"x/{name}": "# Secret\n" for name in names} | {"public-kb.ignore": lines})
    out = canon.path.parent / "out"
    assert canon.run("cut", "--out", out).findings("ignore") == []
    withheld = json.loads((out / "report.json").read_bytes())["withheld_files"]
    assert sum(file["rule"] == "ignore" for file in withheld) == len(set(names))


def test_a_line_that_is_commented_out_withholds_nothing(canon):
    comments = "#\n#a.md\n# a.md\n#*.md\n# drafts/ # later\n"
    pages = dict.fromkeys(["a.md", "#b.md", "drafts/c.md"], "# Open\n")
    canon.write(pages | {"public-kb.ignore": comments})
    assert {canon.run("explain", page).json["verdict"] for page in pages} == {"publish"}
    assert canon.run("cut", "--out", canon.path.parent / "out").findings("ignore") == []


@pytest.mark.parametrize("name", ["public-kb.ignore", SETTINGS])
def test_control_files_that_differ_only_in_case_stop_the_build(canon, name):
    canon.write({name: "# One\n", name.upper(): "# Other\n"})
    if canon.file(name).samefile(canon.file(name.upper())):
        pytest.skip("this file system ignores case")
    assert "differ only in case" in canon.build(code=2).err


def test_a_canon_and_its_cache_can_lie_in_any_folder(tmp_path, monkeypatch, clean):
    folder = tmp_path / nfd("мой #1 100% [a]?x={b}")
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(folder / "cache"))
    assert answers(make_canon(folder)) == clean
