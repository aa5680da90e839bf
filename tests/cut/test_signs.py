"""A doubtful sign of privacy withholds a page, and says so. Talk about privacy does not."""

import pytest

from support import Canon, copy_tree, shared

BODY = "\nThe loan is due in May.\n"
FIELDS = "".join(f"key{number}: value\n" for number in range(14))
ALLOWED = "---\npublish: true\n---\n"

# Each with the line of its sign.
MISPLACED_FLAGS = {
    " ---\npublish: false\n---\n": 2,
    "title: A\npublish: false\n---\n": 2,
    "--\ntitle: A\npublish: false\n---\n": 3,
    "—\ndraft: true\n—\n": 2,
    "# A\n\n---\npublish: false\n---\n": 4,
    f"# A\n\n---\n{FIELDS}private: yes\n---\n": 18,
    "# A\n\npublish: false\n": 3,
    "<<<<<<< HEAD\n---\npublish: false\n---\n=======\n": 3,
    "# A\n\n<!-- publish: false -->\n": 3,
    "# A\n\n- **Publish:** No\n": 3,
    "# A\n\n| Published | no |\n": 3,
    "# A\n\npublish:: false\n": 3,
    "--- title: A publish: false ---\n": 1,
    '{\n  "title": "A",\n  "draft": true\n}\n': 3,
    "```yaml\npublish: false\n```\n": 2,
    " ---\npublish: later\n---\n": 2,
    "# А\n\nПубликовать: нет\n": 3,
    "<!-- note -->\n---\npublish: false\n---\n": 3,
}
IN_FRONT_MATTER = [
    "publish false",
    "published: not yet",
    "share: false",
    "dg-publish: false",
    "pubilsh: false",
    "is_private: true",
    "# publish: false",
    "visibility: private",
    "visibility: team",
    "audience: internal",
    "confidential: true",
    "status: do not publish",
    'status: "not for publication" # ask first',
    "tags: [private]",
    "tags: notes private",
    'tags: ["a", "do-not-publish"]',
    "Доступ: закрытый",
    "publishable: false",
    "публикация: нет",
    "sharing: private",
    "type: private",
    "Тип: личное",
    "category: private",
]
PHRASES = [
    "Author: Bob. Date: 2026-01-01. Confidential.",
    "TLP:RED",
    "**Status:** do not publish",
    "Черновик, не публиковать!",
    '!!! danger "DO NOT PUBLISH"',
    "!!! note\n    Not for publication.",
    "<!-- TODO: do not publish yet -->",
    "Tags: #do-not-publish",
    "#ideas #private",
    "DON'T PUBLISH",
    "Don’t publish this until the deal closes.",
    "Notes from the call. Please do not publish.",
    "NOT FOR PUBLICATION",
    "НЕ ДЛЯ ПУБЛИКАЦИИ",
    "CONFIDENTIAL",
    "INTERNAL",
    "> **[INTERNAL]**",
    "**Acme Confidential**",
    "This document is strictly confidential.",
    "| Classification | Confidential |",
    "> ⚠️ For internal use only",
    "Для служебного пользования",
    "Статус — не для\nпубликации",
    "DO NOT PUBLSIH",
    "Private and confidential",
    "This page is private.",
    "These notes are not intended for publication.",
    "Please don't publish this on the site",
    "Don't make this public.",
    "Не надо это публиковать",
    "Не выкладывать в открытый доступ",
    "<span style='color:red'>Not&nbsp;for publication</span>",
]
NAMES = [
    "DO NOT PUBLISH.md",
    "DO NOT PUBLISH/a.md",
    "plans/loan-do-not-publish.md",
    "loan (confidential).md",
    "CONFIDENTIAL loan.md",
    "loanDoNotPublish.md",
    "не публиковать/a.md",
    "personal copy/a.md",
    "personal (1)/a.md",
    "Personal - Copy (2)/a.md",
    "personal — копия/a.md",
    "Copy of work/a.md",
    "personal2/a.md",
    "personal-DESKTOP-AB12CD/a.md",
    "personal.sync-conflict-20260101-ABC/a.md",
    "knowledge/personal/a.md",
    "old/knowledge/work/a.md",
]
ORDINARY = [
    "# Releases\n\nIf the tests fail, do not publish.\n",
    "---\ncategories: [Private Equity]\n---\n",
    "# Drafts\n\n**Status:** Draft\n",
    "# Internal\n\nINTERNAL ERROR\n\n- INTERNAL\n- EXTERNAL\n\n`INTERNAL`\n",
    "---\ntype: secret\n---\n\n# Subnet\n\nType: private\n",
    "# A\n\nStatus: private\n",
    "# Draft\n\nDraft 1\n\nPrivate\n",
    "# Confidential computing\n\nConfidential data must be encrypted.\n",
    "# Levels\n\nLevels: public, internal, confidential.\n\n- Confidential: customer data\n",
    "# Keys\n\nMake a new key. Do not share it.\n\nDo not share this password with anyone.\n",
    "# Why we don't publish benchmarks\n\n## What is not for publication\n",
    "# Flags\n\nSet `publish: false` to hide a page, or publish: false in TOML.\n",
    "# Flags\n\n```yaml\n---\npublish: false\n---\n```\n",
    "# Flags\n\nAdd this:\n\n    publish: false\n",
    "# Commands\n\n- publish: uploads the site\n- draft: starts a post\n\nPublish now.\n",
    "# Tags\n\nUse the #private tag for notes.\n\n- [Confidential](index-page.md)\n",
    '# Marks\n\nThe words "not for publication" withhold a page.\n',
    "# Публикация\n\nМы не публикуем черновики. Конфиденциальность важна.\n",
    "---\nstatus: draft\ntags: [privacy, private-cloud, draft, personal]\n---\n",
    "---\npublished: 2026-03-04\nshare: true\nvisibility: public\naudience: developers\n---\n",
    "---\npublisher: No Starch\ncraft: beer\ndescription: On private keys\npublish:\n---\n",
]
ORDINARY_NAMES = [
    "draft.md",
    "private/notes.md",
    "personal-finance/a.md",
    "personas/a.md",
    "workshop 2/a.md",
    "projects/personal/a.md",
    "confidential-computing.md",
    "publishing.md",
]


