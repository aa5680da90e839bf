"""The one site that the preview shows, or none, and the requests that wait for it."""

import threading
from collections import deque
from concurrent.futures import Future
from queue import SimpleQueue

from kbpublic.base.errors import KbError
from kbpublic.preview.answers import NO_SITE, Answer, BuiltSite, answer, failure
from kbpublic.session import ApprovedSlice
from kbpublic.site.files import SiteFiles

# A browser opens six connections to a host, for all of its tabs.
_MOST_LISTENERS = 3
_LONGEST_LISTEN = 25.0


class Stage:
    """`ask` and `next_version` are for the server's threads, and the rest for one other."""

    def __init__(self) -> None:
        self.wake = threading.Event()
        self._site: BuiltSite | None = None
        self._arrived: SimpleQueue[tuple[str, Future[Answer]]] = SimpleQueue()
        self._admitted: deque[tuple[str, Future[Answer]]] = deque()
        self._news = threading.Condition()
        self._listeners: deque[object] = deque(maxlen=_MOST_LISTENERS)

    def ask(self, target: str) -> Answer:
        """Waits until the site is known to be that of the files as they are now."""
        reply: Future[Answer] = Future()
        self._arrived.put((target, reply))
        self.wake.set()
        return reply.result()

    def next_version(self, known: str) -> str:
        """Waits for another site. It gives up after a while, or to make room for a newer call."""
        with self._news:
            self._listeners.append(ticket := object())
            self._news.notify_all()
            self._news.wait_for(
                lambda: self._version != known or ticket not in self._listeners, _LONGEST_LISTEN
            )
            return self._version

    def build(self, public: ApprovedSlice) -> BuiltSite:
        """Returns the site on show if the slice is the same."""
        if self._site and self._site.public == public:
            return self._site
        files = SiteFiles(public, lambda step: None)
        return BuiltSite(public, files, files.findings)

    def show(self, site: BuiltSite | None) -> bool:
        """Returns whether anything changed."""
        with self._news:
            changed, self._site = site is not self._site, site
            self._news.notify_all()
        return changed

    def admit(self) -> bool:
        """The requests so far may be answered after the next look. Returns whether any waits."""
        while not self._arrived.empty():
            self._admitted.append(self._arrived.get())
        return bool(self._admitted)

    def answer_admitted(self) -> bool:
        """Returns whether there were any."""
        were_any = bool(self._admitted)
        while self._admitted:
            target, reply = self._admitted.popleft()
            try:
                reply.set_result(answer(self._site, target))
            except (KbError, OSError) as problem:
                reply.set_result(failure(problem, self._version))
        return were_any

    @property
    def _version(self) -> str:
        return self._site.version if self._site else NO_SITE
