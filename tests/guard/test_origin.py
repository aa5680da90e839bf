"""Who had a text first decides, alike in the hook, a build and `publish`."""

from itertools import count

import pytest
from identify.vendor.licenses import LICENSES

from guarding import PLAN, built, errors, staged
from mirrors import Mirror
from support import Canon, prose, run, spawn

GUIDE = f"# Guide\n\n{prose('guide', 120)}\n"
ESSAY = f"# Essay\n\n{prose('essay', 90)}\n"
HOT = f"# Now\n\n{prose('hot', 60)}\n"
COPY = {"org-copy"}


class World:
    """The owner's canon, and an organisation's that was seeded from its slice a day later."""

    def __init__(self, canon, org, sealed=False):
        self.canon, self.org, self._days = canon, org, count(1)
        self._sealed, self._recorded = sealed, None
        hot = f"{HOT}<!-- public-cut -->\nPrivate.\n"
        self.commit(canon, {"guide.md": GUIDE, "/agent-notes.md": hot})
        self.commit(org, {"guide.md": GUIDE, "/agent-notes.md": HOT})

    @property
    def mount(self):
        """The organisation's clone, or a fingerprint file of its last commit."""
        clone, file = ("--root", f"org={self.org.path}"), self.org.path.with_name("org.prints")
        if self._sealed and self._recorded != (head := self.org.git("rev-parse", "HEAD")):
            assert run("fingerprints", *clone, "--out", file).code == 0
            self._recorded = head
        return ("--root", f"org={file}") if self._sealed else clone

    def tomorrow(self):
        return f"2026-03-{next(self._days):02}T12:00:00Z"

    def commit(self, root, files=None):
        return root.write(files or {}).commit(date=self.tomorrow())

    def git(self, root, *args, code=0):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.tomorrow())
        assert spawn("git", *args, cwd=root.path, env=dates).code == code

    def verdict(self):
        """Of the hook on what is uncommitted, which a build before and after must share."""
        in_hook = staged(self.canon, *self.mount)
        assert built(self.canon, *self.mount) == in_hook
        self.commit(self.canon)
        assert errors(self.canon.run("check", "--since", "HEAD~", *self.mount)) == in_hook
        assert built(self.canon, *self.mount) == in_hook
        return in_hook


@pytest.fixture(params=["clone", "fingerprints"])
def world(canon, org, request, monkeypatch):
    monkeypatch.setenv("KBPUBLIC_KEY", prose("key", 8))
    return World(canon, org, sealed=request.param == "fingerprints")


@pytest.mark.parametrize("path", ["news.md", "guide.md"])
def test_the_same_path_does_not_make_it_ours(world, path):
    page = {path: f"{GUIDE if path == 'guide.md' else ''}\n{PLAN}\n"}
    world.commit(world.org, page)
    world.canon.write(page)
    assert world.verdict() == COPY
    world.canon.git("mv", f"knowledge/{path}", "knowledge/moved.md")
    assert world.verdict() == COPY


@pytest.mark.parametrize("how", ["cherry-pick", "merge", "merge of a merged branch"])
def test_a_page_that_git_brought_is_the_organisations(world, tmp_path, how):
    canon, org = world.canon, world.org
    canon.git("fetch", "-q", org.path, "main")
    world.git(
        canon, "merge", "--allow-unrelated-histories", "-s", "ours", "-m", "Join", "FETCH_HEAD"
    )
    assert not built(canon, *world.mount)
    org.git("checkout", "-qb", "topic")
    world.commit(org, {"news.md": PLAN}).git("checkout", "-q", "main")
    world.git(org, "merge", "--no-ff" if "branch" in how else "--ff-only", "-m", "Take", "topic")
    canon.git("fetch", "-q", org.path, "main")
    canon.git(how.split()[0], "FETCH_HEAD", env={"GIT_COMMITTER_DATE": world.tomorrow()})
    assert built(canon, *world.mount) == COPY
    mirror = Mirror(tmp_path / "mirror.git")
    assert errors(canon.run("publish", "--remote", mirror.path, "--push", *world.mount)) == COPY


@pytest.mark.parametrize(("folder", "verdict"), [("work", COPY), ("pages", set())])
def test_three_files_make_boilerplate_only_if_they_are_public(world, folder, verdict):
    world.commit(world.org, {f"{folder}/{n}.md": f"{PLAN}\n\n{prose(n, 90)}" for n in "abc"})
    world.canon.write({"a.md": f"{PLAN}\n\n{ESSAY}"})
    assert world.verdict() == verdict


@pytest.mark.parametrize(
    "line", ["* # all", "**", "*.md  # all", "knowledge/", "knowledge/**/*.md"]
)
def test_a_line_for_everything_reviews_nothing(world, line):
    world.commit(world.org, {"plan.md": PLAN})
    world.canon.write({"a.md": PLAN, "work/local/group-kb.import": f"{line}\n"})
    assert staged(world.canon, *world.mount) == built(world.canon, *world.mount) == COPY
    world.canon.write({"work/local/group-kb.import": "a.md\n"})
    assert not staged(world.canon, *world.mount)


def test_the_owner_edits_the_seeded_hot_file(world):
    file = world.canon.file("/agent-notes.md")
    file.write_bytes(file.read_bytes().replace(b"Now", b"Today"))
    assert not world.verdict()


def test_a_teammate_moves_seeded_pages(world):
    links = "".join(
        f"Read the long note [loan-{n}.md](personal/loan-{n}.md) now.\n" for n in range(9)
    )
    world.commit(world.canon, {"links.md": links})
    world.canon.cut()
    world.commit(world.org, {"links.md": world.canon.slice()["links.md"]})
    world.org.file("work").mkdir()
    world.org.git("mv", "knowledge/guide.md", "knowledge/links.md", "knowledge/work/")
    world.commit(world.org)
    assert not built(world.canon, *world.mount)


