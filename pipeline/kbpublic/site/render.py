"""Renders Markdown to a `Document`: a pure function of a page's path, text and dialect."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from markdown_it.token import Token

from kbpublic.adr.read import read_record
from kbpublic.base.cache import key_of
from kbpublic.base.paths import fold, is_markdown
from kbpublic.markdown.dialect import parse_page
from kbpublic.markdown.dialects import DEFAULT_DIALECT
from kbpublic.markdown.front_matter import FrontMatter
from kbpublic.markdown.headings import anchors_of
from kbpublic.markdown.html_tags import Tag, split_html
from kbpublic.markdown.scan import without_comments
from kbpublic.markdown.slugs import page_title, plain_text, top_heading_number
from kbpublic.markdown.weight import Allowance
from kbpublic.search.outline import outline_of
from kbpublic.search.page_index import index_page
from kbpublic.site.description import describe
from kbpublic.site.document import (
    CodeSpan,
    Document,
    Drawing,
    Embed,
    FirstHeadingEnd,
    Heading,
    Image,
    Pdf,
    Phrase,
    Piece,
    TagMention,
    packed,
)
from kbpublic.site.highlight import can_colour, code_block
from kbpublic.site.html_writer import HtmlWriter
from kbpublic.site.mathml import mathml
from kbpublic.site.raw_html import escape
from kbpublic.site.references import find_references
from kbpublic.site.tags import front_matter_tags, tag_name

# Each tag costs a page of the site.
_MAX_TAGS = 300
_FORMULA_POINTS = 200
_POINTS_IN_FORMULA = 45
# GitHub's alerts, as Material's admonitions of the nearest colour.
_ADMONITIONS = {
    "note": "note",
    "tip": "tip",
    "important": "example",
    "warning": "warning",
    "caution": "danger",
}
_IMAGE_ATTRIBUTES = ("title", "width", "height", "align")
# The contents list gives a keyboard and a screen reader the same links, with names.
_POINTER_ONLY = ' aria-hidden="true" tabindex="-1"'
_FIXED_HTML = {
    "softbreak": "\n",
    "hardbreak": "<br>\n",
    "footnote_block_open": '<div class="footnote"><hr><ol>\n',
    "footnote_block_close": "</ol></div>\n",
    "footnote_close": "</li>\n",
}


def render_page(path: str, text: str, dialect: str = DEFAULT_DIALECT) -> Document:
    allowance = Allowance.of(text)
    front, tokens = parse_page(text, dialect, allowance)
    page = _PageRenderer(tokens, allowance)
    pieces, anchors = page.out.finish()

    top = None if page.top is None else page.headings[page.top]
    below_top = [heading for heading in page.headings if heading is not top and heading.anchor]
    top_level = min((heading.level for heading in below_top), default=0)
    title = page_title(path, front, top.text if top else "")
    return Document(
        title=title,
        shows_title=top is not None,
        toc=tuple(
            heading
            for heading in below_top
            if heading.level <= top_level + 1 and heading.anchor in anchors
        ),
        anchors=anchors,
        packed_pieces=packed(pieces),
        has_diagram=page.has_diagram,
        has_embeds=Embed in map(type, pieces),
        key=key_of([path, text, dialect]).hex(),
        description=describe(front, tokens),
        tags=_tags(front, pieces),
        declared=read_record(path, text, dialect=dialect),
        index=index_page(path, outline_of(title, front, tokens)),
        markdown=without_comments(text, dialect=dialect) if "<!--" in text else None,
    )


def render_tokens(tokens: Sequence[Token]) -> tuple[tuple[Piece, ...], bool]:
    """Returns the pieces of a part of a page, and whether it has a diagram."""
    part = _PageRenderer(tokens, Allowance())
    return part.out.finish()[0], part.has_diagram


def _tags(front: FrontMatter, pieces: Sequence[Piece]) -> tuple[str, ...]:
    in_text = (piece.name for piece in pieces if isinstance(piece, TagMention))
    spellings: dict[str, str] = {}
    for name in (*front_matter_tags(front), *in_text):
        spellings.setdefault(fold(name), name)
    return tuple(spellings.values())[:_MAX_TAGS]


def _closed_tags(tokens: Sequence[Token]) -> Iterator[str]:
    for block in tokens:
        if "</" in block.content:
            for token in block.children or [block]:
                if token.type in ("html_block", "html_inline"):
                    parts = split_html(token.content)
                    yield from (tag.name for tag in parts if isinstance(tag, Tag) and tag.closing)


class _PageRenderer:
    def __init__(self, tokens: Sequence[Token], allowance: Allowance) -> None:
        self._allowance = allowance
        self.out = HtmlWriter(frozenset(_closed_tags(tokens)))
        self.headings: list[Heading] = []
        self.top = top_heading_number(tokens)
        self.has_diagram = False
        previous = None
        for token in tokens:
            if token.type != "inline":
                self._block(token)
            elif previous and previous.type == "heading_open":
                self._heading(previous, token.children or [])
            elif not (previous and previous.type == "alert_title_open"):
                self._inline(token.children or [])
            previous = token

    def _block(self, token: Token) -> None:
        write = self.out.write
        match token.type:
            case "heading_open" | "alert_title_open" | "definition":
                pass
            case "heading_close" if len(self.headings) - 1 == (self.top or 0):
                write(_plain_tag(token))
                write(FirstHeadingEnd())
            case "fence" | "code_block":
                self._code(token)
            case "math_block":
                self._formula(token.info, code_block(token.content + "\n"))
            case "html_block":
                self.out.author_html(token.content, in_prose=False)
                self.out.end_link()
            case "list_item_open" if "checked" in token.meta:
                checked = " checked" if token.meta["checked"] else ""
                write('<li class="task-list-item"><input aria-label="')
                write(Phrase("task"))
                write(f'" type="checkbox" disabled{checked}> ')
            case "th_open" | "td_open" if "style" in token.attrs:
                side = str(token.attrs["style"]).removeprefix("text-align:")
                write(f'<{token.tag} align="{side}">')
            case "alert_open":
                kind = token.info.lower()
                write(f'<div class="admonition {_ADMONITIONS[kind]}"><p class="admonition-title">')
                write(Phrase(kind))
            case "block_anchor":
                write(f"<span{self.out.id_attribute(token.meta['anchor'])}></span>")
            case "footnote_open":
                anchor = f"fn:{token.meta['id'] + 1}"
                write(f"<li{self.out.id_attribute(anchor)}>")
            case "footnote_anchor":
                write(" ")
                self.out.start_link(f"#{_reference_anchor(token)}", "")
                write("\u21a9\ufe0e")
                self.out.end_link()
            case "paragraph_open" if "tabs" in token.meta:
                checked = " checked" if token.meta["checked"] else ""
                write(f'<label><input type="radio" name="tabs-{token.meta["tabs"]}"{checked}>')
            case _:
                write(_plain_tag(token, self.out.attributes(token.meta.get("attributes", {}))))

    def _code(self, token: Token) -> None:
        language = next(iter(token.info.lower().split()), "")
        if language == "mermaid":
            self.has_diagram = True
            # Not `class="mermaid"`: Material and Mermaid would each take that for their own.
            self.out.write(f'<pre class="kb-diagram"><code>{escape(token.content)}</code></pre>\n')
        elif language == "math":
            self._formula(token.content, code_block(token.content))
        else:
            language = language if can_colour(token.content, language, self._allowance) else ""
            self.out.write(code_block(token.content, language, token.meta.get("options")))

    def _formula(self, latex: str, as_typed: str, display: bool = True) -> None:
        is_covered = self._allowance.spend(_FORMULA_POINTS + _POINTS_IN_FORMULA * len(latex))
        formula = mathml(latex, display) if is_covered else None
        self.out.write(Drawing(formula) if formula else as_typed)

    def _heading(self, opening: Token, inline: Sequence[Token]) -> None:
        tag, (anchor, *others) = opening.tag, anchors_of(opening) or [""]
        named = self.out.id_attribute(anchor) if anchor else ""
        self.out.write(f"<{tag}{named}{self.out.attributes(opening.meta.get('attributes', {}))}>")
        for other in others:
            self.out.write(f"<span{self.out.id_attribute(other)}></span>")
        text = " ".join(self._inline(inline).split())
        if anchor:
            self.out.write(f'<a class="headerlink" href="#{quote(anchor)}"{_POINTER_ONLY}></a>')
        self.headings.append(Heading(int(tag[1]), text, anchor))

    def _inline(self, tokens: Sequence[Token]) -> str:
        """Returns the text that a reader sees."""
        out, shown = self.out, []
        references = find_references(tokens)
        for index, token in enumerate(tokens):
            match token.type:
                case "text" if "tag" in token.meta:
                    label = f'<span class="kb-tag">{escape(token.content)}</span>'
                    out.write(TagMention(label, tag_name(token.content)))
                    shown.append(token.content)
                case "embed":
                    src = str(token.attrs["src"])
                    slot = Embed if is_markdown(src.partition("#")[0]) else Pdf
                    out.write(slot(src, _alt_text(token)))
                case _ if index in references:
                    for piece in references[index]:
                        out.write(piece)
                    shown.append(token.content)
                case "math_inline":
                    self._formula(token.info, escape(token.content), token.markup == "$$")
                    shown.append(token.content)
                case "text" | "emoji":
                    out.write(escape(token.content))
                    shown.append(token.content)
                case "icon":
                    out.write(
                        Drawing(f'<span class="twemoji" aria-hidden="true">{token.info}</span>')
                    )
                case "anchor":
                    out.write(f"<span{out.id_attribute(token.meta['anchor'])}></span>")
                case "code_inline":
                    out.write(CodeSpan(token.content))
                    shown.append(token.content)
                case "html_inline":
                    shown.append(out.author_html(token.content, in_prose=True))
                case "link_open":
                    title, classes = str(token.attrs.get("title", "")), token.meta.get("class", "")
                    out.start_link(str(token.attrs["href"]), title, classes)
                case "link_close":
                    out.end_link()
                case "image":
                    given = [name for name in _IMAGE_ATTRIBUTES if name in token.attrs]
                    extra = tuple((name, str(token.attrs[name])) for name in given)
                    out.write(Image(str(token.attrs["src"]), _alt_text(token), extra))
                case "footnote_ref":
                    number = token.meta["id"] + 1
                    out.end_link()
                    out.write(f"<sup{out.id_attribute(_reference_anchor(token))}>")
                    out.write(f'<a href="#fn:{number}">{number}</a></sup>')
                case _:
                    out.write(_plain_tag(token))
                    if token.type.endswith("break"):
                        shown.append(" ")
        out.end_link()
        return "".join(shown)


def _alt_text(image: Token) -> str:
    return "".join(
        token.content
        if token.type == "html_inline" and not token.content.startswith("<!--")
        else plain_text([token])
        for token in image.children or []
    )


def _reference_anchor(footnote: Token) -> str:
    return f"fnref:{footnote.meta['id'] + 1}:{footnote.meta['subId'] + 1}"


def _plain_tag(token: Token, attributes: str = "") -> str:
    if token.type in _FIXED_HTML:
        return _FIXED_HTML[token.type]
    if token.hidden or not token.tag:
        return ""
    if token.nesting == -1:
        return f"</{token.tag}>\n" if token.block else f"</{token.tag}>"
    start = f' start="{token.attrs["start"]}"' if "start" in token.attrs else ""
    # A plugin's own, never an author's.
    given = token.meta.get("own_attributes", {}).items()
    extra = "".join(f' {name}="{escape(value)}"' for name, value in given)
    return f"<{token.tag}{start}{extra}{attributes}>"
