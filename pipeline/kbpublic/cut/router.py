"""A router index loses each section that sends its reader to a page that is not public."""

import re
from bisect import bisect_left, bisect_right
from urllib.parse import unquote

from kbpublic.base.paths import fold, for_each_path
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex
from kbpublic.cut.text import Edit, Text
from kbpublic.cut.zones import zone_of
from kbpublic.markdown.targets import PathSet

_ROUTER = regex(r"knowledge/index-knowledge-router[^/]*\.md")
_SEGMENT = r"[^\s`'\"«»()\[\]<>{}*|…]"
# Only a code span shows where a path with spaces ends.
_NAMED_PAGE = regex(
    rf"(?<=`)knowledge/[^`\n<>{{}}*|…]{{1,400}}?\.md(?=[`#])"
    rf"|(?<![\w-])knowledge/{_SEGMENT}{{1,400}}?\.md(?!\w)",
    re.IGNORECASE,
)
# In a zone, a path with spaces counts outside a code span too.
_SPACED_PAGE = regex(
    rf"(?<![\w-])knowledge/(?:{_SEGMENT}|(?<![/,;:.]) ){{1,400}}?\.md(?!\w)", re.IGNORECASE
)
_SECTION_COMMENT = regex(r"<!--\s*+(/?)section:(.*)-->", re.DOTALL)
_BLANK = regex(r"\s*+")


@for_each_path
def is_router(path: str) -> bool:
    return bool(_ROUTER.fullmatch(fold(path)))


def router_edits(text: Text, pages: PathSet) -> list[Edit]:
    content = text.content
    comments = [
        match
        for span in text.scan.comments
        if (match := _SECTION_COMMENT.fullmatch(content, *span))
    ]
    headings = [heading for heading in text.scan.headings if heading.level <= 2]
    starts = [_with_opening_comments(content, heading.start, comments) for heading in headings]
    edits = [
        Edit(start, end)
        for heading, start, end in zip(headings, starts, [*starts[1:], len(content)], strict=False)
        if heading.level == 2 and _names_absent_page(content[start:end], pages)
    ]
    # A comment's other half can lie outside the section, and has the same telling name.
    names = {c[2].strip() for c in comments if _is_inside(c.start(), edits)}
    return edits + text.removals(c.span() for c in comments if c[2].strip() in names)


def _is_inside(offset: int, edits: list[Edit]) -> bool:
    index = bisect_right(edits, offset, key=lambda edit: edit.start)
    return index > 0 and offset < edits[index - 1].end


def _with_opening_comments(content: str, start: int, comments: list[re.Match[str]]) -> int:
    index = bisect_left(comments, start, key=lambda comment: comment.start())
    while (
        index
        and not (before := comments[index - 1])[1]
        and _BLANK.fullmatch(content, before.end(), start)
    ):
        start = before.start()
        index -= 1
    return start


def _names_absent_page(section: str, pages: PathSet) -> bool:
    return any(not pages.file(path) and not pages.file(unquote(path)) for path in _named(section))


@in_memory
def _named(section: str) -> list[str]:
    section = section.replace("\\", "/")
    return _NAMED_PAGE.findall(section) + list(filter(zone_of, _SPACED_PAGE.findall(section)))
