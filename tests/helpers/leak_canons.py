"""Random canons with a unique marker in every kind of place, and a search for those markers.

The seed fixes the public text and the layout. The withheld text comes from a second stream, so
one seed has several editions that differ in nothing else.
"""

import functools
import gzip
import html
import io
import random
import re
import unicodedata
import zipfile
from urllib.parse import quote, unquote

LATIN = "abcdefghijklmnopqrstuvwxyz"
CYRILLIC = "абвгдежзиклмнопрстуфхцчшыэюя"
# A marker is known by its first ten letters, so it is found after stemming or shortening too.
MARKER = re.compile(f"zqj[{LATIN}]{{7}}|щъэ[{CYRILLIC}]{{7}}")

# How many words and files of each kind an edition withholds.
EDITIONS = {"first": 1, "edited": 1, "added": 2, "deleted": 0}

ENCODINGS = (
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: text.replace("⚠️", "!").replace("\n", "\r\n").encode("cp1251"),
)
UNICODE_ENCODINGS = ENCODINGS[:-1]

WITHHELD_PATHS = {
    "hard-zone": (
        "personal/{}.md",
        "Personal/deep/{}.md",
        "work/local/{}.md",
        "organization/{}.md",
        "organisation/{}.md",
        "work/organization/{}.md",
        "work/organisation/{}.md",
    ),
    "zone": ("work/{}.md", "work/opened/{}.md", "archive/{}/README.md", "temp/{}.md"),
    "housekeeping": (
        ".revisions/{}.md",
        "topics/.{}.md",
        "topics/{}.md.bak",
        "topics/{}.md~",
        "topics/{}.untracked.md",
        "{}.ignore",
        "{}.include",
        "{}.push",
        "{}.import",
        "{}.export",
    ),
    "ignore": ("drafts/{}.md", "later/{}/README.md", "topics/{}.wip.md"),
    "not a candidate": ("/{}.md", "/scripts/kb-public-root/{}.md"),
}
WITHHELD_OPENINGS = {
    "mark": (
        "⚠️ НЕ ПУБЛИКОВАТЬ\n\n",
        "# Title\n\n> **Не публиковать**\n\n",
        "# Title\n\n**Статус:** НЕ ПУБЛИКОВАТЬ\n\n",
        "---\nauthor: me\n---\n\nDo  not publish\n\n",
        "<!-- DO NOT PUBLISH -->\n",
    ),
    "front-matter": tuple(
        f"---\n{line}\n---\n\n"
        for line in (
            "contour: u",
            "contour: g",
            "draft: true",
            "private: yes",
            'Publish: "no"',
            "public: false",
        )
    ),
}
CUTS = (
    "<!-- public-cut -->\n",
    "<!--PUBLIC_CUT-->\n",
    "    <!-- public–cut -->\n",
    "<!-- public-cut: ниже личное -->\n",
    "%% ниже не публиковать %%\n",
    "<!-- pubilc-cut -->\n",
    "The end. <!-- public cut --> ",
    "```text\nA fence left open\n<!-- public-cut -->\n",
)
LINKS = (
    '[{label}]({target} "{title}")',
    "[{label}](<{target}#{title}>)",
    '![{label}]({target} "{title}")',
    '<a href="{target}" title="{title}">{label}</a>',
    '<img src="{target}" title="{title}" alt="{label}">',
    '[{label}][ref]\n\n[ref]: {target} "{title}"',
    '[{label}]\n\n[{label}]:\n  {target}\n  "{title}"',
    "| Link |\n|---|\n| [{label}]({target} '{title}') |",
    '> - [**{label}**]({target} "{title}")',
    '## See [{label}]({target} "{title}")',
)


