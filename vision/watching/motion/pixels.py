"""Which pixels of two pictures differ, once the light is allowed for."""

from collections.abc import Iterable
from functools import reduce
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.camera import Bitmap

#: 255 where something holds, and 0 elsewhere.
Mask: TypeAlias = Bitmap

# Light is measured in cells of this size, by the median of five across: wider than a piece, finer than a soft shadow.
_CELL_MM = 16.0
# A pixel differs by this many levels and this share of its own level. A clear piece's edges pass; JPEG's errors do not.
_LEVELS, _SHARE = 7.0, 0.05
# In a noisy picture, a pixel must also differ by this many times the median difference.
_NOISE_FACTOR = 4.0


def softened(rgb: Bitmap) -> Bitmap:
    """What is compared: noise, and a tremor of under a pixel, are much reduced in it."""
    return np.asarray(cv2.GaussianBlur(rgb, (3, 3), 0), np.uint8)


def grown(mask: Mask, by_px: float) -> Mask:
    side = 2 * round(by_px) + 1
    return np.asarray(cv2.dilate(mask, np.ones((side, side), np.uint8)), np.uint8)


def shrunk(mask: Mask, by_px: float) -> Mask:
    return ~grown(~mask, by_px)


def union(masks: Iterable[Mask], like: Bitmap) -> Mask:
    return reduce(np.bitwise_or, masks, np.zeros(like.shape[:2], np.uint8))


def at_edge(mask: Mask, inset_px: int = 1) -> Mask:
    """The part of a mask that lies on a line so far inside the picture's edge."""
    line = np.zeros_like(mask)
    cv2.rectangle(line, (inset_px, inset_px), (mask.shape[1] - 1 - inset_px, mask.shape[0] - 1 - inset_px), (255,))
    return mask & line


def fitted(mask: Mask, like: Bitmap) -> Mask:
    """The mask at another picture's size."""
    return np.asarray(cv2.resize(mask, like.shape[1::-1], interpolation=cv2.INTER_NEAREST), np.uint8)


def gains(now: Bitmap, before: Bitmap, px_per_mm: float) -> NDArray[np.float32]:
    """(rows, columns, 3): how many times brighter each part of the table has become."""
    step = max(1, int(_CELL_MM * px_per_mm / 8))
    columns, rows = (max(5, round(side / px_per_mm / _CELL_MM)) for side in now.shape[1::-1])
    new, old = (
        cv2.resize(each[::step, ::step].astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA) + 1
        for each in (now, before)
    )
    padded = cv2.copyMakeBorder(cv2.divide(new, old), 2, 2, 2, 2, cv2.BORDER_REFLECT_101)
    return np.asarray(cv2.medianBlur(padded, 5)[2:-2, 2:-2], np.float32)


def relit(rgb: Bitmap, gain: NDArray[np.float32]) -> Bitmap:
    return np.asarray(cv2.multiply(rgb, cv2.resize(gain, rgb.shape[1::-1]), dtype=cv2.CV_8U), np.uint8)


def differing(now: Bitmap, before: Bitmap, slack_px: int = 0) -> Mask:
    """The pixels that differ, less specks. With slack, an edge may have shifted by that much."""
    if slack_px:
        gaps = cv2.max(_beyond(now, before, slack_px), _beyond(before, now, slack_px))
    else:
        gaps = cv2.absdiff(now, before)
    red, green, blue = cv2.split(gaps)
    gap = cv2.max(cv2.max(red, green), blue)
    noise = _NOISE_FACTOR * float(np.median(gap[::7, ::7]))
    limits = np.clip(_LEVELS + _SHARE * np.arange(256), min(noise, 40), 255).astype(np.uint8)
    mask = cv2.compare(gap, cv2.LUT(cv2.cvtColor(before, cv2.COLOR_RGB2GRAY), limits), cv2.CMP_GT)
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)), np.uint8)


def _beyond(rgb: Bitmap, other: Bitmap, slack_px: int) -> Bitmap:
    return np.asarray(cv2.max(cv2.subtract(rgb, grown(other, slack_px)), cv2.subtract(shrunk(other, slack_px), rgb)))


def changed(now: Bitmap, before: Bitmap, px_per_mm: float, slack_px: int = 0) -> Mask:
    """Where things have come, gone or moved. A change of light or a soft shadow does not count."""
    return differing(now, relit(before, gains(now, before, px_per_mm)), slack_px)
