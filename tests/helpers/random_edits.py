"""Pages that refer to each other, and seeded changes to a canon of them."""

from support import prose

NAMES = ("adr/001-one.md", "adr/002-two.md", "a/README.md", "a/three.md", "b/four.md", "five.md")


def page(chance):
    other = chance.choice(NAMES)
    return (
        f"# {prose(chance.random(), 2)}\n\nStatus: {chance.choice(['Accepted', 'Proposed'])}\n"
        f"Supersedes: ADR {chance.randint(1, 2)}\nTags: #{chance.choice('xyz')}tag\n\n"
        f"{prose(chance.random(), 30)} [next](/knowledge/{other}) `{chance.choice(NAMES)}`\n\n"
        f"## Part {chance.randint(1, 9)}\n\n[data](/knowledge/data.csv)\n"
    )


def changes(chance, canon):
    """One of each kind, in a random order."""

    def name():
        return chance.choice([name for name in NAMES if canon.file(name).exists()])

    def wrap(before, after):
        file = canon.file(name())
        file.write_bytes(before.encode() + file.read_bytes() + after.encode())

    kinds = {
        "a paragraph is added": lambda: wrap("", f"\n{prose(chance.random(), 9)}\n"),
        "a link is added": lambda: wrap("", f"\n[see](/knowledge/{name()})\n"),
        "a page is rewritten": lambda: canon.write({name(): page(chance)}),
        "a page turns private": lambda: wrap("DO NOT PUBLISH\n", ""),
        "a page gets a marker": lambda: wrap("# Short\n\n<!-- public-cut -->\n", ""),
        "a page is renamed": lambda: canon.file(name()).rename(canon.file("moved.md")),
        "a page is ignored": lambda: canon.write({"public-kb.ignore": name()}),
        "the settings change": lambda: canon.write({"public-kb.toml": '[site]\nlanguage = "en"'}),
        "a commit dates the pages": canon.commit,
    }
    for kind in chance.sample(sorted(kinds), len(kinds)):
        kinds[kind]()
        yield kind