class Words:
    """A stream of words that never repeat, and the places where its markers went."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.places = {}

    def word(self, letters=None, length=6):
        letters = letters or self.random.choice((LATIN, CYRILLIC))
        return "".join(self.random.choices(letters, k=length))

    def marker(self, place, letters=None):
        letters = letters or self.random.choice((LATIN, CYRILLIC))
        marker = ("zqj" if letters == LATIN else "щъэ") + self.word(letters, 7)
        self.places[marker] = place
        return marker + self.word(letters, 3)

    def text(self, place):
        words = [self.word() for _ in range(self.random.randint(2, 8))]
        words += [self.marker(place, LATIN), self.marker(place, CYRILLIC)]
        self.random.shuffle(words)
        return " ".join(words)

    def page(self, place):
        return (
            f"# {self.text(f'{place}: title')}\n\n"
            f"**Status:** Accepted\n\n- tags: [{self.marker(f'{place}: tag')}]\n\n"
            f"## {self.text(f'{place}: heading')}\n\n{self.text(place)}\n\n"
            f"```text\n{self.text(f'{place}: code')}\n```\n"
        )


class Canons:
    """The files of a primary and an organisation's root, named as `support.Canon` takes them."""

    def __init__(self, seed, edition, publish_org):
        self.amount = EDITIONS[edition]
        self.layout = random.Random(f"{seed} layout")
        self.public = Words(f"{seed} public")
        self.slice_only = Words(f"{seed} kept comments")
        self.secret = Words(f"{seed} {edition} text")
        # Apart from the text, because reports may name a withheld path.
        self.names = Words(f"{seed} {edition} names")
        self.mine, self.org, self.symlinks = {}, {}, {}

        self._root(self.mine)
        if publish_org:
            self._root(self.org)
        else:
            self._unpublished_root()
        self._primary_only()
        self._overlay(publish_org)
        self.commit_message = self.secret.text("commit message")

    def _hidden(self, place):
        return " ".join(self.secret.text(place) for _ in range(self.amount))

    def _put(self, files, path, text):
        files[path] = self.secret.random.choice(ENCODINGS)(text)

    def _withhold(self, files, pattern, place, opening=""):
        """Add withheld pages, and return the path of one, which dangles if there are none."""
        paths = [pattern.format(self.names.marker(place)) for _ in range(self.amount or 1)]
        for path in paths[: self.amount]:
            embed = self._embed(files, f"attachment of {place}", "../" * path.count("/"))
            self._put(files, path, f"{opening}{self.secret.page(place)}\n{embed}\n")
        return paths[0]

    def _embed(self, files, place, up="../"):
        """An image that only withheld text uses."""
        if not self.amount:
            return ""
        path = f"assets/{self.names.marker(place)}.png"
        files[path] = b"\x89PNG\r\n\x1a\n" + self.secret.text(place).encode()
        return f"![{self.secret.text(place)}]({up}{path})"

    def _publish(self, files, place, body="", folder="topics"):
        path = f"{folder}/{self.public.marker(f'{place}: file name')}.md"
        self._put(files, path, f"# {self.public.text(place)}\n\n{body}")
        return path

    def _root(self, files):
        public = self.public
        listed = f"topics/{self.names.marker('ignore, by name')}.md"
        if self.amount:
            self._put(files, listed, self.secret.page("ignore, by name"))
        files["/.gitignore"] = "*.untracked.md\n"
        ignore = f"# {self._hidden('ignore file')}\nknowledge/drafts/\nlater\\\n*.wip.md  # soon\n"
        files["public-kb.ignore"] = self.layout.choice(UNICODE_ENCODINGS)(
            f"{ignore}{listed}\n!personal/\n"
        )
        targets = [listed]
        for rule, patterns in WITHHELD_PATHS.items():
            for pattern in patterns:
                path = self._withhold(files, pattern, f"{rule} {pattern}")
                targets.append(f"..{path}" if path.startswith("/") else path)
        for rule, openings in WITHHELD_OPENINGS.items():
            for opening in openings:
                pattern = self.layout.choice(("topics/{}.md", "adr/002-{}.md", "{}/README.md"))
                targets.append(self._withhold(files, pattern, f"{rule} {opening!r}", opening))
        if self.amount:
            files[f"topics/{self.names.marker('unreferenced')}.txt"] = self._hidden("unreferenced")
            files["/README.md"] = self.secret.page("the canon's own README")
            files["personal/damaged.md"] = b"\xff\0" + self._hidden("undecodable").encode()

        attachment = f"assets/{public.marker('attachment: file name')}.txt"
        files[attachment] = public.text("attachment")
        self._publish(files, "link to an attachment", f"[{public.word()}](../{attachment})\n")
        self._publish(files, "template", public.page("template"), "templates/work")
        files[f"adr/001-{public.marker('record: file name')}.md"] = public.page("record")
        self._links(files, targets)
        self._comments(files)
        for cut in CUTS:
            self._publish(files, "above a marker", cut + self._below(files, f"below {cut!r}"))
        self._router(
            files,
            self.layout.choice(
                [t for t in targets if t.endswith(".md") and not t.startswith("..")]
            ),
        )

    def _below(self, files, place, up="../"):
        pages = "".join(self.secret.page(place) for _ in range(self.amount))
        return f"{self._hidden(place)}\n\n{pages}\n{self._embed(files, place, up)}"

    def _links(self, files, targets):
        """Every form of link, to withheld files, to missing ones and out of the canon."""
        targets = self.layout.sample(targets, len(LINKS) - 2)
        targets.append(f"topics/{self.names.marker('missing target')}.md")
        targets.append(f"../../{self.names.marker('target outside the canon')}.md")
        self.layout.shuffle(targets)
        for form, target in zip(LINKS, targets, strict=True):
            # A link to a withheld record keeps only its number.
            labels = self.secret if target.startswith("adr/") else self.public
            link = form.format(
                label=labels.marker(f"label of {form!r}"),
                target=self.layout.choice((str, quote))(f"../{target}"),
                # The anchor form puts this in the target, which a report may print.
                title=(self.names if "#{title}" in form else self.secret).marker(f"in {form!r}"),
            )
            self._publish(files, "page with a link", f"{link}\n")
        path = self._withhold(files, "personal/{}.md", "label that repeats its target")
        name = path.rpartition("/")[2]
        self._publish(files, "telling labels", f"[{name}](../{path}), [`{path}`](../{path})\n")

        # An include is never expanded, so it shows this path and none of the text.
        if self.amount:
            files["personal/included.md"] = self.secret.page("included file")
        includes = '--8<-- "knowledge/personal/included.md"\n\n![[personal/included]]\n'
        self._publish(files, "includes", includes)

    def _comments(self, files):
        def shown():
            return self.public.text("beside a comment")

        def inline(place):
            return f"<!-- {self._hidden(place)} -->" if self.amount else ""

        unused = "".join(
            f"[{self.secret.word(length=12)}]: https://example.com/{self.secret.marker('unused')}"
            f' "{self.secret.text("title of an unused definition")}"\n'
            for _ in range(self.amount)
        )
        blocks = [
            f"{shown()}{inline('inline comment')} {shown()}",
            f"## {shown()}{inline('comment in a heading')}",
            f"- {shown()}{inline('comment in a list')}",
            f"| Cell |\n|---|\n| {shown()}{inline('comment in a table')} |",
            f"<details><summary>{shown()}</summary>{inline('comment in HTML')}</details>",
            f"<!--\n{self._hidden('comment')}\n\n{self._embed(files, 'image in a comment')}\n-->",
            f"<!--\n```\n{self._hidden('fence in a comment')}\n```\n-->",
            f"%%\n{self._hidden('Obsidian comment')}\n%%",
            f"<!--\nA --> B\n<!-- c -->\n{self._hidden('after an arrow')}\n-->",
            f"!!! note\n\n    {shown()}{inline('comment in an admonition')}",
            f"```html\n<!-- {self.public.text('comment in a fence')} -->\n```",
            f"<!-- section:{self.slice_only.marker('section comment', LATIN)} -->",
            f"[{shown()}][used]\n\n{unused}[used]: https://example.com/",
        ]
        self.layout.shuffle(blocks)
        self._publish(files, "comments", "".join(f"{block}\n\n{shown()}\n\n" for block in blocks))

    def _router(self, files, withheld):
        def section(name, heading, body):
            return f"<!-- section:{name} -->\n## {heading}\n\n{body}\n<!-- /section:{name} -->\n\n"

        def kept():
            page = self._publish(files, "routed page")
            name = self.slice_only.marker("router comment", LATIN)
            return section(name, self.public.text("router section"), f"`knowledge/{page}`")

        gone = "".join(
            section(
                self.secret.marker("router comment", LATIN),
                self.secret.text("router heading"),
                f"`knowledge/{withheld}`\n\n### {self.secret.text('router subsection')}\n\n"
                + self._embed(files, "image in a router section", ""),
            )
            for _ in range(self.amount)
        )
        path = f"index-knowledge-router-{self.public.word(LATIN)}.md"
        self._put(files, path, f"# Router\n\n{kept()}{gone}{kept()}")

    def _primary_only(self):
        self.mine["public-kb.toml"] = (
            f"# {self._hidden('settings')}\n"
            'reopen = ["work/open/"]\nlegacy_encoding = "cp1251"\n'
            f'deny_terms = ["{self.secret.marker("deny term")}"]\n'
            '[site]\nurl = "https://example.com/kb-public/"\n'
        )
        self._publish(self.mine, "reopened zone", folder="work/open")
        if self.layout.random() < 0.75:
            below = self._below(self.mine, "hot file", "knowledge/")
            hot = f"{self.public.page('hot file')}\n{self.layout.choice(CUTS)}{below}"
            self._put(self.mine, "/agent-notes.md", hot)
        elif self.amount:
            self._put(self.mine, "/agent-notes.md", self.secret.page("hot file with no marker"))
        if self.amount:
            target = self._withhold(self.mine, "personal/{}.md", "target of a symlink")
            self.symlinks[f"topics/{self.names.marker('symlink')}.md"] = f"../{target}"
            self.symlinks[self.names.marker("symlinked folder")] = "personal"

    def _unpublished_root(self):
        # One page is always there, because an empty root is an error.
        self.org["handbook.md"] = self.secret.page("unpublished root")
        path = self._withhold(self.org, "topics/{}.md", "unpublished root")
        self._publish(self.mine, "link to an unpublished root", f"[there](../{path})\n")
        self.mine["shared.md"] = self.public.page("page that an unpublished root has too")
        if self.amount:
            self.org["shared.md"] = self.mine["shared.md"]

    def _overlay(self, publish_org):
        """What an organisation's root withholds even when it is published."""
        path = self._publish(self.mine, "the primary's side of a drift")
        self._withhold(self.org, "work/open/{}.md", "zone reopened for the primary alone")
        if not self.amount:
            return
        embed = self._embed(self.org, "image on the losing side of a drift")
        self.org[path] = f"{self.secret.page('the losing side of a drift')}\n{embed}\n"
        self.org["/agent-notes.md"] = f"{self.secret.page('second hot file')}\n{CUTS[0]}"
        self.org["/scripts/kb-public-root/README.md"] = self.secret.page("second README")
        if publish_org:
            for marked, other in ((self.mine, self.org), (self.org, self.mine)):
                path = self._withhold(marked, "topics/{}.md", "veto", "DO NOT PUBLISH\n\n")
                other[path] = self.secret.page("withheld by the other root")


def _unescape(text):
    return re.sub(r"\\+u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), text)


@functools.cache
def markers_in(content):
    """The markers in some bytes, however they are packed, encoded, escaped or capitalised."""
    if content.startswith(b"\x1f\x8b"):
        return markers_in(content[2:]) | markers_in(gzip.decompress(content))
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        return markers_in(content[2:]) | frozenset(find_markers(members))
    texts = {content.decode(encoding, "replace") for encoding in ("utf-8", "cp1251")}
    if b"\0" in content or b"\x04" in content:
        for encoding in ("utf-16-le", "utf-16-be"):
            texts |= {content[start:].decode(encoding, "replace") for start in (0, 1)}
    found = set()
    for text in texts:
        for _ in range(2):
            text = html.unescape(unquote(_unescape(text)))
        found.update(MARKER.findall(unicodedata.normalize("NFC", text).casefold()))
    return frozenset(found)


def find_markers(files):
    """Each marker in the names and contents of these files, with a file that has it."""
    return {
        marker: name
        for name, content in files.items()
        for marker in markers_in(name.encode()) | markers_in(content)
    }
