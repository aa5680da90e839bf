"""The pages of any folder, and the log that a set of pages makes."""

import stat
from collections.abc import Collection, Mapping
from pathlib import Path
from posixpath import dirname

from kbpublic.adr.log import DecisionLog
from kbpublic.adr.names import read_name
from kbpublic.adr.read import looks_like_record, read_mentions, read_record
from kbpublic.base import limits
from kbpublic.base.decoding import decode
from kbpublic.base.errors import KbError, NotUnicodeError, UnreadableError
from kbpublic.base.files import walk
from kbpublic.base.findings import Finding, error, warning
from kbpublic.base.paths import is_markdown, nfc, on_disk
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.weight import refuse_if_heavy

_OTHER_PEOPLES = ("node_modules", "site-packages")
_NO_RECORD = "It looks like a record but was not read as one; give it a title and a status."
_NOT_UNICODE = "it is not UTF-8; save it as UTF-8, or name its encoding (--legacy-encoding cp1251)"


def log_of(
    pages: Mapping[str, str],
    top: str | None = None,
    dialects: Mapping[str, str] | None = None,
    roots: Mapping[str, Collection[str]] | None = None,
) -> DecisionLog:
    """`pages` are texts by path, and `dialects` theirs. `top` is as for `read_record`."""
    dialects = dict.fromkeys(pages, DEFAULT_DIALECT) | dict(dialects or {})
    declared = {path: read_record(path, text, top, dialects[path]) for path, text in pages.items()}
    records = [record for record in declared.values() if record]
    others = [path for path in pages if not declared[path]]
    mentions = {path: read_mentions(pages[path], dialects[path]) for path in others if records}
    decisions = DecisionLog(records, mentions, roots)
    numbered = {dirname(record.path) for record in records if read_name(record.path).is_serial}
    missed = (path for path in others if looks_like_record(path, top, dirname(path) in numbered))
    decisions.findings += (warning("adr-unread", None, path, _NO_RECORD) for path in missed)
    return decisions


def read_folder(folder: Path, legacy_encoding: str | None) -> tuple[dict[str, str], list[Finding]]:
    """Texts by their path from the folder, and a finding for each file that cannot be read."""
    pages, findings = {}, []
    # The walk lists a folder only if it cannot open it.
    found = (
        (name, status)
        for name, kind, status in walk(folder, _is_listed)
        if (kind == "file" and _is_listed(name) and _is_page(name))
        or (kind == "special" and stat.S_ISDIR(status.st_mode))
    )
    for count, (name, status) in enumerate(found, 1):
        path = nfc(name)
        if count > limits.FILES_PER_ROOT:
            limit = f"{limits.FILES_PER_ROOT:,} files"
            raise KbError(f"{folder} is over the limit of {limit}. Name a folder inside it.")
        try:
            if status.st_size > limits.MARKDOWN_BYTES:
                raise UnreadableError("it is over the limit of 10 MB; split it")
            text = decode(Path(on_disk(folder, name)).read_bytes(), legacy_encoding)
            refuse_if_heavy(text)
            pages[path] = text
        except UnreadableError as problem:
            advice = _NOT_UNICODE if isinstance(problem, NotUnicodeError) else problem
            findings.append(error("unreadable", None, path, f"Not read: {advice}.", problem.line))
        except OSError as problem:
            findings.append(error("unreadable", None, path, f"Not read: {problem.strerror}."))
    return dict(sorted(pages.items())), findings


def _is_listed(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not name.startswith((".", "~$")) and name not in _OTHER_PEOPLES


def _is_page(name: str) -> bool:
    is_text = name.lower().endswith(".txt") and read_name(name).says_adr
    return is_markdown(name) or name.lower().endswith(".mdx") or is_text
