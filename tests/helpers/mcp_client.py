"""The real server process, driven by the official client from plain test functions."""

import json
import os
import sys
import tempfile
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from support import KBPUBLIC

_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "KBPUBLIC_CACHE_DIR")


def kbpublic_without(*modules):
    """The command, as if these packages were not installed."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({modules!r}))"
    return [sys.executable, "-c", f"{hide}; from kbpublic.cli.main import main; main()"]


class Agent:
    def __init__(self, portal, client, log):
        self._portal = portal
        self._log = log
        self.client = client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def raw(self, tool, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        """An answer, which the client has checked against the tool's output schema."""
        result = self.raw(tool, **arguments)
        assert not result.is_error, (result.content[0].text, self.log())
        answer = result.structured_content
        assert json.loads(result.content[0].text) == answer
        assert answer["truncated"] == (answer["remaining"] > 0) == bool(answer["next_cursor"])
        assert all(answer["source"][key] for key in ("system", "url", "revision", "retrieved_at"))
        return answer

    def pages(self, tool, **arguments):
        pages = [self.call(tool, **arguments)]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(self.call(tool, **arguments, cursor=cursor))
            assert pages[-1]["returned"] > 0
            assert pages[-1]["returned"] + pages[-1]["remaining"] == pages[-2]["remaining"]
        return pages

    def error(self, tool, **arguments):
        result = self.raw(tool, **arguments)
        text = result.content[0].text
        assert result.is_error, text
        assert "Traceback" not in text
        assert tempfile.gettempdir() not in text
        return json.loads(text)["error"]

    def code(self, tool, **arguments):
        return self.error(tool, **arguments)["code"]

    def log(self):
        self._log.seek(0)
        return self._log.read()


@contextmanager
def agent_of(*args, env=None, cwd=None, command=KBPUBLIC, mode="auto"):
    server = StdioServerParameters(
        command=command[0],
        args=[*command[1:], "mcp", *map(str, args)],
        env={name: os.environ[name] for name in _INHERITED} | (env or {}),
        cwd=cwd,
    )
    with tempfile.TemporaryFile("a+", encoding="utf-8") as log, start_blocking_portal() as portal:
        client = Client(stdio_client(server, log), mode=mode, read_timeout_seconds=120)
        with portal.wrap_async_context_manager(client):
            yield Agent(portal, client, log)


@contextmanager
def moved_away(folder):
    """A call that then reaches for the folder fails, which shows whether one did."""
    elsewhere = folder.rename(folder.with_name(f"{folder.name}-away"))
    try:
        yield
    finally:
        elsewhere.rename(folder)
