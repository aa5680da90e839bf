"""Finds the words of a paragraph that may become links: "ADR 012", and tags."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from markdown_it.token import Token

from kbpublic.adr.mentions import find_mentions
from kbpublic.base.regex import regex
from kbpublic.site.document import CodeSpan, Piece, RecordMention, TagMention
from kbpublic.site.raw_html import escape
from kbpublic.site.tags import find_tags, may_hold_tags, tag_name

# Start, end, the kind of slot, and a record's series and digits, or a tag's name.
_Reference = tuple[int, int, type[RecordMention | TagMention], str]
_NUMBER = regex("[0-9]+$")


def find_references(tokens: Sequence[Token]) -> dict[int, list[Piece]]:
    """Splits each token that has a reference into pieces, by the token's index."""
    texts = [_text(token) for token in tokens]
    text = "".join(texts)
    found: list[_Reference] = [
        (mention.start, mention.end, RecordMention, f"{mention.series} {number[0]}".strip())
        for mention in find_mentions(text)
        if (number := _NUMBER.search(text, mention.start, mention.end))
    ]
    if may_hold_tags(text):
        spans = find_tags(_with_commas_between_code(tokens, texts))
        found += [(start, end, TagMention, tag_name(text[start:end])) for start, end in spans]
    if not found:
        return {}
    starts = list(accumulate(map(len, texts), initial=0))
    by_token: dict[int, list[_Reference]] = defaultdict(list)
    for start, end, slot, target in sorted(found, key=lambda reference: reference[:2]):
        # A link cannot cross markup, so in `**ADR** 012` it takes the last part.
        index = bisect_right(starts, end - 1) - 1
        offset = starts[index]
        by_token[index].append((max(0, start - offset), end - offset, slot, target))
    return {index: _split(tokens[index], inside) for index, inside in by_token.items()}


def _text(token: Token) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    is_break = token.type.endswith("break") or token.content.lower().startswith("<br")
    return "\n" if is_break else ""


def _with_commas_between_code(tokens: Sequence[Token], texts: Sequence[str]) -> str:
    """Tags in backticks need no other separator. Every offset stays."""
    return "".join(
        "," if text == " " and index and tokens[index - 1].type == "code_inline" else text
        for index, text in enumerate(texts)
    )


def _split(token: Token, references: Sequence[_Reference]) -> list[Piece]:
    text = token.content
    if token.type == "code_inline":
        start, end, slot, target = references[0]
        is_whole = (start, end) == (0, len(text))
        return [slot(f"<code>{escape(text)}</code>", target) if is_whole else CodeSpan(text)]
    pieces: list[Piece] = []
    position = 0
    for start, end, slot, target in references:
        if start >= position:
            start = end - len(text[start:end].lstrip())
            pieces += [escape(text[position:start]), slot(escape(text[start:end]), target)]
            position = end
    return [*pieces, escape(text[position:])]
