"""An attachment as it ships: without comments, editor data or the metadata of pictures."""

import json
import re
from typing import Any

from kbpublic.base.paths import suffix
from kbpublic.base.regex import regex
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.embedded import clean_base64, clean_svg, picture_edits
from kbpublic.cut.formats import NOTEBOOK, OTHER_MARKDOWN, joined, read_notebook
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.images import without_metadata
from kbpublic.cut.text import Edit, Text

# The comments of MDX and of Markdoc.
_WITH_BRACES = (".mdx", ".mdoc", ".markdoc")
_OWN_COMMENT = regex(
    r"\{\s*+(?:/\*.*?(?:\*/\s*\}|\Z)|//[^{}]*+\})|\{%\s*comment\s*%\}.*?(?:\{%\s*/comment\s*%\}|\Z)",
    re.DOTALL,
)
_HTML = (".html", ".htm", ".xhtml")
# In a script or a style sheet, the same signs are code.
_HTML_COMMENT = regex(r"<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)", re.I | re.DOTALL)


def cleaned(file: Candidate) -> Text | bytes:
    if isinstance(file.content, bytes):
        return without_metadata(file.path, file.content)
    text, kind = Text(file.content), suffix(file.path)
    if kind == ".svg":
        return clean_svg(text)
    if kind in _WITH_BRACES:
        text = text.settled(_own_comment_edits)
    if kind in OTHER_MARKDOWN:
        text = text.settled(hidden_edits)
    elif kind in _HTML:
        text = text.settled(_html_comment_edits)
    elif kind == NOTEBOOK:
        text = _clean_notebook(text)
    return text.settled(picture_edits)


def loses_paragraphs(file: Candidate) -> bool:
    """Whether a comment takes so much along that it may have been left open."""
    kind = suffix(file.path)
    sources = [file.text] if kind in OTHER_MARKDOWN else []
    if kind == NOTEBOOK and (book := read_notebook(file.text)):
        sources = [
            joined(c.get("source")) for c in book["cells"] if c.get("cell_type") == "markdown"
        ]
    return any(
        "\n\n" in text.content[edit.start : edit.end].strip()
        for text in map(Text, sources)
        for edit in (
            *hidden_edits(text),
            *(_own_comment_edits(text) if kind in _WITH_BRACES else ()),
        )
    )


def _own_comment_edits(text: Text) -> list[Edit]:
    code = [*text.scan.code_spans, *text.scan.code_blocks]
    spans, at = [], 0
    while found := _OWN_COMMENT.search(text.content, at):
        at = next((end for start, end in code if start <= found.start() < end), 0)
        if not at:
            spans.append(found.span())
            at = found.end()
    return text.removals(spans)


def _html_comment_edits(text: Text) -> list[Edit]:
    found = _HTML_COMMENT.finditer(text.content)
    return text.removals([comment.span() for comment in found if not comment[1]])


def _clean_notebook(text: Text) -> Text:
    """One with nothing to remove keeps its bytes."""
    if (book := read_notebook(text.content)) is None:
        return text
    for cell in book["cells"]:
        if cell.get("cell_type") == "markdown":
            source = joined(cell.get("source"))
            if (shown := Text(source).settled(hidden_edits).content) != source:
                cell["source"] = shown.splitlines(keepends=True)
    book = json.loads(json.dumps(book), object_hook=_clean_pictures)
    if book == read_notebook(text.content):
        return text
    written = json.dumps(book, indent=1, ensure_ascii=False) + "\n"
    return Text(written.encode("utf-8", "backslashreplace").decode())


def _clean_pictures(bundle: dict[str, Any]) -> dict[str, Any]:
    for kind, value in bundle.items():
        if kind.startswith("image/") and not isinstance(value, dict):
            picture = joined(value)
            clean = clean_svg(Text(picture)).content if "svg" in kind else clean_base64(picture)
            bundle[kind] = value if clean == picture else clean
    return bundle
