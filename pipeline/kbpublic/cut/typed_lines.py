"""The paths that a line plainly means, when it was written as prose or pasted."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from kbpublic.base.paths import KNOWLEDGE, MARKDOWN_SUFFIXES, fold, is_markdown
from kbpublic.base.regex import regex

_LIST_MARK = regex(r"^(?:(?:[-*+•–—>]|\d+[.)]|\[[ x]\])\s+)+")
_LINK = regex(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]|\]\(<?((?:[^()<>#\"]|\([^()]*\))+)")
_BOLD = regex(r"^\*\*([^*/].*[^*])\*\*$")
# Only after an evident end of a path does a space or a comma start another one, or a remark.
_END_OF_PATH = regex(r"(?:(?<=/)|(?<=\.md))[\"'`»”]?[\s,;]+")
_QUOTES = "\"'`«»“”‘’<> "
_CHOICE = regex(r"\{([^{}]*,[^{}]*)\}")
_EVERYTHING = regex(r"[*/.]*(?:\.md)?")


def meant_paths(line: str, folder: str = KNOWLEDGE) -> set[str]:
    """Patterns, for a folded line without its comment."""
    paths = {
        path for item in _items(line) for one in _choices(item) for path in _from_canon(one, folder)
    }
    paths = {path for path in paths if not _EVERYTHING.fullmatch(path)}
    bare = [path for path in paths if not (path.endswith(("/", "*")) or is_markdown(path))]
    return paths | {path + suffix for path in bare for suffix in MARKDOWN_SUFFIXES}


def _items(line: str) -> Iterator[str]:
    text = _BOLD.sub(r"\1", _LIST_MARK.sub("", line))
    links = [wiki or fold(unquote(target)) for wiki, target in _LINK.findall(text)]
    first, *others = _END_OF_PATH.split(text)
    for item in (text, first, *links, *(o for o in others if re.search(r"(?:/|\.md)\W*$", o))):
        path = item.rstrip(",;:.").strip(_QUOTES)
        if "://" in path:
            path = fold(unquote(path))
        yield path


def _choices(path: str) -> list[str]:
    found = _CHOICE.search(path)
    if found is None:
        return [path]
    return [path[: found.start()] + x.strip() + path[found.end() :] for x in found[1].split(",")]


def _from_canon(path: str, folder: str) -> Iterator[str]:
    """A path from outside, of whatever machine, counts from the pages' folder on."""
    yield path
    slashed = path.replace("\\", "/")
    starts = re.finditer(rf"(?:^|(?<=/)|(?=/)){re.escape(folder.rstrip('/'))}(?=/)", slashed)
    yield from (slashed[found.end() :] for found in starts)
