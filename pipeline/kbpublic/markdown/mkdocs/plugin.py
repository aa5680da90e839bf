"""Puts the dialect's rules together."""

from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin

from kbpublic.markdown.mkdocs.anchors import python_markdown_anchors
from kbpublic.markdown.mkdocs.attributes import attributes_plugin
from kbpublic.markdown.mkdocs.boxes import box_plugin
from kbpublic.markdown.mkdocs.in_html import in_html_plugin
from kbpublic.markdown.mkdocs.inlines import inlines_plugin


def mkdocs_plugin(parser: MarkdownIt) -> None:
    parser.options["strikethrough_single_tilde"] = False
    for plugin in (box_plugin, in_html_plugin, deflist_plugin, attributes_plugin, inlines_plugin):
        parser.use(plugin)
    parser.core.ruler.push("python_markdown_anchors", python_markdown_anchors)
