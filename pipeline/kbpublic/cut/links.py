"""Whether a link's target is public, and the warning where it is not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from posixpath import basename

from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import fold, folders_above, is_markdown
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
    def __init__(self, moves: Mapping[str, str]) -> None:
        """`moves` has today's path for each old one."""
        self._moves = {fold(old): new for old, new in moves.items()}

    def of(self, page: str, href: str) -> Target | None:
        """None unless the link names a page's old path."""
        target = local_target(page, href)
        new = target and self._moves.get(fold(target.path))
        return replace(target, path=new) if target and new else None


class LinkChecker:
    def __init__(
        self, pages: Mapping[Candidate, Text], attachments: list[str], every_path: list[str]
    ) -> None:
        self._pages = {file.public_path: (file, text) for file, text in pages.items()}
        self._public = PathSet([*self._pages, *attachments])
        self._existing = set(map(fold, (*every_path, *folders_above(every_path))))
        self._every = PathSet(every_path)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in every_path:
            self._by_name[fold(basename(path))].add(path)
        self._anchors: dict[str, frozenset[str]] = {}

    def is_public(self, target: Target) -> bool:
        """A heading that a truncated page lacks may stand below its marker."""
        page = self._page_lacking_anchor(target)
        return self._public.holds(target.path) and not (page and page.marker is not None)

    def is_withheld(self, target: Target) -> bool:
        """Whether it names something private, as opposed to nothing at all."""
        paths = (target.path, f"{target.path}.md")
        exists = any(self._every.holds(path) for path in paths)
        is_private = (
            exists
            or is_markdown(target.path)
            or target.path.startswith("../")
            or zone_of(target.path)
        )
        return bool(is_private) and not any(self.is_public(replace(target, path=p)) for p in paths)

    def dropped_link(self, file: Candidate, line: int, target: Target) -> Finding:
        if target.path.startswith("../") or target.path == "..":
            rule, problem = "broken-link", "a place outside the canon"
        elif self._public.holds(target.path):
            rule, problem = "broken-link", f"a heading that the public part of {target.path} lacks"
        elif fold(target.path) in self._existing or self._every.file(f"{target.path}.md"):
            rule, problem = "private-reference", f"{target.path}, which is withheld"
        else:
            rule, problem = "broken-link", f"{target.path}, which is not in the slice"
        message = f"It links to {problem}. The link is published as plain text."
        if rule == "broken-link" and (namesake := self._namesake(target.path)):
            message += f" The page may be {namesake} now."
        return warning(rule, file.root, file.path, message, line)

    def dead_anchors(self, file: Candidate, text: Text) -> Iterator[Finding]:
        for link in text.scan.links:
            target = local_target(file.public_path, link.hrefs[0])
            page = target and self._page_lacking_anchor(target)
            if target and page and not _includes_text(self._pages[page.public_path][1]):
                message = f"{target.path} has no heading for #{target.fragment}."
                line = text.line_at(link.span[0])
                yield warning("broken-link", file.root, file.path, message, line)

    def _namesake(self, path: str) -> str | None:
        """The published page with a missing file's name, if the canon has no other of that name."""
        found = [] if self._every.holds(path) else [*self._by_name.get(fold(basename(path)), ())]
        return found[0] if len(found) == 1 and found[0] in self._pages else None

    def _page_lacking_anchor(self, target: Target) -> Candidate | None:
        if not target.fragment:
            return None
        path = self._public.file(target.path) or self._public.file(f"{target.path}/README.md")
        if path is None or path not in self._pages:
            return None
        file, text = self._pages[path]
        if path not in self._anchors:
            self._anchors[path] = _anchors_of(text)
        fragment = fold(target.fragment).removeprefix("user-content-")
        return None if fragment in self._anchors[path] else file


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
