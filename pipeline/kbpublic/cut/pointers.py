"""Finds where pointers lead in a slice, and what becomes of the stubs of moved pages."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from kbpublic.base.errors import UnreadableError
from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import fold, is_markdown, parents
from kbpublic.base.pure import in_memory
from kbpublic.canon.resolver import Canons
from kbpublic.cut.candidate import Candidate, Decision, withhold
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.overlay import Overlay, group_versions
from kbpublic.cut.repoint import markdown_link
from kbpublic.cut.text import Text
from kbpublic.markdown.front_matter import key_line, read_front_matter
from kbpublic.markdown.pointers import MOVED_TO, Pointer, moved_to, parse_pointer
from kbpublic.markdown.targets import Target, local_target

Versions = Mapping[Candidate, Text | bytes]
Move = tuple[Candidate, str]


class Stubs:
    """The pages with `moved_to`, among those that no rule withholds.

    Each is in `withheld`, or ships as a redirect. `moves` has the real page and its heading.
    """

    def __init__(self, canons: Canons, overlay: Overlay, pages: Mapping[Candidate, Text]) -> None:
        self._overlay, self._pages = overlay, pages
        self._pointers = {f: to for f, text in pages.items() if (to := moved_to(text.content))}
        self.findings: list[Finding] = []
        self.withheld: dict[Candidate, Decision] = {}
        self.moves = {stub: move for stub in self._pointers if (move := self._follow(stub))}
        for stub, pointer in self._pointers.items():
            self.findings += _if_dead(canons, stub, pointer, _line(stub))
            if stub not in self.moves:
                self._withhold(stub, "a page that is not published")
            elif fold((real := self.moves[stub][0]).public_path) == fold(stub.public_path):
                self._withhold(stub, f"the page at this path in `{real.root}`")
        if self.moves:
            shown = _shown({f: text for f, text in pages.items() if f not in self.withheld})
            for stub, (real, _) in self.moves.items():
                if real not in shown:
                    self._withhold(stub, "a page whose path another root's version takes")

    def redirects(self) -> Iterator[tuple[Candidate, Text]]:
        """Written anew, since the stub's own words may name the steps of a chain."""
        for stub, (real, fragment) in self.moves.items():
            if stub not in self.withheld:
                url = Pointer(real.root, real.public_path, fragment).url
                link = markdown_link(stub.public_path, Target(real.public_path, fragment))
                # A stub that is for the group alone must stay so in the group's canon.
                contour = read_front_matter(self._pages[stub].content).get("contour")
                kept = f"contour: {json.dumps(contour, ensure_ascii=False)}\n" if contour else ""
                content = f"---\n{MOVED_TO}: {url}\n{kept}---\n\nMoved to {link}.\n"
                yield stub, Text(content, [_line(stub)] * (content.count("\n") + 1))

    def _follow(self, stub: Candidate) -> Move | None:
        """A withheld page ends the chain unread, so that it reveals nothing."""
        file, fragment, seen = stub, "", set()
        while pointer := self._pointers.get(file):
            if file in seen:
                message = f"Its `{MOVED_TO}` leads round in a circle. Point it at the real page."
                self.findings.append(_warning(stub, message, _line(stub)))
                return None
            seen.add(file)
            following = self._overlay.pointed_at(pointer)
            if following is None or following not in self._pages:
                return None
            file, fragment = following, fragment or pointer.fragment
        # The heading may stand below the marker.
        return file, fragment if file.marker is None else ""

    def _withhold(self, stub: Candidate, whither: str) -> None:
        reason = f"`{MOVED_TO}` leads to {whither}"
        self.withheld[stub] = withhold("moved", reason, stub.path, _line(stub))


