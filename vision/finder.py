"""Runs the finder network over a picture, and picks out its marks."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from calibration.camera import Camera
from koan.solid import Floats
from models import encoding as enc
from models.encoding import Mark, Query
from models.networks import Network
from vision.crops import OUTSIDE_RGB

# Low, since the reader looks again at each mark, and a piece that is passed over here is lost without a doubt.
_FAINTEST = 0.22
# The finder is at its best within a factor of 1.35 of its scale, so one pass serves a range of about 1.8.
_SCALES_PER_PASS = 1.8
_SAME_MARK_MM = 5.0
_MAX_INPUT_PX = 2_500_000


@dataclass(frozen=True)
class Spot:
    """A mark at a pixel of the picture. The scale and the picture of "up" there are the finder's own estimates.

    `is_support` is set where what is wanted is not the leaning piece at the pixel, but what it rests on.
    """

    mark: Mark
    pixel: Floats
    heat: float
    px_per_mm: float
    up: Floats
    is_support: bool = False

    @property
    def query(self) -> Query:
        return Query.SUPPORT if self.is_support else Query(self.mark is Mark.HOOKED)


def find_at_zoom(finder: Network, rgb: NDArray[np.uint8], zoom: float) -> list[Spot]:
    """The marks in the picture scaled by `zoom`, strongest first."""
    height, width = rgb.shape[:2]
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    right, bottom = (-side % enc.FINDER_MULTIPLE for side in size)
    padded = cv2.copyMakeBorder(small, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=OUTSIDE_RGB)
    [[maps]] = finder.run(np.asarray(padded, np.uint8)[None])
    spots = []
    for mark in Mark:
        heat = expit(maps[mark])
        for row, column in np.argwhere((heat > _FAINTEST) & (heat == cv2.dilate(heat, np.ones((3, 3))))):
            values = maps[:, row, column].astype(float)
            place = (np.array([column, row]) + values[enc.FINDER_OFFSET] + 0.5) * enc.FINDER_STRIDE
            px_per_mm = enc.FINDER_PX_PER_MM * math.exp(values[enc.FINDER_LOG_SCALE]) / zoom
            pixel = place * (width, height) / size - 0.5
            if (pixel > 0).all() and (pixel < (width, height)).all():
                spots.append(Spot(mark, pixel, float(heat[row, column]), px_per_mm, values[enc.FINDER_UP]))
    return sorted(spots, key=lambda spot: -spot.heat)


def zooms(camera: Camera) -> list[float]:
    """The zooms at which the finder must look. A slanted view needs several, since near things are much larger."""
    width, height = camera.size_px
    probes = np.array([[0.05, 0.05], [0.95, 0.05], [0.05, 0.95], [0.95, 0.95]]) * (width, height)
    scales = [camera.px_per_mm(point) for point in camera.at_height(probes, enc.CROP_HEIGHT_MM)]
    smallest = max(min(scales), max(scales) / _SCALES_PER_PASS**2.9)
    spread = max(scales) / smallest
    passes = 1 + int(math.log(spread, _SCALES_PER_PASS))
    wanted = (enc.FINDER_PX_PER_MM / (smallest * spread ** ((each + 0.5) / passes)) for each in range(passes))
    return sorted({min(zoom, math.sqrt(_MAX_INPUT_PX / (width * height))) for zoom in wanted})


def find(finder: Network, rgb: NDArray[np.uint8], camera: Camera) -> list[Spot]:
    """The marks in a picture from a known camera, strongest first."""
    passes, found = zooms(camera), []
    for zoom in passes:
        for spot in find_at_zoom(finder, rgb, zoom):
            scale = camera.px_per_mm(camera.at_height(spot.pixel, enc.CROP_HEIGHT_MM))
            misfit = {each: abs(math.log(each * scale / enc.FINDER_PX_PER_MM)) for each in passes}
            if misfit[zoom] < min(misfit.values()) + 0.1:
                found.append((spot, scale))
    kept: list[Spot] = []
    for spot, scale in sorted(found, key=lambda pair: -pair[0].heat):
        if not any(_are_rivals(spot, other, _SAME_MARK_MM * scale) for other in kept):
            kept.append(spot)
    return kept


def _are_rivals(a: Spot, b: Spot, within_px: float) -> bool:
    alike = a.mark is b.mark or {a.mark, b.mark} == {Mark.WHITE_STONE, Mark.BLACK_STONE}
    return alike and math.dist(a.pixel, b.pixel) < within_px
