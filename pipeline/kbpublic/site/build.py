"""Writes a slice's site to a folder."""

from collections.abc import Callable
from pathlib import Path

from mkdocs.utils import clean_directory

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_files
from kbpublic.base.findings import Finding
from kbpublic.site.files import SiteFiles
from kbpublic.slice.model import Slice
from kbpublic.slice.store import read_slice


def build_site(
    slice_dir: Path, site_dir: Path, progress: Callable[[str], None], like: Path | None = None
) -> list[Finding]:
    """Builds the site, and replaces whatever `site_dir` holds but for its hidden files."""
    if slice_dir.resolve().is_relative_to(site_dir.resolve()):
        raise KbError(f"The site would replace its own slice in {site_dir}. Choose another --out.")
    return write_site(read_slice(slice_dir), site_dir, progress, like)


def write_site(
    public: Slice, site_dir: Path, progress: Callable[[str], None], like: Path | None = None
) -> list[Finding]:
    """`like` is an earlier build, whose unchanged files need not be written again."""
    site = SiteFiles(public, progress)
    progress("Writing the site")
    try:
        clean_directory(str(site_dir))
        write_files(site_dir, site.everything(), like)
    except OSError as problem:
        raise KbError(f"Cannot build the site in {site_dir}: {problem}") from problem
    return site.findings
