"""A page's lines that speak for it: no code blocks, no comments. Line numbers stay as they are.

This reads far less than markdown-it does, and takes a small share of its time.
"""

import html
import re

from kbpublic.base.paths import nfc
from kbpublic.markdown.front_matter import find_block

_FENCE = re.compile(r"[\s>]*+(?:[-*+] |\d+[.)] )?(`{3,}+(?!.*`)|~{3,}+)")
_COMMENT_OR_CODE = re.compile(r"`[^`]*+`|<!--")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?=[^\W\d]))(.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*$")
_OPEN_DELIMITER = re.compile(r":?-{2,}+:? ?\|[ :|-]*+$")
_BOLD_TAG = re.compile(r"</?(?:b|strong)>")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None, "：": ":"})
_ODD_SPACE = re.compile("[\xa0\u202f\u200b\ufeff：]")

BULLET = re.compile(r"[\s>]*+(?:[-*+•]\s+|\d{1,2}[.)]\s+)")
LINK = re.compile(r"!?\[((?:[^\[\]]++|\[[^\[\]]*+\])*+)\]\(((?:[^()]++|\([^()]*+\))*+)\)")
_MARKUP = re.compile(
    r"(`+)([^`]{1,300}+)\1|\*\*|(?<!\w)[*_]++(?=\S)|(?<=[^\s*_])[*_]++(?!\w)|\\(?=\W)|\{#[\w-]++\}"
    r"|</?(?:a|b|i|em|strong|span|br|sup|sub|code|kbd|mark)\b[^<>]*+>"
)


def body_lines(text: str) -> list[str]:
    """Front matter, code blocks and comments are blank. Headings open with `#`, rows with `|`."""
    block = find_block(text)
    if block and block.closed:
        text = "\n" * text.count("\n", 0, block.end) + text[block.end :]
    if _ODD_SPACE.search(text):
        text = text.translate(_INVISIBLE)
    lines = nfc(_BOLD_TAG.sub("**", text)).split("\n")
    fence, in_comment, in_list, in_open_table = "", False, False, False
    for index, line in enumerate(lines):
        previous = lines[index - 1] if index else ""
        if fence:
            bare = line.strip(" \t>")
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
            line = ""
        elif not in_comment and (opening := _FENCE.match(line)):
            fence, line = opening[1], ""
        elif in_comment or "<!--" in line:
            line, in_comment = _without_comments(line, in_comment)
        elif line.startswith(("    ", "\t")):
            line = line if in_list or previous else ""
        elif line:
            in_list = bool(BULLET.match(line)) or (in_list and line[0] == " ")
            alone = index < 2 or not lines[index - 2]
            if alone and previous[:1].isalnum() and _UNDERLINE.match(line):
                if line[0] == "=" or ":" not in previous:
                    lines[index - 1] = ("# " if line[0] == "=" else "## ") + previous
                line = ""
            elif "|" in previous and not in_open_table and _OPEN_DELIMITER.match(line):
                lines[index - 1], in_open_table = f"|{previous.removeprefix('|')}", True
        in_open_table = in_open_table and "|" in line
        if in_open_table:
            line = f"|{line.removeprefix('|')}"
        lines[index] = line if line.strip() else ""
    return lines


def _without_comments(line: str, in_comment: bool) -> tuple[str, bool]:
    kept: list[str] = []
    position = 0
    while True:
        if in_comment:
            end = line.find("-->", position)
            if end == -1:
                return "".join(kept), True
            position = end + 3
        found = _COMMENT_OR_CODE.search(line, position)
        if not found:
            return "".join(kept) + line[position:], False
        in_comment = found[0] == "<!--"
        kept.append(line[position : found.start() if in_comment else found.end()])
        position = found.end()


def heading(line: str) -> tuple[int, str] | None:
    found = _HEADING.match(line)
    return (len(found[1]), found[2].rstrip().removesuffix(f" {found[1]}")) if found else None


def cells(line: str) -> list[str]:
    """The cells of a table row. Empty for any other line."""
    line = line.strip(" \t>")
    if not line.startswith("|"):
        return []
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line[1:].removesuffix("|"))]


def unstruck(markdown: str) -> str:
    return re.sub(r"~~[^~]*+~~", "", markdown)


def plain(markdown: str) -> str:
    """A short run of Markdown as a reader sees it."""
    text = _MARKUP.sub(lambda found: found[2] or "", LINK.sub(r"\1", markdown[:2000]))
    return " ".join(html.unescape(text).split())
