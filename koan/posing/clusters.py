"""The rigid parts of a layout: a column or a ring of pieces, with whatever is hooked on it or rests on it."""

import math
from contextlib import suppress
from itertools import combinations
from random import Random
from typing import TypeAlias

from koan.core import Relation
from koan.errors import ImpossibleKoanError
from koan.geometry import derive, heading_rad, top_mm
from koan.geometry.stability import CLASH_MM, clash_mm
from koan.posing.blueprint import Blueprint
from koan.posing.builders import HOOK_SLANT_DEG, beside, bridge, cap, hook, lean, lying, on_table, together, tower
from koan.solid import UP, Floats, Solid, aimed
from koan.words import Orientation

#: Pieces in space, by their index in the koan.
Placed: TypeAlias = dict[int, Solid]
#: One of a blueprint's `clusters`.
Members: TypeAlias = tuple[int, ...]

#: Tilts from vertical, in degrees, at which a leaning piece stands on its rim, and on its tip.
ON_RIM_DEG, ON_TIP_DEG = (35.0, 80.0), (114.0, 140.0)
#: A hooked piece that lies against another too may hang much lower.
_PROPPED_HOOK_DEG = (25.0, 88.0)
_MOST_TRIES = 10


def foot_of(point: Floats) -> Floats:
    return point * (1, 1, 0)


def moved_to(cluster: Placed, handle: int, spot: Floats, turn_rad: float) -> Placed:
    """The cluster turned about one of its pieces, which is then moved over a spot."""
    pivot = foot_of(cluster[handle].centre)
    return {i: solid.turned(turn_rad, pivot).moved(foot_of(spot) - pivot) for i, solid in cluster.items()}


def slid_clear(cluster: Placed, others: list[Solid], bearing_rad: float, gap_mm: float) -> Placed:
    return dict(zip(cluster, beside(list(cluster.values()), others, bearing_rad, gap_mm), strict=True))


def weird_count(blueprint: Blueprint, members: Members) -> int:
    """How many of a cluster's pieces are on no column's axis, and so may be posed in many ways."""
    return len(set(members).difference(*(column.members for column in blueprint.columns)))


def build_cluster(blueprint: Blueprint, members: Members, random: Random, *, usual: bool) -> tuple[Placed, int]:
    """A cluster at the origin whose own facts are the blueprint's if it can be done, and how many tries it took.

    With `usual`, the first try has the angles that people tend to use.
    """
    tried: list[tuple[int, Placed]] = []
    while len(tried) < _MOST_TRIES:
        cluster = _build_once(blueprint, members, None if usual and not tried else random)
        faults = _faults(blueprint, cluster) if weird_count(blueprint, members) else 0
        tried.append((faults, cluster))
        if not faults or len(members) > 12:
            break
    return min(tried, key=lambda each: each[0])[1], len(tried)


def _build_once(blueprint: Blueprint, members: Members, random: Random | None) -> Placed:
    parts: list[Placed] = []
    for column in blueprint.columns:
        if column.members[0] in members:
            kinds = [blueprint.kinds[i] for i in column.members]
            parts.append(part := dict(zip(column.members, lying(kinds) if column.flat else tower(kinds), strict=True)))
            if column.hooked is not None:
                propped = len(blueprint.koan.pieces[column.hooked].touches) > 1
                slant = random.uniform(*(_PROPPED_HOOK_DEG if propped else HOOK_SLANT_DEG)) if random else 40.0
                part[column.hooked] = hook(blueprint.kinds[column.hooked], part[column.members[-1]], slant)
    for ring in blueprint.rings:
        if ring[0] in members:
            parts.append(dict(zip(ring, together([blueprint.kinds[i] for i in ring]), strict=True)))
    for i in blueprint.resting_order:
        if i not in members:
            continue
        first, *others = blueprint.leans[i]
        part = next(each for each in parts if first in each)
        if i not in blueprint.off_table:
            part[i] = _leaning(blueprint, i, part[first], random)
            continue
        for other in others:
            if other not in part:
                parts.remove(joining := next(each for each in parts if other in each))
                part |= _alongside(blueprint, joining, other, part, first, random)
        part[i] = _off_table(blueprint, i, [part[j] for j in blueprint.leans[i]], random)
    [cluster] = parts
    return cluster


