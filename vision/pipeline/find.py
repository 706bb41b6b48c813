"""Runs the finder network over a picture, and picks out its marks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
import scipy
from numpy.typing import NDArray

from calibration.camera import Bitmap, Bools, Camera
from koan.solid import Floats
from vision.networks import encoding as enc
from vision.networks.encoding import Mark, Query
from vision.networks.runner import Network
from vision.pipeline.crop import OUTSIDE_RGB
from vision.pipeline.window import Unwanted, window

# Low, since the reader looks again at each mark, and a piece that is passed over here is lost without a doubt.
_FAINTEST = 0.22
# The finder is at its best within a factor of 1.35 of its scale, so one pass serves a range of about 1.8.
_SCALES_PER_PASS = 1.8
_SAME_MARK_MM = 5.0
_MAX_INPUT_PX = 2_500_000
# What lies further off vertical than this is the room, and not the table.
_LOWEST_VIEW_RAD = math.radians(83)
# The finder's cells are 4.4 mm wide, so a small piece covers this many each way.
_OBSTACLE_CELLS = 3
_OBSTACLE_LOGIT = 0.3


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


def _padded(rgb: Bitmap) -> Bitmap:
    bottom, right = (-side % enc.FINDER_MULTIPLE for side in rgb.shape[:2])
    return np.asarray(cv2.copyMakeBorder(rgb, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=OUTSIDE_RGB), np.uint8)


def scan_at_zoom(finder: Network, rgb: Bitmap, zoom: float, unwanted: Unwanted | None = None) -> FinderResult:
    """What is in the picture scaled by `zoom`. What is at `unwanted` pixels may be left out."""
    height, width = rgb.shape[:2]
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    small = np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC), np.uint8)
    if not (part := window(small, zoom, unwanted)):
        return FinderResult([], np.zeros((0, 2)))
    [[maps]] = finder.run(_padded(small[part])[None])
    corner = np.array([part[1].start, part[0].start])
    spots = []
    for mark in Mark:
        logits = maps[mark]
        for row, column in np.argwhere(
            (logits > scipy.special.logit(_FAINTEST)) & (logits == cv2.dilate(logits, np.ones((3, 3))))
        ):
            values = maps[:, row, column].astype(float)
            place = corner + (np.array([column, row]) + values[enc.FINDER_OFFSET] + 0.5) * enc.FINDER_STRIDE
            px_per_mm = enc.FINDER_PX_PER_MM * math.exp(values[enc.FINDER_LOG_SCALE]) / zoom
            x, y = pixel = place * (width, height) / size - 0.5
            if 0 < x < width and 0 < y < height:
                spots.append(
                    Spot(mark, pixel, float(scipy.special.expit(values[mark])), px_per_mm, values[enc.FINDER_UP])
                )
    obstacles = corner + (_obstacle_cells(maps[enc.FINDER_OBSTACLE]) + 0.5) * enc.FINDER_STRIDE
    return FinderResult(sorted(spots, key=lambda spot: -spot.heat), obstacles / zoom)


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


def scan(
    finder: Network, rgb: Bitmap, camera: Camera, ignored: Callable[[Floats], Bools] | None = None
) -> FinderResult:
    """What is in a picture from a known camera. What is at table points that are `ignored` may be left out."""
    unwanted = (lambda pixels: ignored(camera.at_height(pixels, enc.CROP_HEIGHT_MM))) if ignored else None
    passes = zooms(camera)
    obstacles = []
    found: list[tuple[Spot, float]] = []
    for zoom in passes:
        spots, obstacles_px = scan_at_zoom(finder, rgb, zoom, unwanted)
        suits, scales = _suits(camera, np.array([spot.pixel for spot in spots]).reshape(-1, 2), zoom, passes)
        found += compress(zip(spots, scales.tolist(), strict=True), suits)
        obstacles.append(obstacles_px[_suits(camera, obstacles_px, zoom, passes)[0]])
    kept: list[Spot] = []
    taken_px: dict[Mark, list[list[float]]] = {mark: [] for mark in Mark}
    taken_px[Mark.BLACK_STONE] = taken_px[Mark.WHITE_STONE]  # A stone is of one colour or the other.
    for spot, scale in sorted(found, key=lambda pair: -pair[0].heat):
        pixel = spot.pixel.tolist()
        if all(math.dist(pixel, other) >= _SAME_MARK_MM * scale for other in taken_px[spot.mark]):
            kept.append(spot)
            taken_px[spot.mark].append(pixel)
    return FinderResult(kept, np.vstack(obstacles))
