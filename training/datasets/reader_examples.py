"""Turns tiles into inputs and targets for the reader."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from calibration.camera import Bitmap, Camera
from koan.solid import EDGES, Floats
from training.datasets.overlays import with_dull_rims
from training.datasets.tiles import Tile
from training.render.sensor import coarsened, vary
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture
from vision.networks.encoding import Mark, Query
from vision.networks.runner import SHIPPED, Network
from vision.pipeline.crop import crop_camera, warp
from vision.pipeline.find import find

Sample: TypeAlias = dict[str, NDArray[Any]]

#: A class that the loss passes over.
IGNORED = -100
# A crop describes the axis whose middle is within the first distance of its centre. Past the second, it has none.
_REACHES_MM = {Query.USUAL: (7.0, 9.0), Query.HOOKED: (7.0, 13.5), Query.SUPPORT: (15.0, 22.0)}
# A leaning piece counts as this much nearer to the centre than what lies under it.
_ON_TOP_MM = 3.0
# How many crops each kind of axis gives, on average: more of those that are hard to read, or rare.
_SHARES = {Posture.UPRIGHT: 0.65, Posture.FLAT: 0.6, Posture.LEANING: 1.2, Posture.HOOKED: 1.2}
_STACK_SHARE, _DULL_RIMS_SHARE, _COARSE_SHARE = 1.0, 0.2, 0.16
# How often the support of each is asked for.
_SUPPORT_SHARES = {Posture.LEANING: 0.9, Posture.FLAT: 0.08, Posture.HOOKED: 0.05}
# On this share of rendered tiles, the finder's misplaced marks are cropped too.
_MINED_SHARE = 0.2


@cache
def _shipped_finder() -> Network:
    return Network(SHIPPED / "finder.onnx")


def reader_examples(rng: Generator, tile: Tile) -> Iterator[Sample]:
    """A crop for most of a tile's axes, and now and then one that has nothing to describe."""
    rgb = tile.rgb
    side = tile.camera.size_px[0]
    middles = tile.camera.project(tile.middles)
    px_per_mm = tile.camera.px_per_mm(np.zeros(3))
    supports = tile.supports
    postures = np.array([axis.posture for axis in tile.axes])
    answers = {query: np.isin(postures, enc.ANSWERS[query]) for query in Query}
    answers[Query.SUPPORT] = np.array([axis in supports for axis in tile.axes], bool)

    def distances_mm(pixel: Floats, query: Query) -> Floats:
        return np.where(answers[query], np.linalg.norm(middles - pixel, axis=1) / px_per_mm, np.inf)

    def near(pixel: Floats) -> Floats:
        return pixel + rng.normal(0, rng.choice([0.7, 1.3, 2.4]), 2) * px_per_mm

    queries: list[tuple[Floats, Query]] = []
    for axis, middle in zip(tile.axes, middles, strict=True):
        hooked = axis.posture is Posture.HOOKED
        share = _STACK_SHARE if len(axis.solids) > 1 or axis in supports else _SHARES[axis.posture]
        count = int(share * min(1, 4 / len(middles)) + rng.random())
        queries += [(near(middle), Query(hooked)) for _ in range(count)]
        # The finder confuses hooked pieces with others, and the reader flat pieces with leaning ones.
        if rng.random() < (0.6 if hooked else 0.04):
            queries.append((near(middle if hooked else tile.camera.project(axis.top.tip)), Query(not hooked)))
        if rng.random() < (0.3 if axis in supports else _SUPPORT_SHARES.get(axis.posture, 0)):
            queries.append((near(middle), Query.SUPPORT))
    if len(middles) and rng.random() < 0.12:
        queries.append((middles[rng.integers(len(middles))] + rng.normal(0, 11, 2) * px_per_mm, Query.USUAL))
    if rng.random() < 0.14:
        # The most colourful or contrasty of a few spots is likely to be clutter.
        spots = rng.integers(side // 8, side * 7 // 8, (8, 2))
        oddness = np.abs(rgb[spots[:, 1], spots[:, 0]] - rgb[::8, ::8].mean((0, 1))).sum(1)
        oddness *= [distances_mm(spot, Query.USUAL).min(initial=np.inf) > 18 for spot in spots]
        queries.append((spots[oddness.argmax()] * 1.0, Query.USUAL))

    if tile.has_all_stones and rng.random() < _MINED_SHARE:
        # What fools the finder, such as a shadow, is what the reader will be asked about.
        marks = (spot.pixel for spot in find(_shipped_finder(), rgb, tile.camera) if spot.mark is Mark.AXIS)
        queries += [(at, Query.USUAL) for at in marks if distances_mm(at, Query.USUAL).min(initial=np.inf) > 4]

    for pixel, query in queries:
        if pixel.min() > 0 and pixel.max() < side:
            distances = distances_mm(pixel, query)
            axis_mm, no_axis_mm = _REACHES_MM[query]
            if (distances < axis_mm).any():
                ranks = np.where(distances < axis_mm, distances - _ON_TOP_MM * (postures == Posture.LEANING), np.inf)
                yield _reader_example(rng, tile, rgb, pixel, tile.axes[ranks.argmin()], query)
            elif (distances > no_axis_mm).all():
                yield _reader_example(rng, tile, rgb, pixel, None, query)


def _cover(tile: Tile, crop: Camera) -> NDArray[np.float32]:
    """(COVER_CHANNELS, 14, 14): the share of each cell of a crop that each kind of piece lies in."""
    side = enc.CROP_PX // 2
    bits = 4
    masks = np.zeros((enc.COVER_CHANNELS, side, side), np.uint8)
    pieces = [
        (solid, axis.posture if solid is axis.top else Posture.NONE) for axis in tile.axes for solid in axis.solids
    ]
    corners = crop.project(np.array([solid.vertices for solid, _ in pieces]).reshape(-1, 5, 3))
    for (solid, posture), points in zip(pieces, ((corners - 0.5) / 2 * 2**bits).astype(np.int32), strict=True):
        outline = cv2.convexHull(points)
        size = enc.COVER_SIZES.start + enc.SIZES.index(solid.size)
        for channel in (enc.COLOURS.index(solid.colour), size, enc.COVER_SIZES.stop + posture):
            cv2.fillConvexPoly(masks[channel], outline, 255, shift=bits)
    cells = cv2.resize(masks.reshape(-1, side), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return np.asarray(cells.reshape(enc.COVER_CHANNELS, side // 4, side // 4) / 255, np.float32)


def _marks(tile: Tile, crop: Camera) -> NDArray[np.float32]:
    """(READER_MARKS, 28, 28): a bump at the middle of each axis that a crop shows."""
    across = np.arange(enc.CROP_PX // enc.MARK_STRIDE)
    heat = np.zeros((len(enc.READER_MARKS), len(across), len(across)), np.float32)
    for axis, (x, y) in zip(tile.axes, (crop.project(tile.middles) + 0.5) / enc.MARK_STRIDE - 0.5, strict=True):
        bump = np.exp(-((across - x) ** 2 + (across[:, None] - y) ** 2) / (2 * 1.3**2))
        mark = Mark.HOOKED if axis.posture is Posture.HOOKED else Mark.AXIS
        heat[mark] = np.maximum(heat[mark], bump)
    return heat


def _reader_example(rng: Generator, tile: Tile, rgb: Bitmap, pixel: Floats, axis: Axis | None, query: Query) -> Sample:
    # One crop in eight is cut as if the camera had been estimated from the picture.
    error = 1.0 if rng.random() < 0.125 else 0.1
    tilt = tile.camera.tilt_rad(tile.camera.at_height(pixel, enc.CROP_HEIGHT_MM))
    roll = rng.normal(0, min(error * 0.1 / max(math.sin(tilt), 0.05), 0.6) + 0.03)
    crop = crop_camera(tile.camera, pixel, math.exp(rng.normal(0, 0.07 * error)), roll)
    tilt = abs(tilt + rng.normal(0, 0.12 * error))
    image = warp(rgb, tile.camera, crop)
    carries = axis in tile.carriers
    # Rims drawn on a piece that lies under another would give its hidden edges away.
    is_clear = axis and not carries and not axis.top.colour.is_opaque and axis not in tile.supports
    if axis and is_clear and rng.random() < _DULL_RIMS_SHARE:
        image = with_dull_rims(rng, image, crop, axis.top)
    if rng.random() < _COARSE_SHARE:
        image = coarsened(rng, image)
    image = vary(rng, image)
    mirror = rng.choice([-1.0, 1.0])
    example: Sample = {
        "image": image[:, :: int(mirror)],
        "cover": _cover(tile, crop)[:, :, :: int(mirror)],
        "marks": _marks(tile, crop)[:, :, :: int(mirror)],
        "view": np.array([math.sin(tilt), math.cos(tilt), query], np.float32),
        "posture": np.array(axis.posture if axis else Posture.NONE),
        "carries": np.array(carries, np.float32),
        "sizes": np.full(enc.SLOTS, IGNORED),
        "colours": np.full(enc.SLOTS, IGNORED),
        "points": np.zeros(4, np.float32),
        "direction": np.zeros(3, np.float32),
        "segments": np.full((len(enc.Line), 4, 2, 2), 1e3, np.float32),
    }
    if axis:

        def from_centre(points_mm: Floats) -> Floats:
            return np.asarray((crop.project(points_mm) - (enc.CROP_PX - 1) / 2) * (mirror, 1))

        count = len(axis.solids)
        example["sizes"][count : count + 1] = enc.NO_PIECE
        example["sizes"][:count] = [enc.SIZES.index(solid.size) for solid in reversed(axis.solids)]
        example["colours"][:count] = [enc.COLOURS.index(solid.colour) for solid in reversed(axis.solids)]
        example["points"][:] = from_centre(np.array([axis.top.tip, axis.foot.base])).ravel() / enc.POINT_UNIT_PX
        example["direction"][:] = crop.rotation @ axis.top.axis * (mirror, 1, 1)
        top, foot = from_centre(axis.top.vertices), from_centre(axis.foot.vertices)
        example["segments"][:] = np.array([top[EDGES[:4]], foot[EDGES[:4]], top[EDGES[4:]]]) / enc.LINE_STRIDE
    return example
