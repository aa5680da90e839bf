"""Reads `mkdocs.yml` as plain data. MkDocs's own loader would run its tags, hooks and plugins."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

from kbpublic.base.errors import ControlFileError
from kbpublic.base.paths import nfc

# They decide what ships, so no guess may stand in for their value.
_STEERING = ("INHERIT", "docs_dir", "exclude_docs", "draft_docs")
_HIDING_PLUGINS = ("exclude", "encryptcontent", "file-filter", "exclude-tagged-files")
_MOST_FILES = 8
_MOST_VALUES = 200_000


class _Loader(yaml.SafeLoader):
    """Every scalar is text, so that the title `2024` and the locale `no` stay as typed."""


def _tagged(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> object:
    """`!ENV [NAME, default]` is its default. Any other tag has no value."""
    if tag == "!ENV" and isinstance(node, yaml.SequenceNode) and len(node.value) > 1:
        return loader.construct_object(node.value[-1])
    return None


for _kind in ("bool", "int", "float", "timestamp", "binary"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: str(node.value))
_Loader.add_multi_constructor("", _tagged)


@dataclass(frozen=True)
class MkDocsFile:
    """`names`: the file and those that it inherits. `docs` is its `docs_dir`, with a `/`."""

    names: tuple[str, ...]
    docs: str
    values: dict[str, Any]


def inside(folder: str, typed: str) -> str | None:
    """A name from the canon's top, or None for one that leaves the canon."""
    typed = nfc(typed).strip().replace("\\", "/")
    name = posixpath.normpath(posixpath.join(folder, typed))
    return None if re.match(r"/|~|\w+:", typed) or re.match(r"\.\.(?:/|$)", name) else name


def read_mkdocs(name: str, read: Callable[[str], str | None]) -> MkDocsFile:
    """`read` gives the text of a file by its name, or None if there is none."""
    names, values = [name], _values(name, read)
    while parent := values.pop("INHERIT", None):
        above = inside(posixpath.dirname(names[-1]), parent)
        if above is None or above in names or len(names) == _MOST_FILES:
            raise ControlFileError(
                f"{names[-1]}: `INHERIT` must name another file inside the canon, since it may "
                "exclude pages. Copy its settings here."
            )
        names.append(above)
        values = _merged(_values(above, read), values)
    _refuse_hiding_plugins(name, values)
    docs = inside(posixpath.dirname(name), values.get("docs_dir") or "docs")
    if docs is None:
        raise ControlFileError(f"{name}: `docs_dir` must be a folder inside the canon.")
    return MkDocsFile(tuple(names), "" if docs == "." else f"{docs}/", values)


def _refuse_hiding_plugins(name: str, values: dict[str, Any]) -> None:
    plugins = values.get("plugins") if "exclude_docs" not in values else None
    for plugin in plugins if isinstance(plugins, dict | list) else ():
        for called in plugin if isinstance(plugin, dict) else [plugin]:
            if called in _HIDING_PLUGINS:
                raise ControlFileError(
                    f"{name}: the plugin `{called}` hides pages, and kbpublic runs no plugin. List "
                    "those pages in `exclude_docs`, which may be empty if there are none."
                )


def _values(name: str, read: Callable[[str], str | None]) -> dict[str, Any]:
    if (text := read(name)) is None:
        raise ControlFileError(
            f"{name} is missing, and may exclude pages. Restore it and add it to git, or remove "
            "the setting `mkdocs`."
        )
    try:
        top = yaml.compose(text, _Loader)
        values = yaml.load(text, _Loader)
        _count(values, _MOST_VALUES)
    except (yaml.YAMLError, ValueError, RecursionError) as problem:
        mark = getattr(problem, "problem_mark", None)
        where = f"line {mark.line + 1}" if mark else "it"
        raise ControlFileError(
            f"{name} is not valid YAML. Correct {where}, and indent with spaces."
        ) from None
    if top is None or not isinstance(values, dict):
        raise ControlFileError(f"{name} holds no settings. Start it with `site_name: NAME`.")
    tagged = [key.value for key, value in top.value if not re.search(r":(str|null)$", value.tag)]
    for key in _STEERING:
        nodes = [value for each, value in top.value if each.value == key]
        if len(nodes) > 1:
            raise ControlFileError(
                f"{name} has `{key}` more than once, and only the last would count. Make them one."
            )
        is_text = key not in tagged and isinstance(values.get(key) or "", str)
        if not is_text or any(_joins_lines(node, text) for node in nodes):
            raise ControlFileError(
                f"{name}: `{key}` must be plain text, without a tag such as !ENV. For several "
                f"lines, write `{key}: |` and indent them below it."
            )
    return values


def _joins_lines(node: yaml.ScalarNode, text: str) -> bool:
    """Without `|`, YAML makes several patterns into one, which matches nothing."""
    written = text[node.start_mark.index : node.end_mark.index].splitlines()
    lines = [line for line in written[node.style == ">" :] if line.strip()]
    return node.style != "|" and len(lines) > max(len(node.value.strip().splitlines()), 1)


def _count(value: object, left: int) -> int:
    """Aliases can make a short file endless."""
    if left < 0:
        raise ValueError
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            left = _count(each, left)
    return left - 1


def _merged(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    tables = [k for k in child if isinstance(child[k], dict) and isinstance(parent.get(k), dict)]
    return parent | child | {key: _merged(parent[key], child[key]) for key in tables}
