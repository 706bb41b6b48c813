"""The lights over a table, drawn at random."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from koan.solid import UP, Floats, Solid
from training.render.plastic import log_uniform
from training.render.tracer.records import LIGHT, Records, fill


def sky_direction(turn_rad: float, slant_rad: float) -> tuple[float, float, float]:
    """The unit direction at a bearing, and this far from straight up."""
    return math.sin(slant_rad) * math.cos(turn_rad), math.sin(slant_rad) * math.sin(turn_rad), math.cos(slant_rad)


def glare_direction(rng: Generator, solids: Sequence[Solid], eye_mm: Floats) -> Floats | None:
    """Where a lamp would wash out one face of one piece, if there is such a place above the table."""
    directions = []
    for solid in solids:
        view = (solid.centre - eye_mm) / np.linalg.norm(solid.centre - eye_mm)
        normals = solid.planes[0][:4]
        mirrored = view - 2 * (normals @ view)[:, None] * normals
        directions += list(mirrored[(normals @ view < 0) & (mirrored[:, 2] > 0.4)])
    return directions[int(rng.integers(len(directions)))] if directions else None


def _random_spots(rng: Generator) -> float:
    return log_uniform(rng, 3, 40) if rng.random() < 0.25 else 0.0


def random_lights(rng: Generator, glare: Floats | None) -> Records:
    lights = np.zeros(1 + rng.choice([1, 2, 3], p=[0.55, 0.35, 0.1]), LIGHT)
    for light in lights:
        light["direction"] = sky_direction(rng.uniform(0, 2 * math.pi), rng.uniform(0.05, 1.15))
        light["radius"] = log_uniform(rng, 0.025, 0.5)
        light["colour"] = rng.uniform(0.2, 1) * np.exp(rng.normal(0, 0.12) * np.array([1, 0, -1.3]))
    if glare is not None:
        fill(lights[1], direction=glare, radius=rng.uniform(0.1, 0.35))
    fill(lights[0], direction=UP, radius=1.3)
    lights["colour"][0] *= log_uniform(rng, 0.2, 2)
    lights["spots"][0] = _random_spots(rng)
    lights["colour"] /= lights["colour"].sum(0)
    return lights


def bare_lamp(rng: Generator) -> Records:
    lights = np.zeros(2, LIGHT)
    lights["direction"] = UP, sky_direction(rng.uniform(0, 2 * math.pi), rng.uniform(0.35, 1.1))
    lights["radius"] = 1.3, log_uniform(rng, 0.008, 0.08)
    lights["colour"] = np.full(3, rng.uniform(0.05, 0.6)), np.exp(rng.normal(0, 0.08) * np.array([1, 0, -1.3]))
    lights["colour"] /= lights["colour"].sum(0)
    return lights


def flash(rng: Generator, eye_mm: Floats) -> Records:
    lights = bare_lamp(rng)
    way = eye_mm / np.linalg.norm(eye_mm) + UP * 0.06 + rng.normal(0, 0.04, 3)
    lights["spots"][0] = _random_spots(rng)
    fill(lights[1], direction=way / np.linalg.norm(way), radius=rng.uniform(0.05, 0.3))
    return lights
