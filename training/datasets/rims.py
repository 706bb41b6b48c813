"""Dulls the edges of a piece in a crop, as rounding and wear do.

Edges with less colour than the faces are also what a nest shows. A reader that meets them only there imagines nests.
"""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Bitmap, Camera
from koan.solid import EDGES, Solid

_FINER = 3


def with_dull_rims(rng: Generator, rgb: Bitmap, crop: Camera, solid: Solid) -> Bitmap:
    """The crop, with the edges that face the camera faded towards the table's colour or towards grey."""
    normals, offsets = solid.planes
    on_plane = np.abs(solid.vertices @ normals.T - offsets) < 1e-3
    in_view = (on_plane[EDGES].all(1) & (normals @ crop.eye_mm > offsets)).any(1)
    corners = ((crop.project(solid.vertices) + 0.5) * _FINER - 0.5).round().astype(np.int32)
    rims, body = np.zeros((2, len(rgb) * _FINER, len(rgb) * _FINER), np.uint8)
    cv2.polylines(rims, list(corners[EDGES[in_view]]), False, 255, int(rng.integers(_FINER, 4 * _FINER)))
    cv2.fillConvexPoly(body, cv2.convexHull(corners), 255)
    share = cv2.GaussianBlur(cv2.resize(rims & body, rgb.shape[:2], interpolation=cv2.INTER_AREA), (0, 0), 0.7)
    mottle = cv2.resize(rng.uniform(rng.uniform(0.2, 1), 1, (40, 40)).astype(np.float32), rgb.shape[:2])
    weight = share * mottle * np.float32(rng.uniform(0.15, 0.65) / 255)
    table = np.median(rgb[::8, ::8], axis=(0, 1))
    shade = (table + rng.random() ** 2 * (table.mean() - table)) * rng.uniform(0.4, 1.05)
    return np.asarray((rgb + weight[..., None] * (shade.astype(np.float32) - rgb)).clip(0, 255), np.uint8)