def test_an_essay_that_was_given_stays_the_owners(world):
    canon = world.canon
    canon.git("branch", "side")
    world.commit(canon, {"essay.md": ESSAY, "index-page.md": "# Ours\n"})
    world.commit(world.org, {"work/given.md": ESSAY})
    assert not built(canon, *world.mount)
    canon.file("essay.md").unlink()
    world.commit(canon).write({"restored.md": ESSAY})
    assert not world.verdict()
    canon.git("checkout", "-q", "side")
    world.commit(canon, {"index-page.md": "# Theirs\n"})
    world.git(canon, "merge", "main", code=1)
    canon.write({"index-page.md": "# Both\n"})
    assert not world.verdict()


@pytest.mark.parametrize(
    "kept", [{"personal/essay.md": ESSAY}, {"essay.md": f"<!-- public-cut -->\n{ESSAY}"}]
)
def test_text_that_was_first_private_here_is_not_ours_to_publish(world, kept):
    world.commit(world.canon, kept)
    world.commit(world.org, {"work/given.md": ESSAY})
    world.canon.write({"essay.md": ESSAY})
    assert "org-copy" in built(world.canon, *world.mount)


@pytest.mark.parametrize("opening", [{"public-kb.ignore": ""}, {"essay.md": ESSAY}])
def test_text_is_ours_from_the_commit_that_lets_it_ship(world, opening):
    closed = {"public-kb.ignore": "essay.md\n", "essay.md": ESSAY}
    world.commit(
        world.canon,
        {"essay.md": f"<!-- public-cut -->\n{ESSAY}"} if "essay.md" in opening else closed,
    )
    world.commit(world.canon, opening)
    world.commit(world.org, {"work/given.md": ESSAY})
    assert not built(world.canon, *world.mount)


def test_an_amendment_does_not_backdate_a_paste(world):
    world.commit(world.canon, {"a.md": "# A\n"})
    world.commit(world.org, {"work/plan.md": PLAN})
    world.canon.write({"a.md": PLAN})
    world.git(world.canon, "commit", "-qa", "--amend", "--no-edit")
    assert built(world.canon, *world.mount) == COPY


def test_starter_text_licences_and_public_templates_are_nobodys(world, tmp_path):
    assert run("init", tmp_path / "fresh").code == 0
    common = {
        "welcome.md": (tmp_path / "fresh/knowledge/welcome.md").read_bytes(),
        "/scripts/kb-public-root/LICENSE": dict(LICENSES)["MIT"].replace("[fullname]", "A team"),
    }
    world.commit(world.org, {**common, "templates/card.md": ESSAY, "work/templates/x.md": PLAN})
    world.canon.write({**common, "card.md": f"{ESSAY}\nFilled in.\n"})
    assert not world.verdict()
    world.canon.write({"other.md": PLAN})
    assert world.verdict() == COPY


def test_where_history_cannot_tell_the_path_decides(world, tmp_path):
    world.commit(world.org, {"news.md": PLAN})
    began = world.commit(Canon(tmp_path / "late"), {"news.md": PLAN})
    assert not built(began, *world.mount)
    assert built(world.commit(began, {"b.md": PLAN}), *world.mount) == COPY
    world.commit(world.canon, {"news.md": PLAN})
    world.canon.git("clone", "-q", "--depth=1", world.canon.path.as_uri(), tmp_path / "shallow")
    found = run("check", "--canon", tmp_path / "shallow", "--json", *world.mount)
    assert [finding["path"] for finding in found.findings("org-copy")] == ["agent-notes.md"]


def test_a_message_offers_only_ways_out_that_work(world):
    world.commit(world.org, {"work/plan.md": PLAN})
    world.canon.write({"/agent-notes.md": f"{PLAN}\n<!-- public-cut -->\n", "a.md": PLAN})
    found = world.canon.run("check", *world.mount).findings("org-copy")
    offers_import = {f["path"]: "kbpublic import" in f["message"] for f in found}
    assert offers_import == {"agent-notes.md": False, "knowledge/a.md": True}
    assert world.canon.run("accept", "--all", "--reason", "Cleared", *world.mount).code == 0
    assert not world.verdict()


def test_a_teammates_branch_is_the_organisations_before_and_after_its_merge(world):
    canon, org = world.canon, world.org
    join = ("merge", "--allow-unrelated-histories", "-m", "Take", "FETCH_HEAD")
    canon.git("fetch", "-q", org.path, "main")
    world.git(canon, *join, "-s", "ours")
    org.git("checkout", "-qb", "topic")
    world.commit(org, {"news.md": PLAN}).git("checkout", "-q", "main")
    canon.git("fetch", "-q", org.path, "topic")
    world.git(canon, *join)
    assert built(canon, "--root", f"org={org.path}") == built(canon, *world.mount) == COPY
    world.git(org, "merge", "--no-ff", "-m", "Take", "topic")
    assert built(canon, *world.mount) == COPY


def test_the_owners_branch_stays_his_when_the_organisation_merges_it(canon, org):
    world = World(canon, org)
    canon.git("checkout", "-qb", "topic")
    world.commit(canon, {"essay.md": ESSAY}).git("checkout", "-q", "main")
    world.git(canon, "merge", "--no-ff", "-m", "Take", "topic")
    org.git("fetch", "-q", canon.path, "main:owner")
    assert not built(canon, *world.mount)
    world.git(org, "merge", "--allow-unrelated-histories", "-Xours", "-m", "Take", "owner")
    assert not built(canon, *world.mount)
