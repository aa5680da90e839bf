"""Addresses that pages ask for, and those that a rename leaves."""

import json
import posixpath
import re
from urllib.parse import unquote

from mirrors import Mirror, publish, stops
from site_checks import dead_links
from support import Canon, prose, run, tree


def redirects(site):
    """Where each redirect leads, from the site's top."""
    found = {}
    for name, content in tree(site).items():
        if name.endswith(".html") and (to := re.search(r'0; url=([^"]*)', content.decode())):
            place = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(to[1])))
            found[name.removesuffix("index.html")] = to[1] if "://" in to[1] else place
    return found


def page(seed, front=""):
    return (f"---\n{front}\n---\n" if front else "") + f"# Page\n\n{prose(seed, 60)}\n"


def move(canon, old, new):
    canon.file(new).parent.mkdir(exist_ok=True)
    canon.file(old).rename(canon.file(new))


def old_names(manifest):
    return {
        path: each["formerly"] for path, each in manifest["files"].items() if "formerly" in each
    }


def test_front_matter_names_addresses_but_takes_none_that_is_unsafe_or_in_use(tmp_path):
    hostile = [
        "/../../out",
        "//host/x",
        "javascript:alert(1)",
        "/assets/kbpublic/page.js",
        "/%2e%2e/x",
    ]
    hostile += ["/knowledge/b/", "/404.html", "/a\\..\\b", "/con", "/" + "x" * 300, "/.git/config"]
    files = {
        "a.md": page(1, "aliases: [/old/a/, 'Why: a name', ../up]\nredirect_from: /2019/a.html"),
        "b.md": page(2, f"redirect_from: {json.dumps(hostile)}") + "\n[c](c.md)\n",
        "c.md": page(3, "permalink: /about/\nredirect_from: [/x.html, /x.html/y]"),
        "d.md": page(4, "permalink: /knowledge/A"),
    }
    canon = Canon(tmp_path / "kb", files)
    result, site = canon.build(), canon.out / "site"
    assert redirects(site) == {
        "old/a/": "knowledge/a",
        "up/": "knowledge/a",
        "2019/a.html": "knowledge/a",
        "knowledge/c/": "about",
        "x.html": "about",
    }
    assert 'href="../../about/"' in (site / "knowledge/b/index.html").read_text(encoding="utf-8")
    assert [each["path"] for each in result.findings("url-clash")] == ["knowledge/d.md"]
    assert {each["path"] for each in result.findings("address")} == {"knowledge/b.md"}
    assert not dead_links(site)


def test_only_a_name_that_was_public_leaves_a_redirect(tmp_path):
    private = {
        "personal/hush-zone.md": "",
        "hush-ignored.md": "",
        "hush-gitignored.md": "",
        "hush-flag.md": "draft: true",
        "hush-flag.en.md": "",
        "hush-denied-acme.md": "",
        "hush-opted-out.md": "",
        "hush-ignored-later.md": "",
    }
    canon = Canon(tmp_path / "kb", {name: page(name, front) for name, front in private.items()})
    canon.write({"first.md": page(1), "hush-deleted.md": page(2), "loose.md": page(3)})
    canon.write({"home.md": "[one](first.md#page), [two](nowhere/loose2.md), [3](x/twin.md)\n"})
    canon.write({"twin.md": page(4), "work/twin.md": page(5), "unseen.md": page(6)})
    canon.write({"public-kb.ignore": "hush-ignored.md\n", "/.gitignore": "hush-git*\n"})
    canon.git("add", "-f", ".")
    canon.commit()
    for number, name in enumerate(private):
        canon.file(name).unlink()
        canon.write({f"n{number}.md": page(name, "redirect_from: false" * ("opted" in name))})
    move(canon, "first.md", "second.md")
    canon.file("hush-deleted.md").unlink()
    canon.write({"public-kb.ignore": "", "/.gitignore": "*-later.md\n"})
    canon.write({"public-kb.toml": 'deny_terms = ["acme"]'}).commit()
    move(canon, "second.md", "sub/third.md")
    canon.commit()
    move(canon, "loose.md", "loose2.md")

    for _ in ("cold", "cached"):
        result = canon.build()
        assert redirects(canon.out / "site") == {
            "knowledge/first/": "knowledge/sub/third",
            "knowledge/second/": "knowledge/sub/third",
            "knowledge/loose/": "knowledge/loose2",
        }
    assert b"hush" not in canon.public_bytes()
    assert canon.slice()["home.md"] == b"[one](sub/third.md#page), two, 3\n"
    hints = ["may be" in (said := f["message"]) and said for f in result.findings("broken-link")]
    assert [hint.split()[-2] for hint in hints if hint] == ["knowledge/loose2.md"]


