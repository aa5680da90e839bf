"""Obsidian's Markdown, but for wikilinks, which the cut has turned into ordinary links by now."""

from collections.abc import Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_inline

from kbpublic.base.paths import is_markdown, suffix
from kbpublic.base.regex import regex
from kbpublic.markdown.block_ids import anchor_blocks
from kbpublic.markdown.callouts import callout_plugin
from kbpublic.markdown.highlights import highlight_plugin
from kbpublic.markdown.slugs import plain_text
from kbpublic.markdown.targets import local_target

EMBED = "embed"
SIZE = regex(r"(?:^|\|) *(\d{1,5})(?:x(\d{1,5}))? *$")

# Letters, digits, `_`, `-`, `/` and emoji. A number alone is no tag.
_TAG = regex(r"#((?:[\w/\u0300-\u036f\u2600-\u27bf\ufe0f\U0001f000-\U0001faff-]){1,80}+)")
_OTHER_TASK = regex(r"\[[^\]\s]\] ")


def obsidian_plugin(parser: MarkdownIt) -> None:
    parser.options["strikethrough_single_tilde"] = False
    parser.use(callout_plugin).use(highlight_plugin)
    parser.inline.ruler.after("image", "footnote_inline", _inline_footnote)
    parser.inline.ruler.push("tag", _tag)
    parser.core.ruler.after("block", "block_ids", anchor_blocks)
    parser.core.ruler.after("block", "other_tasks", _other_tasks)
    for rule in (_breaks_and_sizes, _embeds, _file_name_as_title):
        parser.core.ruler.push(rule.__name__, rule)


def _inline_footnote(state: StateInline, silent: bool) -> bool:
    found = footnote_inline(state, silent)
    if found and not silent:
        state.tokens[-1].meta["subId"] = 0
    return found


def _tag(state: StateInline, silent: bool) -> bool:
    found = _TAG.match(state.src, state.pos, state.posMax)
    if not found or state.linkLevel or found[1].strip("/-_").isdigit():
        return False
    before = state.src[state.pos - 1] if state.pos else " "
    if not (before.isspace() or before in "*_=~") or not any(map(str.isalnum, found[1])):
        return False
    name = found[1].rstrip("/_" if before == "_" else "/")
    if not silent:
        # The empty tokens keep it from being joined to the text around it.
        state.push("tag_open", "", 1)
        token = state.push("text", "", 0)
        token.content, token.meta = f"#{name}", {"tag": name}
        state.push("tag_close", "", -1)
    state.pos += 1 + len(name)
    return True


def _other_tasks(state: StateCore) -> None:
    """Any sign between the brackets ticks a task off."""
    for item, inline in zip(state.tokens, state.tokens[2:], strict=False):
        is_item = (item.type, inline.type) == ("list_item_open", "inline")
        if is_item and "checked" not in item.meta and _OTHER_TASK.match(inline.content):
            item.meta["checked"], inline.content = True, inline.content[4:]


def _breaks_and_sizes(state: StateCore) -> None:
    for token in (child for block in state.tokens for child in block.children or ()):
        if token.type == "softbreak":
            token.type = "hardbreak"
        elif token.type == "image" and (size := SIZE.search(plain_text(token.children or ()))):
            token.children = [Token("text", "", 0, content=size.string[: size.start()])]
            token.attrs |= {"width": size[1]} | ({"height": size[2]} if size[2] else {})


def _embeds(state: StateCore) -> None:
    """Where a block can stand, the image of a note or of a PDF is that file's content."""
    tokens: list[Token] = []
    replaced = False
    padded = [Token("", "", 0), *state.tokens, Token("", "", 0)]
    for previous, token, following in zip(padded, state.tokens, padded[2:], strict=False):
        if replaced:
            replaced = False
            continue
        is_paragraph = previous.type == "paragraph_open" and "own_attributes" not in previous.meta
        embeds = [child for child in token.children or () if _is_embed(child)]
        for child in embeds if is_paragraph or previous.type == "td_open" else ():
            child.type = EMBED
        if embeds and is_paragraph and following.nesting < 0 and not _has_html(token):
            tokens[-1:], replaced = _around_embeds(previous, token), True
        else:
            tokens.append(token)
    state.tokens = tokens


def _is_embed(token: Token) -> bool:
    is_free_image = token.type == "image" and token.level == 0
    target = local_target("this.md", str(token.attrs["src"])) if is_free_image else None
    return target is not None and (is_markdown(target.path) or suffix(target.path) == ".pdf")


def _has_html(inline: Token) -> bool:
    return any(child.type == "html_inline" for child in inline.children or ())


def _around_embeds(opening: Token, inline: Token) -> Iterator[Token]:
    """Splits a paragraph, since HTML allows no block inside one."""
    for is_embed, run in groupby(inline.children or (), lambda child: child.type == EMBED):
        children = list(run)
        shown = [n for n, child in enumerate(children) if not _is_gap(child)]
        if shown:
            part = inline.copy(children=children[shown[0] : shown[-1] + 1])
            first = opening.copy(hidden=opening.hidden or is_embed)
            yield from (first, part, first.copy(type="paragraph_close", nesting=-1))


def _is_gap(token: Token) -> bool:
    return token.type == "hardbreak" or (token.type == "text" and not token.content.strip())


def _file_name_as_title(state: StateCore) -> None:
    """A note is called by its file's name, unless it opens with a heading of the first level."""
    blocks = [token for token in state.tokens if token.type not in ("html_block", "block_anchor")]
    first = next((token for token in blocks if token.type == "heading_open"), None)
    if first and (first.tag != "h1" or first is not blocks[0]):
        first.meta["is_section"] = True
