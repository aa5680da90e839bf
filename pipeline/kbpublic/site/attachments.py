"""Puts the files that are not pages in a form that no browser will run."""

from dataclasses import dataclass

from kbpublic.base.paths import suffix
from kbpublic.site.svg import as_picture
from kbpublic.slice.model import PublicFile

IMAGE_SUFFIXES = frozenset(
    {".apng", ".avif", ".bmp", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".webp"}
)
# An allow-list, since a server may send an unknown type as HTML or leave it to the browser's guess.
_INERT_SUFFIXES = IMAGE_SUFFIXES | {
    *(".csv", ".json", ".tsv", ".txt", ".pdf", ".epub", ".tif", ".tiff"),
    *(".doc", ".docx", ".odp", ".ods", ".odt", ".ppt", ".pptx", ".rtf", ".xls", ".xlsx"),
    *(".flac", ".m4a", ".mov", ".mp3", ".mp4", ".ogg", ".wav", ".webm"),
    *(".7z", ".bz2", ".gz", ".tar", ".tgz", ".xz", ".zip"),
}


@dataclass(frozen=True)
class Attachment:
    """`served_as` is the slice path, with `.txt` or `.bin` added if its own type is not inert."""

    served_as: str
    content: bytes


def make_inert(file: PublicFile) -> Attachment:
    if suffix(file.path) == ".svg":
        if (picture := as_picture(file.content)) is not None:
            return Attachment(file.path, picture)
    elif suffix(file.path) in _INERT_SUFFIXES:
        return Attachment(file.path, file.content)
    is_binary = b"\0" in file.content[:8192]
    return Attachment(file.path + (".bin" if is_binary else ".txt"), file.content)
