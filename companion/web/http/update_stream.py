"""The pages that follow one table by an event stream.

Their threads take it in turns to serve them all, and the news is written only once everyone's is ready. With a thread
for each page, the last would wait for forty hand-overs of the interpreter, each behind the pages already being drawn.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

#: How often a waiting thread looks whether its phone has gone.
LOOK_FOR_HANG_UP_S = 1.0
#: Past 16 MiB unread, waitress makes the writer wait, and so one stalled phone would hold up its table.
_MOST_BYTES = 2**22
_END = b"event: end\ndata: {}\n\n"


@dataclass(eq=False)
class Listener:
    """`news` gives the event that the page lacks, if any. Both functions may be called in any thread."""

    news: Callable[[], bytes]
    write: Callable[[bytes], object]
    written: int = 0
    ended: bool = False


class Audience:
    """`wait` is given the last beat that was seen and a number of seconds, and gives the table's beat by then."""

    def __init__(self, wait: Callable[[int, float], int]) -> None:
        self._wait, self._beat = wait, 0
        self._listeners: list[Listener] = []
        self._leading, self._telling = threading.Lock(), threading.Lock()

    def follow(self, listener: Listener, seconds_left: Callable[[], float]) -> None:
        """Keeps a listener up to date until its time is up, or it fails. Nothing is written to it after that."""

        def pause_s() -> float:
            return 0 if listener.ended else max(0, min(seconds_left(), LOOK_FOR_HANG_UP_S))

        with self._telling:
            _tell([listener])
            self._listeners.append(listener)
        try:
            while seconds := pause_s():
                if self._leading.acquire(timeout=seconds):
                    self._lead(pause_s)
        finally:
            with self._telling:
                self._listeners.remove(listener)

    def _lead(self, pause_s: Callable[[], float]) -> None:
        try:
            while seconds := pause_s():
                if (beat := self._wait(self._beat, seconds)) != self._beat:
                    self._beat = beat
                    with self._telling:
                        _tell(self._listeners)
        finally:
            self._leading.release()


def _tell(listeners: Sequence[Listener]) -> None:
    for listener, event in [(each, _news(each)) for each in listeners if not each.ended]:
        listener.written += len(event)
        listener.ended = event == _END or listener.written > _MOST_BYTES
        try:
            listener.write(event)
        except Exception:
            # The phone has gone. WSGI leaves the kind of error to the server.
            listener.ended = True


def _news(listener: Listener) -> bytes:
    """If it fails, as when the device has lost its role, the page asks again and is told why."""
    try:
        return listener.news()
    except Exception:
        return _END
