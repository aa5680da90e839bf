"""What a `mkdocs.yml` asks for. Its paths are as typed, until the cut has judged them."""

import html
import re
from dataclasses import dataclass, replace
from typing import Any

from kbpublic.base.regex import regex
from kbpublic.slice.design import Design, Language, MenuItem, Palette, SocialLink, is_link
from kbpublic.slice.model import SiteSettings

# The site has these whatever the file says.
_BUILT_IN = ("search", "tags", "kbpublic", "kbpublic-adr")
_TABS = "navigation.tabs"
_FEATURES = (_TABS, "navigation.path", "navigation.footer", "content.code.copy")
_NAME = regex(r"[\w-]+", re.ASCII)
_ELSEWHERE = regex(r"[^/#?]*:|//")


@dataclass(frozen=True)
class Project:
    """`excluded` has the text of `exclude_docs` and of `draft_docs`, each after its key."""

    site: SiteSettings
    design: Design
    excluded: tuple[tuple[str, str], ...]
    without_effect: tuple[str, ...]


def project_of(values: dict[str, Any]) -> Project:
    return _Reader().project(values)


class _Reader:
    """Takes each setting that it honours out of its table, so that what stays has no effect."""

    def __init__(self) -> None:
        self._tables: list[tuple[str, dict[Any, Any]]] = []
        self._unused: list[str] = []

    def project(self, values: dict[str, Any]) -> Project:
        top = self._table("", values)
        named = top.pop("theme", None)
        theme = self._table("theme.", {"name": named} if isinstance(named, str) else named)
        if theme.get("name") in ("material", "kbpublic"):
            del theme["name"]
        top.pop("docs_dir", None)
        excluded = tuple((key, top.pop(key, None) or "") for key in ("exclude_docs", "draft_docs"))
        plugins = self._plugins(top.pop("plugins", None))
        maps = self._table("plugins.redirects.", plugins.pop("redirects", None))
        i18n = self._table("plugins.i18n.", plugins.pop("i18n", None))
        languages = self._languages(i18n.pop("languages", None))
        structure = "folder" if i18n.pop("docs_structure", None) == "folder" else "suffix"
        features = [_text(each) for each in _list(theme.pop("features", None))]
        self._unused += [f"theme.features.{each}" for each in features if each not in _FEATURES]
        light, dark = self._palettes(theme.pop("palette", None))
        design = Design(
            description=_text(top.pop("site_description", None)),
            copyright=_plain(top.pop("copyright", None)),
            repo_name=_text(top.pop("repo_name", None)),
            nav=self._menu(top.pop("nav", None)),
            tabs=_TABS in features,
            logo=_text(theme.pop("logo", None)),
            favicon=_text(theme.pop("favicon", None)),
            light=light,
            dark=dark,
            stylesheets=tuple(map(_text, _list(top.pop("extra_css", None)))),
            social=self._social(self._table("extra.", top.pop("extra", None)).pop("social", None)),
            redirects=_pairs(maps.pop("redirect_maps", None)),
            languages=languages,
            structure=structure if languages else "",
        )
        site = self._site(top, _text(theme.pop("language", None)))
        self._unused += [f"{prefix}{key}" for prefix, table in self._tables for key in table]
        return Project(site, design, excluded, tuple(sorted(set(self._unused))))

    def _table(self, prefix: str, value: object) -> dict[Any, Any]:
        self._tables.append((prefix, dict(value) if isinstance(value, dict) else {}))
        return self._tables[-1][1]

    def _site(self, top: dict[str, Any], language: str) -> SiteSettings:
        keys = {"name": "site_name", "url": "site_url", "repo_url": "repo_url"}
        typed = {ours: _text(top.pop(key, None)) for ours, key in keys.items()}
        site, problems = SiteSettings(language=language, **typed).checked()
        self._unused += [keys.get(key, "theme.language") for key in problems]
        return site

    def _plugins(self, value: object) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for each in _list(value):
            found |= each if isinstance(each, dict) else {_text(each): None}
        used = {
            name: options
            for name, options in found.items()
            if name not in _BUILT_IN
            if not (isinstance(options, dict) and _is_no(options.get("enabled")))
        }
        return self._table("plugins.", used)

    def _menu(self, value: object) -> tuple[MenuItem, ...]:
        pairs = [
            pair
            for each in _list(value)
            for pair in (each.items() if isinstance(each, dict) else [("", each)])
        ]
        items = []
        for title, target in pairs:
            item, typed = MenuItem(_text(title)), _text(target)
            if isinstance(target, list | dict):
                items.append(replace(item, children=self._menu(target)))
            elif not _ELSEWHERE.match(typed):
                items += [replace(item, path=typed)] if typed else []
            elif self._is_link("nav", typed):
                items.append(replace(item, url=typed))
        return tuple(items)

    def _is_link(self, key: str, typed: str) -> bool:
        if not is_link(typed):
            self._unused.append(f"{key} (a link that is not http, https, mailto or tel)")
        return is_link(typed)

    def _palettes(self, value: object) -> tuple[Palette, Palette]:
        """The light one and the dark one. Where only one is given, the other takes its colours."""
        found: dict[bool, Palette] = {}
        for each in _list(value):
            if isinstance(each, dict):
                keys = ("scheme", "primary", "accent")
                names = (_text(each.get(key)).replace(" ", "-") for key in keys)
                palette = Palette(*(name if _NAME.fullmatch(name) else "" for name in names))
                is_dark = bool(re.search("slate|dark", palette.scheme + _text(each.get("media"))))
                if palette != Palette():
                    usual = "slate" if is_dark else "default"
                    found.setdefault(is_dark, replace(palette, scheme=palette.scheme or usual))
        other = replace(next(iter(found.values()), Palette()), scheme="")
        return found.get(False, other), found.get(True, other)

    def _social(self, value: object) -> tuple[SocialLink, ...]:
        links = (
            SocialLink(*(_text(each.get(key)) for key in ("icon", "link", "name")))
            for each in _list(value)
            if isinstance(each, dict)
        )
        return tuple(link for link in links if self._is_link("extra.social", link.url))

    def _languages(self, value: object) -> tuple[Language, ...]:
        found = []
        for each in _list(value):
            table = self._table("plugins.i18n.languages.", each)
            locale = _text(table.pop("locale", None))
            language = Language(
                locale,
                _text(table.pop("name", None)) or locale,
                _text(table.pop("default", None)).lower() in ("true", "yes", "on"),
                _text(table.pop("site_name", None)),
                _text(table.pop("site_description", None)),
                self._menu(table.pop("nav", None)),
                _pairs(table.pop("nav_translations", None)),
            )
            if _is_no(table.pop("build", None)):
                self._unused.append("plugins.i18n.languages.build (use exclude_docs)")
            elif _NAME.fullmatch(locale):
                found.append(language)
        return tuple(found)


def _text(value: object) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    return text.encode("utf-8", "replace").decode()


def _plain(value: object) -> str:
    """A copyright line is written as HTML, and shown as text."""
    return _text(html.unescape(re.sub(r"<!--.*?(?:-->|$)|</?[a-zA-Z][^<>@]*>", " ", _text(value))))


def _is_no(value: object) -> bool:
    return _text(value).lower() in ("false", "no", "off")


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _pairs(value: object) -> tuple[tuple[str, str], ...]:
    pairs = ((_text(k), _text(v)) for k, v in value.items()) if isinstance(value, dict) else ()
    return tuple(pair for pair in pairs if all(pair))
