"""Keeps the set-up true of a camera that gets bumped."""

import math
from dataclasses import replace

from calibration.camera import Bitmap
from calibration.drift import DriftState, check_drift
from calibration.setup import Setup
from koan.reading import Reading

_REVIEW_EVERY_S = 20.0
_MOVED = "The camera may have been moved since it was set up; check this koan, and set the camera up again."


def with_moved_flaw(reading: Reading) -> Reading:
    return replace(reading, flaws=(*reading.flaws, _MOVED))


class BumpTracker:
    """Follows a bumped camera. `bumped_s` is when it last did. The camera is `lost` if it may have moved unseen."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.bumped_s = -math.inf
        self.lost = False
        #: A picture that the set-up is true of. It is seldom replaced, so that a slow sag adds up against it.
        self._reference = setup.reference()
        self._reviewed_s = -math.inf
        self._suspected = True

    def check(self, before: Bitmap, now: Bitmap, time_s: float) -> bool | None:
        """Whether the camera has moved since `before`, or None if neither that nor the reference can tell."""
        moved = None if self.lost else self._follow(before, now, time_s)
        return self._follow(self._reference, now, time_s) if moved is None else moved

    def is_unmoved(self, before: Bitmap, now: Bitmap) -> bool:
        """Whether something in two pictures shows that the camera has stayed where it was."""
        return check_drift(self.setup.camera, before, now).state is DriftState.STILL

    def suspect(self) -> None:
        """Asks for a review: the table has changed, and a bump too slight to stand out may have been part of that."""
        self._suspected = True

    def review(self, now: Bitmap, time_s: float) -> bool:
        """Compares a quiet table with the reference, if that is due, and says whether the camera had moved."""
        if not self._suspected or time_s - self._reviewed_s < _REVIEW_EVERY_S:
            return False
        self._reviewed_s = time_s
        self._suspected = False
        moved = self._follow(self._reference, now, time_s)
        if moved is None and not self.lost:
            self._reference = now
        return bool(moved)

    def trust(self) -> None:
        """Takes the camera to be in place, since someone says that it was the table that changed."""
        self.lost = False
        self._reference = None
        self._suspected = True

    def _follow(self, before: Bitmap | None, now: Bitmap, time_s: float) -> bool | None:
        drift = None if before is None else check_drift(self.setup.camera, before, now)
        if not drift or drift.state is DriftState.UNKNOWN:
            return None
        self.lost = False
        if drift.state is DriftState.MOVED:
            self.setup = self.setup.moved(drift.camera, now)
            self._reference = now
            self.bumped_s = time_s
        return drift.state is DriftState.MOVED
