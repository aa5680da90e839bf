"""References to records in prose: "ADR 012", «ADR 003, 008 и 011», but not "MCP ADR 014"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbpublic.adr import labels
from kbpublic.adr.names import SERIES, series_of
from kbpublic.base.regex import regex
from kbpublic.markdown.targets import NOT_PUBLISHED

# Chinese, Japanese and Korean set no space between a word and "ADR 3".
CJK = "\u2e80-\ud7ff"
_LETTER = rf"[^\W{CJK}]"
# Not the start of a date, a version, a longer word or a file name.
_END = rf"(?!{_LETTER}|[.-]\d\d?(?!\d)|[\w-]{{0,200}}\.(?:md|markdown|html)\b)"
_FIRST = regex(
    rf"(?<!{_LETTER}|[/\\#=])({SERIES}|(?i:adrs?|адр))[\s_‐‑–-]?(?:[#№]\s?)?([0-9]{{1,5}}){_END}"
)
_NEXT = regex(
    rf"(?:,?\s(?:and|or|и|или|&)\s|,\s?|\s?[/–+]\s?|/ADR[ -]|-|\.\.)#?([0-9]{{1,5}}){_END}"
)
_CLOSES = regex(r"[,.;:)/]|\s*$|\s\(|\s(?:and|or|и|или)\s")
_CLOSES_LAST = regex(rf"{_CLOSES.pattern}|\s(?:in|from|are|were|both|в|из)\s")
_WITHHELD = regex(
    rf"(?:(?i:adr|адр)\W{{0,3}}|(?<!{_LETTER})0)([0-9]{{1,5}}) {re.escape(NOT_PUBLISHED)}"
)

_REPOSITORY = r"(?:repo|repos|repository|репо|репозитори[а-я]{1,2})\b"
_PROJECT = rf"(?:{_REPOSITORY}|(?:project|codebase|team|проект[ае])\b)"
_OURS = r"(?!(?:the\s)?(?:this|our|same|current|(?:это|наше|данно|текуще)(?:м|го))\b)"
_NAME = r"[A-Za-z][\w./-]*+"
_ELSEWHERE_AFTER = regex(
    rf"""(?:\s(?:is|lives|лежит|находится))?[\s,(—–-]{{1,4}}(?:
        (?i:in|of|from|в|во|из)\s{_OURS}(?:
            (?i:(?:the\s)?(?!the\s)(?:[\w./'’-]++\s){{1,2}}{_PROJECT})
          | (?i:(?:the\s)?{_PROJECT})\s[«"“]?(?!(?:is|was|and|has|for|root)\b){_NAME}
          | (?i:{_REPOSITORY})\s[«"“А-Я]
          | [A-Z][a-z]++[A-Z] | [a-z]++(?:-[a-z]++){{2}} | [\w-]++/[\w-]++(?![./]\w) )
      | (?i:{_REPOSITORY}):?\s{_NAME}
      | (?<=\(){_OURS}(?!the\s){_NAME}\s(?i:{_REPOSITORY}) )""",
    re.X,
)
_ELSEWHERE_BEFORE = regex(
    rf"(?:\b(?:in|from|в|из)\s{_OURS}(?:the\s)?(?!the\s)\S++\s{_REPOSITORY}"
    rf"|\b(?:{_REPOSITORY}|проект[ае]?)\s{_NAME})[\s,:(—–-]{{1,4}}(?:(?:see|см\.)\s)?$"
    rf"|(?<![\w-]){_OURS}(?!the\s)[\w-]+[ -]{_REPOSITORY}:\s$"
    r"|\b(?:верхнеуровнев|внешн)\w+\s(?:ADR\W?\d+(?: \([^()]*\))?(?:,| и) )*$"
    # `org:003-rye.md`, as findings and `import` spell another root's file.
    r"|\b(?-i:(?!by|see)[a-z][\w-]*(?<!es|ed):)$",
    re.I,
)
_WORD_BEFORE = regex(r"(?<![\w./'’-])([A-Za-z][\w./'’-]*+)\s$")
_ORDINARY = regex(
    rf"(?!rfc)(?:{labels.RELATION.pattern}|{labels.STATUS.pattern}|{labels.FILLER.pattern})"
    r"|per|in|of|to|from|with|for|on|or|as|at|via|why|how|what|read|note|todo|new|old|cf|kb"
    r"|[\w-]+(?:ed|ing|-up|-to|-on)|adr\S*",
    re.I,
)
_KINSHIP = regex(
    r"\w+(?:s|ly|er)|parent|child|sibling|companion|prior|previous|original|next|future|both"
    r"|all|only|un\w+|like|while|since|because|when|until|before|although|though|if|but|our|that"
    r"|maybe|compare|within|without|against|alongside|beyond",
    re.I,
)
_THEIRS = regex(r"(?i)^(?:upstream|their|external)$|..[/_.-]|....['’]s$")
_NO_NOUN = "|".join(each.pattern for each in (_ORDINARY, _KINSHIP, labels.ASIDE, labels.PART))
# A bare number after another noun, as in "runbook 006", counts something else.
OTHER_NOUN = regex(rf"\b(?!(?:{_NO_NOUN}) )[^\W\d]{{4,}} $", re.I)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    number: int
    series: str = ""


def find_mentions(plain_text: str) -> list[Mention]:
    """The first mention of a list spans "ADR 003", the others only their numbers."""
    withheld = withheld_numbers(plain_text)
    ours = (r for r in runs(plain_text) if not is_foreign(plain_text, r[0].start, r[-1].end))
    found = (mention for run in ours for mention in run if mention.number not in withheld)
    return [each for each in found if not plain_text.startswith(f" {NOT_PUBLISHED}", each.end)]


def withheld_numbers(text: str) -> frozenset[int]:
    """The numbers of the withheld records that a text linked to. It means no others by them."""
    return frozenset(map(int, _WITHHELD.findall(text) if NOT_PUBLISHED in text else ()))


def runs(text: str) -> Iterator[list[Mention]]:
    """Each "ADR" with the numbers that follow it, whoever's records they are."""
    if "DR" not in text and "dr" not in text and "АДР" not in text:
        return
    for first in _FIRST.finditer(text):
        run = [Mention(*first.span(), int(first[2]), series_of(first[1]))]
        while (more := _NEXT.match(text, run[-1].end)) and _continues(first, more):
            run.append(Mention(more.start(1), more.end(), int(more[1]), run[0].series))
        yield run


def _continues(first: re.Match[str], more: re.Match[str]) -> bool:
    """In "ADR 0012, 2026" and "ADR 12, 30 servers" the second number is something else."""
    head, digits = first[2], more[1]
    if digits.startswith("0"):
        return len(digits) > 1
    if len(digits) > 3 or (head.startswith("0") and len(digits) != len(head)):
        return False
    closes = _CLOSES_LAST if "and" in more[0] or "и" in more[0] else _CLOSES
    return first[1].lower() == "adrs" or bool(closes.match(more.string, more.end()))


def is_foreign(text: str, start: int, end: int, in_list: bool = False) -> bool:
    """Whether the words around give it to another repository. No sentence opens `in_list`."""
    before = text[max(0, start - 80) : start]
    if _ELSEWHERE_AFTER.match(text[end : end + 120]) or _ELSEWHERE_BEFORE.search(before):
        return True
    found = _WORD_BEFORE.search(before)
    if not found or found[1].endswith(".") or len(found[1]) == 1 or _ORDINARY.fullmatch(found[1]):
        return False
    if not (word := found[1])[1:].islower() or _THEIRS.search(word):
        return True
    # A capital at the start of a sentence tells nothing.
    opening = before[: found.start()].rstrip(" ")
    if not opening or (in_list and opening.endswith("(")):
        return in_list and word[0].isupper() and not _KINSHIP.fullmatch(word)
    return word[0].isupper() and opening[-1] not in ".!?:|>*-\n"
