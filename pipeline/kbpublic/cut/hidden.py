"""Text that a rendered page hides and its source shows: comments and unused definitions."""

from kbpublic.base.regex import regex
from kbpublic.cut.marker import MARKER
from kbpublic.cut.text import Edit, Text
from kbpublic.markdown.front_comments import front_matter_comments
from kbpublic.markdown.scan import Span

_KEPT = regex(r"<!--\s*(?:/?section:[^\n]*+(?:(?<=-->)|\s*+-->)$|kb_card\b|markdownlint\b)")
_ITEM = r"(?:[-*+]|\d++[.)])[ \t]"
_EMPTY_BEFORE_LIST = regex(rf"<!--[ ]*+-->[ \t]*+\n\s*+{_ITEM}")
_LINE_OF_LIST = regex(rf"[ \t]|{_ITEM}")


def is_kept(comment: str) -> bool:
    """One that was left open swallows the text and the comments after it, so it goes."""
    is_simple = comment.find("-->") == len(comment) - 3 and "<!--" not in comment[4:]
    return is_simple and bool(_KEPT.match(comment))


def hidden_edits(text: Text) -> list[Edit]:
    if in_front_matter := front_matter_comments(text.content):
        return text.removals(in_front_matter)
    found = text.scan
    comments: list[Span] = []
    for start, end in found.comments:
        comment = text.content[start:end]
        if MARKER.match(comment):
            if text.content[start - 1 : start] == "`" == text.content[end : end + 1]:
                continue  # A quotation in an HTML block or front matter, which have no code spans.
            # Its backticks made it look quoted, but they belong to other code spans.
            return [Edit(start, len(text.content))]
        if not is_kept(comment) and not _parts_lists(text.content, start):
            comments.append((start, end))
    if comments:  # First, because a comment can hold a definition or its only use.
        return text.removals(comments)
    unused, defined = [], set()
    for definition in found.definitions:
        if definition.name not in found.used_names or definition.name in defined:
            unused.append(definition.span)
        defined.add(definition.name)
    return text.removals(unused)


def _parts_lists(content: str, start: int) -> bool:
    """An empty comment hides nothing, and is Markdown's way to end one list before another."""
    if not _EMPTY_BEFORE_LIST.match(content, start):
        return False
    above = content[max(0, start - 2000) : start]
    is_alone = above.rstrip(" \t").endswith("\n")
    return is_alone and bool(_LINE_OF_LIST.match(above.rstrip().rpartition("\n")[2]))
