"""Touches and rays that a small error in the poses would reverse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np
from scipy.special import ndtr

from koan.core import Koan, Relation
from koan.distances import gap_mm, remembered
from koan.geometry import TOUCH_MM, are_near, has_tip_within, orientation, ray_depth_mm, share_axis
from koan.solid import UP, Floats, Pose, Solid, rotation_by
from koan.words import Orientation
from vision.beliefs import NEGLIGIBLE

# `python -m training doubt` measures these standard deviations of a fitted pose: in place, and in direction.
_PLACE_MM = {Orientation.UPRIGHT: 0.28, Orientation.FLAT: 0.33, Orientation.WEIRD: 1.96}
_AIM_RAD = {Orientation.FLAT: math.radians(1.06), Orientation.WEIRD: math.radians(6.5)}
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
    calls = []
    for i, j in permutations(range(len(solids)), 2):
        if i < j and j not in koan.pieces[i].rests_on and i not in koan.pieces[j].rests_on:
            calls.append(CloseCall(Relation.TOUCHES, i, j, _touch_chance(solids[i], solids[j])))
        calls.append(CloseCall(Relation.POINTS_AT, i, j, _ray_chance(solids[i], solids[j])))
    return [call for call in calls if call.chance > NEGLIGIBLE]


def reversed_call(koan: Koan, call: CloseCall) -> Koan:
    """The koan with a close call gone the other way."""
    pieces = list(koan.pieces)
    if call.relation is Relation.TOUCHES:
        for one, other in ((call.piece, call.other), (call.other, call.piece)):
            pieces[one] = replace(pieces[one], touches=pieces[one].touches ^ {other})
    else:
        pieces[call.piece] = replace(pieces[call.piece], points_at=pieces[call.piece].points_at ^ {call.other})
    return Koan(tuple(pieces))


def _spread_mm(a: Solid, b: Solid) -> float:
    return math.hypot(_PLACE_MM[orientation(a)], _PLACE_MM[orientation(b)])


@remembered
def _touch_chance(a: Solid, b: Solid) -> float:
    spread = _spread_mm(a, b)
    if share_axis(a, b) or not are_near(a, b, TOUCH_MM + 3 * spread):
        return 0.0
    # Pieces cannot overlap, so those that seem to are touching however large the error is.
    return float(ndtr(-abs(gap - TOUCH_MM) / spread)) if (gap := gap_mm(a, b)) > 0 else 0.0


def _swung(solid: Solid, turn: Floats) -> Solid:
    rotation = rotation_by(turn)
    return replace(
        solid, pose=Pose.of(solid.centre + rotation @ (solid.base - solid.centre), rotation @ solid.rotation)
    )


@remembered
def _ray_chance(pointer: Solid, target: Solid) -> float:
    if share_axis(pointer, target) or has_tip_within(pointer, target):
        return 0.0
    lie, spread, depth = orientation(pointer), _spread_mm(pointer, target), ray_depth_mm(pointer, target)
    if lie is Orientation.UPRIGHT:
        return float(ndtr(-abs(depth) / spread))
    distance = math.dist(pointer.centre, target.centre)
    swing = math.hypot(_AIM_RAD[lie], spread / distance)
    if depth < -3 * swing * distance:
        return 0.0
    chance = 0.0
    for hinge, side in product([UP] if lie is Orientation.FLAT else [UP, np.cross(UP, pointer.axis)], (-1, 1)):
        for size, share in _PROBES:
            if (ray_depth_mm(_swung(pointer, hinge * side * size * swing), target) >= 0) == (depth >= 0):
                break
            chance += share
    return min(chance, 0.49)
