"""Tunes this Python for a short, busy process, and tells scripts how to start it."""

import atexit
import gc
import shlex
import sys
from pathlib import Path


def collect_garbage_rarely() -> None:
    """Parsing makes millions of objects and few cycles. Looking for cycles took an eighth of it."""
    gc.set_threshold(500_000)
    # Nor is there any point in looking on the way out.
    atexit.register(gc.freeze)


def python_for_scripts() -> str:
    """Quoted for sh. Not resolved: a virtual environment's is a link to one without kbpublic."""
    return shlex.quote(Path(sys.executable).absolute().as_posix())
