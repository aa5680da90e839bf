"""Any file of a root as a suspect, whole and however it was saved."""

from kbpublic.base.errors import UnreadableError
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.source import Entry
from kbpublic.cut.text import Text
from kbpublic.guard.checked import Suspect


def read_suspect(canons: Canons, root: Root, entry: Entry) -> Suspect | None:
    """None for a symlink, and for a file that is past a limit or cannot be opened."""
    try:
        data = root.source.read(entry)
    except UnreadableError:
        return None
    text = root.readable_text(entry.path, data)
    return Suspect(root.id, entry.path, data if text is None else Text(text))
