"""Turns a slice into a site, short of its templates: parses every page, then connects them."""

from collections.abc import Callable, Collection, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property

from kbpublic.adr.log import DecisionLog
from kbpublic.adr.model import Declared
from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown
from kbpublic.base.pure import begin, cached_map, in_memory
from kbpublic.base.workers import Task
from kbpublic.search.static_index import IndexedPage, begin_terms
from kbpublic.site.addresses import (
    INDEX_FILE,
    assign_addresses,
    free_name,
    grant_permalinks,
    page_place,
)
from kbpublic.site.attachments import Attachment, make_inert
from kbpublic.site.backlinks import Backlinks
from kbpublic.site.decisions.log_page import log_page
from kbpublic.site.decisions.panel import record_panel
from kbpublic.site.decisions.view import INDEX_NAME, DecisionView
from kbpublic.site.document import Document
from kbpublic.site.embeds import with_embeds
from kbpublic.site.feed import atom_feed
from kbpublic.site.for_programs import (
    files_for_programs,
    indexed_pages,
    markdown_places,
    search_files,
)
from kbpublic.site.languages import Languages
from kbpublic.site.links import Linker
from kbpublic.site.look import Look, served_sheet, style_sheets
from kbpublic.site.menu import Menu
from kbpublic.site.navigation import Navigation
from kbpublic.site.old_addresses import read_wishes
from kbpublic.site.redirects import Redirect, mapped_redirects, moved_pages, redirect_files
from kbpublic.site.render import render_page
from kbpublic.site.settings import complete_settings
from kbpublic.site.snippets import with_snippets
from kbpublic.site.strings import strings_for
from kbpublic.site.tag_pages import TagPages
from kbpublic.site.top import at_path, by_site_path, relinked
from kbpublic.site.tree import Node, build_tree
from kbpublic.slice.design import Language
from kbpublic.slice.manifest import stored_design
from kbpublic.slice.model import Slice

_LOG_PLACE = "decisions/"


class Site:
    """`places` says where each file of the slice is served. `plain_files` are keyed by place.

    `views` are the pages that no file stands behind. `findings` leave out the decision log's own:
    they are for `kbpublic adr`, and must not stop a `--strict` build.
    """

    def __init__(self, public: Slice, documents: Mapping[str, Document]) -> None:
        moved, with_stubs = moved_pages(public), public.files
        if moved:
            public = replace(public, files={p: f for p, f in with_stubs.items() if p not in moved})
            documents = {path: each for path, each in documents.items() if path not in moved}
        documents = with_embeds(documents, public.files)
        self.settings, findings = complete_settings(public)
        self.strings = strings = strings_for(self.settings.language)
        attachments = {
            path: make_inert(file) for path, file in public.files.items() if path not in documents
        }
        self.design = design = public.design.limited_to(public.files)
        sheets = style_sheets(public)
        attachments |= {path: Attachment(path, b"") for path in sheets}
        addresses = assign_addresses(
            public.files,
            {path: attachment.served_as for path, attachment in attachments.items()},
            public.at_top,
            design.has_top,
        )
        wishes = read_wishes(public)
        left = grant_permalinks(addresses, wishes.permalinks, public.files)
        self.places = addresses.files
        attachments |= {p: Attachment(p, served_sheet(public, p, self.places)) for p in sheets}
        self.look = Look(design, self.places)
        self.findings = findings + addresses.findings + wishes.findings
        self.tree = tree = build_tree(public.files, documents, addresses)

        declared = public.design.language_names
        own = next(iter(declared), self.settings.language)
        self.languages = languages = Languages(tree, public.files, own, declared)
        self._strings = {each: strings_for(each) for each in (own, *languages.names)}
        self._editions: dict[str, Site] = {}
        self._terms: Task | None = None

        self.decisions = _decision_log(
            tuple(doc.declared for doc in documents.values() if doc.declared),
            tuple(public.files),
            tuple(file.roots for file in public.files.values()),
        )
        records = self.decisions.records
        log = Node(
            _log_place(self.places.values(), bool(records)),
            "decisions",
            strings["decisions"],
            view="decisions",
            parent=tree.home,
        )
        self.decision_view = DecisionView(
            records,
            urls={path: tree.pages[path].url for path in records},
            log_url=log.url,
            index_url=log.url + INDEX_NAME,
            strings=strings,
            roots={path: tree.pages[path].roots for path in records},
        )
        self.tags = TagPages(tree, strings["tags"], self.places.values())
        self.views = [log, *self.tags.nodes()]
        self.linker = Linker(
            tree, self.places, self.decisions, self.tags, strings, self._strings_of
        )
        self._in_sidebar = ([log] if records else []) + self.tags.nodes()[:1]
        self.navigation = self._navigation(own)
        self.backlinks = Backlinks(tree, self.linker, strings)

        self._public, self._attachments = public, attachments
        taken = [
            *(self.places[path] for path in attachments),
            self.decision_view.index_url,
            *(node.place for node in self.nodes()),
        ]
        self.feed_place = free_name(taken, "feed.xml")
        self.markdown_places = markdown_places(tree.pages, taken)
        old = assign_addresses(with_stubs, {}).files if moved else {}
        self._redirects = [
            *(Redirect(place, tree.pages[path]) for place, path in left),
            *(Redirect(old[path], tree.pages[to.path], to.fragment) for path, to in moved.items()),
            *mapped_redirects(public.design.redirects, tree),
            *(Redirect(place, tree.pages[path]) for place, path in wishes.others),
            *(Redirect(page_place(path), to) for path, to in languages.plugin_paths(declared)),
        ]

    @property
    def plain_files(self) -> dict[str, bytes]:
        """All that no template makes."""
        return self.other_files | self.search_files

    @cached_property
    def search_files(self) -> dict[str, bytes]:
        return search_files(self.strings, self._indexed, self._terms)

    def begin_search(self) -> None:
        self._terms = begin_terms(self._indexed)

    @cached_property
    def _indexed(self) -> list[IndexedPage]:
        return indexed_pages(self.tree, self.decisions.records, self.languages)

    @cached_property
    def other_files(self) -> dict[str, bytes]:
        tree, settings, strings = self.tree, self.settings, self.strings
        files = {self.places[path]: file.content for path, file in self._attachments.items()}
        files[self.decision_view.index_url] = self.decision_view.index_json()
        name = settings.name or strings["site_name"]
        files[self.feed_place] = atom_feed(tree, settings, name, self.feed_place)
        files |= files_for_programs(
            self._public, settings, strings, tree, self.decisions.records, self.markdown_places
        )
        pages = (node.place + INDEX_FILE for node in self.nodes())
        taken = [*files, *pages] if self._redirects else []
        return files | redirect_files(self._redirects, taken, settings.language)

    @property
    def in_language(self) -> Language:
        """What the design says for this edition's language."""
        given = self.design.language(self.settings.language)
        if given.site_name or self.settings.name or self.settings.language == self.languages.own:
            return given
        return replace(given, site_name=self.strings["site_name"])

    def nodes(self) -> list[Node]:
        return [*self.tree.nodes(), *self.views]

    def edition(self, page: Node) -> "Site":
        """The site as a page's templates see it: with the words and the menu of its language."""
        language = self.languages.of(page)
        if language not in self._editions:
            site = self._editions[language] = copy(self)
            site.strings = self._strings[language]
            site.settings = replace(self.settings, language=language)
            site.decision_view = replace(self.decision_view, strings=site.strings)
            site.navigation = self._navigation(language)
            if site.strings != self.strings:
                site.backlinks = Backlinks(self.tree, self.linker, site.strings)
        return self._editions[language]

    def _strings_of(self, page: Node) -> Mapping[str, str]:
        return self._strings[self.languages.of(page)]

    def _navigation(self, language: str) -> Navigation:
        languages, strings = self.languages, self._strings[language]
        hidden, start = languages.replaced_in(language), languages.home(language)
        menu = Menu(
            self.design.menu_in(language),
            self.tree,
            self.places,
            self.design.tabs,
            lambda page: languages.version(page, language),
        )
        return Navigation(self.tree, self._in_sidebar, strings, hidden, start, menu)

    def body(self, page: Node) -> str:
        if page.view == "decisions":
            return log_page(self.decision_view)
        if page.source and page.source in self.decisions.records:
            return self.linker.body(
                page, record_panel(self.edition(page).decision_view, page.source)
            )
        return self.linker.body(page)


