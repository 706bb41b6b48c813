"""Whether posed pieces could be built: that none passes through another, and that a leaning one stays."""

import numpy as np

from koan.geometry import has_tip_within, is_grounded, may_be_near, share_axis
from koan.geometry.distances import depth_mm, gap_mm, nearest_points, overlap_mm
from koan.solid import STACK_STEP_MM, Solid

#: How deep two pieces may seem to reach into each other and still be built.
CLASH_MM = 0.3


def is_propped(piece: Solid, support: Solid) -> bool:
    """Whether a piece with one end on the table has its weight between that end and its contact with `support`."""
    contact, other = nearest_points(piece, support)
    foot = piece.vertices[piece.vertices[:, 2] < piece.lowest_mm + 1].mean(0)
    span = (contact - foot)[:2]
    share = float((piece.centre - foot)[:2] @ span / max(span @ span, 1e-9))
    return is_grounded(piece) and bool(np.linalg.norm(contact - other) < 0.5) and contact[2] > 2 and 0 < share < 1.1


def clash_mm(a: Solid, b: Solid) -> float:
    """How far two pieces reach into each other's plastic: 0 for any pair that could be built."""
    if share_axis(a, b):
        return max(0.0, STACK_STEP_MM - 2 - abs(float((a.tip - b.tip) @ a.axis)))
    if not may_be_near(a, b, 2) or (depth := overlap_mm(a, b)) <= 0 or gap_mm(a, b) > 0:
        return 0.0
    return 0.0 if _enters_by_the_base(a, b) or _enters_by_the_base(b, a) else depth


def _enters_by_the_base(inner: Solid, outer: Solid) -> bool:
    """Whether `inner` has its tip in `outer`, and its axis passes through that piece's open base."""
    closing = float(inner.axis @ outer.axis)
    if closing <= 0 or not has_tip_within(inner, outer):
        return False
    crossing = inner.tip - inner.axis * float((inner.tip - outer.base) @ outer.axis) / closing
    return bool(depth_mm(crossing, outer) > -0.01)
