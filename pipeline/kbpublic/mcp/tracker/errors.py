"""Why a tracker gave no issue. No message repeats an address, a token or the tracker's words."""

from typing import Literal

Failure = Literal[
    "DENIED", "NOT_FOUND", "UNAUTHORIZED", "RATE_LIMITED", "TIMEOUT", "UPSTREAM_ERROR"
]


class TrackerError(Exception):
    def __init__(self, code: Failure, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.code: Failure = code
        self.retry_after = retry_after
