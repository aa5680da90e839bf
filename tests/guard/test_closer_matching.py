"""Copies that runs of five words miss, the organisation's names, and other withheld text."""

import hashlib
import random

import pytest

from support import prose, run


def every(nth, text, change="иначе"):
    words = text.split()
    return " ".join(change.format(w) if n % nth == nth - 1 else w for n, w in enumerate(words))


def unspaced(seed, letters, count):
    return "".join(random.Random(seed).choices(letters, k=count))


def found(canon, root, rule, *args):
    findings = canon.run("check", "--root", f"org={root}", *args).findings(rule)
    return {f["path"].removeprefix("knowledge/"): f["severity"] for f in findings}


HAN = [chr(0x4E00 + n) for n in range(900)]
CHINESE = unspaced(1, HAN, 90)
JAPANESE = unspaced(2, [f"{char}{kana}" for char in HAN[:99] for kana in ("は", "から", "")], 60)
THAI = unspaced(3, [f"{a}{mark}{b}" for a in "กขคงจดต" for mark in "ัิีุู" for b in "นมยว"], 70)
URLS = [f"- https://wiki.acme.example/{name}" for name in ("hr", "pay", "ops", "law", "sales")]
HOSTS = ["db1.corp", "10.1.2.3", "mq.prod.internal", "10.1.9.9"]
CAPITALS = ["DC1.ACME.LOCAL", "SQL-02.acme.local", "fs.ACME.LAN", "HTTPS://VPN.ACME.EXAMPLE/IN"]
CODE = "\n".join(f"cp build/{name}/out.bin /srv/{name}/ --force" for name in "abcd")
TEXT = {name: prose(name, 40) for name in ("replaced", "dropped", "added", "between", "readme")}


@pytest.fixture
def sealed(org, tmp_path, monkeypatch):
    def write():
        monkeypatch.setenv("KBPUBLIC_KEY", prose("key", 8))
        assert run("fingerprints", "--root", f"org={org.path}", "--out", tmp_path / "f").code == 0
        return tmp_path / "f"

    return write


def test_closer_copies_block_and_can_be_accepted(canon, org, sealed):
    theirs = [*list(TEXT.values())[:4], CHINESE, JAPANESE, THAI, *URLS, *HOSTS, prose("rest", 300)]
    org.write({"work/hosts.md": "\n".join([*CAPITALS, prose("hosts", 99)])})
    org.write({"work/a.md": "\n\n".join(theirs), "/README.md": TEXT["readme"], "/bin/go.sh": CODE})
    org.commit()
    words = every(5, TEXT["between"]).split()
    copies = {
        "replaced.md": every(3, TEXT["replaced"]),
        "dropped.md": every(3, TEXT["dropped"], ""),
        "added.md": every(3, TEXT["added"], "{} иначе"),
        "between.md": " ".join(
            [*words[:14], prose(1, 20), *words[14:27], prose(2, 9), *words[27:]]
        ),
        "readme.md": every(4, TEXT["readme"]),
        "zh.md": f"我{CHINESE[5:40]}们{CHINESE[42:80]}",
        "ja.md": JAPANESE[7:-7],
        "th.md": THAI[9:-9],
        "urls.md": "\n".join(reversed(URLS)),
        "hosts.md": "\n".join(f"- {prose(host, 3)}: `{host}`" for host in HOSTS),
        "capitals.md": "\n".join(f"- {prose(host, 3)}: {host}" for host in CAPITALS),
        "raised.md": "\n".join(f"- {prose(host, 2)}: {host.upper()}" for host in HOSTS),
        "code.md": f"```sh\n{CODE}\n```\n",
    }
    innocent = {
        "quote.md": " ".join([prose(3, 40), *TEXT["replaced"].split()[:19]]),
        "shuffled.md": " ".join(sorted(TEXT["dropped"].split())),
        "links.md": "\n".join(URLS[:2]),
    }
    canon.commit().write(copies | innocent).git("add", "-A")
    blocked = dict.fromkeys(copies, "error")
    assert found(canon, org.path, "org-copy", "--staged") == blocked
    assert found(canon, sealed(), "org-copy") == blocked
    assert canon.run("accept", "--all", "--reason", "Ok", "--root", f"org={org.path}").code == 0
    more = "".join(f"\n{url}/more" for url in URLS)
    org.write({"work/b.md": more})
    canon.write({"code.md": f"Mine.\n\n{copies['code.md']}", "urls.md": copies["urls.md"] + more})
    assert found(canon, org.path, "org-copy") == {"urls.md": "error"}


