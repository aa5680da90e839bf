"""Relinks a page, and keeps the result while nothing that it read has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbpublic.base.findings import Finding
from kbpublic.base.pure import recalled_while
from kbpublic.cut.candidate import Candidate
from kbpublic.cut.embedded import picture_edits
from kbpublic.cut.links import LinkChecker
from kbpublic.cut.record_links import RecordLinks
from kbpublic.cut.relink import Relinker
from kbpublic.cut.text import Text
from kbpublic.cut.wikilinks import Names
from kbpublic.markdown.targets import Target

# The source line and the target of each link that an earlier step removed.
Dropped = Sequence[tuple[int, Target]]


@dataclass(frozen=True)
class PageLinks:
    """`names` is `shared`. Other pages' text is read only through the two `Lookup`s."""

    checker: LinkChecker
    names: Names
    records: RecordLinks

    def relinked(self, file: Candidate, text: Text, dropped: Dropped) -> tuple[Text, list[Finding]]:
        key = (self.checker.paths, self.names, file.root, file.path, text, tuple(dropped))
        lookups = (self.checker.outline, self.records.is_record)
        return recalled_while("relinked", key, lookups, lambda: self._relinked(file, text, dropped))

    def _relinked(
        self, file: Candidate, text: Text, dropped: Dropped
    ) -> tuple[Text, list[Finding]]:
        checker = self.checker
        relinker = Relinker(
            file.public_path,
            checker.is_public,
            list(dropped),
            self.names,
            checker.is_withheld,
            self.records,
        )
        text = text.settled(relinker.edits).settled(picture_edits)
        findings = [checker.dropped_link(file, *link) for link in relinker.dropped]
        return text, [*findings, *checker.dead_anchors(file, text)]
