"""Moves the site's own folder of the slice to the site's top."""

import posixpath
from dataclasses import replace

from kbpublic.base.paths import SITE_FOLDER, is_markdown
from kbpublic.markdown.pointers import with_fragment
from kbpublic.markdown.scan import scan
from kbpublic.markdown.targets import local_target
from kbpublic.slice.design import site_path
from kbpublic.slice.model import PublicFile, Slice

_NAME = posixpath.basename(SITE_FOLDER.rstrip("/")).lstrip("@")


def by_site_path(public: Slice) -> dict[str, PublicFile]:
    """A file of the site's own folder wins over a top file of that name."""
    if not public.design.has_top:
        return dict(sorted(public.files.items()))
    files = sorted(public.files.values(), key=lambda file: file.path.startswith(SITE_FOLDER))
    found = {site_path(file.path, False, True): file for file in files}
    return dict(sorted(found.items()))


def at_path(public: Slice, file: PublicFile, path: str) -> PublicFile:
    if not public.design.has_top:
        return file
    content = relinked(public, file, file.text).encode() if is_markdown(path) else file.content
    return replace(file, path=path, content=content)


def relinked(public: Slice, page: PublicFile, text: str) -> str:
    """Links into and out of the site's own folder follow it to the top."""
    if not public.design.has_top or not (page.path.startswith(SITE_FOLDER) or f"{_NAME}/" in text):
        return text
    found, here = scan(text, page.dialect), page.path.removeprefix(SITE_FOLDER)
    links = [(link.span, href) for link in found.links for href in link.hrefs if not link.reference]
    links += [(each.span, each.href) for each in found.definitions if each.href]
    hrefs = {text.rfind(href, *span): href for span, href in links}
    for start, href in sorted(hrefs.items(), reverse=True):
        if start != -1 and (target := local_target(page.path, href)):
            path = f"{target.path}/".removeprefix(SITE_FOLDER).rstrip("/")
            if local_target(here, href) != replace(target, path=path):
                new = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(here)}")
                text = (
                    text[:start] + with_fragment(new, target.fragment) + text[start + len(href) :]
                )
    return text
