"""Whether anything on the table is moving, and what never stops."""

from collections import deque

import numpy as np

from calibration.camera import Bitmap
from vision.sources import Frame
from vision.watching.motion import pixels
from vision.watching.motion.pixels import Mask

#: The table is still once nothing has moved for this long.
STILL_S = 0.3
#: What has moved in one place in this many periods in a row is restless, as a fan is.
RESTLESS_PERIODS = 3
# A fingertip that has moved by 3 mm changes about this much.
_LEAST_MM2 = 60.0
_SWAY_MM = 8.0
# With no calibration, the picture is taken to span a table of this width.
_USUAL_WIDTH_MM = 780.0
# Frames' times are rounded.
_SLACK_S = 0.01


class Stillness:
    """Compares each small frame with the last one that differed, so that a slow movement adds up."""

    def __init__(self) -> None:
        self._last: Bitmap | None = None
        self._recent: deque[tuple[float, Mask]] = deque()
        self._px_per_mm = 1.0
        #: What has moved in this period, and for each pixel in how many periods in a row something has.
        self._swept = np.zeros((1, 1), np.uint8)
        self._periods = np.zeros((1, 1), int)

    def see(self, time_s: float, small: Bitmap, watched: Mask, px_per_mm: float) -> bool:
        """Whether this frame shows a movement, in the `watched` part of it."""
        while self._recent and not 0 <= time_s - self._recent[0][0] < STILL_S - _SLACK_S:
            self._recent.popleft()
        changed = watched if self._last is None else pixels.changed(small, self._last, px_per_mm)
        moved = changed & watched
        self._px_per_mm = px_per_mm
        has_moved = self._is_enough(moved)
        if has_moved:
            if self._last is not None:
                # Allowing for the light makes the table around a large thing seem to move with it.
                moved &= pixels.differing(small, self._last)
            self._swept = self._swept | moved
            self._last = small
            self._recent.append((time_s, moved))
        elif self.is_still:
            self._swept = np.zeros((1, 1), np.uint8)
            self._periods = np.zeros((1, 1), int)
        return has_moved

    def see_uncalibrated(self, frame: Frame) -> bool:
        everywhere = np.full(frame.small.shape[:2], 255, np.uint8)
        return self.see(frame.time_s, pixels.softened(frame.small), everywhere, frame.small.shape[1] / _USUAL_WIDTH_MM)

    def end_period(self, remembers: bool) -> None:
        """Ends a period of unbroken movement. If it `remembers`, a place where nothing moved keeps its count."""
        swept = pixels.grown(self._swept, _SWAY_MM * self._px_per_mm) > 0
        self._periods = np.where(swept, self._periods + 1, self._periods * remembers)
        self._swept = np.zeros_like(self._swept)

    @property
    def is_still(self) -> bool:
        return not self._recent

    @property
    def is_calm(self) -> bool:
        """Whether nothing is moving but what is restless."""
        return not any(map(self._is_enough, self.moving))

    @property
    def moving(self) -> list[Mask]:
        """What has just moved, and is not restless."""
        return [mask * (self._periods < RESTLESS_PERIODS) for _, mask in self._recent]

    @property
    def restless(self) -> list[Mask]:
        """What has just moved, and is restless."""
        return [mask * (self._periods >= RESTLESS_PERIODS) for _, mask in self._recent]

    def _is_enough(self, moved: Mask) -> bool:
        return bool(np.count_nonzero(moved) >= _LEAST_MM2 * self._px_per_mm**2)