def _alongside(
    blueprint: Blueprint, part: Placed, handle: int, placed: Placed, anchor: int, random: Random | None
) -> Placed:
    """A bridge's further support, with all that it carries, put close beside its first."""
    pieces = blueprint.koan.pieces
    heading = heading_rad(placed[anchor])
    bearing, turn = heading + math.pi / 2, heading
    if random:
        bearing += random.choice([0, math.pi]) + random.uniform(-0.6, 0.6)
        turn += random.choice([0, math.pi]) + random.uniform(-0.4, 0.4)
    if handle in pieces[anchor].points_at:
        bearing = heading
    if anchor in pieces[handle].points_at:
        turn = bearing + math.pi
    touching = any(pieces[i].touches & placed.keys() for i in part)
    moved = moved_to(part, handle, placed[anchor].centre, turn - heading_rad(part[handle]))
    return slid_clear(moved, list(placed.values()), bearing, 0.0 if touching else 2.6)


def _off_table(blueprint: Blueprint, index: int, supports: list[Solid], random: Random | None) -> Solid:
    kind = blueprint.kinds[index]
    orientation = blueprint.off_table[index]
    roll = random.uniform(-0.55, 0.55) if random and orientation is Orientation.WEIRD else 0.0
    ends = supports[::-1] if random and random.random() < 0.5 else supports
    try:
        return bridge(kind, ends, roll, 0.0 if orientation is Orientation.UPRIGHT else None)
    except ImpossibleKoanError:
        # It does not reach. Held over its first support, it still makes a fair sketch.
        x, y, _ = supports[0].centre
        return on_table(kind, aimed(0, math.pi / 2), (x, y)).moved(UP * top_mm(supports[0]))


def _leaning(blueprint: Blueprint, index: int, support: Solid, random: Random | None) -> Solid:
    kind = blueprint.kinds[index]
    under = blueprint.koan.pieces[blueprint.leans[index][0]]
    cocked = index in blueprint.on_tip
    if under.orientation is Orientation.FLAT and index in under.points_at and not (random or cocked):
        return cap(kind, support)
    # Only a piece on its tip sends its ray along the table, where the other pieces are.
    points = cocked or bool(blueprint.koan.pieces[index].points_at)
    if random is None:
        tries = [(math.pi / 2, tilt) for tilt in ((125.0, 135.0) if points else (65.0, 55.0, 45.0, 35.0, 25.0, 125.0))]
    else:
        on_tip = cocked or random.random() < (0.8 if points else 0.25)
        tries = [
            (random.uniform(0, math.tau), random.uniform(*(ON_TIP_DEG if on_tip else ON_RIM_DEG))) for _ in range(6)
        ]
    for bearing, tilt in tries:
        with suppress(ImpossibleKoanError):
            return lean(kind, support, bearing, tilt)
    # It would not stay. Tilted beside its support, it still makes a fair sketch.
    return on_table(kind, aimed(-math.pi / 2, math.radians(45)), (support.centre[0], support.centre[1] + 60))


def _faults(blueprint: Blueprint, cluster: Placed) -> int:
    indices, solids = list(cluster), list(cluster.values())
    faults = sum(clash_mm(a, b) > CLASH_MM for a, b in combinations(solids, 2))
    for index, got in zip(indices, derive(solids), strict=True):
        wanted = blueprint.koan.pieces[index]
        faults += (got.orientation, got.grounded) != (wanted.orientation, wanted.grounded)
        for relation in Relation:
            faults += len({indices[j] for j in got.related(relation)} ^ wanted.related(relation).intersection(indices))
    return faults
