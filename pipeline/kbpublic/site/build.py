"""Builds a site folder from a slice folder, through MkDocs, in this process."""

import io
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException

import kbpublic_theme
from kbpublic.base.errors import KbError
from kbpublic.base.findings import Finding
from kbpublic.site.assemble import assemble_site
from kbpublic.site.page_cache import CachingPlugin
from kbpublic.site.plugin import UNSET_NAME
from kbpublic.slice.store import read_slice


def build_site(slice_dir: Path, site_dir: Path, progress: Callable[[str], None]) -> list[Finding]:
    """Builds the site, and replaces whatever `site_dir` holds."""
    if slice_dir.resolve().is_relative_to(site_dir.resolve()):
        raise KbError(f"The site would replace its own slice in {site_dir}. Choose another --out.")
    try:
        site = assemble_site(read_slice(slice_dir), progress)
        progress("Writing the site")
        with _quiet_mkdocs():
            config = load_config(
                io.StringIO(f"site_name: {UNSET_NAME}\ntheme: kbpublic\nplugins: []"),
                # Never read. MkDocs wants a folder here, and not one that holds `site_dir`.
                docs_dir=str(Path(kbpublic_theme.__file__).parent),
                site_dir=str(site_dir.absolute()),
            )
            config.plugins["kbpublic"] = CachingPlugin(site)
            build(config)
    except OSError as problem:
        raise KbError(f"Cannot build the site in {site_dir}: {problem}") from problem
    except MkDocsException as problem:
        raise KbError(
            f"MkDocs could not build the site: {problem.message} Reinstall kbpublic, so that its "
            "theme is registered."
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
