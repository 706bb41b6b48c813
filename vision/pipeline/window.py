"""The part of a picture that is worth the finder's time: where there is any detail, and the table is not ignored."""

from collections.abc import Callable
from typing import TypeAlias

import cv2
import numpy as np

from calibration.camera import Bitmap, Bools
from koan.solid import Floats
from vision.networks.encoding import FINDER_MULTIPLE

#: Says of (n, 2) pixels which are of no interest.
Unwanted: TypeAlias = Callable[[Floats], Bools]

# Detail is a step within 5 pixels, in any colour, of more than this share of the level there.
_FAINTEST_STEP = 0.04
# What the finder is shown around anything wanted, in cells of 18 mm. It has to see a hand that is beside a koan.
_MARGIN_CELLS = 4


def window(small: Bitmap, zoom: float, unwanted: Unwanted | None) -> tuple[slice, slice] | None:
    """The rows and columns to scan of a picture that has been scaled by `zoom` for the finder, or None for none."""
    cell = FINDER_MULTIPLE
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    is_detail = cv2.compare(steps, cv2.convertScaleAbs(small, alpha=_FAINTEST_STEP), cv2.CMP_GT)
    cells = np.argwhere(cv2.dilate(is_detail, np.ones((cell, cell), np.uint8), anchor=(0, 0))[::cell, ::cell].any(2))
    if unwanted and len(cells):
        cells = cells[~unwanted((cells[:, ::-1] + 0.5) * cell / zoom)]
    if not len(cells):
        return None
    top, left = np.maximum(cells.min(0) - _MARGIN_CELLS, 0) * cell
    bottom, right = (cells.max(0) + 1 + _MARGIN_CELLS) * cell
    return slice(top, bottom), slice(left, right)
