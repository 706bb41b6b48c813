"""Runs the finder network over a picture, and picks out its marks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from calibration.camera import Bitmap, Bools, Camera
from koan.solid import Floats
from vision.networks import encoding as enc
from vision.networks.encoding import Mark, Query
from vision.networks.runner import Network
from vision.pipeline.crop import OUTSIDE_RGB

# Low, since the reader looks again at each mark, and a piece that is passed over here is lost without a doubt.
_FAINTEST = 0.22
# The finder is at its best within a factor of 1.35 of its scale, so one pass serves a range of about 1.8.
_SCALES_PER_PASS = 1.8
_SAME_MARK_MM = 5.0
_MAX_INPUT_PX = 2_500_000
# What lies further off vertical than this is the room, and not the table.
_LOWEST_VIEW_RAD = math.radians(83)
# The finder's cells are 4.4 mm wide, so a small piece covers this many each way.
_OBSTACLE_CELLS, _OBSTACLE_LOGIT = 3, 0.3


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


class FinderResult(NamedTuple):
    """The marks, strongest first, and (n, 2) pixels that are spread over whatever could hide a piece."""

    spots: list[Spot]
    obstacles_px: Floats


def _obstacle_cells(logits: NDArray[np.float32]) -> Floats:
    """(n, 2) columns and rows. What is too narrow to hide a piece is left out."""
    covered = (logits > _OBSTACLE_LOGIT).astype(np.uint8)
    solid = cv2.morphologyEx(covered, cv2.MORPH_OPEN, np.ones((_OBSTACLE_CELLS,) * 2))
    return np.argwhere(solid)[:, ::-1].astype(float)


def scan_at_zoom(finder: Network, rgb: Bitmap, zoom: float) -> FinderResult:
    """What is in the picture scaled by `zoom`."""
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
    cells = _obstacle_cells(maps[enc.FINDER_OBSTACLE])
    return FinderResult(sorted(spots, key=lambda spot: -spot.heat), (cells + 0.5) * enc.FINDER_STRIDE / zoom)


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


def find(finder: Network, rgb: Bitmap, camera: Camera) -> list[Spot]:
    """The marks in a picture from a known camera, strongest first."""
    return scan(finder, rgb, camera).spots


def _suits(camera: Camera, pixels: Floats, zoom: float, passes: Sequence[float]) -> tuple[Bools, Floats]:
    """At which of (n, 2) pixels the table shows and a zoom is about the best of the passes, and the scale at each."""
    depths = (camera.at_height(pixels, enc.CROP_HEIGHT_MM) - camera.eye_mm) @ camera.rotation[2]
    scales = camera.focal_px / np.maximum(depths, 1)
    misfits = np.abs(np.log(np.outer([zoom, *passes], scales) / enc.FINDER_PX_PER_MM))
    is_on_table = camera.rays(pixels)[:, 2] < -math.cos(_LOWEST_VIEW_RAD)
    return is_on_table & (misfits[0] < misfits.min(0) + 0.1), scales


def scan(finder: Network, rgb: Bitmap, camera: Camera) -> FinderResult:
    """What is in a picture from a known camera."""
    passes, obstacles = zooms(camera), []
    found: list[tuple[Spot, float]] = []
    for zoom in passes:
        spots, obstacles_px = scan_at_zoom(finder, rgb, zoom)
        suits, scales = _suits(camera, np.array([spot.pixel for spot in spots]).reshape(-1, 2), zoom, passes)
        found += compress(zip(spots, scales.tolist(), strict=True), suits)
        obstacles.append(obstacles_px[_suits(camera, obstacles_px, zoom, passes)[0]])
    kept: list[Spot] = []
    for spot, scale in sorted(found, key=lambda pair: -pair[0].heat):
        if not any(_are_rivals(spot, other, _SAME_MARK_MM * scale) for other in kept):
            kept.append(spot)
    return FinderResult(kept, np.vstack(obstacles))


def _are_rivals(a: Spot, b: Spot, within_px: float) -> bool:
    alike = a.mark is b.mark or {a.mark, b.mark} == {Mark.WHITE_STONE, Mark.BLACK_STONE}
    return alike and math.dist(a.pixel, b.pixel) < within_px
