"""The white reference: what takes the lamp's colour out of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Bitmap
from calibration.polygons import within_any
from koan.solid import Floats

GAMMA = 2.2
# A lamp's colour changes along the line from blue to red. As logarithms, this is the most that it is believed to
# change along that line, and across it. Beyond them, it is the table that has changed.
_MOST_WARMING, _MOST_GREENING = 0.5, 0.1
# A channel of the table that is darker or brighter than this says little about the light.
_TELLING = (25, 245)
_MOST_GAIN = 3.0


def linear(rgb: ArrayLike) -> Floats:
    return np.asarray((np.asarray(rgb, float) / 255) ** GAMMA)


def typical_colour(rgb: Bitmap, hidden_px: Sequence[Floats] = ()) -> Floats:
    """The table's own colour, outside the outlines `hidden_px`. What else lies on it covers less than half of it."""
    step = max(1, max(rgb.shape) // 96)
    samples = rgb[::step, ::step].reshape(-1, 3).astype(float)
    if hidden_px:
        pixels = np.argwhere(np.ones(rgb[::step, ::step].shape[:2]))[:, ::-1] * step
        bare = ~within_any(hidden_px, pixels)
        samples = samples[bare] if bare.any() else samples
    middle = np.median(samples, axis=0)
    distances = np.abs(samples - middle).sum(1)
    return np.asarray(samples[distances <= np.median(distances)].mean(0))


@dataclass(frozen=True)
class White:
    """How neutral paper and the bare table looked under one light, as RGB from 0 to 255.

    The paper is taken away, but the table stays, and so shows how the light or the camera's balance changes later.
    """

    paper: tuple[float, float, float]
    table: tuple[float, float, float]

    def __post_init__(self) -> None:
        if not all(0 < value <= 255 for value in self.paper) or not all(0 <= value <= 255 for value in self.table):
            raise ValueError("colours run from 0 to 255")

    def gains(self, rgb: Bitmap) -> Floats:
        """What to multiply each channel of this picture's light by. Brightness is left as it is."""
        cast = np.log(linear(self.paper))
        tables = np.array([self.table, typical_colour(rgb)])
        if (tables > _TELLING[0]).all() and (tables < _TELLING[1]).all():
            change = np.log(linear(tables[1]) / linear(tables[0]))
            red, green, blue = change
            if abs(red - blue) < _MOST_WARMING and abs(green - (red + blue) / 2) < _MOST_GREENING:
                cast += change
        return np.asarray(np.exp(cast.mean() - cast).clip(1 / _MOST_GAIN, _MOST_GAIN))

    def balanced(self, rgb: Bitmap) -> Bitmap:
        """The picture as it would be under white light. Glare that was burnt out stays white."""
        levels = np.arange(256.0)[:, None]
        scaled = levels * self.gains(rgb) ** (1 / GAMMA)
        burnt = np.clip((levels - 235) / 20, 0, 1)
        lookup = np.maximum(scaled, scaled + burnt * (levels - scaled)).clip(0, 255).round().astype(np.uint8)
        return np.asarray(cv2.LUT(rgb, lookup[None]), np.uint8)
