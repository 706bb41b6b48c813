"""Finds the pose at which an axis of a given shape lies on the edges that the reader drew."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np

from koan.posing import builders
from koan.solid import Floats, Pose, Solid, aimed, rotation_z
from koan.words import Colour
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture
from vision.pipeline import edges
from vision.pipeline.classify import Prediction
from vision.pipeline.corrections import Correction
from vision.pipeline.decode import Description, Shape
from vision.pipeline.edges import Batch, Problem

#: Until its support is known, a hooked piece's middle is taken to be this high.
HOOK_HEIGHT_MM = 38.0
# Edges say little about how far a slanted piece leans towards the camera, so its starting direction holds it.
_DIRECTION_PULL = {Posture.HOOKED: 8.0, Posture.LEANING: 1.5}
# What agreeing with the reader's direction is worth beside the two scores.
_AGREEMENT = 0.03
# The sine of the steepest that a leaning piece can point, up or down.
_STEEPEST = 0.92
_QUARTER_TURN = np.array([rotation_z(angle) for angle in np.arange(5) * math.pi / 10])
_SWERVES = np.array([rotation_z(angle) for angle in (-0.25, 0, 0.25)])
# A start is chosen on one in this many of the drawn points.
_ROUGH_THINNING = 3


@dataclass(frozen=True)
class Fit:
    """A shape at its best pose, with two scores from 0 to 1. `axis` has placeholder colours.

    `match` is the share of the reader's lines that lie on the axis's edges, and `drawn` how strongly it drew those.
    """

    axis: Axis
    match: float
    drawn: float


@cache
def template(shape: Shape) -> Axis:
    """The shape standing or lying on the table with its middle over the origin. Weird pieces start out upright."""
    kinds = [(Colour.CLEAR, size) for size in reversed(shape.sizes)]
    axis = Axis(shape.posture, tuple(builders.lying(kinds) if shape.posture is Posture.FLAT else builders.tower(kinds)))
    return replace(axis, solids=tuple(solid.moved(axis.middle * (-1, -1, 0)) for solid in axis.solids))


def coloured(axis: Axis, outermost_first: Sequence[Colour]) -> Axis:
    hues = zip(axis.solids, reversed(outermost_first), strict=True)
    return replace(axis, solids=tuple(replace(solid, colour=colour) for solid, colour in hues))


@cache
def _corners(shape: Shape) -> Floats:
    model = template(shape)
    return np.asarray(np.vstack([model.top.vertices, model.foot.vertices]) - model.middle)


def _directions(prediction: Prediction, shape: Shape) -> list[Floats]:
    """Directions to start a weird piece in: the reader's, and for a leaning one the two that look as long as it does.

    The reader averages those two when it cannot tell whether the tip is the near end or the far one.
    """
    if shape.posture is Posture.HOOKED:
        return [prediction.direction]
    tip, base = prediction.ends_px
    across = (tip - base) / (shape.sizes[0].height_mm * enc.CROP_PX_PER_MM)
    across /= max(1.0, float(np.linalg.norm(across)) / 0.97)
    depth = math.sqrt(1 - across @ across)
    found = [prediction.direction]
    for direction in (np.append(across, side * depth) @ prediction.crop.rotation for side in (1, -1)):
        if direction @ prediction.direction < 0.96 and abs(direction[2]) < _STEEPEST:
            found.append(direction)
    return found


def _starts(prediction: Prediction, shape: Shape) -> list[Floats]:
    """Sets of rotations, the best of each to be refined. Only the edges give the turn about the axis."""
    if shape.posture is Posture.UPRIGHT:
        return [_QUARTER_TURN]
    if shape.posture is Posture.FLAT:
        return [rotation_z(math.atan2(prediction.direction[1], prediction.direction[0])) @ _SWERVES]
    return [aimed(math.atan2(y, x), math.acos(z)) @ _QUARTER_TURN for x, y, z in _directions(prediction, shape)]


def _problems(prediction: Prediction, shape: Shape, hook_height_mm: float) -> list[list[Problem]]:
    heights = {Posture.HOOKED: hook_height_mm, Posture.LEANING: math.nan}
    height_mm = heights.get(shape.posture, float(template(shape).middle[2]))
    pull = _DIRECTION_PULL.get(shape.posture, 0.0)
    corners = _corners(shape)
    freedom = edges.ANY_WAY_UP if pull else edges.ON_THE_TABLE
    return [
        [Problem(prediction, corners, rotation, prediction.middle_px, height_mm, freedom, pull) for rotation in starts]
        for starts in _starts(prediction, shape)
    ]


def _posed(shape: Shape, rotation: Floats, middle: Floats) -> Axis:
    model = template(shape)
    poses = (Pose.of(rotation @ (each.base - model.middle) + middle, rotation @ each.rotation) for each in model.solids)
    solids = (Solid(each.colour, each.size, pose) for each, pose in zip(model.solids, poses, strict=True))
    return Axis(shape.posture, tuple(solids))


def fit_all(wanted: Sequence[tuple[Prediction, Shape]], height_mm: float = HOOK_HEIGHT_MM) -> list[Fit]:
    """The best pose for each shape in its prediction, with its checker's correction.

    Upright and flat axes only slide and turn on the table. Weird ones turn freely; `height_mm` is for a hooked one.
    """
    if new := [(each, shape) for each, shape in wanted if (shape, height_mm) not in each.fits]:
        for (each, shape), found in zip(new, _fitted(new, height_mm), strict=True):
            each.fits[shape, height_mm] = found
    return [_corrected(each.fits[shape, height_mm], each.correction) for each, shape in wanted]


def _corrected(fit: Fit, correction: Correction | None) -> Fit:
    return replace(fit, axis=correction.applied(fit.axis)) if correction and correction.suits(fit.axis) else fit


def _fitted(wanted: Sequence[tuple[Prediction, Shape]], height_mm: float) -> list[Fit]:
    sets = [(number, each) for number, pair in enumerate(wanted) for each in _problems(*pair, height_mm)]
    tried = Batch([problem for _, starts in sets for problem in starts], _ROUGH_THINNING)
    rough = iter(tried.matches(edges.REACHES_PX[1]).tolist())
    problems = [starts[np.argmax(list(islice(rough, len(starts))))] for _, starts in sets]
    batch = Batch(problems)
    batch.refine()
    matches, drawn = batch.matches(), batch.drawn()
    agreements = np.array([each.rotation[:, 2] @ each.prediction.direction for each in problems])
    best = {sets[index][0]: index for index in (matches + drawn + _AGREEMENT * agreements).argsort()}
    return [
        Fit(_posed(shape, batch.rotations[index], batch.middles[index]), float(matches[index]), float(drawn[index]))
        for (_, shape), (_, index) in zip(wanted, sorted(best.items()), strict=True)
    ]


def fit(prediction: Prediction, shape: Shape, height_mm: float = HOOK_HEIGHT_MM) -> Fit:
    return fit_all([(prediction, shape)], height_mm)[0]


@dataclass(frozen=True)
class FreeFit:
    """How a level axis looks if nothing is assumed of the view: which way is `up` for it, and its `scale` from 1."""

    middle_mm: Floats
    up: Floats
    scale: float
    match: float


def fit_freely(fitted: Sequence[tuple[Prediction, Axis]]) -> list[FreeFit]:
    """Frees the fits of upright or flat axes from the table and from their size. The difference is the view's error."""
    problems = []
    for prediction, axis in fitted:
        shape = Description.of(axis).shape
        rotation = axis.top.rotation @ template(shape).top.rotation.T
        pixel = prediction.crop.project(axis.middle)
        problems.append(Problem(prediction, _corners(shape), rotation, pixel, axis.middle[2], edges.ANY_WAY_AND_SIZE))
    if not problems:
        return []
    batch = Batch(problems)
    batch.refine()
    return list(map(FreeFit, batch.middles, batch.rotations[..., 2], batch.scales.tolist(), batch.matches().tolist()))
