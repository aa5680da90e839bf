"""The one error envelope. Only a message that was written for the agent reaches it."""

import logging
import traceback
from typing import Literal

from kbpublic.base.errors import InputError, KbError
from kbpublic.mcp.tracker.errors import Failure, TrackerError

Code = Literal[Failure, "INVALID_INPUT", "UNREADABLE", "NOT_CONFIGURED", "UNAVAILABLE", "INTERNAL"]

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
    if isinstance(problem, TrackerError):
        return ToolError(problem.code, str(problem), problem.retry_after)
    if isinstance(problem, InputError):
        return ToolError("INVALID_INPUT", str(problem))
    if isinstance(problem, KbError | OSError):
        _log.error("kbpublic: %s", problem)
        return ToolError(
            "UNAVAILABLE",
            "The knowledge base or its settings cannot be read now. Its owner finds the reason "
            "in the server's log.",
        )
    # Not its message, which could hold a token.
    place = traceback.extract_tb(problem.__traceback__)[-1]
    _log.error("kbpublic: %s at %s:%s", type(problem).__name__, place.filename, place.lineno)
    return ToolError("INTERNAL", "The server failed. Its log says where.")
