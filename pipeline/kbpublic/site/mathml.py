"""Turns LaTeX into MathML, which browsers show with no script and no font of ours."""

import html
import re
from functools import cache
from xml.etree.ElementTree import tostring

import nh3

from kbpublic.base.regex import regex
from kbpublic.site.raw_html import SLOT_MARK

_MAX_CHARACTERS = 5_000
_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded"),
    *("mphantom", "mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup"),
    *("msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover", "none"),
}
_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "columnlines", "columnspacing", "depth", "display"),
    *("displaystyle", "fence", "form", "height", "largeop", "linebreak", "linethickness", "lspace"),
    *("mathcolor", "mathsize", "mathvariant", "maxsize", "minsize", "movablelimits", "notation"),
    *("rowlines", "rowspacing", "rspace", "scriptlevel", "separator", "stretchy", "voffset"),
    "width",
}
# A few macros that call each other can expand without end.
_DEFINES_MACRO = regex(r"\\(?:def|newcommand|newenvironment)(?![a-zA-Z])")
_UNKNOWN_COMMAND = regex(r"\\[a-zA-Z]")
_ESCAPE = regex(r"\\.", re.DOTALL)
_PERCENT_SIGN = regex(r"(?<=\d)%")
_ROWS = regex(r"\\\\")
# The converter knows these only under their other names.
_ALIGNED = regex(r"(\\(?:begin|end))\{aligned\}")


def mathml(latex: str, display: bool) -> str | None:
    """None for LaTeX that is wrong, too long or beyond the converter."""
    from latex2mathml.converter import convert_to_element  # Slow to load, and seldom needed.

    bare = _ESCAPE.sub("", latex)
    is_balanced = bare.count("{") == bare.count("}")
    if len(latex) > _MAX_CHARACTERS or _DEFINES_MACRO.search(latex) or not is_balanced:
        return None
    latex = _ALIGNED.sub(r"\1{align*}", _PERCENT_SIGN.sub(r"\\%", latex))
    if display and _ROWS.search(latex) and not re.search(r"\\(?:begin|left|substack)", latex):
        latex = rf"\displaylines{{{latex}}}"  # Browsers break no line within a formula.
    try:
        formula = convert_to_element(latex, display="block" if display else "inline")
        for element in formula.iter():
            if element.tag != "mtext" and _UNKNOWN_COMMAND.match(element.text or ""):
                return None
            # The converter writes its symbols as entities, beside the author's raw text.
            element.text = html.unescape(element.text or "")
        markup = tostring(formula, encoding="unicode")
    except Exception:  # Its errors share no base class, and include StopIteration.
        return None
    return _cleaner().clean(markup).replace(SLOT_MARK, "\ufffd")


@cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(tags=_TAGS, attributes={"*": _ATTRIBUTES}, link_rel=None)
