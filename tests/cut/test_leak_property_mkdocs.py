"""The promise in MkDocs' dialect, where text stands in indented blocks and in other files."""

from textwrap import indent

from leak_canons import EDITIONS, LINKS, Words, find_markers
from support import Canon

BLOCKS = (
    "!!! note\n\n{}",
    '???+ tip "Title"\n{}',
    '=== "One"\n\n    text\n\n\n=== "Two"\n\n{}',
    "Term\n: Meaning\n\n{}",
    "<div markdown>\n{}\n</div>",
    "Term\n:   ```\n    code\n    ```\n\n{}",
)
NESTED = '- item\n\n    === "Tab"\n\n        !!! note\n\n{}'
PARTS = ("", ":1:99", ":5:", ":part")


def project(public, secret, amount):
    def hidden(place):
        return " ".join(secret.text(place) for _ in range(amount))

    def section(place):
        return f"--8<-- [start:part]\n{secret.page(place)}\n--8<-- [end:part]\n" * amount

    # Public text types these names, so they are the same in each edition. Still none may ship.
    name = Words("names").marker("name")
    withheld = [f"personal/{name}.md", f"{name}.md", f"personal/{name}.py", f"../{name}.md"]
    forms = [*LINKS, '[{label}]({target}){{ title="{title}" }}', "$x[{label}]({target})$"]

    def body(number):
        links = (
            form.format(
                label=public.marker("label"), target=withheld[0], title=secret.marker("title")
            ).replace("[ref]", f"[ref{number}]")
            for form in forms
        )
        aside = f"<!-- {hidden('comment')} -->" if amount else ""
        return "\n\n".join([f"{public.text('block')}{aside} ${aside}x$", *links])

    blocks = [block.format(indent(body(n), " " * 4)) for n, block in enumerate(BLOCKS)]
    blocks.append(NESTED.format(indent(body(len(BLOCKS)), " " * 12)))
    blocks += (f'--8<-- "{path}{part}"' for path in (*withheld, "cut.md") for part in PARTS)
    files = {
        "public-kb.toml": 'dialect = "mkdocs"\n',
        "host.md": "\n\n".join(blocks),
        "cut.md": f"{public.text('above a marker')}\n\n<!-- public-cut -->\n{section('below')}",
    }
    if amount:
        files |= {path: f"DO NOT PUBLISH\n\n{section('file')}" for path in withheld}
    return files


def test_withheld_text_changes_no_published_byte(tmp_path):
    outputs = set()
    for edition, amount in EDITIONS.items():
        public = Words("public")
        canon = Canon(tmp_path / edition, project(public, Words(edition), amount))
        canon.build()
        outputs.add(canon.public_bytes())
        assert set(find_markers({"all": canon.public_bytes()})) == set(public.places), edition
    assert len(outputs) == 1
