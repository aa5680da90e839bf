"""Records findings as reviewed."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from kbpublic.base.errors import KbError
from kbpublic.base.files import write_atomically
from kbpublic.base.findings import Finding
from kbpublic.base.git import Repo
from kbpublic.base.paths import fold
from kbpublic.canon.accepted import DOUBT
from kbpublic.canon.layout import holds_a_canon
from kbpublic.canon.resolver import Canons, Request, locate
from kbpublic.canon.typed_paths import places
from kbpublic.guard.accepted import ACCEPTED_FILE, RULES, Accepted, entry_for
from kbpublic.guard.change import guard_change
from kbpublic.guard.commits.repository import Repository
from kbpublic.session import Log, Review, Session
from kbpublic.slice.model import PUBLIC


def accept_findings(
    request: Request,
    typed: str | None,
    rule: str | None,
    since: str | None,
    reason: str,
    audience: str = PUBLIC,
    log: Log = lambda line: None,
) -> tuple[list[Finding], str]:
    """Those of one file, or of all if none is typed. Also names the file that records them."""
    if rule is not None and rule not in RULES:
        raise KbError(f"`{rule}` cannot be accepted. These rules can: {', '.join(RULES)}.")
    canons, review, findings = _present_findings(request, since, audience)
    meant = {(root.id, fold(path)) for root, path in places(canons, typed)} if typed else set()

    def is_meant(root: str | None, path: str | None) -> bool:
        return typed is None or (root or "", fold(path or "")) in meant

    if canons.settings.retelling and audience == PUBLIC and rule in (None, "org-retold"):
        from kbpublic.guard.retold.model import has_extra
        from kbpublic.guard.retold.rule import Retellings

        # With no mirror at hand, all is new. Other findings can be accepted without the extra.
        if rule or has_extra():
            wanted = partial(is_meant, canons.primary.id)
            findings += Retellings.on_disk(review.canons, log).find(
                review.cut, [{}], findings, wanted
            )
    chosen = [f for f in findings if rule in (None, f.rule) and is_meant(f.root, f.path)]
    # Accepting a doubt publishes a page, which takes more than --all.
    if typed is None and rule != DOUBT:
        chosen = [finding for finding in chosen if finding.rule != DOUBT]
    entries = {entry: finding for finding in chosen if (entry := entry_for(finding))}
    if entries:
        text = Accepted.read(canons).text_with(entries, reason)
        write_atomically(canons.primary.file_of(ACCEPTED_FILE), text.encode())
    elif typed is not None:
        problem = f"`{chosen[0].rule}` cannot be accepted" if chosen else "it has no such finding"
        raise KbError(
            f"Nothing to accept in {typed}: {problem}. Give the same --config, --root and --since "
            "as the check that found it."
        )
    return list(entries.values()), canons.primary.name_of(ACCEPTED_FILE)


def _present_findings(
    request: Request, since: str | None, audience: str
) -> tuple[Canons, Review, list[Finding]]:
    """Those of a build, and those of the hook for the staged and the uncommitted text."""
    here = Repo.holding(Path.cwd())
    in_a_canon = here and any(holds_a_canon(up) for up in (Path.cwd(), *Path.cwd().parents))
    if request.canon is not None or not in_a_canon:
        canons = locate(request)
        if Repo.holding(canons.primary.path) is None:
            review = Session.of(canons).review(audience=audience)
            return canons, review, [*review.findings]
        request = replace(request, canon=str(canons.primary.path))
    repository = Repository(request)
    uncommitted = repository.uncommitted()
    changes = [uncommitted, repository.staged(), *([repository.since(since)] if since else [])]
    canons = uncommitted.after
    # The hook runs without a root that only a build needs, and so must this.
    mounted = replace(canons, settings=replace(canons.settings, publish_roots=()))
    review = Session.of(mounted).review(audience=audience)
    findings = [*review.findings]
    for change in changes:
        findings += guard_change(change, Accepted.read(canons)).findings
    return canons, review, findings
