"""Whether a link's target is public, and the warning where it is not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from posixpath import basename
from typing import NamedTuple

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import fold, folders_above, is_markdown
from kbpublic.base.pure import Lookup, in_memory, shared
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.text import Text
from kbpublic.cut.zones import zone_of
from kbpublic.markdown.block_ids import BLOCK_ID
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.dialects import DIALECTS
from kbpublic.markdown.headings import anchors_of, headings_in
from kbpublic.markdown.mkdocs.snippets import snippets_in
from kbpublic.markdown.targets import PathSet, Target, local_target


class MovedPages:
    def __init__(self, moves: Iterable[tuple[str, str]]) -> None:
        """`moves` has each old path with today's."""
        self._moves = {fold(old): new for old, new in moves}

    def of(self, page: str, href: str) -> Target | None:
        """None unless the link names a page's old path."""
        target = local_target(page, href)
        new = target and self._moves.get(fold(target.path))
        return replace(target, path=new) if target and new else None


class Paths:
    """The paths that ship, and those of all candidates."""

    def __init__(
        self, pages: Sequence[str], attachments: Sequence[str], every: Sequence[str]
    ) -> None:
        self.pages = frozenset(pages)
        self.public, self.every = PathSet((*pages, *attachments)), PathSet(every)
        self.existing = set(map(fold, (*every, *folders_above(every))))
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in every:
            self._by_name[fold(basename(path))].add(path)

    def namesake(self, path: str) -> str | None:
        """The published page with a missing file's name, if the canon has no other of that name."""
        found = [] if self.every.holds(path) else [*self._by_name.get(fold(basename(path)), ())]
        return found[0] if len(found) == 1 and found[0] in self.pages else None


class Outline(NamedTuple):
    """All that a link's fate depends on in the page that it names."""

    anchors: frozenset[str]
    is_truncated: bool
    includes_text: bool


class LinkChecker:
    """It reads nothing but `paths` and the answers of `outline`."""

    def __init__(
        self, pages: Mapping[Candidate, Text], attachments: list[str], every_path: list[str]
    ) -> None:
        by_path = {file.public_path: file for file in pages}

        def outline(path: str) -> Outline:
            return _outline(pages[by_path[path]], by_path[path].marker is not None)

        self.paths = shared(Paths, tuple(by_path), tuple(attachments), tuple(every_path))
        self.outline = Lookup(outline)

    def is_public(self, target: Target) -> bool:
        """A heading that a truncated page lacks may stand below its marker."""
        page = self._page_lacking_anchor(target)
        return self.paths.public.holds(target.path) and not (page and page.is_truncated)

    def is_withheld(self, target: Target) -> bool:
        """Whether it names something private, as opposed to nothing at all."""
        paths = (target.path, f"{target.path}.md")
        exists = any(self.paths.every.holds(path) for path in paths)
        is_private = (
            exists
            or is_markdown(target.path)
            or target.path.startswith("../")
            or zone_of(target.path)
        )
        return bool(is_private) and not any(self.is_public(replace(target, path=p)) for p in paths)

    def dropped_link(self, file: Candidate, line: int, target: Target) -> Finding:
        paths = self.paths
        if target.path.startswith("../") or target.path == "..":
            rule, problem = "broken-link", "a place outside the canon"
        elif paths.public.holds(target.path):
            rule, problem = "broken-link", f"a heading that the public part of {target.path} lacks"
        elif fold(target.path) in paths.existing or paths.every.file(f"{target.path}.md"):
            rule, problem = "private-reference", f"{target.path}, which is withheld"
        else:
            rule, problem = "broken-link", f"{target.path}, which is not in the slice"
        message = f"It links to {problem}. The link is published as plain text."
        if rule == "broken-link" and (namesake := paths.namesake(target.path)):
            message += f" The page may be {namesake} now."
        return warning(rule, file.root, file.path, message, line)

    def dead_anchors(self, file: Candidate, text: Text) -> Iterator[Finding]:
        for link in text.scan.links:
            target = local_target(file.public_path, link.hrefs[0])
            page = target and self._page_lacking_anchor(target)
            if target and page and not page.includes_text:
                message = f"{target.path} has no heading for #{target.fragment}."
                line = text.line_at(link.span[0])
                yield warning("broken-link", file.root, file.path, message, line)

    def _page_lacking_anchor(self, target: Target) -> Outline | None:
        if not target.fragment:
            return None
        public = self.paths.public
        path = public.file(target.path) or public.file(f"{target.path}/README.md")
        if path is None or path not in self.paths.pages:
            return None
        page = self.outline(path)
        fragment = fold(target.fragment).removeprefix("user-content-")
        return None if fragment in page.anchors else page


@in_memory
def _outline(text: Text, is_truncated: bool) -> Outline:
    return Outline(_anchors_of(text), is_truncated, _includes_text(text))


def _includes_text(text: Text) -> bool:
    """Its snippets may bring headings, which only the site sees."""
    return DIALECTS[text.dialect].has_snippets and any(snippets_in(text.content))


def _anchors_of(text: Text) -> frozenset[str]:
    """Parses a page of the headings alone, which costs far less than the whole."""
    found = text.scan
    headings = (*(f"# {heading.source} #" for heading in found.headings), *found.html_headings)
    _, tokens = parse_page("\n\n".join(each.replace("\n", " ") for each in headings), text.dialect)
    slugs = [anchor for heading, _ in headings_in(tokens) for anchor in anchors_of(heading)]
    blocks = BLOCK_ID.findall(text.content) if DIALECTS[text.dialect].links_by_name else ()
    return frozenset(map(fold, (*slugs, *text.scan.ids, *blocks, "top")))
