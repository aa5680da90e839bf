"""The part of `mkdocs.yml` that reaches the site, as a file for the guard's rules."""

from kbpublic.canon.layout import MKDOCS_FILE
from kbpublic.canon.resolver import Canons
from kbpublic.cut.model import Cut
from kbpublic.cut.text import Text
from kbpublic.guard.checked import CheckedFile, read_file
from kbpublic.slice.design import texts_of


def design_as_files(canons: Canons, result: Cut) -> list[CheckedFile]:
    """Each text stands on the line that it came from, where it is written there as it reads."""
    root = canons.primary
    source = read_file(root, root.source.find(MKDOCS_FILE)) if canons.settings.project else None
    if source is None:
        return []
    lines: list[list[str]] = [[] for _ in source.text.split("\n")]
    for text in dict.fromkeys(texts_of((result.public.site, result.public.design))):
        lines[source.text.count("\n", 0, max(source.text.find(text), 0))].append(text)
    return [CheckedFile(root.id, MKDOCS_FILE, Text("\n".join(map(" ".join, lines))))]
