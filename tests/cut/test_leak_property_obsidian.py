"""The promise in Obsidian's dialect, where embeds and names reach from one note into another."""

from leak_canons import EDITIONS, Words, find_markers
from support import Canon

FORMS = ("[[{}]]", "![[{}]]", "[[{}|label]]", "![[{}#Part]]", "![[{}#^id]]", "[label]({})")
WITHHELD = {"personal/{}.md": "", "notes/{}.md": "---\npublish: false\n---\n"}


def vault(public, secret, amount):
    def hidden(place):
        return "".join(
            f"\n\n## Part\n\n{secret.page(place)}\n#{secret.marker(place)} ![[scan.png]] ^id\n\n"
            f"> [!note] {secret.text(place)} [[Host]]\n"
            for _ in range(amount)
        )

    # Public text types these names, so they are the same in each edition. Still none may ship.
    typed = Words("names")
    names = [typed.marker("name") for _ in range(len(WITHHELD) + 1)]
    files = {
        "public-kb.toml": 'dialect = "obsidian"\n',
        "Cut.md": f"{public.text('above a marker')}\n\n<!-- public-cut -->{hidden('below')}",
        "Aside.md": f"> [!tip]- {public.text('callout')}\n\n%%\n{hidden('comment')}\n%%\n",
        "Host.md": "![[Aside]]\n\n![[Aside#Part]]\n\n![[Aside#^id]]\n\n"
        + "".join(f"{form.format(name)}\n\n" for name in (*names, "Cut") for form in FORMS),
    }
    if amount:
        files["scan.png"] = b"\x89PNG\r\n\x1a\n" + secret.text("picture").encode()
        files["work/a.md"] = f"---\naliases: [{names[-1]}, Cut]\n---{hidden('alias')}"
        for (path, opening), name in zip(WITHHELD.items(), names, strict=False):
            files[path.format(name)] = opening + hidden("note")
    return files


def test_withheld_text_changes_no_published_byte(tmp_path):
    outputs = set()
    for edition, amount in EDITIONS.items():
        public = Words("public")
        canon = Canon(tmp_path / edition, vault(public, Words(edition), amount))
        canon.build()
        outputs.add(canon.public_bytes())
        assert set(find_markers({"all": canon.public_bytes()})) == set(public.places), edition
    assert len(outputs) == 1
