"""Touches and rays that a small error in the poses would reverse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import scipy

from koan.core import Koan, Relation
from koan.geometry import TOUCH_MM, are_near, has_tip_within, orientation, ray_depth_mm, share_axis
from koan.geometry.distances import cache_measurement, gap_mm
from koan.solid import UP, Floats, Pose, Solid, rotation_by
from koan.words import Orientation, Size
from vision.networks.axis import Axis, Posture
from vision.pipeline.candidates import Candidate
from vision.pipeline.classify import Prediction
from vision.pipeline.decode import NEGLIGIBLE

# `python -m training doubt` measures these standard deviations of a pose of usual fit: in millimetres, and in degrees.
_SPREADS = {
    Posture.UPRIGHT: (0.3, 0.0),
    Posture.FLAT: (0.35, 1.21),
    Posture.LEANING: (2.01, 7.6),
    Posture.HOOKED: (0.82, 2.85),
}
#: Those include errors that change no fact, such as in a piece's size. `python -m training doubt` measures this share
#: of them, which best foretells the facts that are misread. For rays it wavers between 0.5 and 0.9, and at 0.5 a small
#: piece's graze can pass unasked.
TELLING_SHARES = {Relation.TOUCHES: 0.62, Relation.POINTS_AT: 0.62}
# On validation tables, the error of a pose goes about as the inverse fourth power of how well it fits.
_USUAL_FIT, _FIT_POWER = 0.62, -4
# The error of a direction goes about as this power of the piece's length.
_LENGTH_POWER = -1.5
# A better fit than usual pins down the place further, but not the direction.
_LEAST_FACTORS, _MOST_FACTOR = (0.6, 1.0), 3.0
# The shares of the errors that a checker leaves. A stack's height varies, which misplaces its foot.
_CHECKED = {
    Posture.UPRIGHT: (0.66, 0.58),
    Posture.FLAT: (0.66, 0.58),
    Posture.LEANING: (1.0, 1.0),
    Posture.HOOKED: (0.88, 0.74),
}
_CHECKED_STACK = (1.25, 0.58)
# A gap is now and then far out, so its error follows Student's distribution, with these degrees of freedom.
_GAP_FREEDOM = 3
# A piece is put in contact with all that it nearly touches. Of several supports, this share are not really touched.
_FALSE_SUPPORT = 0.17
# Errors to try, in standard deviations either way, each with the share of a normal distribution nearest to it.
_PROBES = ((2.2, 0.03), (1.5, 0.09), (0.9, 0.16), (0.3, 0.22))


class Spread(NamedTuple):
    """The standard deviations of a fitted pose."""

    place_mm: float
    aim_rad: float


def error_factors(fit: float) -> Floats:
    """How many times the usual errors a pose has, in place and direction. `fit` is the product of its two scores."""
    return np.asarray(np.clip((max(fit, 0.01) / _USUAL_FIT) ** _FIT_POWER, _LEAST_FACTORS, _MOST_FACTOR))


def checked_factors(prediction: Prediction, axis: Axis) -> tuple[float, float]:
    """The same for what a checker has done to one of a prediction's axes."""
    if not prediction.correction or not prediction.correction.suits(axis):
        return 1.0, 1.0
    return _CHECKED[axis.posture] if axis.foot is axis.top else _CHECKED_STACK


def spread_of(posture: Posture, fit: float, checked: tuple[float, float] = (1.0, 1.0)) -> Spread:
    place_mm, aim_deg = (_SPREADS[posture] * error_factors(fit) * checked).tolist()
    return Spread(place_mm, math.radians(aim_deg))


def fitted_spread(candidate: Candidate, axis: Axis) -> Spread:
    """That of one of a candidate's options."""
    return spread_of(axis.posture, candidate.match * candidate.drawn, checked_factors(candidate.prediction, axis))


@dataclass(frozen=True)
class CloseCall:
    """The `chance` that a relation between two pieces is the opposite of what their poses give."""

    relation: Relation
    piece: int
    other: int
    chance: float


