"""The pages of any folder, and the log that a set of pages makes."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from kbpublic.adr.log import DecisionLog
from kbpublic.adr.names import read_name
from kbpublic.adr.read import read_mentions, read_record
from kbpublic.base import limits
from kbpublic.base.decoding import decode
from kbpublic.base.errors import KbError, UnreadableError
from kbpublic.base.findings import Finding, error
from kbpublic.base.paths import from_disk, is_markdown, nfc

_OTHER_PEOPLES = ("node_modules", "site-packages")


def log_of(pages: Mapping[str, str], top: str | None = None) -> DecisionLog:
    """`pages` are texts by path. `top` is as for `read_record`."""
    declared = {path: read_record(path, text, top) for path, text in pages.items()}
    records = [record for record in declared.values() if record]
    others = {path: read_mentions(pages[path]) for path in pages if records and not declared[path]}
    return DecisionLog(records, others)


def read_folder(folder: Path, legacy_encoding: str | None) -> tuple[dict[str, str], list[Finding]]:
    """Texts by their path from the folder, and a finding for each file that cannot be read."""
    pages, findings = {}, []
    for count, (path, entry) in enumerate(_walk(folder), 1):
        if count > limits.FILES_PER_ROOT:
            limit = f"{limits.FILES_PER_ROOT:,} files"
            raise KbError(f"{folder} is over the limit of {limit}. Name a folder inside it.")
        try:
            if entry.stat().st_size > limits.MARKDOWN_BYTES:
                raise UnreadableError("it is over the limit of 10 MB; split it")
            pages[path] = decode(Path(entry).read_bytes(), legacy_encoding)
        except UnreadableError as problem:
            # A folder has no settings file, so the advice names the option instead.
            advice, in_settings, _ = str(problem).partition(" in knowledge/public-kb.toml")
            advice += " (--legacy-encoding cp1251)" if in_settings else ""
            findings.append(error("unreadable", None, path, f"Not read: {advice}.", problem.line))
        except OSError as problem:
            findings.append(error("unreadable", None, path, f"Not read: {problem.strerror}."))
    return pages, findings


def _walk(top: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    folders = [("", os.fspath(top))]
    while folders:
        prefix, folder = folders.pop()
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            name = nfc(from_disk(entry.name))
            if name.startswith((".", "~$")) or name in _OTHER_PEOPLES:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append((f"{prefix}{name}/", entry.path))
            elif entry.is_file(follow_symlinks=False) and _is_page(name):
                yield prefix + name, entry


def _is_page(name: str) -> bool:
    lower = name.lower()
    return (
        is_markdown(name)
        or lower.endswith(".mdx")
        or (lower.endswith(".txt") and read_name(name).says_adr)
    )
