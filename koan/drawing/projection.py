"""Looking at pieces from a direction: projection, and what hides what."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from koan.geometry import has_tip_within, share_axis
from koan.solid import UP, Floats, Solid

#: Low enough to tell a stack's layers apart, and high enough to see what stands behind what.
OBLIQUE_DEG = 27.0
#: A side view is unclear once this share of a piece is lost in another, or a lying one's axis is foreshortened to this.
_HIDDEN, _END_ON = 0.35, 0.3


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def shrunk(self, sides: float, ends: float) -> "Box":
        return Box(self.left + sides, self.top + ends, self.width - 2 * sides, self.height - 2 * ends)


@dataclass(frozen=True)
class View:
    """A parallel projection onto the page, whose y runs down. At a bearing of 0 the viewer looks along +y."""

    bearing_deg: float
    elevation_deg: float
    scale: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)

    @cached_property
    def axes(self) -> Floats:
        """(3, 3): the page's right, the page's down, and towards the viewer."""
        bearing, elevation = math.radians(self.bearing_deg), math.radians(self.elevation_deg)
        right, away = np.array([[math.cos(bearing), math.sin(bearing), 0], [-math.sin(bearing), math.cos(bearing), 0]])
        sin, cos = math.sin(elevation), math.cos(elevation)
        return np.array([right, -away * sin - UP * cos, -away * cos + UP * sin])

    def __call__(self, points_mm: Floats) -> Floats:
        """(..., 3) to (..., 2)."""
        return np.asarray(points_mm @ self.axes[:2].T * self.scale + self.shift)

    def fitted(self, solids: Sequence[Solid], box: Box, largest_scale: float) -> Self:
        """This view, scaled and shifted to put the pieces in the middle of a box."""
        points = np.vstack([solid.vertices for solid in solids]) @ self.axes[:2].T
        low, high = points.min(0), points.max(0)
        scale = min(largest_scale, float((np.array([box.width, box.height]) / (high - low)).min()))
        x, y = np.array([box.left + box.width / 2, box.top + box.height / 2]) - scale * (low + high) / 2
        return replace(self, scale=scale, shift=(float(x), float(y)))

    def facing(self, solid: Solid) -> Floats:
        """(5,): how squarely each of the four faces, and the base, is turned to the viewer. Negative if away."""
        return np.asarray(solid.planes[0] @ self.axes[2])


def convex_hull(points: Floats) -> Floats:
    """The convex hull of (n, 2) points, with its inside to the left of each edge when y runs up."""
    ordered = sorted((round(x, 6), round(y, 6)) for x, y in points.tolist())
    hull: list[tuple[float, float]] = []
    for sweep in (ordered, ordered[::-1]):
        floor = len(hull)
        for x, y in sweep:
            while len(hull) > floor + 1:
                (ax, ay), (bx, by) = hull[-2:]
                if (bx - ax) * (y - ay) - (by - ay) * (x - ax) > 1e-6:
                    break
                hull.pop()
            hull.append((x, y))
        hull.pop()
    return np.array(hull)


def depth_in_hull(points: Floats, hull: Floats) -> Floats:
    """How far each of (n, 2) points is inside an outline. Negative outside."""
    edges = np.roll(hull, -1, axis=0) - hull
    inward = edges[:, ::-1] * (-1, 1) / np.linalg.norm(edges, axis=1, keepdims=True)
    return np.asarray((points @ inward.T - (hull * inward).sum(1)).min(1))


def _is_covered_by(a: Solid, b: Solid) -> bool:
    """Whether `b` is over the tip of `a`."""
    return bool((b.tip - a.tip) @ a.axis > 0) if share_axis(a, b) else has_tip_within(a, b)


def overlap_shares(solids: Sequence[Solid], view: View) -> Floats:
    """(n, n): roughly what share of the second piece is pictured within, or just beside, the first."""
    samples = np.array([np.vstack([each.vertices, (each.vertices + each.centre) / 2]) for each in solids])
    points = view(samples).reshape(-1, 2)
    depths = np.array([depth_in_hull(points, convex_hull(view(solid.vertices))) for solid in solids]) / view.scale
    return np.asarray(np.clip(0.6 + depths / 5, 0, 1).reshape(len(solids), len(solids), -1).mean(2))


def _apart(solids: Sequence[Solid]) -> NDArray[np.bool_]:
    """(n, n): whether neither of two pieces is over the other's tip."""
    return np.array([[not (_is_covered_by(a, b) or _is_covered_by(b, a) or a is b) for a in solids] for b in solids])


