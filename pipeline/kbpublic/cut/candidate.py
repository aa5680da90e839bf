"""One file of one root, and what the cut decides about it."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from kbpublic.base.documents import is_document
from kbpublic.base.errors import UnreadableError
from kbpublic.base.paths import HOT_FILE, KNOWLEDGE, SITE_FOLDER, is_markdown, suffix
from kbpublic.base.pure import cached_call, cached_map
from kbpublic.canon.source import FRONT_FILES, Entry
from kbpublic.cut import formats
from kbpublic.cut.flags import withholding_flag
from kbpublic.cut.mark import Marks, find_marks
from kbpublic.cut.marker import find_marker
from kbpublic.cut.page_facts import PageFacts, page_facts
from kbpublic.cut.policy import Policy
from kbpublic.cut.signs.places import Sign, signs_in_text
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
    # Every rule asks for these, so they are no properties.
    path: str = field(init=False)
    public_path: str = field(init=False)
    is_page: bool = field(init=False)
    root: str = field(init=False)

    def __post_init__(self) -> None:
        path = self.entry.path
        public_path = posixpath.basename(path) if path in FRONT_FILES else path
        root, is_page = self.policy.root.id, is_markdown(path)
        vars(self).update(path=path, public_path=public_path, is_page=is_page, root=root)

    @property
    def name(self) -> str:
        return self.policy.root.name_of(self.path)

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
        return self._facts.marker if self.is_page else find_marker(self._written)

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

    @property
    def marks(self) -> Marks:
        return self._facts.marks if self._is_plain_page else self._own_marks

    @property
    def signs(self) -> tuple[Sign, ...]:
        if self._is_plain_page:
            return self._facts.signs
        return signs_in_text(self.writing, self.has_flags)

    @property
    def flag(self) -> tuple[str, int] | None:
        """The key that withholds it, and its line."""
        may_have = self._facts.may_have_flag if self._is_plain_page else self.has_flags
        return withholding_flag(self.writing) if may_have else None

    @cached_property
    def _own_marks(self) -> Marks:
        return find_marks(self.writing)

    @cached_property
    def _facts(self) -> PageFacts:
        return cached_call(page_facts, self.text)

    @property
    def _is_plain_page(self) -> bool:
        """Whether its `writing` is the text above its marker, as it was typed."""
        return self.is_page and not self.policy.audience.contours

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


def read_ahead(pages: Iterable[Candidate]) -> None:
    """Takes the facts of many pages at once, from the cache or on several cores."""
    jobs = {}
    for page in pages:
        try:
            jobs[page] = (page.text,)
        except UnreadableError:  # The rules meet it again.
            continue
    for page, facts in zip(jobs, cached_map(page_facts, [*jobs.values()]), strict=True):
        vars(page)["_facts"] = facts
