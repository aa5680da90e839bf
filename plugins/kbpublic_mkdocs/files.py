"""The site's pages, in the shapes that MkDocs builds."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from kbpublic.base.paths import on_disk
from kbpublic.site.addresses import INDEX_FILE
from kbpublic.site.assemble import Site
from kbpublic.site.tree import Node


class _PageFile(File):
    """At a place that we chose. MkDocs's own exclusions do not apply to it."""

    def __init__(self, source: str, place: str, config: MkDocsConfig) -> None:
        super().__init__(
            source, None, config.site_dir, True, dest_uri=place, inclusion=InclusionLevel.NOT_IN_NAV
        )
        self.content_bytes = b""
        self.abs_dest_path = str(on_disk(Path(config.site_dir), place))

    def is_documentation_page(self) -> bool:
        return True


class SitePage(Page):
    """Never shows MkDocs the Markdown, so front matter such as `template:` steers nothing."""

    def __init__(self, node: Node, site: Site, config: MkDocsConfig) -> None:
        # No slice holds a dot file, so a folder's made-up source name is free.
        source = node.source or f"{node.place}.folder.md"
        super().__init__(node.title, _PageFile(source, node.place + INDEX_FILE, config), config)
        self.node = node
        self._site = site
        # MkDocs stamps sitemap.xml.gz with this date, which is today's unless set.
        self.update_date = "1980-01-01"

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = self._site.body(self.node)
