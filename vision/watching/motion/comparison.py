"""The table as it is, held against the table as it was last read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from calibration.camera import Camera
from koan.solid import Floats
from vision.watching.motion import pixels
from vision.watching.motion.changes import Change, ScaledFrame, scale_of
from vision.watching.motion.covers import find_covers
from vision.watching.motion.pixels import Mask

# Factors on the picture's levels: from the first the light has changed, and from the second it may be something else.
_NEW_LIGHT, _ODD_LIGHT = 1.06, 1.8
# Shares of the picture: from the first the camera may have moved, and from the second the view is hard to recognise.
_WIDESPREAD, _UNRECOGNISED = 0.04, 0.4
# A thing counts as changed if this share of it has changed.
_CHANGED_SHARE = 0.1


@dataclass(frozen=True)
class Comparison:
    """What has changed since the last read. `covers` are hands and the like, and `change` is everything else.

    `gain` (3,) is how much brighter the table is, and `is_changed` says of each known thing whether it has changed.
    """

    known: ScaledFrame
    covers: list[Mask]
    change: Change
    gain: Floats
    is_changed: list[bool]
    lost_background: bool  # A cover that had become background has been taken away.
    is_lenient: bool

    @classmethod
    def of(
        cls,
        now: ScaledFrame,
        known: ScaledFrame,
        camera: Camera,
        watched: Mask,
        outlines_mm: Sequence[Floats],
        background: Mask | None,
        is_lenient: bool = False,
    ) -> Self:
        """Compares two frames. A cover that was `background` into `known` is no hand when it goes, though it looks so.

        A lenient comparison lets every edge have shifted by a pixel, as after a bump.
        """
        px_per_mm = scale_of(camera, now.small)
        gain = np.median(pixels.gains(now.small, known.small, px_per_mm), axis=(0, 1), keepdims=True).astype(np.float32)
        expected = pixels.relit(known.small, gain)
        found = [each for each in find_covers(now.small, expected, px_per_mm) if (each & watched).any()]
        covers = [each for each in found if background is None or (each & background).mean() < 0.7 * each.mean()]
        mask = pixels.changed(now.detail, known.detail, scale_of(camera, now.detail), slack_px=int(is_lenient))
        clear = watched & ~pixels.grown(pixels.union(covers, now.small), 2)
        change = Change(mask & pixels.fitted(clear, now.detail), camera)
        is_changed = [change.share(outline) > _CHANGED_SHARE for outline in outlines_mm]
        return cls(known, covers, change, gain.ravel().astype(float), is_changed, len(covers) < len(found), is_lenient)

    @property
    def scene_changed(self) -> bool:
        return self.is_lenient or bool(np.abs(np.log(self.gain)).max() > np.log(_NEW_LIGHT))

    @property
    def changes_everything(self) -> bool:
        """Whether more has changed at once than two hands could have done."""
        return sum(self.is_changed) >= max(6, 0.9 * len(self.is_changed))

    @property
    def is_widespread(self) -> bool:
        most_things = sum(self.is_changed) >= max(2, 0.6 * len(self.is_changed))
        return bool(most_things or self.change.mask.mean() > 255 * _WIDESPREAD or self.is_strange)

    @property
    def is_strange(self) -> bool:
        differs = sum(mask.mean() for mask in (self.change.mask, *self.covers)) > 255 * _UNRECOGNISED
        return bool(differs or np.abs(np.log(self.gain)).max() > np.log(_ODD_LIGHT))
