"""Koans as people pile them up: capped, bridged, cocked and leant together, each settled by the physics engine."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from koan.geometry import are_near, derive, is_grounded, orientation
from koan.geometry.distances import slide_mm
from koan.posing import builders
from koan.posing.builders import PieceKind
from koan.solid import UP, Solid, aimed
from koan.words import Colour, Orientation, Size
from training.scenes.physics import settle
from training.scenes.structures import solids_of
from vision.networks.axis import Axis, axes_of

_TRIES = 6
_LOOSEST_MM = 10.0
_CREEP_MM = 0.3
_LEAST_FRICTION, _MOST_FRICTION = 0.4, 0.9


def _kind(rng: Generator) -> PieceKind:
    return Colour.CLEAR, list(Size)[rng.integers(3)]


def _footing(rng: Generator, count: int) -> list[Solid]:
    """Pieces that stand or lie side by side."""
    solids: list[Solid] = []
    for _ in range(count):
        build = builders.flat if rng.random() < 0.6 else builders.upright
        piece = build(_kind(rng), (0, 0), rng.uniform(0, math.tau))
        piece = piece.moved(piece.centre * (-1, -1, 0))
        solids += builders.beside([piece], solids, rng.uniform(0, math.tau), rng.uniform(0.1, 7)) if solids else [piece]
    return solids


def _held_over(rng: Generator, solids: list[Solid]) -> Solid:
    """A piece just above the others: upright like a cap, lying, or at any slant."""
    kind = _kind(rng)
    tilt = rng.choice([abs(rng.normal(0, 0.3)), builders.flat_tilt_rad(kind[1]), rng.uniform(0, 2.4)])
    piece = builders.on_table(kind, aimed(rng.uniform(0, math.tau), tilt, rng.uniform(0, math.tau) * rng.integers(2)))
    beneath = solids if rng.random() < 0.5 else [solids[rng.integers(len(solids))]]
    spot = np.mean([each.centre for each in beneath], axis=0) + rng.normal(0, rng.choice([3, 7]), 3)
    piece = piece.moved((spot - piece.centre) * (1, 1, 0))
    return piece.moved(UP * max(0.0, slide_mm(piece, UP, solids, 0.1)))


def _tipped_together(rng: Generator, count: int) -> list[Solid]:
    """Pieces on their rims in a ring, about to fall on one another."""
    solids: list[Solid] = []
    for index in range(count):
        bearing = math.tau * index / count + rng.normal(0, 0.15)
        piece = builders.on_table(_kind(rng), aimed(bearing + math.pi, rng.uniform(0.75, 1.1)))
        piece = piece.moved(piece.tip * (-0.8, -0.8, 0))
        solids += builders.beside([piece], solids, bearing, 0.1) if solids else [piece]
    return solids


def _is_propped(solid: Solid) -> bool:
    return orientation(solid) is Orientation.WEIRD or not is_grounded(solid)


def _is_heap(solids: list[Solid]) -> bool:
    is_near = (any(are_near(a, b, _LOOSEST_MM) for b in solids if b is not a) for a in solids)
    return any(map(_is_propped, solids)) and all(is_near)


def _attempt(rng: Generator, count: int) -> list[Solid] | None:
    friction = rng.uniform(_LEAST_FRICTION, _MOST_FRICTION)
    if count < 4 and rng.random() < 0.3:
        together = settle(_tipped_together(rng, count), _MOST_FRICTION)
        return together if together and _is_heap(together) else None
    solids = _footing(rng, int(rng.integers(1, count)) if count < 4 else int(rng.integers(2, 4)))
    while len(solids) < count:
        tries = (settle([*solids, _held_over(rng, solids)], friction) for _ in range(_TRIES))
        if not (grown := next((each for each in tries if each and _is_heap(each)), None)):
            return None
        solids = grown
    return solids


def _stays(solids: list[Solid]) -> bool:
    """Whether a heap is where it was after a further while. One on the point of toppling can look still."""
    later = settle(solids, _MOST_FRICTION)
    return later is not None and all(
        np.abs(a.vertices - b.vertices).max() < _CREEP_MM for a, b in zip(solids, later, strict=True)
    )


def random_heap(rng: Generator, colours: Sequence[Colour]) -> list[Axis]:
    """Two to four pieces at rest near the origin, of which at least one is held up by another."""
    count = int(rng.choice([2, 3, 4], p=[0.4, 0.38, 0.22]))
    while True:
        if not (solids := _attempt(rng, count)):
            continue
        lift_mm = max(0.0, -min(solid.lowest_mm for solid in solids))
        hues = [colours[index] for index in rng.integers(len(colours), size=count)]
        lifted = [replace(solid, colour=hue).moved(UP * lift_mm) for solid, hue in zip(solids, hues, strict=True)]
        if _stays(solids_of(axes := axes_of(derive(lifted)))):
            return axes
