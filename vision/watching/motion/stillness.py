"""Whether anything on the table is moving."""

from collections import deque

import numpy as np

from calibration.camera import Bitmap
from vision.watching.motion import pixels
from vision.watching.motion.pixels import Mask

#: The table is still once nothing has moved for this long.
STILL_S = 0.3
# A fingertip that has moved by 3 mm changes about this much.
_LEAST_MM2 = 60.0
# Frames' times are rounded.
_SLACK_S = 0.01


class Stillness:
    """Compares each small frame with the last one that differed, so that a slow movement adds up."""

    def __init__(self) -> None:
        self._last: Bitmap | None = None
        self._recent: deque[tuple[float, Mask]] = deque()

    def see(self, time_s: float, small: Bitmap, watched: Mask, px_per_mm: float) -> bool:
        """Whether this frame shows a movement, in the `watched` part of it."""
        while self._recent and not 0 <= time_s - self._recent[0][0] < STILL_S - _SLACK_S:
            self._recent.popleft()
        moved = watched if self._last is None else pixels.changed(small, self._last, px_per_mm) & watched
        if np.count_nonzero(moved) < _LEAST_MM2 * px_per_mm**2:
            return False
        self._last = small
        self._recent.append((time_s, moved))
        return True

    @property
    def is_still(self) -> bool:
        return not self._recent

    @property
    def moving(self) -> list[Mask]:
        return [mask for _, mask in self._recent]
