"""`get_project_change_context`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from kbpublic.adr.model import Status as RecordStatus
from kbpublic.adr.read import read_record
from kbpublic.base.errors import ControlFileError
from kbpublic.base.paging import Detail
from kbpublic.base.paths import is_markdown
from kbpublic.canon.resolver import Canons
from kbpublic.canon.settings import read_settings
from kbpublic.cut.candidate import Decision, withhold
from kbpublic.cut.run import cut_around
from kbpublic.library.collection import as_text
from kbpublic.mcp.contract import Answer, Cursor, Json, ProjectArguments, Tool
from kbpublic.mcp.history import Change, ChangedFile, Status
from kbpublic.mcp.parts import page_of, split_text
from kbpublic.mcp.scope import Scope
from kbpublic.search.answer import Source, now
from kbpublic.search.snippets import LABEL_CHARACTERS, clipped

# Files on a page, characters in their diffs together, and commits listed.
_BOUNDS: dict[Detail, tuple[int, int, int]] = {
    "summary": (50, 0, 5),
    "standard": (20, 8000, 10),
    "full": (40, 24_000, 30),
}
_MESSAGE_CHARACTERS = 6000
_REVISIONS = re.compile(r"(?!.*\.\.[-^])[\w@.][\w@./{}~^+#-]*")


class ChangeArguments(ProjectArguments):
    change_id: str = Field(
        max_length=300, description="A commit, branch or tag, or a range such as HEAD~3..HEAD."
    )
    detail: Detail = Field("standard", description="`summary` lists the files without diffs.")
    cursor: Cursor = ""

    @field_validator("change_id")
    @classmethod
    def _names_commits(cls, change_id: str) -> str:
        if not _REVISIONS.fullmatch(change_id) or not change_id.strip("."):
            raise ValueError("give a commit, a branch, a tag, or a range such as HEAD~3..HEAD")
        return change_id


class CommitLine(BaseModel):
    id: str
    author: str
    date: str
    subject: str


class FileChange(BaseModel):
    path: str
    old_path: str | None
    status: Status
    public: bool
    public_now: bool
    verdict: Literal["publish", "truncate", "withhold"]
    rule: str
    diff: str
    diff_omitted: str | None
    part: int
    parts: int


class RecordChange(BaseModel):
    path: str
    number: int | None
    title: str
    status: RecordStatus | None
    status_before: RecordStatus | None


class ChangeAnswer(Answer):
    change_id: str
    base: str | None
    head: str
    message: str
    message_truncated: bool
    commit_count: int
    commits: list[CommitLine]
    file_count: int
    decision_records: list[RecordChange]
    files: list[FileChange]


def _change(canons: Canons, asked: ChangeArguments) -> Json:
    change = Change(canons, asked.change_id)
    file_limit, characters, commit_limit = _BOUNDS[asked.detail]
    diffs = (
        [split_text(diff, characters) for diff in change.diffs()]
        if characters
        else [[""] for _ in change.files]
    )
    entries = [
        (file, {"diff": text, "part": number, "parts": len(parts)})
        for file, parts in zip(change.files, diffs, strict=True)
        for number, text in enumerate(parts, 1)
    ]
    texts = [text for parts in diffs for text in parts]
    shown = page_of(texts, file_limit, characters, asked.cursor, (change.base, change.head))
    page = entries[shown.start : shown.end]

    paths = [file.path for file, _ in page]
    then, today = _decisions(canons, paths, change), _decisions(canons, paths, None)
    commits = change.commits(commit_limit)
    message = "\n\n".join(commit.message for commit in commits)
    url = (
        f"kb://{canons.primary.id}/?change={f'{change.base}..' if change.base else ''}{change.head}"
    )
    return {
        "change_id": asked.change_id,
        "base": change.base,
        "head": change.head,
        "message": clipped(message, _MESSAGE_CHARACTERS),
        "message_truncated": len(message) > _MESSAGE_CHARACTERS,
        "commit_count": len(change.commit_ids),
        "commits": [
            {
                **asdict(commit),
                "author": clipped(commit.author, LABEL_CHARACTERS),
                "subject": clipped(commit.message.partition("\n")[0], LABEL_CHARACTERS),
            }
            for commit in commits
        ],
        "file_count": len(change.files),
        "decision_records": list(_records(change, [f for f, part in page if part["part"] == 1])),
        "files": [
            {
                **part,
                "path": as_text(file.path),
                "old_path": file.old_path and as_text(file.old_path),
                "status": file.status,
                "public": then[file.path].verdict != "withhold",
                "public_now": today[file.path].verdict != "withhold",
                "verdict": then[file.path].verdict,
                "rule": "deleted" if file.status == "deleted" else then[file.path].rule,
                "diff_omitted": None if part["diff"] else _why_no_diff(file, asked.detail),
            }
            for file, part in page
        ],
        "source": Source("git", url, change.head, now()),
        **shown.to_json(),
    }


def _why_no_diff(file: ChangedFile, detail: Detail) -> str:
    if file.hidden_because:
        return f"it is {file.hidden_because}"
    if file.blobs[0] == file.blobs[1]:
        return "its content is the same"
    return "`detail` is summary" if detail == "summary" else "it is empty, too large or not text"


def _decisions(canons: Canons, paths: Sequence[str], at: Change | None) -> dict[str, Decision]:
    """What the cut says of each path after a change, by that commit's rules, or else today."""
    try:
        if at:
            source, published = at.snapshot(), [root.id for root in canons.published]
            canons = canons.with_source(source).with_settings(read_settings(source), published)
        decisions = cut_around(canons, paths).decisions
    except ControlFileError:  # With an unreadable control file, nothing ships.
        return dict.fromkeys(paths, withhold("unreadable", ""))
    own = {file.path: made for file, made in decisions.items() if file.root == canons.primary.id}
    return {path: own.get(path, withhold("not-a-candidate", "")) for path in paths}


def _records(change: Change, files: Sequence[ChangedFile]) -> Iterator[Json]:
    for file in files:
        if not is_markdown(file.path) or file.hidden_because:
            continue
        before, after = (
            read_record(path, change.text(path, blob)) if blob else None
            for path, blob in zip((file.old_path or file.path, file.path), file.blobs, strict=True)
        )
        if record := after or before:
            yield {
                "path": as_text(file.path),
                "number": record.number,
                "title": clipped(as_text(record.title), LABEL_CHARACTERS),
                "status": after and after.status,
                "status_before": before and before.status,
            }


TOOL = Tool(
    "get_project_change_context",
    "Read a commit or a range of the primary root: messages, changed files with their diffs, and "
    "the decision records among this page's files. `public` says whether a file would be "
    "published as of that commit, and `public_now` today. A diff is of the private source: it "
    "may show text that is cut from a public file.",
    ChangeArguments,
    ChangeAnswer,
    Scope.canons,
    _change,
)