def test_a_name_from_before_opting_in_stays_private(tmp_path):
    canon = Canon(tmp_path / "kb", {"hush.md": page(1), "a.md": page(2, "publish: true")}).commit()
    move(canon, "hush.md", "b.md")
    move(canon, "a.md", "c.md")
    canon.commit().write({"public-kb.toml": 'publish = "opt-in"', "b.md": page(1, "publish: true")})
    canon.cut()
    assert old_names(canon.manifest()) == {"knowledge/c.md": ["knowledge/a.md"]}


def test_a_mirror_redirects_only_what_it_showed_until_that_is_retracted(tmp_path):
    canon, mirror = Canon(tmp_path / "kb", {"a.md": page(1)}).commit(), Mirror(tmp_path / "m.git")
    publish(canon, mirror)
    for old, new in (("a.md", "between.md"), ("between.md", "b.md")):
        move(canon, old, new)
        canon.commit()
    publish(canon, mirror)
    assert run("site", mirror.clone().path, "--out", tmp_path / "out").code == 0
    assert redirects(tmp_path / "out/site") == {"knowledge/a/": "knowledge/b"}

    assert canon.run("retract", "a.md", "--remote", mirror.path, "--push").code == 0
    canon.write({"b.md": page(1) + "\nMore.\n"}).commit()
    publish(canon, mirror)
    assert b"More." in mirror.files()["knowledge/b.md"]
    assert b"knowledge/a.md" not in mirror.files()["kb-public.json"]


def test_another_roots_name_counts_only_from_when_that_root_was_published(tmp_path):
    canon = Canon(tmp_path / "kb", {"own.md": page(1)}).commit(date="2026-01-01T12:00:00Z")
    org = Canon(tmp_path / "org", {"hush.md": page(2)}).commit(date="2026-01-01T12:00:00Z")
    move(org, "hush.md", "a.md")
    org.commit(date="2026-01-02T12:00:00Z")
    canon.write({"public-kb.toml": 'publish_roots = ["org"]'}).commit(date="2026-01-03T12:00:00Z")
    move(org, "a.md", "b.md")
    org.commit(date="2026-01-04T12:00:00Z")
    canon.cut("--root", f"org={org.path}")
    assert old_names(canon.manifest()) == {"knowledge/b.md": ["knowledge/a.md"]}


def test_retract_takes_translations_and_every_kind_of_old_address(tmp_path):
    maps = "{hush-map.md: index.md, to-hush.md: knowledge/hush.md, map.md: index.md}"
    files = {
        "/mkdocs.yml": f"site_name: N\nplugins:\n  - redirects: {{redirect_maps: {maps}}}\n",
        "/docs/index.md": page(1, "aliases: ['/hush-1/', /one/, /knowledge/hush/]"),
        "public-kb.toml": 'mkdocs = "mkdocs.yml"',
        "b.md": page(2, "title: B\nredirect_from:\n  - /two/\n  - /hush-2.html\naliases: /hush-3"),
        "hush.md": page(3, "aliases: [/hush-4/]"),
        "hush-5.md": page(4, "permalink: /hush-link/"),
    }
    files |= {name: page(name) for name in ("hush.en.md", "de/hush.md", "b.en.md")}
    canon, mirror = Canon(tmp_path / "kb", files).commit(), Mirror(tmp_path / "m.git")
    publish(canon, mirror)
    typed = ["hush.md", "/hush-1/", "hush-2.html", "/hush-3/", "hush-map.md", "/hush-link/"]
    for expected in ("published", "unchanged"):
        done = canon.run("retract", *typed, "b.en.md", "--remote", mirror.path, "--push")
        assert done.json["remotes"][0]["result"] == expected, done.text
    assert run("site", mirror.clone().path, "--out", tmp_path / "out").code == 0
    assert set(redirects(tmp_path / "out/site")) == {"one/", "two/", "map/"}
    assert "hush" not in str(mirror.files())

    for name in ("hush.md", "hush-5.md", "hush.en.md", "de/hush.md", "b.en.md"):
        canon.file(name).unlink()
    canon.write({"/docs/index.md": page(1, "aliases: [/one/]")}).commit()
    assert stops(publish(canon, mirror, code=1)) == {"revived": ["knowledge/b.md"]}
    publish(canon.write({"b.md": page(2, "redirect_from:\n  - /two/")}).commit(), mirror)
    assert "hush" not in str(mirror.files())


def test_a_name_from_before_the_workflow_was_never_deployed(tmp_path):
    canon = Canon(tmp_path / "kb", {"hush.md": page(1)}).commit()
    move(canon, "hush.md", "a.md")
    run("init", canon.commit().path)
    move(canon.commit(), "a.md", "b.md")
    canon.commit().cut()
    assert old_names(canon.manifest()) == {"knowledge/b.md": ["knowledge/a.md"]}
