"""A slice folder to a site folder, through MkDocs, in this process."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException

import kbpublic_mkdocs
import kbpublic_theme
from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding
from kbpublic.site.assemble import assemble_site
from kbpublic.site.finished_pages import FinishedPages
from kbpublic.slice.store import read_slice
from kbpublic_mkdocs.site import SitePlugin

BASE_CONFIG = Path(kbpublic_mkdocs.__file__).with_name("base.yml")


def build_site(slice_dir: Path, site_dir: Path, progress: Callable[[str], None]) -> list[Finding]:
    """Replaces whatever `site_dir` holds."""
    if slice_dir.resolve().is_relative_to(site_dir.resolve()):
        raise KbError(f"The site would replace its own slice in {site_dir}. Choose another --out.")
    try:
        site = assemble_site(read_slice(slice_dir), progress)
        progress("Writing the site")
        with _quiet_mkdocs():
            config = load_config(
                str(BASE_CONFIG),
                # Never read. MkDocs wants a folder here, and not one that holds `site_dir`.
                docs_dir=str(Path(kbpublic_theme.__file__).parent),
                site_dir=str(site_dir.absolute()),
            )
            plugin = config.plugins["kbpublic"]
            assert isinstance(plugin, SitePlugin)
            plugin.site, plugin.finished = site, FinishedPages(site)
            build(config)
    except OSError as problem:
        raise KbError(f"Cannot build the site in {site_dir}: {problem}") from problem
    except MkDocsException as problem:
        raise KbError(
            f"MkDocs could not build the site: {problem.message} Reinstall kbpublic, so that its "
            "plugin and theme are registered."
        ) from problem
    return site.findings


@contextmanager
def _quiet_mkdocs() -> Iterator[None]:
    """MkDocs logs each error that it also raises, and Material prints a banner on import."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    logger, handler = logging.getLogger("mkdocs"), logging.NullHandler()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
