"""Keeps the set-up true of a camera that gets bumped."""

import math
from dataclasses import replace

from calibration.drift import DriftState, check_drift
from calibration.setup import Setup
from koan.reading import Reading
from vision.watching.pixels import Rgb

_REVIEW_EVERY_S = 20.0
_MOVED = "The camera may have been moved since it was set up; check this koan, and set the camera up again."


def flawed(reading: Reading) -> Reading:
    return replace(reading, flaws=(*reading.flaws, _MOVED))


class Bumps:
    """`count` is how many bumps were made good. The camera is `lost` while it may have moved by an unknown amount."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.count, self.lost = setup, 0, False
        #: A picture that the set-up is true of. It is seldom replaced, so that a slow sag adds up against it.
        self._anchor = setup.reference()
        self._reviewed_s, self._suspected = -math.inf, True

    def check(self, before: Rgb, now: Rgb) -> bool | None:
        """Whether the camera moved between two pictures, or None if they have too little in common to tell."""
        drift = check_drift(self.setup.camera, before, now)
        if drift.state is DriftState.MOVED:
            self.setup, self.count = self.setup.moved(drift.camera, now), self.count + 1
            self._anchor = self._anchor if self.lost and before is not self._anchor else now
        return None if drift.state is DriftState.UNKNOWN else drift.state is DriftState.MOVED

    def suspect(self) -> None:
        """The table has changed, and a bump too slight to stand out may have been part of that."""
        self._suspected = True

    def review(self, now: Rgb, time_s: float) -> bool:
        """For a quiet moment: compares the table with the anchor, if that is due. Says whether the camera had moved."""
        if not self._suspected or time_s - self._reviewed_s < _REVIEW_EVERY_S:
            return False
        self._reviewed_s, self._suspected = time_s, False
        moved = None if self._anchor is None else self.check(self._anchor, now)
        if moved is not None:
            self.lost = False
        elif not self.lost:
            self._anchor = now
        return bool(moved)

    def distrust(self) -> None:
        self.lost = True
