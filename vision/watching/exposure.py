"""When a camera's locked exposure has gone wrong, as it does when daylight fades or a lamp comes on."""

import math

import numpy as np

from vision.sources import Frame

# In levels, which is about three quarters of a stop.
_FACTOR = 1.27
# A Pi 5 exposes a mat so brightly that it clips before it has risen by that factor. So it also counts if this much
# more of the picture has a colour at this level.
_MORE_CLIPPED = 0.1
_CLIPPED_LEVEL = 250
_LEAST_APART_S = 10.0
_SETTLE_S = 2.0


class ExposureMonitor:
    def __init__(self) -> None:
        self._level: float | None = None
        self._clipped = 0.0
        self._locked_s = -math.inf

    def is_off(self, frame: Frame) -> bool:
        """Whether to lock it again, given a frame with no hand in it. It is taken that the caller then does."""
        sample = frame.small[::8, ::8]
        since_s = frame.time_s - self._locked_s
        level = float(np.median(sample)) + 1
        clipped = float((sample.max(axis=2) >= _CLIPPED_LEVEL).mean())
        if self._level is None:
            self._level = level if since_s >= _SETTLE_S else None
            self._clipped = clipped
            return False
        is_right = 1 / _FACTOR < level / self._level < _FACTOR and clipped < self._clipped + _MORE_CLIPPED
        if since_s < _LEAST_APART_S or is_right:
            return False
        self._level = None
        self._locked_s = frame.time_s
        return True
