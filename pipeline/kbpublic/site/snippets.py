"""Puts in the text that a page's snippets ask for, from the files of the slice alone."""

import posixpath
from collections.abc import Mapping
from functools import cache
from urllib.parse import quote

from kbpublic.base.paths import is_markdown
from kbpublic.base.regex import regex
from kbpublic.markdown.dialects import DIALECTS
from kbpublic.markdown.front_matter import body_start
from kbpublic.markdown.mkdocs.snippets import SCISSORS, SECTION, Snippet, snippets_in
from kbpublic.markdown.scan import scan
from kbpublic.markdown.targets import local_target
from kbpublic.markdown.weight import is_heavy
from kbpublic.slice.model import PublicFile

# Files that include each other twice over would double at every step.
_MAX_SNIPPETS = 500
_MAX_CHARACTERS = 2_000_000
_MAX_DEPTH = 20
_ESCAPE = regex(r";(?=-++8<-)")


def with_snippets(page: PublicFile, files: Mapping[str, PublicFile]) -> str:
    if not DIALECTS[page.dialect].has_snippets or SCISSORS not in page.text:
        return page.text
    lines = _Includer(files).expanded(page.text, (page.path,)).split("\n")
    text = "\n".join(_ESCAPE.sub("", line, count=1) for line in lines if not SECTION.search(line))
    return page.text if is_heavy(text) else text


class _Includer:
    def __init__(self, files: Mapping[str, PublicFile]) -> None:
        self._files = files
        self._snippets_left, self._characters_left = _MAX_SNIPPETS, _MAX_CHARACTERS
        self._indents_left = _MAX_CHARACTERS
        self._with_links_from_top = cache(_with_links_from_top)

    def expanded(self, text: str, chain: tuple[str, ...]) -> str:
        pieces: list[str] = []
        position = 0
        for snippet in sorted(snippets_in(text), key=lambda snippet: snippet.line):
            pieces.append(text[position : snippet.line[0]])
            lines = self._lines(snippet, chain)
            self._indents_left -= len(snippet.indent) * len(lines)
            if self._indents_left >= 0:
                pieces += (f"{snippet.indent}{line}\n" for line in lines)
            position = snippet.line[1] + 1
        return "".join([*pieces, text[position:]])

    def _lines(self, snippet: Snippet, chain: tuple[str, ...]) -> list[str]:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(chain[-1]), snippet.path))
        file = self._files.get(path)
        # A page may show a part of itself, but nothing may go round again.
        is_cycle = path in (chain[1:] if snippet.ranges else chain) or len(chain) > _MAX_DEPTH
        if file is None or is_cycle or self._snippets_left <= 0 or self._characters_left <= 0:
            return []
        self._snippets_left -= 1
        self._characters_left -= len(file.content) * max(1, len(snippet.ranges))
        if self._characters_left < 0:
            return []
        text = file.content.decode("utf-8", "replace").replace("\r\n", "\n")
        if is_markdown(path) and posixpath.dirname(path) != posixpath.dirname(chain[0]):
            text = self._with_links_from_top(file.path, text, file.dialect)
        if snippet.ranges:
            lines = text.split("\n")
            parts = (lines[max(0, (first or 1) - 1) : last] for first, last in snippet.ranges)
            text = "".join(f"{line}\n" for part in parts for line in part)
        elif is_markdown(path):
            text = text[body_start(text) :]
        return self.expanded(text, (*chain, path)).removesuffix("\n").split("\n")


def _with_links_from_top(path: str, text: str, dialect: str) -> str:
    """Its links go on leading where the cut found them to."""
    found = scan(text, dialect)
    places = [
        (link.span, href) for link in found.links for href in link.hrefs if not link.reference
    ]
    places += [(each.span, each.href) for each in found.definitions if each.href]
    hrefs = {text.rfind(href, *span): href for span, href in places if href[:1] not in "#/"}
    pieces: list[str] = []
    position = 0
    for start, href in sorted(hrefs.items()):
        if start >= position and (target := local_target(path, href)):
            fragment = f"#{quote(target.fragment)}" if target.fragment else ""
            pieces += (text[position:start], f"/{quote(target.path)}{fragment}")
            position = start + len(href)
    return "".join([*pieces, text[position:]])
