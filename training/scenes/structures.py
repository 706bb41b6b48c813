"""Seeded koans of the usual structures: lone pieces, stacks, nests, and pieces hooked or leaning on one other."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from koan.errors import ImpossibleKoanError
from koan.geometry.distances import slide_mm
from koan.geometry.stability import is_propped
from koan.posing import builders
from koan.posing.builders import PieceKind, towards
from koan.solid import Floats, Solid
from koan.words import Colour, Size
from vision.networks.axis import Axis, Posture

STRUCTURES = {"upright": 0.19, "flat": 0.17, "stack": 0.22, "nest": 0.11, "lying": 0.06, "hook": 0.1, "lean": 0.15}
# A piece that is let go over a flat one mostly comes to rest across it, with their middles less than this apart.
_ACROSS_SHARE, _ACROSS_MM = 0.65, 15.0
#: Players seldom hide a piece under an opaque one. Drawn evenly, a third of the black larges would cover one.
HIDING_SHARE = 0.15
_SIZES = list(Size)
_NESTS = ["sm", "sl", "ml"] * 3 + ["sml", "sml", "sms", "mlm", "sls", "mls", "ssl", "lsl", "msl", "lml", "smm"]


def solids_of(axes: Sequence[Axis]) -> list[Solid]:
    return [solid for axis in axes for solid in axis.solids]


def _kind(rng: Generator, colours: Sequence[Colour], size: Size | None = None) -> PieceKind:
    return colours[int(rng.integers(len(colours)))], size or _SIZES[rng.integers(3)]


def covers(inner: Solid, outer: Solid) -> bool:
    """Whether, of two pieces of a tower, the outer comes right down over the inner."""
    return bool(outer.base[2] <= inner.base[2] + 0.1)


def _tower(rng: Generator, colours: Sequence[Colour], sizes: Sequence[Size]) -> Axis:
    step = rng.triangular(7.6, 8.6, 9.7)
    solids = builders.tower([_kind(rng, colours, size) for size in sizes], step_mm=step)
    hides = any(outer.colour.is_opaque and covers(inner, outer) for inner, outer in pairwise(solids))
    if hides and rng.random() < 1 - HIDING_SHARE:
        return _tower(rng, [colour for colour in colours if not colour.is_opaque], sizes)
    return Axis(Posture.UPRIGHT, tuple(solid.turned(rng.normal(0, 0.005)) for solid in solids))


def _stack_sizes(rng: Generator) -> list[Size]:
    sizes = [int(rng.choice(3, p=[0.22, 0.35, 0.43]))]
    for _ in range(rng.choice([1, 2, 3, 4], p=[0.66, 0.26, 0.06, 0.02])):
        sizes.append(int(rng.integers(sizes[-1] + 1)))
    return [_SIZES[size] for size in sizes]


def _hooked(rng: Generator, colours: Sequence[Colour]) -> list[Axis]:
    support = _tower(rng, colours, _stack_sizes(rng)[: 1 if rng.random() < 0.85 else 2])
    askew = rng.random() < 0.3
    while True:
        slant = rng.uniform(*builders.HOOK_SLANT_DEG)
        roll = rng.uniform(-0.8, 0.8) if askew else rng.normal(0, 0.03)
        piece = builders.hook(_kind(rng, colours), support.top, slant, 0, roll)
        piece = piece.moved(-piece.axis * rng.uniform(0, 1.5)).turned(rng.uniform(-0.8, 0.8) * askew)
        if piece.lowest_mm > 2:
            return [support, Axis(Posture.HOOKED, (piece,))]


def _leaning(rng: Generator, colours: Sequence[Colour]) -> list[Axis]:
    on_flat = rng.random() < 0.85
    support = (builders.flat if on_flat else builders.upright)(_kind(rng, colours))
    within_mm = _ACROSS_MM if on_flat and rng.random() < _ACROSS_SHARE else math.inf
    while True:
        tilt = rng.uniform(30, 92) if rng.random() < 0.45 else rng.uniform(116, 150)
        roll = rng.normal(0, 0.1) if rng.random() < 0.6 else rng.uniform(-0.8, 0.8)
        bearing = rng.uniform(0, math.tau) if rng.random() < 0.6 else rng.normal(math.pi / 2, 0.3) * rng.choice([-1, 1])
        offset = support.axis * (1, 1, 0) * rng.uniform(-5, 5)
        try:
            piece = builders.lean(_kind(rng, colours), support, bearing, tilt, roll)
        except ImpossibleKoanError:
            continue
        [piece] = builders.beside([piece.moved(offset)], [support], bearing)
        axes = [Axis(Posture.FLAT if on_flat else Posture.UPRIGHT, (support,)), Axis(Posture.LEANING, (piece,))]
        if math.dist(*(axis.middle[:2] for axis in axes)) < within_mm and is_propped(piece, support):
            return axes
        within_mm += 0.1


def random_structure(rng: Generator, colours: Sequence[Colour], name: str) -> list[Axis]:
    """One of the `STRUCTURES`, near the origin and facing +x."""
    match name:
        case "upright":
            return [Axis(Posture.UPRIGHT, (builders.upright(_kind(rng, colours)),))]
        case "flat":
            return [Axis(Posture.FLAT, (builders.flat(_kind(rng, colours)),))]
        case "stack":
            return [_tower(rng, colours, _stack_sizes(rng))]
        case "nest":
            return [_tower(rng, colours, [_SIZES["sml".index(letter)] for letter in rng.choice(_NESTS)])]
        case "lying":
            size = _kind(rng, colours)[1]
            kinds = [_kind(rng, colours, size) for _ in range(2 if rng.random() < 0.92 else 3)]
            if rng.random() < 0.12:
                kinds[0] = _kind(rng, colours, _SIZES[max(size.pips - 2, 0)])
            return [Axis(Posture.FLAT, tuple(builders.lying(kinds, step_mm=rng.uniform(7.6, 10.2))))]
        case "hook":
            return _hooked(rng, colours)
        case _:
            return _leaning(rng, colours)


def placed(axes: Sequence[Axis], turn_rad: float, shift_mm: Floats) -> list[Axis]:
    return [replace(axis, solids=tuple(s.turned(turn_rad).moved(shift_mm) for s in axis.solids)) for axis in axes]


def middle_of(axes: Sequence[Axis]) -> Floats:
    return np.asarray(np.mean([axis.middle for axis in axes], axis=0) * (1, 1, 0))


def random_koan(
    rng: Generator, colours: Sequence[Colour], structures: Sequence[str], spread_mm: float, beside: Sequence[Axis] = ()
) -> list[Axis]:
    """The named structures and any given axes, centred on the origin. Some touch, and some aim at a neighbour."""
    axes = list(beside)
    for name in structures:
        bearing = rng.uniform(0, math.tau)
        aims = name in ("flat", "lying") and rng.random() < 0.4
        turn = bearing + math.pi + rng.normal(0, 0.15) if aims else rng.uniform(0, math.tau)
        group = placed(random_structure(rng, colours, name), turn, np.zeros(3))
        if axes:
            group = placed(group, 0, middle_of([axes[rng.integers(len(axes))]]) - middle_of(group))
            gap = 0.0 if rng.random() < 0.3 else rng.uniform(0, spread_mm)
            distance = max(slide_mm(solid, towards(bearing), solids_of(axes), gap) for solid in solids_of(group))
            if not math.isfinite(distance):
                continue
            group = placed(group, 0, towards(bearing) * distance)
        axes += group
    return placed(axes, 0, -middle_of(axes))
