"""Picks the part of a slice that an include file lists."""

from dataclasses import replace
from pathlib import Path

from kbpublic.base.decoding import decode
from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, from_disk
from kbpublic.canon.resolver import Root
from kbpublic.cut.model import Cut
from kbpublic.cut.patterns import PatternList, parse_patterns
from kbpublic.cut.text import Text
from kbpublic.markdown.targets import PathSet, local_target
from kbpublic.slice.model import Slice


def bundle(result: Cut, primary: Root, typed: Path) -> tuple[Slice, list[Finding]]:
    """The listed files as the slice has them, with the attachments that they link to.

    A warning comes with it for each line that adds nothing.
    """
    file = _located(primary, typed)
    try:
        text = decode(file.read_bytes(), primary.encoding)
    except UnreadableError as problem:
        raise KbError(f"Cannot read {file}: {problem}.") from None
    lines = PatternList(parse_patterns(text, opens=True, anchored=True))
    # The patterns start at knowledge/. The slice's top files are named as if they lay there.
    names = {p: p if p.startswith(KNOWLEDGE) else KNOWLEDGE + p for p in result.public.files}
    names = {path: name for path, name in names.items() if name == path or name not in names}
    chosen = {path for path, name in names.items() if lines.excluding(name)}
    if not chosen:
        raise KbError(f"{file} lists no file of the slice. Its paths start at {KNOWLEDGE}.")
    attachments = PathSet(path for path, each in result.shipped.items() if not each.file.is_page)
    for path in list(chosen):
        content = result.shipped[path].content
        for link in content.scan.links if isinstance(content, Text) else ():
            targets = filter(None, (local_target(path, href) for href in link.hrefs))
            chosen.update(filter(None, (attachments.file(target.path) for target in targets)))
    message = "`{}` matches no file of the slice: it is missing or withheld."
    unmet = [
        warning("include", None, from_disk(str(typed)), message.format(line.typed), line.line)
        for line in lines.patterns
        if not line.negated and not any(map(line.covers, names.values()))
    ]
    files = {path: each for path, each in result.public.files.items() if path in chosen}
    return replace(result.public, files=files), unmet


def _located(primary: Root, typed: Path) -> Path:
    for start in (Path(), primary.path, primary.path / KNOWLEDGE):
        if (start / typed).is_file():
            return start / typed
    raise KbError(f"--include names {typed}, which is not a file. Correct the path.")
