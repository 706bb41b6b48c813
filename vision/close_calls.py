"""Touches and rays that a small error in the poses would reverse."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

import numpy as np
from scipy.special import ndtr

from koan.core import Koan, Relation
from koan.distances import gap_mm
from koan.geometry import TOUCH_MM, are_near, has_tip_within, ray_depth_mm, share_axis
from koan.solid import UP, Floats, Pose, Solid, rotation_by
from koan.words import Orientation
from vision.beliefs import NEGLIGIBLE

# The errors of fitted poses on rendered validation tables, as standard deviations: in place, and in direction.
_PLACE_MM = {Orientation.UPRIGHT: 0.35, Orientation.FLAT: 0.45, Orientation.WEIRD: 1.2}
_AIM_RAD = {Orientation.FLAT: math.radians(1.3), Orientation.WEIRD: math.radians(4.0)}
# Errors to try, in standard deviations either way, each with the share of a normal distribution nearest to it.
_PROBES = ((2.2, 0.03), (1.5, 0.09), (0.9, 0.16), (0.3, 0.22))


@dataclass(frozen=True)
class CloseCall:
    """The `chance` that a relation between two pieces is the opposite of what their poses give."""

    relation: Relation
    piece: int
    other: int
    chance: float


def close_calls(koan: Koan, solids: Sequence[Solid]) -> list[CloseCall]:
    """The close calls of a koan that was derived from `solids`."""
    return [call for call in (*_touches(koan, solids), *_rays(koan, solids)) if call.chance > NEGLIGIBLE]


def reversed_call(koan: Koan, call: CloseCall) -> Koan:
    """The koan with a close call gone the other way."""
    pieces = list(koan.pieces)
    if call.relation is Relation.TOUCHES:
        for one, other in ((call.piece, call.other), (call.other, call.piece)):
            pieces[one] = replace(pieces[one], touches=pieces[one].touches ^ {other})
    else:
        pieces[call.piece] = replace(pieces[call.piece], points_at=pieces[call.piece].points_at ^ {call.other})
    return Koan(tuple(pieces))


def _spread_mm(koan: Koan, i: int, j: int) -> float:
    return math.hypot(_PLACE_MM[koan.pieces[i].orientation], _PLACE_MM[koan.pieces[j].orientation])


def _touches(koan: Koan, solids: Sequence[Solid]) -> Iterator[CloseCall]:
    for i, j in combinations(range(len(solids)), 2):
        a, b, spread = solids[i], solids[j], _spread_mm(koan, i, j)
        held = j in koan.pieces[i].rests_on or i in koan.pieces[j].rests_on
        if not held and not share_axis(a, b) and are_near(a, b, TOUCH_MM + 3 * spread):
            gap = gap_mm(a, b)
            # Pieces cannot overlap, so those that seem to are touching however large the error is.
            yield CloseCall(Relation.TOUCHES, i, j, float(ndtr(-abs(gap - TOUCH_MM) / spread)) if gap > 0 else 0.0)


def _swung(solid: Solid, turn: Floats) -> Solid:
    rotation = rotation_by(turn)
    return replace(
        solid, pose=Pose.of(solid.centre + rotation @ (solid.base - solid.centre), rotation @ solid.rotation)
    )


def _rays(koan: Koan, solids: Sequence[Solid]) -> Iterator[CloseCall]:
    for i, j in permutations(range(len(solids)), 2):
        pointer, target, lie = solids[i], solids[j], koan.pieces[i].orientation
        if share_axis(pointer, target) or has_tip_within(pointer, target):
            continue
        spread, depth = _spread_mm(koan, i, j), ray_depth_mm(pointer, target)
        if lie is Orientation.UPRIGHT:
            yield CloseCall(Relation.POINTS_AT, i, j, float(ndtr(-abs(depth) / spread)))
            continue
        distance = math.dist(pointer.centre, target.centre)
        swing = math.hypot(_AIM_RAD[lie], spread / distance)
        if depth < -3 * swing * distance:
            continue
        chance = 0.0
        for hinge in [UP] if lie is Orientation.FLAT else [UP, np.cross(UP, pointer.axis)]:
            for side in (-1, 1):
                for size, share in _PROBES:
                    if (ray_depth_mm(_swung(pointer, hinge * side * size * swing), target) >= 0) == (depth >= 0):
                        break
                    chance += share
        yield CloseCall(Relation.POINTS_AT, i, j, min(chance, 0.49))