def cut(canon, pages):
    """The line of each page's `doubt` warning, or "ships"."""
    result = canon.write(pages).cut()
    doubts = {f["path"].removeprefix("knowledge/"): f for f in result.findings("doubt")}
    for finding in doubts.values():
        assert finding["severity"] == "warning" and "publish: true" in finding["message"]
    shipped = canon.slice()
    return {path: "ships" if path in shipped else doubts[path]["line"] for path in pages}


def verdicts(canon, texts):
    found = cut(canon, {f"{number}.md": text + BODY for number, text in enumerate(texts)})
    return dict(zip(texts, found.values(), strict=True))


def test_a_misplaced_flag_withholds_and_names_its_line(canon):
    assert verdicts(canon, list(MISPLACED_FLAGS)) == MISPLACED_FLAGS


def test_other_keys_and_values_withhold(canon):
    expected = {f"---\n{line}\n---\n": 2 for line in [*IN_FRONT_MATTER, "- publish: false"]}
    expected["---\ntitle: A\ntags:\n  - notes\n  - private\n---\n"] = 5
    expected["---\ntags: [\n  notes,\n  private\n]\n---\n"] = 4
    expected["---\ntitle: A\nparams:\n  draft: true\n---\n"] = 4
    expected["---\ntitle: A\n---\n---\npublish: false\n---\n"] = 5
    expected['+++\nvisibility = "private"\n+++\n'] = 2
    assert verdicts(canon, list(expected)) == expected


def test_a_phrase_under_the_title_withholds(canon):
    found = verdicts(canon, [f"# Loan\n\n{phrase}\n" for phrase in PHRASES])
    assert [text for text, line in found.items() if line not in (3, 4)] == []


def test_a_name_withholds(canon):
    assert cut(canon, dict.fromkeys(NAMES, BODY)) == dict.fromkeys(NAMES)
    assert canon.cut("--strict", code=1)


def test_publish_true_overrules_a_doubt(canon):
    texts = [f"{ALLOWED}# Loan\n\n{phrase}\n" for phrase in PHRASES]
    texts += [f"---\npublish: true\n{line}\n---\n" for line in IN_FRONT_MATTER[1:]]
    assert verdicts(canon, texts) == dict.fromkeys(texts, "ships")
    assert cut(canon, dict.fromkeys(NAMES, ALLOWED + BODY)) == dict.fromkeys(NAMES, "ships")


def test_publish_true_overrules_nothing_else(canon):
    pages = {
        "work/a.md": ALLOWED,
        "ignored.md": ALLOWED,
        "marked.md": f"{ALLOWED}DO NOT PUBLISH\n",
        "flagged.md": "---\npublish: true\ndraft: true\n---\n",
        "second-block.md": f"{ALLOWED}---\npublish: false\n---\n",
        "misplaced.md": f"# CONFIDENTIAL\n\n{ALLOWED}",
    }
    canon.write({**pages, "public-kb.ignore": "ignored.md\n"}).cut()
    assert list(canon.slice()) == ["index-page.md"]


def test_talk_about_privacy_is_no_sign(canon):
    assert verdicts(canon, ORDINARY) == dict.fromkeys(ORDINARY, "ships")
    assert cut(canon, dict.fromkeys(ORDINARY_NAMES, BODY)) == dict.fromkeys(ORDINARY_NAMES, "ships")


def test_a_heading_that_bans_further_down_warns(canon):
    above = "# Notes\n\n" + "A public line.\n\n" * 9
    result = canon.write({"a.md": f"{above}## Private notes (do not publish)\n"}).cut()
    assert [finding["line"] for finding in result.findings("mark")] == [21]


def test_a_doubt_in_one_root_holds_for_all(canon, org):
    org.write({"a.md": "CONFIDENTIAL\n"})
    canon.write({"a.md": BODY}).cut("--root", f"org={org.path}", "--publish-root", "org")
    assert "a.md" not in canon.slice()


@pytest.mark.parametrize("corpus", ["kb-public/knowledge", "adr", "vault", "mkdocs-ty/docs"])
def test_real_pages_raise_no_doubt(tmp_path, corpus):
    canon = Canon(tmp_path / "real")
    copy_tree(shared(f"corpora/{corpus}"), canon.file(""))
    files = canon.run("explain", "knowledge").json["files"]
    assert len(files) > 10
    assert [(file["path"], file["line"]) for file in files if file["rule"] == "doubt"] == []


@pytest.mark.parametrize(
    "comment",
    [
        "<!-- private -->",
        "<!-- do not publish -->",
        "%% личное %%",
        "<!--\nprivate\n-->",
        "<!-- publish: false -->",
        "<private>",
        "::: private",
        "> [!private]",
    ],
)
def test_a_comment_that_bans_further_down_ends_the_page(canon, comment):
    above = "# Notes\n\n" + "A public line.\n\n" * 9
    result = canon.write({"a.md": f"{above}{comment}\n{BODY}"}).cut()
    assert canon.slice()["a.md"] == above.encode()
    assert [finding["line"] for finding in result.findings("near-marker")] == [21]
