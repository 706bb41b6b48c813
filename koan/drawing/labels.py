"""Where each piece's letter, pips and number can go, so that nothing hides them."""

import math
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from koan.drawing.projection import Box, View, convex_hull, depth_in_hull
from koan.solid import FACES, Floats, Solid

#: A pip's radius on its piece, and the least on the page, which makes it 3 px wide in a thumbnail.
_PIP_MM, LEAST_PIP = 1.4, 3.5
#: A tag's height, the width of its letter with the margins, and what each pip adds.
TAG_HEIGHT, TAG_LETTER, TAG_PIP = 21.0, 22.0, 8.5
_SHARES_TO_TIP = np.array([0.4, 0.3, 0.5, 0.2, 0.62, 0.12, 0.75, 0.06, 0.88])[:, None, None]


class Label(NamedTuple):
    """The middle of a piece's letter, and (n, 2) those of its pips. With no pips, the middle of a tag that has both."""

    at: Floats
    pips: Floats | None = None


def pip_radius(view: View) -> float:
    return max(_PIP_MM * view.scale, LEAST_PIP)


def tag_width(solid: Solid) -> float:
    return TAG_LETTER + TAG_PIP * solid.size.pips


class Labeller:
    """Labels pieces that are painted in `order`. Letters have that `radius`, and keep off the (n, 2) `touches`."""

    def __init__(self, solids: Sequence[Solid], view: View, order: Sequence[int], touches: Floats, radius: float):
        self._solids = solids
        self._view = view
        self._order = list(order)
        self._touches = touches
        self._radius = radius
        self._hulls = [convex_hull(view(solid.vertices)) for solid in solids]

    def letters(self) -> dict[int, Label]:
        """Each piece's letter alone."""
        return {index: Label(self._letter(index, np.zeros((0, 2)))[0], np.zeros((0, 2))) for index in self._order}

    def labels(self, see_through: Set[int], box: Box) -> dict[int, Label]:
        """Each piece's letter and pips: on its faces if enough of them shows, or else on a tag, which is in `box`."""
        found: dict[int, Label] = {}
        # Each row is a mark's middle, and half its width and height.
        taken = [np.array([*touch, 6, 6]) for touch in self._touches]
        for index in self._order:
            if index not in see_through and (pips := self._pips(index)) is not None:
                at, room = self._letter(index, pips)
                if room > self._radius / 3:
                    found[index] = Label(at, pips)
                    taken += [np.array([*pip, *[pip_radius(self._view)] * 2]) for pip in pips]
                    taken.append(np.array([*at, self._radius, self._radius]))
        for index in reversed(self._order):
            if index not in found:
                solid = self._solids[index]
                spots = self._spots(index)
                half = np.array([tag_width(solid), TAG_HEIGHT]) / 2
                near_tip = self._view(solid.tip - 5 * solid.axis)
                anchor = near_tip if index in see_through else spots[self._room(index, spots).argmax()]
                found[index] = Label(self._tag(index, anchor, half, np.array(taken).reshape(-1, 4), box))
                taken.append(np.array([*found[index].at, *half + 0.5]))
        return found

    def _room(self, index: int, points: Floats, overhang: float = 0) -> Floats:
        """How far each of (n, 2) points is within the part of a piece that shows."""
        later = self._order[self._order.index(index) + 1 :]
        rooms = [-depth_in_hull(points, self._hulls[other]) for other in later]
        return np.asarray(np.min([depth_in_hull(points, self._hulls[index]) + overhang, *rooms], axis=0))

    def _clear_of(self, points: Floats, dots: Floats) -> Floats:
        gaps = np.linalg.norm(points[:, None] - dots, axis=2)
        return np.asarray(gaps.min(1, initial=math.inf) - pip_radius(self._view))

    def _spots(self, index: int) -> Floats:
        """(n, 2): points all over a piece, the most fitting for a letter first."""
        solid = self._solids[index]
        rim = solid.vertices[FACES[self._view.facing(solid)[:4] > 0, :2]]
        feet = np.vstack([solid.base, *(rim[:, 0] * share + rim[:, 1] * (1 - share) for share in (0.5, 0.12, 0.88))])
        return self._view(feet + _SHARES_TO_TIP * (solid.tip - feet)).reshape(-1, 2)

    def _pips(self, index: int) -> Floats | None:
        """(n, 2): the pips on the face that is seen best, of those on which they all show."""
        solid = self._solids[index]
        radius = pip_radius(self._view)
        facing = self._view.facing(solid)[:4]
        for face in np.argsort(-facing)[: (facing > 0.2).sum()]:
            left, right, tip = solid.vertices[FACES[face]]
            middle = self._view((left + right) / 2 + (tip - (left + right) / 2) * 4 / solid.size.height_mm)
            step = (self._view(right) - self._view(left)) * 4.2 / solid.size.base_mm
            step *= max(1.0, 2.35 * radius / float(np.linalg.norm(step)))
            pips = middle + (np.arange(solid.size.pips) - (solid.size.pips - 1) / 2)[:, None] * step
            if min(self._room(index, pips, radius / 2).min(), self._clear_of(pips, self._touches).min()) > radius:
                return np.asarray(pips)
        return None

    def _letter(self, index: int, pips: Floats) -> tuple[Floats, float]:
        """The best spot for a letter, and the room around it."""
        points = self._spots(index)
        clear = self._clear_of(points, np.vstack([pips, self._touches]))
        room = np.minimum(self._room(index, points, self._radius / 4), clear).clip(max=self._radius)
        best = (room - np.arange(len(points)) * self._radius / 400).argmax()
        return points[best], float(room[best])

    def _tag(self, index: int, anchor: Floats, half: Floats, taken: Floats, box: Box) -> Floats:
        """The spot nearest to the `anchor`, of those where a tag covers no other mark."""
        shifts = np.mgrid[-12:13, -12:13].reshape(2, -1).T * 6.0
        corner = np.array([box.left, box.top])
        points = np.clip(anchor + shifts, corner + half, corner + np.array([box.width, box.height]) - half)
        covered = (half + taken[:, 2:] - abs(points[:, None] - taken[:, :2])).clip(min=0).prod(2).sum(1)
        off_it = (-self._room(index, points)).clip(min=0)
        return np.asarray(points[(100 * covered + 2 * off_it + np.linalg.norm(points - anchor, axis=1)).argmin()])


