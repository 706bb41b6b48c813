"""Paints over a window what the tracer lacks: things of any shape above the table, and the room beyond its edge."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Bitmap
from training.render.surfaces import Map, photographic
from training.scenes.props import random_colour, skin_colour


def _outline(rng: Generator, side_px: int, px_per_mm: float) -> Map:
    """From 0 to 1: a rounded bar, an oval or a polygon, no smaller than a piece."""
    mask, centre = np.zeros((side_px, side_px), np.uint8), rng.uniform(0, side_px, 2)
    width, turn = rng.uniform(24, 75) * px_per_mm, rng.uniform(0, math.tau)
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
    side, mask = len(rgb), _outline(rng, len(rgb), px_per_mm)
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
    side, turn = len(rgb), rng.uniform(0, math.tau)
    y, x = np.indices((side, side), np.float32) - side / 2
    mask = np.asarray((x * math.cos(turn) + y * math.sin(turn) - rng.uniform(0, 0.45) * side).clip(0, 1), np.float32)
    room = photographic(rng, side) * np.float32(rng.uniform(0.1, 1.3))
    for _ in range(rng.integers(6)):
        corners = rng.uniform(0, side, 2) + rng.normal(0, rng.uniform(8, 50), (6, 2))
        cv2.fillConvexPoly(room, cv2.convexHull(corners.astype(np.int32)), random_colour(rng, (0, 0.7)).tolist())
    room = _encoded(np.asarray(cv2.GaussianBlur(room, (0, 0), rng.uniform(0.5, 2)), np.float32))
    return np.asarray(rgb + (room - rgb) * mask[..., None], np.uint8), mask
