"""The pages that follow one table by an event stream.

Their threads take it in turns to serve them all, and an update is written only once everyone's is ready. With a thread
for each page, the last would wait for forty hand-overs of the interpreter, each behind the pages already being drawn.
"""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from companion.service.tables import LiveTable

#: How often a waiting thread looks whether its phone has gone.
LOOK_FOR_HANG_UP_S = 1.0
#: Some iPhones hold a chunk back until the next comes, so something is sent this often.
HEARTBEAT_S = 1.0
#: Past 16 MiB unread, waitress makes the writer wait, and so one stalled phone would hold up its table.
_MOST_BYTES = 2**22
_HEARTBEAT = b":\n\n"
_END = b"event: end\ndata: {}\n\n"


@dataclass(eq=False)
class OpenPage:
    """A page that follows a table. `next_event` gives what it lacks, if anything. Any thread may call both."""

    next_event: Callable[[], bytes]
    write: Callable[[bytes], object]
    written: int = 0
    ended: bool = False


class UpdateStream:
    """The open pages of one table."""

    def __init__(self) -> None:
        self._revision = 0
        self._beat_s = 0.0
        self._pages: list[OpenPage] = []
        self._leading = threading.Lock()
        self._sending = threading.Lock()

    def follow(self, table: LiveTable, page: OpenPage, seconds_left: Callable[[], float]) -> None:
        """Keeps a page up to date until its time is up, or it fails. Nothing is written to it after that."""

        def pause_s() -> float:
            return 0 if page.ended else max(0, min(seconds_left(), LOOK_FOR_HANG_UP_S))

        with self._sending:
            _send([page])
            if not self._pages:
                self._beat_s = time.monotonic() + HEARTBEAT_S
            self._pages.append(page)
        try:
            while seconds := pause_s():
                if self._leading.acquire(timeout=seconds):
                    self._lead(table, pause_s)
        finally:
            with self._sending:
                self._pages.remove(page)

    def _lead(self, table: LiveTable, pause_s: Callable[[], float]) -> None:
        try:
            while seconds := pause_s():
                revision = table.wait(self._revision, min(seconds, self._beat_s - time.monotonic()))
                with self._sending:
                    if revision != self._revision:
                        self._revision = revision
                        _send(self._pages)
                    # It keeps its own time, which would otherwise tell when the master made a secret step.
                    if time.monotonic() >= self._beat_s:
                        self._beat_s = time.monotonic() + HEARTBEAT_S
                        for page in [each for each in self._pages if not each.ended]:
                            _write(page, _HEARTBEAT)
        finally:
            self._leading.release()


def _send(pages: Sequence[OpenPage]) -> None:
    for page, event in [(each, _next_event(each)) for each in pages if not each.ended]:
        _write(page, event)


def _write(page: OpenPage, event: bytes) -> None:
    page.written += len(event)
    page.ended = event == _END or page.written > _MOST_BYTES
    try:
        page.write(event)
    except Exception:
        # The phone has gone. WSGI leaves the kind of error to the server.
        page.ended = True


def _next_event(page: OpenPage) -> bytes:
    """The page's next event. If that fails, as for a lost role, the page is told to ask again, and so why."""
    try:
        return page.next_event()
    except Exception:
        return _END
