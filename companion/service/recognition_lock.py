"""Pictures are read one at a time, since a large photo takes hundreds of megabytes to decode."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from werkzeug.exceptions import ServiceUnavailable

_SIGN_OF_LIFE_S = 1.0


class Turnstile:
    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, keep_waiting: Callable[[], None] | None = None) -> Iterator[None]:
        """Raises `ServiceUnavailable` if the turn is too long in coming.

        The camera has nobody to tell. It gives `keep_waiting`, which is called every second for as long as it takes.
        """
        while not self._lock.acquire(timeout=_SIGN_OF_LIFE_S if keep_waiting else self._patience_s):
            if not keep_waiting:
                raise ServiceUnavailable("Other pictures are still being read; wait a moment, and send this one again.")
            keep_waiting()
        try:
            yield
        finally:
            self._lock.release()
