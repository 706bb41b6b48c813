"""From facts to poses: a seeded search for an arrangement of which `koan.geometry` says what a blueprint says.

Clusters are put down one at a time. Each gets a few likely spots, and is nudged from there until its touches and
rays are right with room to spare. Effort is counted in measurements, so the result does not depend on the machine.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product
from random import Random
from typing import NamedTuple

import numpy as np

from koan.blueprint import Blueprint, Column, blueprint_of
from koan.builders import beside, clash_mm
from koan.claims import differences
from koan.clusters import CLASH_MM, Placed, members_of, shape
from koan.core import Koan
from koan.distances import overlap_mm
from koan.geometry import derive, ray, ray_depth_mm
from koan.solid import Floats, Solid
from koan.words import Orientation

#: The search gives up after this many measurements, which take about 0.1 ms each.
EFFORT = 12_000
_SPOTS_TRIED, _NUDGES = 8, 5
_APART_MM = 9.0
# Up to this many unrelated clusters stand in a row, with flat ones pointing past their neighbours at the viewer.
_ROW, _ROW_HEADING = 4, math.radians(-55)


@dataclass(frozen=True)
class Layout:
    """Poses for every piece. Unless they are `exact`, they are a sketch: some touches or rays are wrong."""

    solids: tuple[Solid, ...]
    exact: bool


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


def without_poses(koan: Koan) -> Koan:
    return Koan(tuple(replace(piece, pose=None) for piece in koan))


def with_poses(koan: Koan, solids: tuple[Solid, ...]) -> Koan:
    """The same facts at other poses."""
    return Koan(tuple(replace(piece, pose=solid.pose) for piece, solid in zip(koan, solids, strict=True)))


def lay_out(koan: Koan) -> Layout:
    """Poses for a koan's facts, whatever poses it has. `exact` refers to its blueprint, not to overruled facts."""
    return _layout_of(without_poses(blueprint_of(koan).koan))


@lru_cache(maxsize=256)
def _layout_of(koan: Koan) -> Layout:
    search = _Search(blueprint_of(koan))
    best: tuple[int, tuple[Solid, ...]] | None = None
    while best is None or (best[0] and search.effort > 0):
        solids = search.attempt(first=best is None)
        if solids:
            search.effort -= 3 * len(solids) ** 2
            faults = len(differences(derive(solids), koan))
            faults += 3 * sum(clash_mm(a, b) > CLASH_MM for a, b in combinations(solids, 2) if _within(a, b, 0))
            if best is None or faults < best[0]:
                best = faults, solids
    return Layout(best[1], exact=not best[0])


def _within(a: Solid, b: Solid, gap_mm: float) -> bool:
    """False only if two pieces are certainly further apart than this."""
    between = a.centre - b.centre
    return bool(between @ between < ((a.size.height_mm + b.size.height_mm) * 2 / 3 + gap_mm) ** 2)


def _bearing(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def _along(bearing_rad: float) -> Floats:
    return np.array([math.cos(bearing_rad), math.sin(bearing_rad), 0])


def _level(point: Floats) -> Floats:
    return point * (1, 1, 0)


def _put(cluster: Placed, handle: int, spot: Floats, turn_rad: float) -> Placed:
    """The cluster turned about one of its pieces, which is then moved over a spot."""
    pivot = _level(cluster[handle].centre)
    return {i: solid.turned(turn_rad, pivot).moved(_level(spot) - pivot) for i, solid in cluster.items()}


def _slid(cluster: Placed, others: list[Solid], bearing_rad: float, gap_mm: float) -> Placed:
    return dict(zip(cluster, beside(list(cluster.values()), others, bearing_rad, gap_mm), strict=True))


class _Search:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint, self.pieces = blueprint, blueprint.koan.pieces
        self.random = Random(0)
        self.effort = EFFORT
        self.members = {column: members_of(blueprint, column) for column in blueprint.columns}
        home = {i: column for column, members in self.members.items() for i in members}
        self.links: dict[Column, set[Column]] = {column: set() for column in blueprint.columns}
        for i, piece in enumerate(self.pieces):
            for j in piece.touches | piece.points_at:
                if home[i] != home[j]:
                    self.links[home[i]].add(home[j])
                    self.links[home[j]].add(home[i])
        self.in_a_row = len(blueprint.columns) <= _ROW and not any(self.links.values())

    def attempt(self, *, first: bool) -> tuple[Solid, ...] | None:
        """Poses for every piece. The first attempt carries on past a cluster that it cannot place; others stop."""
        placed: Placed = {}
        for column in self._order(first):
            cluster, tries = shape(self.blueprint, column, self.random, usual=first)
            self.effort -= 1 + 15 * tries * (len(cluster) - len(column.members)) * len(cluster)
            if first and column.flat and self.in_a_row:
                cluster = _put(cluster, column.members[-1], np.zeros(3), _ROW_HEADING)
            settled = self._place(cluster, placed, tidy=first and self.in_a_row) if placed else cluster
            if settled is None and not first:
                return None
            placed |= settled or self._outside(cluster, placed)
        middle = _level(np.mean([solid.centre for solid in placed.values()], axis=0))
        return tuple(placed[i].moved(-middle) for i in range(len(self.pieces)))

    def _order(self, first: bool) -> Iterator[Column]:
        """Clusters, each as tied as possible to those before it. Loose flat ones come last, to point outwards."""
        waiting, done = list(self.blueprint.columns), set[Column]()
        if not first:
            self.random.shuffle(waiting)
        while waiting:
            column = max(
                waiting,
                key=lambda each: (
                    len(self.links[each] & done),
                    len(self.links[each]) if first else bool(self.links[each]),
                    not (each.flat or self.in_a_row or self.links[each]),
                ),
            )
            waiting.remove(column)
            done.add(column)
            yield column

    def _place(self, cluster: Placed, placed: Placed, *, tidy: bool) -> Placed | None:
        needs = list(self._needs(cluster, placed))
        for count in range(_SPOTS_TRIED):
            if self.effort <= 0:
                break
            if tidy and not count:
                start = _slid(cluster, list(placed.values()), 0, _APART_MM)
            else:
                start = self._propose(cluster, placed)
            if settled := self._settle(start, placed, needs):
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
            return _put(cluster, handle, cluster[handle].centre + step, step[2] / arm_mm)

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
            return self._outside(cluster, placed)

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
        cluster = _put(cluster, handle, spot, turn)
        if touches and not hits:
            return _slid(cluster, [anchor], bearing, 0.3)
        overlapping = [other for other in others if any(overlap_mm(each, other) > 3 for each in cluster.values())]
        return _slid(cluster, overlapping, bearing, 0.3 if touches else _APART_MM) if overlapping else cluster

    def _outside(self, cluster: Placed, placed: Placed) -> Placed:
        """The cluster beside all the others and facing away from them, on a side where that keeps the koan compact."""
        others, handle = list(placed.values()), next(iter(cluster))
        centres = np.array([solid.centre for solid in others])
        middle = centres.mean(0)

        def reach(bearing: float) -> float:
            in_the_way = abs((centres - middle) @ _along(bearing + math.pi / 2)) < 30
            return float(((centres - middle) @ _along(bearing))[in_the_way].max(initial=-math.inf))

        bearings = [self.random.uniform(0, math.tau) for _ in range(3)]
        bearing = min(bearings, key=lambda each: reach(each) if math.isfinite(reach(each)) else math.inf)
        cluster = _put(
            cluster, handle, middle, bearing - _bearing(cluster[handle].rotation[:, 0] + cluster[handle].axis)
        )
        return _slid(cluster, others, bearing, _APART_MM)
