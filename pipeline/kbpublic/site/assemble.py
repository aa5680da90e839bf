"""Turns a slice into a site, short of its templates: parses every page, then connects them."""

from collections.abc import Callable
from dataclasses import dataclass

from kbpublic.adr.log import DecisionLog
from kbpublic.base.cache import cached_map
from kbpublic.base.findings import Finding
from kbpublic.base.paths import is_markdown
from kbpublic.site.addresses import assign_addresses
from kbpublic.site.attachments import make_inert
from kbpublic.site.backlinks import Backlinks
from kbpublic.site.decisions.log_page import log_page
from kbpublic.site.decisions.panel import record_panel
from kbpublic.site.decisions.view import INDEX_NAME, DecisionView
from kbpublic.site.for_programs import files_for_programs, markdown_places
from kbpublic.site.links import Linker
from kbpublic.site.navigation import Navigation
from kbpublic.site.render import render_page
from kbpublic.site.settings import complete_settings
from kbpublic.site.strings import strings_for
from kbpublic.site.tag_pages import TagPages
from kbpublic.site.tree import Node, Tree, build_tree
from kbpublic.slice.model import SiteSettings, Slice

_LOG_PLACE = "decisions/"


@dataclass(frozen=True)
class Site:
    """`places` says where each file of the slice is served. `plain_files` are keyed by place.

    `views` are the pages that no file stands behind. `findings` leave out the decision log's own:
    they are for `kbpublic adr`, and must not stop a `--strict` build.
    """

    settings: SiteSettings
    strings: dict[str, str]
    tree: Tree
    places: dict[str, str]
    markdown_places: dict[str, str]
    plain_files: dict[str, bytes]
    linker: Linker
    navigation: Navigation
    backlinks: Backlinks
    tags: TagPages
    decisions: DecisionLog
    decision_view: DecisionView
    views: list[Node]
    findings: list[Finding]

    def nodes(self) -> list[Node]:
        return [*self.tree.nodes(), *self.views]

    def body(self, page: Node) -> str:
        if page.view == "decisions":
            return log_page(self.decision_view)
        if page.source and page.source in self.decisions.records:
            return self.linker.body(page, record_panel(self.decision_view, page.source))
        return self.linker.body(page)


def assemble_site(public: Slice, progress: Callable[[str], None]) -> Site:
    settings, findings = complete_settings(public)
    strings = strings_for(settings.language)
    pages = [file for path, file in public.files.items() if is_markdown(path)]
    progress(f"Rendering {len(pages)} pages")
    rendered = cached_map(render_page, [(file.path, file.text) for file in pages])
    documents = {file.path: document for file, document in zip(pages, rendered, strict=True)}
    attachments = {
        path: make_inert(file) for path, file in public.files.items() if path not in documents
    }
    addresses = assign_addresses(
        public.files, {path: attachment.served_as for path, attachment in attachments.items()}
    )
    tree = build_tree(public.files, documents, addresses)
    decisions = DecisionLog([doc.declared for doc in documents.values() if doc.declared])
    log = Node(_LOG_PLACE, "decisions", strings["decisions"], view="decisions", parent=tree.home)
    decision_view = DecisionView(
        decisions.records,
        urls={path: tree.pages[path].url for path in decisions.records},
        log_url=log.url,
        index_url=log.url + INDEX_NAME,
        strings=strings,
        roots={path: tree.pages[path].roots for path in decisions.records},
    )
    tags = TagPages(tree, strings["tags"])
    linker = Linker(tree, addresses.files, decisions, tags, strings)
    in_sidebar = ([log] if decisions.records else []) + tags.nodes()[:1]
    served = {addresses.files[path]: file.content for path, file in attachments.items()}
    served[decision_view.index_url] = decision_view.index_json()
    views = [log, *tags.nodes()]
    places = [*served, *(node.place for node in (*tree.nodes(), *views))]
    markdown = markdown_places(tree.pages, places)
    served |= files_for_programs(public, settings, strings, tree, decisions.records, markdown)
    return Site(
        settings=settings,
        strings=strings,
        tree=tree,
        places=addresses.files,
        markdown_places=markdown,
        plain_files=served,
        linker=linker,
        navigation=Navigation(tree, in_sidebar, strings),
        backlinks=Backlinks(tree, linker, strings),
        tags=tags,
        decisions=decisions,
        decision_view=decision_view,
        views=views,
        findings=findings + addresses.findings,
    )
