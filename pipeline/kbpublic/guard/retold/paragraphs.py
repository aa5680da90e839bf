"""Divides a text into the units whose meaning is compared: paragraphs, list items, rows, lists."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from markdown_it.token import Token

from kbpublic.base.paths import is_markdown, suffix
from kbpublic.base.pure import cached_map
from kbpublic.guard.checked import CheckedFile
from kbpublic.guard.copies.words import shingles_of, words_of
from kbpublic.markdown.parser import shared_parser

# In words. Fewer say too little to tell whose they are, and the model blurs more.
_FEWEST, _MOST = 15, 100
_PLAIN_TEXT = (".txt", ".rst", ".adoc")
_SENTENCE_END = re.compile(r"(?<=[.!?…;])\s+|(?<=[。！？])")
_TAG = re.compile(r"<[^<>]*>")


@dataclass(frozen=True)
class Paragraph:
    """`text` has no markup. `lines` count from 0, and `shingles` are those of the whole lines."""

    text: str
    lines: range
    words: tuple[str, ...]
    shingles: tuple[int, ...] = ()


def paragraphs_in(files: Iterable[CheckedFile]) -> dict[CheckedFile, list[Paragraph]]:
    """Of pages, plain text and documents. Code and data have none."""
    prose = [
        f for f in files if f.is_binary or is_markdown(f.path) or suffix(f.path) in _PLAIN_TEXT
    ]
    # A document has a paragraph on each line. A PDF has none, so its lines run on.
    texts = [
        f.text.replace("\n", "\n\n") if f.is_binary and suffix(f.path) != ".pdf" else f.text
        for f in prose
    ]
    return dict(zip(prose, cached_map(paragraphs, [(text,) for text in texts]), strict=True))


def paragraphs(text: str) -> list[Paragraph]:
    found: list[Paragraph] = []
    for block in _blocks(shared_parser().parse(text)):
        for leaf in block:
            sentences = (_paragraph(part, leaf.lines) for part in _SENTENCE_END.split(leaf.text))
            found += map(_joined, _runs(sentences)) if len(leaf.words) > _MOST else [leaf]
        found += (_joined(run) for run in _runs(block) if len(run) > 1)
    lines = text.split("\n")

    @cache
    def shingles(span: range) -> tuple[int, ...]:
        return tuple(shingles_of(words_of("\n".join(lines[span.start : span.stop]))))

    # To the model, any row of numbers is like any other.
    prose = (p for p in found if len(p.words) >= max(_FEWEST, 2 * sum(map(str.isdigit, p.words))))
    return [replace(p, shingles=shingles(p.lines)) for p in prose]


def _blocks(tokens: Sequence[Token]) -> Iterator[list[Paragraph]]:
    """The paragraphs of each list or quotation together, and any other paragraph or row alone."""
    block: list[Paragraph] = []
    cells: list[str] = []
    for token, following in pairwise([*tokens, Token("end", "", 0)]):
        lines = range(*token.map) if token.map else range(0)
        if token.type == "tr_open":
            row, cells = lines, []
        elif token.type in ("td_open", "th_open"):
            cells.append(_plain(following))
        elif token.type == "tr_close":
            yield [_paragraph("; ".join(cells), row)]
        elif token.type == "paragraph_open":
            block.append(_paragraph(_plain(following), lines))
        elif token.type in ("html_block", "code_block"):  # An admonition's text is indented.
            block.append(_paragraph(_TAG.sub(" ", token.content), lines))
        if block and token.level == 0:
            yield block
            block = []


def _plain(inline: Token) -> str:
    return "".join(
        child.content if child.type in ("text", "code_inline", "image") else " "
        for child in inline.children or ()
        if child.nesting == 0
    )


def _paragraph(text: str, lines: range) -> Paragraph:
    return Paragraph(" ".join(text.split()), lines, tuple(words_of(text)))


def _runs(parts: Iterable[Paragraph]) -> list[list[Paragraph]]:
    """Neighbours in groups of about equal length, none much longer than the model reads well."""
    parts = list(parts)
    total = sum(len(part.words) for part in parts)
    runs: list[list[Paragraph]] = [[] for _ in range(max(total - 1, 0) // _MOST + 1)]
    before = 0
    for part in parts:
        middle = before + len(part.words) // 2
        runs[middle * len(runs) // (total + 1)].append(part)
        before += len(part.words)
    return list(filter(None, runs))


def _joined(run: Sequence[Paragraph]) -> Paragraph:
    lines = range(run[0].lines.start, run[-1].lines.stop)
    return _paragraph(" ".join(part.text for part in run), lines)
