"""The sentences of a record's body that declare a relation."""

import re
from collections.abc import Iterator
from itertools import takewhile

from kbpublic.adr import labels
from kbpublic.adr.citations import find_citations
from kbpublic.adr.fields import REMARK, Field
from kbpublic.adr.labels import field_of
from kbpublic.adr.lines import heading
from kbpublic.base.regex import regex

_SELF = regex(
    r"(?:(?<=[.!] )|^)[\s>*_-]{0,8}(?=[A-ZА-Я])(?!This (?!ADR|[dr]|(?:\w+ly )?(?:super|amends)))"
    + labels.THIS.pattern
)
_VERB_BULLET = regex(r"[-*] \W*(?:\w+ly )?(?:[A-Z]\w+s|[А-Я]\w+ет)\b")
_BARE_VERB = regex(r"\**Super[sc]ede(?:s \[?ADR\W?\d|s? (?:decision |ADR\W?)\d+\.)")
_UNSURE = regex(r"\**(?:Super[sc]edes|Amends) ")
_WRAPPED = regex(r"(?![\s>]*(?:[-*+] |[#|]|$))")


def statements(lines: list[str]) -> Iterator[Field]:
    """What counts in the body: "This ADR supersedes ADR 3", and a bullet "Amends ADR 3"."""
    options, bullets = 0, False  # The level of the heading of options above, where "this" is one.
    for index, line in enumerate(lines):
        level, words = heading(line) or (0, "")
        if level:
            bullets = level > 1 and not (field_of(words) or find_citations(words, {}))
            if not options or level <= options:
                options = level if level > 1 and labels.OPTION.search(words) else 0
        if options or (line[:1] == ">" and index >= 12):
            continue
        opens_paragraph = index and not lines[index - 1]
        starts = [each.end() for each in _SELF.finditer(line)]
        starts += [2] * bool(bullets and _VERB_BULLET.match(line))
        starts += [0] * bool(opens_paragraph and _BARE_VERB.match(line))
        # Any other paragraph that opens with such a verb may be a point's, so it only warns.
        is_unsure = opens_paragraph and not starts and _UNSURE.match(line)
        for start in [0] if is_unsure else starts:
            below = takewhile(_WRAPPED.match, lines[index + 1 : index + 4])
            rest = " ".join(each[:300] for each in (line[start : start + 300], *below))
            verb = labels.RELATION.search(rest, 0, 80)
            if verb and labels.says_nothing(rest[: verb.start()]):
                sentence = re.split(r"(?<=[^\d\s])\.\s", rest)[0]
                yield Field(REMARK if is_unsure else "note", "", sentence, index + 1)