class Destinations:
    """Where in the slice a pointer leads, or a link to a redirect."""

    def __init__(self, overlay: Overlay, stubs: Stubs, versions: Versions) -> None:
        self._overlay, self._moves = overlay, stubs.moves
        self._shown = _shown(versions)
        self._redirects = {
            fold(path): file for file, path in self._shown.items() if file in stubs.moves
        }

    @cached_property
    def _folders(self) -> dict[tuple[str, str], str]:
        return {
            (file.root, fold(folder)): folder
            for file, path in self._shown.items()
            if is_markdown(path) and file not in self._moves
            for folder in parents(path)
        }

    @cached_property
    def _full_folders(self) -> set[str]:
        return {folder for _, folder in self._folders}

    def of(self, page: str, href: str) -> Target | None:
        """None for a link that is right as it is, or that leads to nothing published."""
        if pointer := parse_pointer(href):
            file = self._overlay.pointed_at(pointer)
            return self._file(file, pointer.fragment) if file else self._folder(pointer)
        if self._redirects and (target := local_target(page, href)):
            path = fold(target.path)
            if stub := self._redirects.get(path) or (
                path not in self._full_folders and self._redirects.get(f"{path}/readme.md")
            ):
                return self._file(stub, target.fragment)
        return None

    def _file(self, file: Candidate, fragment: str) -> Target | None:
        real, heading = self._moves.get(file, (file, ""))
        return Target(self._shown[real], fragment or heading) if real in self._shown else None

    def _folder(self, pointer: Pointer) -> Target | None:
        for path in self._overlay.paths_of(pointer):
            if folder := self._folders.get((pointer.root, fold(path))):
                # A folder shows its README, which must not be another root's.
                names = (f"{folder}/README.md", f"{folder}/index.md", f"{folder}.md")
                texts = [f for name in names for f in self._overlay.at(name) if f in self._shown]
                is_own = not texts or any(file.root == pointer.root for file in texts)
                return Target(folder) if is_own else None
        return None


@in_memory
def has_pointers(text: Text) -> bool:
    found = text.scan
    hrefs = [href for link in (*found.links, *found.wikilinks) for href in link.hrefs]
    hrefs += (each.href for each in found.definitions if each.href)
    return any(map(parse_pointer, hrefs))


def dead_pointers(canons: Canons, file: Candidate, text: Text) -> Iterator[Finding]:
    for link in (*text.scan.links, *text.scan.wikilinks):
        for pointer in filter(None, map(parse_pointer, link.hrefs)):
            yield from _if_dead(canons, file, pointer, text.line_at(link.span[0]))


def _if_dead(canons: Canons, file: Candidate, pointer: Pointer, line: int) -> Iterator[Finding]:
    root = canons.get(pointer.root)
    if root is None or root.is_sealed:
        return
    paths = root.source.layout.path(pointer.path), *pointer.paths
    if any(map(root.source.find, paths)):
        return
    folders = tuple(f"{fold(path)}/" for path in paths)
    if not any(fold(entry.path).startswith(folders) for entry in root.source.entries):
        url = replace(pointer, fragment="").url
        message = f"The pointer {url} is dead: `{root.id}` has no such file. Correct its path."
        yield _warning(file, message, line)


def _warning(file: Candidate, message: str, line: int) -> Finding:
    return warning("broken-link", file.root, file.path, message, line)


def _line(stub: Candidate) -> int:
    return key_line(stub.text, MOVED_TO)


def _shown(versions: Versions) -> dict[Candidate, str]:
    """The files whose own content the slice has, each with its path there."""

    return {
        file: group[0].public_path
        for group in group_versions(versions)
        for file in group
        if file is group[0] or _same(versions[file], versions[group[0]])
    }


def _same(one: Text | bytes, other: Text | bytes) -> bool:
    if isinstance(one, bytes) or isinstance(other, bytes):
        return one == other
    if one.content == other.content:
        return True
    try:  # A quick cut leaves the comments in the pages that it skips.
        return one.settled(hidden_edits).content == other.settled(hidden_edits).content
    except UnreadableError:
        return False
