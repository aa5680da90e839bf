"""Reads keys (`++ctrl+c++`), Material's icon codes, and `#!lang` at the start of a code span."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from kbpublic.base.regex import regex
from kbpublic.markdown.emoji_codes import code_rule

_KEY = r"""[\w-]++|"[^"\n]{1,40}+"|'[^'\n]{1,40}+'"""
_KEYS = regex(rf"(?<![\w+])\+\+((?:{_KEY})(?:\+(?:{_KEY})){{0,9}}+)\+\+")
_ICON = regex(r":(material|octicons|simple|fontawesome-(?:brands|regular|solid))-([a-z0-9-]+):")
_LANGUAGE = regex(r"(?:#!|:::)[\w#+.-]++ ++(?=\S)")


def inlines_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.push("keys", _keys)
    parser.inline.ruler.push("icon", code_rule("icon", _icon))
    parser.core.ruler.after("inline", "code_languages", _drop_languages)


def _keys(state: StateInline, silent: bool) -> bool:
    found = _KEYS.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    names = [_key_name(key) for key in re.findall(_KEY, found[1])]
    if not all(names):
        return False
    for index, name in enumerate(() if silent else names):
        state.pending += "+" * bool(index)
        state.push("key_open", "kbd", 1)
        state.push("text", "", 0).content = name
        state.push("key_close", "kbd", -1)
    state.pos = found.end()
    return True


def _key_name(key: str) -> str:
    from pymdownx.keymap_db import aliases, keymap

    if key[0] in "\"'":
        return key[1:-1]
    key = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", key).lower()
    return str(keymap.get(aliases.get(key, key), ""))


def _icon(code: str) -> str:
    found = _ICON.fullmatch(code)
    return _svg(*found[1].split("-"), f"{found[2]}.svg") if found else ""


@cache
def _svg(*path: str) -> str:
    from importlib.resources import files  # Slow to load, and few pages have icons.

    file = files("material").joinpath("templates", ".icons", *path)
    return file.read_text(encoding="utf-8").strip() if file.is_file() else ""


def _drop_languages(state: StateCore) -> None:
    for token in (child for block in state.tokens for child in block.children or ()):
        if token.type == "code_inline" and (language := _LANGUAGE.match(token.content)):
            token.content = token.content[language.end() :]
