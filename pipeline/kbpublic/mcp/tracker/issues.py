"""An issue and its comments. GitHub and Gitea give these fields the same names."""

from datetime import UTC
from typing import Annotated, Literal

import httpx2
from pydantic import (
    AfterValidator,
    AliasPath,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
)

from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.tracker.rate_limit import RateLimit
from kbpublic.mcp.tracker.session import Reply, Session, open_session
from kbpublic.mcp.tracker.settings import Settings

_Text = Annotated[
    str,
    BeforeValidator(lambda text: text or ""),
    AfterValidator(lambda text: text.replace("\r\n", "\n")),
]
# Gitea gives times in its own zone.
_Time = Annotated[AwareDatetime, AfterValidator(lambda time: time.astimezone(UTC))]


class Post(BaseModel):
    """What an issue and a comment share. A deleted user leaves no author."""

    author: str | None = Field(None, validation_alias=AliasPath("user", "login"))
    body: _Text = ""
    url: str = Field("", validation_alias="html_url")
    created_at: _Time | None = None
    updated_at: _Time | None = None


class Label(BaseModel):
    name: str


class Issue(Post):
    number: int
    title: str
    state: Literal["open", "closed"]
    labels: list[Label | str] | None = None
    pull_request: object = None

    @property
    def label_names(self) -> list[str]:
        return [label if isinstance(label, str) else label.name for label in self.labels or ()]


_COMMENTS = TypeAdapter(list[Post])
_REMEMBERED = 4


class Tracker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._issues = f"{settings.api}/repos/{settings.repository}/issues"
        self._rate_limit = RateLimit()
        self._recent: dict[int, tuple[Reply, Issue, list[Post]]] = {}

    def read(self, number: int, continuing: bool = False) -> tuple[Issue, list[Post]]:
        """Reads the issue anew. A later page reuses the comments while the issue is unchanged."""
        with open_session(self.settings, self._rate_limit) as session:
            asked = httpx2.URL(f"{self._issues}/{number}")
            reply = session.get(asked)
            if continuing and (known := self._recent.get(number)) and known[0] == reply:
                return known[1:]
            if reply.url != asked:
                self._refuse_if_transferred(session, reply.url, number)
            # Gitea ignores the page size here, and gives all comments at once.
            comments = reply.url.copy_with(path=f"{reply.url.path}/comments", query=b"per_page=100")
            try:
                issue = Issue.model_validate_json(reply.body)
                pages = map(_COMMENTS.validate_json, session.pages(comments))
                posts = [comment for page in pages for comment in page]
            except ValidationError:
                message = "The tracker's answer is not an issue. Check the tracker's address."
                raise ToolError("UPSTREAM_ERROR", message) from None
        self._recent = dict([*self._recent.items(), (number, (reply, issue, posts))][-_REMEMBERED:])
        return issue, posts

    def _refuse_if_transferred(self, session: Session, found: httpx2.URL, number: int) -> None:
        """A renamed repository redirects all of its issues, and a transferred issue only itself."""
        home = session.get(httpx2.URL(self._issues, query=b"per_page=1&limit=1")).url
        if found.path != f"{home.path}/{number}":
            raise ToolError("DENIED", "The issue has moved to a repository that is not served.")
