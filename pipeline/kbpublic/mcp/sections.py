"""Where the section that an anchor names lies in a page's source."""

from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.scan import line_starts
from kbpublic.markdown.slugs import Slugger, plain_text


def find_section(text: str, anchor: str) -> slice | None:
    """Finds the text from a heading to the next. An empty anchor means that above the first."""
    front, tokens = parse_page(text)
    lines, slugger = line_starts(text[front.end :]), Slugger()
    starts = [("", 0)] + [
        (slugger.slug(plain_text(tokens[number + 1].children or [])), lines[token.map[0]])
        for number, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    for (slug, start), (_, end) in zip(starts, [*starts[1:], ("", len(text))], strict=True):
        if slug == anchor:
            return slice(front.end + start, front.end + end)
    return None
