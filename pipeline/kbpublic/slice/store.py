"""A slice as a folder or a zip file."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from kbpublic.base import limits
from kbpublic.base.errors import KbError
from kbpublic.base.files import write_files
from kbpublic.base.paths import folders_above, is_markdown, on_disk
from kbpublic.slice.manifest import MANIFEST, ManifestEntry, dump_manifest, parse_manifest
from kbpublic.slice.model import PublicFile, Slice

_REMAKE = "Edit the canon, not the slice, and run `kbpublic cut` again."


def slice_contents(public: Slice) -> Iterator[tuple[str, bytes]]:
    yield MANIFEST, dump_manifest(public)
    for path, file in sorted(public.files.items()):
        yield path, file.content


def write_slice(public: Slice, folder: Path, like: Path | None = None) -> None:
    write_files(folder, slice_contents(public), like)


def write_zip(public: Slice, file: Path) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for path, content in slice_contents(public):
            # A fixed time and system keep two builds byte-identical.
            info = zipfile.ZipInfo(path, date_time=(1980, 1, 1, 0, 0, 0))
            info.create_system = 3
            info.external_attr = 0o100644 << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)


def read_slice(folder: Path) -> Slice:
    """Only the files that the manifest lists, each checked against its hash."""
    manifest_file = folder / MANIFEST
    if not manifest_file.is_file():
        raise KbError(
            f"{folder} is not a slice: it has no {MANIFEST}. Make one with `kbpublic cut`."
        )
    manifest = parse_manifest(manifest_file.read_bytes(), str(manifest_file))
    for parent in folders_above(manifest.files):
        if on_disk(folder, parent).is_symlink():
            raise KbError(f"{parent} in the slice is a symlink. {_REMAKE}")
    files = {path: _read_listed(folder, path, entry) for path, entry in manifest.files.items()}
    return Slice(
        manifest.site, dict(sorted(files.items())), at_top=manifest.at_top, design=manifest.design
    )


def _read_listed(folder: Path, path: str, entry: ManifestEntry) -> PublicFile:
    file = on_disk(folder, path)
    if file.is_symlink() or not file.is_file():
        raise KbError(f"{path} is listed in {MANIFEST} but is missing or a symlink. {_REMAKE}")
    # Twice the limit, since text can grow on its way to UTF-8.
    too_large = file.stat().st_size > 2 * limits.ATTACHMENT_BYTES
    content = None if too_large else entry.verified(file.read_bytes())
    if content is None:
        raise KbError(f"{path} differs from its hash in {MANIFEST}. {_REMAKE}")
    if is_markdown(path):
        try:
            content.decode("utf-8")
        except UnicodeDecodeError:
            raise KbError(f"{path} in the slice is not UTF-8. {_REMAKE}") from None
    return PublicFile(path, content, entry.roots, entry.updated, entry.dialect, entry.formerly)
