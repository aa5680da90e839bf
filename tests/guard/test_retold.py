"""`org-retold`, with the real model."""

import sys

import pytest

from kbpublic.guard.retold import model
from kbpublic.guard.retold.paragraphs import paragraphs
from mirrors import Mirror
from support import require, run, spawn

ON = {"public-kb.toml": "retelling = true\n"}
BILLING = (
    "Мы переносим биллинг из старого дата-центра в облако до конца марта, потому что договор "
    "аренды стоек истекает, а поставщик отказался продлевать его на прежних условиях. На время "
    "переезда счета клиентам выставляются вручную."
)
TRANSLATED = (
    "We are moving billing from the old data centre to the cloud by the end of March, because the "
    "rack lease expires and the supplier refused to renew it on the same terms. During the move, "
    "customers are invoiced by hand."
)
HIRING = (
    "The board has frozen all hiring in the support department until the autumn, since revenue "
    "from the two largest customers fell sharply. Managers must not tell candidates about the "
    "freeze, and open vacancies stay on the website."
)
BULLETS = (
    "- No new people for support before autumn: a board decision.\n"
    "- The reason is a steep drop in income from our two biggest clients.\n"
    "- Job ads remain online, and managers keep the freeze secret from applicants."
)
INNOCENT = (
    "Moving my own photo archive to the cloud took a whole weekend, mostly because the home "
    "connection is slow. Next time I will sort the pictures first and delete the blurred ones."
)
LATER, LAST = "2026-04-01T12:00:00Z", "2026-05-01T12:00:00Z"


def page(*parts):
    return "\n\n".join(["# Notes", *parts]) + "\n"


def places(result):
    found = result.findings("org-retold")
    return [(f["path"].removeprefix("knowledge/"), f["line"]) for f in found]


@pytest.fixture(scope="module")
def loaded():
    require(model.has_extra(), "the extra `retelling` is not installed: run `make retelling`")
    from kbpublic.guard.retold.encoder import Encoder

    return Encoder(model.download())


@pytest.fixture
def real_model(loaded, monkeypatch):
    """Loaded once for all commands. Gives the texts that it was asked to read."""
    read, states = [], loaded.states
    monkeypatch.setattr(loaded, "states", lambda batch: read.extend(batch) or states(batch))
    monkeypatch.setattr("kbpublic.guard.retold.encoder.Encoder", lambda folder: loaded)
    return read


@pytest.fixture
def mounted(canon, org):
    org.write({"work/plans.md": page(BILLING, HIRING)}).commit()
    canon.write(ON).commit()
    return "--root", f"org={org.path}"


def test_the_three_commands_block_until_it_is_accepted(real_model, canon, mounted, mirror):
    canon.write({"a.md": page(INNOCENT, TRANSLATED, BULLETS)}).commit(date=LATER)
    remote = (*mounted, "--remote", mirror.path)
    commands = [("check", *mounted, "--since", "HEAD~1"), ("diff", *remote), ("publish", *remote)]
    for command in [*commands, ("publish", *remote, "--push")]:
        result = canon.run(*command)
        assert (result.code, places(result)) == (1, [("a.md", 5), ("a.md", 7)]), result.text
        assert "org:knowledge/work/plans.md:3" in result.out and "frozen" not in result.text
    assert not mirror.refs()

    accepted = canon.run("accept", "knowledge/a.md", "--reason", "Announced", *mounted)
    assert [finding["rule"] for finding in accepted.json["accepted"]] == ["org-retold"] * 2
    canon.write({"a.md": page("A new opening.", TRANSLATED, BULLETS)}).commit(date=LAST)
    assert canon.run("check", *mounted, "--since", "HEAD~2").json["findings"] == []
    pushed = canon.run("publish", *remote, "--push")
    assert (pushed.code, pushed.json["findings"]) == (0, [])


