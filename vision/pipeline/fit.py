"""Finds the pose at which an axis of a given shape lies on the edges that the reader drew."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import cv2
import numpy as np

from calibration.camera import Bools
from koan.posing import builders
from koan.solid import EDGES, UP, Floats, Pose, aimed, rotation_by, rotation_z
from koan.words import Colour
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture
from vision.pipeline.classify import Prediction
from vision.pipeline.decode import Shape

#: Until its support is known, a hooked piece's middle is taken to be this high.
HOOK_HEIGHT_MM = 38.0
# For each of the reader's line maps, its four edges as indices into the top's vertices followed by the foot's.
_SEGMENTS = np.array([EDGES[:4], EDGES[:4] + 5, EDGES[4:]])
# How far from an edge, in crop pixels, a drawn point still pulls on it. It narrows as the fit goes on.
_REACHES_PX = (5.0, 3.5, 3.0, 2.5, 2.5)
_FAINTEST = 0.1
_MOST_POINTS = 300
# Edges say little about how far a slanted piece leans towards the camera, so its starting direction holds it.
_DIRECTION_PULL = {Posture.HOOKED: 8.0, Posture.LEANING: 1.5}
# What agreeing with the reader's direction is worth beside the two scores, and how steeply a leaning piece can point.
_AGREEMENT, _LEANING_RISE = 0.03, (-0.92, 0.92)
_LEVER_PX = 15 * enc.CROP_PX_PER_MM
_ALONG_EDGE = np.linspace(0.1, 0.9, 6)[:, None]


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
def _chessboard(shape: tuple[int, ...]) -> Bools:
    return np.asarray(np.indices(shape).sum(0).ravel() % 2 == 0)


class _Problem:
    """A template's corners, about its middle, and the drawn points that its edges should pass through."""

    def __init__(self, prediction: Prediction, shape: Shape, height_mm: float) -> None:
        self.template = template(shape)
        self.crop = prediction.crop
        self.posture = shape.posture
        self.corners = np.vstack([self.template.top.vertices, self.template.foot.vertices]) - self.template.middle
        self.height_mm = height_mm if shape.posture is Posture.HOOKED else float(self.template.middle[2])
        strengths = prediction.lines.ravel()
        # Lines are two or three cells wide, so the cells of one colour of a chessboard are enough.
        chosen = np.flatnonzero((strengths > _FAINTEST) & _chessboard(prediction.lines.shape))
        chosen = chosen[np.argsort(-strengths[chosen])[:_MOST_POINTS]]
        self.line, rows, columns = np.unravel_index(chosen, prediction.lines.shape)
        self.points = (np.column_stack([columns, rows]) + 0.5) * enc.LINE_STRIDE - 0.5
        self.weights = strengths[chosen] ** 2 / max(float((strengths[chosen] ** 2).sum()), 1e-9)

    def middle(self, rotation: Floats, pixel: Floats) -> Floats:
        """Where the middle is, if the crop shows it at `pixel`. A leaning piece has its lowest corner on the table."""
        leans = self.posture is Posture.LEANING
        return self.crop.at_height(pixel, -float((self.corners @ rotation[2]).min()) if leans else self.height_mm)

    def pixels(self, rotation: Floats, pixel: Floats) -> Floats:
        return self.crop.project(self.corners @ rotation.T + self.middle(rotation, pixel))

    def nearest(self, pixels: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """For each drawn point: the squared distance to its nearest edge, whose corners, share and normal follow."""
        starts = pixels.T[:, _SEGMENTS[..., 0]]
        dx, dy = (pixels.T[:, _SEGMENTS[..., 1]] - starts).take(self.line, 1)
        x, y = self.points.T[..., None] - starts.take(self.line, 1)
        lengths = dx * dx + dy * dy + 1e-6
        shares = np.minimum(np.maximum((x * dx + y * dy) / lengths, 0), 1)
        squared = (x - shares * dx) ** 2 + (y - shares * dy) ** 2
        best = np.arange(len(squared)), squared.argmin(1)
        normals = np.column_stack([-dy[best], dx[best]]) / np.sqrt(lengths[best])[:, None]
        return squared[best], _SEGMENTS[self.line, best[1]], shares[best], normals

    def match(self, rotation: Floats, pixel: Floats, reach_px: float) -> float:
        return float(self.weights @ np.exp(-self.nearest(self.pixels(rotation, pixel))[0] / (2 * reach_px**2)))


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
        if direction @ prediction.direction < 0.96 and _LEANING_RISE[0] < direction[2] < _LEANING_RISE[1]:
            found.append(direction)
    return found


def _starts(prediction: Prediction, shape: Shape) -> list[list[Floats]]:
    """Sets of rotations, the best of each to be refined. Only the edges give the turn about the axis."""
    quarter = np.arange(5) * math.pi / 10
    if shape.posture is Posture.UPRIGHT:
        return [[rotation_z(angle) for angle in quarter]]
    if shape.posture is Posture.FLAT:
        heading = math.atan2(prediction.direction[1], prediction.direction[0])
        return [[rotation_z(heading + angle) for angle in (-0.25, 0, 0.25)]]
    return [
        [aimed(math.atan2(y, x), math.acos(z), roll) for roll in quarter] for x, y, z in _directions(prediction, shape)
    ]


def _refined(problem: _Problem, rotation: Floats, pixel: Floats, is_free: bool = False) -> tuple[Floats, Floats]:
    """Gauss-Newton steps that bring each drawn point to its nearest edge.

    A free fit turns every way, whatever the posture, and also scales the problem's corners.
    """
    pull, aim = _DIRECTION_PULL.get(problem.posture, 0.0), rotation[:, 2]
    # Turns are measured in the pixels that they move a corner by, so that one damping suits all the unknowns.
    hinges = (np.eye(3) if pull or is_free else UP[None]) / _LEVER_PX
    spins = np.cross(hinges[:, None], np.eye(3))
    motions = np.concatenate([spins, np.eye(3)[None] / _LEVER_PX]) if is_free else spins
    to_crop = problem.crop.rotation[:2].T * enc.CROP_PX_PER_MM
    for reach_px in _REACHES_PX:
        pixels = problem.pixels(rotation, pixel)
        squared, ends, shares, normals = problem.nearest(pixels)
        first, second = ends.T.astype(int)
        corners = problem.corners @ rotation.T
        on_edges = corners[first] + (corners[second] - corners[first]) * shares[:, None]
        jacobian = np.vstack([normals.T, (on_edges @ (motions @ to_crop) * normals).sum(2)])
        weighted = jacobian * (problem.weights * np.exp(-squared / (2 * reach_px**2)))
        hessian = weighted @ jacobian.T + 0.005 * np.eye(len(jacobian))
        gradient = weighted @ ((problem.points - pixels[first]) * normals).sum(1)
        swings = rotation[:, 2] @ motions
        hessian[2:, 2:] += pull * swings @ swings.T
        gradient[2:] += pull * swings @ (aim - rotation[:, 2])
        step = np.linalg.solve(hessian, gradient)
        pixel, rotation = pixel + step[:2], rotation_by(step[2 : 2 + len(hinges)] @ hinges) @ rotation
        if is_free:
            problem.corners = problem.corners * math.exp(step[-1] / _LEVER_PX)
    return rotation, pixel


def _drawn(lines: Floats, pixels: Floats) -> float:
    cells = (pixels + 0.5) / enc.LINE_STRIDE - 0.5
    starts, ends = cells[_SEGMENTS[..., 0], None], cells[_SEGMENTS[..., 1], None]
    places = (starts + (ends - starts) * _ALONG_EDGE).astype(np.float32)
    strengths = (
        cv2.remap(line, at[..., 0], at[..., 1], cv2.INTER_LINEAR) for line, at in zip(lines, places, strict=True)
    )
    return float(np.mean(list(strengths)))


def fit(prediction: Prediction, shape: Shape, height_mm: float = HOOK_HEIGHT_MM, start: Floats | None = None) -> Fit:
    """The best pose for a shape, searched for from the rotation `start` if one is given.

    Upright and flat axes only slide and turn on the table. Weird ones turn freely; `height_mm` is for a hooked one.
    """
    problem = _Problem(prediction, shape, height_mm)
    start_px = prediction.middle_px
    outcomes = []
    rough = partial(problem.match, pixel=start_px, reach_px=_REACHES_PX[1])
    for first in [max(starts, key=rough) for starts in _starts(prediction, shape)] if start is None else [start]:
        rotation, pixel = _refined(problem, first, start_px)
        drawn = _drawn(prediction.lines, problem.pixels(rotation, pixel))
        scores = problem.match(rotation, pixel, _REACHES_PX[-1]), drawn
        outcomes.append((sum(scores) + _AGREEMENT * float(first[:, 2] @ prediction.direction), rotation, pixel, scores))
    _, rotation, pixel, scores = max(outcomes, key=lambda outcome: outcome[0])

    model, middle = problem.template, problem.middle(rotation, pixel)
    solids = (
        replace(solid, pose=Pose.of(rotation @ (solid.base - model.middle) + middle, rotation @ solid.rotation))
        for solid in model.solids
    )
    return Fit(Axis(shape.posture, tuple(solids)), *scores)


@dataclass(frozen=True)
class FreeFit:
    """How a level axis looks if nothing is assumed of the view: which way is `up` for it, and its `scale` from 1."""

    middle_mm: Floats
    up: Floats
    scale: float
    match: float


def fit_freely(prediction: Prediction, shape: Shape, fitted: Fit) -> FreeFit:
    """Frees the fit of an upright or flat axis from the table and from its size. The difference is the view's error."""
    problem = _Problem(prediction, shape, 0.0)
    rotation = fitted.axis.top.rotation @ problem.template.top.rotation.T
    nominal, pixel = problem.corners, prediction.crop.project(fitted.axis.middle)
    rotation, pixel = _refined(problem, rotation, pixel, is_free=True)
    scale = float(np.linalg.norm(problem.corners) / np.linalg.norm(nominal))
    match = problem.match(rotation, pixel, _REACHES_PX[-1])
    return FreeFit(problem.middle(rotation, pixel), rotation[:, 2], scale, match)
