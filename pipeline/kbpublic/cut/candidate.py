"""One file of one root, and what the cut decides about it."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kbpublic.base.documents import is_document
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, SITE_FOLDER, is_markdown, suffix
from kbpublic.canon.source import FRONT_FILES, Entry
from kbpublic.cut import formats
from kbpublic.cut.mark import Marks, find_marks
from kbpublic.cut.marker import find_marker
from kbpublic.cut.policy import Policy
from kbpublic.cut.signs.places import ban_further_down
from kbpublic.markdown.dialects import DEFAULT_DIALECT


@dataclass(frozen=True)
class Decision:
    """`file` and `line` are the place that set the rule, where a file did.

    `passage` names a doubt that the owner can accept.
    """

    verdict: Literal["publish", "truncate", "withhold"]
    rule: str
    reason: str
    file: str | None = None
    line: int | None = None
    passage: str | None = None


def withhold(rule: str, reason: str, file: str | None = None, line: int | None = None) -> Decision:
    return Decision("withhold", rule, reason, file, line)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A file that might ship. It is read on first use, so that a bad one in a zone stops nothing.

    `given` stands in for its text: a lenient reading, or an old version.
    """

    policy: Policy
    entry: Entry
    given: str | bytes | None = None

    @property
    def root(self) -> str:
        return self.policy.root.id

    @property
    def path(self) -> str:
        return self.entry.path

    @property
    def name(self) -> str:
        return self.policy.root.name_of(self.path)

    @property
    def public_path(self) -> str:
        return posixpath.basename(self.path) if self.path in FRONT_FILES else self.path

    @property
    def is_page(self) -> bool:
        return is_markdown(self.path)

    @property
    def dialect(self) -> str:
        if self.is_page and self.path.startswith(SITE_FOLDER) and self.policy.exclusions.has_top:
            return "mkdocs"
        return self.policy.root.dialect if self.is_page else DEFAULT_DIALECT

    @cached_property
    def content(self) -> str | bytes:
        return self.policy.root.content(self.entry) if self.given is None else self.given

    @property
    def text(self) -> str:
        """Empty for a binary file."""
        return self.content if isinstance(self.content, str) else ""

    @cached_property
    def marker(self) -> int | None:
        marker = find_marker(self._written)
        ban = ban_further_down(self.text[:marker]) if self.is_page else None
        return marker if ban is None else ban

    @property
    def marker_line(self) -> int | None:
        return None if self.marker is None else self._written.count("\n", 0, self.marker) + 1

    @property
    def writing(self) -> str:
        """The text in which marks, flags and signs count.

        Text below a marker is withheld already, and must have no say in what is public.
        """
        text = formats.most_private(self._passages) if self._passages else self.text[: self.marker]
        return self.policy.audience.as_it_reads(text)

    @property
    def has_flags(self) -> bool:
        return self.is_page or is_document(self.path) or formats.takes_flags(self.path, self.text)

    @cached_property
    def marks(self) -> Marks:
        return find_marks(self.writing)

    @cached_property
    def _passages(self) -> list[str]:
        has_parts = is_document(self.path) or suffix(self.path) == formats.NOTEBOOK
        return formats.passages(self.path, self.content) if has_parts else []

    @property
    def _written(self) -> str:
        return "\n".join([*self._passages, self.text]) if self._passages else self.text


def candidates(policy: Policy) -> list[Candidate]:
    extras = (HOT_FILE, *FRONT_FILES) if policy.root.is_primary else ()
    return [
        Candidate(policy, entry)
        for entry in policy.root.source.entries
        if entry.path.startswith(KNOWLEDGE) or entry.path in extras
    ]
