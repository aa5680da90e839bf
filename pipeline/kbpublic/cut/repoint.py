"""Gives links another destination, written as an ordinary relative link."""

import html
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from markdown_it.helpers import parseLinkDestination

from kbpublic.base.paths import KNOWLEDGE
from kbpublic.base.pure import in_memory
from kbpublic.base.regex import regex
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.text import Edit, Text
from kbpublic.markdown.pointers import parse_pointer, with_fragment
from kbpublic.markdown.scan import Link
from kbpublic.markdown.targets import Target, local_target

_BEFORE_DESTINATION = regex(r"(?<!\\)\][(:][ \t]*(?:\n[ \t>]*)?")
_MARKUP = regex(r"[\\\[\]<>`*|&$~]|(?<![^\W_])_")


Destination = Callable[[str, str], Target | None]


@in_memory
def repointed(page: str, destination: Destination, text: Text) -> Text:
    """`destination` is a method of a `shared` object, which never changes its answers."""
    return text.settled(partial(repoint_edits, page, destination))


def repoint_edits(page: str, destination: Destination, text: Text) -> list[Edit]:
    content = text.content
    edits: list[Edit] = []
    for link in text.scan.links:
        for href in link.hrefs if link.reference is None else ():
            if target := destination(page, href):
                edits += _link_edits(content, link, href, page, target)
    for each in text.scan.definitions:
        if each.href and (target := destination(page, each.href)):
            edits += _destination_edits(content, *each.span, each.href, relative_href(page, target))
    for link in text.scan.wikilinks:
        if parse_pointer(link.hrefs[0]) and (target := destination(page, link.hrefs[0])):
            label = content[slice(*link.label)] if link.label else ""
            edits.append(Edit(*link.span, markdown_link(page, target, " ".join(label.split()))))
    return edits


def markdown_link(page: str, target: Target, label: str = "") -> str:
    """Without a label, it shows the target's path."""
    label = label or _MARKUP.sub(r"\\\g<0>", target.path.removeprefix(KNOWLEDGE))
    return f"[{label}]({relative_href(page, target)})"


def relative_href(page: str, target: Target) -> str:
    path = posixpath.relpath(f"/{target.path}", f"/{posixpath.dirname(page)}")
    return with_fragment(path, target.fragment)


def _link_edits(content: str, link: Link, href: str, page: str, target: Target) -> Iterator[Edit]:
    start, end = link.span
    if content[start:end] == f"<{href}>":
        yield Edit(start, end, markdown_link(page, target))
    elif content[start] == "<" or link.label is None:
        spelled = f"{re.escape(href)}|{re.escape(html.escape(href, quote=False))}"
        value = re.compile(rf"""(?<=["'=\s,])(?:{spelled})(?=["'\s>,]|$)""")
        for found in value.finditer(content, start, link.label[0] if link.label else end):
            yield Edit(*found.span(), relative_href(page, target))
    elif link.label:
        yield from _destination_edits(
            content, link.label[1], end, href, relative_href(page, target)
        )


def _destination_edits(content: str, start: int, end: int, old: str, new: str) -> Iterator[Edit]:
    if before := _BEFORE_DESTINATION.search(content, start, end):
        at = before.end()
        if content.startswith(old, at):  # Also one with spaces, which Markdown does not take.
            yield Edit(at, at + len(old), new)
        elif (parsed := parseLinkDestination(content, at, end)).ok:
            yield Edit(at, parsed.pos, new)


def from_any_layout(file: Candidate, page: str, href: str) -> Target | None:
    """Where a link leads that starts at the canon's top, or climbs out of the pages' folder.

    The slice and the site know that folder by other names, so the link must stay inside it.
    """
    typed, own = local_target(page, href), local_target(file.name, href)
    if not typed or not own or typed.on_a_machine:
        return None
    path = file.policy.root.source.layout.path(f"{own.path}/".lstrip("/"))
    if not path.startswith(KNOWLEDGE):
        is_from_top = href.lstrip().startswith("/")
        path = f"{KNOWLEDGE * is_from_top}{typed.path}/"
    on_site = local_target(page.removeprefix(KNOWLEDGE), href)
    is_right = (
        on_site and path == f"{typed.path}/" == f"{KNOWLEDGE}{on_site.path}".rstrip("/") + "/"
    )
    if is_right or not path.startswith(KNOWLEDGE):
        return None
    return Target(path.rstrip("/"), typed.fragment)
