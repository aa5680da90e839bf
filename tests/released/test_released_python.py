"""Python programs written against the release."""

import dataclasses
import importlib
import inspect
import json
import pkgutil
import sys
import typing
from importlib.metadata import entry_points
from pathlib import Path

import kbpublic
from support import shared, spawn

# The stages' entry points, by their released names. The types that they use are found from them.
STAGES = {
    "canon.resolver": "resolve locate",
    "cut.run": "cut cut_around",
    "cut.explain": "explain",
    "guard.whole": "guard",
    "guard.change": "guard_change",
    "findings": "blocks error warning in_reading_order",
    "errors": "KbError InputError",
    "slice.store": "read_slice write_slice write_zip slice_contents",
    "slice.manifest": "dump_manifest parse_manifest",
    "site.build": "build_site",
    "publish.run": "publish_to",
    "publish.remotes": "parse_remote parse_remote_list parse_branch",
    "publish.difference": "compare",
    "adr.folder": "log_of read_folder",
    "adr.read": "read_record",
    "search.answer": "search",
    "search.files": "slice_collection",
    "search.static_index": "index_files",
    "canon.library": "owner_collection",
    "cli.main": "main",
}
# Some fields hold these, but no stage takes or returns them: they ran raw git commands.
GIT_RUNNERS = ("Repo", "Scratch")
# Parameters of inner methods that have another name today. A call by position is as it was.
RENAMED = {
    "own_passages": {"suspect": "file"},
}


def test_the_released_program_runs_unchanged(release, tmp_path):
    examples = release.folder / "examples"
    command = [
        sys.executable,
        shared("released/program.py"),
        examples / "personal",
        examples / "org",
    ]
    for name in ("then", "now"):
        (tmp_path / name).mkdir()
    then = spawn(*command, tmp_path / "then", env=release.env)
    now = spawn(*command, tmp_path / "now")
    assert (then.code, now.code) == (0, 0), then.err + now.err
    assert now.json == then.json
    assert now.json["records"] > 0


def plugin_files():
    points = [*entry_points(group="mkdocs.plugins"), *entry_points(group="mkdocs.themes")]
    modules = ["kbpublic", *(point.module for point in points if point.dist.name == "kbpublic")]
    return [importlib.import_module(module).__file__ for module in modules]


def test_the_release_under_test_runs_its_own_code_plugins_and_theme(release):
    files = release.call(plugin_files)
    assert len(files) == 4
    assert all(Path(file).is_relative_to(release.folder) for file in files)


def test_every_released_module_imports_and_none_is_loaded_twice(release):
    names = [
        ".".join(file.relative_to(source).with_suffix("").parts).removesuffix(".__init__")
        for source in release.sources
        for file in source.rglob("*.py")
        if file.stem != "__main__"
    ]
    assert "kbpublic.guard.secrets.values" in names
    modules = [importlib.import_module(name) for name in names]
    loaded = [module for name, module in sys.modules.items() if name.startswith("kbpublic")]
    for module in modules:
        assert {other for other in loaded if other.__file__ == module.__file__} == {module}


def test_an_old_name_gives_the_same_object_and_an_unknown_one_is_an_error():
    from kbpublic.errors import KbError

    from kbpublic import limits

    assert KbError is kbpublic.KbError
    assert limits is importlib.import_module("kbpublic.base.limits")
    assert not hasattr(importlib.import_module("kbpublic.guard.copies"), "unknown")
    assert not hasattr(kbpublic, "unknown")


def test_every_moved_name_is_there():
    from kbpublic.released import NAMES

    for module, names in NAMES.items():
        for name in names:
            assert pkgutil.resolve_name(f"kbpublic.{module}:{name}") is not None


def test_the_api_loads_on_first_use():
    program = (
        "import json, sys, kbpublic.cli.main; before = list(sys.modules); "
        "from kbpublic import *; Session, Review, ApprovedSlice, Finding, KbError; "
        "print(json.dumps(before))"
    )
    result = spawn(sys.executable, "-c", program)
    assert result.code == 0, result.err
    assert not {"kbpublic.session", "kbpublic.cut"} & set(json.loads(result.out))


def parameters(thing):
    """Name, kind and whether it is required. None for what has no signature."""
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    return [[p.name, p.kind.name, p.default is p.empty and "VAR" not in p.kind.name] for p in found]


def members(thing):
    if not inspect.isclass(thing):
        return {}
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    names = [*dir(thing), *(field.name for field in fields)]
    return {name: parameters(getattr(thing, name, None)) for name in names if name[0] != "_"}


def our_classes(hint):
    if inspect.isclass(hint) and hint.__module__.startswith("kbpublic."):
        yield hint
    for part in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from our_classes(part)


def stages():
    """The entry points, the types that they take and return, and the types of their fields."""
    waiting = [
        pkgutil.resolve_name(f"kbpublic.{module}:{name}")
        for module, names in STAGES.items()
        for name in names.split()
    ]
    found = {}
    for thing in waiting:
        if (name := f"{thing.__module__}:{thing.__name__}") not in found:
            found[name] = [parameters(thing), members(thing)]
            used = our_classes(list(typing.get_type_hints(thing).values()))
            waiting += [cls for cls in used if cls.__name__ not in GIT_RUNNERS]
    return found


def renamed(method, old):
    return old and [[RENAMED.get(method, {}).get(name, name), *rest] for name, *rest in old]


def takes_the_same_calls(old, new):
    if old is None or new is None:
        return old is None
    placed = [name for name, kind, _ in old if kind.startswith("POSITIONAL")]
    return (
        placed == [name for name, kind, _ in new if kind.startswith("POSITIONAL")][: len(placed)]
        and {name for name, _, _ in old} <= {name for name, _, _ in new}
        and {name for name, _, needed in new if needed}
        <= {name for name, _, needed in old if needed}
    )


def test_the_stages_and_their_types_take_the_released_calls(release):
    released = release.call(stages)
    assert {"kbpublic.cut.model:Cut", "kbpublic.slice.model:PublicFile"} <= released.keys()
    broken = []
    for name, (old, old_members) in released.items():
        module, _, attribute = name.partition(":")
        thing = getattr(importlib.import_module(module), attribute, None)
        if thing is None or not takes_the_same_calls(old, parameters(thing)):
            broken.append(name)
            continue
        now = members(thing)
        broken += [
            f"{name}.{member}"
            for member, was in old_members.items()
            if member not in now or not takes_the_same_calls(renamed(member, was), now[member])
        ]
    assert not broken, "\n".join(broken)
