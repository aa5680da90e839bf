"""Settings of the Python interpreter that suit a short, busy process."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def collect_garbage_rarely() -> None:
    """Parsing makes millions of objects and few cycles. Looking for cycles took an eighth of it."""
    gc.set_threshold(500_000)
    # Nor is there any point in looking on the way out.
    atexit.register(gc.freeze)


@contextmanager
def switching_threads_often() -> Iterator[None]:
    """A thread that feeds a pipe waits a whole interval after each read or write."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
