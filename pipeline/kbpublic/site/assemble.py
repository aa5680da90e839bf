"""A slice as a site, short of its templates: parse every page first, connect them afterwards."""

from collections.abc import Callable
from dataclasses import dataclass

from kbpublic.findings import Finding
from kbpublic.paths import is_markdown
from kbpublic.site.addresses import assign_addresses
from kbpublic.site.attachments import disarm
from kbpublic.site.links import Linker
from kbpublic.site.navigation import Navigation
from kbpublic.site.render import render_page
from kbpublic.site.settings import complete_settings
from kbpublic.site.strings import strings_for
from kbpublic.site.tree import Tree, grow_tree
from kbpublic.slice.model import SiteSettings, Slice

_PROGRESS_STEP = 100


@dataclass(frozen=True)
class Site:
    """`places` says where each file of the slice is served; `attachments` are keyed by place."""

    settings: SiteSettings
    strings: dict[str, str]
    tree: Tree
    places: dict[str, str]
    attachments: dict[str, bytes]
    linker: Linker
    navigation: Navigation
    findings: list[Finding]


def assemble_site(public: Slice, progress: Callable[[str], None]) -> Site:
    settings, findings = complete_settings(public)
    strings = strings_for(settings.language)
    pages = [file for path, file in public.files.items() if is_markdown(path)]
    documents = {}
    for done, file in enumerate(pages):
        if done % _PROGRESS_STEP == 0:
            progress(f"Rendering pages: {done} of {len(pages)}")
        documents[file.path] = render_page(file.path, file.text)
    attachments = {
        path: disarm(file) for path, file in public.files.items() if path not in documents
    }
    addresses = assign_addresses(
        public.files, {path: attachment.served_as for path, attachment in attachments.items()}
    )
    tree = grow_tree(public.files, documents, addresses)
    return Site(
        settings=settings,
        strings=strings,
        tree=tree,
        places=addresses.files,
        attachments={addresses.files[path]: file.content for path, file in attachments.items()},
        linker=Linker(tree, addresses.files, strings),
        navigation=Navigation(tree, strings),
        findings=findings + addresses.findings,
    )
