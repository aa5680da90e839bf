"""Which files, other than pages, the published text asks for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kbpublic.base import limits
from kbpublic.base.errors import UnreadableError
from kbpublic.base.findings import Finding, warning
from kbpublic.base.paths import KNOWLEDGE, fold, is_markdown, nfc
from kbpublic.base.pure import recalled
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.source import FRONT_FILES
from kbpublic.cut.candidate import Candidate, Decision
from kbpublic.cut.cleaning import loses_paragraphs
from kbpublic.cut.overlay import Overlay
from kbpublic.cut.policy import IGNORE_FILE
from kbpublic.cut.snippets import included_path
from kbpublic.cut.text import Text
from kbpublic.cut.vault_names import is_unread
from kbpublic.markdown.dialects import DIALECTS
from kbpublic.markdown.mkdocs.snippets import snippets_in
from kbpublic.markdown.pointers import Pointer, parse_pointer
from kbpublic.markdown.targets import local_target

_MENTIONED = "a published page names it in a code span"
_IN_PART = "a published page includes a part of it"


@dataclass(frozen=True)
class _Reference:
    path: str
    start: int
    in_code: bool
    pointer: Pointer | None = None
    in_part: bool = False


def listed(file: Candidate) -> Decision | None:
    if file.path in FRONT_FILES:
        return Decision("publish", "front-file", "it goes to the top of the slice")
    if pattern := file.policy.ship.excluding(file.path):
        return Decision("publish", "ship", f"`ship` lists `{pattern.typed}`", SETTINGS_FILE)
    return None


def referenced(
    pages: Mapping[Candidate, Text], overlay: Overlay, closed: Mapping[Candidate, Decision]
) -> dict[Candidate, Decision]:
    """A page means the file of its own root, and another root's only where its own has none."""
    wanted: dict[Candidate, Decision] = {}
    named: dict[Candidate, Decision] = {}
    for page, text in pages.items():
        for reference in references(page.public_path, text):
            file = None
            if reference.pointer:
                file = overlay.pointed_at(reference.pointer)
            elif versions := overlay.at(reference.path):
                path = reference.path
                file = min(versions, key=lambda f: (f.root != page.root, f.public_path != path))
            if file is None or file in closed or is_unread(page, file):
                continue
            if reference.in_code and not _ships_by_mention(file):
                continue
            only_named = (reference.in_code or reference.in_part) and not listed(file)
            how = _IN_PART if reference.in_part else _MENTIONED
            reason = how if only_named else "a published page refers to it"
            (named if only_named else wanted).setdefault(
                file,
                Decision("publish", "referenced", reason, page.path, text.line_at(reference.start)),
            )
    return named | wanted


def notices(file: Candidate, made: Decision) -> Iterator[Finding]:
    """Warns where an attachment's fate may surprise the writer of the page."""
    if made.verdict == "publish" and loses_paragraphs(file):
        message = (
            "A comment in it runs over several paragraphs, which are not published. Close it "
            "earlier, or write one comment for each."
        )
        yield warning("doubtful-comment", file.root, file.path, message)
    if made.reason == _MENTIONED:
        message = (
            f"{file.path} is published, because a code span here names it. To stop that, reword "
            f"the mention or list the file in {IGNORE_FILE}. If it is meant to be public, link to "
            f"it or list it under `ship` in {SETTINGS_FILE}."
        )
        yield warning("shipped-by-mention", file.root, made.file, message, made.line)
    elif made.reason == _IN_PART:
        message = (
            f"All of {file.path} is published, though this snippet shows only a part. Move the "
            f"part to a file of its own, or list the file under `ship` in {SETTINGS_FILE}."
        )
        yield warning("shipped-by-mention", file.root, made.file, message, made.line)
    elif made.rule in ("mark", "front-matter") and file.has_flags:
        message = (
            f"Withheld, though a page or `ship` asks for it: {made.reason}. If it is private, "
            f"list it in {IGNORE_FILE}."
        )
        yield warning(made.rule, file.root, file.path, message)


def references(page: str, text: Text) -> list[_Reference]:
    key = (page, text.content, text.dialect)
    return recalled("references", key, lambda: list(_references(page, text)))


def _references(page: str, text: Text) -> Iterator[_Reference]:
    for link in text.scan.links:
        for href in link.hrefs:
            target = local_target(page, href)
            if target and not is_markdown(target.path):
                yield _Reference(target.path, link.span[0], in_code=False)
            elif (pointer := parse_pointer(href)) and not is_markdown(pointer.path):
                yield _Reference(pointer.path, link.span[0], False, pointer)
    for snippet in snippets_in(text.content) if DIALECTS[text.dialect].has_snippets else ():
        if snippet.path and not is_markdown(snippet.path):
            path = included_path(page, snippet)
            in_part = bool(snippet.ranges or snippet.section)
            yield _Reference(path, snippet.line[0], in_code=False, in_part=in_part)
    for start, end in text.scan.code_spans:
        named = nfc(text.content[start:end]).strip("`").strip().replace("\\", "/")
        if "/" in named and not is_markdown(named):
            path = named if fold(named).startswith(KNOWLEDGE) else KNOWLEDGE + named
            yield _Reference(path, start, in_code=True)


def _ships_by_mention(file: Candidate) -> bool:
    """Only text, and not in a vault or a code repository, where such names are plain talk."""
    if file.policy.is_opt_in or not file.policy.root.source.layout.folder:
        return False
    try:
        return isinstance(file.content, str)
    except UnreadableError:
        return file.entry.size <= limits.ATTACHMENT_BYTES
