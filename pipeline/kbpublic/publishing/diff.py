"""Compares a review's slice with what is public now."""

from collections.abc import Callable

from kbpublic.base.errors import KbError
from kbpublic.publish.difference import Difference, added_lines, compare
from kbpublic.publish.mirror import FolderMirror
from kbpublic.publish.remotes import parse_branch
from kbpublic.publish.scratch import scratch_for
from kbpublic.publishing.preflight.private_remotes import PrivateRemotes
from kbpublic.publishing.preflight.targets import PUSH_FILE, access_settings, choose_remotes
from kbpublic.session import Review, Session


def compare_with_mirror(
    session: Session, remote: str | None, branch: str | None, log: Callable[[str], None]
) -> tuple[Review, str, Difference, dict[str, list[str]]]:
    """The review, the mirror's label, the difference, and the lines that changed pages gain."""
    fetched: list[tuple[str, dict[str, bytes]]] = []

    def mirror(review: Review) -> tuple[str, dict[str, bytes]]:
        if not fetched:
            fetched.append(_public_now(review, remote, branch, log))
        return fetched[0]

    review = session.review_for_mirrors(lambda review: [mirror(review)[1]], log, strict=False)
    public, shipped = review.cut.public, review.cut.shipped
    against, published = mirror(review)
    difference = compare(published, public)
    # The added lines of a blocked page may be the secret or the private text that blocks it.
    blocked = {finding.path for finding in review.findings if finding.severity == "error"}
    lines = {
        path: added_lines(path, published[path], public.files[path].content)
        for path in difference.changed
        if blocked.isdisjoint((path, shipped[path].file.path))
    }
    return review, against, difference, lines


def _public_now(
    review: Review, typed: str | None, branch: str | None, log: Callable[[str], None]
) -> tuple[str, dict[str, bytes]]:
    canons, public = review.canons, review.cut.public
    wanted = None if branch is None else parse_branch(branch)
    remotes = choose_remotes(canons, [] if typed is None else [typed])
    if len(remotes) > 1:
        listed = canons.primary.name_of(PUSH_FILE)
        log(f"{listed} lists several mirrors. This is the first; --remote picks another.")
    if remotes:
        try:
            with scratch_for(remotes[0], access_settings(canons)) as git:
                mirror = PrivateRemotes(canons).open_branch(git, wanted)
                return f"{mirror.label} ({mirror.name})", mirror.published(public)
        except KbError as problem:
            raise KbError(f"{remotes[0].label}: {problem}") from None
    root = canons.mirror
    if root is None:
        raise KbError(
            f"No mirror is named. Pass --remote URL, put its URL in "
            f"{canons.primary.name_of(PUSH_FILE)}, or mount a clone "
            "of it with --root public=DIR."
        )
    clone = FolderMirror(root.path)
    return clone.label, clone.published(public)
