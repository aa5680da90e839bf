"""Gives headings the anchors that Python-Markdown's `toc` does."""

from markdown_it.rules_core import StateCore

from kbpublic.base.regex import regex
from kbpublic.markdown.headings import anchors_of, headings_in
from kbpublic.markdown.slugs import plain_text

_NUMBERED = regex(r"(.*)_([0-9]{1,9})")


def python_markdown_anchors(state: StateCore) -> None:
    from markdown.extensions.toc import slugify

    headings = headings_in(state.tokens)
    taken = {anchor for heading, _ in headings for anchor in anchors_of(heading)}
    # `toc.unique` counts from 1 for each repeat, which takes quadratic time.
    latest: dict[str, str] = {}
    for heading, words in headings:
        if not anchors_of(heading):
            slug = slugify(plain_text(words), "-")
            anchor = latest.get(slug, slug)
            while not anchor or anchor in taken:
                found = _NUMBERED.fullmatch(anchor)
                anchor = f"{found[1]}_{int(found[2]) + 1}" if found else f"{anchor}_1"
            latest[slug] = anchor
            taken.add(anchor)
            anchors_of(heading).append(anchor)
