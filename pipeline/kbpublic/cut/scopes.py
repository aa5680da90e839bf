"""Gives the scopes of `work/projects/` the names that an audience knows them by."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, unquote

from kbpublic.base.paths import fold, fold_text
from kbpublic.cut.audiences import PROJECTS
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.contour_map import scope_of
from kbpublic.cut.text import Edit, Text
from kbpublic.markdown.targets import local_target

_SEGMENT_END = r"(?![\w%-]|\.\w)"


def renamed(path: str, scopes: Mapping[str, str]) -> str:
    folder = scopes and scopes.get(scope_of(path) or "")
    return f"{PROJECTS}{folder}/{path.split('/', 4)[4]}" if folder else path


def scope_edits(file: Candidate, text: Text, scopes: Mapping[str, str]) -> list[Edit]:
    """Renames a scope wherever a path goes through it: in links, in their labels and in code."""
    edits = list(_withheld_rows(file, text))
    for scope, folder in scopes.items():
        name = f"(?P<name>{re.escape(scope)}|{re.escape(quote(scope))}){_SEGMENT_END}"
        found = list(re.finditer(rf"(?i)\bprojects[/\\]{name}", text.content))
        relative = re.compile(rf"(?i)(?<=[/(<\"'= ]){name}")
        for start, end in _links_into(scope, file.public_path, text):
            found += list(relative.finditer(text.content, start, end))[:1]
        edits += (Edit(*match.span("name"), folder.replace(" ", "%20")) for match in found)
    return list(dict.fromkeys(edits))


def _links_into(scope: str, page: str, text: Text) -> Iterator[tuple[int, int]]:
    """Where the targets stand that enter the scope from `work/projects/` itself."""
    links = [
        (link.label[1] if link.label and text.content[start] != "<" else start, end, link.hrefs[0])
        for link in text.scan.links
        for start, end in [link.span]
    ]
    links += [(*each.span, each.href) for each in text.scan.definitions if each.href]
    for start, end, href in links:
        target = local_target(page, href)
        first = next((part for part in fold(unquote(href)).split("/") if part.strip(".")), "")
        if target and scope_of(f"{target.path}/") == scope == first.partition("#")[0]:
            yield start, end


def _withheld_rows(file: Candidate, text: Text) -> Iterator[Edit]:
    """Also the lines outside the table that name a withheld scope as code, a path or a cell."""
    policy = file.policy
    if fold(file.path) != policy.audience.contour_map:
        return
    is_given = {row.line: row.scope in policy.scopes for row in policy.contour_rows}
    scopes = {scope_of(entry.path) for entry in policy.root.source.entries}
    scopes |= {row.scope for row in policy.contour_rows}
    withheld = scopes - {*policy.scopes, *map(fold, policy.scopes.values())}
    names = "|".join(re.escape(name) for name in withheld if name and "<" not in name) or "(?!)"
    naming = re.compile(
        rf"`(?:{names})`|\bprojects[/\\](?:{names}){_SEGMENT_END}|^[\s|*]*(?:{names})[\s*/]*\|"
    )
    for line in re.finditer(r".+\n?", text.content):
        if not is_given.get(text.line_at(line.start()), not naming.search(fold_text(line[0]))):
            yield Edit(*line.span())
