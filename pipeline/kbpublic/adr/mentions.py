"""References to records in prose: "ADR 012", «ADR 003, 008 и 011», but not "MCP ADR 014"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbpublic.adr import labels
from kbpublic.adr.names import SERIES, series_of
from kbpublic.base.regex import regex
from kbpublic.markdown.targets import NOT_PUBLISHED

# Not the start of a date, a version, a longer word or a file name.
_END = r"(?!\w|[.-]\d{1,2}(?!\d)|[\w-]{0,200}\.(?:md|markdown|html)\b)"
_FIRST = regex(
    rf"(?<![\w/\\#=])({SERIES}|(?i:adrs?|адр))[\s_‐‑–-]?(?:[#№]\s?)?([0-9]{{1,5}}){_END}"
)
_NEXT = regex(
    rf"(?:,?\s(?:and|or|и|или|&)\s|,\s?|\s?[/–+]\s?|/ADR[ -]|-|\.\.)#?([0-9]{{1,5}}){_END}"
)
_CLOSES = regex(r"[,.;:)/]|\s*$|\s\(|\s(?:and|or|и|или)\s")
_CLOSES_LAST = regex(rf"{_CLOSES.pattern}|\s(?:in|from|are|were|both|в|из)\s")
_WITHHELD = regex(rf"(?:(?i:adr|адр)\W{{0,3}}|\b0)([0-9]{{1,5}}) {re.escape(NOT_PUBLISHED)}")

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
    r"|\b(?:верхнеуровнев|внешн)\w+\s$",
    re.I,
)
_WORD_BEFORE = regex(r"(?<![\w./'’-])([A-Za-z][\w./'’-]*+)\s$")
_ITEM_NOUN = regex(r"(?:^|[,;·] )([^\W\d]{4,}) $")
_KNOWN = {*labels.KIND_OF, *labels.STATUS_OF, *labels.phrases(labels.FILLERS)}
_ORDINARY = regex(
    r"(?i)per|in|of|to|from|with|for|on|or|as|at|via|why|how|what|read|note|todo|new|old|cf|kb"
    r"|[\w-]+(?:ed|ing|-up|-to|-on)|adr\S*"
)
_KINSHIP = regex(
    r"(?i)\w+(?:s|ly|er)|parent|child|sibling|companion|prior|previous|original|next|future|both"
    r"|all|only|un\w+|like|while|since|because|when|until|before|although|though|if|but|our|that"
    r"|maybe|compare|within|without|against|alongside|beyond"
)
_THEIRS = {"upstream", "their", "external"}


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    number: int
    series: str = ""


def find_mentions(plain_text: str) -> list[Mention]:
    """The first mention of a list spans "ADR 003", the others only their numbers."""
    withheld = withheld_numbers(plain_text)
    return [
        mention
        for run in runs(plain_text)
        if not is_foreign(plain_text, run[0].start, run[-1].end)
        for mention in run
        if mention.number not in withheld
        and not plain_text.startswith(f" {NOT_PUBLISHED}", mention.end)
    ]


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


def counts_something_else(before: str) -> bool:
    """Whether a bare number's item opens with another noun, as "runbook 006" does."""
    found = _ITEM_NOUN.search(before)
    word = found[1] if found else ""
    is_known = labels.normal(word) in _KNOWN or labels.ASIDE.match(word) or labels.PART.match(word)
    return bool(word) and not (is_known or _ORDINARY.fullmatch(word) or _KINSHIP.fullmatch(word))


def is_foreign(text: str, start: int, end: int, in_list: bool = False) -> bool:
    """Whether the words around a reference give it to another repository.

    `in_list`: the text lists references, so that its first word opens no sentence.
    """
    before = text[max(0, start - 80) : start]
    if _ELSEWHERE_AFTER.match(text[end : end + 120]) or _ELSEWHERE_BEFORE.search(before):
        return True
    found = _WORD_BEFORE.search(before)
    if not found or found[1].endswith(".") or len(found[1]) == 1 or _ORDINARY.fullmatch(found[1]):
        return False
    word = found[1]
    if labels.normal(word) in _KNOWN:
        return False
    if word.lower() in _THEIRS or not word[1:].islower() or re.search(r"[/_.-]|..['’]s$", word[2:]):
        return True
    # A capital at the start of a sentence tells nothing.
    opening = before[: found.start()].rstrip(" ")
    if not opening:
        return in_list and word[0].isupper() and not _KINSHIP.fullmatch(word)
    return word[0].isupper() and opening[-1] not in ".!?:|>*-\n"
