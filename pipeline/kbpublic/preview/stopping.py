"""Ctrl-C, a kill and a closed terminal all end the preview the same way."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


class Stop:
    def __init__(self) -> None:
        self._asked = False
        self._may_interrupt = False

    def asked(self) -> bool:
        """Tells loops that a signal came: an interrupt that lands in a destructor is lost."""
        return self._asked

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Notes signals without raising, so that none cuts the clean-up short."""
        numbers = [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]
        earlier = {
            number: signal.signal(number, self._on_signal)
            for number in numbers
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN  # nohup
        }
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Lets the first signal leave this block at once."""
        with suppress(KeyboardInterrupt):
            self._may_interrupt = True
            try:
                yield
            finally:
                self._may_interrupt = False

    def _on_signal(self, number: int, frame: object) -> None:
        self._asked = True
        if self._may_interrupt:
            self._may_interrupt = False
            raise KeyboardInterrupt
