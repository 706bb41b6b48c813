"""Putting one cluster down among others, so that its touches and rays are a blueprint's with room to spare.

It gets a few likely spots, and is nudged from each. Effort is counted in measurements, so results do not depend on
the machine.
"""

import math
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np

from koan.geometry import are_near, ray, ray_depth_mm
from koan.geometry.distances import overlap_mm
from koan.posing.blueprint import Blueprint
from koan.posing.builders import beside
from koan.posing.clusters import Placed
from koan.solid import Floats, Solid
from koan.words import Orientation

#: The gap left between clusters that have nothing to do with each other.
APART_MM = 9.0
#: A spot that is chosen for a cluster is at most this far from the others, so that drawings stay compact.
_COMPACT_MM = 36.0
_SPOTS_TRIED, _NUDGES = 8, 5


class _Need(NamedTuple):
    """The gap between two pieces, or the depth of the ray from `i` in `j`, must lie in a range of millimetres."""

    is_ray: bool
    i: int
    j: int
    low: float
    high: float

    @property
    def aim(self) -> float:
        if math.isinf(self.low):
            return self.high - 0.7
        return self.low + (0.3 if self.is_ray or math.isfinite(self.high) else 0.7)


def _within(a: Solid, b: Solid, gap_mm: float) -> bool:
    """False only if two pieces are certainly further apart than this."""
    between = a.centre - b.centre
    return bool(between @ between < ((a.size.height_mm + b.size.height_mm) * 2 / 3 + gap_mm) ** 2)


