"""Finds the pose at which an axis of a given shape lies on the edges that the reader drew."""

import math
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from koan import builders
from koan.solid import EDGES, UP, Floats, Pose, aimed, rotation_z
from koan.words import Colour
from models import encoding as enc
from models.axis import Axis, Posture
from vision.beliefs import Shape
from vision.sightings import Sighting

#: Until its support is known, a hooked piece's middle is taken to be this high.
HOOK_HEIGHT_MM = 38.0
# For each of the reader's line maps, its four edges as indices into the top's vertices followed by the foot's.
_SEGMENTS = np.array([EDGES[:4], EDGES[:4] + 5, EDGES[4:]])
# How far from an edge, in crop pixels, a drawn point still pulls on it. It narrows as the fit goes on.
_REACHES_PX = (5.0, 4.0, 3.0, 3.0, 2.5, 2.5, 2.5)
_FAINTEST, _MOST_POINTS = 0.08, 600
# Edges alone cannot tell a slanted piece from its mirror image in depth, so the reader's direction holds it.
_DIRECTION_PULL = 12.0


@dataclass(frozen=True)
class Fit:
    """`axis` has placeholder colours. `match` is the share of the reader's lines that lie on its edges, 0 to 1."""

    axis: Axis
    match: float


@cache
def _template(shape: Shape) -> Axis:
    """The shape standing or lying on the table with its middle over the origin. Weird pieces start out upright."""
    kinds = [(Colour.CLEAR, size) for size in reversed(shape.sizes)]
    axis = Axis(shape.posture, tuple(builders.lying(kinds) if shape.posture is Posture.FLAT else builders.tower(kinds)))
    return replace(axis, solids=tuple(solid.moved(axis.middle * (-1, -1, 0)) for solid in axis.solids))


class _Problem:
    """A template's corners, about its middle, and the drawn points that its edges should pass through."""

    def __init__(self, sighting: Sighting, shape: Shape, height_mm: float) -> None:
        self.template, self.crop, self.posture = _template(shape), sighting.crop, shape.posture
        self.corners = np.vstack([self.template.top.vertices, self.template.foot.vertices]) - self.template.middle
        self.height_mm = height_mm if shape.posture is Posture.HOOKED else float(self.template.middle[2])
        strengths = sighting.lines.ravel()
        chosen = np.flatnonzero(strengths > _FAINTEST)
        chosen = chosen[np.argsort(-strengths[chosen])[:_MOST_POINTS]]
        self.line, rows, columns = np.unravel_index(chosen, sighting.lines.shape)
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
        starts = pixels[_SEGMENTS[..., 0]]
        ways = (pixels[_SEGMENTS[..., 1]] - starts)[self.line]
        offsets = self.points[:, None] - starts[self.line]
        x, y, dx, dy = offsets[..., 0], offsets[..., 1], ways[..., 0], ways[..., 1]
        lengths = dx * dx + dy * dy + 1e-6
        shares = np.clip((x * dx + y * dy) / lengths, 0, 1)
        squared = (x - shares * dx) ** 2 + (y - shares * dy) ** 2
        best = np.arange(len(squared)), squared.argmin(1)
        normals = np.column_stack([-dy[best], dx[best]]) / np.sqrt(lengths[best])[:, None]
        return squared[best], _SEGMENTS[self.line, best[1]], shares[best], normals

    def match(self, rotation: Floats, pixel: Floats, reach_px: float) -> float:
        return float(self.weights @ np.exp(-self.nearest(self.pixels(rotation, pixel))[0] / (2 * reach_px**2)))


def _turn(vector: Floats) -> Floats:
    return np.asarray(cv2.Rodrigues(vector)[0], float)


def _starts(sighting: Sighting, shape: Shape) -> list[Floats]:
    """Rotations to try. The reader gives the axis's direction, but only the edges give the turn about it."""
    quarter = np.arange(7) * math.pi / 14
    if shape.posture is Posture.UPRIGHT:
        return [rotation_z(angle) for angle in quarter]
    x, y, z = sighting.direction
    heading = math.atan2(y, x)
    if shape.posture is Posture.FLAT:
        return [rotation_z(heading + angle) for angle in (-0.25, 0, 0.25)]
    return [aimed(heading, math.acos(z), angle) for angle in quarter]


def fit(sighting: Sighting, shape: Shape, height_mm: float = HOOK_HEIGHT_MM) -> Fit:
    """The best pose for a shape, by Gauss-Newton steps that bring each drawn point to its nearest edge.

    Upright and flat axes only slide and turn on the table. Weird ones turn freely; `height_mm` is for a hooked one.
    """
    problem, pixel = _Problem(sighting, shape, height_mm), sighting.middle_px
    rotation = max(_starts(sighting, shape), key=lambda start: problem.match(start, pixel, _REACHES_PX[1]))
    hinges = UP[None] if shape.posture in (Posture.UPRIGHT, Posture.FLAT) else np.eye(3)
    # Turns are measured in the pixels that they move a corner by, so that one damping suits all the unknowns.
    hinges = hinges / (15 * enc.CROP_PX_PER_MM)
    nudges = [_turn(hinge) for hinge in hinges]
    for reach_px in _REACHES_PX:
        pixels = problem.pixels(rotation, pixel)
        slides = np.broadcast_to(np.eye(2)[:, None], (2, *pixels.shape))
        motions = np.concatenate([slides, [problem.pixels(nudge @ rotation, pixel) - pixels for nudge in nudges]])
        squared, ends, shares, normals = problem.nearest(pixels)
        first, second = ends.T.astype(int)
        along = shares[:, None]
        misses = ((problem.points - pixels[first]) * normals).sum(1)
        jacobian = ((motions[:, first] * (1 - along) + motions[:, second] * along) * normals).sum(2)
        weighted = jacobian * (problem.weights * np.exp(-squared / (2 * reach_px**2)))
        hessian, gradient = weighted @ jacobian.T + 0.005 * np.eye(len(motions)), weighted @ misses
        if len(hinges) > 1:
            swings = np.cross(hinges, rotation[:, 2])
            hessian[2:, 2:] += _DIRECTION_PULL * swings @ swings.T
            gradient[2:] += _DIRECTION_PULL * swings @ (sighting.direction - rotation[:, 2])
        step = np.linalg.solve(hessian, gradient)
        pixel, rotation = pixel + step[:2], _turn(step[2:] @ hinges) @ rotation

    template, middle = problem.template, problem.middle(rotation, pixel)
    solids = (
        replace(solid, pose=Pose.of(rotation @ (solid.base - template.middle) + middle, rotation @ solid.rotation))
        for solid in template.solids
    )
    return Fit(Axis(shape.posture, tuple(solids)), problem.match(rotation, pixel, _REACHES_PX[-1]))
