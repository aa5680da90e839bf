"""The one error envelope. Only a message that was written for the agent reaches it."""

import logging
from typing import Literal

from kbpublic.base.errors import InputError, KbError, crash_message

_Upstream = Literal["UNAUTHORIZED", "RATE_LIMITED", "TIMEOUT", "UPSTREAM_ERROR"]
_Request = Literal["DENIED", "NOT_FOUND", "INVALID_INPUT"]
Code = Literal[_Upstream, _Request, "UNREADABLE", "NOT_CONFIGURED", "UNAVAILABLE", "INTERNAL"]

_log = logging.getLogger(__name__)


class ToolError(Exception):
    def __init__(self, code: Code, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.retry_after = retry_after

    def to_json(self) -> dict[str, object]:
        wait = {} if self.retry_after is None else {"retry_after": self.retry_after}
        return {"error": {"code": self.code, "message": str(self), **wait}}


def safe_error(problem: Exception) -> ToolError:
    """Words an error for the agent. What names this machine's paths goes to the owner's stderr."""
    if isinstance(problem, ToolError):
        return problem
    if isinstance(problem, InputError):
        return ToolError("INVALID_INPUT", str(problem))
    if isinstance(problem, KbError | OSError):
        _log.error("kbpublic: %s", problem)
        return ToolError(
            "UNAVAILABLE",
            "The knowledge base or its settings cannot be read now. Its owner finds the reason "
            "in the server's log.",
        )
    _log.error("kbpublic: %s", crash_message(problem))
    return ToolError("INTERNAL", "The server failed. Its log says where.")
