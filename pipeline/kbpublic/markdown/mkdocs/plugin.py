"""Puts the dialect's rules together."""

from markdown_it import MarkdownIt

from kbpublic.markdown.highlights import highlight_plugin
from kbpublic.markdown.mkdocs.anchors import python_markdown_anchors
from kbpublic.markdown.mkdocs.attributes import attributes_plugin
from kbpublic.markdown.mkdocs.boxes import box_plugin
from kbpublic.markdown.mkdocs.in_html import in_html_plugin
from kbpublic.markdown.mkdocs.inlines import inlines_plugin
from kbpublic.markdown.mkdocs.terms import terms_plugin


def mkdocs_plugin(parser: MarkdownIt) -> None:
    parser.options["strikethrough_single_tilde"] = False
    parser.use(box_plugin).use(in_html_plugin).use(terms_plugin)
    parser.use(attributes_plugin).use(inlines_plugin).use(highlight_plugin)
    parser.core.ruler.push("python_markdown_anchors", python_markdown_anchors)
