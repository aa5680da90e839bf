"""The TOML that names the roots on one machine, shared with the agent-notes MCP server."""

import difflib
from dataclasses import dataclass, field
from pathlib import Path

from kbpublic.base.decoding import decode
from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.paths import expand_home, fold, on_disk
from kbpublic.base.regex import regex
from kbpublic.canon.toml import Table

VERSION = 1

_ROOT_ID = regex(r"\w[\w.-]*")


@dataclass(frozen=True)
class Config:
    primary_id: str | None = None
    primary_path: Path | None = None
    named: dict[str, Path] = field(default_factory=dict)
    read_only: dict[str, Path] = field(default_factory=dict)
    default_scope: str | None = None
    scope_map: str = "work/local/workspace-scope-map-v1.md"
    scope_aliases: str = "work/local/scope-alias-map-v1.md"


def root_id(name: str, where: str) -> str:
    if not _ROOT_ID.fullmatch(name):
        raise KbError(f"{where}: {name!r} cannot be a root's id. Use letters, digits, `-` and `_`.")
    return name.casefold()


def read_config(file: Path) -> Config:
    try:
        text = decode(file.read_bytes())
    except OSError as problem:
        raise KbError(
            f"Cannot read the config {file}: {problem.strerror}. Check its path."
        ) from None
    except UnreadableError:
        raise KbError(f"The config {file} is not UTF-8. Save it as UTF-8.") from None
    top = Table.parse(text, str(file))
    top.require_version(VERSION)
    top.refuse_misspelt(["knowledge", "workspace"])
    knowledge, workspace = top.table("knowledge"), top.table("workspace")
    knowledge.refuse_misspelt(["primary", "roots", "read_only"])

    named: dict[str, Path] = {}
    roots = knowledge.table("roots")
    for key in roots.values:
        named[root_id(key, str(file))] = _folder(roots, key, file, named.get(key.casefold()))
    read_only: dict[str, Path] = {}
    for entry in knowledge.tables("read_only"):
        if not entry.text("id"):
            raise entry.wrong("id", 'is missing; add a line such as id = "group"')
        name = root_id(entry.text("id"), str(file))
        earlier = read_only.get(name) or named.get(name)
        by_id_alone = earlier if "path" not in entry.values else None
        read_only[name] = by_id_alone or _folder(entry, "path", file, earlier)

    primary = knowledge.text("primary")
    primary_id = fold(primary) if fold(primary) in named else None
    primary_path = named.get(fold(primary))
    if primary and primary_path is None:
        primary_path = _folder(knowledge, "primary", file, None)
        close = difflib.get_close_matches(fold(primary), named, 1)
        if close and _ROOT_ID.fullmatch(primary) and not primary_path.is_dir():
            fix = f"is no key of [knowledge.roots] and no folder; did you mean `{close[0]}`"
            raise knowledge.wrong("primary", fix)
    return Config(
        primary_id,
        primary_path,
        named,
        read_only,
        workspace.text("default_scope") or None,
        workspace.text("scope_map") or Config.scope_map,
        workspace.text("scope_aliases") or Config.scope_aliases,
    )


def _folder(table: Table, key: str, file: Path, earlier: Path | None) -> Path:
    value = table.text(key)
    if not value:
        raise table.wrong(key, "is missing or empty; give the canon's folder")
    if not table.values[key].replace("\u00a0", " ").isprintable():
        raise table.wrong(key, "holds a backslash escape; write the path with `/`")
    spelled = expand_home(value.replace("\\", "/"))
    folder = on_disk(file.absolute().parent, spelled).resolve()
    if earlier not in (None, folder):
        raise table.wrong(key, f"gives one id a second folder, beside {earlier}; keep one")
    return folder
