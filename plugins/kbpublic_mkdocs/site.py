"""The `kbpublic` plugin, under the name that its entry point gives."""

from kbpublic.site.plugin import SitePlugin as SitePlugin
