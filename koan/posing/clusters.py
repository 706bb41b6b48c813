"""The rigid parts of a layout: a column with whatever is hooked on it or leans on it."""

import math
from contextlib import suppress
from itertools import combinations
from random import Random
from typing import TypeAlias

from koan.core import Relation
from koan.errors import ImpossibleKoanError
from koan.geometry import derive
from koan.geometry.stability import CLASH_MM, clash_mm
from koan.posing.blueprint import Blueprint, Column
from koan.posing.builders import HOOK_SLANT_DEG, hook, lean, lying, on_table, tower
from koan.solid import Solid, aimed

#: Pieces in space, by their index in the koan.
Placed: TypeAlias = dict[int, Solid]

#: Tilts from vertical, in degrees, at which a leaning piece stands on its rim, and on its tip.
ON_RIM_DEG, ON_TIP_DEG = (35.0, 80.0), (114.0, 140.0)
_MOST_TRIES = 10


def cluster_members(blueprint: Blueprint, column: Column) -> list[int]:
    """The pieces of a column's cluster, each after the one that holds it up."""
    members = [*column.members, *([] if column.hooked is None else [column.hooked])]
    for member in members:
        members += [i for i, supports in blueprint.leans.items() if supports[0] == member]
    return members


def build_cluster(blueprint: Blueprint, column: Column, random: Random, *, usual: bool) -> tuple[Placed, int]:
    """A cluster at the origin whose own facts are the blueprint's if it can be done, and how many tries it took.

    With `usual`, the first try has the angles that people tend to use.
    """
    members = cluster_members(blueprint, column)
    tried: list[tuple[int, Placed]] = []
    while len(tried) < _MOST_TRIES:
        cluster = _build_once(blueprint, column, members, None if usual and not tried else random)
        faults = _faults(blueprint, cluster) if len(members) > len(column.members) else 0
        tried.append((faults, cluster))
        if not faults or len(members) > 12:
            break
    return min(tried, key=lambda each: each[0])[1], len(tried)


def _build_once(blueprint: Blueprint, column: Column, members: list[int], random: Random | None) -> Placed:
    kinds = [blueprint.kinds[i] for i in column.members]
    cluster = dict(zip(column.members, lying(kinds) if column.flat else tower(kinds), strict=True))
    for i in members[len(column.members) :]:
        if i == column.hooked:
            slant = random.uniform(*HOOK_SLANT_DEG) if random else 40.0
            cluster[i] = hook(blueprint.kinds[i], cluster[column.members[-1]], slant)
        else:
            cluster[i] = _leaning(blueprint, i, cluster[blueprint.leans[i][0]], random)
    return cluster


def _leaning(blueprint: Blueprint, index: int, support: Solid, random: Random | None) -> Solid:
    kind = blueprint.kinds[index]
    # Only a piece on its tip sends its ray along the table, where the other pieces are.
    points = bool(blueprint.koan.pieces[index].points_at)
    if random is None:
        tries = [(math.pi / 2, tilt) for tilt in ((125.0, 135.0) if points else (65.0, 55.0, 45.0, 35.0, 25.0, 125.0))]
    else:
        on_tip = random.random() < (0.8 if points else 0.25)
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
