"""`SitePage`, under its released name."""

from kbpublic.site.plugin import SitePage as SitePage
