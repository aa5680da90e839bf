"""How a site looks and is laid out, as its `mkdocs.yml` asks and the cut allows.

Every path here is a *site path*: `index.md`, `en/faq.md`, `knowledge/a.md`. `site_path` gives it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, get_args, get_origin, get_type_hints

from kbpublic.base.languages import is_tag, language_tag
from kbpublic.base.paths import KNOWLEDGE, SITE_FOLDER, folders_above
from kbpublic.base.regex import regex

_LINK = regex(r"""(?:https?://[^\s/@\\"'<>]+(?:[/?#]|$)|mailto:|tel:)[^\s"<>\\]*""", re.I)


@dataclass(frozen=True)
class MenuItem:
    """A page or file (`path`), another site (`url`), or a section. A page may have no title."""

    title: str = ""
    path: str = ""
    url: str = ""
    fragment: str = ""
    children: "tuple[MenuItem, ...]" = ()

    def walk(self) -> "Iterator[MenuItem]":
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Palette:
    scheme: str = ""
    primary: str = ""
    accent: str = ""


@dataclass(frozen=True)
class SocialLink:
    icon: str = ""
    url: str = ""
    name: str = ""


@dataclass(frozen=True)
class Language:
    """`nav_translations` pairs a title of the site's menu with its translation."""

    locale: str = ""
    name: str = ""
    default: bool = False
    site_name: str = ""
    site_description: str = ""
    nav: tuple[MenuItem, ...] = ()
    nav_translations: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Design:
    """With `has_top`, the slice's `SITE_FOLDER` is served at the site's top, beside `knowledge/`.

    `redirects` pairs an old path with a new one, which may have a `#fragment`, or with a URL.
    `structure` is "folder" or "suffix" where there are `languages`.
    """

    has_top: bool = False
    description: str = ""
    copyright: str = ""
    repo_name: str = ""
    nav: tuple[MenuItem, ...] = ()
    tabs: bool = False
    logo: str = ""
    favicon: str = ""
    light: Palette = Palette()
    dark: Palette = Palette()
    stylesheets: tuple[str, ...] = ()
    social: tuple[SocialLink, ...] = ()
    redirects: tuple[tuple[str, str], ...] = ()
    languages: tuple[Language, ...] = ()
    structure: str = ""

    @property
    def is_set(self) -> bool:
        return self != Design()

    @property
    def language_names(self) -> dict[str, str]:
        """By tag, the default language first."""
        languages = sorted(self.languages, key=lambda language: not language.default)
        return {language_tag(each.locale): each.name for each in languages if is_tag(each.locale)}

    def language(self, tag: str) -> Language:
        return next((e for e in self.languages if language_tag(e.locale) == tag), Language())

    def menu_in(self, tag: str) -> tuple[MenuItem, ...]:
        own = self.language(tag)
        return _translated(own.nav or self.nav, dict(own.nav_translations))

    def limited_to(self, paths: Iterable[str]) -> "Design":
        """Without all that names a file outside these site paths, a menu's titles included."""
        if not self.is_set:
            return self
        held = {"", *paths}
        held |= folders_above(held)
        nav, languages = _menu_of(self.nav, held), []
        for language in self.languages:
            own = _menu_of(language.nav, held)
            titles = {item.title for top in own or nav for item in top.walk()}
            translations = tuple(pair for pair in language.nav_translations if pair[0] in titles)
            languages.append(replace(language, nav=own, nav_translations=translations))
        return replace(
            self,
            nav=nav,
            logo=self.logo if self.logo in held else "",
            favicon=self.favicon if self.favicon in held else "",
            stylesheets=tuple(path for path in self.stylesheets if path in held),
            redirects=tuple(
                (old, new)
                for old, new in self.redirects
                if is_link(new) or new.partition("#")[0] in held
            ),
            languages=tuple(languages),
        )


def _translated(items: Iterable[MenuItem], titles: dict[str, str]) -> tuple[MenuItem, ...]:
    return tuple(
        replace(i, title=titles.get(i.title, i.title), children=_translated(i.children, titles))
        for i in items
    )


def _menu_of(items: Iterable[MenuItem], held: set[str]) -> tuple[MenuItem, ...]:
    """An entry goes with its page, and a section with its last entry."""
    kept = (replace(i, children=_menu_of(i.children, held)) for i in items if i.path in held)
    return tuple(item for item in kept if item.path or item.url or item.children)


def site_path(path: str, at_top: bool, has_top: bool) -> str:
    """Where the site puts a file of the slice."""
    return path.removeprefix(KNOWLEDGE if at_top else SITE_FOLDER if has_top else "")


def is_link(text: str) -> bool:
    """Whether it leads to another site, and can neither run code nor hold a password."""
    return bool(_LINK.fullmatch(text))


def to_json(value: object) -> Any:
    """Leaves out what is unset."""
    if is_dataclass(value):
        written = {f.name: to_json(getattr(value, f.name)) for f in fields(value)}
        return {key: each for key, each in written.items() if each}
    return [to_json(each) for each in value] if isinstance(value, tuple) else value


def from_json(kind: Any, value: Any) -> Any:
    """Raises TypeError for a wrong shape, and skips the keys of a later release."""
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        hints = get_type_hints(kind)
        return kind(**{k: from_json(hints[k], each) for k, each in value.items() if k in hints})
    if get_origin(kind) is tuple and isinstance(value, list):
        first, rest = get_args(kind)
        if rest is ... or len(value) == 2:
            return tuple(from_json(first, each) for each in value)
    elif type(value) is kind:
        return value
    raise TypeError


def texts_of(value: object) -> Iterator[str]:
    """Every text in it, so that no field can pass the guard unread."""
    if isinstance(value, str):
        yield from filter(None, [value])
    elif is_dataclass(value):
        yield from texts_of(tuple(getattr(value, f.name) for f in fields(value)))
    elif isinstance(value, tuple):
        for each in value:
            yield from texts_of(each)
