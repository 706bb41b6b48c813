"""Moves many shapes at once until their edges lie on the lines that the reader drew.

A table needs over a hundred fits of a few hundred points each, which is far quicker as one set of arrays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from koan.solid import EDGES, Floats
from vision.networks import encoding as enc
from vision.pipeline.classify import Prediction

# For each of the reader's line maps, its four edges as indices into the top's vertices followed by the foot's.
_SEGMENTS = np.array([EDGES[:4], EDGES[:4] + 5, EDGES[4:]])
_FIRST, _SECOND = _SEGMENTS.reshape(-1, 2).T
#: How far from an edge, in crop pixels, a drawn point still pulls on it. It narrows as the fit goes on.
REACHES_PX = (5.0, 3.5, 3.0, 2.5, 2.5)
# Turns and growth are measured in the pixels that they move a corner by, so that one damping suits all the unknowns.
_LEVER_PX = 15 * enc.CROP_PX_PER_MM
_DAMPING = 0.005
# A point beyond a corner is equally far from both of its edges. Distance past an edge's end counts this much more, or
# rounding would choose between them, and one picture would be read differently on different processors.
_PAST_END = 1.01
# What each unknown but the two shifts does to a point: a turn about x, y and z, and growth.
_SPINS = np.cross(np.eye(3)[:, None], np.eye(3))
_MOTIONS = np.concatenate([_SPINS, np.eye(3)[None]]) / _LEVER_PX
_ALONG_EDGE = np.linspace(0.1, 0.9, 6)[:, None]
_CENTRE_PX = (enc.CROP_PX - 1) / 2

#: Which of those a shape may use.
ON_THE_TABLE, ANY_WAY_UP, ANY_WAY_AND_SIZE = (0, 0, 1, 0), (1, 1, 1, 0), (1, 1, 1, 1)


class Problem(NamedTuple):
    """A shape to fit, with its (10, 3) `corners` about its middle, and the `rotation` and `pixel` to start from.

    The middle stays at `height_mm`, or if that is NaN, the lowest corner stays on the table. `pull` holds the axis to
    its starting direction.
    """

    prediction: Prediction
    corners: Floats
    rotation: Floats
    pixel: Floats
    height_mm: float
    freedom: tuple[int, ...]
    pull: float = 0.0


class Batch:
    """Some problems, with the present `rotations`, `pixels`, `middles` and `scales` of their shapes.

    Only one drawn point in `thinning` is used.
    """

    def __init__(self, problems: Sequence[Problem], thinning: int = 1) -> None:
        predictions, *columns = zip(*problems, strict=True)
        self._corners, self.rotations, self.pixels, self._heights, freedoms, self._pulls = (
            np.array(column, float) for column in columns
        )
        self.scales = np.ones(len(problems))
        self._predictions: Sequence[Prediction] = predictions
        self._motions = _MOTIONS * freedoms[..., None, None]
        self._eyes = np.array([each.crop.eye_mm for each in predictions])
        self._views = np.array([each.crop.rotation for each in predictions])
        self._focals = np.array([each.crop.focal_px for each in predictions])
        points = [each.line_points[:, ::thinning] for each in predictions]
        self._owners = np.repeat(np.arange(len(problems)), [each.shape[1] for each in points])
        lines, self._x, self._y, self._weights = np.concatenate(points, 1)
        self._lines = self._owners * len(_SEGMENTS) + lines.astype(int)
        self._counts = np.bincount(self._lines, minlength=len(problems) * len(_SEGMENTS))
        self._place()

    def _place(self) -> None:
        """Works out where the present poses put the corners, and the `middles`."""
        self._offsets = self._corners @ self.rotations.swapaxes(1, 2) * self.scales[:, None, None]
        heights = np.where(np.isnan(self._heights), -self._offsets[..., 2].min(1), self._heights)
        rays = (np.column_stack([self.pixels - _CENTRE_PX, self._focals])[:, None] @ self._views)[:, 0]
        falls = np.minimum(rays[:, 2], -0.05 * self._focals)
        reaches = rays * ((heights - self._eyes[:, 2]) / falls)[:, None]
        self.middles: Floats = self._eyes + reaches
        local = (self._offsets + reaches[:, None]) @ self._views.swapaxes(1, 2)
        self._corners_px = local[..., :2] * (self._focals[:, None, None] / local[..., 2:]) + _CENTRE_PX

    def _misses(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The (n, 12, 2) normals of the edges, and three (4, points) arrays on each point and its line's edges.

        They are the squared distance, the distance along the normal, and the share of the way along the edge.
        """
        starts = self._corners_px.take(_FIRST, 1)
        spans = self._corners_px.take(_SECOND, 1) - starts
        lengths = np.sqrt(spans[..., :1] ** 2 + spans[..., 1:] ** 2 + 1e-6)
        ways = spans / lengths
        edges = np.concatenate([starts, ways, lengths], 2, dtype=np.float32).reshape(-1, 4, 5).T
        x, y, dx, dy, length = np.repeat(edges, self._counts, 2)
        x, y = self._x - x, self._y - y
        along, across = x * dx + y * dy, y * dx - x * dy
        within = np.minimum(np.maximum(along, 0), length)
        return ways[..., ::-1] * (-1, 1), across**2 + _PAST_END * (along - within) ** 2, across, within / length

    def _closeness(self, squared: Floats, reach_px: float) -> Floats:
        return np.asarray(self._weights * np.exp(np.maximum(squared * (-0.5 / reach_px**2), -30)))

    def matches(self, reach_px: float = REACHES_PX[-1]) -> Floats:
        """The share of the reader's lines that lie on each shape's edges."""
        closeness = self._closeness(self._misses()[1].min(0), reach_px)
        return np.asarray(np.bincount(self._owners, closeness, len(self.scales)), float)

    def drawn(self) -> Floats:
        """How strongly the reader drew each shape's edges, from 0 to 1."""
        cells = (self._corners_px + 0.5) / enc.LINE_STRIDE - 0.5
        starts, ends = cells[:, _SEGMENTS[..., 0], None], cells[:, _SEGMENTS[..., 1], None]
        places = (starts + (ends - starts) * _ALONG_EDGE).astype(np.float32)
        return np.array([each.strength_at(at) for each, at in zip(self._predictions, places, strict=True)])

    def refine(self) -> None:
        """Takes Gauss-Newton steps that bring each drawn point to its nearest edge."""
        aims = self.rotations[..., 2].copy()
        for reach_px in REACHES_PX:
            hessians, gradients = self._normal_equations(reach_px)
            swings = (self.rotations[:, None, None, :, 2] @ self._motions)[:, :, 0]
            pulled = swings * self._pulls[:, None, None]
            hessians[:, 2:, 2:] += pulled @ swings.swapaxes(1, 2)
            gradients[:, 2:] += pulled @ (aims - self.rotations[..., 2])[..., None]
            steps = np.linalg.solve(hessians + _DAMPING * np.eye(6), gradients)[..., 0]
            self.pixels = self.pixels + steps[:, :2]
            self.rotations = _rotations(steps[:, 2:5] / _LEVER_PX) @ self.rotations
            self.scales = self.scales * np.exp(steps[:, 5] / _LEVER_PX)
            self._place()

    def _normal_equations(self, reach_px: float) -> tuple[Floats, Floats]:
        """(n, 6, 6) and (n, 6, 1). A point's row is a blend of those of its edge's ends, so sums by edge suffice."""
        normals, squared, across, shares = self._misses()
        nearest = _least_of_four(squared)
        chosen = nearest * len(nearest) + np.arange(len(nearest))
        weights = self._closeness(squared.take(chosen), reach_px)
        miss = across.take(chosen)
        far = shares.take(chosen)
        near = 1 - far
        edges = self._lines * 4 + nearest
        terms = (near * near, near * far, far * far, near * miss, far * miss)
        sums = (np.bincount(edges, weights * term, normals.size // 2).reshape(len(normals), -1, 1) for term in terms)
        near_near, near_far, far_far, near_miss, far_miss = sums
        to_crop = self._views[:, None, :2].swapaxes(2, 3) * enc.CROP_PX_PER_MM
        moves = (self._offsets[:, None] @ (self._motions @ to_crop)).swapaxes(1, 2)
        normal_x, normal_y = normals[..., :1], normals[..., 1:]
        first, second = (
            np.concatenate([normals, moves[..., 0][:, ends] * normal_x + moves[..., 1][:, ends] * normal_y], 2)
            for ends in (_FIRST, _SECOND)
        )
        rows = np.concatenate([first, second], 1).swapaxes(1, 2)
        weighted = np.concatenate([first * near_near + second * near_far, first * near_far + second * far_far], 1)
        return rows @ weighted, rows @ np.concatenate([near_miss, far_miss], 1)


def _rotations(turns_rad: Floats) -> Floats:
    """(n, 3, 3): `koan.solid.rotation_by` for each of (n, 3) vectors. SciPy's takes several times as long."""
    angles = np.hypot.reduce(turns_rad, 1)[:, None, None] + 1e-12
    spins = (turns_rad @ _SPINS.reshape(3, 9)).reshape(-1, 3, 3).swapaxes(1, 2) / angles
    return np.asarray(np.eye(3) + np.sin(angles) * spins + (1 - np.cos(angles)) * spins @ spins)


def _least_of_four(values: Floats) -> NDArray[np.intp]:
    """`argmin` over the first of two axes, several times faster."""
    a, b, c, d = values
    return np.asarray(np.where(np.minimum(c, d) < np.minimum(a, b), 2 + (d < c), b < a))
