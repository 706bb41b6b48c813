"""How much and how often anyone may ask."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from werkzeug.exceptions import TooManyRequests

_MOST_BUCKETS = 20_000


@dataclass(frozen=True)
class Rate:
    """`burst` at once, and then `per_second`."""

    burst: int
    per_second: float


@dataclass(frozen=True)
class Limits:
    """Rates by address leave room for a whole class behind one router. docs/reference/limits.md lists them all."""

    picture_bytes: int = 64 * 2**20
    json_bytes: int = 2**20
    tables: int = 500
    #: Each page holds one thread while it waits for news. Past this many, pages ask every few seconds instead.
    watchers: int = 160
    wait_s: float = 25.0
    #: How long a picture waits for those before it to be read.
    reading_wait_s: float = 60.0
    requests_by_address: Rate = Rate(6000, 1000)
    moves_by_device: Rate = Rate(200, 20)
    moves_by_address: Rate = Rate(1000, 100)
    #: Pictures to read and rules to review: each can take a core for a second or more.
    work_by_address: Rate = Rate(60, 1)
    #: Of koans given by hand: about 6 s of a core at once, and then two fifths of one.
    measurements_by_address: Rate = Rate(60_000, 4000)
    tables_by_address: Rate = Rate(30, 1 / 20)
    wrong_codes_by_address: Rate = Rate(30, 1 / 3)


class Throttle:
    """A token bucket for each name."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: dict[tuple[str, str], tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, kind: str, who: str, rate: Rate, cost: int = 1) -> None:
        """Raises `TooManyRequests` if the bucket is empty. With no `cost`, it only looks."""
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
