"""When a camera's locked exposure has gone wrong, as it does when daylight fades or a lamp comes on."""

import math

import numpy as np

from vision.sources import Frame

# In levels, which is about three quarters of a stop.
_FACTOR = 1.27
_LEAST_APART_S, _SETTLE_S = 10.0, 2.0


class ExposureMonitor:
    def __init__(self) -> None:
        self._level: float | None = None
        self._locked_s = -math.inf

    def is_off(self, frame: Frame) -> bool:
        """Whether to lock it again, given a frame with no hand in it. It is taken that the caller then does."""
        level, since_s = float(np.median(frame.small[::8, ::8])) + 1, frame.time_s - self._locked_s
        if self._level is None:
            self._level = level if since_s >= _SETTLE_S else None
            return False
        if since_s < _LEAST_APART_S or 1 / _FACTOR < level / self._level < _FACTOR:
            return False
        self._level, self._locked_s = None, frame.time_s
        return True
