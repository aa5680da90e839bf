"""The user's cache. It holds private text, and losing any of it costs only time."""

import contextlib
import hashlib
import os
import pickle
import sys
import tempfile
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs


def cache_folder(part: str) -> Path | None:
    """None where there is no writable place."""
    named = os.environ.get("KBPUBLIC_CACHE_DIR")
    top = Path(named) if named else platformdirs.user_cache_path("kbpublic", appauthor=False)
    folder = top / part
    try:
        top.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        # Some people keep their home folder in git.
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_bytes(b"*\n")
    except OSError:
        return None
    return folder


def name_for(*key: object) -> str:
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:32]


@cache
def code_version() -> str:
    """Changes with any change of the code, so that no result outlives the rule that made it."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return name_for(sys.version, [(file.name, zlib.crc32(file.read_bytes())) for file in files])


def load(part: str, name: str) -> dict[Any, Any]:
    """Empty if the file is absent, damaged, or from other code."""
    folder = cache_folder(part)
    try:
        data = (folder / name).read_bytes() if folder else b""
    except OSError:
        return {}
    header, _, body = data.partition(b"\n")
    return dict(pickle.loads(body)) if header == _header(body) else {}


def store(part: str, name: str, values: dict[Any, Any]) -> None:
    folder = cache_folder(part)
    if folder is None:
        return
    body = pickle.dumps(values, pickle.HIGHEST_PROTOCOL)
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=folder) as scratch:
        file = Path(scratch) / name
        file.touch(mode=0o600)
        file.write_bytes(_header(body) + b"\n" + body)
        file.replace(folder / name)


def _header(body: bytes) -> bytes:
    return f"{code_version()} {zlib.crc32(body)} {len(body)}".encode()
