"""Pictures are read one at a time, since a large photo takes hundreds of megabytes to decode."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from companion.service.errors import BusyError

_SIGN_OF_LIFE_S = 1.0


class RecognitionLock:
    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._lock = threading.Lock()

    @contextmanager
    def held(self, keep_waiting: Callable[[], None] | None = None) -> Iterator[None]:
        """Holds the lock, or raises `BusyError` if that takes too long.

        The camera has nobody to tell. It gives `keep_waiting`, which is called every second for as long as it takes.
        """
        while not self._lock.acquire(timeout=_SIGN_OF_LIFE_S if keep_waiting else self._timeout_s):
            if not keep_waiting:
                raise BusyError("Other pictures are still being read; wait a moment, and send this one again.")
            keep_waiting()
        try:
            yield
        finally:
            self._lock.release()
