"""The requests of one call: to one origin, within one deadline and one size limit."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
from socksio import SOCKSError

from kbpublic.base import limits
from kbpublic.mcp.errors import ToolError
from kbpublic.mcp.tracker.rate_limit import RateLimit
from kbpublic.mcp.tracker.settings import TOKEN_VARIABLES, Settings

_MOST_REDIRECTS = 3
_MOST_PAGES = 100
_MOST_BYTES = 32 * limits.MEGABYTE
_SHORTEST_REAL_TOKEN = 12


@dataclass(frozen=True)
class Reply:
    """`url` is where redirects led. `next_query` asks for the next page, if there is one."""

    url: httpx2.URL
    body: bytes
    next_query: bytes | None


@contextmanager
def open_session(settings: Settings, rate_limit: RateLimit) -> Iterator["Session"]:
    rate_limit.check()
    tokens = (os.environ.get(name, "").strip() for name in TOKEN_VARIABLES[settings.kind])
    token = next(filter(None, tokens), "")
    if not (token.isascii() and token.isprintable()):
        raise _unauthorized(settings)
    is_github = settings.kind == "github"
    headers = {
        "Accept": "application/vnd.github+json" if is_github else "application/json",
        "User-Agent": "kbpublic",
    }
    if token:
        headers["Authorization"] = f"{'Bearer' if is_github else 'token'} {token}"
    try:
        client = httpx2.Client(headers=headers)
    except (ImportError, ValueError, OSError, httpx2.InvalidURL):
        raise ToolError(
            "UPSTREAM_ERROR",
            "The server's proxy or certificate setting cannot be used. ALL_PROXY, HTTPS_PROXY and "
            "HTTP_PROXY take an http://, https:// or socks5:// address, and SSL_CERT_FILE a file.",
        ) from None
    try:
        with client:
            yield Session(client, settings, rate_limit, token)
    except httpx2.TimeoutException:
        raise _timed_out() from None
    except (httpx2.HTTPError, httpx2.InvalidURL, SOCKSError):
        message = "The tracker cannot be reached. Check its address, its certificate and any proxy."
        raise ToolError("UPSTREAM_ERROR", message) from None


class Session:
    def __init__(
        self, client: httpx2.Client, settings: Settings, rate_limit: RateLimit, token: str
    ) -> None:
        self._client = client
        self._settings = settings
        self._rate_limit = rate_limit
        self._token = token.encode()
        self._deadline = time.monotonic() + settings.timeout
        self._bytes_left = _MOST_BYTES

    def get(self, url: httpx2.URL) -> Reply:
        for _ in range(_MOST_REDIRECTS + 1):
            with self._client.stream("GET", url, timeout=self._time_left()) as response:
                body = self._read(response)
            self._rate_limit.observe(response.status_code, response.headers, body)
            if response.next_request is None:
                self._check_status(response.status_code)
                following = response.links.get("next", {}).get("url")
                return Reply(url, body, httpx2.URL(following).query if following else None)
            target = response.next_request.url
            if (target.scheme, target.netloc) != (url.scheme, url.netloc):
                break
            url = target
        raise ToolError(
            "UPSTREAM_ERROR",
            "The tracker redirects to another host or scheme, or in a circle, and was not "
            "followed. Start the server with the tracker's final address.",
        )

    def pages(self, url: httpx2.URL) -> Iterator[bytes]:
        """Only the query of a `Link` is used: behind a proxy, it names another host."""
        for _ in range(_MOST_PAGES):
            reply = self.get(url)
            yield reply.body
            if reply.next_query is None:
                return
            url = reply.url.copy_with(query=reply.next_query)
        raise _over_limit(f"{_MOST_PAGES} pages")

    def _read(self, response: httpx2.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_bytes():
            self._time_left()
            self._bytes_left -= len(chunk)
            if self._bytes_left < 0:
                raise _over_limit(f"{_MOST_BYTES // limits.MEGABYTE} MB")
            body += chunk
        # Someone may have pasted the token into the issue.
        if len(self._token) >= _SHORTEST_REAL_TOKEN:
            body = body.replace(self._token, b"[token]")
        return bytes(body)

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise _timed_out()
        return left

    def _check_status(self, status: int) -> None:
        if status in (401, 403):
            raise _unauthorized(self._settings)
        if status in (404, 410):
            variable = TOKEN_VARIABLES[self._settings.kind][0]
            unseen = "" if self._token else f" A private repository needs {variable}."
            raise ToolError(
                "NOT_FOUND",
                f"{self._settings.repository} has no such issue that the server may see.{unseen}",
            )
        if status in (408, 504):
            raise _timed_out()
        if status != 200:
            raise ToolError("UPSTREAM_ERROR", f"The tracker answered with HTTP {status}.")


def _timed_out() -> ToolError:
    return ToolError("TIMEOUT", "The tracker did not answer in time. Try again later.")


def _over_limit(limit: str) -> ToolError:
    return ToolError("UPSTREAM_ERROR", f"The tracker's answer is over the limit of {limit}.")


def _unauthorized(settings: Settings) -> ToolError:
    variable = TOKEN_VARIABLES[settings.kind][0]
    return ToolError(
        "UNAUTHORIZED", f"The tracker needs a valid token that may read issues, in {variable}."
    )
