"""Paints in what the tracer lacks: things of any shape above the table, the room beyond its edge, and worn edges."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Bitmap, Camera
from koan.solid import EDGES, Solid
from training.render.surfaces import Map, photographic
from training.scenes.props import random_colour, skin_colour

_FINER = 3


def _outline(rng: Generator, side_px: int, px_per_mm: float) -> Map:
    """From 0 to 1: a rounded bar, an oval or a polygon, no smaller than a piece."""
    mask = np.zeros((side_px, side_px), np.uint8)
    centre = rng.uniform(0, side_px, 2)
    width = rng.uniform(24, 75) * px_per_mm
    turn = rng.uniform(0, math.tau)
    along = np.array([math.cos(turn), math.sin(turn)]) * width * rng.choice([0.1, 0.5, 1, 4]) * rng.uniform(0.5, 1.2)
    if rng.random() < 0.5:
        cv2.line(mask, centre.astype(int).tolist(), (centre + along).astype(int).tolist(), 255, int(width), cv2.LINE_AA)
    else:
        turns = np.sort(rng.uniform(0, math.tau, rng.choice([7, 12, 40])))
        corners = centre + np.column_stack([np.cos(turns), np.sin(turns)]) * width * 0.7
        hull = cv2.convexHull(np.vstack([corners, corners + along]).astype(np.int32))
        cv2.fillConvexPoly(mask, hull, 255, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(mask / np.float32(255), (0, 0), rng.uniform(0.3, 1.5)), np.float32)


def _encoded(linear: Map) -> Map:
    return np.asarray(cv2.pow(linear.clip(0.002, 1), 1 / 2.2) * 255, np.float32)


def with_obstacle(rng: Generator, rgb: Bitmap, px_per_mm: float) -> tuple[Bitmap, Map]:
    """A window with skin, cloth or some other thing over the table, and how much of each pixel it hides."""
    side = len(rgb)
    mask = _outline(rng, len(rgb), px_per_mm)
    colour = skin_colour(rng) if rng.random() < 0.4 else random_colour(rng, (0, 0.7), (0.1, 0.9))
    folds = cv2.resize(rng.standard_normal((rng.integers(2, 30),) * 2, np.float32), (side, side))
    bulge = cv2.GaussianBlur(mask, (0, 0), 5 * px_per_mm) - 1
    shade = np.exp(folds * 0.4 * rng.random() ** 2 + bulge * 2 * rng.random() ** 2)
    paint = _encoded(np.asarray(shade[..., None] * colour, np.float32))
    shadow = cv2.warpAffine(bulge + 1, np.column_stack([np.eye(2), rng.normal(0, 10, 2)]), (side, side))
    under = rgb * (1 - shadow * 0.4 * rng.random() ** 2)[..., None]
    return np.asarray(under + (paint - under) * mask[..., None], np.uint8), mask


def with_room(rng: Generator, rgb: Bitmap) -> tuple[Bitmap, Map]:
    """A window in which the table ends, and how much of each pixel lies past its edge."""
    side = len(rgb)
    turn = rng.uniform(0, math.tau)
    y, x = np.indices((side, side), np.float32) - side / 2
    mask = np.asarray((x * math.cos(turn) + y * math.sin(turn) - rng.uniform(0, 0.45) * side).clip(0, 1), np.float32)
    room = photographic(rng, side) * np.float32(rng.uniform(0.1, 1.3))
    for _ in range(rng.integers(6)):
        corners = rng.uniform(0, side, 2) + rng.normal(0, rng.uniform(8, 50), (6, 2))
        cv2.fillConvexPoly(room, cv2.convexHull(corners.astype(np.int32)), random_colour(rng, (0, 0.7)).tolist())
    room = _encoded(np.asarray(cv2.GaussianBlur(room, (0, 0), rng.uniform(0.5, 2)), np.float32))
    return np.asarray(rgb + (room - rgb) * mask[..., None], np.uint8), mask


def with_dull_rims(rng: Generator, rgb: Bitmap, crop: Camera, solid: Solid) -> Bitmap:
    """The crop, with the edges that face the camera faded, as by wear, towards the table's colour or grey.

    Edges with less colour than the faces also mark a nest. A reader that meets them only there imagines nests.
    """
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
