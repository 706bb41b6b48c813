"""Pictures are read one at a time, since a large photo takes hundreds of megabytes to decode."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from companion.service.errors import BusyError
from companion.system.memory import trim_heap

_SIGN_OF_LIFE_S = 1.0
#: Work that can wait lets this many later pictures go first.
_GIVES_WAY_TO = 12


class RecognitionLock:
    """Gives turns in the order in which they were asked for, so a busy camera cannot shut another out."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._changed = threading.Condition()
        self._tickets = count()
        self._waiting: list[tuple[int, int]] = []
        self._is_held = False

    @contextmanager
    def held(self, keep_waiting: Callable[[], None] | None = None, can_wait: bool = False) -> Iterator[None]:
        """Holds the lock, or raises `BusyError` if that takes too long. With `can_wait`, no verdict depends on it.

        A camera has nobody to tell. It gives `keep_waiting`, which is called every second for as long as it takes.
        """
        with self._changed:
            ticket = next(self._tickets)
            self._waiting.append(place := (ticket + can_wait * _GIVES_WAY_TO, ticket))
            try:
                while not self._changed.wait_for(
                    lambda: not self._is_held and place == min(self._waiting),
                    _SIGN_OF_LIFE_S if keep_waiting else self._timeout_s,
                ):
                    if not keep_waiting:
                        raise BusyError("Other pictures are still being read; wait a moment, and send this one again.")
                    keep_waiting()
                self._is_held = True
            finally:
                self._waiting.remove(place)
                self._changed.notify_all()
        try:
            trim_heap()  # Or a reading's arrays would come on top of all that comparing frames has freed.
            yield
        finally:
            trim_heap()  # What each reading has freed would otherwise add up, to 100 MB on a busy table.
            with self._changed:
                self._is_held = False
                self._changed.notify_all()
