"""What earlier runs left in the cache, or in a session's memory, never changes a verdict."""

import os

from kbpublic import Session
from kbpublic.base.cache import cache_folder
from random_edits import settle
from support import Canon, prose, tree

TEXT = prose("warm", 60)
PAGE = f"# Page\n\n{TEXT}\n"


def test_an_organisation_misplaces_its_ignore_file(canon, org):
    for each in (canon, org):
        settle(each.write({"page.md": "[Data](data.csv)\n", "data.csv": TEXT}))
    canon.cut(f"--root=org={org.path}")
    org.write({"/public-kb.ignore": "data.csv\n"})
    assert "withholds nothing" in canon.cut(f"--root=org={org.path}", code=2).err


def test_a_fetch_deepens_an_organisations_clone(canon, org, tmp_path):
    org.write({"public-kb.ignore": "old.md\n", "old.md": PAGE}).commit()
    org.git("mv", "knowledge/old.md", "knowledge/page.md")
    org.commit().git("clone", "-q", "--depth=1", org.path.as_uri(), tmp_path / "clone")
    settle(clone := Canon(tmp_path / "clone"))
    canon.write({"page.md": PAGE}).cut(f"--root=org={clone.path}")
    clone.git("fetch", "-q", "--deepen=1")
    assert canon.cut(f"--root=org={clone.path}", code=1).findings("org-copy")


def test_a_doubt_is_accepted_and_withdrawn(canon):
    asks = "---\npublish: true\n---\n"
    doubted = f"{asks}# Doubted\n\nCONFIDENTIAL\n\n{TEXT}\n\n<!-- public-cut -->\n"
    pages = {"doubted.md": doubted, "page.md": asks + PAGE}
    settle(canon.write({"public-kb.toml": 'publish = "opt-in"\n', **pages}))
    copies = canon.cut().findings("private-copy")
    assert canon.run("accept", "knowledge/doubted.md", "--reason", "It is not.").code == 0
    assert copies and not canon.cut().findings("private-copy")
    canon.file("public-kb.accepted").unlink()
    assert canon.cut().findings("private-copy") == copies


def test_a_groups_page_is_private_after_a_cut_for_the_group(canon):
    groups = f"---\ncontour: group\n---\n{PAGE}\n<!-- public-cut -->\n"
    settle(canon.write({"groups.md": groups, "page.md": PAGE}))
    assert not canon.cut("--audience", "group").findings("private-copy")
    (copy,) = canon.cut().findings("private-copy")
    assert "That text is private" in copy["message"]


def test_two_folders_change_places(canon):
    one, two = canon.file("one/page.md"), canon.file("two/page.md")
    canon.write({"one/page.md": "An open page..\n", "two/page.md": "DO NOT PUBLISH\n"})
    for file in (one, two):  # Nearly always within one tick of the clock, as a checkout is.
        os.utime(file, (0, 0))
    session = Session(canon.path)
    assert "knowledge/one/page.md" in session.review().approved.files
    aside = one.parent.rename(canon.file("aside"))
    two.parent.rename(one.parent)
    aside.rename(two.parent)
    assert "knowledge/one/page.md" not in session.review().approved.files


def test_a_secret_that_looks_like_a_name_stays_out_of_the_cache(canon, org, monkeypatch):
    monkeypatch.setenv("KBPUBLIC_CACHE_DIR", str(canon.path.with_name("cache")))
    secret = "R8d2kQ7mZx4Lp9Vt3Wn6Yb1Hc5Jf0Gs2Ae7U"
    canon.write({"page.md": f"token: ghp_{secret}\n"})
    assert canon.build(f"--root=org={org.path}", code=1).findings("secret")
    assert secret.encode() not in b"".join(tree(cache_folder("results")).values())
