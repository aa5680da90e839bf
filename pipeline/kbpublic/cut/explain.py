"""Why one file is in or out of the slice."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from kbpublic.canon.resolver import Canons, Root
from kbpublic.canon.settings import SETTINGS_FILE
from kbpublic.canon.typed_paths import locate_file
from kbpublic.cut.candidate import Decision, withhold
from kbpublic.cut.model import Cut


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
            **asdict(self.decision),
            "reason": self.reason,
        }


def explain(canons: Canons, result: Cut, typed: str) -> Explanation:
    return explain_files(result, [locate_file(canons, typed)])[0]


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
    return withhold(
        "not-a-candidate",
        "only knowledge/, the primary's hot file and its scripts/kb-public-root/ README.md and "
        "LICENSE can be published, and nothing behind a symlink",
    )
