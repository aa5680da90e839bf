"""HTTP on loopback, for this machine's browser alone."""

import contextlib
import os
import re
import socketserver
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

from kbpublic.base.errors import KbError
from kbpublic.preview.answers import VERSION_PATH, Answer
from kbpublic.preview.stage import Stage

_LOOPBACK = "127.0.0.1"
# A web page can point its own name at loopback, but cannot change the Host that is sent.
# Any port passes, because a tunnel may forward another one.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    # On Windows this option would let two servers share a port.
    allow_reuse_address = os.name != "nt"
    stage: Stage


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 60

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # Browsers hang up when they reload.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for findings."""

    def do_GET(self) -> None:
        reply = self._answer()
        is_text = reply.content_type.startswith("text/")
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type + "; charset=utf-8" * is_text)
        self.send_header("Content-Length", str(len(reply.body)))
        if reply.location:
            self.send_header("Location", reply.location)
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(reply.body)

    do_HEAD = do_GET

    def _answer(self) -> Answer:
        if not _OWN_HOST.fullmatch(",".join(self.headers.get_all("Host", []))):
            return Answer(HTTPStatus.FORBIDDEN, b"The preview answers only at localhost.\n")
        address, _, query = self.path.partition("?")
        if address == VERSION_PATH:
            return Answer(HTTPStatus.OK, self.server.stage.next_version(query).encode())
        return self.server.stage.ask(self.path)


@contextlib.contextmanager
def serving(stage: Stage, port: int) -> Iterator[str]:
    """Serves the stage in a thread, and yields the home page's URL."""
    try:
        server = _Server((_LOOPBACK, port), _Handler)
    except OSError as problem:
        raise KbError(
            f"Cannot listen on port {port}: {problem.strerror}. Choose another with --port; "
            "0 picks a free one."
        ) from None
    with server:
        server.stage = stage
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://{_LOOPBACK}:{server.server_address[1]}/"
        finally:
            server.shutdown()