@in_memory
def _decision_log(
    declared: tuple[Declared, ...], paths: tuple[str, ...], roots: tuple[tuple[str, ...], ...]
) -> DecisionLog:
    return DecisionLog(declared, roots=dict(zip(paths, roots, strict=True)))


def _log_place(places: Collection[str], has_records: bool) -> str:
    """It may stand in for a folder's bare listing, and never for a page or an attachment."""
    needed = {_LOG_PLACE, _LOG_PLACE.rstrip("/"), _LOG_PLACE + INDEX_NAME}
    if has_records and needed.isdisjoint(map(fold, places)):
        return _LOG_PLACE
    return free_name(places, _LOG_PLACE.rstrip("/"), "decision-log") + "/"


def assemble_site(public: Slice, progress: Callable[[str], None]) -> Site:
    public, jobs = _as_served(public)
    progress(f"Rendering {len(jobs)} pages")
    rendered = cached_map(render_page, jobs)
    return Site(public, {job[0]: page for job, page in zip(jobs, rendered, strict=True)})


def begin_rendering(public: Slice) -> None:
    """Lets other cores parse the pages, which nothing but the cache will hold."""
    begin(render_page, _as_served(public)[1])


def _as_served(public: Slice) -> tuple[Slice, list[tuple[str, str, str]]]:
    """The slice under the site's paths, and each page's path, text and dialect."""
    # As its folder would give it, so that a mirror builds the same site.
    public = replace(public, files=dict(sorted(public.files.items())), design=stored_design(public))
    if public.at_top:
        files = (replace(f, path=f.path.removeprefix(KNOWLEDGE)) for f in public.files.values())
        public = replace(public, files={file.path: file for file in files})
    sources = by_site_path(public)
    jobs = [
        (path, relinked(public, file, with_snippets(file, public.files)), file.dialect)
        for path, file in sources.items()
        if is_markdown(path)
    ]
    return replace(public, files={p: at_path(public, f, p) for p, f in sources.items()}), jobs
