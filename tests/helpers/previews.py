"""`kbpublic serve`, as a process of its own on a port that it picks."""

import http.client
import os
import re
import subprocess
import time
from urllib.parse import quote, urlsplit

from support import KBPUBLIC, tree

PATIENCE = 60
_RELOAD_SCRIPT = re.compile(rb"<script data-preview>.*?</script>", re.DOTALL)


def get(port, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


class Preview:
    def __init__(self, canon, *flags, inside=False):
        self.canon = canon
        self.temp = canon.path.with_name("temp")
        self.temp.mkdir()
        self._log = canon.path.with_name("log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*KBPUBLIC, "serve", "--canon", "." if inside else canon.path, "--port=0", *flags],
                cwd=canon.path if inside else None,
                env={**os.environ, "TMPDIR": str(self.temp)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self.process.kill()
        self.process.communicate()

    def ready(self):
        found = re.search(r"http://127\.0\.0\.1:\d+/", self.process.stdout.readline())
        assert found, self.log
        self.url, self.port = found[0], urlsplit(found[0]).port
        return self

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def get(self, path, method="GET", **headers):
        return get(self.port, path, method, **headers)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline and self.process.poll() is None, self.log
            time.sleep(0.05)

    def file(self, name):
        """The status, and the bytes without the script that reloads."""
        response = self.get(quote(f"/{name}".removesuffix("index.html")))
        return response.status, _RELOAD_SCRIPT.sub(b"", response.body)

    def on_disk(self):
        return b"".join(tree(self.temp).values())
