"""Attachments that people write as they write pages: documents, and Markdown of other kinds."""

import json
import re
from typing import Any

from kbpublic.base.document_labels import document_labels
from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import suffix
from kbpublic.base.reading import extract_text
from kbpublic.base.regex import regex
from kbpublic.cut.mark import find_marks
from kbpublic.cut.signs.places import signs_in_text
from kbpublic.markdown.front_matter import PRIVACY_KEYS, find_block, read_front_matter

NOTEBOOK = ".ipynb"
OTHER_MARKDOWN = (
    *(".mdx", ".qmd", ".rmd", ".rmarkdown", ".jmd", ".mdc", ".mdoc", ".markdoc", ".svx", ".myst"),
    *(".livemd", ".mkdn", ".mkdown", ".mdwn", ".mdtxt", ".mdtext"),
)
_YAML_NAME = regex(r"\.ya?ml\b[^/]*$", re.IGNORECASE)
_PRIVACY_KEY = regex(rf"^\W*(?:{PRIVACY_KEYS})\W*[:=]", re.IGNORECASE | re.MULTILINE)


def takes_flags(path: str, text: str) -> bool:
    """Whether fields at the top of a text attachment are about the file, and not its data."""
    if suffix(path) in (*OTHER_MARKDOWN, NOTEBOOK):
        return True
    if _YAML_NAME.search(path):
        return False
    if (block := find_block(text)) is None:
        return suffix(path) in (".txt", ".text")
    try:
        read_front_matter(text)
    except UnreadableError:
        return bool(_PRIVACY_KEY.search(text[block.source]))
    return True


def read_notebook(text: str) -> dict[str, Any] | None:
    try:
        book = json.loads(text)
    except (ValueError, RecursionError):
        return None
    cells = book.get("cells") if isinstance(book, dict) else None
    return book if isinstance(cells, list) and all(isinstance(c, dict) for c in cells) else None


def joined(source: object) -> str:
    """A notebook keeps a text whole, or as a list of lines."""
    return "".join(map(str, source)) if isinstance(source, list) else str(source or "")


def passages(path: str, content: str | bytes) -> list[str]:
    """The texts of a document or notebook that each have a top of their own, the body first."""
    if isinstance(content, bytes):
        # A label is judged as a line under a title: on a first line, any mention is a mark.
        labels = (f"Label\n\n{label}" for label in document_labels(path, content))
        return [extract_text(path, content).text, *labels]
    if (book := read_notebook(content)) is None:
        return [content]
    prose = [cell for cell in book["cells"] if cell.get("cell_type") != "code"]
    texts = ["\n\n".join(joined(c.get("source")) for c in part) for part in (prose, book["cells"])]
    if isinstance(about := book.get("metadata"), dict):
        texts += (f"Label\n\n{k}: {v}" for k, v in about.items() if not isinstance(v, dict))
    return texts


def most_private(texts: list[str]) -> str:
    """The text that decides for them all: one with a mark, else one with a sign, else the body."""
    marked = (text for text in texts if find_marks(text).line)
    doubtful = (text for text in texts if signs_in_text(text, True))
    return next(marked, None) or next(doubtful, texts[0])
