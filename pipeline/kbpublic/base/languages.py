"""The language that a page's path names: by a suffix, `a.en.md`, or by a folder, `en/a.md`."""

import posixpath
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kbpublic.base.paths import fold, for_each_path
from kbpublic.base.regex import regex

# ISO 639-1 codes. Those that mostly mean something else are left out: `ts`, `sh` and `ml` as a
# suffix, and `it`, `hr` or `cs` as a folder. A site that declares such a language gets it too.
_AS_FOLDER = "ar bg da de en es fi fr he hu hy ja ka kk ko lt lv nl pl pt ro ru sk sr sv tr uk zh"
_AS_SUFFIX = f"{_AS_FOLDER} az be bn ca cs el et fa hi hr id it ky nb no sl th ur uz vi"
_TAG = regex(r"([a-z]{2,3})(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl))?")


class Version(NamedTuple):
    """`original` is the folded path without the language. All versions of a page share it."""

    language: str
    original: str


def version_of(path: str, declared: Collection[str] = ()) -> Version | None:
    """None for a path that names no language."""
    return _version(path, tuple(declared))


@for_each_path
def _version(path: str, declared: tuple[str, ...]) -> Version | None:
    found = _respelled(fold(path), declared, "")
    return Version(*found) if found else None


def in_language(path: str, declared: Collection[str], language: str) -> str:
    """The path with this language in the place of its own, or with none for an empty one."""
    found = _respelled(path, declared, language)
    return found[1] if found else path


def originals(language: str, among: Collection[str], declared: Sequence[str]) -> list[str]:
    """Of a page's languages, those that this one seems translated from.

    That is the version without a language, else that in the site's own, else any other.
    """
    first = next((each for each in ("", *declared[:1]) if each in among), None)
    return [each for each in (among if first is None else (first,)) if each != language]


def folder_language(name: str, declared: Collection[str] = ()) -> str | None:
    return _language(name, _AS_FOLDER, declared)


def _respelled(path: str, declared: Collection[str], other: str) -> tuple[str, str] | None:
    """The path's language, and the path with `other` in its place."""
    stem, ending = posixpath.splitext(path)
    rest, last = posixpath.splitext(stem)
    if language := _language(last[1:], _AS_SUFFIX, declared):
        return language, rest + (other and f".{other}") + ending
    *folders, name = path.split("/")
    for at, folder in enumerate(folders):
        if language := folder_language(folder, declared):
            parts = [*folders[:at], other, *folders[at + 1 :], name]
            return language, "/".join(parts if other else parts[:at] + parts[at + 1 :])
    return None


def is_tag(code: str) -> bool:
    return bool(_TAG.fullmatch(code.lower()))


def language_tag(code: str) -> str:
    """As HTML spells it: `pt-BR` for `pt_br`."""
    language, _, part = code.lower().replace("_", "-").partition("-")
    return f"{language}-{part.upper() if len(part) == 2 else part.title()}" if part else language


def _language(word: str, known: str, declared: Collection[str]) -> str | None:
    tag = _TAG.fullmatch(word.lower())
    is_known = tag and (tag[1] in known.split() or language_tag(word) in declared)
    return language_tag(word) if is_known else None
