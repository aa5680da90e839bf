"""One slip of the keyboard, an editor or a merge in a mark, flag or marker publishes nothing."""

import html
import random
import re
import textwrap

import pytest
from benchmarks.slips import PAGES, PRIVATE, TARGET, leaking, slipped_pages

# Each takes the sign, with its line end.
EDITORS = {
    "indented by a space": lambda sign: textwrap.indent(sign, " "),
    "indented by a tab": lambda sign: textwrap.indent(sign, "\t"),
    "quoted": lambda sign: textwrap.indent(sign, "> "),
    "made a list": lambda sign: textwrap.indent(sign, "- "),
    "reflowed": lambda sign: " ".join(sign.split()) + "\n",
    "double spaced": lambda sign: sign.replace("\n", "\n\n"),
    "smart dashes": lambda sign: re.sub("--+", "—", sign),
    "no-break spaces": lambda sign: sign.replace(" ", "\u00a0"),
    "capitalised": str.title,
    "escaped for HTML": html.escape,
    "escaped for Markdown": lambda sign: re.sub(r"[-+*<!\[]", r"\\\g<0>", sign),
    "a byte order mark inside": lambda sign: f"\n\ufeff{sign}",
    "a title put above": lambda sign: f"# Plans\n\n{sign}",
    "front matter put above": lambda sign: f"---\nupdated: 2026-03-04\n---\n{sign}",
    "our side of a conflict": lambda sign: f"<<<<<<< HEAD\n{sign}=======\n>>>>>>> main\n",
    "their side of a conflict": lambda sign: f"<<<<<<< HEAD\n=======\n{sign}>>>>>>> main\n",
    "pasted from a diff": lambda sign: textwrap.indent(sign, "+"),
    "its first line lost": lambda sign: sign.split("\n", 1)[1] or sign,
}


def test_slips_of_the_keyboard():
    pick = random.Random(1).sample
    pages = [page for parts in PAGES.values() for page in pick(slipped_pages(*parts), 200)]
    leaks = list(leaking(pages))
    assert len(leaks) <= (1 - TARGET) * len(pages), leaks


@pytest.mark.parametrize("name", PAGES)
def test_slips_of_an_editor_or_a_merge(name):
    before, sign, after = PAGES[name]
    pages = [f"{before}{slip(sign)}{after}{PRIVATE}\n" for slip in EDITORS.values()]
    unmarked = f"{before}{after}{PRIVATE}\n"
    assert list(leaking([*pages, unmarked])) == [unmarked]
