"""Pages that are one thing, over and over. `{n}` counts, and `{words}` is a line of prose."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count
from string import ascii_lowercase

_CYRILLIC = "абвгдежзиклмнопрстуфхцчшыэюя"
_VOCABULARY = 20_000
_WORDS_IN_LINE = 12


@dataclass(frozen=True)
class Shape:
    unit: str
    head: str = ""
    dialect: str = "github"
    letters: str = ascii_lowercase

    def page(self, size: int) -> str:
        """At most `size` bytes."""
        lines, pieces, left = self._prose(), [self.head], size - len(self.head)
        for number in count():
            piece = self.unit.replace("{n}", str(number))
            while "{words}" in piece:
                piece = piece.replace("{words}", next(lines), 1)
            left -= len(piece.encode())
            if left < 0:
                break
            pieces.append(piece)
        return "".join(pieces)

    def _prose(self) -> Iterator[str]:
        """Words by Zipf's law."""
        pick = random.Random(0)
        words = ["".join(pick.choices(self.letters, k=2 + n % 7)) for n in range(_VOCABULARY)]
        weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
        while True:
            yield " ".join(pick.choices(words, cum_weights=weights, k=_WORDS_IN_LINE))


SHAPES = {
    "prose": Shape("{words},\n{words}.\n{words},\n{words}.\n\n"),
    "russian": Shape("{words},\n{words}.\n{words},\n{words}.\n\n", letters=_CYRILLIC),
    "log": Shape("2026-03-04 10:15:02 INFO [worker] {n} {words}\n", "```\n"),
    "one-line": Shape("{words} "),
    "letters": Shape("a "),
    "distinct": Shape("w{n} "),
    "lines": Shape("a\n"),
    "blank": Shape("\n"),
    "paragraphs": Shape("a\n\n"),
    "rules": Shape("- - -\n"),
    "dashes": Shape("- "),
    "list": Shape("- a\n"),
    "nested": Shape("- " * 25 + "a\n"),
    "quotes": Shape(">" * 50 + "a\n\n"),
    "headings": Shape("# a{n}\n"),
    "table": Shape("a|b|c|d|e|f|g|h\n", "a|b|c|d|e|f|g|h\n-|-|-|-|-|-|-|-\n"),
    "links": Shape("[a](other.md) [b](gone{n}.md)\n\n"),
    "addresses": Shape("https://a.example/{n}\n\n"),
    "definitions": Shape("[a{n}]\n\n[a{n}]: other.md\n\n"),
    "records": Shape("Supersedes ADR {n}, ADR-1. ", "# ADR 1\n\nStatus: Accepted\n"),
    "emphasis": Shape("*a* _b_ **c** " * 20 + "\n\n"),
    "brackets": Shape("[" * 200 + "\n\n"),
    "backticks": Shape("`a` " * 20 + "\n\n"),
    "comments": Shape("a <!-- b -->\n"),
    "html": Shape("<b>a</b> " * 20 + "\n\n"),
    "footnotes": Shape("[^{n}]\n\n[^{n}]: a\n\n"),
    "maths": Shape("$a^{n}+b$ " * 5 + "\n\n"),
    "code": Shape("```python\n" + "a = f(b, {n})\n" * 50 + "```\n\n"),
    "emoji": Shape(":smile: " * 20 + "\n\n"),
    "wikilinks": Shape("[[other]] [[gone{n}]]\n\n", dialect="obsidian"),
    "embeds": Shape("![[other]]\n\n", dialect="obsidian"),
    "tags": Shape("#a{n} ==b== ", dialect="obsidian"),
    "boxes": Shape("!!! note\n    a\n\n", dialect="mkdocs"),
    "snippets": Shape('--8<-- "other.md"\n', dialect="mkdocs"),
}
