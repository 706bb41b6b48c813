"""Turns wide tiles into inputs and targets for the finder."""

import math
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Bitmap, Bools
from koan.solid import UP, Floats
from koan.words import Stone
from training.datasets.overlays import with_obstacle, with_room
from training.datasets.reader_examples import Sample
from training.datasets.tiles import Tile
from training.render.sensor import vary
from training.render.surfaces import Map
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.encoding import Mark
from vision.pipeline.crop import OUTSIDE_RGB

WINDOW_PX = 128
# A window's scale, as a log, is mostly near that of a calibrated picture, and otherwise anywhere in this range. At
# its low end a window still fits in a wide tile. If the tile's edge showed, the finder would judge the scale by that.
_LOG_SCALES = (-0.58, 0.7)
_CALIBRATED_SHARE = 0.45
_CALIBRATED_SPREAD = 0.13
_WINDOWS_PER_TILE = 2
_PADDED_SHARE = 0.15
_BLURRED_SHARE = 0.2
_OBSTACLE_SHARE, _ROOM_SHARE = 0.3, 0.12


def finder_examples(rng: Generator, tile: Tile) -> Iterator[Sample]:
    """Windows on a tile: `image`, `heat` (marks, cells, cells), and the other channels' `values` where `weight` is set.

    `obstacle` is the share of each cell that is hidden, and counts `on_table`. `rarity` evens out the scales, so that
    the finder's estimate leans to none of them.
    """
    rgb = tile.rgb
    for _ in range(_WINDOWS_PER_TILE):
        log_scale = rng.normal(0, _CALIBRATED_SPREAD) if rng.random() < _CALIBRATED_SHARE else rng.uniform(*_LOG_SCALES)
        yield _window(rng, tile, rgb, max(log_scale, _LOG_SCALES[0]))


def _rarity(log_scale: float) -> float:
    even = (1 - _CALIBRATED_SHARE) / (_LOG_SCALES[1] - _LOG_SCALES[0])
    bell = math.exp(-((log_scale / _CALIBRATED_SPREAD) ** 2) / 2) / (_CALIBRATED_SPREAD * math.sqrt(2 * math.pi))
    return even / (even + _CALIBRATED_SHARE * bell)


def _marks(tile: Tile) -> tuple[list[Mark], Floats]:
    marks = [Mark.HOOKED if axis.posture is Posture.HOOKED else Mark.AXIS for axis in tile.axes]
    marks += [Mark.WHITE_STONE if stone is Stone.WHITE else Mark.BLACK_STONE for stone, _ in tile.stones]
    return marks, np.vstack([tile.middles, *(centre for _, centre in tile.stones)])


def _obstacles(tile: Tile, to_window: Callable[[Floats], Floats], points: Floats) -> tuple[Map, Bools]:
    """Where a window shows the tile's obstacles, and which of some points lie behind one."""
    mask = np.zeros((WINDOW_PX, WINDOW_PX), np.float32)
    hidden = np.zeros(len(points), bool)
    pixels = to_window(points).tolist()
    depths = np.linalg.norm(points - tile.camera.eye_mm, axis=1)
    for hull in tile.obstacles:
        outline = cv2.convexHull(to_window(hull).clip(-5000, 5000).astype(np.int32))
        cv2.fillConvexPoly(mask, outline, 1.0)
        within = np.array([cv2.pointPolygonTest(outline, pixel, False) > 0 for pixel in pixels])
        hidden |= within & (depths > math.dist(hull.mean(0), tile.camera.eye_mm))
    return mask, hidden


def _window(rng: Generator, tile: Tile, rgb: Bitmap, log_scale: float) -> Sample:
    zoom = enc.FINDER_PX_PER_MM * math.exp(log_scale) / tile.camera.px_per_mm(np.zeros(3))
    side = round(tile.camera.size_px[0] * zoom)
    camera = tile.camera.resized((side, side))
    marks, points = _marks(tile)
    rgb = np.asarray(cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC))
    aim = camera.project(points[rng.integers(len(points))]) + rng.uniform(-0.45, 0.45, 2) * WINDOW_PX
    corner = (aim - WINDOW_PX / 2).round().clip(0, side - WINDOW_PX)
    linear = np.diag(rng.choice([-1.0, 1.0], 2))[:, rng.permutation(2)]
    half = (WINDOW_PX - 1) / 2
    shift = half - linear @ (corner + half)
    image = np.asarray(cv2.warpAffine(rgb, np.column_stack([linear, shift]), (WINDOW_PX,) * 2), np.uint8)

    def to_window(points_mm: Floats) -> Floats:
        return np.asarray(camera.project(points_mm) @ linear.T + shift)

    obstacle, hidden = _obstacles(tile, to_window, points)
    painted = room = np.zeros_like(obstacle)
    if rng.random() < _OBSTACLE_SHARE:
        image, painted = with_obstacle(rng, image, enc.FINDER_PX_PER_MM * math.exp(log_scale))
    if rng.random() < _ROOM_SHARE:
        image, room = with_room(rng, image)
    if rng.random() < _BLURRED_SHARE:
        image = np.asarray(cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 0.9)), np.uint8)
    image = vary(rng, image)
    # A picture is padded on two sides to the size that the network takes.
    shown = WINDOW_PX - rng.integers(enc.FINDER_MULTIPLE, size=2) * (rng.random() < _PADDED_SHARE)
    image[:, shown[0] :] = image[shown[1] :] = OUTSIDE_RGB
    obstacle = np.maximum(obstacle, painted)
    obstacle[:, shown[0] :] = obstacle[shown[1] :] = 0

    cells = WINDOW_PX // enc.FINDER_STRIDE
    grid = np.stack(np.meshgrid(np.arange(cells), np.arange(cells)))
    heat = np.zeros((len(Mark), cells, cells), np.float32)
    weight = np.zeros((cells, cells), np.float32)
    values = np.zeros((enc.FINDER_OBSTACLE - len(Mark), cells, cells), np.float32)
    pixels, raised = to_window(np.array([points, points + UP]))
    columns, rows = pixels.clip(0, WINDOW_PX - 1).astype(int).T
    hidden |= (painted + room)[rows, columns] > 0.5
    for index in np.flatnonzero(((pixels > -2) & (pixels < shown + 1)).all(1) & ~hidden):
        offset = ((pixels[index] + 0.5) / enc.FINDER_STRIDE - 0.5)[:, None, None] - grid
        bump = np.exp(-(offset**2).sum(0) / (2 * 0.85**2))
        heat[marks[index]] = np.maximum(heat[marks[index]], bump)
        nearest = (bump > 0.3) & (bump > weight)
        weight[nearest], values[:2, nearest] = bump[nearest], offset[:, nearest]
        scale = camera.px_per_mm(points[index])
        view = [math.log(scale / enc.FINDER_PX_PER_MM), *((raised[index] - pixels[index]) / scale)]
        values[2:, nearest] = np.array(view)[:, None]
    rarity = np.array(_rarity(log_scale), np.float32)
    fine = {"obstacle": obstacle, "on_table": 1 - room}
    maps = {name: cv2.resize(each, (cells, cells), interpolation=cv2.INTER_AREA) for name, each in fine.items()}
    return {"image": image, "heat": heat, "weight": weight, "values": values, "rarity": rarity, **maps}
