"""Paints in what the tracer lacks: things of any shape above the table, and the room beyond its edge."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from training.render.surfaces import Map, photographic
from training.scenes.props import random_colour, skin_colour

#: An overlay has the linear RGB that it adds, then the share of the light that it takes away, and what it hides.
DIMMING, MASK = 3, 4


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


def _overlay(paint: Map, mask: Map, shadow: Map | float = 0.0) -> Map:
    dimming = 1 - (1 - mask) * (1 - shadow)
    return np.asarray([*(paint.transpose(2, 0, 1) * mask), dimming, mask], np.float32)


def _obstacle(rng: Generator, side: int, px_per_mm: float) -> Map:
    """Skin, cloth or some other thing over the table."""
    mask = _outline(rng, side, px_per_mm)
    colour = skin_colour(rng) if rng.random() < 0.4 else random_colour(rng, (0, 0.7), (0.1, 0.9))
    folds = cv2.resize(rng.standard_normal((rng.integers(3, 60),) * 2, np.float32), (side, side))
    bulge = cv2.GaussianBlur(mask, (0, 0), 5 * px_per_mm) - 1
    shade = np.exp(folds * 0.4 * rng.random() ** 2 + bulge * 2 * rng.random() ** 2)
    shadow = cv2.warpAffine(bulge + 1, np.column_stack([np.eye(2), rng.normal(0, 10, 2)]), (side, side))
    paint = np.asarray(shade[..., None] * colour, np.float32)
    return _overlay(paint, mask, np.asarray(shadow * 0.65 * rng.random() ** 2, np.float32))


def _room(rng: Generator, side: int) -> Map:
    """What lies past the edge of the table."""
    turn = rng.uniform(0, math.tau)
    y, x = np.indices((side, side), np.float32) - side / 2
    mask = np.asarray((x * math.cos(turn) + y * math.sin(turn) - rng.uniform(0.1, 0.4) * side).clip(0, 1), np.float32)
    room = photographic(rng, side) * np.float32(rng.uniform(0.1, 1.3))
    for _ in range(rng.integers(20)):
        corners = rng.uniform(0, side, 2) + rng.normal(0, rng.uniform(8, 50), (6, 2))
        cv2.fillConvexPoly(room, cv2.convexHull(corners.astype(np.int32)), random_colour(rng, (0, 0.7)).tolist())
    return _overlay(np.asarray(cv2.GaussianBlur(room, (0, 0), rng.uniform(0.4, 2)), np.float32), mask)


def random_overlays(rng: Generator, side_px: int, px_per_mm: float) -> Map:
    """(2, 5, side, side): an overlay of a few obstacles, and one of the room."""
    obstacles = _obstacle(rng, side_px, px_per_mm)
    for _ in range(rng.integers(1, 4)):
        over = _obstacle(rng, side_px, px_per_mm)
        obstacles = np.asarray(obstacles * (1 - over[MASK]) + over, np.float32)
    return np.stack([obstacles.clip(0, 1), _room(rng, side_px)])