def close_calls(koan: Koan, solids: Sequence[Solid], spreads: Sequence[Spread]) -> list[CloseCall]:
    """The close calls of a koan that was derived from `solids`, each of which has its spread."""
    calls = []
    touch, ray = TELLING_SHARES[Relation.TOUCHES], TELLING_SHARES[Relation.POINTS_AT]
    for i, j in permutations(range(len(solids)), 2):
        spread_mm = math.hypot(spreads[i].place_mm, spreads[j].place_mm)
        if j in (supports := koan.pieces[i].rests_on):
            is_spare = len(supports) > 1 and j != koan.pieces[i].stacked_on and i not in koan.pieces[j].rests_on
            calls.append(CloseCall(Relation.TOUCHES, i, j, _FALSE_SUPPORT * is_spare))
        elif i < j and i not in koan.pieces[j].rests_on:
            calls.append(CloseCall(Relation.TOUCHES, i, j, _touch_chance(solids[i], solids[j], touch * spread_mm)))
        chance = _ray_chance(solids[i], solids[j], ray * spread_mm, ray * spreads[i].aim_rad)
        calls.append(CloseCall(Relation.POINTS_AT, i, j, chance))
    return [call for call in calls if call.chance > NEGLIGIBLE]


def reversed_call(koan: Koan, call: CloseCall) -> Koan:
    """The koan with a close call gone the other way."""
    pieces = list(koan.pieces)
    if call.relation is Relation.TOUCHES:
        for one, other in ((call.piece, call.other), (call.other, call.piece)):
            piece = pieces[one]
            pieces[one] = replace(piece, touches=piece.touches ^ {other}, rests_on=piece.rests_on - {other})
    else:
        pieces[call.piece] = replace(pieces[call.piece], points_at=pieces[call.piece].points_at ^ {call.other})
    return Koan(tuple(pieces))


@cache_measurement
def _touch_chance(a: Solid, b: Solid, spread_mm: float) -> float:
    if share_axis(a, b) or not are_near(a, b, TOUCH_MM + 6 * spread_mm):
        return 0.0
    # Pieces cannot overlap, so those that seem to are touching however large the error is.
    gap = gap_mm(a, b)
    return float(scipy.special.stdtr(_GAP_FREEDOM, -abs(gap - TOUCH_MM) / spread_mm)) if gap > 0 else 0.0


def _swung(solid: Solid, turn: Floats) -> Solid:
    rotation = rotation_by(turn)
    base = solid.centre + rotation @ (solid.base - solid.centre)
    return replace(solid, pose=Pose.of(base, rotation @ solid.rotation))


@cache_measurement
def _ray_chance(pointer: Solid, target: Solid, spread_mm: float, aim_rad: float) -> float:
    lie, is_within = orientation(pointer), has_tip_within(pointer, target)
    # The tip of a slanting piece may only seem to be in what it lies against.
    if share_axis(pointer, target) or (is_within and lie is not Orientation.WEIRD):
        return 0.0
    depth_mm = ray_depth_mm(pointer, target)
    shifted = float(scipy.special.ndtr(-abs(depth_mm) / spread_mm))
    if lie is Orientation.UPRIGHT or is_within:
        return shifted
    distance_mm = math.dist(pointer.centre, target.centre)
    length = pointer.size.height_mm / Size.MEDIUM.height_mm
    swing_rad = math.hypot(aim_rad * length**_LENGTH_POWER, spread_mm / distance_mm)
    if depth_mm < -3 * swing_rad * distance_mm:
        return 0.0
    chance = 0.0
    for hinge, side in product([UP] if lie is Orientation.FLAT else [UP, np.cross(UP, pointer.axis)], (-1, 1)):
        for size, share in _PROBES:
            if (ray_depth_mm(_swung(pointer, hinge * side * size * swing_rad), target) >= 0) == (depth_mm >= 0):
                break
            chance += share
    # No swing brings a ray into a slanting piece that it passes just beneath.
    return min(max(chance, shifted * (depth_mm < 0 and orientation(target) is Orientation.WEIRD)), 0.49)
