"""Outlines on the table or in a picture."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Bools
from koan.solid import Floats


def within_any(polygons: Iterable[ArrayLike], points: Floats) -> Bools:
    """Which points (..., 2) lie within any of some polygons."""
    return np.asarray(np.any([np.zeros(points.shape[:-1], bool), *(contains(each, points) for each in polygons)], 0))


def contains(polygon: ArrayLike, points: Floats) -> Bools:
    """Which points (..., 2) lie within a polygon (n, 2). A third coordinate is passed over."""
    corners = np.asarray(polygon, float)[:, :2]
    x = points[..., 0]
    y = points[..., 1]
    inside = np.zeros(points.shape[:-1], bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def box_outline(low: ArrayLike, high: ArrayLike) -> Floats:
    """A box's corners and the middles of its sides (8, 2), since a lens bends the sides on their way to the table."""
    shares = np.array([(0, 0), (0.5, 0), (1, 0), (1, 0.5), (1, 1), (0.5, 1), (0, 1), (0, 0.5)])
    return np.asarray(np.add(low, np.subtract(high, low) * shares), float)
