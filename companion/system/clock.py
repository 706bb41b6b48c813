"""Time limits, by a clock that is never set."""

import time
from collections.abc import Callable


def countdown(seconds: float) -> Callable[[], float]:
    """A function that gives how many of the seconds are left."""
    end = time.monotonic() + seconds
    return lambda: end - time.monotonic()
