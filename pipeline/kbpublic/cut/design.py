"""Cuts what `mkdocs.yml` asks for down to what may be public."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, suffix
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
    sheets = _sheets(canons, design)
    named = (named_by(canons, each) for each in (design.logo, design.favicon, *sheets))
    return [target.path for target in named if target]


def _sheets(canons: Canons, design: Design) -> list[str]:
    """A file of another type would keep its comments and addresses."""
    named = {typed: named_by(canons, typed) for typed in design.stylesheets}
    return [typed for typed, target in named.items() if not target or suffix(target.path) == ".css"]


def cut_design(
    canons: Canons,
    public: list[str],
    known: Iterable[str],
    at_top: bool,
    is_public: Callable[[Target], bool],
) -> tuple[Design, list[Finding]]:
    """`known` are the paths of all candidates. `is_public` judges a link, with its heading."""
    if (project := canons.settings.project) is None:
        return Design(), []
    cutter = _DesignCutter(canons, PathSet(public), PathSet(known), at_top, is_public)
    design, root = cutter.cut(project.design), canons.primary.id
    design = design.limited_to(site_path(path, at_top, design.has_top) for path in public)
    findings = []
    layout = canons.primary.source.layout
    if layout.folder and not layout.docs:
        cutter.left_out.append(
            "docs_dir (pages at the canon's top are not published; move them to a folder)"
        )
    if unused := [*project.without_effect, *dict.fromkeys(cutter.left_out)]:
        message = f"These settings have no effect: {', '.join(unused)}."
        findings.append(warning("mkdocs", root, MKDOCS_FILE, message))
    return design, findings


class _DesignCutter:
    def __init__(
        self,
        canons: Canons,
        public: PathSet,
        known: PathSet,
        at_top: bool,
        is_public: Callable[[Target], bool],
    ) -> None:
        self._is_public = is_public
        self._canons, self._public, self._known, self._at_top = canons, public, known, at_top
        self._has_top = bool(canons.primary.source.layout.beside)
        self.left_out: list[str] = []

    def cut(self, asked: Design) -> Design:
        default = next((each.locale for each in asked.languages if each.default), "")
        nav = self._menu(asked.nav, _spellings(default, asked.structure))
        css = _sheets(self._canons, asked)
        if set(css) != set(asked.stylesheets):
            self.left_out.append("extra_css (a file that is not .css)")
        sheets = (self._file("extra_css", each) for each in css)
        redirects = ((self._old(old), self._new(new)) for old, new in asked.redirects)
        return replace(
            asked,
            has_top=self._has_top,
            nav=nav,
            logo=self._file("theme.logo", asked.logo),
            favicon=self._file("theme.favicon", asked.favicon),
            stylesheets=tuple(filter(None, sheets)),
            redirects=tuple(pair for pair in redirects if all(pair)),
            languages=tuple(self._language(each, asked.structure) for each in asked.languages),
        )

    def _language(self, asked: Language, structure: str) -> Language:
        return replace(asked, nav=self._menu(asked.nav, _spellings(asked.locale, structure)))

    def _menu(
        self, items: Iterable[MenuItem], spellings: Callable[[str], Iterator[str]]
    ) -> tuple[MenuItem, ...]:
        kept = []
        for item in items:
            if item.path:
                named = filter(None, (named_by(self._canons, s) for s in spellings(item.path)))
                target = next((each for each in named if self._known.holds(each.path)), None)
                if target is None:
                    self.left_out.append("nav (an entry that names no file)")
                elif self._is_public(target) and (path := self._on_site(target.path)):
                    kept.append(replace(item, path=path, fragment=target.fragment))
            else:
                kept.append(replace(item, children=self._menu(item.children, spellings)))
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
        has_heading = path and target.fragment and self._is_public(target)
        return f"{path}#{target.fragment}" if has_heading else path


def _spellings(locale: str, structure: str) -> Callable[[str], Iterator[str]]:
    """In a language's menu, `a.md` is `en/a.md` or `a.en.md` where there is one."""

    def of(typed: str) -> Iterator[str]:
        stem, ending = posixpath.splitext(typed)
        if locale:
            yield f"{locale}/{typed}" if structure == "folder" else f"{stem}.{locale}{ending}"
        yield typed

    return of
