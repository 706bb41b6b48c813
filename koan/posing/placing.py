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

from koan.geometry import are_near, heading_rad, may_be_near, ray, ray_depth_mm
from koan.geometry.distances import overlap_mm
from koan.posing.blueprint import Blueprint
from koan.posing.builders import bearing_of, towards
from koan.posing.clusters import Placed, moved_to, slid_clear
from koan.solid import Floats
from koan.words import Orientation

#: The gap left between clusters that have nothing to do with each other.
APART_MM = 9.0
#: A spot that is chosen for a cluster is at most this far from the others, so that drawings stay compact.
_COMPACT_MM = 36.0
_SPOTS_TRIED = 8
_NUDGES = 5
#: A turn is weighed as the distance that it moves a point this far from the pivot.
_ARM_MM = 20.0
_PROBE_MM = 0.05


class _Constraint(NamedTuple):
    """The gap between two pieces, or the depth of the ray from `i` in `j`, must lie in a range of millimetres."""

    is_ray: bool
    i: int
    j: int
    low: float
    high: float

    @property
    def target(self) -> float:
        if math.isinf(self.low):
            return self.high - 0.7
        return self.low + (0.3 if self.is_ray or math.isfinite(self.high) else 0.7)


class Placer:
    """Places clusters for one blueprint until its `effort`, in measurements of about 0.1 ms each, is spent."""

    def __init__(self, blueprint: Blueprint, effort: int) -> None:
        self.blueprint = blueprint
        self.pieces = blueprint.koan.pieces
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

    def _needs(self, cluster: Placed, placed: Placed) -> Iterator[_Constraint]:
        for i, j in product(cluster, placed):
            if j in self.pieces[i].touches:
                yield _Constraint(False, i, j, 0.0, 0.8)
            else:
                # The neighbours in a stack of a piece that is touched are bound to be close.
                crowded = self.pieces[j].touches & cluster.keys() or self.pieces[i].touches & placed.keys()
                yield _Constraint(False, i, j, 2.3 if crowded else 4.0, math.inf)
            for pointer, target in ((i, j), (j, i)):
                piece, other = self.pieces[pointer], self.pieces[target]
                if target in piece.points_at:
                    yield _Constraint(True, pointer, target, 0.5, math.inf)
                elif piece.orientation is not Orientation.UPRIGHT or other.orientation is Orientation.WEIRD:
                    grazes = not other.grounded or piece.points_at.intersection(self.blueprint.in_line[target])
                    yield _Constraint(True, pointer, target, -math.inf, -0.5 if grazes else -2.0)

    def _measure(self, need: _Constraint, solids: Placed) -> float:
        a, b = solids[need.i], solids[need.j]
        if not need.is_ray and math.isinf(need.high) and not may_be_near(a, b, need.low):
            return need.target
        self.effort -= 1
        return ray_depth_mm(a, b) if need.is_ray else -overlap_mm(a, b)

    def _settle(self, cluster: Placed, placed: Placed, needs: list[_Constraint]) -> Placed | None:
        """The cluster moved by Gauss-Newton steps, in x, y and heading, until every need is met."""
        handle = next(iter(cluster))

        def nudged(step: Floats) -> Placed:
            return moved_to(cluster, handle, cluster[handle].centre + step, step[2] / _ARM_MM)

        active: list[_Constraint] = []
        for _ in range(_NUDGES + 1):
            solids = placed | cluster
            values = {need: self._measure(need, solids) for need in needs}
            unmet = [need for need, value in values.items() if not need.low <= value <= need.high]
            if not unmet:
                return cluster
            active = [need for need in needs if need in unmet or need in active or need.high - need.low < 1]
            measured = np.array([values[need] for need in active])
            error = np.array([need.target for need in active]) - measured
            if abs(error).max() > 45 or self.effort <= 0:
                break
            probes = [placed | nudged(step) for step in np.eye(3) * _PROBE_MM]
            slopes = (
                np.array([[self._measure(need, each) for need in active] for each in probes]) - measured
            ) / _PROBE_MM
            step = np.linalg.solve(slopes @ slopes.T + 0.01 * np.eye(3), slopes @ error)
            cluster = nudged(step * min(1.0, 14 / max(float(np.linalg.norm(step)), 1e-9)))
            self.effort -= 4 * len(cluster)
        return None

    def _propose(self, cluster: Placed, placed: Placed) -> Placed:
        """A spot that meets one or two of the cluster's needs."""
        random = self.random
        others = list(placed.values())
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
            bearing = bearing_of(path[-1] - path[-2])
            reach = float((anchor.centre - path[0]) @ towards(bearing)) if touches else 0.0
            spot = path[0] + towards(bearing) * max(reach + random.uniform(-25, 25), random.uniform(15, 45))
        else:
            if len(targets := list(dict.fromkeys(j for _, j in aims))) > 1:
                bearing = bearing_of(placed[targets[0]].centre - placed[targets[1]].centre) + random.uniform(-0.2, 0.2)
                anchor = anchor if touches else placed[targets[0]]
            spot = anchor.centre + towards(bearing) * (26 if touches else random.uniform(48, 62))
        turn = random.uniform(0, math.tau)
        if aims:
            turn = bearing_of(placed[aims[0][1]].centre - spot) - bearing_of(cluster[aims[0][0]].axis)
        cluster = moved_to(cluster, handle, spot, turn)
        if touches and not hits:
            return slid_clear(cluster, [anchor], bearing, 0.3)
        overlapping = [other for other in others if any(overlap_mm(each, other) > 3 for each in cluster.values())]
        return slid_clear(cluster, overlapping, bearing, 0.3 if touches else APART_MM) if overlapping else cluster

    def outside(self, cluster: Placed, placed: Placed) -> Placed:
        """The cluster beside all the others and facing away from them, on a side where that keeps the koan compact."""
        others = list(placed.values())
        handle = next(iter(cluster))
        centres = np.array([solid.centre for solid in others])
        middle = centres.mean(0)

        def reach(bearing: float) -> float:
            in_the_way = abs((centres - middle) @ towards(bearing + math.pi / 2)) < 30
            return float(((centres - middle) @ towards(bearing))[in_the_way].max(initial=-math.inf))

        bearings = [self.random.uniform(0, math.tau) for _ in range(3)]
        bearing = min(bearings, key=lambda each: reach(each) if math.isfinite(reach(each)) else math.inf)
        cluster = moved_to(cluster, handle, middle, bearing - heading_rad(cluster[handle]))
        return slid_clear(cluster, others, bearing, APART_MM)
