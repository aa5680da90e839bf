"""Pages that refer to each other, and seeded changes to a canon of them."""

import os

from support import prose

NAMES = ("adr/001-one.md", "adr/002-two.md", "a/README.md", "a/three.md", "b/four.md", "five.md")
_LONG_AGO = 1_700_000_000


def page(chance):
    other = chance.choice(NAMES)
    return (
        f"# {prose(chance.random(), 2)}\n\nStatus: {chance.choice(['Accepted', 'Proposed'])}\n"
        f"Supersedes: ADR {chance.randint(1, 2)}\nTags: #{chance.choice('xyz')}tag\n\n"
        f"{prose(chance.random(), 30)} [next](/knowledge/{other}) `{chance.choice(NAMES)}`\n\n"
        f"## Part {chance.randint(1, 9)}\n\n[data](/knowledge/data.csv)\n"
    )


def changes(chance, canon, org):
    """Makes one of each kind, in a random order, and yields after each. `org` is the root `org`."""
    settings = {}

    def name():
        return chance.choice([name for name in NAMES if canon.file(name).exists()])

    def wrap(before, after, file=None):
        file = file or canon.file(name())
        file.write_bytes(before.encode() + file.read_bytes() + after.encode())

    def setting(key, value):
        settings[key] = value
        canon.write({"public-kb.toml": "".join(f"{k} = {v}\n" for k, v in settings.items())})

    def paste():
        paragraph = f"\n{prose(chance.random(), 60)}\n"
        org.write({"rules.md": f"# Rules\n{paragraph}"}).commit(date="2026-01-01T12:00:00Z")
        setting("publish_roots", '["org"]')
        canon.write({"pasted.md": f"# Pasted\n{paragraph}"})
        yield "a paragraph is pasted from the organisation"
        wrap("DO NOT PUBLISH\n", "", org.file("rules.md"))
        yield "the organisation withholds it"
        canon.file("pasted.md").unlink()
        yield "its copy is removed"

    def deny():
        setting("deny_terms", '["Supersedes"]')
        yield "a term is denied"
        setting("deny_terms", "[]")
        setting("site.language", '"en"')
        yield "the settings change"

    def seed():
        text = f"# Seeded\n\n{prose(chance.random(), 60)}\n"
        for each in (canon, org):
            each.write({"seeded.md": text})
        yield "both canons have a page"
        org.write({"public-kb.ignore": "seeded.md\n"})
        yield "the organisation ignores its own"
        canon.file("seeded.md").unlink()

    def back_up():
        paragraph = f"\n{prose(chance.random(), 60)}\n"
        canon.write({"lifted.md": "# Lifted\n"})
        yield "a page is begun"
        org.write({"minutes.md~": f"# Minutes\n{paragraph}"})
        canon.write({"lifted.md": f"# Lifted\n{paragraph}"})
        yield "it gets a paragraph from an editor's backup in the organisation's root"
        org.file("minutes.md~").unlink()

    def keep_private():
        paragraph = prose(chance.random(), 60)
        canon.write({"told.md": f"# Told\n\nSee plans-for-may.md.\n\n{paragraph}\n"})
        yield "a page names no file yet"
        canon.write({"personal/plans-for-may.md": f"# Plans\n\n{paragraph}\n"})
        yield "a private page takes that name and that text"

    def move_targets():
        links = "[why](target.md#launch) [more](plans) [old](withheld/0007-oven.md)"
        marker, heading = "<!-- public-cut -->\n", "## Launch\n\n"
        canon.write({"linking.md": f"# Linking\n\n{links}\n", "target.md": heading + marker})
        canon.write({"plans.md": "# Plans\n", "withheld/0007-oven.md": "DO NOT PUBLISH\n"})
        yield "a page links to a heading, a short name and a withheld page"
        canon.write({"target.md": f"# Target\n\n{marker}\n{heading}"})
        record = "DO NOT PUBLISH\n\n# ADR 7: Oven\n\nStatus: Accepted\n"
        canon.write({"withheld/0007-oven.md": record})
        yield "the heading moves below the marker, and the withheld page becomes a record"
        canon.write({"plans.md": "DO NOT PUBLISH\n"})
        yield "the page with the short name is withheld"

    kinds = {
        "a paragraph is added": lambda: wrap("", f"\n{prose(chance.random(), 9)}\n"),
        "a link is added": lambda: wrap("", f"\n[see](/knowledge/{name()})\n"),
        "a page is rewritten": lambda: canon.write({name(): page(chance)}),
        "a page turns private": lambda: wrap("DO NOT PUBLISH\n", ""),
        "a page gets a marker": lambda: wrap("# Short\n\n<!-- public-cut -->\n", ""),
        "a page is renamed": lambda: canon.file(name()).rename(canon.file("moved.md")),
        "a page is ignored": lambda: canon.write(
            {chance.choice(["public-kb.ignore", ".gitignore"]): name()}
        ),
        "an attachment changes": lambda: canon.write({"data.csv": f"a,{chance.random()}\n"}),
        "a commit dates the pages": canon.commit,
    }
    every = [*kinds, paste, deny, seed, back_up, keep_private, move_targets]
    for kind in chance.sample(every, len(every)):
        if callable(kind):
            yield from kind()
        else:
            kinds[kind]()
            yield kind


def settle(*canons):
    """Backdates new files. No cache trusts the stamp of one that was written just now."""
    for file in (file for canon in canons for file in canon.file("").rglob("*")):
        if file.is_file() and file.stat().st_mtime != _LONG_AGO:
            os.utime(file, (_LONG_AGO, _LONG_AGO))