def _bearing(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def _along(bearing_rad: float) -> Floats:
    return np.array([math.cos(bearing_rad), math.sin(bearing_rad), 0])


def level(point: Floats) -> Floats:
    return point * (1, 1, 0)


def put(cluster: Placed, handle: int, spot: Floats, turn_rad: float) -> Placed:
    """The cluster turned about one of its pieces, which is then moved over a spot."""
    pivot = level(cluster[handle].centre)
    return {i: solid.turned(turn_rad, pivot).moved(level(spot) - pivot) for i, solid in cluster.items()}


def slid(cluster: Placed, others: list[Solid], bearing_rad: float, gap_mm: float) -> Placed:
    return dict(zip(cluster, beside(list(cluster.values()), others, bearing_rad, gap_mm), strict=True))


def heading_rad(solid: Solid) -> float:
    """Which way a piece slants, or an upright's first face looks."""
    return _bearing(solid.rotation[:, 0] if solid.axis[2] > 0.98 else solid.axis)


class Placer:
    """Places clusters for one blueprint until its `effort`, in measurements of about 0.1 ms each, is spent."""

    def __init__(self, blueprint: Blueprint, effort: int) -> None:
        self.blueprint, self.pieces = blueprint, blueprint.koan.pieces
        self.random = Random(0)
        self.effort = effort

    def place(self, cluster: Placed, placed: Placed, *, from_here: bool) -> Placed | None:
        """The cluster moved to suit those that are placed, if a spot is found. With `from_here`, near ones go first."""
        if not placed:
            return cluster
        needs = list(self._needs(cluster, placed))
        for count in range(_SPOTS_TRIED):
            if self.effort <= 0:
                break
            stays = from_here and not count
            settled = self._settle(cluster if stays else self._propose(cluster, placed), placed, needs)
            pairs = product(settled.values(), placed.values()) if settled else ()
            if settled and (stays or any(are_near(a, b, _COMPACT_MM) for a, b in pairs)):
                return settled
        return None

    def _needs(self, cluster: Placed, placed: Placed) -> Iterator[_Need]:
        for i, j in product(cluster, placed):
            if j in self.pieces[i].touches:
                yield _Need(False, i, j, 0.0, 0.8)
            else:
                # The neighbours in a stack of a piece that is touched are bound to be close.
                crowded = self.pieces[j].touches & cluster.keys() or self.pieces[i].touches & placed.keys()
                yield _Need(False, i, j, 2.3 if crowded else 4.0, math.inf)
            for pointer, target in ((i, j), (j, i)):
                piece, other = self.pieces[pointer], self.pieces[target]
                if target in piece.points_at:
                    yield _Need(True, pointer, target, 0.5, math.inf)
                elif piece.orientation is not Orientation.UPRIGHT or other.orientation is Orientation.WEIRD:
                    grazes = not other.grounded or piece.points_at.intersection(self.blueprint.in_line[target])
                    yield _Need(True, pointer, target, -math.inf, -0.5 if grazes else -2.0)

    def _measure(self, need: _Need, solids: Placed) -> float:
        a, b = solids[need.i], solids[need.j]
        if not need.is_ray and math.isinf(need.high) and not _within(a, b, need.low):
            return need.aim
        self.effort -= 1
        return ray_depth_mm(a, b) if need.is_ray else -overlap_mm(a, b)

    def _settle(self, cluster: Placed, placed: Placed, needs: list[_Need]) -> Placed | None:
        """The cluster moved by Gauss-Newton steps, in x, y and heading, until every need is met."""
        handle, arm_mm, probe_mm = next(iter(cluster)), 20.0, 0.05

        def nudged(step: Floats) -> Placed:
            return put(cluster, handle, cluster[handle].centre + step, step[2] / arm_mm)

        active: list[_Need] = []
        for _ in range(_NUDGES + 1):
            solids = placed | cluster
            values = {need: self._measure(need, solids) for need in needs}
            unmet = [need for need, value in values.items() if not need.low <= value <= need.high]
            if not unmet:
                return cluster
            active = [need for need in needs if need in unmet or need in active or need.high - need.low < 1]
            now = np.array([values[need] for need in active])
            error = np.array([need.aim for need in active]) - now
            if abs(error).max() > 45 or self.effort <= 0:
                break
            probes = [placed | nudged(step) for step in np.eye(3) * probe_mm]
            slopes = (np.array([[self._measure(need, each) for need in active] for each in probes]) - now) / probe_mm
            step = np.linalg.solve(slopes @ slopes.T + 0.01 * np.eye(3), slopes @ error)
            cluster = nudged(step * min(1.0, 14 / max(float(np.linalg.norm(step)), 1e-9)))
            self.effort -= 4 * len(cluster)
        return None

    def _propose(self, cluster: Placed, placed: Placed) -> Placed:
        """A spot that meets one or two of the cluster's needs."""
        random, others = self.random, list(placed.values())
        pairs = list(product(cluster, placed))
        random.shuffle(pairs)
        touches = [(i, j) for i, j in pairs if j in self.pieces[i].touches]
        aims = [(i, j) for i, j in pairs if j in self.pieces[i].points_at]
        hits = [(i, j) for i, j in pairs if i in self.pieces[j].points_at]
        self.effort -= len(pairs)
        if not (touches or aims or hits):
            return self.outside(cluster, placed)

        handle = (hits or touches or aims)[0][0]
        anchor = placed[(touches or aims or hits)[0][1]]
        bearing = random.uniform(0, math.tau)
        if hits:
            path = ray(placed[hits[0][1]])
            bearing = _bearing(path[-1] - path[-2])
            reach = float((anchor.centre - path[0]) @ _along(bearing)) if touches else 0.0
            spot = path[0] + _along(bearing) * max(reach + random.uniform(-25, 25), random.uniform(15, 45))
        else:
            if len(targets := list(dict.fromkeys(j for _, j in aims))) > 1:
                bearing = _bearing(placed[targets[0]].centre - placed[targets[1]].centre) + random.uniform(-0.2, 0.2)
                anchor = anchor if touches else placed[targets[0]]
            spot = anchor.centre + _along(bearing) * (26 if touches else random.uniform(48, 62))
        turn = random.uniform(0, math.tau)
        if aims:
            turn = _bearing(placed[aims[0][1]].centre - spot) - _bearing(cluster[aims[0][0]].axis)
        cluster = put(cluster, handle, spot, turn)
        if touches and not hits:
            return slid(cluster, [anchor], bearing, 0.3)
        overlapping = [other for other in others if any(overlap_mm(each, other) > 3 for each in cluster.values())]
        return slid(cluster, overlapping, bearing, 0.3 if touches else APART_MM) if overlapping else cluster

    def outside(self, cluster: Placed, placed: Placed) -> Placed:
        """The cluster beside all the others and facing away from them, on a side where that keeps the koan compact."""
        others, handle = list(placed.values()), next(iter(cluster))
        centres = np.array([solid.centre for solid in others])
        middle = centres.mean(0)

        def reach(bearing: float) -> float:
            in_the_way = abs((centres - middle) @ _along(bearing + math.pi / 2)) < 30
            return float(((centres - middle) @ _along(bearing))[in_the_way].max(initial=-math.inf))

        bearings = [self.random.uniform(0, math.tau) for _ in range(3)]
        bearing = min(bearings, key=lambda each: reach(each) if math.isfinite(reach(each)) else math.inf)
        cluster = put(cluster, handle, middle, bearing - heading_rad(cluster[handle]))
        return slid(cluster, others, bearing, APART_MM)
