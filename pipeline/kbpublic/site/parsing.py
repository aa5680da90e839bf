"""A page's front matter and tokens, whatever the page holds."""

from markdown_it.token import Token

from kbpublic.errors import UnreadableError
from kbpublic.markdown.front_matter import FrontMatter, read_front_matter
from kbpublic.site.dialect import site_parser


def parse_page(text: str) -> tuple[FrontMatter, list[Token]]:
    try:
        front = read_front_matter(text)
    except UnreadableError:
        # The cut refuses such a page. Anywhere else, it is read as it stands.
        front = FrontMatter()
    body = text[front.end :]
    try:
        return front, site_parser().parse(body)
    except RecursionError:
        return front, [Token("code_block", "code", 0, content=body)]