def test_new_is_what_any_mirror_lacks(real_model, canon, mounted, mirror, tmp_path):
    canon.write({"public-kb.toml": "", "a.md": page(TRANSLATED), "work/b.md": page(BULLETS)})
    first = (*mounted, "--remote", mirror.path)
    assert canon.commit(date=LATER).run("publish", *first, "--push").code == 0
    canon.write({**ON, "a.md": page(INNOCENT, TRANSLATED)}).commit(date=LATER)
    partly = canon.run("publish", *first, "--remote", tmp_path / "absent.git")
    assert [each["result"] for each in partly.json["remotes"]] == ["ready", "failed"]
    second = Mirror(tmp_path / "second.git")
    assert places(canon.run("publish", *first, "--remote", second.path)) == [("a.md", 5)]

    canon.write({"public-kb.toml": 'retelling = true\nreopen = ["work/b.md"]\n'}).commit(date=LAST)
    assert places(canon.run("check", *mounted, "--since", "HEAD~1")) == [("work/b.md", 3)]


def test_what_the_owner_had_first_passes(real_model, canon, org, mirror):
    canon.write({**ON, "a.md": page(TRANSLATED), "b.md": page(HIRING)}).commit()
    org.write({"work/plans.md": page(BILLING, HIRING)}).commit(date=LATER)
    canon.write({"b.md": page(BULLETS)}).commit(date=LAST)
    result = canon.run("diff", "--root", f"org={org.path}", "--remote", mirror.path)
    assert (result.code, result.json["findings"]) == (0, [])


def test_an_import_may_be_retold_and_a_copy_is_reported_once(real_model, canon, org):
    org.write({"move.md": page(BILLING), "work/plans.md": page(HIRING)}).commit()
    mounted = ("--root", f"org={org.path}")
    canon.write(ON).commit()
    assert canon.run("import", "org:knowledge/move.md", "--write", *mounted).code == 0
    copy = HIRING.replace("sharply", "steeply")
    canon.write({"move.md": page(TRANSLATED), "b.md": page(copy)}).commit(date=LATER)
    found = canon.run("check", *mounted, "--since", "HEAD~1").json["findings"]
    errors = [(f["rule"], f["path"]) for f in found if f["severity"] == "error"]
    assert errors == [("org-copy", "knowledge/b.md")]


def test_a_quotation_too_short_for_org_copy_is_found(real_model, canon, org, mounted):
    quote, shared = HIRING.partition(". ")[0], INNOCENT.partition(". ")[0]
    org.write({"photos.md": page(shared, BILLING)}).commit()
    canon.write({"a.md": page(quote, shared, TRANSLATED[:60], BULLETS[:60])}).commit(date=LATER)
    result = canon.run("check", *mounted, "--since", "HEAD~1")
    assert (result.findings("org-copy"), places(result)) == ([], [("a.md", 3)])


def test_drafts_of_a_paragraph_do_not_hide_it_and_numbers_match_nothing(real_model, canon, org):
    months = ("января", "февраля", "апреля", "мая", "июня", "июля")
    drafts = {f"work/{n}.md": page(BILLING.replace("марта", m)) for n, m in enumerate(months)}
    rows = [" ".join(str(1000 + step * n) for n in range(20)) for step in (37, 91)]
    org.write({**drafts, "work/sales.md": page(rows[0])}).commit()
    canon.write(ON).commit().write({"a.md": page(TRANSLATED, rows[1])}).commit(date=LATER)
    result = canon.run("check", "--root", f"org={org.path}", "--since", "HEAD~1")
    assert places(result) == [("a.md", 3)]


def test_an_accepted_item_stays_accepted_when_its_list_grows(real_model, canon, mounted):
    canon.write({"a.md": page(f"- {TRANSLATED}")}).commit(date=LATER)
    assert canon.run("accept", "knowledge/a.md", "--reason", "Announced", *mounted).code == 0
    canon.commit(date=LATER).write({"a.md": page(f"- {TRANSLATED}\n- Buy milk.")}).commit(date=LAST)
    assert canon.run("check", *mounted, "--since", "HEAD~1").json["findings"] == []


def test_turning_it_off_is_reported(canon, mounted):
    canon.write({"public-kb.toml": "", "a.md": page(TRANSLATED)}).commit(date=LATER)
    result = canon.run("check", *mounted, "--since", "HEAD~1")
    assert "turns `retelling` off" in result.findings("not-compared")[0]["message"]


