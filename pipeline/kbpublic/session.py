"""Resolves, cuts and guards: the one way to a slice that may be written or published."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from kbpublic.base import pure
from kbpublic.base.findings import Finding, Severity, blocks, in_reading_order, warning
from kbpublic.canon.remembered import announce, with_remembered
from kbpublic.canon.resolver import COMMITTED_TO, Canons, Request, locate, verified
from kbpublic.cut.bundles import bundle
from kbpublic.cut.model import Cut
from kbpublic.cut.run import cut
from kbpublic.guard.change import ChangeReport, guard_change
from kbpublic.guard.commits.repository import Change, Repository
from kbpublic.guard.detectors.secrets import warm_up
from kbpublic.guard.old_names import with_clean_old_names
from kbpublic.guard.whole import guard
from kbpublic.slice.model import PUBLIC, Slice

PathLike = str | os.PathLike[str]
Log = Callable[[str], None]


@dataclass(frozen=True)
class ApprovedSlice(Slice):
    """A slice that no finding blocks. Only `Review.approved` makes one."""


@dataclass(frozen=True)
class Review:
    """The verdict on the canons as they were read. `canons` and `cut` hold private text."""

    findings: list[Finding]
    strict: bool
    canons: Canons = field(repr=False)
    cut: Cut = field(repr=False)

    @property
    def blocked(self) -> bool:
        return blocks(self.findings, self.strict)

    @cached_property
    def approved(self) -> ApprovedSlice | None:
        return None if self.blocked else ApprovedSlice(**vars(self.cut.public))

    def narrowed(self, paths: Collection[str]) -> "Review":
        """Keeps these files of the slice, and drops the findings in all other files."""
        public, shipped = self.cut.public, self.cut.shipped
        kept = {(shipped[path].file.root, shipped[path].file.path) for path in paths}
        findings = [
            finding
            for finding in self.findings
            if finding.path is None
            or (finding.root, finding.path) in kept
            or finding.path.endswith(".ignore")  # A line that fails concerns every file.
        ]
        part = replace(public, files={path: public.files[path] for path in paths})
        return replace(self, findings=findings, cut=replace(self.cut, public=part))

    def with_findings(self, more: Iterable[Finding]) -> "Review":
        """Adds those of a later step, such as the site."""
        return replace(self, findings=in_reading_order([*self.findings, *more]))


class Session:
    """Names the canons, as --canon, --config, --root and --publish-root do."""

    def __init__(
        self,
        canon: PathLike | None = None,
        config: PathLike | None = None,
        roots: Mapping[str, PathLike] | None = None,
        publish_roots: Iterable[str] = (),
    ) -> None:
        self._named: Request | Canons = Request(
            None if canon is None else os.fspath(canon),
            None if config is None else os.fspath(config),
            tuple(f"{name}={os.fspath(folder)}" for name, folder in (roots or {}).items()),
            (publish_roots,) if isinstance(publish_roots, str) else tuple(publish_roots),
        )

    @classmethod
    def of(cls, named: Request | Canons) -> "Session":
        """For a command line's request, or for canons that are resolved already."""
        session = cls()
        session._named = named
        return session

    def canons(self) -> Canons:
        """Where no organisation is named, with the roots that the clone remembers."""
        canons = self._named if isinstance(self._named, Canons) else locate(self._named)
        if canons.primary.origin == COMMITTED_TO:  # A change's canons have them already.
            return canons
        return announce(verified(with_remembered(canons)))

    def review(
        self,
        *,
        strict: bool = False,
        progress: Callable[[str], None] = lambda step: None,
        org_zone: Severity = "warning",
        audience: str = PUBLIC,
        addressee: str | None = None,
        include: PathLike | None = None,
        for_site: bool = False,
    ) -> Review:
        """Reads the canons afresh. With `strict`, warnings block too.

        With `for_site`, other cores parse the pages for a site while the guard runs.
        """
        warm_up()
        pure.next_round()
        canons = self.canons().for_audience(audience, addressee)
        progress("Cutting")
        result = with_clean_old_names(canons, cut(canons))
        if for_site:
            from kbpublic.site.assemble import begin_rendering

            begin_rendering(result.public)
        progress("Checking for leaks")
        findings = guard(canons, result, org_zone)
        review = Review(findings, strict, canons, result)
        if include is None:
            return review
        part, unmet = bundle(result, canons.primary, Path(include))
        return replace(review, cut=replace(result, public=part)).with_findings(unmet)

    def review_for_mirrors(
        self, mirrors: Callable[[Review], Sequence[Mapping[str, bytes]]], log: Log, strict: bool
    ) -> Review:
        """Also looks for retellings, if that is on, in what one of the mirrors' files lack."""
        review = self.review(strict=strict)
        if not review.canons.settings.retelling:
            return review
        from kbpublic.guard.retold.rule import Retellings

        retellings = Retellings.on_disk(review.canons, log)
        return review.with_findings(retellings.find(review.cut, mirrors(review), review.findings))

    def review_change(self) -> tuple[Change, ChangeReport]:
        """Judges what is staged. It approves nothing."""
        return self._judge(Repository.staged)

    def review_since(self, since: str, log: Log) -> tuple[Change, ChangeReport]:
        """Judges the commits since a revision, and looks for retellings if that is on."""
        change, report = self._judge(lambda repository: repository.since(since))
        if change.after.settings.retelling:
            from kbpublic.guard.retold.rule import retold_in_change

            found = retold_in_change(change, report.findings, log)
        elif change.before.settings.retelling:
            message = "This change turns `retelling` off, so retellings were not looked for."
            found = [warning("not-compared", change.after.primary.id, None, message)]
        else:
            return change, report
        return change, replace(report, findings=in_reading_order([*report.findings, *found]))

    def review_range(self, since: str, until: str) -> tuple[Change, ChangeReport]:
        return self._judge(lambda repository: repository.since(since, until))

    def review_tracked(self) -> tuple[Change, ChangeReport]:
        """Judges every tracked file as if it were new, but copies as a build and the hook do.

        Else each page with which the organisation was seeded would count as a copy.
        """
        change, report = self._judge(Repository.tracked)
        findings = report.findings
        if any(finding.rule == "org-copy" for finding in findings):
            canons = change.on_disk
            mounted = replace(canons, settings=replace(canons.settings, publish_roots=()))
            found = [*self.review_change()[1].findings, *Session.of(mounted).review().findings]
            copies = {(f.path, f.line): f for f in found if f.rule == "org-copy"}
            findings = [*(f for f in findings if f.rule != "org-copy"), *copies.values()]
        return change, replace(report, findings=in_reading_order(findings))

    def _judge(self, pick: Callable[[Repository], Change]) -> tuple[Change, ChangeReport]:
        assert isinstance(self._named, Request)
        warm_up()
        change = pick(Repository(self._named))
        return change, guard_change(change)
