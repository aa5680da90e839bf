"""What a text says of its own privacy. It depends on the text alone, so it is cached."""

from dataclasses import dataclass

from kbpublic.base.errors import UnreadableError
from kbpublic.cut.flags import withholding_flag
from kbpublic.cut.mark import Marks, find_marks
from kbpublic.cut.marker import find_marker
from kbpublic.cut.signs.places import Sign, ban_further_down, signs_in_text


@dataclass(frozen=True)
class PageFacts:
    """All but `marker` are of the text above it. A flag that cannot be read `may_have_flag`."""

    marker: int | None
    marks: Marks
    signs: tuple[Sign, ...]
    may_have_flag: bool


def page_facts(text: str) -> PageFacts:
    marker = find_marker(text)
    if (ban := ban_further_down(text[:marker])) is not None:
        marker = ban
    above = text[:marker]
    try:
        may_have_flag = withholding_flag(above) is not None
    except UnreadableError:
        may_have_flag = True
    return PageFacts(marker, find_marks(above), signs_in_text(above, True), may_have_flag)
