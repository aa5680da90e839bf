"""Answers questions about single files, for `explain` and the guard, by the cut's own rules."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from hashlib import sha256

from kbpublic.base.cache import name_for
from kbpublic.base.errors import UnreadableError
from kbpublic.base.pure import cached_table, digest_of
from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE, read_settings
from kbpublic.canon.typed_paths import locate_file
from kbpublic.canon.wording import worded
from kbpublic.cut import rules
from kbpublic.cut.attachments import listed
from kbpublic.cut.candidate import Candidate, Decision, withhold
from kbpublic.cut.hidden import hidden_edits
from kbpublic.cut.model import Cut
from kbpublic.cut.policy import Policy, read_policies
from kbpublic.cut.run import cut_around
from kbpublic.cut.text import Text
from kbpublic.cut.zones import zone_of


def is_personal(path: str) -> bool:
    return zone_of(path, ("personal/",)) is not None


def is_old_version(root: Root, path: str) -> bool:
    """Whether a file is a backup or is archived."""
    entry = root.source.find(path)
    return bool((entry and rules.clutter(root, entry)) or zone_of(path, ("archive/",)))


def private_text(file: Candidate) -> str:
    """What the file's own marks, flags and marker withhold, wherever it lies."""
    made = rules.first_withholding(rules.WRITERS_RULES, file)
    if made and made.rule != "unreadable" and (file.has_flags or file.marks.line):
        return file.text
    return "" if file.marker is None else file.text[file.marker :]


def unprotected_text(file: Candidate) -> str:
    """What no zone, mark, flag or marker keeps private."""
    if rules.first_withholding((rules.hard_zone, rules.zone), file):
        return ""
    return file.text.removesuffix(private_text(file))


class RootAlone:
    """What would ship of a root under its own rules, were it the primary.

    Of its attachments, it answers for those that are named. With None, any counts as linked to.
    """

    def __init__(self, canons: Canons, root: Root, attachments: Collection[str] | None) -> None:
        self._root = replace(root, is_primary=True)
        self._config = canons.config
        self._attachments = attachments

    def would_ship_as(self, others: Collection[Candidate]) -> set[Candidate]:
        """Of files that passed the cut in another root, those that it has too, to the letter."""
        asked = None if self._attachments is None else sorted(self._attachments)
        state = name_for(self._root.source.stamp, self._root.id, self._root.path, asked)
        paths = [other.path for other in others]
        digests = cached_table("twins", state, paths, partial(map, self._digest_if_open))
        return {f for f in others if digests[f.path] and digests[f.path] == _digest(f.content)}

    def _digest_if_open(self, path: str) -> str | None:
        # Equal text has equal marks and front matter.
        file = self._passing(path, (rules.no_marker,))
        try:
            return _digest(file.content) if file else None
        except UnreadableError:
            return None

    def would_ship_whole(self, path: str) -> bool:
        file = self._passing(path, rules.CONTENT_RULES)
        return file is not None and self.public_content(path) == file.content

    def is_open_path(self, path: str) -> bool:
        """Whether no zone or ignore line would withhold a file at this path."""
        return not self._policy.closed_zone(path) and not self._policy.ignoring(path)

    def public_content(self, path: str) -> str | bytes | None:
        file = self._passing(path, rules.CONTENT_RULES)
        if file is None or not file.is_page:
            return file.content if file else None
        try:
            return (
                Text(file.text[: file.marker], dialect=file.dialect).settled(hidden_edits).content
            )
        except UnreadableError:
            return None

    def _passing(self, path: str, content_rules: tuple[rules.Rule, ...]) -> Candidate | None:
        entry = self._root.source.find(path)
        file = Candidate(self._policy, entry) if entry else None
        if file is None or rules.first_withholding(rules.PATH_RULES + content_rules, file):
            return None
        is_wanted = file.is_page or self._attachments is None or listed(file)
        return file if is_wanted or file.path in self._referenced else None

    @cached_property
    def _canons(self) -> Canons:
        alone = Canons((self._root,), read_settings(self._root.source), self._config)
        return alone.with_settings(alone.settings)

    @cached_property
    def _policy(self) -> Policy:
        return read_policies(self._canons)[0]

    @cached_property
    def _referenced(self) -> set[str]:
        result = cut_around(self._canons, self._attachments)
        return {shipped.file.path for shipped in result.shipped.values()}


def _digest(content: str | bytes) -> str:
    return (
        digest_of(content) if isinstance(content, str) else f"bytes {sha256(content).hexdigest()}"
    )


@dataclass(frozen=True)
class Explanation:
    root: str
    path: str
    decision: Decision

    @property
    def reason(self) -> str:
        made = self.decision
        place = f"{made.file}:{made.line}" if made.line else made.file
        return f"{made.reason} ({place})" if place else made.reason

    def to_json(self) -> dict[str, object]:
        return {
            "root": self.root,
            "path": self.path,
            **{key: value for key, value in asdict(self.decision).items() if key != "passage"},
            "reason": self.reason,
        }


def explain(canons: Canons, result: Cut, typed: str) -> Explanation:
    return named(canons, explain_files(result, [locate_file(canons, typed)])[0])


def named(canons: Canons, found: Explanation) -> Explanation:
    """With the owner's names for files."""
    made, root = found.decision, found.root
    file = made.file and canons.name_of(root, made.file)
    made = replace(made, reason=worded(canons, made.reason, root), file=file)
    return Explanation(root, canons.name_of(root, found.path), made)


def explain_files(result: Cut, files: Iterable[tuple[Root, str]]) -> list[Explanation]:
    decisions = {(file.root, file.path): made for file, made in result.decisions.items()}
    return [
        Explanation(root.id, path, decisions.get((root.id, path)) or _not_cut(root))
        for root, path in files
    ]


def _not_cut(root: Root) -> Decision:
    if not root.published:
        reason = f"`{root.id}` is read-only; name it in `publish_roots` in {SETTINGS_FILE}"
        return withhold("unpublished-root", reason)
    if not root.source.layout.is_usual:
        return withhold("not-a-candidate", "it lies outside the folder that `content` names")
    return withhold(
        "not-a-candidate",
        "only knowledge/, the primary's hot file and its scripts/kb-public-root/ README.md and "
        "LICENSE can be published, and nothing behind a symlink",
    )
