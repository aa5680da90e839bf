"""Finds the `#` comments in front matter."""

import re
from collections.abc import Iterator

import yaml

from kbpublic.base import limits
from kbpublic.base.regex import regex
from kbpublic.markdown.comments import Span
from kbpublic.markdown.front_matter import _LOADER, _UNSPACED_FLAG, find_block

_YAML_COMMENT = regex(r"(?<![ \t])[ \t]*+#.*")
_TOML_PIECE = regex(
    r'''"""(?:[^\\]|\\[\s\S])*?(?:"{3,5}|\Z)|\'\'\'[\s\S]*?(?:'{3,5}|\Z)'''
    r"""|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|(?P<comment>(?<![ \t])[ \t]*+#.*)"""
)
# The site reads a comment and a blank line as a heading under a rule. An editor does not.
_OPENS_WITH_COMMENT = regex(
    r"---\n((?:#.*+\n|\n)++[a-z_][\w-]*+:.*+\n(?:(?:[a-z_][\w-]*+:|[# ]|- ).*+\n|\n)*+)---$", re.M
)


def front_matter_comments(text: str) -> list[Span]:
    """Each span takes in the spaces before its `#`."""
    block = find_block(text)
    if block and block.closed:
        start, source = block.source.start, text[block.source]
    elif other := _OPENS_WITH_COMMENT.match(text):
        start, source = other.start(1), other[1]
    else:
        return []
    if "#" not in source:
        return []
    if block and block.fence == "+++":
        spans = [piece.span() for piece in _TOML_PIECE.finditer(source) if piece["comment"]]
    else:
        try:
            spans = list(_yaml_comments(source[: limits.FRONT_MATTER_BYTES]))
        except yaml.YAMLError:
            return []  # The page is unreadable, or this is no front matter.
    return [(start + left, start + right) for left, right in spans]


def _yaml_comments(source: str) -> Iterator[Span]:
    # Both keep the length. In ASCII, the parser's offsets are Python's.
    source = _UNSPACED_FLAG.sub(lambda flag: "k:".ljust(len(flag[0])), source)
    source = source.encode("ascii", "replace").decode().replace("?", "x")
    position = 0
    for token in yaml.scan(source, Loader=_LOADER):
        start, end = token.start_mark.index, token.end_mark.index
        if getattr(token, "style", None) in ("|", ">"):
            start = source.index("\n", start)  # A comment can follow the sign.
        if start < end or isinstance(token, yaml.StreamEndToken):
            yield from (found.span() for found in _YAML_COMMENT.finditer(source, position, start))
            position = end
