"""Cuts what `mkdocs.yml` asks for down to what may be public."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE
from kbpublic.canon.layout import MKDOCS_FILE
from kbpublic.canon.resolver import Canons
from kbpublic.cut.exclusions import canon_page
from kbpublic.markdown.targets import PathSet, Target, local_target
from kbpublic.slice.design import Design, Language, MenuItem, is_link, site_path


def named_by(canons: Canons, typed: str) -> Target | None:
    """What a path in `mkdocs.yml` names. None for an address on another site."""
    layout = canons.primary.source.layout
    target = local_target(f"{layout.docs}index.md", re.sub("^/(?!/)", "", typed))
    if not target or not typed:
        return None
    path = layout.path(f"{target.path}/").rstrip("/")
    return Target(canon_page(canons.settings.project, path) or path, target.fragment)


def design_files(canons: Canons) -> list[str]:
    """The logo, the favicon and the style sheets."""
    design = canons.settings.project.design if canons.settings.project else Design()
    named = (named_by(canons, each) for each in (design.logo, design.favicon, *design.stylesheets))
    return [target.path for target in named if target]


def cut_design(
    canons: Canons, public: Iterable[str], known: Iterable[str], at_top: bool
) -> tuple[Design, list[Finding]]:
    """`known` are the paths of all candidates."""
    if (project := canons.settings.project) is None:
        return Design(), []
    cutter = _DesignCutter(canons, PathSet(public), PathSet(known), at_top)
    design, root = cutter.cut(project.design), canons.primary.id
    findings = []
    if unused := [*project.without_effect, *dict.fromkeys(cutter.left_out)]:
        message = f"These settings have no effect: {', '.join(unused)}."
        findings.append(warning("mkdocs", root, MKDOCS_FILE, message))
    return design, findings


class _DesignCutter:
    def __init__(self, canons: Canons, public: PathSet, known: PathSet, at_top: bool) -> None:
        self._canons, self._public, self._known, self._at_top = canons, public, known, at_top
        self._has_top = bool(canons.primary.source.layout.beside)
        self.left_out: list[str] = []

    def cut(self, asked: Design) -> Design:
        default = next((each.locale for each in asked.languages if each.default), "")
        nav = self._menu(asked.nav, _spellings(default, asked.structure))
        sheets = (self._file("extra_css", each) for each in asked.stylesheets)
        redirects = ((self._old(old), self._new(new)) for old, new in asked.redirects)
        return replace(
            asked,
            has_top=self._has_top,
            nav=nav,
            logo=self._file("theme.logo", asked.logo),
            favicon=self._file("theme.favicon", asked.favicon),
            stylesheets=tuple(filter(None, sheets)),
            redirects=tuple(pair for pair in redirects if all(pair)),
            languages=tuple(self._language(each, nav, asked.structure) for each in asked.languages),
        )

    def _language(self, asked: Language, shared: tuple[MenuItem, ...], structure: str) -> Language:
        nav = self._menu(asked.nav, _spellings(asked.locale, structure))
        titles = {item.title for top in nav or shared for item in top.walk()}
        translations = tuple(pair for pair in asked.nav_translations if pair[0] in titles)
        return replace(asked, nav=nav, nav_translations=translations)

    def _menu(
        self, items: Iterable[MenuItem], spellings: Callable[[str], Iterator[str]]
    ) -> tuple[MenuItem, ...]:
        """An entry goes with its page, and a section with its last entry."""
        kept = []
        for item in items:
            if item.path:
                named = filter(None, (named_by(self._canons, s) for s in spellings(item.path)))
                target = next((each for each in named if self._known.holds(each.path)), None)
                if target is None:
                    self.left_out.append("nav (an entry that names no file)")
                elif path := self._on_site(target.path):
                    kept.append(replace(item, path=path, fragment=target.fragment))
            elif item.url:
                kept.append(item)
            elif children := self._menu(item.children, spellings):
                kept.append(replace(item, children=children))
        return tuple(kept)

    def _on_site(self, path: str) -> str:
        found = self._public.file(path) or self._public.folder(path)
        return site_path(found, self._at_top, self._has_top) if found else ""

    def _file(self, key: str, typed: str) -> str:
        target = named_by(self._canons, typed)
        path = self._on_site(target.path) if target and self._public.file(target.path) else ""
        if typed and not path:
            self.left_out.append(f"{key} (a file that is missing, withheld or on another site)")
        return path

    def _old(self, typed: str) -> str:
        """The name of a file that is withheld is no address."""
        target = named_by(self._canons, typed)
        if not target or not target.path.startswith(KNOWLEDGE):
            return ""
        is_withheld = self._known.file(target.path) and not self._public.file(target.path)
        return "" if is_withheld else site_path(target.path, self._at_top, self._has_top)

    def _new(self, typed: str) -> str:
        if (target := named_by(self._canons, typed)) is None:
            return typed if is_link(typed) else ""
        path = self._on_site(target.path)
        return f"{path}#{target.fragment}" if path and target.fragment else path


def _spellings(locale: str, structure: str) -> Callable[[str], Iterator[str]]:
    """A menu may name `a.md` where there is only `en/a.md` or `a.en.md`."""

    def of(typed: str) -> Iterator[str]:
        yield typed
        stem, ending = posixpath.splitext(typed)
        if locale:
            yield f"{locale}/{typed}" if structure == "folder" else f"{stem}.{locale}{ending}"

    return of
