"""Finds what lies over the table and is no koan: a hand, a sleeve, a sheet of paper. Skin colour plays no part."""

import cv2
import numpy as np

from calibration.camera import Bitmap
from vision.watching.motion import pixels
from vision.watching.motion.pixels import Mask

# An arm crosses the picture's edge over this length, and has this area. A large piece with its shadow has less.
_WRIST_MM, _HAND_MM2 = 35.0, 2500.0
# Anywhere else, it takes a solid square of this side, which no koan fills.
_SOLID_MM = 60.0
# A shadow keeps the table's hue and has no sharp edge. Both limits are differences of logarithms.
_HUE, _STEP = 0.13, 0.14
_ENOUGH = 0.3


def find_covers(now: Bitmap, expected: Bitmap, px_per_mm: float) -> list[Mask]:
    """One mask for each such thing that is in `now`, and not in an earlier picture brought to the same brightness."""
    mask = pixels.shrunk(pixels.grown(pixels.differing(now, expected), 1), 1)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    large = [label for label in range(1, count) if stats[label, cv2.CC_STAT_AREA] > _HAND_MM2 * px_per_mm**2]
    blobs = [np.asarray((labels == label) * 255, np.uint8) for label in large]
    return [blob for blob in blobs if _is_bulky(blob, px_per_mm) and not _is_shade(blob, now, expected)]


def _is_bulky(blob: Mask, px_per_mm: float) -> bool:
    at_edge_px = sum(np.count_nonzero(side) for side in (blob[1], blob[-2], blob[:, 1], blob[:, -2]))
    return bool(at_edge_px > _WRIST_MM * px_per_mm or pixels.shrunk(blob, _SOLID_MM / 2 * px_per_mm).any())


def _is_shade(blob: Mask, now: Bitmap, expected: Bitmap) -> bool:
    ratio = np.log((now + np.float32(8)) / (expected + np.float32(8)))
    tinted = np.ptp(ratio[blob > 0], axis=1) > _HUE
    steps = cv2.morphologyEx(ratio, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    rim = steps[(blob & ~pixels.shrunk(blob, 2)) > 0]
    sharp = rim.max(axis=1) > _STEP if len(rim) else np.zeros(1)
    return bool(tinted.mean() < _ENOUGH and sharp.mean() < _ENOUGH)