def test_an_accepted_name_is_not_stale_without_the_organisation(canon, org):
    org.write({"work/hosts.md": page("The ledger runs on pay-db.corp.internal now.")}).commit()
    canon.write({"a.md": page("I logged in to pay-db.corp.internal today.")}).commit(date=LATER)
    done = canon.run("accept", "knowledge/a.md", "--reason", "Known", "--root", f"org={org.path}")
    assert [finding["rule"] for finding in done.json["accepted"]] == ["org-term"]
    assert canon.run("check").findings("stale-accept") == []
    assert canon.write({"a.md": page("No host.")}).run("check").findings("stale-accept")


def test_only_changed_paragraphs_are_read_again(real_model, canon, org, mounted):
    canon.write({"a.md": page(INNOCENT)}).commit(date=LATER)
    assert canon.run("check", *mounted, "--since", "HEAD~1").code == 0
    real_model.clear()
    added = "Expenses above two hundred euros need a receipt and the approval of a team lead first."
    org.write({"work/plans.md": page(added, BILLING, HIRING)}).commit(date=LAST)
    assert canon.run("check", *mounted, "--since", "HEAD~1").code == 0
    assert real_model == [added]


def test_a_fingerprint_file_is_not_compared(real_model, canon, org, mounted, monkeypatch, tmp_path):
    monkeypatch.setenv("KBPUBLIC_KEY", "0123456789abcdef" * 4)
    file = tmp_path / "org.fingerprints"
    made = run("fingerprints", *mounted, "--out", file)
    assert made.code == 0, made.text
    canon.write({"a.md": page(TRANSLATED)}).commit(date=LATER)
    result = canon.run("check", "--root", f"org={file}", "--since", "HEAD~1")
    assert result.code == 0 and "Retellings" in result.findings("not-compared")[0]["message"]


def test_a_named_folder_must_hold_the_model(loaded, canon, mounted, tmp_path, monkeypatch):
    canon.write({"a.md": page(TRANSLATED)}).commit(date=LATER)
    monkeypatch.setenv(model.FOLDER_VARIABLE, str(tmp_path))
    for problem in ("has no config.json", "is damaged"):
        result = canon.run("check", *mounted, "--since", "HEAD~1")
        assert result.code == 2 and problem in result.text
        for name in model.FILES:
            (tmp_path / name).write_text("{")
    monkeypatch.delenv(model.FOLDER_VARIABLE)
    folder = model.download().as_posix()
    canon.write({"public-kb.toml": f"retelling = true\nretelling_model = '{folder}'\n"})
    monkeypatch.delattr(model, "download")
    assert places(canon.commit(date=LAST).run("check", *mounted, "--since", "HEAD~2"))


def test_without_the_extra_the_three_commands_stop(canon, mounted, mirror, monkeypatch):
    monkeypatch.setattr(model, "has_extra", lambda: False)
    remote = ("--remote", mirror.path)
    for command in (("check", "--since", "HEAD"), ("diff", *remote), ("publish", *remote)):
        result = canon.run(*command, *mounted)
        assert result.code == 2 and '".[retelling]"' in result.text


def test_the_hook_and_a_cut_load_none_of_it(canon, mounted):
    canon.write({"a.md": page(TRANSLATED)}).git("add", "-A")
    script = (
        "import sys, kbpublic\n"
        "session = kbpublic.Session(sys.argv[1], roots={'org': sys.argv[2]})\n"
        "assert session.review().approved and session.review_change()[1].read\n"
        "print([name for name in sys.modules if 'retold' in name or name == 'tokenizers'])"
    )
    result = spawn(sys.executable, "-c", script, canon.path, mounted[1].removeprefix("org="))
    assert result.out == "[]\n", result.text


def test_a_page_is_divided_into_paragraphs_lists_and_rows():
    text = page(
        f"**{HIRING}**", BULLETS, f"|a|\n|-|\n|{INNOCENT}|", f"```\n{BILLING}\n```", "Short."
    )
    found = paragraphs(text)
    assert [each.lines for each in found] == [range(2, 3), range(4, 7), range(10, 11)]
    assert found[0].text == HIRING
    long = paragraphs(" ".join([HIRING] * 8))
    assert len(long) == 3 and " ".join(each.text for each in long) == " ".join([HIRING] * 8)
