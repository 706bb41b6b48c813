"""Puts a weird piece where the others hold it up. One view leaves its depth open, and contact settles that."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from koan.geometry import GROUNDED_MM, TOUCH_MM, are_near, has_tip_within, slant_deg
from koan.geometry.distances import gap_mm, nearest_points, overlap_mm, slide_mm
from koan.posing import builders
from koan.solid import UP, Floats, Pose, Solid, rotation_by
from vision.networks.axis import Axis, Posture
from vision.networks.encoding import CROP_PX_PER_MM
from vision.pipeline.classify import Prediction
from vision.pipeline.decode import Shape
from vision.pipeline.fit import fit

#: How far a weird piece may be moved to meet what must be holding it up.
HOOK_REACH_MM, _LEAN_REACH_MM = 11.0, 7.0
# A piece that lines up this well with a tip hangs on it, whatever else it could lie across.
_ON_TIP_MM = 5.0
# The heights at which the middle of a piece that lies across others is tried.
_HEIGHTS_MM = np.arange(62.0, 9, -4)
# A leaning piece needs a second contact to stand, so a neighbour that seems this near is touching it.
_SECOND_CONTACT_MM = 3.5
# How far from its centre a piece's weight is spread, which shares a correction between a shift and a turn.
_GYRATION_MM = 9.0
_SUNK_MM = 2.5
_CLEAR_MM = -9.0


def rested(prediction: Prediction, axis: Axis, others: Sequence[Axis], both_ways: bool) -> list[tuple[Axis, bool]]:
    """The ways for a weird piece to rest, each with whether anything is seen to hold it.

    With `both_ways`, it is tried on the table and off it, whichever the reader said.
    """
    solids = [solid for each in others for solid in each.solids]
    tops = [each.top for each in others]
    if axis.posture is Posture.LEANING:
        leaning = _lean_on_support(axis.top, solids)
        across = _lying_across(prediction, axis, tops) if both_ways and is_sunk(axis.top, others) else None
        return [_held(axis, leaning), *([(Axis(Posture.HOOKED, (across,)), True)] if across else [])]
    miss_mm, hung = _hung(prediction, axis, [each.top for each in others if each.posture is Posture.UPRIGHT])
    is_on_tip = miss_mm < _ON_TIP_MM
    across = hung if is_on_tip else _lying_across(prediction, axis, tops) or hung
    if not both_ways or (is_on_tip and hung and hung.lowest_mm > _CLEAR_MM):
        return [_held(axis, across)]
    lowered = fit(prediction, Shape(Posture.LEANING, (axis.top.size,))).axis
    return [_held(axis, across), _held(lowered, _lean_on_support(lowered.top, solids))]


def _held(axis: Axis, piece: Solid | None) -> tuple[Axis, bool]:
    return (Axis(axis.posture, (piece,)), True) if piece else (axis, False)


def is_sunk(piece: Solid, others: Sequence[Axis]) -> bool:
    """Whether a piece reaches so far into another that it may really lie higher, and nearer to the camera."""
    return any(math.dist(piece.centre, each.middle) < 42 and overlap_mm(piece, each.top) > _SUNK_MM for each in others)


def _lying_across(prediction: Prediction, axis: Axis, others: Sequence[Solid]) -> Solid | None:
    """The piece moved along the line of sight to where it first comes down on the others."""
    pixel = prediction.crop.project(axis.middle)

    def at(height_mm: float) -> Solid:
        return axis.top.moved(prediction.crop.at_height(pixel, height_mm) - axis.middle)

    def sunk_mm(piece: Solid) -> float:
        return slide_mm(piece, UP, [other for other in others if math.dist(other.centre, piece.centre) < 55])

    above = None
    for height_mm in _HEIGHTS_MM:
        if (piece := at(height_mm)).lowest_mm < -GROUNDED_MM:
            return None
        if (sunk := sunk_mm(piece)) >= 0:
            share = sunk / (sunk - above) if above is not None and math.isfinite(above) else 0.0
            piece = fit(prediction, Shape(Posture.HOOKED, (piece.size,)), height_mm + 4 * share).axis.top
            drop_mm = sunk_mm(piece)
            return _in_contact(piece.moved(UP * drop_mm), others) if abs(drop_mm) < _LEAN_REACH_MM else None
        above = sunk
    return None


def _in_contact(piece: Solid, others: Sequence[Solid], is_grounded: bool = False) -> Solid:
    """The piece shifted and turned a little, until it touches all that it nearly does."""
    near = [other for other in others if are_near(piece, other, _SECOND_CONTACT_MM)]
    for _ in range(3 if len(near) > 1 else 0):
        for other in near:
            piece = _pulled(piece, *nearest_points(piece, other))
        piece = piece.moved(-UP * piece.lowest_mm * is_grounded)
    return piece


def _pulled(piece: Solid, point: Floats, to: Floats) -> Solid:
    """The piece as it would move if one of its points were pulled to a place."""
    if (distance := math.dist(point, to)) < TOUCH_MM / 4:
        return piece
    way = (to - point) / distance
    spin = np.cross(point - piece.centre, way) / _GYRATION_MM
    pull = distance / (1 + spin @ spin)
    turn = rotation_by(spin * pull / _GYRATION_MM)
    base = piece.centre + way * pull + turn @ (piece.base - piece.centre)
    return replace(piece, pose=Pose.of(base, turn @ piece.rotation))


def _hung(prediction: Prediction, axis: Axis, uprights: Sequence[Solid]) -> tuple[float, Solid | None]:
    """A hooked piece on the tip that it lines up with best, and by how many millimetres it misses that."""
    piece = axis.top
    crop = prediction.crop
    slant = float(np.clip(slant_deg(piece)[0], *builders.HOOK_SLANT_DEG))
    heading = math.atan2(piece.axis[1], piece.axis[0])

    def hooked_on(support: Solid) -> Axis:
        facing = math.atan2(support.rotation[1, 0], support.rotation[0, 0])
        ideal = builders.hook((piece.colour, piece.size), support, slant).turned(heading - facing, support.tip)
        return Axis(Posture.HOOKED, (ideal,))

    pixel = crop.project(axis.middle)
    # A piece that hangs on a tip has its middle within its own height of that.
    reach_px = (HOOK_REACH_MM + piece.size.height_mm) * CROP_PX_PER_MM
    ways = [(each, hooked_on(each)) for each in uprights if math.dist(crop.project(each.tip), pixel) < reach_px]
    misses_mm = [math.dist(crop.project(ideal.middle), pixel) / CROP_PX_PER_MM for _, ideal in ways]
    if (miss_mm := min(misses_mm, default=math.inf)) > HOOK_REACH_MM:
        return math.inf, None
    support, ideal = ways[misses_mm.index(miss_mm)]
    seen = fit(prediction, Shape(Posture.HOOKED, (piece.size,)), float(ideal.middle[2])).axis.top
    for option in (seen, replace(seen, pose=Pose.of(ideal.top.base, seen.rotation))):
        holds = has_tip_within(support, option) and gap_mm(option, support) < TOUCH_MM / 4
        if holds and slant_deg(option)[0] > builders.HOOK_SLANT_DEG[0] / 2 and option.lowest_mm > TOUCH_MM:
            return miss_mm, option
    return miss_mm, ideal.top


def _lean_on_support(piece: Solid, others: Sequence[Solid]) -> Solid | None:
    """A leaning piece slid up to the neighbour nearest to its weight, since it cannot stand with a gap there."""
    others = [other for other in others if are_near(piece, other, _LEAN_REACH_MM)]
    if not others:
        return None
    support = min(others, key=lambda other: gap_mm(piece, other) + 0.3 * math.dist(piece.centre, other.centre))
    for _ in range(3):
        on_piece, on_support = nearest_points(piece, support)
        if math.dist(on_piece, on_support) < TOUCH_MM / 4:
            break
        piece = piece.moved((on_support - on_piece) * (1, 1, 0))
    return _in_contact(piece, others, is_grounded=True)
