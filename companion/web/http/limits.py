"""Counts requests against the rates in `Limits`."""

import threading
import time
from collections.abc import Callable

from werkzeug.exceptions import TooManyRequests

from companion.service.limits import Rate

_MOST_BUCKETS = 20_000


class Throttle:
    """A token bucket for each name."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: dict[tuple[str, str], tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, kind: str, who: str, rate: Rate, cost: int = 1) -> None:
        """Takes tokens, or raises `TooManyRequests` if the bucket is empty. With no `cost`, it only looks."""
        with self._lock:
            now = self._clock()
            tokens, then = self._buckets.pop((kind, who), (rate.burst, now))
            tokens = min(rate.burst, tokens + (now - then) * rate.per_second)
            self._buckets[kind, who] = (tokens - cost if tokens >= 1 else tokens, now)
            if len(self._buckets) > _MOST_BUCKETS:
                del self._buckets[next(iter(self._buckets))]
        if tokens < 1:
            wait = int((1 - tokens) / rate.per_second) + 1
            message = f"That was too many tries at once; wait {wait} second{'s' * (wait > 1)}, and try again."
            raise TooManyRequests(message, retry_after=wait)
