"""Finds what lies over the table and is no koan: a hand, a sleeve, a sheet of paper. Skin colour plays no part."""

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.camera import Bitmap
from vision.watching.motion import pixels
from vision.watching.motion.pixels import Mask

# Even a fingertip crosses the picture's edge over this length, and has this area.
_FINGER_MM, _FINGER_MM2 = 10.0, 120.0
# Anywhere else, it takes a solid square of this side, which no koan fills.
_SOLID_MM = 60.0
# A shadow keeps the table's hue, and seldom has a sharp edge. The limits are differences of logarithms.
_HUE, _STEP, _DEEPEST_SHADE = 0.13, 0.14, 0.6
_ENOUGH = 0.3
# Under a shadow with a sharp edge, the table's fine detail correlates at least this well with what it was.
_SHOWS_THROUGH = 0.7
# A thing has left if its outline has vanished along this many times the length on which it has appeared.
_VANISHED = 3.0
_LOGS = np.log(np.arange(256, dtype=np.float32) + 8)


def find_covers(now: Bitmap, expected: Bitmap, px_per_mm: float) -> list[Mask]:
    """One mask for each such thing that has come or gone since an earlier picture, brought to the same brightness."""
    blobs = _blobs(pixels.differing(now, expected), px_per_mm)
    return [blob for blob in blobs if _is_bulky(blob, px_per_mm) and not _is_shade(blob, now, expected)]


def find_unshaded(now: Bitmap, before: Bitmap, px_per_mm: float) -> list[Mask]:
    """One mask for each thing that has come or gone, without its shadow."""
    red, green, blue = cv2.split(_log(now) - _log(before))
    most, least = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    is_shade = (most - least < _HUE) & (most < _HUE) & (least > -_DEEPEST_SHADE)
    return _blobs(pixels.differing(now, before) * ~is_shade, px_per_mm)


def _blobs(differs: Mask, px_per_mm: float) -> list[Mask]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(pixels.shrunk(pixels.grown(differs, 1), 1))
    large = [label for label in range(1, count) if stats[label, cv2.CC_STAT_AREA] > _FINGER_MM2 * px_per_mm**2]
    return [(labels == label) * np.uint8(255) for label in large]


def has_left(cover: Mask, now: Bitmap, expected: Bitmap) -> bool:
    """Whether the thing is in the earlier picture only. A difference alone does not say, but its outline is in one."""
    rim = (pixels.grown(cover, 1) & ~pixels.shrunk(cover, 2)) > 0
    sharpened = (_steps(_log(now)) - _steps(_log(expected)))[rim]
    vanished, appeared = np.count_nonzero(sharpened < -_STEP), np.count_nonzero(sharpened > _STEP)
    return bool(vanished > max(_VANISHED * appeared, _ENOUGH**2 * len(sharpened)))


def _log(rgb: Bitmap) -> NDArray[np.float32]:
    return np.asarray(cv2.LUT(rgb, _LOGS), np.float32)


def _steps(logs: NDArray[np.float32]) -> NDArray[np.float32]:
    """(rows, columns): the largest step, in any colour, between the pixels around each."""
    return np.asarray(cv2.morphologyEx(logs, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2), np.float32)


def _is_bulky(blob: Mask, px_per_mm: float) -> bool:
    is_large = np.count_nonzero(blob) > (_SOLID_MM * px_per_mm) ** 2
    is_solid = is_large and pixels.shrunk(blob, _SOLID_MM / 2 * px_per_mm).any()
    return bool(is_solid or np.count_nonzero(pixels.at_edge(blob)) > _FINGER_MM * px_per_mm)


def _is_shade(blob: Mask, now: Bitmap, expected: Bitmap) -> bool:
    ratio = _log(now) - _log(expected)
    tinted = np.ptp(ratio[blob > 0], axis=1) > _HUE
    rim = _steps(ratio)[(blob & ~pixels.shrunk(blob, 2)) > 0]
    is_soft = np.count_nonzero(rim > _STEP) <= _ENOUGH * len(rim)
    return bool(tinted.mean() < _ENOUGH and (is_soft or _shows_through(blob, now, expected)))


def _shows_through(blob: Mask, now: Bitmap, expected: Bitmap) -> bool:
    inside = pixels.shrunk(blob, 4) > 0
    new, old = ((logs - cv2.blur(logs, (5, 5)))[inside].ravel() for logs in (_log(now), _log(expected)))
    return bool(new @ old > _SHOWS_THROUGH * np.sqrt((new @ new) * (old @ old)))