def needs_plan(solids: Sequence[Solid], view: View, held: Set[tuple[int, int]]) -> bool:
    """Whether a view hides what one from above would show: a piece behind another, or which way one lies.

    The pairs in `held` overlap from every side, since one rests on the other.
    """
    shares = overlap_shares(solids, view) * _apart(solids)
    for i, j in held:
        shares[i, j] = shares[j, i] = 0
    end_on = any(abs(solid.axis[:2] @ view.axes[0, :2]) < _END_ON and solid.axis[2] < 0.7 for solid in solids)
    return bool(shares.max() > _HIDDEN) or (end_on and len(solids) > 1)


def clearest_bearing_deg(solids: Sequence[Solid], box: Box) -> float:
    """The bearing from which pieces hide each other least, slanting ones are seen from the side, and all fit best."""
    apart = _apart(solids)

    def cost(bearing_deg: float) -> float:
        view = View(bearing_deg, OBLIQUE_DEG).fitted(solids, box, 3.0)
        hidden = float((overlap_shares(solids, view) * apart).sum())
        end_on = sum((float(solid.axis[:2] @ view.axes[2, :2]) - 0.15) ** 4 for solid in solids)
        # An upright that shows just one face is a bare triangle.
        face_on = np.mean([solid.axis[2] > 0.99 and (view.facing(solid)[:4] > 0.3).sum() < 2 for solid in solids])
        return 2.5 * hidden + 1.5 * end_on + 0.4 * float(face_on) - 1.5 * math.log(view.scale) + abs(bearing_deg) / 900

    # The cost grows as the square of the pieces, and a crowd has no clear side anyway.
    step = 20 if len(solids) <= 20 else 180
    return min((float(bearing) for bearing in range(-160, 181, step)), key=lambda each: round(cost(each), 4))


def lined_up(groups: Sequence[Sequence[Solid]], gap_mm: float) -> list[Solid]:
    """Groups of pieces in a row along x, each turned to be seen best from a bearing of 0."""
    row: list[Solid] = []
    right = 0.0
    for group in groups:
        turn = -math.radians(clearest_bearing_deg(group, Box(0, 0, 500, 500)))
        turned = [solid.turned(turn) for solid in group]
        corners = np.vstack([solid.vertices for solid in turned])
        row += [solid.moved((right - corners[:, 0].min(), -corners[:, 1].mean(), 0)) for solid in turned]
        right += float(np.ptp(corners[:, 0])) + gap_mm
    return row


def back_to_front(solids: Sequence[Solid], view: View) -> list[int]:
    """An order in which to paint pieces. One that is within another comes before it."""
    pictured = [view(solid.vertices) for solid in solids]
    low, high = [each.min(0) for each in pictured], [each.max(0) for each in pictured]
    behind: list[set[int]] = [set() for _ in solids]
    for i, j in combinations(range(len(solids)), 2):
        if (low[i] < high[j]).all() and (low[j] < high[i]).all():
            far, near = (i, j) if _is_behind(solids[i], solids[j], view) else (j, i)
            behind[near].add(far)
    waiting = sorted(range(len(solids)), key=lambda i: float(solids[i].centre @ view.axes[2]))
    order: list[int] = []
    while waiting:
        order.append(min(waiting, key=lambda i: len(behind[i].intersection(waiting))))
        waiting.remove(order[-1])
    return order


def _is_behind(a: Solid, b: Solid, view: View) -> bool:
    if _is_covered_by(a, b) or _is_covered_by(b, a):
        return _is_covered_by(a, b)
    between = b.centre - a.centre
    normals = np.vstack([a.planes[0], -b.planes[0], between / max(float(np.linalg.norm(between)), 1e-9)])
    gaps = (b.vertices @ normals.T).min(0) - (a.vertices @ normals.T).max(0)
    return bool(normals[gaps.argmax()] @ view.axes[2] > 0)