def badge_spots(pinned: Floats, hulls: Sequence[Floats], avoid: Floats, box: Box, radius: float) -> Floats:
    """(n, 2): a spot near each of the `pinned` points that is clear of pieces, of `avoid` and of the other spots."""
    angles = np.linspace(0, math.tau, 24, endpoint=False)
    reaches = radius * np.array([1.7, 2.2, 2.8, 3.5, 4.3, 5.2, 6.5])
    offsets = (reaches[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)).reshape(-1, 2)
    low, high = np.array([box.left, box.top]) + radius, np.array([box.left + box.width, box.top + box.height]) - radius
    shares = np.linspace(0.2, 0.9, 4)[:, None, None]
    spots = np.zeros_like(pinned)
    leaders = np.zeros((0, 2))
    for count, index in enumerate(order := np.argsort(-pinned[:, 1], kind="stable")):
        points = np.clip(pinned[index] + offsets, low, high)
        line = pinned[index] + shares * (points - pinned[index])
        cost = np.linalg.norm(points - pinned[index], axis=1) + abs(points - pinned[index])[:, 1] * 0.35
        for other, hull in enumerate(hulls):
            if np.linalg.norm(hull - pinned[index], axis=1).min() < reaches[-1] + 80:
                cost += 4 * np.clip(depth_in_hull(points, hull) + radius + 1, 0, 2 * radius)
                if other != index:
                    cost += 3 * (depth_in_hull(line.reshape(-1, 2), hull) > 0).reshape(len(shares), -1).sum(0)
        for others, room, weight in (
            (spots[order[:count]], 2 * radius + 3, 30),
            (np.vstack([avoid, leaders]), radius + 3, 3),
        ):
            cost += weight * np.clip(room - np.linalg.norm(points[:, None] - others, axis=2), 0, None).sum(1)
        for spot in spots[order[:count]]:
            cost += 20 * (np.linalg.norm(line - spot, axis=2) < radius + 2).sum(0)
        spots[index] = points[best := cost.argmin()]
        leaders = np.vstack([leaders, line[:, best]])
    return spots
