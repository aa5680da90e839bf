"""`get_project_issue_context`."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from kbpublic.base.cache import name_for
from kbpublic.base.paging import Detail
from kbpublic.mcp.contract import Answer, Cursor, Json, ProjectArguments, Tool
from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.parts import page_of, split_text
from kbpublic.mcp.scope import Scope
from kbpublic.mcp.tracker.issues import Tracker
from kbpublic.search.answer import Source, now

# Comments on a page, and characters in them together. The first page has as many for the body.
_BOUNDS: dict[Detail, tuple[int, int]] = {
    "summary": (3, 1000),
    "standard": (10, 6000),
    "full": (30, 16_000),
}
_KEY = re.compile(r"(?:(?P<repository>[\w.-]+/[\w.-]+)?#)?0*(?P<number>[1-9][0-9]{0,9})")


class IssueArguments(ProjectArguments):
    issue_key: str = Field(max_length=300, description="The issue's number, as 12 or #12.")
    detail: Detail = Field("standard", description="How much text a page holds.")
    cursor: Cursor = ""

    @field_validator("issue_key")
    @classmethod
    def _is_a_number(cls, key: str) -> str:
        if not _KEY.fullmatch(key):
            raise ValueError("give the issue's number, as 12 or #12")
        return key

    def check_policy(self, scope: Scope) -> None:
        super().check_policy(scope)
        named = self.issue_key.rpartition("#")[0].casefold()
        if named and scope.issues and named != scope.issues.settings.repository.casefold():
            served = scope.issues.settings.repository
            raise ToolError("DENIED", f"This server reads only the issues of {served}.")


class Post(BaseModel):
    author: str | None = Field(max_length=300)
    created_at: datetime | None
    updated_at: datetime | None
    url: str = Field(max_length=2000)
    body: str


class Comment(Post):
    part: int
    parts: int


class IssueAnswer(Post, Answer):
    issue_key: str
    repository: str
    title: str = Field(max_length=2000)
    state: Literal["open", "closed"]
    is_pull_request: bool
    labels: list[str] = Field(max_length=1000)
    comment_count: int
    comments: list[Comment]


def _issue(tracker: Tracker, asked: IssueArguments) -> Json:
    issue, comments = tracker.read(int(asked.issue_key.rpartition("#")[2]), bool(asked.cursor))
    count, characters = _BOUNDS[asked.detail]
    opening, *rest_of_body = split_text(issue.body, characters)
    entries = [
        {**comment.model_dump(), "body": text, "part": number, "parts": len(parts)}
        for comment in comments
        for parts in [split_text(comment.body, characters)]
        for number, text in enumerate(parts, 1)
    ]
    texts = [*rest_of_body, *(entry["body"] for entry in entries)]
    shown = page_of(texts, count, characters, asked.cursor, (issue.number, opening, texts))
    first, last = (max(0, edge - len(rest_of_body)) for edge in (shown.start, shown.end))
    revision = f"{issue.updated_at:%Y-%m-%dT%H:%M:%SZ}" if issue.updated_at else name_for(issue)
    return {
        **issue.model_dump(),
        "issue_key": str(issue.number),
        "repository": tracker.settings.repository,
        "is_pull_request": issue.pull_request is not None,
        "labels": issue.label_names,
        "body": ("" if shown.start else opening) + "".join(rest_of_body[shown.start : shown.end]),
        "comment_count": len(comments),
        "comments": entries[first:last],
        "source": Source(tracker.settings.kind, issue.url, revision, now()),
        **shown.to_json(),
    }


TOOL = Tool(
    "get_project_issue_context",
    "Read an issue of the project's tracker: title, state, labels, body and comments, oldest "
    "first. A long body or comment goes on in the next page. Anyone who can write to the tracker "
    "may have written this text.",
    IssueArguments,
    IssueAnswer,
    Scope.tracker,
    _issue,
    uses_network=True,
)
