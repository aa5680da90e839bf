"""GitHub's rules for waiting out a rate limit, which also fit a proxy in front of Gitea."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from kbpublic.mcp.errors import ToolError

_FIRST_WAIT = 60
_LONGEST_WAIT = 3600


class RateLimit:
    """Outlives a call: a client that goes on asking while it is limited can be banned."""

    def __init__(self) -> None:
        self._until = 0.0
        self._refusals = 0

    def check(self) -> None:
        if (wait := math.ceil(self._until - time.monotonic())) > 0:
            raise _limited(wait)

    def observe(self, status: int, headers: Mapping[str, str], body: bytes) -> None:
        """Raises if this reply is a refusal for asking too often."""
        spent = headers.get("x-ratelimit-remaining") == "0"
        says_so = spent or "retry-after" in headers or b"rate limit" in body.lower()
        if not (status == 429 or (status == 403 and says_so)):
            self._refusals = 0
            return
        stated = _retry_after(headers.get("retry-after", ""))
        if stated is None and spent and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
            stated = int(reset) - int(time.time())
        wait = _FIRST_WAIT * 2**self._refusals if stated is None else stated
        wait = max(1, min(wait, _LONGEST_WAIT))
        self._refusals += 1
        self._until = time.monotonic() + wait
        raise _limited(wait)


def _retry_after(value: str) -> int | None:
    """Seconds, or a date."""
    with suppress(ValueError, OverflowError):
        if value.isdecimal():
            return int(value)
        return math.ceil(parsedate_to_datetime(value).timestamp() - time.time())
    return None


def _limited(wait: int) -> ToolError:
    return ToolError("RATE_LIMITED", f"The tracker's rate limit is spent. Wait {wait} s.", wait)
