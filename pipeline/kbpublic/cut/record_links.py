"""What is left of a link to a decision record that is not in the slice: its number, and a mark.

The mark is part of the slice's text, so no reader of the slice takes the number for another record.
"""

import posixpath
import re
from collections.abc import Iterable
from functools import cache

from kbpublic.adr.citations import ONE_NAME, find_citations
from kbpublic.adr.labels import THIS, says_more
from kbpublic.adr.mentions import runs
from kbpublic.adr.names import is_log_folder, own_prefix, read_name
from kbpublic.adr.read import read_record
from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import fold, is_markdown
from kbpublic.base.pure import Lookup, in_memory
from kbpublic.base.regex import regex
from kbpublic.cut.candidate import Candidate
from kbpublic.markdown.targets import NOT_PUBLISHED
from kbpublic.markdown.weight import refuse_if_heavy

_PRONOUN = regex(rf"{THIS.pattern}|\b(?i:its?|here|его)\b")


class RecordLinks:
    def __init__(self, files: Iterable[Candidate] = ()) -> None:
        self._pages = {fold(file.public_path): file for file in files if file.is_page}
        self.is_record = Lookup(cache(self._is_record))

    def left_of(self, label: str, path: str, page: str) -> str | None:
        """The text in place of a link. None if neither its target nor its label is a record's."""
        words = re.sub(r"[*`]", "", label).lstrip("_[\\ ")
        own = prefix.match(words) if (prefix := own_prefix(page)) and self.is_record(page) else None
        opening = next((run[0].end for run in runs(words) if run[0].start == 0), own and own.end())
        if opening or self.is_record(path):
            typed = re.findall("[0-9]+", words[:opening])[-1] if opening else ""
            number = read_name(path).label or typed
            # A label that is a number often has its "ADR" before the link.
            name = number if words[:1].isdigit() else f"ADR {number}"
            return f"{name} {NOT_PUBLISHED}" if number else NOT_PUBLISHED
        return None

    def ends_of_numbers(self, page: str, label: str) -> list[int]:
        """Where the label of any other lost link would be read as naming a record."""
        # Left bare, "[this](…)" would be the record that holds it, and "[it](…)" the one before.
        is_pronoun = label.strip() and (_PRONOUN.search(label) or not says_more(label))
        is_name = is_pronoun or ONE_NAME.fullmatch(label)
        if not (is_name or re.search("[0-9]", label)):
            return []
        in_record = self.is_record(page)
        ends = [
            cited.end
            for cited in find_citations(label, {}, in_record, in_record, own_prefix(page))
            if cited.number is not None or (cited.quoted and read_name(cited.href).is_serial)
        ]
        return ends or ([len(label.rstrip())] if is_name and in_record else [])

    def _is_record(self, path: str) -> bool:
        """The path is enough where it tells, since a clone may lack the file."""
        if _is_named_as_record(path):
            return True
        file = self._pages.get(fold(path)) or self._pages.get(fold(f"{path}.md"))
        try:
            return file is not None and _reads_as_record(file.public_path, file.text)
        except UnreadableError:
            return _is_in_log(path)


@in_memory
def _is_named_as_record(path: str) -> bool:
    name, suffix = read_name(path), posixpath.splitext(path)[1][1:]
    is_page = is_markdown(path) or suffix == "html" or not suffix.isalpha()
    is_numbered = name.is_serial and (_is_in_log(path) or name.says_adr)
    return is_page and is_numbered and not name.is_housekeeping


def _is_in_log(path: str) -> bool:
    return any(map(is_log_folder, path.split("/")[:-1]))


@in_memory
def _reads_as_record(path: str, text: str) -> bool:
    refuse_if_heavy(text)
    return bool(read_record(path, text))