def test_history_tells_whose_edited_text_it_is(canon, org):
    def commit(repository, day, files):
        repository.write(files).commit(date=f"2026-04-0{day}T12:00:00Z")

    mine, theirs = prose("mine", 60), prose("theirs", 60)
    commit(canon, 1, {"start.md": "Start."})
    commit(org, 2, {"/docs/plan.md": theirs})
    commit(canon, 3, {"old.md": f"{mine}\n\n{CODE}\n\nOPS-77"})
    commit(org, 4, {"work/taken.md": f"{every(5, mine, 'тоже')}\n\n{CODE}\n\nOPS-77"})
    new = {"a.md": f"{every(4, mine)}\n\n{CODE}\n\nOPS-77", "b.md": every(4, theirs)}
    commit(canon, 5, {"old.md": "Moved.", **new})
    result = canon.run("check", "--root", f"org={org.path}")
    assert [(f["rule"], f["path"]) for f in result.json["findings"]] == [
        ("org-copy", "knowledge/b.md")
    ]


def test_an_entry_from_before_chinese_was_parted_still_holds(canon, org):
    def digest(words):
        return hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]

    clauses = [unspaced(seed, HAN, 6) for seed in range(30)]
    org.write({"work/a.md": "。".join(clauses)})
    entry = f'path = "knowledge/a.md"\nhash = "30-{digest(clauses[:5])[:4]}-{digest(clauses)}"'
    accepted = f'version = 1\n[[accepted]]\nrule = "org-copy"\nreason = "Ok"\n{entry}\n'
    canon.write({"a.md": f"Mine.\n\n{'。'.join(clauses)}", "public-kb.accepted": accepted})
    assert canon.run("check", "--root", f"org={org.path}").json["findings"] == []


def test_names_from_unpublished_text_warn_when_new(canon, org, sealed):
    names = ["db7.acme.internal", "PAY-4821", "LedgerReconciler", "orion_ledger", "Falcon", "Сокол"]
    names += ["DC1.ACME.LOCAL", "SQL-PROD-02"]
    common = "OLD-12, OPEN-12, github.com, ASP.NET, System.IO, Acme.Internal, AES-256-GCM"
    secret = f"{', '.join(names[:4] + names[6:])}. Project Falcon, проект «Сокол». {common}"
    org.write({"work/a.md": secret, "open.md": "OPEN-12"}).commit()
    canon.write({"old.md": "OLD-12"}).commit()
    pages = {f"{n}.md": f"# A\n\n{name} is late.\n" for n, name in enumerate(names)}
    canon.write({**pages, "fine.md": " or ".join(["MINE-12", *common.split()])}).git("add", "-A")
    for root in (org.path, sealed()):
        result = canon.run("check", "--staged", "--root", f"org={root}")
        assert result.code == 0
        warned = [(f["line"], f["message"].split("`")[1]) for f in result.findings("org-term")]
        assert warned == [(3, name) for name in names]
    assert canon.run("accept", "0.md", "--reason", "Ok", "--root", f"org={org.path}").code == 0
    assert found(canon, org.path, "org-term").keys() & pages == pages.keys() - {"0.md"}


def test_other_withheld_text_only_warns(canon, org):
    work, draft, public, diary = (prose(name, 40) for name in ("work", "draft", "public", "diary"))
    withheld = {"work/a.md": f"{work}\n\n{public}", "ideas/b.md": draft, "personal/c.md": diary}
    canon.write({**withheld, "/.gitignore": "ideas/\n", "old.md": public}).commit()
    canon.write({"a.md": work, "b.md": draft, "c.md": diary, "d.md": public}).git("add", "-A")
    expected = {"a.md": "warning", "b.md": "warning", "c.md": "error"}
    assert found(canon, org.path, "private-copy", "--staged") == expected
